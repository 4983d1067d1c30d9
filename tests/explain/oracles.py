"""Worked examples, and slow calculations straight from the definitions."""

from itertools import permutations, product

import numpy as np
import pandas as pd

# Two columns that always agree, and two models that both fit the targets 0, 3, 6, 9 exactly.
TWINS = pd.DataFrame({"x1": [0, 1, 2, 3], "x2": [0, 1, 2, 3]})


def f(rows):
    return 2 * rows.x1 + rows.x2


def g(rows):
    return 3 * rows.x2


def brute_force_shapley(predict, cases, background, weights=None, players=None):
    """Each player's gain, averaged over every order of the players."""
    players = players or [[name] for name in cases]
    table = pd.concat([cases, background], ignore_index=True)
    coalitions = np.array(list(product([False, True], repeat=len(players))))
    case, coalition, row = np.indices((len(cases), len(coalitions), len(background))).reshape(3, -1)
    mixes = {
        name: table[name].iloc[np.where(coalitions[coalition, player], case, len(cases) + row)].array
        for player, names in enumerate(players)
        for name in names
    }
    predicted = np.reshape(predict(pd.DataFrame(mixes)[cases.columns]), (len(cases), len(coalitions), -1))
    worth = dict(zip(map(tuple, coalitions), np.average(predicted, axis=2, weights=weights).T, strict=True))
    orders = list(permutations(range(len(players))))
    values = np.zeros((len(players), len(cases)))
    for order in orders:
        known = [False] * len(players)
        for player in order:
            before, known[player] = worth[tuple(known)], True
            values[player] += worth[tuple(known)] - before
    return values.T / len(orders)
