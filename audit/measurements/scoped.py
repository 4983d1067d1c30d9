"""Metrics, with intervals, on any set of labelled rows."""

from collections.abc import Iterable

from audit.arrays import Floats
from audit.context import Context
from audit.measurements.performance import trials_behind, widened
from audit.measurements.scoring import metrics_for
from audit.stats.bootstrap import Estimate, estimate
from audit.stats.weighted import effective_rows
from audit.subject import Rows


def independent_rows(rows: Rows) -> float:
    """How far resampling can be trusted: the rows' effective number, and at most two for each entity."""
    weights = rows.weights_or_ones
    return round(min(effective_rows(weights), 2 * effective_rows(weights, rows.clusters)), 6)


def estimates_on(
    context: Context, rows: Rows, predictions: Floats, names: Iterable[str]
) -> dict[str, Estimate]:
    """On the `performance` check's own resamples. Metrics that are undefined here are left out."""
    available = metrics_for(context, rows, predictions)
    metrics = {name: available[name] for name in names if name in available}
    found = estimate(metrics, rows.weights_or_ones, rows.clusters, context.seed("performance"))
    trials = trials_behind(context, rows, predictions)
    return {
        name: widened(name, value, trials[name]) if name in trials else value for name, value in found.items()
    }
