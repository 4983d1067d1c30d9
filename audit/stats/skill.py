"""How well one column, or a few together, predict the target without the audited model.

Skill is R², or 2·AUC − 1 averaged over the classes: 0 for a constant and 1 for a perfect prediction.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.tree import DecisionTreeRegressor

from audit.arrays import Bools, Floats, Ints
from audit.stats.association import is_ordered, level_codes
from audit.stats.weighted import effective_rows

FOLDS = 5
LEAF_ROWS = 4
ENOUGH_TESTED = 200  # rows outside the commonest class: once so many are scored, further folds are skipped


@dataclass(frozen=True)
class Outcome:
    """`values` holds positions among the classes, or amounts where `classes` is 0. Weights are positive."""

    values: Floats
    classes: int
    weights: Floats
    folds: Ints

    @cached_property
    def columns(self) -> Floats:
        """What is averaged to predict: a flag for each class, or the centred amount."""
        if self.classes:
            return np.asarray(np.eye(self.classes)[self.values.astype(int)])
        return np.asarray(self.values - np.average(self.values, weights=self.weights))[:, None]

    @cached_property
    def informative(self) -> Bools:
        """The rows outside the commonest class, whose number decides how far luck can carry a skill."""
        if not self.classes:
            return np.ones(len(self.values), dtype=bool)
        return np.asarray(self.values != (self.weights @ self.columns).argmax())

    def luck(self, skill: float) -> float:
        """The chance that an unrelated column reaches this skill, by the normal law of a rank statistic."""
        rows = effective_rows(self.weights)
        if self.classes:
            few, many = (effective_rows(self.weights[side]) for side in (self.informative, ~self.informative))
            return float(2 * ndtr(-skill * np.sqrt(3 * few * many / (few + many + 1))))
        return float(2 * ndtr(-np.sqrt(skill * max(rows - 1, 0))))


def as_numbers(column: pd.Series) -> Floats:
    """An ordered column as floats, with NaN for a gap."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (column - column.min()).dt.total_seconds()
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def bins(column: pd.Series) -> Ints:
    """Codes for a category's levels, or for ranges of an ordered column. A gap has its own."""
    if not is_ordered(column):
        return level_codes(column)
    values, count = as_numbers(column), int(2 * len(column) ** (1 / 3)) + 1
    known = np.sort(values[~np.isnan(values)])
    edges = np.unique(known)
    if len(edges) > 2 * count:  # equal counts, and equal widths so that a long tail is followed
        steps = np.linspace(0, 1, count)
        edges = np.union1d(np.quantile(known, steps[:-1]), known[0] + steps[:-1] * (known[-1] - known[0]))
    return np.where(np.isnan(values), 0, np.searchsorted(edges, values, side="right"))


def ranking_skill(scores: Floats, hits: Floats, totals: Floats) -> float | None:
    """2·AUC − 1 for bins with these scores, weights of the class and whole weights."""
    _, ranks = np.unique(scores.round(12), return_inverse=True)
    true, false = np.bincount(ranks, hits), np.bincount(ranks, totals - hits)
    if min(true.sum(), false.sum()) <= 1e-12 * totals.sum():
        return None
    return float(2 * (true * (np.cumsum(false) - false / 2)).sum() / true.sum() / false.sum() - 1)


def _skill(outcome: Outcome, parts: list[tuple[Floats, Floats, Floats]]) -> float:
    """Each part is a fold's bins or rows: their predictions, weighted sums of the outcome, and weights."""
    if outcome.classes:
        each = (
            ranking_skill(scores[:, k], sums[:, k], totals)
            for scores, sums, totals in parts
            for k in range(outcome.classes)
        )
        skill = float(np.mean([value for value in each if value is not None] or [0]))
    else:
        spread = (outcome.weights * outcome.columns[:, 0] ** 2).sum()
        gain = sum((2 * s[:, 0] * sums[:, 0] - s[:, 0] ** 2 * totals).sum() for s, sums, totals in parts)
        skill = float(gain / spread) if spread > 0 else 0.0
    return min(max(skill, 0.0), 1.0)


def lookup_skill(codes: Ints, outcome: Outcome) -> float:
    """The skill of each code's mean outcome, learned on the other folds."""
    size = int(codes.max()) + 1
    cells = outcome.folds * size + codes

    def total(values: Floats) -> Floats:
        return np.bincount(cells, values, FOLDS * size).astype(float).reshape(FOLDS, size)

    totals = total(outcome.weights)
    sums = np.stack([total(outcome.weights * column) for column in outcome.columns.T], axis=-1)
    # A tenth of a row at the overall mean stands in for a code that the other folds lack.
    prior, mean = outcome.weights.mean() / 10, sums.sum(axis=(0, 1)) / totals.sum()
    means = (sums.sum(axis=0) - sums + prior * mean) / (totals.sum(axis=0) - totals + prior)[..., None]
    return _skill(outcome, list(zip(means, sums, totals, strict=True)))


def skill_alone(column: pd.Series, outcome: Outcome) -> float:
    """The better of a look-up by bins or levels, and of the column's own order or straight line."""
    binned = lookup_skill(bins(column), outcome)
    if not is_ordered(column) or outcome.classes > 2 or np.isnan(values := as_numbers(column)).any():
        return binned
    if outcome.classes:
        hits = outcome.weights * outcome.columns[:, 1]
        return max(binned, min(abs(ranking_skill(values, hits, outcome.weights) or 0), 1))
    return max(binned, float(correlations(values[:, None], outcome.values, outcome.weights)[0, 1] ** 2))


def skill_together(frame: pd.DataFrame, outcome: Outcome) -> float:
    """The skill of a deep tree on these columns, fitted on some folds and scored on the others."""
    table = np.column_stack(
        [pd.factorize(c, sort=True)[0] if is_ordered(c) else level_codes(c) for _, c in frame.items()]
    )
    weights, columns = outcome.weights, outcome.columns
    scores, tested = np.zeros(columns.shape), np.zeros(len(table), dtype=bool)
    for fold in np.unique(outcome.folds):
        test = outcome.folds == fold
        if test.all():
            return 0.0
        tree = DecisionTreeRegressor(min_samples_leaf=LEAF_ROWS, random_state=0)
        tree.fit(table[~test], columns[~test], weights[~test])
        scores[test], tested = tree.predict(table[test]).reshape(-1, columns.shape[1]), tested | test
        if outcome.informative[tested].sum() >= ENOUGH_TESTED:
            break
    held = Outcome(outcome.values[tested], outcome.classes, weights[tested], outcome.folds[tested])
    centre = 0 if outcome.classes else np.average(columns[tested, 0], weights=held.weights)
    return _skill(held, [(scores[tested] - centre, held.columns * held.weights[:, None], held.weights)])


def correlations(table: Floats, target: Floats, weights: Floats) -> Floats:
    """Between the columns, with the target last. A constant has 0 with everything."""
    both, shares = np.column_stack([table, target]), weights / weights.sum()
    both = both - both[0]
    both = (both - shares @ both) * np.sqrt(shares)[:, None]
    both /= np.maximum(np.linalg.norm(both, axis=0), np.finfo(float).tiny)
    return np.asarray(np.clip(both.T @ both, -1, 1))
