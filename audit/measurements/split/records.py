"""The options and the result of the `split` check."""

from typing import Annotated, Literal

from pydantic import Field

from audit.about import Record
from audit.spec.fields import Keys, Looser

Share = Annotated[float, Field(ge=0, le=1), Looser("higher")]
KindName = Literal[
    "no_holdout",
    "duplicates",
    "entities",
    "time_order",
    "unrepresentative",
    "preprocessing",
    "feature_selection",
]


class Options(Keys):
    duplicates: Share = 0.01
    """Copies in a smaller share of the held-out rows move a score by less than its usual interval."""
    copied: Share = 0.5
    """With this share copied, the score mostly measures memory, and the audit fails."""
    early: Share = 0.01
    """A split is by time if no larger share of held-out rows predates the last training row."""
    distance: Share = 0.1
    """A column differs once the tables' shares of some range or levels are this far apart."""
    ratio: Annotated[float, Field(gt=1), Looser("higher")] = 2
    """So does the outcome once a class is so many times commoner in one table: a rare one moves little."""
    rows: Annotated[int, Field(ge=100), Looser("lower")] = 20_000
    """Columns are compared on a seeded sample of each table, which fixes a distance to about 0.01."""


class Overlap(Record):
    rows: int
    share: float
    """Of the held-out rows, by weight."""


class Duplicates(Overlap):
    shuffled: float
    """The share that repeats once the columns are shuffled apart, against which `p_value` tests."""
    by_nature: float
    """That share or, if larger, the one that rows which are nearly equal account for."""
    p_value: float
    same_table: bool


class Ids(Overlap):
    """Held-out rows with the id and the values of a training row. `shared` counts the id alone."""

    shared: int
    p_value: float


class Shift(Record):
    name: str
    distance: float
    p_value: float
    """After Holm's correction."""


class ClassShares(Record):
    """The class whose shares of the two tables are the most times apart."""

    level: int
    train: float
    holdout: float


class Compared(Record):
    rows: int
    train_rows: int | None = None
    duplicates: Duplicates | None = None
    ids: Ids | None = None
    entities: Overlap | None = None
    time: Overlap | None = None
    """Held-out rows that predate the last training row."""
    shifts: list[Shift] = []
    classes: ClassShares | None = None
    compared_rows: int | None = None
    compared_train_rows: int | None = None


class Kind(Record):
    kind: KindName
    label: str
    tested: bool
    found: bool | None
    detail: str
    """What was found, or what would enable the test."""
    attested: str | None = None
    """The owner's own statement, from `record.leakage`."""


class Split(Compared):
    kinds: list[Kind]
    differing: list[str]
