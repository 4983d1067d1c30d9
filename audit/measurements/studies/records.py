"""What the `effect` check saves. It imports nothing heavy."""

from typing import Literal

from audit.about import Record
from audit.results import Finding, Plain
from audit.spec.study import Design, Estimand

LEVEL = 0.95
MOST_THIN = 0.05  # of the covered rows; past it, the answer would come from extrapolation
FEWEST_OBSERVED = 20  # units in each arm, and half that after weighting; with fewer, no interval holds
Refusal = Literal["after", "overlap", "few", "constant"]


class Arm(Record):
    value: str
    rows: int
    """With an outcome."""
    missing: int
    """Rows with no outcome."""
    assigned: int
    """Clusters, where whole clusters share an arm; else rows, with or without an outcome."""


class Balance(Record):
    """The largest standardized difference among a column's levels, its values and its gaps."""

    column: str
    before: float
    after: float | None = None
    """After weighting. Null in a trial."""
    uneven: bool
    """Large, and more than chance would give."""


class Overlap(Record):
    edges: list[float]
    """Bins of the estimated chance of this arm rather than the control."""
    treated: list[float]
    control: list[float]
    thin_rows: int
    """Covered rows with next to no counterparts in one of the two arms."""
    thin_share: float
    effective_treated: float
    effective_control: float


class Estimate(Record):
    """One arm less the control arm. For a yes/no outcome it is a difference in shares."""

    study: int
    """A position in `studies`, from 0."""
    treatment: str
    outcome: str
    design: Design
    estimand: Estimand
    arm: str
    control: str
    positive: str | None
    """The outcome's value whose share is compared. Null for a quantity."""
    refused: Refusal | None = None
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    standard_error: float | None = None
    level: float = LEVEL
    """Raised with several arms, so that a study's intervals hold together at 95%."""
    control_mean: float | None = None
    worst_case: tuple[float, float] | None = None
    """The least and the greatest plain difference in shares that a trial's missing outcomes allow."""
    balance: list[Balance] = []
    overlap: Overlap | None = None
    robustness: float | None = None
    """How much a hidden factor must explain, of both treatment and outcome, to erase the estimate."""
    robustness_of_interval: float | None = None
    """The same, to bring the interval to zero."""
    model_difference: float | None = None
    """The audited model's curve at this arm less that at the control. The estimate never uses it."""
    model_disagrees: bool = False
    model_relies_most: bool = False
    """The model clearly relies more on the treatment than on any other input or group."""
    doubted: bool = False
    """The study has a fault that needs review."""

    @property
    def detected(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


class StudyFacts(Record):
    file: str
    arms: list[Arm]
    """The control comes first."""
    unassigned: int
    """Rows left out for having no treatment."""
    adjust: list[str]
    after: list[str]
    """Adjusted columns that are declared to come after the treatment."""
    pooled: list[str]
    """Adjusted columns whose rare levels were taken as one."""
    cluster: str | None
    clusters: int | None
    weight: str | None
    sizes_p: float | None
    """The chance of arms this far from their planned sizes, or without a plan from equal ones."""
    missing_p: float | None
    """The chance that arms differ this much in their missing outcomes, corrected for their number."""
    notes: list[str]
    """From reading the file."""

    @property
    def rows(self) -> int:
        return sum(arm.rows for arm in self.arms)


class Bar(Record):
    """A row of a figure, in the unit that is printed."""

    label: str
    value: float
    text: str
    low: float | None = None
    high: float | None = None
    range: str | None = None
    tone: str = ""


class Told(Record):
    """One study in words, so that it can stand under its question or alone."""

    facts: StudyFacts
    design: Design
    plain: Plain
    covers: str
    assumptions: str | None
    versus_model: str | None
    method: str
    caption: str
    bars: list[Bar]
    labels: dict[str, str]
    """Of the columns whose balance was measured."""
    groups: dict[str, str]
    """Words for each arm."""
    findings: list[Finding]
    answered: bool
    """Whether any arm has an estimate."""
    doubted: bool

    @property
    def answer(self) -> str:
        assumed = f" It assumes: {self.assumptions}" if self.assumptions else ""
        return f"{self.plain.summary} {self.covers}{assumed}" if self.answered else self.plain.summary

    @property
    def account(self) -> str:
        return f"{self.plain.headline}. {self.answer}"


class Effects(Record):
    estimates: list[Estimate]
    studies: list[Told]
