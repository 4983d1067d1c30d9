"""The primitive for tree ensembles, on compiled kernels. Importing this module imports numba."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.models.probes.base import BATCH_CELLS, Path, spans
from audit.models.probes.general import GeneralProbe
from audit.models.probes.shortcut import Shortcut, check_size
from audit.models.trees.ensemble import Codes, Ensemble
from audit.models.trees.kernels import walks
from audit.models.trees.shapley import tree_shapley

FEWEST_ROWS = 32  # in a block: enough walks in flight to hide the wait for memory
PIECE_ROWS = 4096


class TreeProbe(Shortcut):
    def __init__(self, general: GeneralProbe, ensemble: Ensemble, encoded: Any, owners: Ints) -> None:
        self.path = Path("trees", "from the model's trees")
        check_size(len(general.table), len(ensemble.features))
        self._trees, self._offset = ensemble.arrays, ensemble.offset
        self._codes, self._owners = ensemble.encode(encoded), owners[ensemble.columns]
        # A block of rows goes through one tree at a time. A large tree needs a large block to repay loading it.
        self._block = max(FEWEST_ROWS, int(self._trees.sizes.mean()) // 8)
        pieces = spans(len(self._codes), 1, PIECE_ROWS)
        self.raw = np.concatenate(self.map(lambda span: self._scores(self._codes[span]), pieces))
        # Rounding errors add up like a random walk. A curved link has its own, as of a number near one.
        largest = max(np.abs(self.raw).max(), np.abs(self._offset).max(), ensemble.link.kind != "identity")
        steps = max(1, np.sqrt(len(self._trees.roots)) / 16)
        self.prove(general, ensemble.link, ensemble.epsilon * largest * steps)

    @property
    def width(self) -> int:
        return super().width + len(self._owners)

    def _scores(self, codes: Codes) -> Floats:
        totals = np.zeros((len(codes), len(self._offset)))
        walks.scores(self._trees, codes, 4 * self._block, totals)
        return totals + self._offset

    def _raw_mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        codes = self._codes[rows]
        np.copyto(codes, self._codes[donors], where=taken[:, self._owners])
        return self._scores(codes)

    def replace(
        self, rows: Ints, donors: Ints, sets: Sequence[Sequence[int]], counts: Ints | None = None
    ) -> Floats:
        member = np.zeros((self.table.shape[1], len(sets)), dtype=bool)
        for index, columns in enumerate(sets):
            member[list(columns), index] = True
        wanted = np.full(len(sets), len(donors)) if counts is None else counts
        held = (len(self._owners) + len(sets) * len(self._offset)) * walks.MOST_DONORS
        block = max(1, min(self._block, len(rows), 4 * BATCH_CELLS // held))
        raw = np.empty((len(sets), *donors.shape, len(self._offset)))
        for first in range(0, len(donors), walks.MOST_DONORS):
            given = np.array(donors[first : first + walks.MOST_DONORS], dtype=np.intp, order="C")
            live = (1 << (wanted - first).clip(0, len(given))) - 1
            walks.replaced(
                self._trees,
                self._codes,
                np.array(rows, dtype=np.intp),
                given,
                member[self._owners],
                live,
                block,
                first,
                raw,
            )
        raw += self.raw[rows]
        return self.link(raw, self.target)

    def chain(self, rows: Ints, donors: Ints, turns: Ints, steps: int) -> Floats:
        jumps = np.zeros((len(rows), steps + 2, len(self._offset)))
        for span in spans(len(rows), self.width):
            by_feature = np.ascontiguousarray(turns[span][:, self._owners], dtype=np.uint32)
            ends = self._codes[rows[span]], self._codes[donors[span]]
            walks.chained(self._trees, *ends, by_feature, self._block, jumps[span])
        jumps[:, 0] = self.raw[rows]
        return self.link(jumps[:, :-1].cumsum(axis=1), self.target)

    def shapley(self, cases: Ints, background: Ints, weights: Floats, players: Ints) -> Floats | None:
        if (line := self.link.line(self.target)) is None:
            return None
        score, slope = line
        values = np.zeros((len(cases), players.max() + 1))
        present, of_feature = np.unique(players[self._owners], return_inverse=True)
        values[:, present] = tree_shapley(
            self._trees, score, self._codes[cases], self._codes[background], weights, of_feature
        )
        return slope * values
