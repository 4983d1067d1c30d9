"""What the shortcuts share: they compute raw scores, and must prove that these give the model's outputs."""

from abc import abstractmethod

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.models.links import Link, Refused
from audit.models.probes.base import Probe, spans
from audit.models.probes.general import GeneralProbe

TRIAL_ROWS = 256
SLACK = 64  # roundings that a library's own arithmetic may pile up, each of the largest number in play
MOST_CELLS = 1 << 28  # that a shortcut may hold about a table: 2 GB


def check_size(*sizes: int) -> None:
    if np.prod(sizes, dtype=float) > MOST_CELLS:
        raise Refused("the encoded table would not fit in memory")


class Shortcut(Probe):
    """A subclass sets `raw`, the table's raw scores, and then calls `prove`."""

    raw: Floats
    link: Link
    target: int | None

    @abstractmethod
    def _raw_mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats: ...

    def _mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        return self.link(self._raw_mix(rows, donors, taken), self.target)

    def prove(self, general: GeneralProbe, link: Link, rounding: float) -> None:
        """Reproduce the model on every row of the table and on some mixes of them, or raise `Refused`.

        `rounding` is the size of one rounding error in the model's raw scores.
        """
        self.table, self.target = general.table, general.target
        random = np.random.default_rng(0)
        rows, donors = random.integers(len(self.table), size=(2, TRIAL_ROWS))
        taken = random.random((TRIAL_ROWS, self.table.shape[1])) < 0.5
        mixes = [
            self._raw_mix(rows[part], donors[part], taken[part]) for part in spans(TRIAL_ROWS, general.width)
        ]
        raw = np.concatenate([self.raw, *mixes])
        wanted = np.concatenate([general.predictions, general.mix(rows, donors, taken)])
        for option in link.options(general.model, raw.shape[1], general.scale):
            found = option(raw.copy(), self.target)
            gain = np.abs(wanted) if option.kind == "exp" else option.slope
            if found.shape == wanted.shape and (np.abs(found - wanted) <= SLACK * rounding * gain).all():
                self.link, self.predictions = option, found[: len(self.table)]
                return
        raise Refused("it did not reproduce the model's own predictions")
