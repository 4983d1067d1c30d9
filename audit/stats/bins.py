"""Cut a column of any type into a few bins, learnt from some rows and applied to others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.stats.association import MOST_LEVELS, is_ordered

FEWEST_OF_A_LEVEL = 3


def as_numbers(column: pd.Series) -> Floats:
    """Numbers, flags or dates (in seconds) as floats. A gap is NaN."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (column - pd.Timestamp(0, tz=column.dt.tz)).dt.total_seconds()
    return column.to_numpy(dtype=float, na_value=np.nan)


@dataclass(frozen=True)
class Bins:
    """Ranges of about equal count, or the commoner levels. Then come a bin for gaps, and one for the rest.

    The rest are rare levels, or numbers further outside the known range than that range is wide.
    """

    edges: Floats | None = None
    reach: tuple[float, float] = (-np.inf, np.inf)
    levels: pd.Index | None = None

    @classmethod
    def of(cls, column: pd.Series, ranges: int) -> "Bins":
        if not is_ordered(column):
            counts = column.astype(object).value_counts().head(MOST_LEVELS)
            return cls(levels=counts.index[counts >= FEWEST_OF_A_LEVEL])
        values = as_numbers(column)
        distinct, repeats = np.unique(values[np.isfinite(values)], return_counts=True)
        if not len(distinct):
            return cls(np.empty(0))
        cuts = np.arange(len(distinct) - 1)
        if len(distinct) > ranges:
            below = repeats.cumsum()[:-1] * ranges // repeats.sum()
            crossed = np.flatnonzero(np.diff(below, prepend=0))
            alone = np.flatnonzero(repeats * ranges > 2 * repeats.sum())  # such as a spike at zero
            cuts = np.intersect1d(cuts, np.concatenate([crossed, alone - 1]))
        span = distinct[-1] - distinct[0]
        return cls((distinct[cuts] + distinct[cuts + 1]) / 2, (distinct[0] - span, distinct[-1] + span))

    @property
    def ordered(self) -> int:
        """How many bins, from the first, are ranges in order."""
        return 0 if self.edges is None else len(self.edges) + 1

    @property
    def gap(self) -> int:
        return self.ordered if self.levels is None else len(self.levels)

    @property
    def count(self) -> int:
        return self.gap + 2

    def codes(self, column: pd.Series) -> Ints:
        if self.levels is None:
            return self.of_numbers(as_numbers(column))
        found, distinct = pd.factorize(column)
        known = self.levels.get_indexer(distinct.astype(object))
        return np.append(np.where(known < 0, self.gap + 1, known), self.gap)[found]

    def of_numbers(self, values: Floats) -> Ints:
        assert self.edges is not None
        codes = np.searchsorted(self.edges, values)
        codes[(values < self.reach[0]) | (values > self.reach[1])] = self.gap + 1
        codes[np.isnan(values)] = self.gap
        return codes
