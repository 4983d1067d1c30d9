"""One step down a tree. numba compiles a helper anew for each mix of types, so callers keep to int64."""

from typing import Any

import numpy as np

from audit.models.trees.ensemble import CATEGORICAL, FLAG_BITS, GAP, GAPS_LEFT, Codes
from audit.models.trees.kernels.machine import LANES, inlined, lanes_at_most

ZERO: Any = np.int64(0)  # a plain 0 would count as a type of its own


@inlined
def fields(table: Any, at: Any) -> tuple[Any, Any, Any, Any]:
    at = np.uint64(at)
    return np.int64(table[at, 0]), np.int64(table[at, 1]), np.int64(table[at, 2]), np.int64(table[at, 3])


@inlined
def put(table: Any, at: Any, first: Any, second: Any, third: Any, fourth: Any) -> None:
    at = np.uint64(at)
    table[at, 0], table[at, 1], table[at, 2], table[at, 3] = first, second, third, fourth


@inlined
def way_of(sets: Codes, test: int, limit: int, value: Any) -> Any:
    """All ones if a code goes left at this split, and zero if it goes right."""
    code = np.int64(value)
    if not test & CATEGORICAL:
        return ((code + (test & GAPS_LEFT)) & GAP) - limit - 1 >> 63
    if code == GAP:
        return -(test & GAPS_LEFT)
    if code >> 5 >= sets[limit]:
        return ZERO
    return -(np.int64(sets[limit + 1 + (code >> 5)]) >> (code & 31) & 1)


@inlined
def pick(way: Any, left: Any, right: Any) -> Any:
    """Without a branch, which the processor would guess wrong half the time."""
    return right ^ ((left ^ right) & way)


@inlined
def donors_left(sets: Codes, test: int, limit: int, given: Codes, row: Any) -> Any:
    """Which of a row's donors go left, as bits. `given` is (rows, features, lanes)."""
    feature, lanes, bits = test >> FLAG_BITS, given.shape[2], ZERO
    if test & CATEGORICAL:
        for lane in range(lanes):
            bits |= way_of(sets, test, limit, given[row, feature, lane]) & 1 << lane
        return bits
    start = (row * given.shape[1] + feature) * lanes
    bits = lanes_at_most(given, start, test & GAPS_LEFT, limit)
    if lanes > LANES:
        bits |= lanes_at_most(given, start + LANES, test & GAPS_LEFT, limit) << LANES
    return bits
