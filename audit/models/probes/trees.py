"""The primitive for tree ensembles, on compiled kernels. Importing this module imports numba."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.models.probes.base import BATCH_CELLS, Path, spans
from audit.models.probes.general import GeneralProbe
from audit.models.probes.shortcut import Shortcut, check_size
from audit.models.probes.tables import mixed_cells
from audit.models.trees.ensemble import Codes, Ensemble
from audit.models.trees.kernels import resweeps, sweeps, walks
from audit.models.trees.kernels.coalitions import coalitions
from audit.models.trees.kernels.machine import LANES, STRIP
from audit.models.trees.shapley import tree_shapley

FEWEST_ROWS = 32  # in a block: enough walks in flight to hide the wait for memory
PIECE_ROWS = 1024
MOST_SWEPT_STEPS = 40  # of a chain. Sweeps pay for each step, and walks for the whole chain at once
MOST_HELD = 4 * BATCH_CELLS  # numbers that a kernel may hold for one block or strip of rows
STEP_CELLS = 1 << 17  # numbers that one call of a kernel fills, so that they stay in the cache


class TreeProbe(Shortcut):
    def __init__(self, general: GeneralProbe, ensemble: Ensemble, encoded: Any, owners: Ints) -> None:
        self.path = Path("trees", "from the model's trees")
        check_size(len(general.table), len(ensemble.features))
        self._trees, self._offset = ensemble.arrays, ensemble.offset
        self._codes, self._owners = ensemble.encode(encoded), owners[ensemble.columns]
        self._small = sweeps.small(self._trees)
        self._plans: dict[bytes, resweeps.Plan] = {}
        # Rows go through a tree in blocks. A large tree needs a large block to repay loading it.
        self._block = max(FEWEST_ROWS, int(self._trees.sizes.mean()) // 8)
        pieces = spans(len(self._codes), 1, max(PIECE_ROWS, 4 * self._block))
        self.raw = np.concatenate(self.map(lambda span: self._scores(self._codes[span]), pieces))
        # Rounding errors add up like a random walk. A curved link has its own, as of a number near one.
        largest = max(np.abs(self.raw).max(), np.abs(self._offset).max(), ensemble.link.kind != "identity")
        steps = max(1, np.sqrt(len(self._trees.roots)) / 16)
        self.coalition_cost = min(len(self._offset) / len(self._trees.roots), 0.5)
        self.prove(general, ensemble.link, ensemble.epsilon * largest * steps)

    @property
    def width(self) -> int:
        return super().width + len(self._owners)

    def pieces(self, rows: int, width: int, cells: int) -> list[slice]:
        """Sweeps take whole strips. They cost little to start, so short pieces keep all threads busy."""
        if not self._small or width * STRIP > MOST_HELD:
            return super().pieces(rows, width, cells)
        strips = spans(-(-rows // STRIP), width * STRIP, cells // 4)
        return [slice(span.start * STRIP, min(span.stop * STRIP, rows)) for span in strips]

    def _scores(self, codes: Codes) -> Floats:
        if self._small:
            return sweeps.scores(self._small, codes, len(self._offset)) + self._offset
        return walks.scores(self._trees, codes, 4 * self._block, len(self._offset)) + self._offset

    def _raw_mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        return self._scores(mixed_cells(self._codes, self._owners, rows, donors, taken))

    def replace(
        self, rows: Ints, donors: Ints, sets: Sequence[Sequence[int]], counts: Ints | None = None
    ) -> Floats:
        member = np.zeros((self.table.shape[1], len(sets)), dtype=bool)
        for index, columns in enumerate(sets):
            member[list(columns), index] = True
        wanted = np.full(len(sets), len(donors)) if counts is None else counts
        raw = np.empty((len(sets), *donors.shape, len(self._offset)))
        for first in range(0, len(donors), walks.MOST_DONORS):
            turn = slice(first, first + walks.MOST_DONORS)
            given = donors[turn, :1] if (donors[turn] == donors[turn, :1]).all() else donors[turn]
            job = rows, given, member[self._owners], (wanted - first).clip(0, len(given)), raw[:, turn]
            if self._small and len(sets) * len(given) * len(self._offset) * STRIP <= MOST_HELD:
                self._sweep(self._small, *job)
            else:
                self._walk(*job)
        raw += self.raw[rows]
        return self.link(raw, self.target)

    def _sweep(
        self, trees: sweeps.Small, rows: Ints, donors: Ints, member: Bools, counts: Ints, out: Floats
    ) -> None:
        """The pieces of one job share their sets, so the last plan is kept."""
        if (plan := self._plans.get(key := member.tobytes())) is None:
            plan = resweeps.plan(trees, member)
            self._plans = {key: plan}
        resweeps.replaced(trees, plan, self._codes, rows, donors, counts, out)

    def _walk(self, rows: Ints, donors: Ints, member: Bools, counts: Ints, out: Floats) -> None:
        """Write how the raw scores move into `out` (sets, donors, rows, scores).

        `donors` has one column if all rows share them.
        """
        count, scores = len(donors), len(self._offset)
        lanes = LANES if count <= LANES else walks.MOST_DONORS
        held = (len(self._owners) + len(out) * scores) * lanes
        block = max(1, min(self._block, len(rows), MOST_HELD // held))
        live, shared = (1 << counts) - 1, donors.shape[1] == 1
        for span in spans(len(rows), held, max(2 * STEP_CELLS, block * held)):
            given = self._codes[donors if shared else donors[:, span]].transpose(1, 2, 0)
            in_lanes = np.zeros((*given.shape[:2], lanes), np.uint32)
            in_lanes[:, :, :count] = given
            found = walks.replaced(
                self._trees, self._codes[rows[span]], in_lanes, member, live, block, scores
            )
            out[:, :, span] = found[..., :count].transpose(1, 3, 0, 2)

    def chain(self, rows: Ints, donors: Ints, turns: Ints, steps: int) -> Floats:
        if self._small and steps <= MOST_SWEPT_STEPS:
            return super().chain(rows, donors, turns, steps)
        jumps = np.zeros((len(rows), steps + 2, len(self._offset)))
        for span in spans(len(rows), self.width):
            by_feature = np.ascontiguousarray(turns[span][:, self._owners], dtype=np.uint32)
            ends = self._codes[rows[span]], self._codes[donors[span]]
            walks.chained(self._trees, *ends, by_feature, self._block, jumps[span])
        jumps[:, 0] = self.raw[rows]
        return self.link(jumps[:, :-1].cumsum(axis=1), self.target)

    def worth(self, cases: Ints, background: Ints, weights: Floats, players: Ints) -> Floats:
        count, own = int(players.max()) + 1, self.predictions[:, 0]
        base, worth = weights @ own[background], np.zeros((len(cases), 1 << count))
        for sums, case in zip(worth, self._codes[cases], strict=True):
            for span in spans(len(background), len(self._offset) << count, STEP_CELLS):
                rows = self._codes[background[span]]
                raw = coalitions(self._trees, case, rows, players[self._owners], count, self._offset)
                gaps = self.link(raw.transpose(0, 2, 1), self.target)[:, :, 0]
                sums += np.einsum("r,rc->c", weights[span], np.subtract(gaps, base, out=gaps))
        return worth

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
