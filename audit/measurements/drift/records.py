"""The options and the result of the `drift` check."""

from typing import Annotated

from pydantic import Field

from audit.about import Record
from audit.spec.fields import Keys, Looser


class Options(Keys):
    min_distance: Annotated[float, Field(gt=0, le=1), Looser("higher")] = 0.1
    """The share of rows that must have moved: a quarter of a standard deviation, for a bell curve."""
    min_ratio: Annotated[float, Field(gt=1), Looser("higher")] = 2
    """A class has also shifted once it is so many times commoner in one table: a rare one moves little."""
    min_reliance: Annotated[float, Field(ge=0, le=1), Looser("higher")] = 0.05
    """Columns that drifted need review when together they carry this share of what the model relies on."""
    min_loss: Annotated[float, Field(gt=0), Looser("higher")] = 0.1
    """The part by which the model's errors must have grown."""
    rows: Annotated[int, Field(ge=1000), Looser("lower")] = 50_000
    """Past this many rows a seeded sample of a table is used: it can confirm a distance of about 0.01."""


class Move(Record):
    """The level or range whose share of the rows changed the most."""

    what: str
    before: float
    after: float


class Shifted(Record):
    name: str
    distance: float
    """The largest gap between the tables in the share of rows under some value, or in some set of levels."""
    psi: float
    """The population stability index, over the audited rows' tenths or levels."""
    p_value: float
    """After Holm's correction."""
    large: bool
    drifted: bool
    """Large, and beyond chance."""
    move: Move | None


class ColumnShift(Shifted):
    input: bool
    reliance: float | None
    """Its share of what the model relies on. Null where that is unknown."""


class Change(Record):
    metric: str
    before: float
    after: float
    low: float
    high: float
    """The 95% interval of `after`."""
    p_value: float
    worse: bool


class Drift(Record):
    rows: int
    current_rows: int
    independent_rows: float
    """Of the smaller table, with each entity counted once."""
    detectable: float
    """About the smallest distance that these rows could confirm."""
    weighted: bool
    columns: list[ColumnShift]
    """Those that drifted first, by distance times reliance."""
    weighted_distance: float | None
    """The columns' distances, averaged by reliance."""
    drifted_reliance: float | None
    """The share of reliance that lies on columns that drifted."""
    prediction: Shifted | None
    outcome: Shifted | None
    labelled_rows: int
    performance: list[Change]
