"""Raw scores of small trees, for a strip of rows at a time in vector instructions.

A strip holds a byte for each row. Going up a tree, each split gets a strip of the leaves that the rows
would reach from there: its left child's or its right child's, by each row's way. That visits every split,
but at a far lower price than a walk's step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.arrays import Floats, Ints
from audit.models.trees.ensemble import FLAG_BITS, GAPS_LEFT, LEFT, LIMIT, Arrays, Codes
from audit.models.trees.kernels.machine import STRIP, blend, inlined, kernel, route
from audit.models.trees.kernels.steps import ZERO, fields

Short = NDArray[np.uint16]  # codes without their upper half, which leaves a gap's the largest

BYTE = 256
MOST_SPLITS = 128  # in the average tree. Beyond it, walking is as fast
# Where each kind of strip starts. Strip k < BYTE is all k: it stands for leaf k, and 0 and 255 for a way.
_STARTS: Any = BYTE * np.arange(1, 5)
OWN, WAYS, GIVEN, REDONE = _STARTS


class Small(NamedTuple):
    splits: Codes  # as in `Arrays`, with each child as its strip
    leaves: Floats
    trees: Ints  # (trees, 4): its first split, their number, its first leaf, its first output
    depth: int


def small(trees: Arrays) -> Small | None:
    """The trees in the form for sweeps, if they are small and all their splits are on numbers."""
    count, sizes = len(trees.splits), trees.sizes
    if len(trees.sets) or not count or sizes.mean() > MOST_SPLITS or sizes.max() >= BYTE:
        return None
    starts, children = sizes.cumsum() - sizes, trees.splits[:, LEFT:].astype(np.intp)
    tree, at_leaf = np.repeat(np.arange(len(sizes)), sizes), children >= count
    first_leaf = np.where(sizes > 0, count + len(trees.leaves), trees.roots)
    np.minimum.at(first_leaf, tree[np.nonzero(at_leaf)[0]], children[at_leaf])
    within = children - np.where(at_leaf, first_leaf[tree, None], starts[tree, None])
    # A sweep needs each split to come after its parent, and all but the roots to have one.
    in_order = (children > np.arange(count)[:, None]).all() and (trees.roots == starts)[sizes > 0].all()
    in_order &= np.count_nonzero(~at_leaf) + np.count_nonzero(sizes) == count
    if not in_order or within.max() >= BYTE or trees.splits[:, LIMIT].max() >= BYTE**2 - 2:
        return None
    splits = trees.splits.copy()
    splits[:, LEFT:] = within + OWN * ~at_leaf
    table = np.column_stack([starts, sizes, first_leaf - count, trees.first_output])
    return Small(splits, trees.leaves, table, trees.depth)


def in_strips(codes: Codes) -> Short:
    """(..., rows, features) as (strips, ..., features, STRIP). Zeros fill up the last."""
    *outer, rows, features = codes.shape
    strips = np.zeros((-(-rows // STRIP), *outer, features, STRIP), np.uint16)
    for index, strip in enumerate(strips):
        part = codes[..., index * STRIP : (index + 1) * STRIP, :]
        strip[..., : part.shape[-2]] = part.swapaxes(-1, -2)
    return strips


def new_room(redone: int = 0) -> NDArray[np.uint8]:
    """Strips that each start on a line of the cache."""
    spare = np.empty((REDONE + redone + 1) * STRIP, np.uint8)
    room = spare[-spare.ctypes.data % STRIP :][: len(spare) - STRIP].reshape(-1, STRIP)
    room[:BYTE] = np.arange(BYTE, dtype=np.uint8)[:, None]
    return room


def scores(trees: Small, codes: Codes, outputs: int) -> Floats:
    """(rows, outputs): the sum of each row's leaves."""
    own = in_strips(codes)
    totals = np.zeros((len(own), outputs, STRIP))
    _scores(trees, own, totals, new_room())
    return totals.transpose(0, 2, 1).reshape(-1, outputs)[: len(codes)]


@inlined
def route_at(nodes: Codes, node: int, codes: Short, room: Any, strip: int) -> int:
    """Fill a strip with the rows' ways at one split, and return it."""
    test, limit, _, _ = fields(nodes, node)
    route(room, strip, codes, test >> FLAG_BITS, test & GAPS_LEFT, limit)
    return strip


@inlined
def sweep(nodes: Codes, codes: Short, room: Any) -> Any:
    """Fill one tree's OWN and WAYS strips. Returns the root's strip."""
    for node in range(len(nodes) - 1, -1, -1):
        _, _, left, right = fields(nodes, node)
        blend(room, OWN + node, route_at(nodes, node, codes, room, WAYS + node), left, right)
    return OWN if len(nodes) else ZERO


@kernel
def _scores(small: Small, own: Short, totals: Floats, room: Any) -> None:
    splits, leaves, trees, _ = small
    for strip in range(len(own)):
        for tree in range(len(trees)):
            first, size, leaf, column = fields(trees, tree)
            reached, values = room[sweep(splits[first : first + size], own[strip], room)], leaves[leaf:]
            for output in range(leaves.shape[1]):
                sums = totals[strip, column + output]
                for row in range(STRIP):
                    sums[row] += values[reached[row], output]
