"""Exact marginal Shapley values of trees.

Take one case, one background row and one leaf. A mix of the two reaches the leaf if the `a` players
on which only the background row misses it are known, and the `c` on which only the case misses it
are not. Each of the first gains `shares[a, c]` of the leaf's value, each of the second loses
`shares[c, a]`, and if both rows miss on one player, no mix gets there.

Both kernels take codes as (features, rows), and add to `values` (players, cases).
"""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.trees.ensemble import CATEGORICAL, FLAG_BITS, GAP, GAPS_LEFT, Arrays, Codes
from audit.models.trees.kernels.machine import add_to_lanes, count_bits, inlined, kernel, lowest_bit
from audit.models.trees.kernels.walks import fields, goes_left

MOST_SLOTS = 16  # players on one path that `by_patterns` has bits for
FREE, KNOWN, UNKNOWN = range(3)
TOGETHER = 63  # background rows in one walk, as the bits of a signed number


@kernel
def path_players(trees: Arrays, players: Ints, counts: Ints) -> None:
    """Count in `counts[tree, k]` the leaves whose path tests k players; the last column holds more."""
    stack, path = np.empty((trees.depth + 2, 3), np.int64), np.empty(trees.depth + 1, np.int64)
    for tree, root in enumerate(trees.roots):
        stack[0, 0], stack[0, 1], top = root, 0, 1
        while top:
            top -= 1
            node, slots = stack[top, 0], stack[top, 1]
            if node >= len(trees.splits) or slots == counts.shape[1] - 1:
                counts[tree, slots] += 1
                continue
            test, _, left, right = fields(trees.splits, node)
            path[slots], slot = players[test >> FLAG_BITS], 0
            while path[slot] != path[slots]:
                slot += 1
            for child in (left, right):
                stack[top, 0], stack[top, 1] = child, max(slots, slot + 1)
                top += 1


@kernel
def by_patterns(
    trees: Arrays,
    leaves: Floats,
    codes: Codes,
    weights: Floats,
    players: Ints,
    shares: Floats,
    values: Floats,
) -> None:
    """The cost grows with cases plus background rows. `codes` holds the cases, then the background.

    At a leaf, a row matters only through its pattern: the players on which it misses. So weigh the
    background's patterns, work out the values of each pattern among the cases, and look the cases up.
    """
    splits, cases, rows = trees.splits, values.shape[1], codes.shape[1]
    stack, path = np.empty((trees.depth + 2, 5), np.int64), np.empty(trees.depth + 1, np.int64)
    misses = np.zeros((2 * trees.depth + 2, rows), np.uint16)  # two for each level: left child, right child
    went_left = np.empty(rows, np.uint16)
    patterns = 1 << min(trees.depth, MOST_SLOTS)
    mass, seen = np.zeros(patterns), np.zeros(patterns, np.bool_)
    theirs, ours, fitting = (
        np.empty(patterns + 1, np.uint16),
        np.empty(patterns + 1, np.uint16),
        np.empty(patterns + 1, np.uint16),
    )
    table = np.empty((patterns, MOST_SLOTS))
    for root in trees.roots:
        stack[0, 0], stack[0, 1], stack[0, 2], top = root, 0, 0, 1
        while top:
            top -= 1
            node, slots, place = stack[top, 0], stack[top, 1], stack[top, 2]
            missed = misses[place]
            if node < len(splits):
                test, limit, left, right = fields(splits, node)
                path[slots], slot = players[test >> FLAG_BITS], 0
                while path[slot] != path[slots]:
                    slot += 1
                column, bit, below = codes[test >> FLAG_BITS], np.uint16(1 << slot), (place | 1) + 1
                if test & CATEGORICAL:
                    for row in range(rows):
                        went_left[row] = bit * goes_left(trees.sets, test, limit, np.int64(column[row]))
                else:  # on its own, in 32 bits, the compiler turns this into vector instructions
                    shift, most = np.uint32(test & GAPS_LEFT), np.uint32(limit)
                    for row in range(rows):
                        went_left[row] = bit if np.uint32((column[row] + shift) & GAP) <= most else 0
                for side, child in enumerate((left, right)):
                    below_misses, flip = misses[below + side], np.uint16(0 if side else bit)
                    for row in range(rows):
                        below_misses[row] = missed[row] | (went_left[row] ^ flip)
                    stack[top, 0], stack[top, 1], stack[top, 2] = child, max(slots, slot + 1), below + side
                    top += 1
                continue

            count_theirs = count_ours = 0
            for row in range(rows - cases):
                pattern = missed[np.uint64(cases + row)]
                theirs[np.uint64(count_theirs)] = pattern
                count_theirs += mass[pattern] == 0
                mass[pattern] += weights[row]
            if 64 << slots <= cases:  # cheaper than finding out which of them occur
                for count_ours in range(1, (1 << slots) + 1):
                    ours[count_ours - 1] = count_ours - 1
            else:
                for case in range(cases):
                    ours[np.uint64(count_ours)] = missed[case]
                    count_ours += not seen[missed[case]]
                    seen[missed[case]] = True
            leaf = leaves[node - len(splits)]
            for pattern in ours[:count_ours]:
                seen[pattern] = False
                count, unknown, loss = 0, count_bits(pattern), 0.0
                for index in range(count_theirs):
                    fitting[np.uint64(count)] = theirs[index]
                    count += theirs[index] & pattern == 0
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
            _look_up(table, missed, path, slots, values)


@inlined
def _look_up(table: Floats, missed: Any, path: Ints, slots: int, values: Floats) -> None:
    """Three players in a pass, so that a case's pattern is read less often."""
    for slot in range(0, slots - 2, 3):
        first, second, third = values[path[slot]], values[path[slot + 1]], values[path[slot + 2]]
        at = np.uint64(slot)
        for case in range(len(first)):
            pattern = missed[case]
            first[case] += table[pattern, at]
            second[case] += table[pattern, at + np.uint64(1)]
            third[case] += table[pattern, at + np.uint64(2)]
    for slot in range(slots - slots % 3, slots):
        first, at = values[path[slot]], np.uint64(slot)
        for case in range(len(first)):
            first[case] += table[missed[case], at]


@kernel
def by_pairs(
    trees: Arrays,
    leaves: Floats,
    codes: Codes,
    weights: Floats,
    players: Ints,
    shares: Floats,
    values: Floats,
) -> None:
    """For deep trees or few cases: visit only the leaves that some mix of a case and a row reaches.

    Background rows walk together until they disagree. A player's part is how far the running sum of
    gains, or of losses, moves while the player is on the trail.
    """
    splits, sets, cases = trees.splits, trees.sets, values.shape[1]
    stack = np.empty((2 * trees.depth + 3, 6), np.int64)
    trail, side = np.empty(trees.depth + 1, np.int64), np.zeros(len(values), np.uint8)
    sums, parts, own = np.zeros(3), np.zeros(len(values)), np.empty(len(codes), np.uint32)
    even = weights.min() == weights.max()
    for tree, root in enumerate(trees.roots):
        # For each split: the background rows that have been routed there, and those of them that go left.
        routes = np.empty((trees.sizes[tree], 2), np.int64)
        for first in range(0, len(weights), TOGETHER):
            routes.fill(0)
            for case in range(cases):
                for feature in range(len(own)):
                    own[feature] = codes[feature, case]
                sums.fill(0)
                node, rows = root, (1 << min(TOGETHER, len(weights) - first)) - 1
                top = length = known = 0
                while True:
                    while node < len(splits):
                        test, limit, left, right = fields(splits, node)
                        feature, at = test >> FLAG_BITS, np.uint64(node - root)
                        way = -np.int64(goes_left(sets, test, limit, np.int64(own[feature])))
                        node = right ^ ((left ^ right) & way)
                        player = np.uint64(players[feature])
                        if side[player] == KNOWN:
                            continue
                        new = rows & ~routes[at, 0]
                        routes[at, 0] |= new
                        while new:
                            bit = lowest_bit(new)
                            code = np.int64(codes[feature, cases + first + bit])
                            routes[at, 1] |= np.int64(goes_left(sets, test, limit, code)) << bit
                            new &= new - 1
                        astray = rows & (routes[at, 1] ^ way)
                        if not astray:
                            continue
                        other, rows = left ^ right ^ node, rows ^ astray
                        if side[player] == UNKNOWN:
                            _push(stack, top, other, astray, length, known, player, FREE)
                            top += 1
                        else:
                            _push(stack, top, other, astray, length, known, player, UNKNOWN)
                            _push(stack, top + 1, node, astray, length, known + 1, player, KNOWN)
                            top += 2
                        if not rows:
                            break
                    if rows:
                        weight = weights[0] * count_bits(rows) if even else _weigh(weights, first, rows)
                        weight *= leaves[np.uint64(node - len(splits))]
                        sums[KNOWN] += weight * shares[np.uint64(known), np.uint64(length - known)]
                        sums[UNKNOWN] -= weight * shares[np.uint64(length - known), np.uint64(known)]
                    top -= 1
                    at = np.uint64(max(top, 0))
                    node, rows, shorter, known = fields(stack, at)
                    moved, role = stack[at, 4], stack[at, 5]
                    while length > (shorter if top >= 0 else 0):
                        length -= 1
                        player = np.uint64(trail[np.uint64(length)])
                        parts[player] += sums[side[player]]
                        side[player] = FREE
                    if top < 0:
                        break
                    if role != FREE:
                        trail[np.uint64(length)], side[np.uint64(moved)] = moved, role
                        parts[np.uint64(moved)] -= sums[np.uint64(role)]
                        length += 1
                for each in range(len(parts)):
                    values[each, case] += parts[each]
                    parts[each] = 0


@inlined
def _push(
    stack: Ints, top: int, node: int, rows: int, length: int, known: int, player: Any, role: int
) -> None:
    at = np.uint64(top)
    stack[at, 0], stack[at, 1], stack[at, 2] = node, rows, length
    stack[at, 3], stack[at, 4], stack[at, 5] = known, player, role


@inlined
def _weigh(weights: Floats, first: int, rows: int) -> float:
    total = 0.0
    while rows:
        total += weights[first + lowest_bit(rows)]
        rows &= rows - 1
    return total
