"""The difference between two arms of a randomized trial.

It is a weighted regression with separate slopes in each arm (Lin's estimator). The variance is HC2, or CR2
with clusters, with Bell and McCaffrey's degrees of freedom; statsmodels has neither of the last two.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.proportion import confint_proportions_2indep

from audit.arrays import Bools, Floats, Ints
from audit.stats.weighted import effective_rows

FEW_EVENTS = 20  # with fewer of either answer in an arm, a symmetric interval is too short
_TINY = 1e-9
_SMALL_LEVERAGE = 1e-3  # under this, a cluster's exact correction is under 0.1% of its variance


@dataclass(frozen=True)
class Difference:
    estimate: float
    standard_error: float
    freedom: float
    control_mean: float

    def interval(self, level: float) -> tuple[float, float]:
        reach = float(stats.t.ppf((1 + level) / 2, self.freedom)) * self.standard_error
        return self.estimate - reach, self.estimate + reach

    @property
    def p_value(self) -> float:
        if self.standard_error < _TINY * abs(self.estimate) or not self.standard_error:
            return float(abs(self.estimate) < _TINY)
        return float(2 * stats.t.sf(abs(self.estimate) / self.standard_error, self.freedom))


class Comparison:
    """Two arms, ready to be compared on any outcome. `terms` are centred on the whole trial."""

    def __init__(self, treated: Bools, weights: Floats, clusters: Ints, terms: Floats | None = None) -> None:
        arms = (~treated, treated)
        slopes = [] if terms is None else [arm[:, None] * _independent(terms, arm) for arm in arms]
        self.design = np.column_stack([np.ones(len(treated)), treated, *slopes])
        self.weights, self.clusters = weights / weights.mean(), np.unique(clusters, return_inverse=True)[1]
        basis, triangle = np.linalg.qr(self.design * np.sqrt(self.weights)[:, None])
        contrast = linalg.solve_triangular(triangle, np.eye(len(triangle))[1], trans="T")
        self.pulls = _corrected(basis, basis @ contrast, self.clusters)
        own = np.bincount(self.clusters, self.pulls**2)
        shared = np.column_stack([np.bincount(self.clusters, self.pulls * column) for column in basis.T])
        lost = (shared**2).sum(axis=1)
        squares = (own**2).sum() - 2 * own @ lost + ((shared.T @ shared) ** 2).sum()
        self.freedom = max(float((own - lost).sum() ** 2 / squares), 1.0) if squares > 0 else 1.0

    def of(self, outcome: Floats) -> Difference:
        fit = WLS(outcome, self.design, self.weights, hasconst=True).fit()
        error = np.linalg.norm(np.bincount(self.clusters, self.pulls * fit.wresid))
        return Difference(float(fit.params[1]), float(error), self.freedom, float(fit.params[0]))


def _independent(terms: Floats, arm: Bools) -> Floats:
    """The terms that are neither constant nor implied by others, within one arm."""
    if not terms.shape[1]:
        return terms
    triangle, order = linalg.qr(terms[arm] - terms[arm].mean(axis=0), mode="r", pivoting=True)
    rank = np.count_nonzero(abs(np.diag(triangle)) > 1e-7 * np.sqrt(arm.sum()))
    return terms[:, np.sort(order[:rank])]


def _inflation(leverage: Floats) -> Floats:
    """A row that is fitted exactly has no residual to inflate."""
    return np.where(leverage < 1 - _TINY, 1 / np.sqrt(np.maximum(1 - leverage, _TINY)), 0)


def _corrected(basis: Floats, pulls: Floats, clusters: Ints) -> Floats:
    """Each row's pull on the estimate, enlarged by as much as the fit shrinks its cluster's residuals."""
    leverage, sizes = (basis**2).sum(axis=1), np.bincount(clusters)
    corrected = pulls * _inflation(leverage)
    order, ends = np.argsort(clusters, kind="stable"), np.cumsum(sizes)
    for cluster in np.flatnonzero((sizes > 1) & (np.bincount(clusters, leverage) > _SMALL_LEVERAGE)):
        rows = order[ends[cluster] - sizes[cluster] : ends[cluster]]
        vectors, roots, _ = np.linalg.svd(basis[rows], full_matrices=False)
        corrected[rows] = vectors @ (_inflation(roots**2) * (vectors.T @ pulls[rows]))
    return corrected


def share_interval(
    found: Difference, level: float, outcome: Floats, groups: tuple[Floats, Floats], clusters: Ints
) -> tuple[float, float]:
    """The interval of a difference in shares: where events are few, at least as wide as Newcombe's.

    `groups` are the rows' weights in the treated arm and in the control arm.
    """
    low, high = found.interval(level)
    shares = [float(np.average(outcome, weights=group)) for group in groups]
    # An arm with one answer throughout shows nothing of how alike a cluster's rows are.
    sizes = [
        effective_rows(group, None if 0 < share < 1 else clusters)
        for share, group in zip(shares, groups, strict=True)
    ]
    if min(size * min(share, 1 - share) for share, size in zip(shares, sizes, strict=True)) < FEW_EVENTS:
        below, above = confint_proportions_2indep(
            shares[0] * sizes[0], sizes[0], shares[1] * sizes[1], sizes[1], "newcomb", alpha=1 - level
        )
        shift = found.estimate - (shares[0] - shares[1])
        low, high = min(low, below + shift), max(high, above + shift)
    return max(min(found.estimate, -1.0), float(low)), min(max(found.estimate, 1.0), float(high))
