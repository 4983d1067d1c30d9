"""Permutation importance: how much worse the predictions get when a column is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from audit.arrays import Bools, Floats, Ints
from audit.errors import InputError
from audit.explain.arguments import Groups, Table, at_least, model_and_rows, one_per_row, positions, shares
from audit.explain.losses import Loss, RowLoss, TableLoss, bind_loss
from audit.explain.sampling import systematic_sample
from audit.models.probes import Path, Probe, probe, spans
from audit.parallel import thread_map

ROUNDING = 1e-13  # a change below this share of the largest prediction is arithmetic, not use
PIECE_CELLS = 1 << 19  # predictions in one thread's piece of work
HELD_CELLS = 1 << 24  # numbers kept between pieces
JACKKNIFE_FOLDS = 10


@dataclass(frozen=True)
class Importance:
    """Each Series is by feature, or by group name."""

    mean: "pd.Series[float]"  # increase in the loss
    std: "pd.Series[float]"  # its spread over the repeats
    low: "pd.Series[float]"  # NaN with a single row or cluster
    high: "pd.Series[float]"
    ratio: "pd.Series[float]"  # mean / base_loss; NaN where that is zero
    used: "pd.Series[bool]"  # did any prediction change?
    base_loss: float
    loss: str
    repeats: int
    orders: Ints  # (repeats, rows): the row that gave each row its values
    path: Path


@dataclass(frozen=True)
class _Design:
    probe: Probe
    orders: Ints
    weights: Floats
    clusters: Ints


class _Measured(NamedTuple):
    increases: Floats  # (sets, repeats)
    half_width: Floats
    used: Bools


def permutation_importance(
    model: object,
    X: Table,
    y: ArrayLike,
    groups: Groups | None = None,
    loss: Loss | None = None,
    repeats: int = 10,
    orders: ArrayLike | None = None,
    seed: int = 0,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    level: float = 0.9,
) -> Importance:
    """The loss after a column, or a group of columns in one row order, is shuffled, minus the loss before.

    `groups` maps names to columns, and they may overlap. `orders` are row orders to use in place of
    random ones. With `weights`, rows give their values in proportion to their weight.

    `loss` is squared_error (the default) or absolute_error for a regression; log_loss (the default),
    brier or error_rate for probabilities; error_rate for other classifiers. Or it is a function of
    (y, predictions) that returns a loss for each row, or one number as scikit-learn's metrics do; the
    latter is given `sample_weight` if there are weights. With two classes it gets the last one's column.

    The interval, at `level`, covers the repeats and the sampling of rows, or of whole `clusters`.
    """
    fitted, frame = model_and_rows(model, X)
    rows = len(frame)
    named = {name: [name] for name in fitted.features} if groups is None else groups
    if not named:
        raise InputError("groups", "It holds no group.", "Leave it out to shuffle each column alone.")
    sets = [positions(fitted, columns, f"groups['{name}']") for name, columns in named.items()]
    if not 0 < level < 1:
        raise InputError("level", f"It is {level!r}.", "Give a share between 0 and 1, such as 0.9.")
    outcomes, share = one_per_row(y, rows, "y"), shares(weights, rows)
    donors = draw_orders(share, repeats, seed) if orders is None else _checked_orders(orders, rows)
    units = _cluster_numbers(clusters, rows)

    design = _Design(probe(fitted, frame, work=donors.size * len(sets)), donors, share, units)
    predictions = design.probe.predictions
    bound = bind_loss(loss, fitted, outcomes, predictions, None if weights is None else share)
    before = bound.of(np.arange(rows), predictions)
    if isinstance(bound, RowLoss):
        base_loss = float(share @ np.asarray(before))
        batches = spans(len(sets), rows, HELD_CELLS)
        parts = [_by_row(design, sets[batch], bound, level) for batch in batches]
    else:
        base_loss = float(before)
        parts = [_by_table(design, columns, bound, level) for columns in sets]

    increases, half_width, used = (np.concatenate(field) for field in zip(*parts, strict=True))
    increases[~used] = 0
    mean = pd.Series(increases.mean(axis=1), index=list(named))
    half_width[~used] = 0
    return Importance(
        mean=mean,
        std=pd.Series(increases.std(axis=1), index=mean.index),
        low=mean - half_width,
        high=mean + half_width,
        ratio=mean / (base_loss or np.nan),
        used=pd.Series(used, index=mean.index),
        base_loss=base_loss,
        loss=bound.name,
        repeats=len(donors),
        orders=donors,
        path=design.probe.path,
    )


def draw_orders(weights: Floats, repeats: int, seed: int) -> Ints:
    at_least(repeats, 1, "repeats")
    random, rows = np.random.default_rng(seed), len(weights)
    if (weights == weights[0]).all():
        return np.array([random.permutation(rows) for _ in range(repeats)])
    return np.array([random.permutation(systematic_sample(weights, rows, random)) for _ in range(repeats)])


def _checked_orders(orders: ArrayLike, rows: int) -> Ints:
    try:
        given = np.atleast_2d(np.array(orders))
    except ValueError:  # orders of several lengths
        given = np.empty(0)
    if (
        given.shape[1:] != (rows,)
        or given.dtype.kind not in "iu"
        or not 0 <= given.min() <= given.max() < rows
    ):
        raise InputError(
            "orders",
            "They are not orders of the table's rows.",
            f"Give lists of {rows:,} row positions, each from 0 to {rows - 1:,}.",
        )
    return given.astype(np.intp)


def _cluster_numbers(clusters: ArrayLike | None, rows: int) -> Ints:
    if clusters is None:
        return np.arange(rows)
    numbers, known = pd.factorize(one_per_row(clusters, rows, "clusters"))
    alone = numbers < 0  # nothing ties the rows without a cluster together
    numbers[alone] = len(known) + np.arange(alone.sum())
    return numbers


def _changed(bound: Probe, rows: Ints, after: Floats, noise: float) -> Bools:
    """For each set of columns: did any prediction move? The first repeat usually settles it."""
    before = bound.predictions[rows]
    moved: Bools = np.abs(after[:, 0] - before).max(axis=(1, 2)) > noise
    moved[~moved] = np.abs(after[~moved] - before).max(axis=(1, 2, 3)) > noise
    return moved


def _noise(bound: Probe) -> float:
    return ROUNDING * float(np.abs(bound.predictions).max())


def _half_width(variance: Floats, units: int, level: float) -> Floats:
    width: Floats = stdtrit(units - 1, (1 + level) / 2) * np.sqrt(variance)
    return width


def _by_row(design: _Design, sets: list[list[int]], loss: RowLoss, level: float) -> _Measured:
    """The increase is a mean over pairs of rows, so a row sways it twice: as recipient and as donor.

    The variance is that of the sum of both influences, by cluster. Each pair's own noise enters
    both, so the finite number of repeats is covered too.
    """
    bound, (repeats, count) = design.probe, design.orders.shape
    noise, units = _noise(bound), int(design.clusters.max()) + 1

    def measure(span: slice) -> tuple[Floats, Bools]:
        rows = np.arange(span.start, span.stop)
        after = bound.replace(rows, design.orders[:, span], sets)
        increase = loss.of(rows, after)
        increase -= loss.of(rows, bound.predictions[rows])
        increase *= design.weights[span]
        return increase, _changed(bound, rows, after, noise)

    increases, used = np.zeros((len(sets), repeats)), np.zeros(len(sets), dtype=bool)
    influence, exposure = np.zeros((len(sets), units)), np.zeros(units)
    width = len(sets) * repeats * bound.predictions.shape[1]
    pieces = bound.pieces(count, width, PIECE_CELLS)
    for wave in spans(len(pieces), width * pieces[0].stop, HELD_CELLS):
        parts, moved = zip(*bound.map(measure, pieces[wave]), strict=True)
        used |= np.any(moved, axis=0)
        increases += sum(part.sum(axis=2) for part in parts)
        span = slice(pieces[wave][0].start, pieces[wave][-1].stop)
        credit = partial(_credit, design.clusters[span], design.clusters[design.orders[:, span]].ravel())
        credit((exposure, [np.tile(design.weights[span], (repeats, 1))]))
        thread_map(credit, zip(influence, zip(*parts, strict=True), strict=True))
    influence -= np.outer(increases.mean(axis=1), exposure)
    present = int(np.count_nonzero(exposure))
    variance = np.square(influence / repeats).sum(axis=1) * present / max(present - 1, 1)
    return _Measured(increases, _half_width(variance, present, level), used)


def _credit(recipients: Ints, donors: Ints, account: tuple[Floats, Sequence[Floats]]) -> None:
    """Add each pair's number to the totals of both its clusters. They come in pieces of (repeats, rows)."""
    totals, pairs = account[0], np.concatenate(account[1], axis=1)
    totals += np.bincount(recipients, pairs.sum(axis=0), len(totals))
    totals += np.bincount(donors, pairs.ravel(), len(totals))


def _by_table(design: _Design, columns: list[int], loss: TableLoss, level: float) -> _Measured:
    """A jackknife: leave out one fold of clusters at a time, both as recipients and as donors."""
    bound, rows = design.probe, np.arange(design.orders.shape[1])
    folds = min(JACKKNIFE_FOLDS, int(design.clusters.max()) + 1)
    fold = design.clusters % folds
    increases, left_out = np.empty(len(design.orders)), np.full((len(design.orders), folds), np.nan)
    used = np.zeros(1, dtype=bool)
    for repeat, order in enumerate(design.orders):
        after = bound.replace(rows, order[None], [columns])
        used |= _changed(bound, rows, after, _noise(bound))
        increases[repeat] = loss.of(rows, after[0, 0]) - loss.of(rows, bound.predictions)
        for out in range(folds):
            if len(kept := rows[(fold != out) & (fold[order] != out)]):
                left_out[repeat, out] = loss.of(kept, after[0, 0, kept]) - loss.of(
                    kept, bound.predictions[kept]
                )
    variance = (folds - 1) * left_out.mean(axis=0).var(keepdims=True)
    return _Measured(increases[None], _half_width(variance, folds, level), used)
