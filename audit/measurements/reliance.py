"""Permutation importance on other rows and models, and tests of one importance against another.

Everything here shuffles as the `permutation` check does, so that figures can stand side by side.
"""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from audit import explain
from audit.arrays import Floats, Ints
from audit.checks.permutation import Importance, Options, Reliance
from audit.context import Context, once
from audit.errors import NotAssessed
from audit.explain.losses import bind_loss
from audit.explain.permutation import draw_orders
from audit.models import Model
from audit.models.probes import Probe, probe, spans
from audit.stats.bootstrap import Estimate, estimate
from audit.subject import Rows

LEVEL = 0.9  # of the `permutation` check's intervals
ALARM_LEVEL = 0.05
MODEL_ROWS = 60_000  # that a second look at reliance may have predicted: it seldom gets a shortcut
FEWEST_ROWS = 300
FEW_REPEATS = 2  # on a sample, more rows buy more than more shuffles do


def reliance(context: Context) -> Reliance:
    """What the `permutation` check measured."""
    context.subject.require_model()
    if (found := context.result("permutation", Reliance)) is None:
        raise NotAssessed("What the model relies on could not be measured.", "Make `permutation` run.")
    return found


def _options(context: Context) -> Options:
    return context.options("permutation", Options)


def _orders(context: Context, rows: Rows, repeats: int) -> Ints:
    if _options(context).order == "reversed":
        return np.arange(len(rows))[None, ::-1]
    return draw_orders(
        rows.weights_or_ones / rows.weights_or_ones.sum(), repeats, context.seed("permutation")
    )


def shuffle_within(context: Context, model: Model, rows: Rows) -> tuple[explain.Importance, int]:
    """Each column's importance, on as many rows and repeats as the budget buys; and the number of rows."""
    names, most = context.subject.features, _options(context).repeats
    rows = rows.weighty.sample(
        max(MODEL_ROWS // (len(names) * FEW_REPEATS), FEWEST_ROWS), context.seed("permutation")
    )
    repeats = min(max(MODEL_ROWS // (len(names) * len(rows)), 1), most)
    found = explain.permutation_importance(
        model,
        context.subject.inputs(rows),
        context.subject.labels(rows),
        orders=_orders(context, rows, repeats),
        weights=rows.weights,
        clusters=_entities(rows),
        level=LEVEL,
    )
    return found, len(rows)


def _entities(rows: Rows) -> Ints | None:
    """With a single entity, its rows are all there is to resample."""
    return rows.clusters if rows.clusters is not None and rows.clusters.any() else None


def tested_rows(context: Context) -> Rows:
    """The rows that the `permutation` check shuffled."""
    return context.subject.holdout.labelled.sample(_options(context).rows, context.seed("permutation"))


@once
def _freedom(context: Context) -> int:
    rows = tested_rows(context)
    entities = 0 if rows.clusters is None else int(rows.clusters.max())
    return max(entities or len(rows) - 1, 1)


def chance_of_gap(context: Context, gap: float, *half_widths: float) -> float:
    """The one-sided p-value of a gap between figures whose intervals have these half-widths."""
    freedom = _freedom(context)
    error = math.hypot(*half_widths) / float(stdtrit(freedom, (1 + LEVEL) / 2))
    return float(stdtr(freedom, -gap / error)) if error > 0 else float(gap <= 0)


def half_width(item: Importance) -> float:
    return (item.high - item.low) / 2


@once
def _rises(context: Context, columns: tuple[str, ...]) -> Floats:
    """Each row's part in the rise of the loss when these columns are shuffled."""
    subject, rows, model = context.subject, tested_rows(context), context.subject.require_model()
    (bound, orders), every = _shuffles(context), np.arange(len(rows))
    loss = bind_loss(None, model, subject.labels(rows).to_numpy(), bound.predictions, None)
    before, weights = np.asarray(loss.of(every, bound.predictions)), rows.weights_or_ones
    positions = [[model.features.index(name) for name in columns]]
    received, given, exposure = np.zeros((3, len(rows)))
    for span in spans(len(rows), len(orders) * bound.predictions.shape[1]):
        donors, after = orders[:, span].ravel(), bound.replace(every[span], orders[:, span], positions)[0]
        increase = weights[span] * (loss.of(every[span], after) - before[span])
        received[span] = increase.sum(axis=0)
        given += np.bincount(donors, increase.ravel(), len(rows))
        exposure += np.bincount(donors, np.tile(weights[span], len(orders)), len(rows))
    # A row sways the mean twice, as recipient and as donor.
    return np.asarray(received + given - exposure * received.sum() / exposure.sum())


@once
def _shuffles(context: Context) -> tuple[Probe, Ints]:
    """The model on the path that the `permutation` check took, and that check's row orders."""
    rows, model, held = tested_rows(context), context.subject.require_model(), reliance(context)
    orders = _orders(context, rows, _options(context).repeats)
    return probe(model, rows.frame, work=orders.size * len(held.importances)), orders


@once
def share_of_pair(context: Context, first: tuple[str, ...], second: tuple[str, ...]) -> Estimate | None:
    """The first set's share of two sets' summed importance, with its 95% interval. None if neither has any.

    Both sets are shuffled in the same orders and resampled on the same rows, so their common noise cancels.
    """
    rows, sway = tested_rows(context), np.array([_rises(context, first), _rises(context, second)])

    def share(times: Floats) -> Floats:
        totals = (times @ sway.T).clip(min=0)
        both = totals.sum(axis=1)
        return np.asarray(np.divide(totals[:, 0], both, out=np.full(len(both), np.nan), where=both > 0))

    def void(times: Floats) -> Floats:
        return np.isnan(share(times)).astype(float)

    found = estimate(
        {"share": share, "void": void}, np.ones(len(rows)), _entities(rows), context.seed("pair")
    )
    # Where resamples often leave neither with any importance, only an exact proportion says anything.
    if "share" not in found or (found["void"].high and np.linalg.matrix_rank(sway, rtol=1e-9) > 1):
        return None
    return found["share"]
