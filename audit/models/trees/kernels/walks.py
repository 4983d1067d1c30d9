"""Raw scores of rows, of rows with columns replaced, and of chains of replacements.

A walk down one tree stalls on every step and guesses wrong on half of them. So each kernel keeps a
list of walks and moves them all one level at a time. It appends without branching: it always writes,
and advances the list's end only if the entry counts.
"""

from typing import Any

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.models.trees.ensemble import FLAG_BITS, Arrays, Codes
from audit.models.trees.kernels.machine import LANES, add_to_lanes, inlined, kernel, lowest_bit
from audit.models.trees.kernels.steps import ZERO, donors_left, fields, pick, put, way_of

MOST_DONORS = 2 * LANES  # of a row in one call of `replaced`: a walk holds them as the bits of one field


def scores(trees: Arrays, codes: Codes, block: int, outputs: int) -> Floats:
    """(rows, outputs): the sum of each row's leaves."""
    totals = np.zeros((len(codes), outputs))
    _scores(trees, codes, totals, *np.empty((2, block), np.uint32))
    return totals


@kernel
def _scores(trees: Arrays, codes: Codes, totals: Floats, reached: Codes, walking: Codes) -> None:
    splits, sets, leaves, block = trees.splits, trees.sets, trees.leaves, len(reached)
    for start in range(0, len(codes), block):
        rows, out = codes[start : start + block], totals[start : start + block]
        for tree in range(len(trees.roots)):
            root = trees.roots[tree]
            for row in range(len(rows)):
                reached[row], walking[row] = root, row
            count = len(rows) if root < len(splits) else 0
            while count:
                kept = 0
                for index in range(count):
                    at = walking[index]
                    test, limit, left, right = fields(splits, np.int64(reached[at]))
                    child = pick(way_of(sets, test, limit, rows[at, test >> FLAG_BITS]), left, right)
                    reached[at], walking[np.uint64(kept)] = child, at
                    kept += child < len(splits)
                count = kept
            for output in range(leaves.shape[1]):
                column = np.uint64(trees.first_output[tree] + output)
                for row in range(len(rows)):
                    out[row, column] += leaves[np.uint64(reached[row] - len(splits)), output]


def replaced(
    trees: Arrays, own: Codes, given: Codes, member: Bools, live: Ints, block: int, outputs: int
) -> Floats:
    """(rows, sets, outputs, lanes): how each replacement moves the raw scores.

    `own` is (rows, features). `given` is (rows, features, lanes), a donor in each lane, or has one row
    if all share their donors. `member[f, s]` says that set s replaces feature f, and the bits of
    `live[s]` are its donors in use.
    """
    features, sets = member.shape
    feature, which = np.divmod(np.flatnonzero(member), sets)
    held = np.bincount(feature, minlength=features)
    sets_of = np.zeros((features, held.max(initial=0)), np.uint32)
    sets_of[feature, np.arange(len(feature)) - np.searchsorted(feature, feature)] = which
    room = block * min(sets, trees.depth * sets_of.shape[1]) * given.shape[2] + 1
    totals = np.zeros((len(own), sets, outputs, given.shape[2]))
    lists = (*np.empty((3, room, 4), np.uint32), *np.empty((2, block), np.uint32))
    _replaced(
        trees, own, given, member, sets_of, held, live, totals, np.empty((block, sets), np.int64), *lists
    )
    return totals if len(given) > 1 else totals.cumsum(axis=3, out=totals)


@kernel
def _replaced(
    trees: Arrays,
    codes: Codes,
    donors: Codes,
    member: Bools,
    sets_of: Codes,
    held: Ints,
    live: Ints,
    totals: Floats,
    gone: Ints,
    walks: Codes,
    following: Codes,
    done: Codes,
    reached: Codes,
    walking: Codes,
) -> None:
    """A row's own path is walked once. Where it tests a replaced feature, the donors that go the other
    way leave it together, and part company only at further tests of their set.

    Shared donors are mostly the points of a grid, and reach a leaf in one run of neighbours. For them
    `totals` gets the steps from each lane to the next.
    """
    splits, sets, leaves = trees.splits, trees.sets, trees.leaves
    block, (_, count_sets, outputs, lanes), each = len(reached), totals.shape, np.int64(len(donors) > 1)
    for start in range(0, len(codes), block):
        own, out = codes[start : start + block], totals[start : start + block]
        given = donors[start * each :]
        # The donors that have left a row's path, under the tree's number, which spares a reset for each tree.
        for row in range(len(own)):
            for which in range(count_sets):
                gone[row, which] = 0
        for tree in range(len(trees.roots)):
            root = trees.roots[tree]
            for row in range(len(own)):
                reached[row], walking[row] = root, row
            count, stamp, walkers = len(own) if root < len(splits) else 0, tree << 32, ZERO
            while count:
                kept = ZERO
                for index in range(count):
                    row = int(np.int64(walking[index]))
                    test, limit, left, right = fields(splits, np.int64(reached[row]))
                    feature = test >> FLAG_BITS
                    way = way_of(sets, test, limit, own[row, feature])
                    child = pick(way, left, right)
                    astray = donors_left(sets, test, limit, given, row * each) ^ way
                    for nth in range(held[feature]):
                        which = int(np.int64(sets_of[feature, nth]))
                        before = max(gone[row, which], stamp)
                        leaving = astray & live[which] & ~before
                        gone[row, which] = before | leaving
                        put(walks, walkers, left ^ right ^ child, row, which, leaving)
                        walkers += leaving != 0
                    reached[row], walking[np.uint64(kept)] = child, row
                    kept += child < len(splits)
                count = kept

            count, arrived = _sort_out(walks, walkers, len(splits), done, ZERO)
            while count:
                kept = ZERO
                for index in range(count):
                    node, row, which, together = fields(walks, index)
                    test, limit, left, right = fields(splits, node)
                    if member[test >> FLAG_BITS, which]:
                        leftward = together & donors_left(sets, test, limit, given, row * each)
                        put(following, kept, left, row, which, leftward)
                        kept += leftward != 0
                        put(following, kept, right, row, which, together ^ leftward)
                        kept += leftward != together
                    else:
                        way = way_of(sets, test, limit, own[row, test >> FLAG_BITS])
                        put(following, kept, pick(way, left, right), row, which, together)
                        kept += 1
                walks, following = following, walks
                count, arrived = _sort_out(walks, kept, len(splits), done, arrived)

            for output in range(leaves.shape[1]):
                column = np.uint64(trees.first_output[tree] + output)
                for index in range(arrived):
                    node, row, which, together = fields(done, index)
                    change = leaves[np.uint64(node - len(splits)), output]
                    change -= leaves[np.uint64(reached[row] - len(splits)), output]
                    if each:
                        at = ((row * count_sets + which) * outputs + np.int64(column)) * lanes
                        add_to_lanes(out, at, together, change)
                        if lanes > LANES:
                            add_to_lanes(out, at + LANES, together >> LANES, change)
                        continue
                    while together:  # adding the lowest bit carries to the end of its run
                        carried = together + (together & -together)
                        end = lowest_bit(carried)
                        out[row, which, column, np.uint64(lowest_bit(together))] += change
                        out[row, which, column, np.uint64(end & (lanes - 1))] -= change * (end < lanes)
                        together &= carried


@inlined
def _sort_out(walks: Codes, count: int, first_leaf: int, done: Codes, arrived: Any) -> tuple[Any, Any]:
    """Move the walks that stand at a leaf to `done`. Returns the new lengths of both lists."""
    kept = ZERO
    for index in range(count):
        node, row, first, second = fields(walks, index)
        put(walks, kept, node, row, first, second)
        put(done, arrived, node, row, first, second)
        kept += node < first_leaf
        arrived += node >= first_leaf
    return kept, arrived


def chained(trees: Arrays, rows: Codes, donors: Codes, turns: Codes, block: int, jumps: Floats) -> None:
    """Add to `jumps` (chains, links + 1, outputs) the raw scores' change from each link to the next.

    `rows`, `donors` and `turns` are (chains, features). Link k holds the donor's value of each feature
    whose turn is below k.
    """
    room = block * (jumps.shape[1] - 1) + 1
    _chained(trees, rows, donors, turns, block, jumps, *np.empty((3, room, 4), np.uint32))


@kernel
def _chained(
    trees: Arrays,
    rows: Codes,
    donors: Codes,
    turns: Codes,
    block: int,
    jumps: Floats,
    walks: Codes,
    following: Codes,
    done: Codes,
) -> None:
    """A walk stands for a run of links, which splits where row and donor disagree."""
    splits, sets, leaves = trees.splits, trees.sets, trees.leaves
    links = jumps.shape[1] - 1
    for start in range(0, len(rows), block):
        size = min(block, len(rows) - start)
        for tree in range(len(trees.roots)):
            for row in range(size):
                put(walks, row, trees.roots[tree], start + row, ZERO, links)
            count, arrived = _sort_out(walks, size, len(splits), done, ZERO)
            while count:
                kept = ZERO
                for index in range(count):
                    node, row, low, high = fields(walks, index)
                    test, limit, left, right = fields(splits, node)
                    feature = test >> FLAG_BITS
                    early = way_of(sets, test, limit, rows[row, feature])
                    late = way_of(sets, test, limit, donors[row, feature])
                    cut = min(max((np.int64(turns[row, feature]) + 1) & (early ^ late), low), high)
                    put(following, kept, pick(early, left, right), row, low, cut)
                    kept += low < cut
                    put(following, kept, pick(late, left, right), row, cut, high)
                    kept += cut < high
                walks, following = following, walks
                count, arrived = _sort_out(walks, kept, len(splits), done, arrived)
            for output in range(leaves.shape[1]):
                column = np.uint64(trees.first_output[tree] + output)
                for index in range(arrived):
                    node, row, low, high = fields(done, index)
                    value = leaves[np.uint64(node - len(splits)), output]
                    jumps[row, low, column] += value
                    jumps[row, high, column] -= value
