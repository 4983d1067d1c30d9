"""Judge a statement about what the model uses, or which input counts for more."""

import math
from collections.abc import Sequence
from functools import cached_property

from audit.checks.claims import Ruling, Verdict
from audit.checks.importance import Measures
from audit.checks.permutation import LOSS_WORDS, Importance, Reliance
from audit.context import Context
from audit.errors import NotAssessed
from audit.language.claims_forms import Claim
from audit.language.mentions import partly_named
from audit.measurements.alternatives import alternative
from audit.measurements.disagreements import CLEAR_LEAD, closest
from audit.measurements.reliance import reliance, share_of_pair, tested_rows
from audit.words import join

MOST_RIVALS = 4  # that are tested in pairs; with more so close, no input stands out
LEAST_FIRST: tuple[Verdict, ...] = ("contradicted", "unsupported", "model_only", "supported")
THIS_FIT = "That describes this one model, not the outcome."
STAND_INS = "Other inputs may still carry the same information."


def describe_use(context: Context, names: Sequence[str]) -> str | None:
    """What can be said of these columns in place of a causal statement."""
    held = context.result("permutation", Reliance)
    used = [item.name for item in held.columns if item.name in names and item.used] if held else []
    return f"This model uses {context.words.names(used)} to make its estimates." if used else None


class RelianceJudge:
    def __init__(self, context: Context, claim: Claim) -> None:
        self.context, self.claim, self.words, self.held = context, claim, context.words, reliance(context)
        self.items = {item.name: item for item in self.held.importances}
        measures = context.result("importance", Measures)
        self.methods = measures.methods if measures else {}
        self.holds: Verdict = "supported" if claim.of_model else "model_only"

    def rule(self) -> Ruling:
        kind, names = self.claim.kind, self.claim.features
        if kind in ("unused", "uses"):
            rulings = list(map(self._use, names))
            verdict = min((ruling.verdict for ruling in rulings), key=LEAST_FIRST.index)
            evidence = " ".join(ruling.evidence for ruling in rulings)
            evidence += f" {THIS_FIT}" if verdict == "model_only" else ""
            wording = " ".join(filter(None, (ruling.wording for ruling in rulings)))
            if kind == "unused" and verdict == self.holds:
                wording += f" {STAND_INS}"
            return Ruling(verdict=verdict, evidence=evidence, wording=wording or None)
        if absent := [name for name in names if name not in self.items]:
            evidence = f"The model has no input {self.words.names(absent)}, so nothing here ranks it."
            return Ruling(verdict="unsupported", evidence=evidence)
        return (
            self._top(self.items[names[0]])
            if kind == "top"
            else self._compare(*map(self.items.__getitem__, names))
        )

    def _use(self, column: str) -> Ruling:
        name, item, denies = self.words.name(column), self.items.get(column), self.claim.kind == "unused"
        # What a model leaves out may matter all the same.
        absent: Verdict = self.holds if denies else "contradicted" if self.claim.of_model else "unsupported"
        if item is None:
            inputs = {x: (x, self.words.label(x)) for x in self.context.subject.features}
            if derived := partly_named(column, inputs):
                evidence = f"{name} is not an input, but {self.words.names(derived, 2)} may be made from it."
                return Ruling(verdict="unsupported", evidence=evidence)
            evidence = f"{name} is not among the model's inputs.{self._stand_in(column)}"
            return Ruling(verdict=absent, evidence=evidence, wording=f"This model is not given {name}.")
        if self.claim.listed:
            evidence, wording = f"{name} is among the model's inputs.", f"This model is given {name}."
            return Ruling(
                verdict="contradicted" if denies else self.holds, evidence=evidence, wording=wording
            )
        if not item.used:
            cases = self.words.cases(self.held.rows)
            evidence = f"Scrambling {name} among {cases} changed no estimate."
            wording = f"{name} changed none of this model's estimates for {cases}."
            if doubt := self._may_be_used(item):
                return Ruling(verdict="unsupported", evidence=f"{evidence} {doubt}", wording=wording)
            return Ruling(verdict=absent, evidence=evidence + self._stand_in(column), wording=wording)
        if item.relied_on:
            verdict = "contradicted" if denies else self.holds
            evidence, wording = (
                f"Scrambling {name} makes the estimates worse.",
                f"This model relies on {name}.",
            )
        else:
            verdict = "unsupported" if self.claim.helps else "contradicted" if denies else self.holds
            evidence = f"Scrambling {name} changes estimates, but not clearly for the worse."
            wording = f"This model uses {name}, but was not shown to predict better for it."
        return Ruling(verdict=verdict, evidence=evidence, wording=wording)

    def _may_be_used(self, item: Importance) -> str | None:
        """Why a column that moved no estimate on these rows might on others."""
        if set(item.features) <= self.context.subject.require_model().unread:
            return None
        own = [self.methods[name] for name in ("impurity", "coefficient") if name in self.methods]
        if any(values[column] > 0 for values in (*own, *self._shapley) for column in item.features):
            return "But the model does read it, for rows unlike these."
        frame = tested_rows(self.context).weighty.frame
        if (frame[item.features].nunique(dropna=False) < 2).any():
            return "But it never varies there, so that shows nothing."
        return None

    @cached_property
    def _shapley(self) -> list[dict[str, float]]:
        """The mean absolute values, without rounding error; or nothing."""
        values = self.methods.get("shap")
        return [{n: v * (v > 1e-9 * max(values.values())) for n, v in values.items()}] if values else []

    def _stand_in(self, column: str) -> str:
        words = self.words
        used = [item.name for item in self.held.columns if item.used]
        proxies = [x for x in used if words.feature(x).proxy_for in (column, words.label(column))]
        twin = closest(self.context, column) if column in self.context.subject.features else None
        if proxies := proxies or ([twin[0]] if twin and twin[0] in used else []):
            return f" It does use {words.names(proxies, 2)}, which can stand in for it."
        return ""

    def _ratios(self, first: Importance, second: Importance) -> tuple[float, float]:
        """The interval of the first importance over the second."""
        share = share_of_pair(self.context, tuple(first.features), tuple(second.features))
        low, high = (share.low, share.high) if share else (0.0, 1.0)
        return (low / (1 - low) if low < 1 else math.inf), (high / (1 - high) if high < 1 else math.inf)

    def _lead(self, first: Importance, second: Importance) -> int:
        """1 where the first is shown to be ahead, -1 where it is shown to be behind, else 0."""
        ahead, behind = (first, second) if first.mean > second.mean else (second, first)
        apart = ahead.low > max(behind.high, 0)
        if apart or (ahead.relied_on and self._ratios(ahead, behind)[0] > 1 + 1e-6):
            return 1 if ahead is first else -1
        return 0

    def _by_prediction(self, first: Importance, second: Importance) -> float | None:
        """How many times as far the first column moves the estimates. Groups have no such figure."""
        if not self._shapley or "group" in (first.kind, second.kind):
            return None
        one, other = (self._shapley[0][item.name] for item in (first, second))
        return one / other if other else None

    def _compare(self, first: Importance, second: Importance) -> Ruling:
        lead, times, moves = self._lead(first, second), self.claim.times, self._by_prediction(first, second)
        evidence, wording = self._figures(first, second, moves), self._ordered(first, second, lead)
        if times is None:
            holds, fails = lead > 0, lead < 0
            disputed = moves is not None and (moves < 1 if holds else moves > CLEAR_LEAD)
        else:
            (low, high), least, most = self._ratios(first, second), times / CLEAR_LEAD, times * CLEAR_LEAD
            holds, fails = lead > 0 and least <= low and high <= most, high < least or low > most
            disputed = not holds and moves is not None and least <= moves <= most
        if disputed and (holds or fails):
            return Ruling(
                verdict="unsupported", evidence=f"{evidence} So it depends on the measure.", wording=wording
            )
        if not holds:
            doubt = "" if fails else " That is too uncertain to settle it."
            return Ruling(
                verdict="contradicted" if fails else "unsupported", evidence=evidence + doubt, wording=wording
            )
        # A multiple holds for one measure only, so it is never supported without saying which.
        verdict = "model_only" if times else self.holds
        return Ruling(verdict=verdict, evidence=evidence + self._other_fit(first, verdict), wording=wording)

    def _figures(self, first: Importance, second: Importance, moves: float | None) -> str:
        words = self.words
        if first.ratio is None or second.ratio is None:
            one, other = words.number(first.mean), words.number(second.mean)
        else:
            one, other = words.percent(first.ratio), words.percent(second.ratio)
        text = f"Scrambling {words.name(first.name)} adds {one} to the model's {LOSS_WORDS[self.held.loss]}; "
        text += f"scrambling {words.name(second.name)} adds {other}."
        return text + (
            f" The first moves its estimates {words.number(moves, 2)} times as far." if moves else ""
        )

    def _ordered(self, first: Importance, second: Importance, lead: int) -> str:
        words = self.words
        ahead, behind = (first, second) if lead >= 0 else (second, first)
        one, other = words.name(ahead.name), words.name(behind.name)
        if not lead:
            return f"This model was not shown to rely more on either {one} or {other}."
        low, high = self._ratios(ahead, behind) if self.claim.times else (0, math.inf)
        if low and math.isfinite(high):
            span = join(dict.fromkeys(words.number(end, 2) for end in (low, high)), last="to")
            return f"Scrambling {one} costs this model {span} times as much accuracy as scrambling {other}."
        return f"This model's accuracy depends more on {one} than on {other}."

    def _other_fit(self, item: Importance, verdict: Verdict) -> str:
        """What a refit without the leading column says, where the statement is not about this model alone."""
        if verdict != "model_only":
            return ""
        try:
            other = alternative(self.context, item.name) if item.kind == "feature" else None
        except NotAssessed:
            other = None
        if other is None or not other.replaceable:
            return f" {THIS_FIT}"
        instead = f", and relies on {self.words.name(other.heir)} instead" if other.heir else ""
        return f" But a model built without {self.words.name(item.name)} predicts as well{instead}."

    def _top(self, item: Importance) -> Ruling:
        name = self.words.name
        others = [x for x in self.held.importances if not set(x.features) & set(item.features)]
        close = [x for x in others if x.high >= item.low and x.used]
        leads = [(rival, self._lead(item, rival)) for rival in close[:MOST_RIVALS]]
        beaten = next((rival for rival, lead in leads if lead < 0 and rival.kind == "feature"), None)
        if beaten:
            moves = self._by_prediction(item, beaten)
            verdict: Verdict = "unsupported" if moves and moves > CLEAR_LEAD else "contradicted"
            return Ruling(
                verdict=verdict,
                evidence=self._figures(item, beaten, moves),
                wording=self._ordered(item, beaten, -1),
            )
        if not item.relied_on or len(close) > MOST_RIVALS or any(lead <= 0 for _, lead in leads):
            rivals = [column for rival, lead in leads if lead <= 0 for column in rival.features]
            than = self.words.names(dict.fromkeys(rivals), 3) if rivals else "the other inputs"
            evidence = (
                f"Scrambling {name(item.name)} was not shown to cost more accuracy than scrambling {than}."
            )
            return Ruling(
                verdict="unsupported", evidence=evidence, wording=describe_use(self.context, item.features)
            )
        wording = f"This model's accuracy depends more on {name(item.name)} than on any other input."
        evidence = f"Scrambling {name(item.name)} costs more accuracy than scrambling any other input."
        for rival in others:
            if (moves := self._by_prediction(item, rival)) is not None and moves < 1:
                evidence += (
                    f" But {name(rival.name)} moves the estimates further, so it depends on the measure."
                )
                return Ruling(verdict="unsupported", evidence=evidence, wording=wording)
        return Ruling(
            verdict=self.holds, evidence=evidence + self._other_fit(item, self.holds), wording=wording
        )
