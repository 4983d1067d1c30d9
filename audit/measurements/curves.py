"""How the prediction moves with one input: the audit's curves, each traced once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.context import Context, once
from audit.explain import partial_dependence
from audit.explain.grids import default_grid
from audit.measurements.conditions import plain_value
from audit.models.probes import Path
from audit.stats.association import is_ordered
from audit.stats.bins import FEWEST_OF_A_LEVEL, as_numbers
from audit.subject import Rows

ROWS = 500
POINTS = 24
LEVELS = 12  # of a text column: the commonest
DESCRIBED_ROWS = 100_000


@dataclass(frozen=True)
class Curve:
    feature: str
    values: pd.Series
    """The grid: values that occur, in order, and a gap last if the column has any."""
    ordered: int
    """How many points, from the first, lie on a line: none for text, and never the gap."""
    average: Floats
    """(points,): the partial dependence of the explained output."""
    individual: Floats
    """(rows, points): the ICE curves."""
    rows: Rows
    weights: Floats
    """(rows,): each ICE curve's share of the average."""
    share: Floats
    """(points,): the share of held-out rows that have each value, or lie nearest to it."""
    observed: Floats
    """(points,): the mean prediction of those rows."""
    path: Path

    @property
    def grid(self) -> list[str | int | float | bool | None]:
        return [plain_value(value) for value in self.values.array]

    @property
    def positions(self) -> Floats:
        """(ordered,): those points as numbers."""
        return as_numbers(self.values.iloc[: self.ordered]) if self.ordered else np.empty(0)


def curve(context: Context, feature: str, rows: int = ROWS, points: int = POINTS) -> Curve:
    """The curve of one of the model's inputs, on the scale of the prediction."""
    return _traced(context, feature, rows, points)


@once
def _traced(context: Context, feature: str, most: int, points: int) -> Curve:
    subject, model = context.subject, context.subject.require_model()
    real, (rows, weights) = _described(context), _traced_rows(context, most)
    column = real.frame[feature]
    values = default_grid(column, points) if is_ordered(column) else _common_levels(column, points)
    values = values.reset_index(drop=True)
    found = partial_dependence(
        model, subject.inputs(rows), feature, values, target=subject.positive_class, weights=weights
    )
    nearest = nearest_points(column, values)
    kept, predictions = nearest >= 0, subject.predictions[real.positions, subject.positive]
    mass, total = (
        np.bincount(nearest[kept], amounts[kept], len(values))
        for amounts in (real.weights_or_ones, real.weights_or_ones * predictions)
    )
    return Curve(
        feature=feature,
        values=values,
        ordered=int(values.notna().sum()) if is_ordered(column) else 0,
        average=found.average,
        individual=found.individual,
        rows=rows,
        weights=weights,
        share=mass / real.weights_or_ones.sum(),
        observed=total / mass,
        path=found.path,
    )


def _common_levels(column: pd.Series, points: int) -> pd.Series:
    """Rare levels are left out where there are others: they say little, and may name somebody."""
    codes, _ = pd.factorize(column)
    common = column[(codes < 0) | (np.bincount(codes + 1)[codes + 1] >= FEWEST_OF_A_LEVEL)]
    return default_grid(common if common.nunique(dropna=False) > 1 else column, min(points, LEVELS))


def nearest_points(column: pd.Series, values: pd.Series) -> Ints:
    """Each cell's point of the grid; -1 for another level, or a number over half a step beyond the ends."""
    if not is_ordered(column) or values.count() < 2:
        found = pd.Index(values.dropna().astype(object)).get_indexer(pd.Index(column.astype(object)))
    else:
        line, cells = as_numbers(values.dropna()), as_numbers(column)
        found = np.searchsorted((line[1:] + line[:-1]) / 2, cells)
        found[
            (cells < line[0] - (line[1] - line[0]) / 2) | (cells > line[-1] + (line[-1] - line[-2]) / 2)
        ] = -1
    return np.where(column.isna(), len(values) - 1, found)


@once
def _described(context: Context) -> Rows:
    return context.subject.holdout.weighty.sample(DESCRIBED_ROWS, context.seed("curves"))


@once
def _traced_rows(context: Context, most: int) -> tuple[Rows, Floats]:
    """Every row, or one from each equal stretch of the sorted predictions, which steadies the average."""
    subject, real = context.subject, _described(context)
    shares = real.weights_or_ones / real.weights_or_ones.sum()
    if len(real) <= most:
        return real, shares
    shuffled = np.random.default_rng(context.seed("curves")).permutation(len(real))
    order = shuffled[
        np.argsort(subject.predictions[real.positions[shuffled], subject.positive], kind="stable")
    ]
    picks = order[np.searchsorted(shares[order].cumsum(), (np.arange(most) + 0.5) / most)]
    chosen, counts = np.unique(picks, return_counts=True)
    return real.take(chosen), counts / most
