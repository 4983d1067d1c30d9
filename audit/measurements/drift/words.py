"""What the `drift` check says."""

from collections.abc import Iterator
from dataclasses import dataclass

from audit.contract import Finding, Judgement, Plain, Reference
from audit.measurements.drift.records import Change, ColumnShift, Drift, Options, Shifted
from audit.scans import FEWEST_JUDGED, LEVEL
from audit.words import Words, capital, plural

PLAIN_METRICS = {
    "mae": "Its average error",
    "roc_auc": "The share of pairs that it ranks the right way round",
    "accuracy": "The share that it gets right",
    "brier": "The error of its chances",
}


def accuracy_now(words: Words, result: Drift) -> str:
    """What the current rows say of how well the model does now."""
    if not (changes := result.performance):
        shifted = [column for column in result.columns if column.drifted]
        differs = f" {_differs(words, shifted)}" if shifted else ""
        return f"This audit cannot tell you: it could not test the model on recent outcomes.{differs}"
    change = next((change for change in changes if change.worse), changes[0])
    verdict = "does worse" if change.worse else "was not shown to do worse"
    rows = words.cases(result.labelled_rows)
    return f"On {rows} from the current data, the model {verdict}. {_went(words, change)}"


def _differs(words: Words, columns: list[ColumnShift]) -> str:
    return f"The current data differs in {words.names([column.name for column in columns], 3)}."


def _went(words: Words, change: Change) -> str:
    before, after = (
        words.percent(value, 1)
        if change.metric == "roc_auc"
        else words.metric(change.metric, value, [change.after])
        for value in (change.before, change.after)
    )
    return f"{PLAIN_METRICS[change.metric]} went from {before} to {after}."


@dataclass(frozen=True)
class Wording:
    words: Words
    result: Drift
    options: Options

    @property
    def drifted(self) -> list[ColumnShift]:
        return [column for column in self.result.columns if column.drifted]

    @property
    def matters(self) -> bool:
        """Whether the model may rely on what drifted. Where no inputs are named, any column may be one."""
        if self.result.drifted_reliance is not None:
            return bool(self.drifted) and self.result.drifted_reliance >= self.options.min_reliance
        return any(column.input or not self.words.about.inputs for column in self.drifted)

    def judgement(self, seed: int) -> Judgement:
        words, result, tables = self.words, self.result, self.words.about.tables
        findings, headline = list(self._findings()), self._headline()

        def counted(rows: int, role: str, noun: str) -> str:
            return words.count(rows, noun) + (
                f" (a random sample of {words.count(tables[role].rows)})" if rows < tables[role].rows else ""
            )

        limits = ["Why the data changed, or a change that shows only in several columns together."]
        if result.columns and not any(column.distance for column in result.columns):
            limits.append("Whether the current rows are new: every column matches the audited rows exactly.")
        if result.detectable > self.options.min_distance:
            limits.append(
                f"Smaller shifts: with so few separate {words.many}, one under about "
                f"{words.number(100 * result.detectable, 2)} percentage points is likely to be missed."
            )
        if not result.performance:
            limits.append(
                "Whether the model is still as accurate. It can get worse while its inputs look the same."
            )
        elif result.labelled_rows < result.current_rows:
            unknown = words.cases(result.current_rows - result.labelled_rows)
            limits.append(f"How well it does for the {unknown} whose outcome is not yet known.")
        return Judgement(
            headline=headline,
            findings=findings,
            reference=Reference(
                text=f"{counted(result.current_rows, 'current', 'current row')} against "
                f"{counted(result.rows, 'holdout', 'held-out row')}. "
                "A distance is the largest gap in the share of rows under some value, or in some set of "
                "levels. It counts from "
                f"{words.number(100 * self.options.min_distance)} points"
                + f" (or when a class is {words.number(self.options.min_ratio)} times commoner)"
                * self._has_classes
                + (
                    f", and a rise in errors from {words.percent(self.options.min_loss)}"
                    if result.performance
                    else ""
                )
                + f", when beyond chance ({words.percent(LEVEL)}, by Holm's method)."
                + (
                    " The current table has no weights, so neither table is weighted here."
                    if words.about.weight and not result.weighted
                    else ""
                ),
                rows=result.current_rows,
                table="current",
                seed=seed,
            ),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary=self._summary(findings),
                reference=f"{words.cases(result.current_rows)} from the current data, against "
                f"{words.count(result.rows)} set aside for testing.",
                limits=limits,
            ),
            not_assessed=list(self._not_assessed()),
        )

    def _summary(self, findings: list[Finding]) -> str:
        """The evidence for the headline, without saying it again, and for the shifts that are drawn."""
        if not findings:
            return "Any differences found are small, or could be chance."
        first = findings[0]
        told = first.message.removeprefix(f"{self._headline()}.").strip()
        if first.code == "drift-performance":
            outcomes = [finding.message for finding in findings if finding.code == "drift-outcomes"]
            return " ".join([told, *([self._differs] if self.drifted else outcomes)])
        named = first.code == "drift-inputs" and self.matters
        return (told.removeprefix(self._differs).strip() if named else told) or first.message

    @property
    def _differs(self) -> str:
        return _differs(self.words, self.drifted)

    def _headline(self) -> str:
        result, names = self.result, self.words.names([column.name for column in self.drifted], 2)
        if any(change.worse for change in result.performance):
            return "The model does worse on the current data"
        if self.matters:
            return f"The current data has shifted in {names}"
        if result.prediction and result.prediction.drifted:
            return "The model's predictions have shifted"
        if result.outcome and result.outcome.drifted:
            return "The outcomes have shifted"
        if self.drifted:
            return f"The current data has shifted in {names}, but hardly in what the model relies on"
        return (
            f"There are too few separate {self.words.many} to rule out a shift"
            if self._too_few
            else "No shift was shown in the current data"
        )

    @property
    def _has_classes(self) -> bool:
        outcome, prediction = self.result.outcome, self.result.prediction
        chosen = self.words.about.task == "multiclass" or self.words.about.output == "label"
        return bool(self.words.about.classes and (outcome or (prediction and chosen)))

    @property
    def _too_few(self) -> bool:
        return round(self.result.independent_rows) < FEWEST_JUDGED

    def _moved(self, subject: str, shift: Shifted) -> str:
        words, move = self.words, shift.move
        if move is None:
            return ""
        return (
            f" {capital(subject)} is {move.what} for {words.percent(move.after)} of current {words.many}, "
            f"against {words.percent(move.before)} of the audited ones."
        )

    def _findings(self) -> Iterator[Finding]:
        words, result = self.words, self.result
        if worse := [change for change in result.performance if change.worse]:
            yield Finding(
                code="drift-performance",
                severity="review",
                message=f"The model does worse on the current data. {_went(words, worse[0])}",
                action="Quote the current figures, and refit or recalibrate on recent rows.",
            )
        if names := [column.name for column in self.drifted]:
            share = result.drifted_reliance
            weight = (
                ""
                if share is None
                else f" {plural(names, 'It carries', 'Together they carry')} {words.percent(min(share, 1))} "
                f"of what the model relies on."
            )
            yield Finding(
                code="drift-inputs",
                severity="review" if self.matters else "note",
                features=names,
                message=f"{self._differs}{weight}{self._moved(words.name(names[0]), self.drifted[0])}",
                action="Find out whether the world changed, or only the records."
                + ("" if result.performance else " Test on recent outcomes."),
            )
        if (shift := result.prediction) and shift.drifted:
            subject = (
                "its first choice"
                if shift.name == "first_choice"
                else f"its {words.scale()}"
                if words.about.classes
                else "its estimate"
            )
            yield Finding(
                code="drift-predictions",
                severity="review",
                message=f"The model's predictions have shifted.{self._moved(subject, shift)}",
                action="Check that thresholds and plans built on its predictions still hold.",
            )
        if (shift := result.outcome) and shift.drifted:
            yield Finding(
                code="drift-outcomes",
                severity="note",
                prominent=True,
                message=f"The outcomes have shifted.{self._moved(words.name(shift.name), shift)}",
                action="Check that the audited rows still stand for those in use.",
            )
        if self._too_few:
            yield Finding(
                code="drift-unclear",
                severity="review",
                message=f"One table amounts to only {words.count(round(result.independent_rows))} separate "
                f"{words.many}, so even a large shift could be missed.",
                action="Compare tables with more entities, or with more even weights.",
            )

    def _not_assessed(self) -> Iterator[str]:
        result = self.result
        if result.prediction is None:
            yield "Predictions and performance on the current rows: add the column of scores to that table."
        elif not result.performance:
            yield (
                f"How well it does on the current data. Add the outcomes of at least {FEWEST_JUDGED} "
                f"{self.words.many}, not all the same."
            )
        if not result.columns:
            yield "Drift in the inputs: list them under model.inputs."
        elif result.weighted_distance is None:
            yield "Which shifts matter most: it is not known what the model relies on, so every input counts."
