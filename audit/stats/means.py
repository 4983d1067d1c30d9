"""Weighted means by group, with errors that allow for repeated entities, and tests between them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from audit.arrays import Floats, Ints
from audit.stats.calibration import wilson
from audit.stats.metrics import ratio


@dataclass(frozen=True)
class Means:
    """One entry for each group. A group with no weight has NaN for its value."""

    value: Floats
    variance: Floats
    """Of the mean: the sandwich estimate over entities, which is s²/n for independent, equal rows."""
    spread: Floats
    """The variance of the rows' own values."""
    size: Floats
    """How many independent rows of equal weight would say as much."""
    freedom: Floats
    entities: Ints
    """Those with any weight; rows where there are no entities."""

    def interval(self, least_spread: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """95%, by Student's t. `least_spread` guards a group in which a rare event did not occur."""
        variance = np.fmax(self.variance, ratio(least_spread + 0 * self.size, self.size))
        half = stdtrit(self.freedom, 0.975) * np.sqrt(variance)
        return self.value - half, self.value + half

    def share_interval(self) -> tuple[Floats, Floats]:
        """Wilson's 95% interval, on as many rows as the share's variance is worth."""
        worth = ratio(self.value * (1 - self.value) * (self.freedom + 1), self.variance * self.freedom)
        return wilson(self.value, np.where(self.size > 0, np.fmin(self.size, worth), np.nan))

    def difference(self, first: Ints, second: Ints) -> tuple[Floats, Floats, Floats]:
        """For pairs of groups: first minus second, its standard error, and the one-sided p-value.

        The error is the larger of the groups' own and the pooled one. Each alone is too small on one side
        when the values are skewed, as rare events and losses are.
        """
        gap, one, other = self.value[first] - self.value[second], self.size[first], self.size[second]
        part = one / (one + other)
        pooled = part * self.spread[first] + (1 - part) * self.spread[second] + part * (1 - part) * gap**2
        error = np.sqrt(
            np.maximum(self.variance[first] + self.variance[second], pooled * (1 / one + 1 / other))
        )
        return gap, error, chance_of(gap, error, np.minimum(self.freedom[first], self.freedom[second]))


def chance_of(value: Floats, error: Floats, freedom: Floats) -> Floats:
    """The one-sided p-value of a mean this far above zero. With no error to judge by, it is 1."""
    return np.asarray(np.nan_to_num(stdtr(freedom, -ratio(value, error)), nan=1.0))


def group_means(
    values: Floats, weights: Floats, groups: Ints, count: int, clusters: Ints | None = None
) -> Means:
    """`groups` numbers each row's group from 0 to `count` − 1. Rows of no weight are left out."""
    kept = weights > 0
    values, weights, groups = values[kept].astype(float), weights[kept], groups[kept]

    def total(parts: Floats, of: Ints = groups) -> Floats:
        return np.bincount(of, parts, count).astype(float)

    mass = total(weights)
    mean, shares = ratio(total(weights * values), mass), weights / mass[groups]
    residuals = values - mean[groups]
    pulls = shares * residuals
    owner, cell_shares, cell_pulls, alike = groups, shares, pulls, 0.0
    if clusters is not None and len(values):
        cells, cell_of = np.unique(clusters[kept] * count + groups, return_inverse=True)
        owner = cells % count
        cell_shares, cell_pulls = (np.bincount(cell_of, part).astype(float) for part in (shares, pulls))
        alike = _likeness(residuals, weights, cell_of)
    by_row, by_entity = total(shares**2), total(cell_shares**2, owner)
    return Means(
        value=mean,
        variance=total(cell_pulls**2 / np.maximum(1 - cell_shares, 1e-12), owner),
        spread=total(pulls * residuals),
        size=np.nan_to_num(ratio(np.ones(count), (1 - alike) * by_row + alike * by_entity)),
        freedom=np.fmax(ratio(np.ones(count), by_entity) - 1, 1),
        entities=np.bincount(owner, minlength=count),
    )


def _likeness(residuals: Floats, weights: Floats, cells: Ints) -> float:
    """The correlation between two rows of one entity. Where it cannot be measured, an entity counts once."""
    pulls = weights * residuals
    products = (np.bincount(cells, pulls) ** 2).sum() - (pulls**2).sum()
    pairs = (np.bincount(cells, weights) ** 2).sum() - (weights**2).sum()
    scale = pairs * np.average(residuals**2, weights=weights)
    return float(np.clip(products / scale, 0, 1)) if scale > 0 else 1.0
