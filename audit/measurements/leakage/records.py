"""The options and the result of the `leakage` check."""

from typing import Annotated, Literal

from pydantic import Field

from audit.about import Record
from audit.spec.fields import Keys, Looser, Many, Text

Bar = Annotated[float, Field(gt=0, le=1), Looser("higher")]
SignKind = Literal[
    "alone", "sum", "together", "gaps", "flags", "gaps_imply", "dominant", "outstanding", "echo", "identifier"
]
Standing = Literal["leak", "suspect", "cleared", "untimed", "no_sign", "unused"]


class Options(Keys):
    suspects: Many[Text] = Field(default_factory=list)
    """Columns to refit without, whether or not they show a sign."""
    timing_clears: Annotated[bool, Looser("higher")] = True
    """Whether a column's own `available: before` lowers a suspicion to a note."""
    reproduces: Bar = 0.9
    """Skill at which one column nearly reproduces the target. Strong honest inputs reach about 0.85."""
    outstanding: Bar = 0.75
    """Skill from which one column is a sign if no other comes near. Honest leaders seldom pass 0.65."""
    together: Bar = 0.98
    """The same for two to four columns. It is higher, since a few honest inputs often predict well."""
    gaps: Bar = 0.5
    """Skill of knowing only which values are missing. Gaps that arise before the outcome tell far less."""
    purity: Bar = 0.95
    """A flag implies a class when this share of its rows have it, which allows for slips in recording."""
    cover: Bar = 0.5
    """Such flags or levels are a sign once they account for most of a class; flags with half as many
    exceptions, for half as much."""
    dominant: Bar = 0.8
    """Share of reliance that is a sign by itself. Honest leading inputs seldom pass three quarters."""
    leading: Bar = 0.5
    """A share of reliance from here up is a sign if a refit without it confirms that."""
    growth: Annotated[float, Field(gt=1), Looser("higher")] = 2.5
    """It confirms when what is left unexplained grows so many times: no other column comes near."""
    rows: Annotated[int, Field(ge=100), Looser("lower")] = 20_000
    """Signs are sought in a seeded sample, which fixes a skill to about 0.01."""
    refits: Annotated[int, Field(ge=0, le=50), Looser("lower")] = 4
    """Refits besides the one on all columns and those for `suspects`. They are the slow part of an audit."""
    refit_rows: Annotated[int, Field(ge=100), Looser("lower")] = 50_000
    """Training rows for each refit."""


class Sign(Record):
    kind: SignKind
    features: list[str]
    value: float | None
    """A skill; for `dominant` a share of reliance; for `flags` and `gaps_imply` a share of the class."""
    level: int | None = None
    """That class's position."""


class Score(Record):
    metric: str
    with_all: float
    without: float
    change: float
    low: float
    high: float
    """The 95% interval of the change, over held-out rows or entities."""
    skill_with_all: float
    skill_without: float
    rows: int
    train_rows: int
    stand_in: str | None
    """Why histogram boosting stood in for the model in both refits."""


class Removal(Record):
    """A refit made for the sake of `features`. `removed` adds the twins that would take over."""

    features: list[str]
    removed: list[str]
    score: Score | None = None
    reason: str | None = None


class Suspicion(Record):
    """Signs that share columns, the gravest first."""

    features: list[str]
    signs: list[Sign]
    reproduces: bool
    """Whether one of the columns nearly reproduces the target, which no stated timing clears."""
    cleared: bool


class Row(Record):
    name: str
    timing: Literal["before", "after"] | None
    timed_by: Literal["feature", "data"] | None
    """Whether the column's own entry or `data.available` gives the timing."""
    used: bool | None
    reliance: float | None
    """Its share, as in `permutation`. Both are null where use could not be tested."""
    skill_alone: float | None
    signs: list[SignKind]
    removal: int | None
    """Its position in `removals`."""
    judgement: Standing


class Leakage(Record):
    columns: list[Row]
    """Every input, the gravest and then the most relied on first."""
    suspicions: list[Suspicion]
    removals: list[Removal]
    untimed: list[str]
    easy: list[str]
    """Columns that each predict well alone, where there are so many that none stands out."""
    identifiers: list[str]
    """Row numbers and ids that the model reads, with no clear gain on held-out rows."""
    rows: int
    held_out_rows: int
    enough: bool = True
    """Whether there are enough labelled rows, of the rarer classes too, for a sign to be told from luck."""


def closest(removals: list[Removal], columns: list[str]) -> Removal | None:
    """The scored refit that lacks these columns and the fewest others."""
    fitting = (removal for removal in removals if removal.score and set(columns) <= set(removal.removed))
    return min(fitting, key=lambda removal: len(removal.removed), default=None)
