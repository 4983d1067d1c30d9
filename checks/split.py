"""Was the test fair?"""

from collections.abc import Iterator

from audit.contract import Check, Finding, Judgement, Plain, Reference
from audit.measurements.split.faults import GIVE_TRAIN, LEVEL, UNTESTABLE, Faults
from audit.measurements.split.records import Compared, KindName, Options, Split
from audit.results import RANK
from audit.words import join

LOOKED_FOR: dict[KindName, str] = {
    "duplicates": "copies of what it learned from",
    "entities": "the same people or accounts on both sides",
    "time_order": "learning from later dates",
    "unrepresentative": "differences between the two sets",
}


class SplitCheck(Check[Options, Split]):
    name = "split"
    title = "The split"
    question = "Was the test fair?"
    audiences = ("developer", "manager")
    always = True

    def measure(self) -> Split:
        from audit.measurements.split.measure import compare_tables

        train = self.subject.train
        if train is None:
            found = Compared(rows=len(self.subject.holdout))
        else:
            found = Compared(**compare_tables(self.subject, train, self.options.rows, self.seed))
        faults = Faults(found, self.options, self.words)
        kinds = faults.kinds(self.spec.record.leakage)
        return Split(**dict(found), kinds=kinds, differing=[shift.name for shift in faults.differing])

    def judge(self, result: Split) -> Judgement:
        words, faults = self.words, Faults(result, self.options, self.words)
        raised = [*self._overlap_findings(faults), *self._design_findings(faults)]
        raised.sort(key=lambda item: -RANK[item[1].severity])
        grave = [headline for headline, finding in raised if finding.severity != "note"]
        tested = [LOOKED_FOR[kind.kind] for kind in result.kinds if kind.tested and kind.kind in LOOKED_FOR]
        headline = grave[0] if grave else "The tests that could run found no serious fault in the split"
        plain = "Nothing: no training table was given."
        if result.train_rows is not None:
            plain = f"The {words.cases(result.train_rows)} that the model is said to have learned from."
        return Judgement(
            headline=headline,
            findings=[finding for _, finding in raised],
            reference=Reference(
                text=plain if result.train_rows is None else self._reference(result, result.train_rows),
                rows=result.train_rows or 0,
                table="train",
                seed=self.seed,
            ),
            limits=[
                "Whether the model was really fitted on this training table alone, or was tuned on the "
                "held-out rows. Near copies are not counted, nor shifts that no single column shows."
            ],
            plain=Plain(
                headline=grave[0] if grave else "No sign was found that the test was unfair",
                summary=f"A test is fair only on {words.many} that the model never saw. "
                + (f"The audit looked for {join(tested)}." if tested else "That could not be checked."),
                reference=plain,
                limits=[f"Whether the team also used the held-out {words.many} while building the model."],
            ),
            not_assessed=list(self._not_assessed(result)),
        )

    def _reference(self, result: Split, train_rows: int) -> str:
        words, sizes = self.words, (result.compared_train_rows or 0, result.compared_rows or 0)
        text = f"All {words.count(train_rows, 'training row')}, against {words.count(result.rows)} held out."
        if result.duplicates and result.duplicates.rows:
            text += " Repeats by chance are estimated from shuffled columns and from nearly equal rows."
        if sizes != (train_rows, result.rows):
            text += f" Columns are compared on a sample of {join(map(words.count, sizes))} rows."
        return (
            f"{text} A column differs when the shares in some range or set of levels are over "
            f"{words.number(100 * self.options.distance)} points apart"
            + f" (or a class is {words.number(self.options.ratio)} times commoner)" * bool(result.classes)
            + f", at the {words.percent(LEVEL)} level after Holm's correction."
        )

    def _not_assessed(self, result: Split) -> Iterator[str]:
        if result.train_rows is None:
            yield f"Any comparison with the training rows. {GIVE_TRAIN}"
        untested = [kind for kind in result.kinds if not kind.tested and kind.detail != GIVE_TRAIN]
        yield from (f"{kind.label}? {kind.detail}" for kind in untested if kind.kind not in UNTESTABLE)
        steps = {"preprocessing": "prepare the data", "feature_selection": "choose the inputs"}
        if unsaid := [steps[kind.kind] for kind in untested if kind.kind in steps and not kind.attested]:
            either = join(unsaid, last="or")
            yield f"Whether held-out rows helped to {either}: the owner can say under record.leakage."

    def _overlap_findings(self, faults: Faults) -> Iterator[tuple[str, Finding]]:
        """Each finding comes with the headline that it would give."""
        words, result = self.words, faults.found
        same, ids = result.duplicates, result.ids
        if result.train_rows is None:
            yield (
                "Nothing shows that the held-out rows were kept out of training",
                Finding(
                    code="holdout-unverified",
                    severity="review",
                    message=f"No training table was given, so nothing shows that the model never saw the "
                    f"{words.cases(result.rows)} it was tested on.",
                    action="Have the team supply the table that it learned from (data.train in the spec).",
                ),
            )
        action = "Remove the repeats, split again, refit and audit again."
        by_id = faults.same_ids if faults.same_ids == "fail" or faults.copies != "fail" else None
        if ids and by_id:
            yield (
                "The model was tested on rows that it learned from",
                Finding(
                    code="holdout-in-training" if by_id == "fail" else "duplicate-rows",
                    severity=by_id,
                    message=f"The training table holds {faults.some(ids)}, with the same id and the same "
                    "values. The model is tested on what it learned from.",
                    action=action,
                ),
            )
        elif same and (severity := faults.copies):
            nature = "where chance would explain " + (
                f"about {words.percent(same.by_nature)}" if same.by_nature >= 0.001 else "almost none"
            )
            yield (
                f"{words.percent(same.share)} of the held-out rows are also training rows",
                Finding(
                    code="holdout-in-training" if severity == "fail" else "duplicate-rows",
                    severity=severity,
                    message="The held-out table and the training table hold the very same rows."
                    if same.same_table
                    else f"The training table holds exact copies of {faults.some(same)}, {nature}. "
                    "Copies can make the model look better than it is.",
                    action=action,
                ),
            )
        if ids and ids.shared > ids.rows and not by_id:
            yield (
                "Some ids are in both tables",
                Finding(
                    code="ids-reused",
                    severity="note",
                    message=f"The training table uses the id of {words.cases(ids.shared - ids.rows)} held "
                    "out, with other values.",
                    action="If an id marks one person or account, name it under data.entity.",
                ),
            )

    def _design_findings(self, faults: Faults) -> Iterator[tuple[str, Finding]]:
        words, keys, result, by_time = self.words, self.spec.data, faults.found, faults.by_time
        if result.entities and result.entities.rows:
            entity = words.name(str(keys.entity))
            yield (
                f"The same {entity} is on both sides of the split",
                Finding(
                    code="entity-overlap",
                    severity="note" if by_time else "review",
                    features=[str(keys.entity)],
                    message=f"For {faults.some(result.entities)}, the same {entity} is also in the training "
                    "table. The results may not hold for new ones.",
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
                    message=f"The model learned from {words.many} dated later than "
                    f"{faults.some(result.time)}. In use it will know only the past, and may do worse.",
                    action="Train on the earlier rows and hold out the later ones.",
                ),
            )
        if differing := faults.differing:
            names = [shift.name for shift in differing]
            yield (
                "The held-out rows differ from the training rows",
                Finding(
                    code="holdout-unlike-training",
                    severity="note" if by_time else "review",
                    features=names,
                    message=f"The held-out {words.many} differ from the training ones in "
                    f"{words.names(names, 3)}, by up to {words.number(100 * differing[0].distance, 2)} "
                    f"percentage points.{' That is common when they come later in time.' if by_time else ''}",
                    action=f"Check that the held-out {words.many} are like those that the model will meet.",
                ),
            )
