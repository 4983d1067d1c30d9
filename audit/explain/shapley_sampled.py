"""Sampled marginal Shapley values.

One draw turns a background row into the case, player by player, in a random order and in its reverse.
The pair is exact up to two-way interactions. Every background row gets orders of its own, so their
errors cancel, and every draw adds up to the whole gap, so the estimate does too.
"""

from itertools import pairwise

import numpy as np

from audit.arrays import Floats, Ints
from audit.explain.sampling import systematic_sample
from audit.explain.shapley_game import Game
from audit.models.probes import Probe, spans

DEFAULT_ROWS = 25_000
MOST_ROUNDS = 2_000  # rows that nearly equal the case cost nearly nothing, so the budget alone is no bound
FEWEST_DRAWS = 4  # fewer leave nothing to estimate an error from
DOUBLINGS = 3  # of the budget, while the leading values are unsettled
APART = 2.0  # standard errors between two values that are told apart
TIED = 0.02  # two values are tied when their gap is known to within this share of the largest


def sample_case(game: Game, bound: Probe, case: int) -> tuple[Floats, Floats, int]:
    """One case's values, their standard errors, and the model rows spent."""
    random = game.random(case)
    row, column = np.nonzero(bound.differs(game.background, np.full(len(game.background), case)))
    moving = np.zeros((len(game.background), game.size), dtype=bool)
    moving[row, game.players[column]] = True
    costs = 2 * np.maximum(moving.sum(axis=1) - 1, 0)  # of one draw; the ends of a chain are known
    round_cost = max(int(costs.sum()), 1)
    budget = game.budget or max(DEFAULT_ROWS, 2 * round_cost)

    strata = _Strata(game, bound, case, random)
    spent = 0
    for doubling in range(DOUBLINGS + 1):
        if (rounds := min(budget // round_cost, MOST_ROUNDS) << doubling) >= 2 << doubling:
            values, errors = strata.extend_to(rounds)
            spent = rounds * int(costs.sum())
        else:
            draws = max((budget << max(doubling - 1, 0)) // max(int(costs.max()), 1), FEWEST_DRAWS)
            picked = systematic_sample(game.weights, draws, random)
            values, errors = strata.extend_with(picked)
            spent += int(costs[picked].sum())
        if game.leading is None or _settled(values, errors, game.leading):
            break
    return values, errors, spent


class _Strata:
    """The draws so far for one case. It is extended in one of the two ways throughout."""

    def __init__(self, game: Game, bound: Probe, case: int, random: np.random.Generator) -> None:
        self.game, self.bound, self.case, self.random = game, bound, case, random
        self.rounds = 0
        self.first, self.total, self.squares = np.zeros((3, len(game.background), game.size))
        self.draws = np.empty((0, game.size))

    def extend_to(self, rounds: int) -> tuple[Floats, Floats]:
        """Draw for every background row until each has `rounds` draws. Only the orders are then random."""
        rows, weights = len(self.game.background), self.game.weights
        for span in spans(rounds - self.rounds, 2 * rows * len(self.game.players)):
            count = span.stop - span.start
            gains = self._draw(np.tile(np.arange(rows), count)).reshape(count, rows, -1)
            if not self.rounds:
                self.first = gains[0].copy()
            gains -= self.first  # squares about a nearby point keep their precision
            self.total += gains.sum(axis=0)
            self.squares += np.square(gains).sum(axis=0)
            self.rounds += count
        spread = np.maximum(self.squares - self.total**2 / rounds, 0) / (rounds - 1)
        return weights @ (self.first + self.total / rounds), np.sqrt(weights**2 @ spread / rounds)

    def extend_with(self, picked: Ints) -> tuple[Floats, Floats]:
        """Draw for some background rows, where the budget cannot visit each twice.

        The mean gap to all rows is known, so a regression on the gap corrects for the rows picked.
        Its slopes sum to one, which makes the values add up.
        """
        self.draws = np.concatenate([self.draws, self._draw(picked)])
        own, count = self.bound.predictions[:, 0], len(self.draws)
        gap = own[self.case] - self.game.weights @ own[self.game.background]
        mean = self.draws.mean(axis=0)
        centred = self.draws - mean
        gaps, shortfall = centred.sum(axis=1), gap - mean.sum()
        sizes = np.abs(self.draws).sum(axis=0)
        if (spread := gaps @ gaps) > (1e-9 * sizes.sum()) ** 2:
            slopes, leverage = gaps @ centred / spread, shortfall**2 / spread
        else:  # the rows picked say nothing of where the shortfall belongs
            slopes, leverage = sizes / sizes.sum() if sizes.any() else np.full(len(mean), 1 / len(mean)), None
        residual = np.square(centred - np.outer(gaps, slopes)).sum(axis=0) / (count - 2)
        variance = residual / count + (shortfall**2 if leverage is None else residual * leverage)
        return mean + slopes * shortfall, np.sqrt(variance)

    def _draw(self, picked: Ints) -> Floats:
        """(draws, players): each player's gain, averaged over an order and its reverse."""
        game, gains = self.game, []
        for span in spans(len(picked), 2 * len(game.players)):
            rows = game.background[picked[span]].repeat(2)
            forward = self.random.permuted(np.tile(np.arange(game.size), (len(rows) // 2, 1)), axis=1)
            turns = np.stack([forward, game.size - 1 - forward], axis=1).reshape(len(rows), game.size)
            chains = self.bound.chain(rows, np.full(len(rows), self.case), turns[:, game.players], game.size)
            steps = np.take_along_axis(np.diff(chains[:, :, 0], axis=1), turns, axis=1)
            gains.append((steps[::2] + steps[1::2]) / 2)
        return np.concatenate(gains)


def _settled(values: Floats, errors: Floats, leading: int) -> bool:
    """Is each of the leading values either told apart from the next one or tied with it?"""
    sizes = np.abs(values)
    for larger, smaller in pairwise(np.argsort(-sizes)[: leading + 1]):
        doubt = APART * (errors[larger] + errors[smaller])  # whatever their correlation
        if doubt > max(sizes[larger] - sizes[smaller], TIED * sizes.max()):
            return False
    return True
