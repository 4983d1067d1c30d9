"""Summaries that count each row by its weight. `None` gives every row the same."""

import numpy as np

from audit.arrays import Floats, Ints


def or_ones(weights: Floats | None, rows: int) -> Floats:
    return np.ones(rows) if weights is None else weights


def quantiles(values: Floats, shares: list[float] | Floats, weights: Floats | None = None) -> Floats:
    """The smallest values at or below which these shares of the weight lie."""
    return np.asarray(np.quantile(values, shares, weights=weights, method="inverted_cdf"), dtype=float)


def effective_rows(weights: Floats, clusters: Ints | None = None) -> float:
    """Kish's effective sample size. With `clusters`, each of them counts as one row."""
    if clusters is not None:
        weights = np.bincount(clusters, weights).astype(float)
    total = weights.sum()
    return float(total**2 / (weights**2).sum()) if total > 0 else 0.0


def sample_positions(rows: int, most: int, seed: int) -> Ints:
    """Every position, or a seeded sample of them, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def random_folds(units: Ints, count: int, seed: int) -> Ints:
    """Each row's fold. The rows of one unit stay together."""
    return np.asarray(np.random.default_rng(seed).permutation(units.max() + 1)[units] % count)
