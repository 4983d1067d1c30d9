"""Predict each row's arm and outcome from fits that never saw it, or its cluster.

Several learners are tried, and the one with the least out-of-fold loss is kept.
"""

import warnings
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV

from audit.arrays import Bools, Floats, Ints
from audit.parallel import thread_map

FOLDS = 5
ROWS_FOR_TREES = 2_000  # with fewer, trees lose to the smooth learners
MOST_FITTED = 20_000  # rows that one learner is fitted on; every row is still predicted
_MOST_CURVED, _MOST_PAIRED = 30, 16  # terms; with more, the curved basis would be too wide
_BINS = 64
_PENALTIES = np.logspace(-2, 5, 15)


class CrossFit:
    def __init__(self, terms: Floats, arms: Ints, weights: Floats, clusters: Ints, seed: int) -> None:
        self.arms, self.weights, self.seed = arms, weights / weights.mean(), seed
        self.straight = terms if terms.shape[1] else np.zeros((len(arms), 1))
        self.curved = _curved(self.straight)
        rng = np.random.default_rng(seed)
        # Dealing the clusters out in order of their arm gives every fold its share of each arm.
        arm_of = np.bincount(clusters, arms) / np.bincount(clusters)
        self.folds = np.argsort(np.lexsort((rng.random(len(arm_of)), arm_of)))[clusters] % FOLDS
        self.order = rng.permutation(len(arms))

    def _splits(self, among: Bools) -> Iterator[tuple[Ints, Bools]]:
        for fold in np.unique(self.folds):
            held = self.folds == fold
            fitted = self.order[(among & ~held)[self.order]]
            first_of_each_arm = np.unique(self.arms[fitted], return_index=True)[1]
            yield np.union1d(fitted[:MOST_FITTED], fitted[first_of_each_arm]), held

    def _out_of_fold(
        self, learner: Any, basis: Floats, target: Floats | Ints, among: Bools, freedom: float = 1
    ) -> Floats:
        """Rows weigh `freedom` times more, which divides the learner's penalty by that."""
        by_class = hasattr(learner, "predict_proba")
        found = np.empty((len(target), self.arms.max() + 1) if by_class else len(target))

        def fill(split: tuple[Ints, Bools]) -> None:
            fitted, held = split
            fit = clone(learner).fit(
                basis[fitted], target[fitted], sample_weight=freedom * self.weights[fitted]
            )
            found[held] = (fit.predict_proba if by_class else fit.predict)(basis[held])

        # Side by side, since fits this small lose more than they gain from threads of their own.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the loss judges it
            thread_map(fill, self._splits(among))
        return found

    def _trees(self, kind: Any, rows: int) -> list[tuple[Any, Floats]]:
        trees = kind(max_iter=80, max_depth=4, early_stopping=False, random_state=self.seed)
        return [(trees, self._binned)] if rows >= ROWS_FOR_TREES else []

    @cached_property
    def _binned(self) -> Floats:
        """Binned once here: the trees' own weighted binning, repeated for each fit, is far slower."""
        shares = np.linspace(0, 1, _BINS + 1)[1:-1]
        return np.column_stack([np.searchsorted(np.quantile(term, shares), term) for term in self.straight.T])

    def chances(self) -> Floats:
        """Each row's chance of each arm."""
        settings = ((10, self.straight), (0.05, self.curved), (1, self.curved))
        learners = [(LogisticRegression(solver="newton-cholesky"), basis, c) for c, basis in settings]
        learners += [(*trees, 1) for trees in self._trees(HistGradientBoostingClassifier, len(self.arms))]
        rows, every = np.arange(len(self.arms)), np.ones(len(self.arms), dtype=bool)
        found = (self._out_of_fold(learner, basis, self.arms, every, c) for learner, basis, c in learners)
        return max(found, key=lambda p: float(self.weights @ np.log(np.maximum(p[rows, self.arms], 1e-6))))

    def outcomes(self, outcome: Floats, arm: int) -> Floats:
        """Each row's expected outcome, had it been in this arm."""
        among = self.arms == arm
        learners = [(RidgeCV(_PENALTIES), basis) for basis in (self.straight, self.curved)]
        learners += self._trees(HistGradientBoostingRegressor, int(among.sum()))
        found = (self._out_of_fold(learner, basis, outcome, among) for learner, basis in learners)
        bounded = (np.clip(expected, outcome.min(), outcome.max()) for expected in found)
        return min(bounded, key=lambda m: float((self.weights * among) @ (outcome - m) ** 2))


def _curved(terms: Floats) -> Floats:
    """The terms, with five bends each and, where they are few, their products in pairs."""
    bent = [term for term in terms.T if len(np.unique(term)) > 2][:_MOST_CURVED]
    knots = [0.1, 0.3, 0.5, 0.7, 0.9]
    extra = [np.maximum(term - knot, 0) for term in bent for knot in np.unique(np.quantile(term, knots))]
    if terms.shape[1] <= _MOST_PAIRED:
        extra += [first * second / 2 for first, second in combinations(np.clip(terms.T, -4, 4), 2)]
    return np.column_stack([terms, *extra])
