"""The rows that a case is compared with, and the words that say who they are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.context import Context
from audit.errors import InputError
from audit.measurements.conditions import matching, plain_value
from audit.spec.background import Background
from audit.stats.weighted import effective_rows, quantiles
from audit.subject.rows import Rows, rows_of
from audit.words import join

FEWEST_ROWS = 20  # an average of fewer could reveal something about one of them
NEAREST_SHARE = 0.1
OTHER_ROWS = 500  # of the background that only tests the reasons
_OTHER_POOL = 5_000
WIDEN = "Widen the background, or set synthetic: true if its rows are made up."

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
        self._members = self.by_key(self._pool.frame) if options.same else {}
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

    def by_key(self, frame: pd.DataFrame) -> dict[Key, Ints]:
        """The positions of the rows that have each key, in order."""
        if not self.options.same:
            return {(): np.arange(len(frame))}
        groups = frame.groupby(list(self.options.same), dropna=False, sort=False).ngroup().to_numpy()
        members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])
        return dict(zip(self.keys(frame.iloc[[rows[0] for rows in members]]), members, strict=True))

    def comparison(self, key: Key) -> Comparison:
        """The same rows for the same key, whichever cases are explained."""
        if key not in self._made:
            pool = self._pool.take(self._members.get(key, np.arange(0))) if key else self._pool
            pool = self._near_threshold(pool) if self.options.near_threshold and len(pool) else pool
            rows = pool.sample(self.options.rows, self.context.seed("background"))
            self._made[key] = Comparison(rows, self._describe(key, len(rows), len(pool)))
        return self._made[key]

    def shortage(self, key: Key) -> str | None:
        """Why a case with this key can have no letter, if it cannot."""
        return self._shortage(self.comparison(key).rows)

    def other(self, chosen: Background | None) -> Comparison | None:
        """A fair but different choice of rows, to see whether a case's reasons depend on the choice.

        Unless one is chosen: everyone, where the background is narrower than that. Otherwise those
        just on the favourable side of the decision, or without one the middle half of the estimates.
        """
        options, seed = self.options, self.context.seed("other background")
        if chosen:
            place = self.context.source.place("checks", "local_shap", "other_background")
            own = Backgrounds(self.context, chosen, place)
            if shortage := own.shortage(()):
                raise InputError(place, f"It is too small: {shortage}.", WIDEN)
            return own.comparison(())
        if options.file or options.same or options.where or options.near_threshold:
            everyone = Background.model_validate({"from": options.from_, "rows": OTHER_ROWS})
            wider = Backgrounds(self.context, everyone, self.place)
            return None if wider.shortage(()) else wider.comparison(())
        pool = self._pool.sample(_OTHER_POOL, seed)
        if self.context.spec.model.decision:
            rows, which = self._near_threshold(pool), "just on the favourable side of the cut-off"
        else:
            estimates = self._estimates(pool)
            low, high = quantiles(estimates, [0.25, 0.75], pool.weights)
            rows, which = (
                pool.take((low <= estimates) & (estimates <= high)),
                "in the middle half of the estimates",
            )
        if len(rows) == len(pool) or self._shortage(rows := rows.sample(OTHER_ROWS, seed)):
            return None
        return Comparison(rows, f"{self.context.words.cases(len(rows))} {which}")

    def _estimates(self, rows: Rows) -> Floats:
        subject = self.context.subject
        return subject.require_model().predict(rows.frame)[:, subject.positive]

    def _shortage(self, rows: Rows) -> str | None:
        size = int(effective_rows(rows.weights_or_ones) + 1e-9)
        if size >= (1 if self.options.synthetic else FEWEST_ROWS):
            return None
        if not len(rows):
            return "its background is empty"
        weighted = ", once weighted" if size < len(rows) else ""
        has = self.context.words.count(size, "row")
        return f"its background has {has}{weighted}, and a letter needs {FEWEST_ROWS}"

    def _near_threshold(self, pool: Rows) -> Rows:
        decision = self.context.spec.model.decision
        assert decision is not None
        gaps = self._estimates(pool) - decision.threshold
        favourable = np.flatnonzero(gaps < 0 if decision.adverse == "above" else gaps >= 0)
        distance = np.abs(gaps[favourable])
        if not isinstance(self.options.near_threshold, bool):
            return pool.take(favourable[distance <= self.options.near_threshold])
        nearest = np.argsort(distance, kind="stable")[
            : max(FEWEST_ROWS, round(NEAREST_SHARE * len(favourable)))
        ]
        return pool.take(np.sort(favourable[nearest]))

    def describe_all(self) -> str:
        """Every case's background at once, with no case's values."""
        if not self.options.same:
            return self.comparison(()).description
        most = max(len(comparison.rows) for comparison in self._made.values())
        sampled = any(len(rows) > self.options.rows for rows in self._members.values())
        return f"For each case, up to {self._describe(None, most, most + sampled)}"

    def _describe(self, key: Key | None, count: int, available: int) -> str:
        words, options, decision = self.context.words, self.options, self.context.spec.model.decision
        same = [
            f"{words.name(name)} is {'the same' if key is None else words.value(name, key[at])}"
            for at, name in enumerate(options.same)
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
        weighted = ", each counted by its weight" if self._pool.weights is not None else ""
        return f"{text}, {'picked at random' if count < available else 'taken'} from {origin}{weighted}"
