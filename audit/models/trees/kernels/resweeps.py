"""How replacements move the raw scores of small trees.

After a sweep, a replacement redoes only the splits at and above its tests, with a strip for each donor.
Shared donors are mostly the points of a grid, and a tree treats most like the point before. Those are
skipped, and the kernel gives the steps from each donor to the next.
"""

from typing import Any, NamedTuple

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.models.trees.ensemble import FLAG_BITS, TEST, Codes
from audit.models.trees.kernels.machine import STRIP, blend, inlined, kernel, lowest_bit, unequal
from audit.models.trees.kernels.steps import ZERO, fields, pick, put
from audit.models.trees.kernels.sweeps import (
    GIVEN,
    OWN,
    REDONE,
    WAYS,
    Short,
    Small,
    in_strips,
    new_room,
    route_at,
    sweep,
)


class Plan(NamedTuple):
    """What each set of features makes each tree redo: the splits at and above its tests, bottom first."""

    steps: Codes  # (steps, 4): a split, its children (REDONE + k for the run's step k), whether it is a test
    runs: Codes  # (runs, 4): a tree, a set, its first step, their number


def plan(trees: Small, member: Bools) -> Plan:
    """`member[f, s]` says that set s replaces feature f."""
    tests = int(member.sum(axis=1)[trees.splits[:, TEST] >> FLAG_BITS].sum())
    found = Plan(np.empty((tests * trees.depth + 1, 4), np.uint32), np.empty((tests + 1, 4), np.uint32))
    count = _plan(trees, np.ascontiguousarray(member.T), found, np.arange(REDONE))
    return found._replace(runs=found.runs[:count])


@kernel
def _plan(small: Small, holds: Bools, found: Plan, current: Ints) -> Any:
    steps, runs = ZERO, ZERO
    for tree in range(len(small.trees)):
        first, size, _, _ = fields(small.trees, tree)
        for which in range(len(holds)):
            start = steps
            for node in range(size - 1, -1, -1):
                test, _, left, right = fields(small.splits, first + node)
                tests = np.int64(holds[which, test >> FLAG_BITS])
                put(found.steps, steps, node, current[left], current[right], tests)
                moves = tests | (max(current[left], current[right]) >= REDONE)
                current[OWN + node] = pick(-moves, REDONE + steps - start, OWN + node)
                steps += moves
            put(found.runs, runs, tree, np.int64(which), start, steps - start)
            runs += steps > start
    return runs


def replaced(
    trees: Small, plan: Plan, codes: Codes, rows: Ints, donors: Ints, counts: Ints, out: Floats
) -> None:
    """Write how each replacement moves the raw scores into `out` (sets, donors, rows, outputs).

    `donors` is (at most 62, rows), or has one column if all rows share them. Set s takes `counts[s]`.
    """
    shared = donors.shape[1] == 1
    totals = np.empty((*out.shape[:2], out.shape[3], STRIP))
    room, needed = new_room(len(donors) * int(plan.runs[:, 3].max(initial=0))), np.arange(len(donors))
    for index, own in enumerate(in_strips(codes[rows])):
        span = slice(index * STRIP, (index + 1) * STRIP)
        given = in_strips(codes[donors.T if shared else donors[:, span]])[0]
        totals.fill(0)
        _replaced(trees, plan, own, given, shared, counts, totals, room, needed)
        for donor in range(1, len(donors) if shared else 0):
            totals[:, donor] += totals[:, donor - 1]
        out[:, :, span] = totals[..., : len(rows[span])].swapaxes(2, 3)


@kernel
def _replaced(
    small: Small,
    plan: Plan,
    own: Short,
    given: Short,
    shared: bool,
    counts: Ints,
    totals: Floats,
    room: Any,
    donors: Ints,  # those that a run needs
) -> None:
    swept = ZERO - 1
    for run in range(len(plan.runs)):
        tree, which, start, length = fields(plan.runs, run)
        first, size, leaf, column = fields(small.trees, tree)
        nodes, steps = small.splits[first : first + size], plan.steps[start : start + length]
        if tree != swept:
            swept = tree
            sweep(nodes, own, room)
        count = _turning(nodes, steps, given[0], counts[which], room, donors) if shared else counts[which]
        for step in range(length):
            node, left, right, tests = fields(steps, step)
            (left, left_step), (right, right_step) = _strips_of(left, count), _strips_of(right, count)
            for nth in range(count):
                way = WAYS + node
                if tests and shared:
                    way = np.int64(room[GIVEN + node, np.uint64(donors[nth])])
                elif tests:
                    way = route_at(nodes, node, given[nth], room, GIVEN)
                blend(
                    room, REDONE + step * count + nth, way, left + nth * left_step, right + nth * right_step
                )
        for nth in range(count):
            after = REDONE + (length - 1) * count + nth
            before = after - 1 if shared and nth else OWN
            for output in range(small.leaves.shape[1]):
                sums = totals[which, donors[nth], column + output]
                _add_changes(room, before, after, small.leaves[leaf:, output], sums)


@inlined
def _strips_of(child: Any, count: Any) -> tuple[Any, Any]:
    """A child's strip for the first of `count` donors, and the step to the next: one if it is redone."""
    redone = np.int64(child >= REDONE)
    return child + redone * (child - REDONE) * (count - 1), redone


@inlined
def _turning(nodes: Codes, steps: Codes, given: Short, count: Any, room: Any, donors: Ints) -> Any:
    """List the first shared donor, and those that a test treats unlike the one before. Gives their number."""
    turning, kept = ZERO + 1, ZERO
    for step in range(len(steps)):
        node, _, _, tests = fields(steps, step)
        if tests:
            lefts = unequal(room, route_at(nodes, node, given, room, GIVEN + node), ZERO, ZERO)
            turning |= lefts ^ lefts << 1
    turning &= (1 << count) - 1
    while turning:
        donors[kept] = lowest_bit(turning)
        turning &= turning - 1
        kept += 1
    return kept


@inlined
def _add_changes(room: Any, before: int, after: int, values: Floats, sums: Floats) -> None:
    old, new = room[before], room[after]
    for start in range(0, STRIP, 64):
        moved = unequal(room, before, after, start)
        while moved:
            row = np.uint64(start + lowest_bit(moved))
            sums[row] += values[new[row]] - values[old[row]]
            moved &= moved - 1
