"""Compare two tables column by column.

A distance is the largest gap between the tables in the share of rows that lie under some value
(Kolmogorov-Smirnov, with gaps below every value) or in some set of levels (total variation).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, kolmogorov

from audit.arrays import Floats, Ints
from audit.stats.association import is_ordered, level_codes
from audit.stats.holm import holm
from audit.stats.skill import as_numbers
from audit.stats.weighted import effective_rows, or_ones

MOST_LEVELS = 30  # rarer levels are pooled: their noise would add up to a distance
FEWEST_EXPECTED = 5  # rows of a level in the smaller table, for the chi-squared law to hold
FEWEST_OF_CLASS = 20  # in both tables together; fewer give no ratio


@dataclass(frozen=True)
class Sample:
    frame: pd.DataFrame
    weights: Floats | None = None
    clusters: Ints | None = None

    @property
    def shares(self) -> Floats:
        weights = or_ones(self.weights, len(self.frame))
        return np.asarray(weights / weights.sum())

    @property
    def size(self) -> float:
        """Independent rows. An entity counts once, which errs towards silence."""
        return effective_rows(self.shares, self.clusters)


@dataclass(frozen=True)
class Shift:
    name: str
    distance: float
    p_value: float
    """After Holm's correction over the columns."""


def compare_columns(first: Sample, second: Sample) -> list[Shift]:
    """Each column of `first` against the same column of `second`, the most distant first."""
    shares, sizes = (first.shares, second.shares), (first.size, second.size)
    found = [
        _compare(pd.concat([first.frame[name], second.frame[name]], ignore_index=True), shares, sizes)
        for name in first.frame
    ]
    adjusted = holm([p_value for _, p_value in found])
    shifts = (
        Shift(str(name), distance, float(p_value))
        for name, (distance, _), p_value in zip(first.frame, found, adjusted, strict=True)
    )
    return sorted(shifts, key=lambda shift: -shift.distance)


def furthest_class(
    classes: tuple[Ints, Ints], weights: tuple[Floats, Floats]
) -> tuple[int, float, float] | None:
    """The class whose shares of two tables are the most times apart, and those shares.

    A rare class can double and hardly move a distance.
    """
    count = max(int(side.max()) for side in classes) + 1
    one, other = (np.bincount(side, w / w.sum(), count) for side, w in zip(classes, weights, strict=True))
    enough = np.flatnonzero(one * len(classes[0]) + other * len(classes[1]) >= FEWEST_OF_CLASS - 1e-9)
    if not len(enough):
        return None
    level = min(enough, key=lambda k: min(one[k], other[k]) / max(one[k], other[k]))
    return int(level), float(one[level]), float(other[level])


def _compare(
    both: pd.Series, shares: tuple[Floats, Floats], sizes: tuple[float, float]
) -> tuple[float, float]:
    size = sizes[0] * sizes[1] / sum(sizes)
    if is_ordered(both):
        values = np.nan_to_num(as_numbers(both), nan=-np.inf)
        order = np.argsort(values)
        gaps, values = np.cumsum(np.concatenate([shares[0], -shares[1]])[order]), values[order]
        distance = round(float(np.abs(gaps[:-1][values[1:] != values[:-1]]).max(initial=0)), 12)
        return distance, float(kolmogorov(distance * np.sqrt(size)))
    codes = level_codes(both, MOST_LEVELS)
    one, other = (
        np.bincount(part, share, codes.max() + 1)
        for part, share in zip(np.split(codes, [len(shares[0])]), shares, strict=True)
    )
    pooled = (one * sizes[0] + other * sizes[1]) / sum(sizes)
    bins = np.where(pooled * min(sizes) < FEWEST_EXPECTED, 0, np.arange(len(pooled)) + 1)
    gaps, pooled = (np.bincount(bins, part).astype(float) for part in (one - other, pooled))
    gaps, pooled = gaps[pooled > 0], pooled[pooled > 0]
    p_value = chdtrc(len(gaps) - 1, size * (gaps**2 / pooled).sum()) if len(gaps) > 1 else 1
    return float(np.abs(gaps).sum() / 2), float(p_value)
