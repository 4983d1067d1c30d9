"""How large a randomised trial with two equal groups must be."""

import math
from statistics import NormalDist

import numpy as np

from audit.arrays import Floats, Ints

POWER = 0.8
LEVEL = 0.05  # two-sided
# The default change is small, but not so small that nobody could run the trial.
DEFAULT_IN_SPREADS = 0.1
DEFAULT_OF_A_RARE_RATE = 0.2

_Z_LEVEL = NormalDist().inv_cdf(1 - LEVEL / 2)
_Z_POWER = NormalDist().inv_cdf(POWER)
# Guenther's correction: the units that a t-test needs in each group beyond a test of known variance.
_FOR_UNKNOWN_SPREAD = _Z_LEVEL**2 / 4


def spread_of(values: Floats, weights: Floats) -> float:
    """The weighted standard deviation of two or more values."""
    return math.sqrt(np.cov(values, aweights=weights, ddof=0) * len(values) / (len(values) - 1))


def default_change(spread: float, rate: float | None = None) -> float:
    """A round change to size a trial for, where nobody has said what would matter."""
    change = DEFAULT_IN_SPREADS * spread
    if rate is not None:
        change = min(change, DEFAULT_OF_A_RARE_RATE * min(rate, 1 - rate))
    return float(f"{change:.1g}")


def rows_for_mean(spread: float, change: float) -> float:
    """Independent rows in each group to detect this change in a mean, were the spread known."""
    return 2 * ((_Z_LEVEL + _Z_POWER) * spread / change) ** 2


def rows_for_rate(rate: float, change: float) -> float:
    """Independent rows in each group to detect a rise or a fall of this much in a rate.

    A move towards one half is the harder to detect, so the size covers both directions.
    `change` is at most the larger of `rate` and `1 - rate`.
    """
    moved = rate + change if rate <= 0.5 else rate - change
    pooled = (rate + moved) / 2
    if_none = math.sqrt(2 * pooled * (1 - pooled))
    if_real = math.sqrt(max(rate * (1 - rate) + moved * (1 - moved), 0))
    return ((_Z_LEVEL * if_none + _Z_POWER * if_real) / change) ** 2


def units_to_assign(rows: float, rows_per_unit: float = 1) -> int:
    """Whole rows, or whole clusters, in each group, allowing for a spread that the trial must estimate."""
    return max(math.ceil(rows / rows_per_unit + _FOR_UNKNOWN_SPREAD), 2)


def design_effect(values: Floats, clusters: Ints, weights: Floats) -> float:
    """How many times more rows are needed when whole clusters are assigned: never less than 1.

    It is the variance of the mean with rows clustered, over that with rows independent, so it allows
    for clusters of unequal size. It needs two clusters or more, and values that differ.
    """
    pulls = weights * (values - np.average(values, weights=weights))
    count, rows = len(np.unique(clusters)), len(values)
    clustered = (np.bincount(clusters, pulls) ** 2).sum() * count / (count - 1)
    return max(float(clustered / ((pulls**2).sum() * rows / (rows - 1))), 1.0)
