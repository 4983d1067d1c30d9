"""The result of the `drift` check."""

from audit.about import Record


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
