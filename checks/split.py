"""Are the held-out rows really held out?"""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from audit.contract import Check, Finding, Judgement, Keys, Looser, Plain, Record, Reference
from audit.words import join

LEVEL = 0.01  # every audit runs these tests, so false alarms must be rare
TIMES_NATURE = 2  # shuffling breaks weak links between columns, and so leaves too few repeats
Share = Annotated[float, Field(ge=0, le=1), Looser("higher")]
KindName = Literal["no_holdout", "duplicates", "entities", "time_order", "unrepresentative", "preprocessing"]


class Options(Keys):
    duplicates: Share = 0.01
    """Copies in a smaller share of the held-out rows move a score by less than its usual interval."""
    copied: Share = 0.5
    """With this share copied, the score mostly measures memory, and the audit fails."""
    early: Share = 0.01
    """A split is by time if no larger share of held-out rows predates the last training row."""
    distance: Share = 0.1
    """A column differs once the tables' shares of some range or levels are this far apart."""
    rows: Annotated[int, Field(ge=100), Looser("lower")] = 50_000
    """Columns are compared on a seeded sample of each table, which fixes a distance to about 0.01."""


class Overlap(Record):
    rows: int
    share: float
    """Of the held-out rows, by weight."""


class Duplicates(Overlap):
    shuffled: float
    """The share that repeats once the columns are shuffled apart, against which `p_value` tests."""
    by_nature: float
    """That share or, if larger, the one that rows which are nearly equal account for."""
    p_value: float
    same_table: bool


class Ids(Overlap):
    """Held-out rows with the id and the values of a training row. `shared` counts the id alone."""

    shared: int
    p_value: float


class Shift(Record):
    name: str
    distance: float
    p_value: float
    """After Holm's correction."""


class Compared(Record):
    rows: int
    train_rows: int | None = None
    duplicates: Duplicates | None = None
    ids: Ids | None = None
    entities: Overlap | None = None
    time: Overlap | None = None
    """Held-out rows that predate the last training row."""
    shifts: list[Shift] = []
    compared_rows: int | None = None
    compared_train_rows: int | None = None


class Kind(Record):
    kind: KindName
    label: str
    tested: bool
    found: bool | None
    detail: str
    """What was found, or what would enable the test."""


class Split(Compared):
    kinds: list[Kind]
    differing: list[str]


LABELS: dict[KindName, str] = {
    "no_holdout": "Tested on the training rows",
    "duplicates": "Rows on both sides",
    "entities": "Entities on both sides",
    "time_order": "Time order",
    "unrepresentative": "Held-out rows unlike training",
    "preprocessing": "Preparation fitted on held-out rows",
}
GIVE_TRAIN = "Name the training table under data.train."
GIVE_INPUTS = "List the model's columns under model.inputs."
ENABLED_BY: dict[KindName, str] = {
    "no_holdout": GIVE_INPUTS,
    "duplicates": GIVE_INPUTS,
    "entities": "Name a column of both tables under data.entity, if rows can share a person or account.",
    "time_order": "Name a column of both tables under data.time, if rows have different dates.",
    "preprocessing": "Tables cannot show it: review the code that scaled, filled or chose the columns.",
}


class SplitCheck(Check[Options, Split]):
    name = "split"
    title = "The split"
    question = "Are the held-out rows really held out?"
    audiences = ("developer", "manager")
    always = True

    def measure(self) -> Split:
        from audit.measurements.split import compare_tables

        train = self.subject.train
        if train is None:
            found = Compared(rows=len(self.subject.holdout))
        else:
            found = Compared(**compare_tables(self.subject, train, self.options.rows, self.seed))
        tested = {kind: (seen, detail) for kind, seen, detail in self._tested(found)}
        kinds = []
        for kind, label in LABELS.items():
            blocked = train is None and kind != "preprocessing"
            seen, detail = tested.get(kind) or (None, GIVE_TRAIN if blocked else ENABLED_BY[kind])
            kinds.append(Kind(kind=kind, label=label, tested=kind in tested, found=seen, detail=detail))
        return Split(**dict(found), kinds=kinds, differing=[shift.name for shift in self._differing(found)])

    def _copies(self, found: Compared) -> Literal["note", "review", "fail"] | None:
        """How grave the repeats are, beyond those that arise by nature."""
        same = found.duplicates
        if same is None or same.same_table:
            return "fail" if same else None
        excess = (same.share - same.by_nature) / max(1 - same.by_nature, 1e-9)
        unusual = same.share >= min(TIMES_NATURE * same.shuffled, 1) and same.p_value < LEVEL
        if not unusual or excess < 1e-9:
            return None
        return (
            "fail"
            if excess > self.options.copied
            else "review"
            if excess > self.options.duplicates
            else "note"
        )

    def _same_ids(self, found: Compared) -> bool:
        return found.ids is not None and found.ids.p_value < LEVEL

    def _by_time(self, found: Compared) -> bool:
        return found.time is not None and found.time.share <= self.options.early

    def _differing(self, found: Compared) -> list[Shift]:
        return [s for s in found.shifts if s.distance > self.options.distance and s.p_value < LEVEL]

    def _some(self, overlap: Overlap) -> str:
        """ "61 held-out flights (15%)"."""
        words = self.words
        counted = words.count(overlap.rows, f"held-out {words.one}", f"held-out {words.many}")
        return f"{counted} ({words.percent(overlap.share)})"

    def _tested(self, found: Compared) -> Iterator[tuple[KindName, bool, str]]:
        words = self.words
        if same := found.duplicates:
            copies, ids = self._copies(found), self._same_ids(found)
            whole = copies == "fail" or (
                ids and found.ids is not None and found.ids.share > self.options.copied
            )
            yield (
                "no_holdout",
                whole,
                f"The held-out table {'is' if whole else 'was not found to be'} largely a copy.",
            )
            detail = f"Equal to a training row: {self._some(same)}; by nature, about {words.percent(same.by_nature)}."
            if found.ids:
                detail += f" With the same id too: {words.count(found.ids.rows)}."
            yield "duplicates", bool(copies) or ids, detail
        if found.entities:
            yield "entities", found.entities.rows > 0, f"Also seen in training: {self._some(found.entities)}."
        if found.time:
            yield (
                "time_order",
                not self._by_time(found),
                f"Before the last training row: {self._some(found.time)}.",
            )
        if found.shifts:
            differing, top = self._differing(found), found.shifts[0]
            detail = (
                f"Columns that clearly differ: {words.count(len(differing))} of {words.count(len(found.shifts))}. "
                f"The largest gap is {words.number(100 * top.distance, 2)} points, in {words.name(top.name)}."
            )
            yield "unrepresentative", bool(differing), detail

    def judge(self, result: Split) -> Judgement:
        words = self.words
        raised = [*self._overlap_findings(result), *self._design_findings(result)]
        grave = [headline for headline, finding in raised if finding.severity != "note"]
        tested = [kind.label.lower() for kind in result.kinds[1:] if kind.tested]
        headline = grave[0] if grave else "The tests that could run found no serious fault in the split"
        if result.train_rows is None:
            text = plain = "Nothing: no training table was given."
        else:
            plain = f"The {words.cases(result.train_rows)} that the model is said to have learned from."
            text = (
                f"{words.count(result.train_rows, 'training row')}, against {words.count(result.rows)} held out. "
                "Repeats by nature are estimated from shuffled columns and from nearly equal rows. Columns are compared on "
                f"{words.count(result.compared_train_rows or 0)} and {words.count(result.compared_rows or 0)} "
                "labelled rows; one differs when the shares in some range or set of levels are over "
                f"{words.number(100 * self.options.distance)} points apart, at the {words.percent(LEVEL)} level "
                "after Holm's correction."
            )
        untested = [kind for kind in result.kinds if not kind.tested and kind.detail != GIVE_TRAIN]
        return Judgement(
            headline=headline,
            findings=[finding for _, finding in raised],
            reference=Reference(text=text, rows=result.train_rows or 0, table="train", seed=self.seed),
            limits=[
                "Whether the model was really fitted on this training table alone, or was tuned on the held-out "
                "rows. Near copies, which differ in any one value, are not counted."
            ],
            plain=Plain(
                headline=headline,
                summary=f"A test is fair only on {words.many} that the model never saw. "
                + (f"The audit looked at: {join(tested)}." if tested else "That could not be checked."),
                reference=plain,
                limits=[f"Whether the team also used the held-out {words.many} while building the model."],
            ),
            not_assessed=[
                *(
                    [f"Any comparison with the training rows. {GIVE_TRAIN}"]
                    if result.train_rows is None
                    else []
                ),
                *(f"{kind.label}. {kind.detail}" for kind in untested),
            ],
        )

    def _overlap_findings(self, result: Split) -> Iterator[tuple[str, Finding]]:
        """Each finding comes with the headline that it would give."""
        words, same, ids = self.words, result.duplicates, result.ids
        if result.train_rows is None:
            yield (
                "Nothing shows that the held-out rows were kept out of training",
                Finding(
                    code="holdout-unverified",
                    severity="review",
                    message=f"No training table was given, so nothing shows that the model never saw the "
                    f"{words.cases(result.rows)} it was tested on.",
                    action=GIVE_TRAIN,
                ),
            )
        action = "Remove the repeats, split again, refit and audit again."
        if ids and self._same_ids(result):
            yield (
                "The model was tested on rows that it learned from",
                Finding(
                    code="holdout-in-training",
                    severity="fail",
                    message=f"The training table holds {self._some(ids)}, with the same id and the same values. "
                    "The model is tested on what it learned from.",
                    action=action,
                ),
            )
            return
        if same and (severity := self._copies(result)):
            nature = f"where chance would explain about {words.percent(same.by_nature)}"
            yield (
                f"{words.percent(same.share)} of the held-out rows are also training rows",
                Finding(
                    code="holdout-in-training" if severity == "fail" else "duplicate-rows",
                    severity=severity,
                    message="The held-out table and the training table hold the very same rows."
                    if same.same_table
                    else f"The training table holds exact copies of {self._some(same)}, {nature}. "
                    "Copies can make the model look better than it is.",
                    action=action,
                ),
            )
        if ids and ids.shared > ids.rows:
            yield (
                "Some ids are in both tables",
                Finding(
                    code="ids-reused",
                    severity="note",
                    message=f"The training table uses the id of {words.cases(ids.shared - ids.rows)} held out, with "
                    "other values.",
                    action="If an id marks one person or account, name it under data.entity.",
                ),
            )

    def _design_findings(self, result: Split) -> Iterator[tuple[str, Finding]]:
        words, keys, by_time = self.words, self.spec.data, self._by_time(result)
        if result.entities and result.entities.rows:
            entity = words.name(str(keys.entity))
            yield (
                f"The same {entity} is on both sides of the split",
                Finding(
                    code="entity-overlap",
                    severity="note" if by_time else "review",
                    features=[str(keys.entity)],
                    message=f"For {self._some(result.entities)}, the same {entity} is also in the training table. "
                    "The results may not hold for new ones.",
                    action=f"If the model will meet new ones, keep each {entity} on one side of the split.",
                ),
            )
        if result.time and not by_time:
            yield (
                "The model learned from rows later than those it was tested on",
                Finding(
                    code="time-order",
                    severity="review",
                    features=[str(keys.time)],
                    message=f"The model learned from {words.many} dated later than {self._some(result.time)}. "
                    "In use it will know only the past, and may do worse.",
                    action="Train on the earlier rows and hold out the later ones.",
                ),
            )
        if differing := self._differing(result):
            yield (
                "The held-out rows differ from the training rows",
                Finding(
                    code="holdout-unlike-training",
                    severity="note" if by_time else "review",
                    features=result.differing,
                    message=f"The held-out {words.many} differ from the training ones in "
                    f"{words.names(result.differing, 3)}, by up to {words.number(100 * differing[0].distance, 2)} "
                    f"percentage points.{' That is common when they come later in time.' if by_time else ''}",
                    action=f"Check that the held-out {words.many} are like those that the model will meet.",
                ),
            )
