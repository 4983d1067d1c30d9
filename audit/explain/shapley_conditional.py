"""The conditional rule: v(S) is the expected prediction among rows that share the case's values in S."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.explain.shapley_conditional_regression import Regression
from audit.explain.shapley_marginal import values_from_worth
from audit.models.probes import stack

MOST_PLAYERS = 16  # matching lists every coalition
# A row of distinct numbers matches only itself, which would give every column the same credit.
FEWEST_MATCHES = 5
ROWS_PER_MATCH = 20  # on a smaller background fewer matches do, down to one


class Conditional:
    """One background, ready for any number of cases."""

    def __init__(
        self,
        predict: Callable[[pd.DataFrame], Floats],
        background: pd.DataFrame,
        weights: Floats,
        players: Ints,
        seed: int,
        fewest: int | None,
    ) -> None:
        self.predict, self.players, self.seed, self.fewest = predict, players, seed, fewest
        self.background, self.weights = background[weights > 0], weights[weights > 0]
        self.predictions = predict(self.background)
        self.matches = fewest or min(FEWEST_MATCHES, -(-len(self.weights) // ROWS_PER_MATCH))
        self.size = int(players.max()) + 1

    def values(self, cases: pd.DataFrame, marginal: Floats, errors: Floats) -> tuple[Floats, Floats, Bools]:
        """From the marginal values and their errors: the conditional ones, theirs, and which were matched."""
        values, errors, matched = marginal.copy(), errors.copy(), np.zeros(len(cases), dtype=bool)
        if self.size <= MOST_PLAYERS:
            table = stack(cases, self.background)
            codes = np.array([column.factorize()[0] for _, column in table.items()])
            theirs, bits = codes[:, len(cases) :], 1 << self.players[:, None]
            for case in range(len(cases)):
                differing = np.bitwise_or.reduce((theirs != codes[:, [case]]) * bits, axis=0)
                if self._enough(differing):
                    values[case] = self._by_matching(differing, marginal[case].sum())
                    errors[case], matched[case] = 0, True
        if not matched.all():
            shift, doubt = self._regression.shift(cases[~matched])
            values[~matched] += shift
            errors[~matched] = np.hypot(errors[~matched], doubt)
        return values, errors, matched

    def _enough(self, differing: Ints) -> bool:
        """Whether every coalition has its matches. The hardest to match lack just one player."""
        close = differing[differing & (differing - 1) == 0]
        return all(np.count_nonzero(close & ~(1 << p) == 0) >= self.matches for p in range(self.size))

    def _by_matching(self, differing: Ints, gap: float) -> Floats:
        """Bit p of a row's number says that it differs from the case in player p."""
        gaps, coalitions = self.predictions - self.weights @ self.predictions, 2**self.size
        agreeing = coalitions - 1 - differing
        sums = np.array([np.bincount(agreeing, w, coalitions) for w in (self.weights * gaps, self.weights)])
        for player in range(self.size):  # a row that matches a coalition matches each part of it too
            pairs = sums.reshape(2, -1, 2, 1 << player)
            pairs[:, :, 0] += pairs[:, :, 1]
        worth = np.append(sums[0, :-1] / sums[1, :-1], gap)
        values: Floats = values_from_worth(worth[None])[0]
        return values

    @cached_property
    def _regression(self) -> Regression:
        return Regression(
            self.predict,
            self.background,
            self.predictions,
            self.weights,
            self.players,
            self.seed,
            self.fewest,
        )
