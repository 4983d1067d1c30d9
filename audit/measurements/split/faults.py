"""Which faults the comparison of two tables shows, kind by kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from audit.measurements.split.records import Compared, Kind, KindName, Options, Overlap, Shift
from audit.spec.governance import Statements
from audit.words import Words

LEVEL = 0.01  # every audit runs these tests, so false alarms must be rare
TIMES_NATURE = 2  # shuffling breaks weak links between columns, and so leaves too few repeats

LABELS: dict[KindName, str] = {
    "no_holdout": "Tested on the training rows",
    "duplicates": "Rows on both sides",
    "entities": "Entities on both sides",
    "time_order": "Out of time order",
    "unrepresentative": "Unlike the training rows",
    "preprocessing": "Preparation saw held-out rows",
    "feature_selection": "Inputs chosen on held-out rows",
}
GIVE_TRAIN = "Name the training table under data.train."
GIVE_INPUTS = "List the model's columns under model.inputs."
UNTESTABLE: dict[KindName, str] = {
    "preprocessing": "Only the owner can say: record.leakage.preprocessing.",
    "feature_selection": "Only the owner can say: record.leakage.feature_selection.",
}
ENABLED_BY: dict[KindName, str] = {
    "no_holdout": GIVE_INPUTS,
    "duplicates": GIVE_INPUTS,
    "entities": "Name data.entity, if rows can share a person or account.",
    "time_order": "Name data.time, if rows have different dates.",
    "unrepresentative": GIVE_INPUTS,
}


@dataclass(frozen=True)
class Faults:
    found: Compared
    options: Options
    words: Words

    @property
    def copies(self) -> Literal["note", "review", "fail"] | None:
        """How grave the repeats are, beyond those that arise by nature."""
        same = self.found.duplicates
        if same is None or same.same_table:
            return "fail" if same else None
        excess = (same.share - same.by_nature) / max(1 - same.by_nature, 1e-9)
        unusual = same.share >= min(TIMES_NATURE * same.shuffled, 1) and same.p_value < LEVEL
        if not unusual or excess < 1e-9:
            return None
        if excess > self.options.copied:
            return "fail"
        return "review" if excess > self.options.duplicates else "note"

    @property
    def same_ids(self) -> Literal["review", "fail"] | None:
        """The same id with the same values is no coincidence, however seldom it occurs."""
        ids = self.found.ids
        if ids is None or ids.p_value >= LEVEL:
            return None
        return "fail" if ids.share > self.options.duplicates else "review"

    @property
    def by_time(self) -> bool:
        return self.found.time is not None and self.found.time.share <= self.options.early

    @property
    def differing(self) -> list[Shift]:
        classes, target = self.found.classes, self.words.about.target
        low, high = sorted([classes.train, classes.holdout]) if classes else (1, 1)
        return [
            shift
            for shift in self.found.shifts
            if shift.p_value < LEVEL
            and (
                shift.distance > self.options.distance
                or (shift.name == target and high >= self.options.ratio * low)
            )
        ]

    def some(self, overlap: Overlap) -> str:
        """Such as "61 held-out flights (15%)"."""
        words = self.words
        counted = words.count(overlap.rows, f"held-out {words.one}", f"held-out {words.many}")
        return f"{counted} ({words.percent(overlap.share)})"

    def kinds(self, stated: Statements) -> list[Kind]:
        """Each kind of fault as tested, attested by the owner, or neither."""
        tested = {kind: (seen, detail) for kind, seen, detail in self._tested()}
        attested = stated.model_dump() | {"no_holdout": stated.test_set}
        remedies = ENABLED_BY if self.found.train_rows is not None else dict.fromkeys(ENABLED_BY, GIVE_TRAIN)
        kinds = []
        for kind, label in LABELS.items():
            seen, detail = tested.get(kind) or (None, (remedies | UNTESTABLE)[kind])
            kinds.append(
                Kind(
                    kind=kind,
                    label=label,
                    tested=kind in tested,
                    found=seen,
                    detail=detail,
                    attested=attested.get(kind),
                )
            )
        return kinds

    def _tested(self) -> Iterator[tuple[KindName, bool, str]]:
        words, found, same, ids = self.words, self.found, self.found.duplicates, self.found.ids
        if same or ids:
            whole = self.copies == "fail" or bool(ids and self.same_ids and ids.share > self.options.copied)
            yield (
                "no_holdout",
                whole,
                f"The held-out table {'is' if whole else 'was not found to be'} largely a copy.",
            )
            yield "duplicates", bool(self.copies or self.same_ids), self._repeats()
        if found.entities:
            yield "entities", found.entities.rows > 0, f"Also seen in training: {self.some(found.entities)}."
        if found.time:
            yield "time_order", not self.by_time, f"Before the last training row: {self.some(found.time)}."
        if found.shifts:
            top = found.shifts[0]
            detail = (
                f"Clearly unlike: {words.count(len(self.differing))} of "
                f"{words.count(len(found.shifts), 'column')}. Largest gap: "
                f"{words.number(100 * top.distance, 2)} points, in {words.name(top.name)}."
            )
            yield "unrepresentative", bool(self.differing), detail

    def _repeats(self) -> str:
        words, same, ids = self.words, self.found.duplicates, self.found.ids
        parts = []
        if same and same.rows:
            nature = words.percent(same.by_nature)
            parts.append(f"Equal to a training row: {self.some(same)}; by chance, about {nature}.")
        elif same:
            parts.append("No held-out row equals a training row.")
        if ids and (ids.rows or not same):
            parts.append(f"With a training row's id and values: {words.count(ids.rows)}.")
        return " ".join(parts)
