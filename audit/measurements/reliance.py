"""Permutation importance on other rows and models, and tests of one importance against another.

Everything here shuffles as the `permutation` check does, so that figures can stand side by side.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from audit import explain
from audit.arrays import Floats
from audit.checks.permutation import Importance, Options, Reliance
from audit.context import Context, once
from audit.errors import NotAssessed
from audit.explain.losses import bind_loss
from audit.measurements.realism import weighty
from audit.models import Model
from audit.models.probes import probe
from audit.stats.bootstrap import Estimate, estimate
from audit.subject import Rows

LEVEL = 0.9  # of the `permutation` check's intervals
ALARM_LEVEL = 0.05
MODEL_ROWS = 150_000  # that a second look at reliance may have predicted, where no shortcut applies
FEWEST_ROWS = 300
FEW_REPEATS = 2  # on a sample, more rows buy more than more shuffles do


def reliance(context: Context) -> Reliance:
    """What the `permutation` check measured."""
    context.subject.require_model()
    if (found := context.result("permutation", Reliance)) is None:
        raise NotAssessed("What the model relies on could not be measured.", "Make `permutation` run.")
    return found


def shown_to_help(held: Reliance, item: Importance) -> bool:
    """Whether shuffling makes the model worse. From an exact fit any rise does, however few the rows."""
    return item.relied_on or (item.mean > 0 and held.base_loss == 0)


def _options(context: Context) -> Options:
    return Options.model_validate(context.spec.checks.get("permutation"))


def shuffle(
    context: Context, model: Model, rows: Rows, sets: Mapping[str, Sequence[str]], repeats: int | None = None
) -> explain.Importance:
    options = _options(context)
    return explain.permutation_importance(
        model,
        context.subject.inputs(rows),
        context.subject.labels(rows),
        groups={name: list(columns) for name, columns in sets.items()},
        repeats=repeats or options.repeats,
        orders=[np.arange(len(rows))[::-1]] if options.order == "reversed" else None,
        seed=context.seed("permutation"),
        weights=rows.weights,
        clusters=rows.clusters if rows.clusters is not None and rows.clusters.any() else None,
        level=LEVEL,
    )


def shuffle_within(
    context: Context, model: Model, rows: Rows, model_rows: int = MODEL_ROWS
) -> tuple[explain.Importance, int]:
    """Each column's importance, on as many rows and repeats as the budget buys; and the number of rows."""
    names, most = context.subject.features, _options(context).repeats
    rows = weighty(rows).sample(
        max(model_rows // (len(names) * FEW_REPEATS), FEWEST_ROWS), context.seed("permutation")
    )
    repeats = min(max(model_rows // (len(names) * len(rows)), 1), most)
    return shuffle(context, model, rows, {name: [name] for name in names}, repeats), len(rows)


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
def share_of_pair(context: Context, first: tuple[str, ...], second: tuple[str, ...]) -> Estimate | None:
    """The first set's share of two sets' summed importance, with its 95% interval. None if neither has any.

    Both sets are shuffled in the same orders and resampled on the same rows, so their common noise cancels.
    """
    subject, rows, model = context.subject, tested_rows(context), context.subject.require_model()
    orders = shuffle(context, model, rows, {"first": first}).orders
    bound, every = probe(model, rows.frame, work=2 * orders.size), np.arange(len(rows))
    loss = bind_loss(None, model, subject.labels(rows).to_numpy(), bound.predictions, None)
    sets = [[model.features.index(name) for name in columns] for columns in (first, second)]
    before, weights = loss.of(every, bound.predictions), rows.weights_or_ones
    received, given = np.zeros((2, 2, len(rows)))
    exposure = np.zeros(len(rows))
    for order in orders:
        increases = weights * (loss.of(every, bound.replace(every, order[None], sets)[:, 0]) - before)
        received += increases
        given += [np.bincount(order, increase, len(rows)) for increase in increases]
        exposure += np.bincount(order, weights, len(rows))
    # A row sways the mean twice, as recipient and as donor.
    sway = received + given - np.outer(received.sum(axis=1) / exposure.sum(), exposure)

    def share(times: Floats) -> Floats:
        totals = (times @ sway.T).clip(min=0)
        both = totals.sum(axis=1)
        return np.asarray(np.divide(totals[:, 0], both, out=np.full(len(both), np.nan), where=both > 0))

    def void(times: Floats) -> Floats:
        return np.isnan(share(times)).astype(float)

    clusters = rows.clusters if rows.clusters is not None and rows.clusters.any() else None
    found = estimate({"share": share, "void": void}, np.ones(len(rows)), clusters, context.seed("pair"))
    # Where resamples often leave neither with any importance, only an exact proportion says anything.
    if "share" not in found or (found["void"].high and np.linalg.matrix_rank(sway, rtol=1e-9) > 1):
        return None
    return found["share"]
