"""Exact marginal Shapley values of an ensemble: choose a kernel for each tree, and share out the work.

Take one case, one background row and one leaf. A mix of the two reaches the leaf if the `a` players
on which only the background row misses it are known, and the `c` on which only the case misses it
are not. Each of the first gains `shares[a, c]` of the leaf's value, each of the second loses
`shares[c, a]`, and if both rows miss on one player, no mix gets there.
"""

import numpy as np
from scipy.special import beta

from audit.arrays import Bools, Floats, Ints
from audit.models.trees.ensemble import Arrays, Codes
from audit.models.trees.kernels.job import Job
from audit.models.trees.kernels.pairs import by_pairs
from audit.models.trees.kernels.patterns import by_patterns, path_players
from audit.parallel import thread_map

PIECE_CELLS = 1 << 20  # cases times players in one piece of work
PIECES = 8  # at least, where there are enough trees
BRIEF = 1e8  # nanoseconds. On a job this short, a second kernel would not repay compiling it


def tree_shapley(
    trees: Arrays, score: int, cases: Codes, background: Codes, weights: Floats, players: Ints
) -> Floats:
    """(cases, players) for one raw score. `players[f]` is feature f's."""
    values = np.zeros((len(cases), players.max(initial=-1) + 1))
    # A tree adds either to one score or to all.
    width = trees.leaves.shape[1]
    trees = trees.only(np.flatnonzero((trees.sizes > 0) & (trees.first_output == score // width * width)))
    leaves = np.ascontiguousarray(trees.leaves[:, score % width])
    background, weights = background[weights > 0], weights[weights > 0]
    # shares[a, c] = (a - 1)! c! / (a + c)!
    sizes = np.arange(min(trees.depth, values.shape[1]) + 1)
    shares = beta(sizes.clip(min=1)[:, None], sizes + 1) * (sizes > 0)[:, None]

    batches = np.array_split(np.arange(len(cases)), max(1, -(-values.size // PIECE_CELLS)))
    tabulated = _worth_tabulating(trees, players, len(batches[0]), len(background))
    groups = [
        (kernel, trees.only(chosen))
        for kernel, mask in ((by_pairs, ~tabulated), (by_patterns, tabulated))
        for chosen in np.array_split(np.flatnonzero(mask), PIECES)
        if len(chosen)
    ]
    for batch in batches:
        codes = np.ascontiguousarray(np.concatenate([background, cases[batch]]).T)

        def solve(group: int, codes: Codes = codes) -> Floats:
            kernel, chosen = groups[group]
            part = np.zeros((values.shape[1], codes.shape[1] - len(weights)))
            kernel(chosen, Job(leaves, codes, weights, players, shares, part))
            return part.T

        values[batch] = sum(thread_map(solve, range(len(groups))))
    return values


def _worth_tabulating(trees: Arrays, players: Ints, cases: int, rows: int) -> Bools:
    """Compare rough costs of the two kernels for each tree, in nanoseconds."""
    leaves = path_players(trees, players)
    slots = np.arange(leaves.shape[1])
    # Rows bunch in few patterns, and mixes in few leaves: far fewer than could occur.
    patterns = np.minimum(2.0**slots, [[2 * cases**0.8], [2 * rows**0.8]])
    tabulating = leaves @ (100 + 2 * rows + cases * (1 + slots / 3) + patterns.prod(axis=0))
    pairing = cases * rows * 2 * (leaves @ 0.65**slots)
    worth: Bools = ((tabulating < pairing) | (tabulating.sum() < BRIEF)) & (leaves[:, -1] == 0)
    return worth
