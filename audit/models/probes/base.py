"""The primitive: predict rows of a table with some of their columns taken from other rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Bools, Floats, Ints
from audit.parallel import thread_map

T = TypeVar("T")
R = TypeVar("R")

BATCH_CELLS = 1 << 21  # numbers that one step holds at a time: 16 MB


@dataclass(frozen=True)
class Path:
    """Which implementation ran. `text` finishes the sentence "Computed ..." in a report."""

    name: Literal["general", "pipeline", "trees", "linear"]
    text: str


def spans(count: int, width: int, cells: int = BATCH_CELLS) -> list[slice]:
    """`range(count)` cut into even pieces of at most `cells` numbers, at `width` numbers an item."""
    pieces = -(-count // max(1, cells // max(1, width)))
    return [slice(count * piece // pieces, count * (piece + 1) // pieces) for piece in range(pieces)]


class Probe(ABC):
    """A model bound to one table. Get one from `audit.models.probes.probe`.

    Rows and donors are both positions in `table`; `stack` joins tables where they come from several.
    A column is a position in `table.columns`, which are the model's features. The last axis of every
    answer holds the outputs: those of `Model.predict`, or the one `target`.

    `mix` is the primitive. `replace`, `chain` and `worth` are common patterns of it, which an
    implementation can answer with less work. Each call runs on the calling thread and returns one array,
    so cut a large job with `spans` and hand the pieces to `map`.
    """

    path: Path
    table: pd.DataFrame
    predictions: Floats  # (rows, outputs), of the table as it is
    thread_safe: bool = True
    coalition_cost: float = 1.0  # of one coalition and background row in `worth`, in model rows

    @property
    def width(self) -> int:
        """How many numbers it takes to predict one row."""
        return self.table.shape[1] + int(self.predictions.shape[1])

    @abstractmethod
    def _mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        """`mix` for one batch."""

    def mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        """Predict row `rows[i]` with the columns marked in `taken[i]` from row `donors[i]`.

        The shapes are (n,), (n,) and (n, columns), and the answer's is (n, outputs).
        """
        return self._batched(rows, donors, lambda span: taken[span])

    def replace(
        self, rows: Ints, donors: Ints, sets: Sequence[Sequence[int]], counts: Ints | None = None
    ) -> Floats:
        """Predict each row with each set of columns in turn taken from each of its donors.

        `rows` is (n,), `donors` is (replacements, n), and the answer is (sets, replacements, n, outputs).
        With `counts`, set s is given its first `counts[s]` replacements only, and the rest of its
        answer is to be ignored.
        """
        answer = np.empty((len(sets), *donors.shape, self.predictions.shape[1]))
        answer[:] = self.predictions[rows]
        member = np.zeros((len(sets), self.table.shape[1]), dtype=bool)
        changed = np.zeros(answer.shape[:3], dtype=bool)
        for index, columns in enumerate(sets):
            member[index, list(columns)] = True
            live = slice(None if counts is None else counts[index])
            for column in columns:
                changed[index, live] |= self.codes[column][donors[live]] != self.codes[column][rows]
        which, turn, row = np.nonzero(changed)
        answer[changed] = self._batched(rows[row], donors[turn, row], lambda span: member[which[span]])
        return answer

    def chain(self, rows: Ints, donors: Ints, turns: Ints, steps: int) -> Floats:
        """Predict each row as it becomes its donor, step by step.

        In chain i, column c is replaced in step `turns[i, c]`, from 0 to `steps - 1`. The answer is
        (n, steps + 1, outputs): the row's own prediction, then the one after each step.
        """
        moves = np.zeros((len(rows), steps + 1), dtype=bool)
        pair, column = np.nonzero(self.differs(rows, donors))
        moves[pair, turns[pair, column] + 1] = True
        made = moves.cumsum(axis=1)
        pair, step = np.nonzero(moves & (made < made[:, -1:]))
        distinct = np.empty((*moves.shape, self.predictions.shape[1]))
        distinct[np.arange(len(rows)), made[:, -1]] = self.predictions[donors]
        distinct[:, 0] = self.predictions[rows]
        distinct[pair, made[pair, step]] = self._batched(
            rows[pair], donors[pair], lambda span: turns[pair[span]] < step[span, None]
        )
        return np.take_along_axis(distinct, made[:, :, None], axis=1)

    def worth(self, cases: Ints, background: Ints, weights: Floats, players: Ints) -> Floats:
        """(cases, 2 ** players): the one output's mean over the background, with a coalition's columns
        from the case. Bit p of a coalition's number says whether player p is in it.

        It is given as a gap to the background's own mean, so that a large level costs no precision.
        """
        coalitions, rows, own = 2 << int(players.max()), len(background), self.predictions[:, 0]
        base, worth = weights @ own[background], np.zeros((len(cases), coalitions))
        worth[:, -1] = own[cases] - base
        for part in spans(len(cases) * (coalitions - 2), rows * len(players)):
            case, coalition = np.divmod(np.arange(part.start, part.stop), coalitions - 2)
            known = ((coalition[:, None] + 1) >> players & 1).astype(bool)
            predicted = self.mix(
                np.tile(background, len(case)), cases[case].repeat(rows), known.repeat(rows, axis=0)
            )
            worth[case, coalition + 1] = ((predicted.reshape(-1, rows) - base) * weights).sum(axis=1)
        return worth

    def shapley(self, cases: Ints, background: Ints, weights: Floats, players: Ints) -> Floats | None:
        """Exact marginal Shapley values (cases, players) of the one output, where a shortcut gives them.

        `players[c]` is the player that column c belongs to, and `weights` sum to one.
        """
        return None

    def differs(self, rows: Ints, donors: Ints) -> Bools:
        """(n, columns): where a row's value is not its donor's. Other replacements change nothing."""
        different: Bools = (self.codes[:, rows] != self.codes[:, donors]).T
        return different

    def pieces(self, rows: int, width: int, cells: int) -> list[slice]:
        """`spans` for the rows of a job for `replace`, cut as suits the implementation."""
        return spans(rows, width, cells)

    def map(self, function: Callable[[T], R], pieces: Iterable[T]) -> list[R]:
        """`map`, over threads if the model allows them."""
        return thread_map(function, pieces) if self.thread_safe else [function(piece) for piece in pieces]

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """(columns, rows): equal numbers for equal values."""
        return np.array([column.factorize()[0] for _, column in self.table.items()], dtype=np.int32)

    def _batched(self, rows: Ints, donors: Ints, taken: Callable[[slice], Bools]) -> Floats:
        answer = np.empty((len(rows), self.predictions.shape[1]))
        for span in spans(len(rows), self.width):
            answer[span] = self._mix(rows[span], donors[span], taken(span))
        return answer
