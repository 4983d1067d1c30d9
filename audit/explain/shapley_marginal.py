"""The marginal rule: the features that are not yet known come from background rows."""

import numpy as np
from scipy.special import comb

from audit.arrays import Floats
from audit.explain.shapley_game import Estimate, Game
from audit.explain.shapley_sampled import sample_case
from audit.models.probes import Probe, probe, spans

EXACT_ROWS = 300_000  # without a budget, a case may cost this much to be exact: 8 players on 1,000 rows
FEW_PLAYERS = 4  # up to here, all coalitions cost no more than the smallest sample of orders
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
    if affordable:
        pieces = spans(cases, every_coalition, PIECE_ROWS)
        values = np.concatenate(bound.map(lambda span: _enumerate(game, bound, span), pieces))
        return Estimate(bound, values, np.zeros_like(values), np.full(cases, every_coalition), exact=True)
    sampled = bound.map(lambda case: sample_case(game, bound, case), game.cases.tolist())
    values, errors, model_rows = (np.array(field) for field in zip(*sampled, strict=True))
    return Estimate(bound, values, errors, model_rows, exact=False)


def _enumerate(game: Game, bound: Probe, span: slice) -> Floats:
    """Values from every coalition. Bit p of a coalition's number says whether player p is in it."""
    cases, coalitions, rows = game.cases[span], 2**game.size, len(game.background)
    own = bound.predictions[:, 0]
    base = game.weights @ own[game.background]
    # Worth is kept as a gap to the base value, so that a large level costs no precision.
    worth = np.zeros((len(cases), coalitions))
    worth[:, -1] = own[cases] - base
    for part in spans(len(cases) * (coalitions - 2), rows * len(game.players)):
        case, coalition = np.divmod(np.arange(part.start, part.stop), coalitions - 2)
        known = ((coalition[:, None] + 1) >> game.players & 1).astype(bool)
        predicted = bound.mix(
            np.tile(game.background, len(case)), cases[case].repeat(rows), known.repeat(rows, axis=0)
        )
        worth[case, coalition + 1] = ((predicted.reshape(-1, rows) - base) * game.weights).sum(axis=1)
    return values_from_worth(worth)


def values_from_worth(worth: Floats) -> Floats:
    """Shapley values (games, players) from the worth of every coalition (games, 2 ** players)."""
    numbers, players = np.arange(worth.shape[1]), worth.shape[1].bit_length() - 1
    values = np.empty((len(worth), players))
    for player in range(players):
        without = numbers[numbers >> player & 1 == 0]
        chance = 1 / (players * comb(players - 1, np.bitwise_count(without)))
        values[:, player] = ((worth[:, without | 1 << player] - worth[:, without]) * chance).sum(axis=1)
    return values
