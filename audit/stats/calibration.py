"""Whether predicted probabilities come true as often as they say."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from audit.arrays import Bools, Floats, Ints
from audit.stats.weighted import effective_rows, quantiles

_Z = 1.959964  # 95%, two-sided
_ROWS_PER_BIN = 20


@dataclass(frozen=True)
class Bins:
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    shares: Floats
    gap: float
    """The mean distance between predicted and observed, over the bins."""
    p_value: float
    """Of gaps this large, were the probabilities right."""


def wilson(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The 95% Wilson interval of a share."""
    centre = share + _Z**2 / (2 * rows)
    half = _Z * np.sqrt(np.maximum(share * (1 - share), 0) / rows + _Z**2 / (4 * rows**2))
    return np.clip((centre - half) / (1 + _Z**2 / rows), 0, 1), np.clip(
        (centre + half) / (1 + _Z**2 / rows), 0, 1
    )


def calibration(
    truth: Bools, chances: Floats, weights: Floats, clusters: Ints | None = None, most: int = 10
) -> Bins:
    """Up to `most` bins of equal weight, by predicted probability."""
    count = int(np.clip(len(truth) // _ROWS_PER_BIN, 1, most))
    edges = np.unique(quantiles(chances, np.linspace(0, 1, count + 1)[1:], weights))
    bin_of = np.minimum(np.searchsorted(edges, chances), len(edges) - 1)
    rows = []
    for members in (np.flatnonzero(bin_of == b) for b in range(len(edges))):
        w, p, hit = weights[members], chances[members], truth[members]
        if (total := w.sum()) == 0:
            continue
        predicted = float(np.average(p, weights=w))
        # One row's worth of variance, so that a single miss among near-zero chances is no proof.
        variance = (w**2 * p * (1 - p)).sum() + (w**2).mean()
        if clusters is not None:
            residuals = w * (hit - p - np.average(hit - p, weights=w))
            variance = max(variance, (np.bincount(clusters[members], residuals) ** 2).sum())
        rows.append((predicted, np.average(hit, weights=w), total, variance / total**2, effective_rows(w)))
    expected, observed, totals, variances, sizes = np.array(rows).T
    statistic = ((observed - expected) ** 2 / variances).sum()
    gap = float(np.average(np.abs(observed - expected), weights=totals))
    low, high = wilson(observed, sizes)
    return Bins(
        expected, observed, low, high, totals / totals.sum(), gap, float(chdtrc(len(rows), statistic))
    )
