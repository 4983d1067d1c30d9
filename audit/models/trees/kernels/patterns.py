"""Shapley values of shallow trees, at a cost that grows with cases plus background rows.

At a leaf, a row matters only through its pattern: the players on which it misses. So weigh the
background's patterns, work out the values of each pattern among the cases, and look the cases up.

With many cases, a small subtree is a clump. A case's key is its pattern at the clump's top and its way
at each split inside. All possible keys stand in for the cases, which are looked up once for the clump.
"""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.trees.ensemble import CATEGORICAL, FLAG_BITS, GAP, GAPS_LEFT, LEFT, RIGHT, Arrays, Codes
from audit.models.trees.kernels.job import Job
from audit.models.trees.kernels.machine import LANES, add_to_lanes, count_bits, inlined, kernel
from audit.models.trees.kernels.steps import ZERO, fields, way_of

MOST_SLOTS = LANES  # players on one path that a pattern has bits for
MOST_KEY_BITS = 12  # a player's table of keys then stays in the fastest cache
CASES_PER_KEY = 8  # at least, for a clump to save work


def path_players(trees: Arrays, players: Ints) -> Ints:
    """(trees, MOST_SLOTS + 2): how many leaves have a path that tests k players; the last column, more."""
    counts = np.zeros((len(trees.roots), MOST_SLOTS + 2), dtype=np.intp)
    _path_players(trees, players, counts, *np.empty((3, trees.depth + 2), np.int64))
    return counts


@kernel
def _path_players(trees: Arrays, players: Ints, counts: Ints, nodes: Ints, filled: Ints, path: Ints) -> None:
    for tree in range(len(trees.roots)):
        nodes[0], filled[0], top = trees.roots[tree], 0, 1
        while top:
            top -= 1
            node, slots = nodes[top], filled[top]
            if node >= len(trees.splits) or slots > MOST_SLOTS:
                counts[tree, slots] += 1
                continue
            test, _, nodes[top], nodes[top + 1] = fields(trees.splits, node)
            filled[top] = filled[top + 1] = max(slots, _slot_of(players[test >> FLAG_BITS], path, slots) + 1)
            top += 2


@inlined
def _slot_of(player: int, path: Ints, slots: int) -> Any:
    """The player's place among the first `slots` of the path, or else the next one, which it takes."""
    path[slots], slot = player, ZERO
    while path[slot] != player:
        slot += 1
    return slot


def by_patterns(trees: Arrays, job: Job) -> None:
    patterns = 1 << min(trees.depth, MOST_SLOTS)
    key_bits = min((job.values.shape[1] // CASES_PER_KEY).bit_length() - 1, MOST_KEY_BITS)
    _by_patterns(
        trees,
        job,
        key_bits,
        np.empty((trees.depth + 2, 3), np.int64),
        np.empty(trees.depth + 1, np.int64),
        np.empty(2 * MOST_KEY_BITS + 3, np.int64),
        np.empty((2 * trees.depth + 2, job.codes.shape[1]), np.uint16),
        np.empty((2, job.codes.shape[1]), np.uint16),
        np.zeros((4, patterns + 1), np.uint16),
        np.zeros(patterns),
        np.empty((patterns, MOST_SLOTS)),
        np.zeros((len(job.values), 1 << max(key_bits, 0))),
        np.zeros(len(job.values), np.int64),
    )


@kernel
def _by_patterns(
    trees: Arrays,
    job: Job,
    key_bits: int,
    stack: Ints,
    path: Ints,
    queue: Ints,
    misses: Any,  # each row's pattern, twice for each level: at the left child and at the right
    marks: Any,
    lists: Any,
    mass: Floats,
    table: Floats,
    by_key: Floats,
    clumped: Ints,  # whether a player has values in `by_key`
) -> None:
    leaves, codes, weights, players, shares, values = job
    splits, first, cases = trees.splits, len(weights), values.shape[1]
    went_left, ways, keys = marks[0], marks[0, first:], marks[1, first:]
    for tree in range(len(trees.roots)):
        for row in range(first + cases):
            misses[0, row] = 0
        stack[0, 0], stack[0, 1], stack[0, 2], top = trees.roots[tree], 0, 0, 1
        clump, key_bit, active = -1, 0, cases  # a clump is open until the stack is back at this height
        while top:
            top -= 1
            node, slots, place = stack[top, 0], stack[top, 1], stack[top, 2]
            missed, own = misses[place], misses[place, first:]
            if node < len(splits):
                bits = slots + _splits_under(splits, node, queue) if clump < 0 and slots < key_bits else 64
                if bits <= key_bits:
                    clump, key_bit, active = top, 1 << slots, 1 << bits
                    for case in range(cases):
                        keys[case] = own[case]
                    for key in range(active):
                        own[key] = key & (key_bit - 1)
                test, limit, left, right = fields(splits, node)
                _route(trees.sets, test, limit, codes[test >> FLAG_BITS], went_left)
                if clump >= 0:
                    for case in range(cases):
                        keys[case] |= ways[case] & np.uint16(key_bit)
                    for key in range(active):
                        ways[key] = 0xFFFF if key & key_bit else 0
                    key_bit <<= 1
                slot, below = _slot_of(players[test >> FLAG_BITS], path, slots), (place | 1) + 1
                bit, at_left, at_right = np.uint16(1 << slot), misses[below], misses[below + 1]
                for row in range(first + active):
                    at_left[row] = missed[row] | (~went_left[row] & bit)
                    at_right[row] = missed[row] | (went_left[row] & bit)
                stack[top, 0], stack[top, 2], stack[top + 1, 0], stack[top + 1, 2] = (
                    left,
                    below,
                    right,
                    below + 1,
                )
                stack[top, 1] = stack[top + 1, 1] = max(slots, slot + 1)
                top += 2
                continue

            _tabulate(missed, active, weights, leaves[node - len(splits)], shares, lists, mass, table)
            for slot in range(slots):
                totals, at = values[path[slot]] if clump < 0 else by_key[path[slot]], np.uint64(slot)
                clumped[path[slot]] |= clump >= 0
                for case in range(active):
                    totals[case] += table[own[case], at]
            if top == clump:
                _look_up(by_key, active, clumped, keys, values)
                clump, active = -1, cases


@inlined
def _splits_under(splits: Codes, node: int, queue: Ints) -> Any:
    """How many splits a subtree has, counted only until they are too many for a clump."""
    queue[0], count, index = node, ZERO, 0
    while index <= 2 * count and count <= MOST_KEY_BITS:
        at = queue[index]
        if at < len(splits):
            queue[2 * count + 1], queue[2 * count + 2] = splits[at, LEFT], splits[at, RIGHT]
            count += 1
        index += 1
    return count


@inlined
def _route(sets: Codes, test: int, limit: int, column: Codes, went_left: Any) -> None:
    if test & CATEGORICAL:
        for row in range(len(column)):
            went_left[row] = way_of(sets, test, limit, column[row])
    else:  # on its own, in 32 bits, the compiler turns this into vector instructions
        shift, most = np.uint32(test & GAPS_LEFT), np.uint32(limit)
        for row in range(len(column)):
            went_left[row] = 0xFFFF if np.uint32((column[row] + shift) & GAP) <= most else 0


@inlined
def _tabulate(
    missed: Any,
    cases: int,
    weights: Floats,
    leaf: Any,
    shares: Floats,
    lists: Any,
    mass: Floats,
    table: Floats,
) -> None:
    """Write each slot's value into `table`, for each pattern that a case has."""
    theirs, ours, fitting, seen, own = lists[0], lists[1], lists[2], lists[3], missed[len(weights) :]
    count_theirs = count_ours = np.uint64(0)
    for row in range(len(weights)):
        pattern = theirs[count_theirs] = missed[row]
        count_theirs += np.uint64(mass[pattern] == 0)
        mass[pattern] += weights[row]
    for case in range(cases):
        pattern = ours[count_ours] = own[case]
        count_ours += np.uint64(seen[pattern] == 0)
        seen[pattern] = 1
    for nth in range(count_ours):
        pattern = ours[nth]
        count, unknown, loss, seen[pattern] = np.uint64(0), np.uint64(count_bits(pattern)), 0.0, 0
        for index in range(count_theirs):
            fitting[count] = theirs[index]
            count += np.uint64(theirs[index] & pattern == 0)
        for slot in range(MOST_SLOTS):
            table[pattern, slot] = 0
        for index in range(count):
            other = fitting[index]
            known, weight = np.uint64(count_bits(other)), mass[other] * leaf
            loss += weight * shares[unknown, known]
            add_to_lanes(table, pattern * MOST_SLOTS, other, weight * shares[known, unknown])
        add_to_lanes(table, pattern * MOST_SLOTS, pattern, -loss)
    for index in range(count_theirs):
        mass[theirs[index]] = 0


@inlined
def _look_up(by_key: Floats, count: int, clumped: Ints, keys: Any, values: Floats) -> None:
    """Give each case the values of its key, and clear them."""
    for player in range(len(values)):
        if clumped[player]:
            totals, table, clumped[player] = values[player], by_key[player], 0
            for case in range(len(totals)):
                totals[case] += table[keys[case]]
            for key in range(count):
                table[key] = 0
