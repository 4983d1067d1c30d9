"""The primitive for linear models: each column adds its own term to the raw score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from audit.arrays import Bools, Floats, Ints
from audit.models.anatomy import is_a, package
from audit.models.links import Link, probabilities
from audit.models.probes.base import Path
from audit.models.probes.general import GeneralProbe
from audit.models.probes.shortcut import Shortcut, check_size
from audit.models.trees.matrices import dense, is_sparse
from audit.models.trees.scikit import link_of

_LINEAR = ("LinearModel", "LinearClassifierMixin", "BaseSGDRegressor", "_GeneralizedLinearRegressor")


def is_linear(estimator: Any) -> bool:
    return package(estimator) == "sklearn" and is_a(estimator, *_LINEAR)


class LinearProbe(Shortcut):
    def __init__(self, general: GeneralProbe, estimator: Any, encoded: Any, owners: Ints) -> None:
        self.path = Path("linear", "from the model's coefficients")
        stored = estimator.coef_
        slopes = np.atleast_2d(dense(stored))
        (rows, columns), scores = general.table.shape, len(slopes)
        check_size(rows, columns, scores)
        inputs = encoded if is_sparse(encoded) else np.asarray(encoded, dtype=float)
        self._terms = np.empty((columns, rows, scores))
        for score, slope in enumerate(slopes.astype(float)):
            blocks = sparse.csr_array((slope, (np.arange(len(owners)), owners)), shape=(len(owners), columns))
            terms = inputs @ blocks
            self._terms[:, :, score] = dense(terms).T
        self.raw = self._terms.sum(axis=0) + estimator.intercept_
        largest = np.abs(self._terms).sum(axis=0).max() + np.abs(estimator.intercept_).max() + 1
        epsilon = float(np.finfo(np.result_type(slopes, np.float32)).eps)
        self.prove(general, _link(estimator, general.model.output, scores), epsilon * largest)

    def _raw_mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        raw = self.raw[rows]
        for terms, marks in zip(self._terms, taken.T, strict=True):
            raw += (terms.take(donors, axis=0) - terms.take(rows, axis=0)) * marks[:, None]
        return raw

    def replace(
        self, rows: Ints, donors: Ints, sets: Sequence[Sequence[int]], counts: Ints | None = None
    ) -> Floats:
        raw, own = np.zeros((len(sets), *donors.shape, self.raw.shape[1])), self.raw[rows]
        for changed, columns in zip(raw, sets, strict=True):
            for column in columns:
                changed += self._terms[column].take(donors, axis=0) - self._terms[column].take(rows, axis=0)
            changed += own
        return self.link(raw, self.target)

    def chain(self, rows: Ints, donors: Ints, turns: Ints, steps: int) -> Floats:
        jumps, chains = np.zeros((len(rows), steps + 1, self.raw.shape[1])), np.arange(len(rows))
        jumps[:, 0] = self.raw[rows]
        for terms, turn in zip(self._terms, turns.T, strict=True):
            jumps[chains, turn + 1] += terms.take(donors, axis=0) - terms.take(rows, axis=0)
        return self.link(jumps.cumsum(axis=1), self.target)

    def shapley(self, cases: Ints, background: Ints, weights: Floats, players: Ints) -> Floats | None:
        if (line := self.link.line(self.target)) is None:
            return None
        score, slope = line
        terms = self._terms[:, :, score] - self._terms[:, background[:1], score]
        values = np.zeros((players.max() + 1, len(cases)))
        np.add.at(
            values, players, terms[:, cases] - (terms[:, background] * weights).sum(axis=1, keepdims=True)
        )
        return slope * values.T


def _link(estimator: Any, output: str, scores: int) -> Link:
    if is_a(estimator, "_GeneralizedLinearRegressor"):
        return link_of(estimator._base_loss)
    if output != "probability":
        return Link()
    return Link("normalized_logistic") if scores > 1 and is_a(estimator, "BaseSGD") else probabilities(scores)
