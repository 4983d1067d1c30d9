"""Does the model use something that is not known at the moment of prediction?"""

from collections.abc import Iterator

from audit.checks.permutation import Reliance
from audit.contract import Check, Finding, InputError, Judgement, NotAssessed, Plain, Reference
from audit.errors import suggest
from audit.measurements.leakage.records import Leakage, Options, Sign, Suspicion, closest
from audit.words import capital, plural

MOST_FINDINGS = 3  # further suspicions share one finding


class LeakageCheck(Check[Options, Leakage]):
    name = "leakage"
    title = "Leakage"
    question = "Does it use something not known at prediction time?"
    audiences = ("developer", "manager")
    always = True
    needs = ("permutation",)

    def prepare(self) -> None:
        inputs = self.subject.features
        for position, name in enumerate(self.options.suspects):
            if name not in inputs:
                remedy = suggest(name, inputs) if inputs else "List its columns under model.inputs."
                raise InputError(
                    self.place("suspects", position), f"The model has no input '{name}'.", remedy
                )

    def measure(self) -> Leakage:
        from audit.measurements.leakage.measure import Inquiry

        if not self.subject.features:
            raise NotAssessed(
                "The spec does not say which columns the model reads.", "List them under model.inputs."
            )
        reliance = self.context.result("permutation", Reliance)
        return Inquiry(self.context, self.options, reliance.importances if reliance else [], self.seed).run()

    def judge(self, result: Leakage) -> Judgement:
        words, headline = self.words, self._headline(result)
        skill = "2·AUC − 1" if self.subject.classes else "R²"
        source = "held-out" if result.rows == result.held_out_rows else "held-out and training"
        drawn = "a random " * (result.rows == self.options.rows)
        text = (
            f"The timing that the spec declares. Skill alone is {skill} from that one column (0 is a "
            f"constant, 1 is perfect), on {drawn}{words.count(result.rows)} {source} rows."
            if result.enough
            else "The timing that the spec declares."
        )
        limits = [
            "Whether a column is really known in time: that is the owner's word. A sign is no proof of a "
            "leak, and a weak or widely spread leak shows no sign."
        ]
        if score := next((removal.score for removal in result.removals if removal.score), None):
            text += (
                f" Each refit is set beside the same refit on all columns: {words.count(score.train_rows)} "
                f"training rows, scored on {words.count(score.rows)} held out. Intervals are 95%, and leave "
                "out the luck of fitting."
            )
            if score.stand_in:
                limits.append(
                    "What this model would score without a column: the refits are of a stand-in. "
                    + score.stand_in
                )
        timed = sum(row.timing is not None for row in result.columns)
        return Judgement(
            headline=headline,
            findings=[*self._declared(result), *self._suspected(result), *self._others(result)],
            reference=Reference(text=text, rows=result.rows, seed=self.seed),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary="A model that is tested with information from after the event looks better than it "
                f"will be in use. The team stated the timing of {words.count(timed) if timed else 'none'} of "
                f"its {words.count(len(result.columns), 'input')}.",
                reference=f"The team's word on timing, and how closely each input follows the outcome in "
                f"{words.cases(result.rows)}."
                if result.enough
                else "The team's word on timing.",
                limits=[
                    "Whether the stated timing is true. Only someone who knows the records can confirm it."
                ],
            ),
            not_assessed=list(self._not_assessed(result)),
        )

    def _not_assessed(self, result: Leakage) -> Iterator[str]:
        if result.columns[0].reliance is None:
            yield "Which of its inputs the model really uses. It needs the model, and the check of reliance."
        if not result.enough:
            rare = ", with 10 outside the commonest class" if self.subject.classes else ""
            yield f"Signs of a leak: too few rows have an outcome to rule out luck. Give at least 50{rare}."
        for reason in dict.fromkeys(removal.reason for removal in result.removals if removal.reason):
            names = [
                name for removal in result.removals if removal.reason == reason for name in removal.features
            ]
            yield f"The score without {self.words.names(dict.fromkeys(names), 3)}. {reason}"

    def _headline(self, result: Leakage) -> str:
        def named(judgement: str) -> str:
            return self.words.names((row.name for row in result.columns if row.judgement == judgement), 2)

        if leaks := named("leak"):
            return f"The model uses {leaks}, known only after the moment of prediction"
        if suspects := named("suspect"):
            return f"{suspects} may give away the outcome"
        if cleared := named("cleared"):
            return f"A leak through {cleared} is ruled out only by the owner's word on timing"
        if result.untimed:
            return "The timing of inputs that the model relies on is not stated"
        if result.enough and not result.easy:
            return "No input is declared to come too late, and no sign of a leak was found"
        return "No input that the model uses is declared to come too late"

    def _cost(self, result: Leakage, columns: list[str]) -> str:
        """What the refit without these columns scored, as a sentence to append."""
        removal = closest(result.removals, columns)
        if removal is None or (score := removal.score) is None:
            return ""
        words = self.words
        model = "a stand-in model" if score.stand_in else "the model"
        what = plural(columns, "it", "them") + (
            " and related inputs" if len(removal.removed) > len(columns) else ""
        )
        if score.low <= 0 <= score.high:
            open_ = {row.name for row in result.columns if row.judgement in ("leak", "suspect")}
            masked = ", but other doubtful inputs stayed in" if open_ - set(removal.removed) else ""
            return f" Rebuilt without {what}, {model} was not shown to do worse{masked}."
        # A refit's own level differs from the audited model's, so only the change is quoted here.
        rebuilt = f" Rebuilt without {what}, {model}"
        if score.metric == "rmse":
            size = words.amount(abs(score.change), digits=2)
            return (
                f"{rebuilt} has errors {'larger' if score.change > 0 else 'smaller'} by {size}, on a measure "
                "that counts large misses extra."
            )
        return (
            f"{rebuilt} ranks {'fewer' if score.change < 0 else 'more'} pairs the right way round, by "
            f"{words.number(100 * abs(score.change), 2)} percentage points."
        )

    def _declared(self, result: Leakage) -> Iterator[Finding]:
        for judgement in ("leak", "suspect"):
            columns = [
                row.name for row in result.columns if (row.timing, row.judgement) == ("after", judgement)
            ]
            if not columns:
                continue
            names, them = self.words.names(columns, 3), plural(columns, "it", "them")
            when = f"which {plural(columns, 'is', 'are')} known only after the moment of prediction"
            if judgement == "leak":
                yield Finding(
                    code="leak-declared",
                    severity="fail",
                    features=columns,
                    message=f"The model uses {names}, {when}.{self._cost(result, columns)}",
                    action=f"Remove {them}, refit and audit again.",
                )
            else:
                yield Finding(
                    code="leak-suspected",
                    severity="review",
                    features=columns,
                    message=f"The model may use {names}, {when}. Whether it does could not be tested.",
                    action=f"Remove {them} from the inputs, refit and audit again.",
                )

    def _sign(self, sign: Sign) -> str:
        words, columns = self.words, sign.features
        names, share, target = (
            words.names(columns, 3),
            words.percent(sign.value or 0),
            words.name(self.spec.data.target),
        )
        level = "" if sign.level is None else words.outcome(self.subject.about.classes[sign.level])
        covered = f"{share} of {words.many} with {level}"
        scale = f"{words.number(sign.value or 0, decimals=2)} on a scale of 0 to 1"
        return {
            "alone": f"{names} alone nearly reproduces {target} ({scale})",
            "sum": f"simple arithmetic on {names} nearly reproduces {target} ({scale})",
            "together": f"{names} together nearly reproduce {target} ({scale})",
            "gaps": f"the mere presence or absence of {names} predicts {target} ({scale})",
            "gaps_imply": f"the mere presence or absence of {names} gives away {covered}",
            "flags": f"{names} {plural(columns, 'gives', 'give')} away {covered}",
            "dominant": f"{names} {plural(columns, 'carries', 'carry')} {share} of what the model relies on",
            "outstanding": f"{names} alone predicts {target} far better than any other input ({scale})",
            "echo": f"{names} behaves like a blurred copy of {target} ({scale})",
            "identifier": f"the model uses {names}, which looks like a row number or an id",
        }[sign.kind]

    def _suspicion(self, result: Leakage, suspicion: Suspicion) -> Finding:
        columns = suspicion.features
        sign = max(suspicion.signs, key=lambda sign: len(sign.features) if sign.kind != "dominant" else 0)
        message, it = f"{capital(self._sign(sign))}.", plural(columns, "it is", "they are")
        if suspicion.cleared:
            message += f" The owner states that {it} known in time."
        elif unnamed := [name for name in columns if name not in sign.features]:
            message += f" {self.words.names(unnamed, 2)} may also be involved."
        action = f"Find out when {it} recorded. If after the moment of prediction, remove and refit"
        if suspicion.cleared:
            action = f"Have someone who knows the records confirm that {it} known in time"
        elif sign.kind == "identifier":
            action = "Remove it and refit, unless it is a real measurement"
        elif self.options.timing_clears and not suspicion.reproduces:
            action += "; if before, declare “available: before” for the column"
        return Finding(
            code="leak-suspected",
            severity="note" if suspicion.cleared else "review",
            prominent=suspicion.cleared,
            features=columns,
            message=message + self._cost(result, columns),
            action=f"{action}.",
        )

    def _suspected(self, result: Leakage) -> Iterator[Finding]:
        shown = len(result.suspicions) if len(result.suspicions) <= MOST_FINDINGS else MOST_FINDINGS - 1
        yield from (self._suspicion(result, suspicion) for suspicion in result.suspicions[:shown])
        if rest := result.suspicions[shown:]:
            columns = list(dict.fromkeys(name for suspicion in rest for name in suspicion.features))
            cleared = all(suspicion.cleared for suspicion in rest)
            yield Finding(
                code="leak-suspected",
                severity="note" if cleared else "review",
                prominent=cleared,
                features=columns,
                message=f"{self.words.names(columns, 4)} also show signs of giving away the outcome.",
                action="Find out when each is recorded, and remove those that come too late.",
            )

    def _others(self, result: Leakage) -> Iterator[Finding]:
        words = self.words
        if result.untimed:
            yield Finding(
                code="timing-undeclared",
                severity="review",
                features=result.untimed,
                message=f"Nobody has stated whether {words.names(result.untimed, 3)} "
                f"{plural(result.untimed, 'is', 'are')} known at the moment of prediction.",
                action="Have the owner say when each is known (“available: before” or “after” in the spec).",
            )
        if idle := [row.name for row in result.columns if row.timing == "after" and row.used is False]:
            yield Finding(
                code="late-input-unused",
                severity="note",
                features=idle,
                message=f"The model is given {words.names(idle, 3)}, known only after the moment of "
                "prediction, but no prediction was seen to depend on that.",
                action="Remove late columns from the inputs, so that no later refit picks them up.",
            )
        if result.easy:
            yield Finding(
                code="many-strong-inputs",
                severity="note",
                prominent=True,
                features=result.easy,
                message=f"{words.names(result.easy, 3)} each predict {words.name(self.spec.data.target)} "
                "well alone. That is usual for an easy problem, but several leaks would look the same.",
                action="Confirm that none of them is derived from the outcome.",
            )
        if result.identifiers:
            yield Finding(
                code="id-in-use",
                severity="note",
                features=result.identifiers,
                message=f"The model reads {words.names(result.identifiers, 3)}, whose values never repeat, "
                "like a row number or an id. It was not shown to gain much from that.",
                action="Remove ids from the inputs and refit.",
            )
