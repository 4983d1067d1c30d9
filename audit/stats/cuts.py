"""Round numbers that cut a column into bands of about equal weight."""

import math

import numpy as np

from audit.arrays import Floats

SLACK = 0.25  # of a band's weight, that a cut may move to reach a rounder number


def roundest(low: float, high: float) -> float:
    """The roundest number from `low` to `high`: 0, or a multiple of the largest 10ⁿ or 5·10ⁿ."""
    if low <= 0 <= high:
        return 0.0
    top = math.ceil(math.log10(max(abs(low), abs(high))))
    for power in range(top, top - 15, -1):
        for step in (5 * 10.0**power, 10.0**power):
            if low <= (near := round(round((low / 2 + high / 2) / step) * step, -power)) <= high:
                return float(near)
    return high


def round_cuts(values: Floats, weights: Floats, bands: int) -> list[float]:
    """Each cut is the lowest value of the band above it. No band is empty."""
    kept = np.isfinite(values) & (weights > 0)
    distinct, position = np.unique(values[kept], return_inverse=True)
    if len(distinct) < 2:
        return []
    below = np.cumsum(np.bincount(position, weights[kept])) / weights[kept].sum()
    last, slack = len(distinct) - 1, SLACK / bands
    cuts: dict[int, float] = {}
    for share in np.arange(1, bands) / bands:
        low, high = np.minimum(np.searchsorted(below, [share - slack, share + slack]), last)
        if low == high == last:  # the cut falls inside one common value: go beside it
            low = last - 1
        elif low == high:
            high = np.clip(np.searchsorted(below, below[low] + slack), low + 1, last)
        cut = roundest(float(np.nextafter(distinct[low], np.inf)), float(distinct[high]))
        cuts.setdefault(int(np.searchsorted(distinct, cut)), cut)
    return sorted(cuts.values())
