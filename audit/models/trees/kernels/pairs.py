"""Shapley values of deep trees: visit only the leaves that some mix of a case and a row reaches.

A block of cases and a group of background rows go down a tree together. Each row keeps a trail of the
players on which it has missed, and each case keeps, as bits, the background rows that have not missed on
one of its own. A case with no such row left drops out.
"""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.trees.ensemble import FLAG_BITS, Arrays, Codes
from audit.models.trees.kernels.job import Job
from audit.models.trees.kernels.machine import inlined, kernel, lowest_bit
from audit.models.trees.kernels.steps import ZERO, fields, pick, put, way_of

TOGETHER = 63  # background rows in a group, as the bits of a signed number
BLOCK = 512  # cases whose trails stay in the cache


def by_pairs(trees: Arrays, job: Job) -> None:
    block = min(BLOCK, job.values.shape[1])
    _by_pairs(
        trees,
        job,
        np.empty((trees.depth + 2, 4), np.int64),
        np.empty((trees.depth + 1, block + 1, 3), np.int64),
        np.zeros((trees.depth + 1, TOGETHER), np.uint32),
        np.zeros((TOGETHER + block, len(job.shares)), np.uint32),
        np.zeros((len(job.values), TOGETHER + block), np.uint32),
    )


@kernel
def _by_pairs(
    trees: Arrays,
    job: Job,
    stack: Ints,
    cases: Ints,  # for each level: a case's number in the block, its trail's length, its background rows
    lengths: Codes,  # for each level: the length of each background row's trail
    trails: Codes,  # the background rows', then the cases'
    places: Codes,  # where a player last stood on each trail
) -> None:
    leaves, codes, weights, players, shares, values = job
    splits, sets, block = trees.splits, trees.sets, cases.shape[1] - 1
    for tree in range(len(trees.roots)):
        for start in range(0, values.shape[1], block):
            for first in range(0, len(weights), TOGETHER):
                count, group = min(block, values.shape[1] - start), min(TOGETHER, len(weights) - first)
                for case in range(count):
                    cases[0, case, 0], cases[0, case, 1], cases[0, case, 2] = case, 0, (1 << group) - 1
                node, level, rows, top = trees.roots[tree], ZERO, (1 << group) - 1, ZERO
                while True:
                    if count and node < len(splits):
                        put(stack, top, node, level, count, rows)
                        top, side = top + 1, ZERO - 1
                    else:
                        if count:
                            leaf, ours = leaves[node - len(splits)], cases[level, :count]
                            _pay(ours, lengths[level], trails, weights[first:], shares, leaf, values, start)
                        if not top:
                            break
                        top, side = top - 1, ZERO
                        node, level, count, rows = fields(stack, top)

                    test, limit, left, right = fields(splits, node)
                    column, player = codes[test >> FLAG_BITS], players[test >> FLAG_BITS]
                    own, place, barred = column[len(weights) + start :], places[player], ZERO
                    while rows:
                        row = lowest_bit(rows)
                        astray = way_of(sets, test, limit, column[np.uint64(first + row)]) ^ side
                        missed, lengths[level + 1, row] = _note(
                            trails, place, row, np.int64(lengths[level, row]), player, astray
                        )
                        barred |= missed & 1 << row
                        rows &= rows - 1
                    above, below, kept = cases[level], cases[level + 1], np.uint64(0)
                    for index in range(count):
                        case = above[index, 0]
                        astray = way_of(sets, test, limit, own[np.uint64(case)]) ^ side
                        missed, length = _note(
                            trails, place, TOGETHER + case, above[index, 1], player, astray
                        )
                        partners = above[index, 2] & ~(barred & missed)
                        below[kept, 0], below[kept, 1], below[kept, 2] = case, length, partners
                        kept += np.uint64(partners != 0)
                        rows |= partners
                    node, level, count = pick(side, left, right), level + 1, np.int64(kept)


@inlined
def _note(trails: Codes, place: Codes, row: int, length: Any, player: int, astray: int) -> tuple[Any, Any]:
    """All ones if the row has missed on this player, here or before; and its trail's new length.

    A trail beyond its length is scrap, so nothing needs undoing on the way back up.
    """
    at = np.uint64(row)
    last = np.int64(place[at])
    before = -np.int64((last < length) & (trails[at, np.uint64(last)] == player))
    trails[at, np.uint64(length)], place[at] = player, pick(before, last, length)
    return before | astray, length - (astray & ~before)


@inlined
def _pay(
    cases: Ints,
    lengths: Codes,
    trails: Codes,
    weights: Floats,
    shares: Floats,
    leaf: Any,
    values: Floats,
    start: int,
) -> None:
    """Share out one leaf, for each pair that reaches it."""
    for index in range(len(cases)):
        case, unknown, rows, loss = cases[index, 0], np.uint64(cases[index, 1]), cases[index, 2], 0.0
        column = np.uint64(start + case)
        while rows:
            row = np.uint64(lowest_bit(rows))
            known, weight = lengths[row], weights[row] * leaf
            loss += weight * shares[unknown, known]
            gain = weight * shares[known, unknown]
            for step in range(known):
                values[trails[row, step], column] += gain
            rows &= rows - 1
        for step in range(unknown):
            values[trails[np.uint64(TOGETHER + case), step], column] -= loss
