"""Shapley values of deep trees: visit only the leaves that some mix of a case and a row reaches.

Background rows walk together until they disagree. A player's part is how far the running sum of
gains, or of losses, moves while the player is on the trail.
"""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.trees.ensemble import FLAG_BITS, Arrays, Codes
from audit.models.trees.kernels.machine import count_bits, inlined, kernel, lowest_bit
from audit.models.trees.kernels.steps import ZERO, fields, pick, way_of

FREE, KNOWN, UNKNOWN = np.arange(3)
TOGETHER = 63  # background rows in one walk, as the bits of a signed number


def by_pairs(
    trees: Arrays,
    leaves: Floats,
    codes: Codes,
    weights: Floats,
    players: Ints,
    shares: Floats,
    values: Floats,
) -> None:
    _by_pairs(
        trees,
        *(leaves, codes, weights, players, shares, values, bool(weights.min() == weights.max())),
        np.empty((2 * trees.depth + 3, 6), np.int64),
        np.empty((trees.sizes.max(), 2), np.int64),
        np.empty(trees.depth + 1, np.int64),
        np.zeros(len(values), np.uint8),
        np.zeros(3),
        np.zeros(len(values)),
        np.empty(len(codes), np.uint32),
    )


@kernel
def _by_pairs(
    trees: Arrays,
    leaves: Floats,
    codes: Codes,
    weights: Floats,
    players: Ints,
    shares: Floats,
    values: Floats,
    even: bool,
    stack: Ints,
    routes: Ints,  # for each split: the background rows that have been routed there, and those that go left
    trail: Ints,
    side: Any,
    sums: Floats,
    parts: Floats,
    own: Codes,
) -> None:
    splits, sets, cases = trees.splits, trees.sets, values.shape[1]
    for tree in range(len(trees.roots)):
        root = trees.roots[tree]
        for first in range(0, len(weights), TOGETHER):
            for split in range(trees.sizes[tree]):
                routes[split, 0] = routes[split, 1] = 0
            for case in range(cases):
                for feature in range(len(own)):
                    own[feature] = codes[feature, len(weights) + case]
                sums[KNOWN] = sums[UNKNOWN] = 0
                node, rows = root, (1 << min(TOGETHER, len(weights) - first)) - 1
                top = length = known = ZERO
                while True:
                    while node < len(splits):
                        test, limit, left, right = fields(splits, node)
                        feature, at = test >> FLAG_BITS, np.uint64(node - root)
                        way = way_of(sets, test, limit, own[feature])
                        node = pick(way, left, right)
                        player = np.uint64(players[feature])
                        if side[player] == KNOWN:
                            continue
                        new = rows & ~routes[at, 0]
                        routes[at, 0] |= new
                        while new:
                            bit = lowest_bit(new)
                            routes[at, 1] |= way_of(sets, test, limit, codes[feature, first + bit]) & 1 << bit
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
                    node, rows, shorter = stack[at, 0], stack[at, 1], stack[at, 2]
                    known, moved, role = stack[at, 3], stack[at, 4], stack[at, 5]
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
    stack: Ints, top: Any, node: int, rows: int, length: Any, known: Any, player: Any, role: Any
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
