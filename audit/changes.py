"""What changed between two audits, from their results alone."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from audit.metric_names import METRICS
from audit.results import RANK, Finding, Results
from audit.words import Words, join, plural

Way = Literal["better", "worse", "unclear", "same"]


@dataclass(frozen=True)
class FindingChange:
    state: str
    way: Way
    message: str


@dataclass(frozen=True)
class FigureChange:
    """`old` and `new` are a metric's or an input's entry in the results; None where it has none."""

    name: str
    old: dict[str, Any] | None
    new: dict[str, Any] | None
    way: Way


@dataclass(frozen=True)
class Changes:
    old: Results
    new: Results
    rows: str
    """A sentence on whether the two were measured on the same rows."""
    same_rows: bool
    findings: list[FindingChange]
    metrics: list[FigureChange]
    reliance: list[FigureChange]
    spec: list[tuple[str, str, str]]

    @property
    def worse(self) -> list[str]:
        """A phrase for each kind of thing that got worse."""
        metrics = [METRICS[m.name].label for m in self.metrics if m.way == "worse"]
        findings = [f for f in self.findings if f.way == "worse"]
        return [
            *(["the verdict"] if RANK[self.new.verdict] > RANK[self.old.verdict] else []),
            *([f"{len(findings)} {plural(findings, 'finding', 'findings')}"] if findings else []),
            *([f"{len(metrics)} of {len(self.metrics)} metrics"] if metrics else []),
        ]

    @property
    def headline(self) -> str:
        old, new = self.old.verdict, self.new.verdict
        return f"The verdict is still {new}" if old == new else f"The verdict went from {old} to {new}"

    @property
    def summary(self) -> str:
        text = (
            f"Worse than before: {join(self.worse)}."
            if self.worse
            else "Nothing was shown to have got worse."
        )
        if self.old.doubted and not self.new.doubted and any(m.way == "worse" for m in self.metrics):
            text += (
                " The earlier audit found a leak or a faulty split, which can flatter a model, and this "
                "one does not. The new figures may be the more realistic ones."
            )
        return text


def compare(old: Results, new: Results) -> Changes:
    comparable = all(
        getattr(old.about, key) == getattr(new.about, key) for key in ("target", "task", "positive")
    )
    rows, same_rows = _rows(old, new, comparable)
    return Changes(
        old,
        new,
        rows,
        same_rows,
        sorted(
            _findings(old, new), key=lambda change: ("worse", "better", "unclear", "same").index(change.way)
        ),
        list(_metrics(old, new)) if comparable else [],
        _reliance(old, new),
        list(_spec(old, new)),
    )


def _rows(old: Results, new: Results, comparable: bool) -> tuple[str, bool]:
    words = Words(new.about)
    before, after = (words.count(r.about.tables["holdout"].rows) for r in (old, new))
    if not comparable:
        return "The two audits are of different outcomes, so their metrics are not compared.", False
    if old.provenance.cases != new.provenance.cases:
        sentence = (
            f"The two were measured on different rows, outcomes or weights ({before} rows, then {after}), "
            "so a change may come from the rows and not from the model."
        )
        return sentence, False
    if old.provenance.tables["holdout"] == new.provenance.tables["holdout"]:
        return f"Both were measured on the same table of {after} held-out rows.", True
    return (
        f"Both were measured on {after} rows with the same ids and outcomes, though the tables differ.",
        True,
    )


def _keyed(results: Results) -> dict[tuple[Any, ...], Finding]:
    keyed: dict[tuple[Any, ...], Finding] = {}
    for name, check in results.checks.items():
        for finding in check.findings:
            key = (name, finding.code, frozenset(finding.features), finding.requirement)
            keyed[(*key, sum(other[:4] == key for other in keyed))] = finding
    return keyed


def _findings(old: Results, new: Results) -> Iterator[FindingChange]:
    """A waiver settles nothing, so severities are compared as they would be without one."""
    before, after = _keyed(old), _keyed(new)
    silent = {name for name in old.checks if name not in new.checks or not new.checks[name].ran}
    for key, finding in after.items():
        was, now = before[key].unwaived if key in before else None, finding.unwaived
        if now == "note" and was in (None, "note"):
            if was is None and finding.prominent:
                yield FindingChange("New note", "unclear", finding.message)
            continue
        state = f"New: {now}" if was is None else f"Still {now}" if was == now else f"Was {was}, now {now}"
        step = RANK[now] - RANK[was or "note"] or RANK[finding.severity] - RANK[before[key].severity]
        way: Way = "worse" if step > 0 else "same" if was == now else "better"
        yield FindingChange(state + (", waived" if finding.waived else ""), way, finding.message)
    for key, finding in before.items():
        if key not in after and finding.unwaived != "note":
            gone = key[0] not in silent
            state = f"Gone: {finding.unwaived}" if gone else f"Not rechecked: {finding.unwaived}"
            yield FindingChange(state, "better" if gone else "unclear", finding.message)
    for name, check in (old.checks | new.checks).items():
        earlier, later = old.checks.get(name), new.checks.get(name)
        decided = earlier is not None and earlier.ran and earlier.deciding
        if (decided and not (later and later.ran and later.deciding)) or (
            later and later.is_gap and not (earlier and earlier.is_gap)
        ):
            yield FindingChange(
                "Not assessed", "worse", f"{check.title}: the new audit has no verdict on this."
            )
    for sentence in _eased(old, new):
        yield FindingChange("More lenient", "worse", sentence)


def _eased(old: Results, new: Results) -> Iterator[str]:
    """Ways in which a finding can go though the model is no better."""
    yield from (sentence for sentence in new.loosened if sentence not in old.loosened)
    if old.policy and not new.policy:
        yield f"The policy {old.policy.name} no longer applies."
    for bar in old.spec.get("requirements", []):
        if not any(_upholds(other, bar) for other in new.spec.get("requirements", [])):
            name = bar.get("name") or METRICS[bar["metric"]].label
            yield f"The requirement “{name}” was eased, changed or removed."
    for name, was in old.about.features.items():
        now = new.spec.get("features", {}).get(name, {}).get("available") or new.spec["data"].get("available")
        if was.available == "after" and now != "after" and name in new.about.inputs:
            yield f"{Words(old.about).name(name)} is no longer stated to be known only afterwards."


def _upholds(new: dict[str, Any], old: dict[str, Any]) -> bool:
    """Whether a requirement asks at least as much as another, of the same rows."""
    return bool(
        all(new.get(key) == old.get(key) for key in ("metric", "where", "segment", "by"))
        and new.get("min", -math.inf) >= old.get("min", -math.inf)
        and new.get("max", math.inf) <= old.get("max", math.inf)
    )


def _entries(results: Results, check: str, key: str) -> dict[str, dict[str, Any]]:
    found = results.checks[check].result if check in results.checks else None
    return {entry["name"]: entry for entry in (found or {}).get(key, []) if entry.get("kind") != "group"}


def _metrics(old: Results, new: Results) -> Iterator[FigureChange]:
    before, after = (_entries(results, "performance", "metrics") for results in (old, new))
    for name in (name for name in after if name in before):
        (was_low, was_high), (low, high) = (_goodness(name, entry[name]) for entry in (before, after))
        same = before[name]["value"] == after[name]["value"]
        way: Way = (
            "same" if same else "better" if low > was_high else "worse" if high < was_low else "unclear"
        )
        yield FigureChange(name, before[name], after[name], way)


def _goodness(name: str, metric: dict[str, Any]) -> tuple[float, float]:
    """The interval, on a scale where higher is better."""
    low, high, better = metric["low"], metric["high"], METRICS[name].better
    if better == "zero":
        low, high = max(low, -high, 0), max(-low, high)
    return (low, high) if better == "higher" else (-high, -low)


def _reliance(old: Results, new: Results) -> list[FigureChange]:
    """Each input's share, the largest change first. More reliance is neither better nor worse."""
    before, after = (_entries(results, "permutation", "importances") for results in (old, new))
    if not before or not after:
        return []
    shares = {
        name: [side.get(name, {}).get("share", 0) for side in (before, after)] for name in before | after
    }
    order = sorted(shares, key=lambda n: (n in before and n in after, -abs(shares[n][1] - shares[n][0])))
    return [FigureChange(name, before.get(name), after.get(name), "unclear") for name in order]


def _flat(value: Any, at: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flat(item, f"{at}.{key}".lstrip("."))
    elif value not in ([], False, None) or (value == 0 and value is not False):
        yield at, value


def _spec(old: Results, new: Results) -> Iterator[tuple[str, str, str]]:
    def settings(results: Results) -> dict[str, Any]:
        provenance, policy = results.provenance, results.policy
        hashes = {"model": provenance.model, **provenance.tables, "policy": policy and policy.sha256}
        files = {f"SHA-256 of {name}": digest[:10] for name, digest in hashes.items() if digest}
        return files | dict(_flat(results.spec)) | dict(_flat({"version of": provenance.versions}))

    def shown(key: str, value: Any) -> str:
        if value is None:
            return "not set"
        if key == "checks.local_shap.cases" and isinstance(value, list):
            return f"a list of {len(value)}"  # managers read this report, so it names no case
        if key == "audiences":
            filled = [{part: given for part, given in audience.items() if given} for audience in value]
            value = [audience if len(audience) > 1 else audience["name"] for audience in filled]
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    before, after = settings(old), settings(new)
    for key in before | after:
        if before.get(key) != after.get(key):
            yield (
                key.replace("version of.", "Version of "),
                shown(key, before.get(key)),
                shown(key, after.get(key)),
            )
