"""Intervals for metrics, by resampling rows or whole clusters of rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from audit.arrays import Floats, Ints
from audit.parallel import thread_map
from audit.stats.metrics import Metric

_CELLS_PER_BATCH = 250_000  # a batch of draws stays in the processor's cache


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def draws_for(rows: int) -> int:
    """1,000 resamples, falling to 200 on tables so large that their intervals are very narrow."""
    return int(np.clip(round(5_000_000 / rows, -2), 200, 1000))


def value_of(metric: Metric, weights: Floats) -> float | None:
    value = float(metric(weights[None, :])[0])
    return value if np.isfinite(value) else None


def estimate(
    metrics: Mapping[str, Metric], weights: Floats, clusters: Ints | None, seed: int, level: float = 0.95
) -> dict[str, Estimate]:
    """Percentile intervals, every metric on the same resamples. Undefined metrics are left out.

    `clusters` numbers the rows' entities from 0 without holes.
    """
    rows = len(weights)
    units = rows if clusters is None else int(clusters.max()) + 1
    values = {name: v for name, metric in metrics.items() if (v := value_of(metric, weights)) is not None}
    total, size = draws_for(rows), max(1, _CELLS_PER_BATCH // rows)

    def batch(start: int) -> Floats:
        rng, count = np.random.default_rng([seed, start]), min(size, total - start)
        times = np.stack(
            [np.bincount(rng.integers(units, size=units), minlength=units) for _ in range(count)]
        )
        resampled = weights * (times if clusters is None else np.take(times, clusters, axis=1))
        return np.array([metrics[name](resampled) for name in values]).reshape(len(values), count)

    draws = np.concatenate(thread_map(batch, range(0, total, size)), axis=1)
    estimates = {}
    for (name, value), drawn in zip(values.items(), draws, strict=True):
        low, high = np.nanquantile(drawn, [(1 - level) / 2, (1 + level) / 2])
        estimates[name] = Estimate(value, min(float(low), value), max(float(high), value))
    return estimates


def widen_at_edge(found: Estimate, trials: float, level: float = 0.95) -> Estimate:
    """A share of exactly 0 or 1 never varies when resampled: give it the exact binomial bound."""
    bound = float(((1 - level) / 2) ** (1 / max(trials, 1)))
    if found.low >= 1 - 1e-12:
        return Estimate(found.value, bound, found.high)
    if found.high <= 1e-12:
        return Estimate(found.value, found.low, 1 - bound)
    return found
