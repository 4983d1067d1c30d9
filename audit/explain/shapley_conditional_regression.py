"""Estimate how far the conditional rule moves each marginal Shapley value.

The model is split into a sum of one curve for each column, and a remainder. For that sum, v(S) is
estimated by regressing it on the known columns, which gives both rules' values in closed form. The
remainder keeps its marginal values. So the estimate is consistent for an additive model on Gaussian
data, and is the marginal value for a column that depends on no other. It is biased where columns that
depend on each other also interact.
"""

from collections.abc import Callable
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc

from audit.arrays import Bools, Floats, Ints
from audit.explain.shapley_conditional_terms import Terms
from audit.stats.weighted import effective_rows

NAME = "additive regression"
ROWS_PER_TERM = 4  # fewer would let the regression fit noise
SHUFFLED_ROWS = 1_000
SHUFFLED_WEIGHT = 0.03  # real rows decide the curves; shuffled ones only say which of two twins is read
FALSE_LINKS = 0.05  # for each column: the chance that an independent one is taken to depend on another
TWINS = 0.95  # a correlation that links two columns on however few rows
RIDGE = 1e-4  # keeps the covariance of twins invertible
REPLICATES = 8
ORDERS = 6  # for each replicate, and each with its reverse
FEW_PLAYERS = 4  # up to here every order is used


class Regression:
    """Fitted once for a background. A case then costs one matrix product and no call of the model."""

    def __init__(
        self,
        predict: Callable[[pd.DataFrame], Floats],
        background: pd.DataFrame,
        predictions: Floats,
        weights: Floats,
        players: Ints,
        seed: int,
        fewest: int | None,
    ) -> None:
        random, rows = np.random.default_rng(seed), effective_rows(weights)
        most = max(int(rows / (ROWS_PER_TERM * background.shape[1])), 2)
        self.terms = [Terms(column, weights, most, fewest) for _, column in background.items()]
        columns = np.repeat(np.arange(len(self.terms)), [len(terms.straight) for terms in self.terms])
        straight = np.concatenate([terms.straight for terms in self.terms])
        real, owners = self._design(background, clip=False), players[columns]

        shuffled = pd.DataFrame(
            {
                name: column.iloc[random.choice(len(weights), SHUFFLED_ROWS, p=weights)].reset_index(
                    drop=True
                )
                for name, column in background.items()
            }
        )
        slopes, exact = _least_squares(
            np.vstack([real, self._design(shuffled, clip=False)]),
            np.concatenate([predictions, predict(shuffled)]) - weights @ predictions,
            np.concatenate([weights, np.full(SHUFFLED_ROWS, SHUFFLED_WEIGHT / SHUFFLED_ROWS)]),
        )
        needed = straight | (np.abs(slopes) > 1e-6 * np.linalg.norm(slopes))
        self.clip = not exact or bool(needed[~straight].any())  # only a straight line is extrapolated

        covariance = real.T @ (real * weights[:, None])
        size = int(players.max()) + 1
        # Bends that neither the model nor another column follows would only add noise.
        bent = _linked(covariance, rows, np.where(straight, -1, owners), np.where(straight, owners, -1), size)
        needed |= bent[owners].any(axis=1)
        owners = np.where(needed, owners, -1)
        links = _linked(covariance, rows, owners, owners, size)
        _, families = connected_components(links, directed=False)

        # The shift of each player's value for each term; then matrices whose squares sum to its variance.
        self.shifts = np.zeros((1 + 2 * REPLICATES, size, len(owners)))
        for family in np.flatnonzero(np.bincount(families) > 1):
            members = np.flatnonzero(families == family)
            own = np.flatnonzero(np.isin(owners, members))
            self.shifts[:, members[:, None], own] = _shifts(
                real[:, own], weights, slopes[own], members.searchsorted(owners[own]), random
            )

    def shift(self, cases: pd.DataFrame) -> tuple[Floats, Floats]:
        """(cases, players): conditional minus marginal values, which sum to 0, and their standard errors."""
        design = self._design(cases, self.clip)
        variance = sum(np.square(design @ spread.T) for spread in self.shifts[1:])
        return design @ self.shifts[0].T, np.sqrt(variance)

    def _design(self, frame: pd.DataFrame, clip: bool) -> Floats:
        return np.hstack([terms.of(frame.iloc[:, i], clip) for i, terms in enumerate(self.terms)])


def _least_squares(design: Floats, values: Floats, weights: Floats) -> tuple[Floats, bool]:
    """The slopes, and whether they reproduce the values."""
    root = np.sqrt(weights)
    design, values = np.column_stack([design, np.ones(len(values))]) * root[:, None], values * root
    slopes = np.linalg.lstsq(design.T @ design, design.T @ values, rcond=1e-10)[0]
    return slopes[:-1], bool(np.linalg.norm(design @ slopes - values) <= 1e-6 * np.linalg.norm(values))


def _linked(covariance: Floats, rows: float, first: Ints, second: Ints, size: int) -> Bools:
    """(players, players): whose terms among `first` go with whose among `second`. -1 leaves a term out."""
    left, right = ((owners == np.arange(size)[:, None]).astype(float) for owners in (first, second))
    shared = left @ np.square(covariance) @ right.T
    freedom = np.outer(left.sum(axis=1), right.sum(axis=1))
    linked: Bools = chdtrc(np.maximum(freedom, 1), rows * shared) < FALSE_LINKS / size
    linked |= left @ (np.abs(covariance) > TWINS) @ right.T > 0
    np.fill_diagonal(linked, False)
    return linked


def _shifts(
    design: Floats, weights: Floats, slopes: Floats, owners: Ints, random: np.random.Generator
) -> Floats:
    """For players that depend on each other. A random half of the rows errs about as much as all rows do."""
    size, whole = int(owners.max()) + 1, _covariance(design, weights)
    on_all, on_half = list[Floats](), list[Floats]()
    for _ in range(REPLICATES):
        if size <= FEW_PLAYERS:
            turns = np.array(list(permutations(range(size))))
        else:
            turns = random.permuted(np.tile(np.arange(size), (ORDERS, 1)), axis=1)
            turns = np.vstack([turns, size - 1 - turns])
        half = random.permutation(len(weights))[: -(-len(weights) // 2)]
        repeated = size <= FEW_PLAYERS and on_all
        on_all.append(on_all[0] if repeated else _gains(whole, slopes, owners, turns))
        on_half.append(_gains(_covariance(design[half], weights[half]), slopes, owners, turns))
    mean = np.mean(on_all, axis=0)
    marginal = (owners == np.arange(size)[:, None]) * slopes
    of_rows = (np.array(on_half) - on_all) / np.sqrt(REPLICATES)
    of_orders = (np.array(on_all) - mean) / np.sqrt(REPLICATES * (REPLICATES - 1))
    # What one player's terms shift loses its share of noise (James-Stein), and still sums to 0.
    noise = np.bincount(owners, np.square(of_rows).sum(axis=(0, 1)))
    seen = np.bincount(owners, np.square(mean - marginal).sum(axis=0))
    trusted = 1 - np.divide(noise, seen, out=np.ones(len(seen)), where=seen > noise)
    return np.concatenate([[(mean - marginal) * trusted[owners]], of_rows, of_orders])


def _covariance(design: Floats, weights: Floats) -> Floats:
    shares = weights / weights.sum()
    centred = design - shares @ design
    covariance: Floats = centred.T @ (centred * shares[:, None])
    return covariance + RIDGE * np.eye(design.shape[1])


def _gains(covariance: Floats, slopes: Floats, owners: Ints, turns: Ints) -> Floats:
    """(players, terms): each player's mean gain over these orders, as a linear function of a case's terms.

    One Cholesky factor holds the regressions on every beginning of an order.
    """
    total = np.zeros((len(owners), turns.shape[1]))
    for turn in turns:
        order = np.argsort(turn[owners], kind="stable")
        factor = cholesky(covariance[np.ix_(order, order)], check_finite=False)
        credit = (factor @ slopes[order])[:, None] * (owners[order, None] == np.arange(len(turn)))
        total[order] += solve_triangular(factor, credit, check_finite=False)
    return total.T / len(turns)
