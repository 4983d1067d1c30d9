"""Raw scores of rows, of rows with columns replaced, and of chains of replacements.

A walk down one tree stalls on every step and guesses wrong on half of them. So each kernel keeps a
list of walks and moves them all one level at a time. It appends without branching: it always writes,
and advances the list's end only if the entry counts.
"""

from typing import Any

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.models.trees.ensemble import (
    CATEGORICAL,
    FLAG_BITS,
    GAP,
    GAPS_LEFT,
    Arrays,
    Codes,
)
from audit.models.trees.kernels.machine import LANES, add_to_lanes, inlined, kernel, lanes_at_most

MOST_DONORS = 2 * LANES  # of a row in one call of `replaced`: a walk holds them as the bits of one field
NODE, ROW, FIRST, SECOND = range(4)  # a walk's fields; each kernel has its own use for the last two


@inlined
def goes_left(sets: Codes, test: int, limit: int, code: int) -> Any:
    if not test & CATEGORICAL:
        return (code + (test & GAPS_LEFT)) & GAP <= limit
    if code == GAP:
        return test & GAPS_LEFT != 0
    return code >> 5 < sets[limit] and sets[limit + 1 + (code >> 5)] >> (code & 31) & 1 != 0


@inlined
def _put(walks: Codes, at: Any, node: int, row: int, first: int, second: int) -> None:
    at = np.uint64(at)
    walks[at, NODE], walks[at, ROW], walks[at, FIRST], walks[at, SECOND] = node, row, first, second


@inlined
def fields(table: Codes, at: Any) -> tuple[Any, Any, Any, Any]:
    at = np.uint64(at)
    return np.int64(table[at, 0]), np.int64(table[at, 1]), np.int64(table[at, 2]), np.int64(table[at, 3])


@kernel
def scores(trees: Arrays, codes: Codes, block: int, totals: Floats) -> None:
    """Add each row's leaves to `totals` (rows, outputs)."""
    splits, sets, leaves = trees.splits, trees.sets, trees.leaves
    reached, walking = np.empty(block, np.uint32), np.empty(block, np.uint32)
    for start in range(0, len(codes), block):
        rows, out = codes[start : start + block], totals[start : start + block]
        for tree, root in enumerate(trees.roots):
            for row in range(len(rows)):
                reached[row], walking[row] = root, row
            count = len(rows) if root < len(splits) else 0
            while count:
                kept = 0
                for index in range(count):
                    row = walking[index]
                    test, limit, left, right = fields(splits, reached[row])
                    child = (
                        left
                        if goes_left(sets, test, limit, np.int64(rows[row, test >> FLAG_BITS]))
                        else right
                    )
                    reached[row], walking[np.uint64(kept)] = child, row
                    kept += child < len(splits)
                count = kept
            for output in range(leaves.shape[1]):
                column = np.uint64(trees.first_output[tree] + output)
                for row in range(len(rows)):
                    out[row, column] += leaves[np.uint64(reached[row] - len(splits)), output]


@inlined
def _donors_left(sets: Codes, test: int, limit: int, given: Codes, row: int) -> Any:
    """Which of a row's donors go left, as bits. `given` is (rows, features, lanes)."""
    feature, lanes, bits = test >> FLAG_BITS, given.shape[2], 0
    if test & CATEGORICAL:
        for lane in range(lanes):
            bits |= goes_left(sets, test, limit, np.int64(given[row, feature, lane])) << lane
        return bits
    start = (row * given.shape[1] + feature) * lanes
    bits = lanes_at_most(given, start, test & GAPS_LEFT, limit)
    if lanes > LANES:
        bits |= lanes_at_most(given, start + LANES, test & GAPS_LEFT, limit) << LANES
    return bits


@kernel
def replaced(
    trees: Arrays,
    codes: Codes,
    rows: Ints,
    donors: Ints,
    member: Bools,
    live: Ints,
    block: int,
    first: int,
    changes: Floats,
) -> None:
    """Write how each replacement moves the raw scores into `changes[set, first + donor, row]`.

    `member[f, s]` says that set s replaces feature f, and the bits of `live[s]` are its donors in use.
    A row's own path is walked once. Where it tests a replaced feature, the donors that go the other way
    leave it together, and part company only at further tests of their set.
    """
    splits, sets, leaves = trees.splits, trees.sets, trees.leaves
    features, count_sets, outputs = member.shape[0], member.shape[1], changes.shape[3]
    lanes = LANES if len(donors) <= LANES else MOST_DONORS
    sets_of, held = np.empty(member.shape, np.uint32), np.zeros(features, np.uint32)
    most = 0
    for feature in range(features):
        for which in range(count_sets):
            sets_of[feature, held[feature]] = which
            held[feature] += member[feature, which]
        most = max(most, np.int64(held[feature]))
    room = block * min(count_sets, trees.depth * most) * len(donors) + 1
    walks, following, done = (
        np.empty((room, 4), np.uint32),
        np.empty((room, 4), np.uint32),
        np.empty((room, 4), np.uint32),
    )
    own, given = np.empty((block, features), np.uint32), np.zeros((block, features, lanes), np.uint32)
    reached, walking = np.empty(block, np.uint32), np.empty(block, np.uint32)
    # The donors that have left a row's path, under the tree's number, which spares a reset for each tree.
    gone = np.empty((block, count_sets), np.int64)
    totals = np.empty((block, count_sets, outputs, lanes))

    for start in range(0, len(rows), block):
        size = min(block, len(rows) - start)
        for row in range(size):
            for feature in range(features):
                own[row, feature] = codes[rows[start + row], feature]
            for lane in range(len(donors)):
                donor = np.uint64(donors[lane, start + row])
                for feature in range(features):
                    given[row, feature, lane] = codes[donor, feature]
        totals.fill(0)
        gone.fill(0)
        for tree, root in enumerate(trees.roots):
            for row in range(size):
                reached[row], walking[row] = root, row
            count, stamp, walkers = size if root < len(splits) else 0, tree << 32, 0
            while count:
                kept = 0
                for index in range(count):
                    row = np.int64(walking[index])
                    test, limit, left, right = fields(splits, reached[row])
                    feature = test >> FLAG_BITS
                    way = -np.int64(goes_left(sets, test, limit, np.int64(own[row, feature])))
                    child = right ^ ((left ^ right) & way)
                    astray = _donors_left(sets, test, limit, given, row) ^ way
                    for nth in range(np.int64(held[feature])):
                        which = np.int64(sets_of[feature, nth])
                        before = max(gone[row, which], stamp)
                        leaving = astray & live[which] & ~before
                        gone[row, which] = before | leaving
                        _put(walks, walkers, left ^ right ^ child, row, which, leaving)
                        walkers += leaving != 0
                    reached[row], walking[np.uint64(kept)] = child, row
                    kept += child < len(splits)
                count = kept

            count, arrived = _sort_out(walks, walkers, len(splits), done, 0)
            while count:
                kept = 0
                for index in range(count):
                    node, row, which, together = fields(walks, index)
                    test, limit, left, right = fields(splits, node)
                    if member[test >> FLAG_BITS, which]:
                        leftward = together & _donors_left(sets, test, limit, given, row)
                        _put(following, kept, left, row, which, leftward)
                        kept += leftward != 0
                        _put(following, kept, right, row, which, together ^ leftward)
                        kept += leftward != together
                    else:
                        way = -np.int64(goes_left(sets, test, limit, np.int64(own[row, test >> FLAG_BITS])))
                        _put(following, kept, right ^ ((left ^ right) & way), row, which, together)
                        kept += 1
                walks, following = following, walks
                count, arrived = _sort_out(walks, kept, len(splits), done, arrived)

            for output in range(leaves.shape[1]):
                column = trees.first_output[tree] + output
                for index in range(arrived):
                    node, row, which, together = fields(done, index)
                    change = leaves[np.uint64(node - len(splits)), output]
                    change -= leaves[np.uint64(reached[row] - len(splits)), output]
                    at = ((row * count_sets + which) * outputs + column) * lanes
                    add_to_lanes(totals, at, together, change)
                    if lanes > LANES:
                        add_to_lanes(totals, at + LANES, together >> LANES, change)
        for which in range(count_sets):
            for output in range(outputs):
                for lane in range(len(donors)):
                    for row in range(size):
                        changes[which, first + lane, np.uint64(start + row), output] = totals[
                            row, which, output, lane
                        ]


@inlined
def _sort_out(walks: Codes, count: int, first_leaf: int, done: Codes, arrived: int) -> tuple[int, int]:
    """Move the walks that stand at a leaf to `done`. Returns the new lengths of both lists."""
    kept = 0
    for index in range(count):
        node, row, first, second = fields(walks, index)
        _put(walks, kept, node, row, first, second)
        _put(done, arrived, node, row, first, second)
        kept += node < first_leaf
        arrived += node >= first_leaf
    return kept, arrived


@kernel
def chained(trees: Arrays, rows: Codes, donors: Codes, turns: Codes, block: int, jumps: Floats) -> None:
    """Add to `jumps` (chains, links + 1, outputs) the raw scores' change from each link to the next.

    `rows`, `donors` and `turns` are (chains, features). Link k holds the donor's value of each feature
    whose turn is below k. A walk stands for a run of links, which splits where row and donor disagree.
    """
    splits, sets, leaves = trees.splits, trees.sets, trees.leaves
    links = jumps.shape[1] - 1
    room = block * links + 1
    walks, following, done = (
        np.empty((room, 4), np.uint32),
        np.empty((room, 4), np.uint32),
        np.empty((room, 4), np.uint32),
    )
    for start in range(0, len(rows), block):
        size = min(block, len(rows) - start)
        for tree, root in enumerate(trees.roots):
            for row in range(size):
                _put(walks, row, root, start + row, 0, links)
            count, arrived = _sort_out(walks, size, len(splits), done, 0)
            while count:
                kept = 0
                for index in range(count):
                    node, row, low, high = fields(walks, index)
                    test, limit, left, right = fields(splits, node)
                    feature = test >> FLAG_BITS
                    early = -np.int64(goes_left(sets, test, limit, np.int64(rows[row, feature])))
                    late = -np.int64(goes_left(sets, test, limit, np.int64(donors[row, feature])))
                    cut = min(max((np.int64(turns[row, feature]) + 1) & (early ^ late), low), high)
                    _put(following, kept, right ^ ((left ^ right) & early), row, low, cut)
                    kept += low < cut
                    _put(following, kept, right ^ ((left ^ right) & late), row, cut, high)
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
