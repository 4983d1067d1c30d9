"""Search for the smallest changes to a case that reach a goal: the fewest columns, then the least distance.

A move holds, for each changeable column, the position of its new value among that column's offers, or KEEP.
What is tried for one case never depends on the other cases.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from audit.arrays import Bools, Floats, Ints

KEEP = -1
SCANNED = 48  # values of each column that are tried alone
JOINT = {2: (5, 9), 3: (4, 5)}  # for so many columns at once: among how many, with how many values each
STEPS_BACK = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32])
ROUNDS = 10

Trial = Callable[[Ints, Ints], tuple[Floats, Bools]]
"""Given cases (n,) and their moves (n, columns): how near each came to the goal, and whether it will do."""


@dataclass(frozen=True)
class Found:
    """Moves that will do, by case, and for each case the smallest first."""

    cases: Ints
    moves: Ints


class Search:
    """`costs` holds a (cases, offers) array for each column; `ordered` says whose offers lie on a line."""

    def __init__(self, costs: Sequence[Floats], ordered: Sequence[bool], trial: Trial) -> None:
        self.ordered, self.trial = ordered, trial
        self.count, self.columns = len(costs[0]), len(costs)
        self.sizes = np.array([cost.shape[1] for cost in costs])
        self.costs = np.full((self.count, self.columns, self.sizes.max() + 1), np.inf)
        self.costs[:, :, KEEP] = 0
        for column, cost in enumerate(costs):
            self.costs[:, column, : cost.shape[1]] = cost

    def run(self, most: int) -> Found:
        """The smallest move for each set of columns that has one, in the fewest columns up to `most`."""
        singles = np.concatenate([self._alone(column) for column in range(self.columns)])
        cases, moves = np.repeat(np.arange(self.count), len(singles)), np.tile(singles, (self.count, 1))
        progress, found = self._try(cases, moves)
        by_offer = np.full(self.costs.shape, -np.inf)
        by_offer[cases, moves.argmax(axis=1), moves.max(axis=1)] = progress
        for width in range(2, min(most, self.columns) + 1):
            if len(left := np.setdiff1d(np.arange(self.count), found.cases)):
                found = _joined(found, self._try(*self._together(left, by_offer[left], width))[1])
        return self._drawn_back(found)

    def _alone(self, column: int) -> Ints:
        offers = np.unique(np.linspace(0, self.sizes[column] - 1, SCANNED).round().astype(np.intp))
        moves = np.full((len(offers), self.columns), KEEP)
        moves[:, column] = offers
        return moves

    def _together(self, cases: Ints, progress: Floats, width: int) -> tuple[Ints, Ints]:
        """Coarse grids over the columns that did most alone. Each holds the offer that did most."""
        among, points = JOINT[width]
        ranked = np.argsort(-progress, axis=2, kind="stable")[:, :, :points]
        grids = np.full((len(cases), self.columns, points), self.costs.shape[2])  # past the offers: not tried
        for column, size in enumerate(self.sizes):
            if size <= points:
                grids[:, column, :size] = np.arange(size)
            else:
                grids[:, column] = ranked[:, column]
                if self.ordered[column]:
                    grids[:, column, 1:] = np.linspace(0, size - 1, points - 1).round()
        leading = np.argsort(-progress.max(axis=2), axis=1, kind="stable")[:, :among]
        corners = np.indices((points,) * width).reshape(width, -1)
        each, blocks = np.arange(len(cases)), []
        for ranks in combinations(range(leading.shape[1]), width):
            block = np.full((len(cases), corners.shape[1], self.columns), KEEP)
            for rank, corner in zip(ranks, corners, strict=True):
                block[each, :, leading[:, rank]] = grids[each, leading[:, rank]][:, corner]
            blocks.append(block)
        moves = np.concatenate(blocks, axis=1)
        offered = (moves < self.sizes).all(axis=2)
        return cases[np.nonzero(offered)[0]], moves[offered]

    def _drawn_back(self, found: Found) -> Found:
        """Bring each changed number back towards the case's own for as long as the move will still do."""
        moving = found
        for _ in range(ROUNDS):
            entry, column = np.nonzero((moving.moves != KEEP) & self.ordered)
            offers = moving.moves[entry, column][:, None] + np.concatenate([STEPS_BACK, -STEPS_BACK])
            pair, turn = np.nonzero((offers >= 0) & (offers < self.sizes[column, None]))
            cases, before = moving.cases[entry[pair]], moving.moves[entry[pair]]
            moves = before.copy()
            moves[np.arange(len(pair)), column[pair]] = offers[pair, turn]
            nearer = self._size(cases, moves) < self._size(cases, before)
            moving = self._try(cases[nearer], moves[nearer])[1]
            found = _joined(found, moving)
        return self._smallest(found)

    def _size(self, cases: Ints, moves: Ints) -> Floats:
        return np.asarray(self.costs[cases[:, None], np.arange(self.columns), moves].sum(axis=1))

    def _try(self, cases: Ints, moves: Ints) -> tuple[Floats, Found]:
        progress, enough = np.full(len(cases), -np.inf), np.zeros(len(cases), dtype=bool)
        if (real := np.isfinite(self._size(cases, moves))).any():
            progress[real], enough[real] = self.trial(cases[real], moves[real])
        return progress, self._smallest(Found(cases[enough], moves[enough]))

    def _smallest(self, found: Found) -> Found:
        order = np.lexsort((self._size(found.cases, found.moves), found.cases))
        sets = np.column_stack([found.cases, found.moves != KEEP])[order]
        kept = order[np.sort(distinct_rows(sets)[0])]
        return Found(found.cases[kept], found.moves[kept])


def _joined(first: Found, second: Found) -> Found:
    return Found(np.concatenate([first.cases, second.cases]), np.concatenate([first.moves, second.moves]))


def distinct_rows(table: Ints) -> tuple[Ints, Ints]:
    """The first of each kind of row, and each row's kind: `np.unique` along an axis, many times faster."""
    order = np.lexsort(table.T)
    starts = np.ones(len(table), dtype=bool)
    starts[1:] = (np.diff(table[order], axis=0) != 0).any(axis=1)
    kinds = np.empty(len(table), np.intp)
    kinds[order] = starts.cumsum() - 1
    return order[starts], kinds
