"""The raw scores of every mix of two rows at once, for far less than predicting each.

With z[p] = 1 where player p is known, a leaf counts in the product of z[p] over the players that it needs
known and of 1 - z[p] over those that it needs unknown. Multiply these out, add up the terms of all
trees, and a mix's score is the sum of the terms of its subsets.
"""

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.trees.ensemble import FLAG_BITS, Arrays, Codes
from audit.models.trees.kernels.machine import count_bits, kernel
from audit.models.trees.kernels.steps import ZERO, fields, pick, way_of


def coalitions(trees: Arrays, case: Codes, rows: Codes, players: Ints, count: int, offset: Floats) -> Floats:
    """(rows, outputs, 2 ** count). Bit `players[f]` of a mix's number says that feature f is the case's."""
    terms = np.zeros((len(rows), len(offset), 1 << count))
    terms[:, :, 0] = offset
    _coalitions(trees, case, rows, 1 << players, terms, np.empty((trees.depth + 2, 3), np.int64))
    return terms


@kernel
def _coalitions(trees: Arrays, case: Codes, rows: Codes, bits: Ints, terms: Floats, stack: Ints) -> None:
    splits, sets, leaves = trees.splits, trees.sets, trees.leaves
    for tree in range(len(trees.roots)):
        for row in range(len(rows)):
            node, known, unknown, top = trees.roots[tree], ZERO, ZERO, 0
            while top >= 0:
                while node < len(splits):
                    test, limit, left, right = fields(splits, node)
                    feature = np.uint64(test >> FLAG_BITS)
                    ours = pick(way_of(sets, test, limit, case[feature]), left, right)
                    theirs = pick(way_of(sets, test, limit, rows[row, feature]), left, right)
                    fork, at = bits[feature] & ~(known | unknown) & -np.int64(ours != theirs), np.uint64(top)
                    stack[at, 0], stack[at, 1], stack[at, 2] = theirs, known, unknown | fork
                    top += fork != 0
                    known |= fork
                    node = pick(-np.int64(known & bits[feature] != 0), ours, theirs)
                for output in range(leaves.shape[1]):
                    sums = terms[row, trees.first_output[tree] + output]
                    value, subset = leaves[np.uint64(node - len(splits)), output], unknown
                    while True:
                        sums[np.uint64(known | subset)] += value * (1 - 2 * (count_bits(subset) & 1))
                        if not subset:
                            break
                        subset = (subset - 1) & unknown
                top -= 1
                node, known, unknown = stack[top, 0], stack[top, 1], stack[top, 2]
    for row in range(len(rows)):
        for output in range(terms.shape[1]):
            sums, step = terms[row, output], 1
            while step < len(sums):
                for start in range(0, len(sums), 2 * step):
                    without, within = sums[start : start + step], sums[start + step :]
                    for index in range(step):
                        within[index] += without[index]
                step *= 2
