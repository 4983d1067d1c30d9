"""Which way the prediction moves as a column rises."""

from typing import Literal

import numpy as np

from audit.checks.priors import Trend
from audit.context import Context
from audit.measurements.curves import curve
from audit.stats.bootstrap import estimate

TAIL = 0.05  # share of the rows at each end, where a curve rests on little
FLAT = 0.02  # of the predictions' standard deviation
DOMINANT = 3  # a curve has a direction when it moves this many times as far one way as the other


def trend(context: Context, name: str) -> Trend:
    traced = curve(context, name)
    shares = traced.share[: traced.ordered] / (traced.share[: traced.ordered].sum() or 1)
    inner = np.flatnonzero((shares.cumsum() > TAIL) & (shares.cumsum() - shares < 1 - TAIL))
    points = inner if len(inner) > 1 else np.arange(traced.ordered)  # one value may fill the middle
    if len(points) < 2:
        return Trend(shape="flat", change=0, low=0, high=0, rows=len(traced.rows))
    average, individual = traced.average[points], traced.individual[:, points]
    steps = np.triu(average[None, :] - average[:, None])
    start, end = np.unravel_index(np.abs(steps).argmax(), steps.shape)
    changes = individual[:, end] - individual[:, start]
    found = estimate(
        {"change": lambda weights: weights @ changes / weights.sum(axis=1)},
        traced.weights,
        traced.rows.clusters,
        context.seed("priors"),
    )["change"]
    # Opposite curves can average to a flat line, so each row's own overall move counts too.
    moves = individual[:, -1] - individual[:, 0]
    rise = max(steps.max(), traced.weights @ moves.clip(min=0))
    fall = max(-steps.min(), traced.weights @ (-moves).clip(min=0))
    shape: Literal["up", "down", "both", "flat"]
    if max(rise, fall) <= FLAT * context.subject.predictions[:, context.subject.positive].std():
        shape = "flat"
    else:
        shape = "up" if rise >= DOMINANT * fall else "down" if fall >= DOMINANT * rise else "both"
    return Trend(shape=shape, change=found.value, low=found.low, high=found.high, rows=len(traced.rows))
