"""The saved results of an audit: everything that a report may show."""

import datetime
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, ValidationError, model_validator

from audit.about import About, Record
from audit.errors import InputError
from audit.spec.governance import Waiver

Severity = Literal["note", "review", "fail"]
Verdict = Literal["pass", "review", "fail"]
Page = Literal["developer", "customer", "manager", "governance"]
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Limits = Annotated[list[Sentence], Field(min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]

RANK = {"pass": 0, "note": 0, "review": 1, "fail": 2}
UNSTATED = frozenset({"timing-undeclared", "holdout-unverified"})  # these lack a fact, and show no fault
NOT_ASKED = "The spec does not ask for it."
UNRELIABLE = "This describes an unreliable model: it was not shown to predict better than a constant."


class Waived(Record):
    severity: Severity
    """What the finding would be without its waiver."""
    reason: str
    approver: str
    expires: datetime.date


class WaiverUse(Record):
    waiver: Waiver
    state: Literal["applied", "expired", "unused", "ignored"]
    """`ignored`: it is the spec's own, and a policy is in force."""


class Finding(Record):
    """Managers read these too, so they hold no method's name and no case's id or values."""

    code: str
    severity: Severity
    features: list[str] = []
    message: Sentence
    action: Sentence
    prominent: bool = False
    """A note that is printed on page 1."""
    requirement: str | None = None
    waived: Waived | None = None

    @property
    def unwaived(self) -> Severity:
        return self.waived.severity if self.waived else self.severity


class Reference(Record):
    """What a figure is compared with: `text` for the page, and the same facts for scripts."""

    text: Sentence
    rows: int
    table: str = "holdout"
    loss: str | None = None
    scale: str | None = None
    rule: str | None = None
    seed: int | None = None
    path: str | None = None


class Plain(Record):
    """A check's conclusion for a reader who knows no statistics."""

    headline: Sentence
    summary: Sentence
    reference: Sentence
    limits: Limits


class Exhibit(Record):
    """A table of text, which stands as the figure of a check that has no template."""

    caption: str
    header: list[str]
    rows: list[list[str]]


class CheckResult(Record):
    status: Literal["pass", "review", "fail", "not_run", "error"]
    title: str
    question: str
    deciding: bool
    configured: bool
    reason: str | None = None
    remedy: str | None = None
    headline: Sentence | None = None
    findings: list[Finding] = []
    reference: Reference | None = None
    limits: list[Sentence] = []
    plain: Plain | None = None
    exhibits: list[Exhibit] = []
    not_assessed: list[str] = []
    """Parts of the check that did not run, each with what would enable it."""
    result: dict[str, Any] | None = None

    @property
    def ran(self) -> bool:
        return self.status not in ("not_run", "error")

    @property
    def is_gap(self) -> bool:
        return self.status == "error" or (self.deciding and not self.ran)

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.ran and not (self.headline and self.reference and self.limits and self.result is not None):
            raise ValueError("a result needs its headline, its reference and at least one limit")
        if not self.ran and (not self.reason or self.result is not None):
            raise ValueError("a check that did not run has a reason and no result")
        return self


class Reader(Record):
    name: Name
    like: Page
    checks: list[str]


class Provenance(Record):
    fingerprint: str
    date: datetime.date
    seed: int
    spec: str
    """SHA-256 of the spec's file, or of its content when it was given as a mapping."""
    model: str | None
    """SHA-256 of the model's file. Null for a live object, an import or a column of scores."""
    tables: dict[str, str]
    cases: str
    """SHA-256 of the held-out rows' ids, outcomes and weights, in any order."""
    versions: dict[str, str]
    spec_name: str | None
    live: bool
    """Whether any input was a Python object."""


class PolicyUse(Record):
    name: str
    sha256: str
    content: dict[str, Any]
    overruled: list[str]
    """What the spec said and the policy set aside."""


class Results(Record):
    format: Literal[1] = 1
    verdict: Verdict
    about: About
    provenance: Provenance
    readers: list[Reader]
    loosened: list[str] = []
    """Each default that the spec made easier to pass."""
    policy: PolicyUse | None = None
    waivers: list[WaiverUse] = []
    checks: dict[Name, CheckResult]
    spec: dict[str, Any]
    """The spec as resolved, with every default filled in."""

    @property
    def findings(self) -> list[Finding]:
        """Every finding, the worst first."""
        found = (finding for check in self.checks.values() for finding in check.findings)
        return sorted(found, key=lambda finding: (-RANK[finding.severity], -RANK[finding.unwaived]))

    @property
    def doubted(self) -> bool:
        """Whether an open finding means that the measured performance may flatter the model."""
        checks = [check for name, check in self.checks.items() if name in ("split", "leakage")]
        open_codes = {f.code for check in checks for f in check.findings if f.unwaived != "note"}
        return bool(open_codes - UNSTATED)

    @property
    def slipped(self) -> bool:
        """Whether the model does worse on the current rows than on the held-out ones."""
        return any(finding.code == "drift-performance" for finding in self.findings)

    @property
    def gaps(self) -> list[CheckResult]:
        """The checks whose silence keeps the verdict from being a pass."""
        return [check for check in self.checks.values() if check.is_gap]

    @property
    def incomplete(self) -> bool:
        return any(check.status == "error" or check.configured for check in self.gaps)

    def without_templates(self) -> Self:
        return self.model_copy(update={"about": self.about.model_copy(update={"templates": {}})})

    @model_validator(mode="after")
    def _verdict_follows(self) -> Self:
        if self.verdict != verdict_of(self.checks.values()):
            raise ValueError("the verdict does not follow from the findings")
        return self


def worst(severities: Iterable[str]) -> Verdict:
    verdicts: tuple[Verdict, ...] = ("pass", "review", "fail")
    return verdicts[max((RANK[severity] for severity in severities), default=0)]


def verdict_of(checks: Iterable[CheckResult]) -> Verdict:
    """The worst finding. Silence is never a pass."""
    severities: list[str] = []
    for check in checks:
        severities += [finding.severity for finding in check.findings]
        if check.is_gap:
            severities.append("review")
    return worst(severities)


def read_results(path: Path) -> Results:
    """Read `results.json`, given the file or its folder."""
    path = path / "results.json" if path.is_dir() else path
    remedy = "Give a results.json as `audit run` wrote it."
    try:
        return Results.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(str(path), f"It cannot be read: {error.strerror}.", remedy) from None
    except ValidationError as failure:
        errors = failure.errors()
        if any(error["loc"] == ("format",) for error in errors):
            raise InputError(str(path), "Its format is newer than this release reads.", "Upgrade.") from None
        where = ".".join(map(str, errors[0]["loc"])) or "the file"
        cause = f"These are not an audit's results ({where}: {errors[0]['msg']})."
        raise InputError(str(path), cause, remedy) from None
