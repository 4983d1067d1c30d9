"""The options and the result of the `segments` check."""

from typing import Annotated, Literal

from pydantic import Field

from audit.about import Record
from audit.scans import FEWEST_JUDGED, SMALLEST_SHOWN
from audit.spec.background import Conditions
from audit.spec.fields import Keys, Looser, Many, Text


class Options(Keys):
    named: dict[Text, Conditions] = {}
    """Slices to report whatever their errors. Each gives some columns a value, a list or {min, max}."""
    columns: Many[Text] = []
    """Further columns to search, besides the model's inputs and those under `features`."""
    min_ratio: Annotated[float, Field(gt=1), Looser("higher")] = 1.25
    """A slice's errors over the other rows'. On a large table, smaller gaps are everywhere."""
    min_gain: Annotated[float, Field(gt=0, lt=1), Looser("higher")] = 0.1
    """The part of a slice's squared error that must be avoidable: a lean of a third of the usual error."""
    min_rows: Annotated[int, Field(ge=2 * SMALLEST_SHOWN), Looser("higher")] = FEWEST_JUDGED
    """The smallest slice, in each half."""
    rows: Annotated[int, Field(ge=1000), Looser("lower")] = 50_000
    """Past this many held-out rows a seeded sample is searched. Named slices keep all their rows."""


class Segment(Record):
    name: str | None
    """The spec's name for it; null for a slice that was found."""
    description: str
    features: list[str]
    kind: Literal["weak", "hard", "unclear", "ordinary", "too_small"]
    """`weak`: the model does worse than it could. `hard`: its errors are larger, and no more was shown.
    `unclear`: they look larger, by chance or through a fault of the whole model."""
    rows: int
    """Behind its figures. For a slice that was found, those of the confirming half alone."""
    share: float | None = None
    error: float | None = None
    low: float | None = None
    high: float | None = None
    elsewhere: float | None = None
    ratio: float | None = None
    larger: bool
    estimate: float | None = None
    outcome: float | None = None
    """The means of the estimate and the outcome; for a classifier, of the explained class."""
    spread_ratio: float | None = None
    """The outcome's standard deviation, over that of the other rows."""
    gain: float | None = None
    """The part of its squared error that a correction removes, or of the usual one where that is larger."""
    surprise: float | None = None
    """Its squared error, over what the model's probabilities promise."""
    p_larger: float | None = None
    p_avoidable: float | None = None
    """Both are after Holm's correction."""


class Segments(Record):
    metric: Literal["mae", "brier", "error_rate"]
    overall: float
    rows: int
    confirming_rows: int
    columns: int
    """How many were searched; 0 where there was no search."""
    unsearched: str | None
    """Why there was no search, and what would enable one."""
    tried: int
    segments: list[Segment]
    """The weakest first."""
