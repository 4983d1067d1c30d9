"""An average effect from observed groups, by augmented inverse-probability weighting.

Arms are numbered from 0, the control. Every function takes predictions that were made out of fold.
"""

import math
from dataclasses import dataclass

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.stats.arms import Difference
from audit.stats.weighted import effective_rows

# A row has next to no counterparts in an arm when its chance of that arm is under both of these.
LEAST_CHANCE = 0.02
LEAST_OF_THE_ARMS_SHARE = 0.1  # so that a rare treatment is not mistaken for a lack of overlap


@dataclass(frozen=True)
class Weighting:
    """Weights that make one arm and the control arm each resemble the rows that the estimand covers."""

    covered: Floats
    treated: Floats
    control: Floats
    thin: Bools
    """Covered rows with next to no counterparts. Their chance is raised to the floor; none is dropped."""

    @property
    def thin_share(self) -> float:
        return float(np.average(self.thin, weights=self.covered))


def weighting(chances: Floats, arms: Ints, weights: Floats, arm: int, treated_only: bool) -> Weighting:
    shares = np.bincount(arms, weights) / weights.sum()
    floors = np.minimum(LEAST_CHANCE, LEAST_OF_THE_ARMS_SHARE * shares)
    raised, thin = np.maximum(chances, floors), chances < floors
    treated, control = weights * (arms == arm), weights * (arms == 0)
    if treated_only:
        return Weighting(
            treated, treated, control * chances[:, arm] / raised[:, 0], thin[:, 0] & (arms == arm)
        )
    return Weighting(weights, treated / raised[:, arm], control / raised[:, 0], thin[:, 0] | thin[:, arm])


def difference(
    outcome: Floats, if_treated: Floats, if_control: Floats, by: Weighting, clusters: Ints
) -> Difference:
    """The standard error is that of the influence function, summed within clusters."""

    def mean(values: Floats, group: Floats) -> tuple[float, Floats]:
        average = float(np.average(values, weights=group))
        return average, group * (values - average) / group.sum()

    def mean_under(expected: Floats, group: Floats) -> tuple[float, Floats]:
        (modelled, first), (missed, second) = mean(expected, by.covered), mean(outcome - expected, group)
        return modelled + missed, first + second

    treated, treated_pulls = mean_under(if_treated, by.treated)
    control, control_pulls = mean_under(if_control, by.control)
    pulls = np.bincount(clusters, treated_pulls - control_pulls)
    error = math.sqrt(pulls @ pulls * len(pulls) / (len(pulls) - 1))
    freedom = min(effective_rows(group, clusters) for group in (by.treated, by.control)) - 1
    return Difference(treated - control, error, max(freedom, 1), control)


def bias_scale(residuals: Floats, weights: Floats, by: Weighting) -> float:
    """The bias from a hidden factor is at most this times sqrt(r * s / (1 - s)).

    There r is its share of the outcome's unexplained variance, and s its share of the variance of the true
    weights (Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, "Long story short").
    """
    signed = by.treated / by.treated.sum() - by.control / by.control.sum()
    compared = weights * (by.treated + by.control > 0)
    return math.sqrt(np.average(residuals**2, weights=compared) * weights.sum() * (signed**2 / weights).sum())


def robustness(effect: float, scale: float) -> float:
    """The least share, the same on both sides, at which a hidden factor could account for this effect."""
    return 2 * abs(effect) / (abs(effect) + math.hypot(effect, 2 * scale)) if effect else 0.0
