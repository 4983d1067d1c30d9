"""The rows that a case is compared with, and the words that say who they are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.context import Context
from audit.errors import InputError
from audit.measurements.conditions import matching, plain_value
from audit.spec.background import Background
from audit.stats.weighted import effective_rows
from audit.subject.rows import Rows, rows_of
from audit.words import join

FEWEST_ROWS = 20  # an average of fewer could reveal something about one of them
NEAREST_SHARE = 0.1

Key = tuple[str | int | float | bool | None, ...]


@dataclass(frozen=True)
class Comparison:
    rows: Rows
    description: str
    """Such as "1,000 flights picked at random from those that the model learned from"."""


class Backgrounds:
    """One pool of rows, from which each case gets those that share its `same` values."""

    def __init__(self, context: Context, options: Background, place: str) -> None:
        self.context, self.options, self.place = context, options, place
        self.source = (
            "file" if options.file else options.from_ or ("train" if context.subject.train else "holdout")
        )
        rows = self._table()
        if absent := [name for name in (*options.same, *options.where) if name not in rows.frame]:
            raise InputError(
                place, f"{rows.table.name} has no column '{absent[0]}'.", "Add it to that table."
            )
        kept, self._phrases = matching(context, rows.frame, options.where, place)
        if not (kept := kept & (rows.weights_or_ones > 0)).any():
            cause = f"The background is empty: in no row of {rows.table.name} {join(self._phrases)}."
            raise InputError(place, cause, "Correct or remove background.where.")
        self._pool = rows if kept.all() else rows.take(kept)
        self._members: dict[Key, list[int]] = {}
        for position, key in enumerate(self.keys(self._pool.frame) if options.same else ()):
            self._members.setdefault(key, []).append(position)
        self._made: dict[Key, Comparison] = {}
        if options.near_threshold and not context.spec.model.decision:
            raise InputError(place, "near_threshold needs a decision's threshold.", "Add model.decision.")

    def _table(self) -> Rows:
        subject = self.context.subject
        if self.options.file:
            table = subject.reader.read(self.options.file, self.place, subject.features)
            return rows_of(table, self.context.spec.data, subject.classes)
        if self.source not in subject.tables:
            raise InputError(
                self.place, "There is no training table.", "Add data.train, or use from: holdout."
            )
        return subject.tables[self.source]

    def keys(self, frame: pd.DataFrame) -> list[Key]:
        """Each row's values in the `same` columns."""
        columns = [[plain_value(value) for value in frame[name].array] for name in self.options.same]
        return list(zip(*columns, strict=True)) if columns else [()] * len(frame)

    def comparison(self, key: Key) -> Comparison:
        """The same rows for the same key, whichever cases are explained."""
        if key not in self._made:
            pool = self._pool.take(np.array(self._members.get(key, []), dtype=np.intp)) if key else self._pool
            pool = self._near_threshold(pool) if self.options.near_threshold and len(pool) else pool
            rows = pool.sample(self.options.rows, self.context.seed("background"))
            self._made[key] = Comparison(rows, self._describe(key, len(rows), len(pool)))
        return self._made[key]

    def shortage(self, key: Key) -> str | None:
        """Why a case with this key can have no letter, if it cannot."""
        rows = self.comparison(key).rows
        size = round(effective_rows(rows.weights_or_ones))
        if size >= (1 if self.options.synthetic else FEWEST_ROWS):
            return None
        if not len(rows):
            return "its background is empty"
        weighted = ", once weighted" if size < len(rows) else ""
        return f"its background has {self.context.words.count(size, 'row')}{weighted}, and a letter needs {FEWEST_ROWS}"

    def _near_threshold(self, pool: Rows) -> Rows:
        subject, decision = self.context.subject, self.context.spec.model.decision
        assert decision is not None
        gaps = subject.require_model().predict(pool.frame)[:, subject.positive] - decision.threshold
        favourable = np.flatnonzero(gaps < 0 if decision.adverse == "above" else gaps >= 0)
        distance = np.abs(gaps[favourable])
        if self.options.near_threshold is not True:
            return pool.take(favourable[distance <= self.options.near_threshold])
        nearest = np.argsort(distance, kind="stable")[
            : max(FEWEST_ROWS, round(NEAREST_SHARE * len(favourable)))
        ]
        return pool.take(np.sort(favourable[nearest]))

    def _describe(self, key: Key, count: int, available: int) -> str:
        words, options, decision = self.context.words, self.options, self.context.spec.model.decision
        same = [
            f"{words.name(n)} is {words.value(n, value)}" for n, value in zip(options.same, key, strict=True)
        ]
        text = words.cases(count)
        if options.synthetic:
            text = words.count(count, f"made-up {words.one}", f"made-up {words.many}")
        if conditions := [*same, *self._phrases]:
            text += f" for which {join(conditions, 20)}"
        if options.near_threshold and decision:
            text += f"{', and' if conditions else ''} whose estimates came closest to the cut-off "
            text += f"while still giving the result “{decision.labels.favourable}”"
        if options.synthetic:
            return text
        origin = {
            "train": "those that the model learned from",
            "holdout": "those used to test the model",
            "file": "a list chosen for this comparison",
        }[self.source]
        return f"{text}, {'picked at random' if count < available else 'taken'} from {origin}"
