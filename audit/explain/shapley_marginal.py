"""The marginal rule: the features that are not yet known come from background rows."""

import numpy as np
from scipy.special import comb

from audit.arrays import Floats
from audit.explain.shapley_game import Estimate, Game
from audit.explain.shapley_sampled import DEFAULT_ROWS, sample_case
from audit.models.probes import probe, spans

EXACT_ROWS = 300_000  # without a budget, a case may cost this much to be exact: 8 players on 1,000 rows
FEW_PLAYERS = 4  # up to here, all coalitions cost no more than the smallest sample of orders
MOST_PLAYERS = 18  # whose coalitions a shortcut may list for one background row: 2 MB
PIECE_ROWS = 1 << 16


def marginal(game: Game) -> Estimate:
    cases = len(game.cases)
    every_coalition = (2**game.size - 2) * len(game.background)
    affordable = every_coalition <= (game.budget or EXACT_ROWS) or (
        not game.budget and game.size <= FEW_PLAYERS
    )
    # A shortcut can make sampling needless, which is worth its set-up on a job of any size.
    work = cases * every_coalition if affordable else np.inf
    bound = probe(game.model, game.table, work=work, scale=game.scale, target=game.target)

    values = bound.shapley(game.cases, game.background, game.weights, game.players)
    if values is not None:
        return Estimate(bound, values, np.zeros_like(values), np.zeros(cases, dtype=np.intp), exact=True)
    # Where a shortcut lists coalitions cheaply, being exact may take no longer than sampling.
    if affordable or (
        game.size <= MOST_PLAYERS
        and bound.coalition_cost < 1
        and every_coalition * bound.coalition_cost <= (game.budget or 2 * DEFAULT_ROWS)
    ):

        def solve(span: slice) -> Floats:
            return values_from_worth(
                bound.worth(game.cases[span], game.background, game.weights, game.players)
            )

        values = np.concatenate(bound.map(solve, spans(cases, every_coalition, PIECE_ROWS)))
        model_rows = np.full(cases, every_coalition if bound.coalition_cost == 1 else 0)
        return Estimate(bound, values, np.zeros_like(values), model_rows, exact=True)
    sampled = bound.map(lambda case: sample_case(game, bound, case), game.cases.tolist())
    values, errors, model_rows = (np.array(field) for field in zip(*sampled, strict=True))
    return Estimate(bound, values, errors, model_rows, exact=False)


def values_from_worth(worth: Floats) -> Floats:
    """Shapley values (games, players) from the worth of every coalition (games, 2 ** players)."""
    games, players = len(worth), worth.shape[1].bit_length() - 1
    by_size = 1 / (players * comb(players - 1, np.arange(players)))
    chance = by_size[np.bitwise_count(np.arange(worth.shape[1] // 2))]  # of each coalition of the others
    values = np.empty((games, players))
    for player in range(players):
        halves = worth.reshape(games, -1, 2, 1 << player)
        values[:, player] = ((halves[:, :, 1] - halves[:, :, 0]).reshape(games, -1) * chance).sum(axis=1)
    return values
