"""Does the model predict well on held-out rows?"""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from audit.contract import Check, Finding, InputError, Judgement, Keys, Looser, NotAssessed, Plain, Reference
from audit.measurements.performance_records import Performance
from audit.metric_names import METRICS
from audit.words import join

# An interval that includes the constant fails the model outright unless its best guess is above this.
NEGLIGIBLE_SKILL = 0.1
CALIBRATION_LEVEL = 0.01
FEWEST_OF_A_CLASS = 10
OVERFIT_GAP = 0.1  # in R², or in twice the area under the ROC curve
ONE_SIDED = 2 / 3  # of the errors; a model of a skewed outcome's median is biased, but not one-sided
MANY_UNSEEN = 0.05  # share of the rows


class Options(Keys):
    calibration_gap: Annotated[float, Field(gt=0, le=1), Looser("higher")] = 0.05
    """The mean gap between predicted and observed shares past which "a chance" would mislead."""
    min_rows: Annotated[int, Field(ge=2), Looser("lower")] = 50
    """With fewer held-out rows, resampled intervals are too narrow to rely on."""
    bias: Annotated[float, Field(gt=0, le=1), Looser("higher")] = 0.25
    """A regression's mean error, as a part of its mean absolute error, past which it runs high or low."""


class PerformanceCheck(Check[Options, Performance]):
    name = "performance"
    title = "Performance"
    question = "How well does it predict?"
    audiences = ("developer", "customer", "manager")
    always = True

    def prepare(self) -> None:
        """A bare score has no direction of its own: `data.positive` gives it one."""
        from audit.measurements.performance import runs_backwards

        subject, column = self.subject, self.spec.model.scores
        if isinstance(column, str) and subject.about.output == "score" and runs_backwards(self.context):
            other = subject.about.classes[1 - subject.positive]
            raise InputError(
                self.context.source.place("data", "positive"),
                f"A high score must mean '{subject.about.positive}', but rows with that outcome have the "
                f"lower values of '{column}'.",
                f"If a high score means '{other}', set data.positive to that. If not, the score is reversed: "
                "ask its supplier.",
            )

    def measure(self) -> Performance:
        from audit.measurements.performance import classification_views, regression_views, scored_metrics

        subject, rows = self.subject, self.subject.holdout.labelled
        outcomes = rows.target[rows.weights_or_ones > 0]
        if outcomes.min() == outcomes.max():
            raise NotAssessed(
                "Every held-out row has the same outcome.", "Hold out rows whose outcomes differ."
            )
        found = scored_metrics(self.context, self.seed)
        found |= classification_views(self.context) if subject.classes else regression_views(self.context)
        calibrated = None
        if bins := found.get("calibration"):
            share = found["classes"][subject.positive]["share"]
            # For a rare outcome, a few points are already a multiple of the truth.
            bar = self.options.calibration_gap * min(1, 10 * min(share, 1 - share))
            calibrated = not (bins["gap"] > bar and bins["p_value"] < CALIBRATION_LEVEL)
        beats = found["skill"]["low"] > 1e-9
        return Performance(rows=len(rows), beats_baseline=beats, calibrated=calibrated, **found)

    def judge(self, result: Performance) -> Judgement:
        words, about = self.words, self.subject.about
        source = "training" if self.subject.train else "held-out"
        if about.task == "regression":
            baseline = f"the {source} rows' mean (their median, for absolute errors)"
        else:
            baseline = (
                f"the {source} rows' class shares (their commonest class, for accuracy and error rates)"
            )
        text = (
            f"A baseline that gives every row {baseline}, on {words.count(result.rows, 'held-out row')}. "
            f"Intervals are 95%, from {words.count(result.resamples)} resamples of "
            f"{f'whole {words.name(about.entity)} groups' if about.entity else 'the rows'}."
        )
        if about.weight:
            text += f" Every figure in this report weights rows by {words.name(about.weight)}."
        if about.task == "multiclass" and about.decision:
            text += " Accuracy is of the first choice; precision, recall and error rates are of the decision."
        if result.train_rows:
            text += f" Training figures use {words.count(result.train_rows, 'row')}."
        headline = self._headline(result)
        coverage = self._coverage(result)
        return Judgement(
            headline=headline,
            findings=[
                *self._skill_findings(result),
                *self._level_findings(result),
                *self._sample_findings(result),
                *self._input_findings(),
            ],
            reference=Reference(text=text, rows=result.rows, seed=self.seed),
            limits=[
                "How the model does on rows unlike these, or whether its inputs are known in time: "
                "a leak makes every figure here look better than it will be in use.",
                *coverage,
            ],
            plain=Plain(
                headline=headline,
                summary=self._summary(result) + self._rule(result) + self._weighted(),
                reference=f"The real outcomes of {words.cases(result.rows)} set aside for testing, and a "
                f"rule that gives every {words.one} the same estimate.",
                limits=[
                    f"How well it does for any one kind of {words.one}, or after conditions change.",
                    *coverage,
                ],
            ),
        )

    def _coverage(self, result: Performance) -> list[str]:
        unknown = len(self.subject.holdout) - result.rows
        return (
            [f"Anything about the {self.words.cases(unknown)} with no recorded outcome."] if unknown else []
        )

    def _headline(self, result: Performance) -> str:
        words = self.words
        if not result.beats_baseline:
            return "The model was not shown to predict better than a constant"
        if self.subject.about.task == "multiclass":
            right = result.metric("accuracy")
            return (
                f"The model's first choice is right for {words.percent(right.value)} of {words.many}, "
                f"against {words.percent(right.baseline or 0)} for the commonest class"
            )
        if self.subject.about.task == "binary":
            pairs = words.percent(result.metric("roc_auc").value)
            return f"The model ranks {pairs} of pairs the right way round; chance would manage 50%"
        error = result.metric("mae")
        model, constant = (words.metric("mae", value or 0) for value in (error.value, error.baseline))
        if result.exact:
            return f"The model fits these rows exactly; a constant guess is off by {constant}"
        return f"The model is off by {model} on average, a constant guess by {constant}"

    def _summary(self, result: Performance) -> str:
        words, about = self.words, self.subject.about
        if result.residuals and result.exact:
            return f"Its estimates of {words.outcome()} were exactly right for every {words.one} tested."
        if result.residuals:
            error = result.metric("median_error")
            half, most, constant = (
                words.with_unit(words.number(round(value, 10), 2))
                for value in (error.value, result.residuals.error_90, error.baseline or 0)
            )
            return (
                f"Half of its estimates of {words.outcome()} are within {half} of the real figure, and "
                f"nine in ten are within {most}. With one guess for all {words.many}, half would be within "
                f"{constant}."
            )
        if about.task == "multiclass":
            right = result.metric("accuracy")
            return (
                f"Its first choice of {words.name(about.target)} is right for {words.percent(right.value)} "
                f"of {words.many} (likely range {words.percent(right.low)} to {words.percent(right.high)}). "
                f"Always choosing the commonest would be right for {words.percent(right.baseline or 0)}."
            )
        area = result.metric("roc_auc")
        return (
            f"Given one {words.one} with the outcome {words.outcome()} and one without, it scores the "
            f"first higher {words.percent(area.value)} of the time (likely range {words.percent(area.low)} "
            f"to {words.percent(area.high)}). A coin toss would manage 50%."
        )

    def _rule(self, result: Performance) -> str:
        """How the decision, or a model's label, treats those with and without the outcome."""
        words, rule = self.words, self.subject.about.decision
        rates = {metric.name: words.percent(metric.value) for metric in result.metrics}
        if "recall" not in rates:
            return ""
        outcome = words.outcome() if self.subject.about.task == "multiclass" else "the outcome"
        does = "It predicts that class for"
        if rule:
            label = rule.labels.adverse if rule.adverse == "above" else rule.labels.favourable
            does = f"The rule gives “{label}” to"
        return (
            f" {does} {rates['recall']} of those that have {outcome}, and "
            f"{rates['false_positive_rate']} of those that do not."
        )

    def _weighted(self) -> str:
        words, weight = self.words, self.subject.about.weight
        return (
            f" In these figures each {words.one} counts in proportion to {words.name(weight)}."
            if weight
            else ""
        )

    def _skill_findings(self, result: Performance) -> Iterator[Finding]:
        words, regression = self.words, self.subject.about.task == "regression"
        lead = result.metric("rmse" if regression else "roc_auc")
        if not result.beats_baseline:
            value, low, high, constant = (
                words.metric(lead.name, v or 0, [lead.high, lead.baseline])
                for v in (lead.value, lead.low, lead.high, lead.baseline)
            )
            evidence = (
                f"{METRICS[lead.name].label}: {value} ({low} to {high}), against a constant's {constant}."
            )
            if not regression and lead.high < 0.5:
                yield Finding(
                    code="no-better-than-baseline",
                    severity="fail",
                    message=f"The model ranks outcomes the wrong way round. {evidence}",
                    action="Do not use it. Check data.positive and the order of the model's classes.",
                )
            elif result.skill.value < NEGLIGIBLE_SKILL:
                yield Finding(
                    code="no-better-than-baseline",
                    severity="fail",
                    message=f"The model tells outcomes apart no better than a constant does. {evidence}",
                    action="Do not use it. Check that the target and the columns are those it was fitted on.",
                )
            else:
                yield Finding(
                    code="baseline-unclear",
                    severity="review",
                    message=f"The model's lead over a constant could be chance. {evidence}",
                    action="Hold out more rows and audit again.",
                )
        fit = result.metric("r2") if regression else lead
        if fit.train is not None and (fit.train - fit.high) * (1 if regression else 2) > OVERFIT_GAP:
            yield Finding(
                code="overfit",
                severity="note",
                message=f"It does much better on the rows it learned from. {METRICS[fit.name].label}: "
                f"{words.metric(fit.name, fit.train)} there, {words.metric(fit.name, fit.value)} held out.",
                action="Quote the held-out figures only.",
            )

    def _level_findings(self, result: Performance) -> Iterator[Finding]:
        words = self.words
        if result.calibration and not result.calibrated:
            yield Finding(
                code="poorly-calibrated",
                severity="review",
                message=f"Its probabilities of {words.outcome()} are off by "
                f"{words.number(100 * result.calibration.gap, 2)} percentage points on average.",
                action="Recalibrate the model, or present its output as a score and not as a chance.",
            )
        if result.residuals and not result.exact:
            bias = result.metric("bias")
            way, share = (
                ("high", result.residuals.too_high) if bias.value > 0 else ("low", result.residuals.too_low)
            )
            if (
                max(bias.low, -bias.high) > self.options.bias * result.metric("mae").value
                and share >= ONE_SIDED
            ):
                yield Finding(
                    code="biased-estimates",
                    severity="review",
                    message=f"Its estimates run {way}, by {words.amount(abs(bias.value))} on average: "
                    f"{words.percent(share)} of them are too {way}.",
                    action="Correct its level or refit it on recent rows, or record why this is intended.",
                )

    def _sample_findings(self, result: Performance) -> Iterator[Finding]:
        from audit.stats.weighted import effective_rows

        words, rows = self.words, self.subject.holdout.labelled
        size, shortage = round(effective_rows(rows.weights_or_ones)), None
        rare = [c for c in result.classes if c.rows < FEWEST_OF_A_CLASS]
        explained = [c for c in rare if len(result.classes) == 2 or c.name == self.subject.about.positive]
        if size < self.options.min_rows:
            shortage = words.count(size, "held-out row") + (", once weighted" if size < len(rows) else "")
        elif (
            rows.clusters is not None and 2 * (units := int(rows.clusters.max()) + 1) < self.options.min_rows
        ):
            shortage = f"{words.count(units, 'value')} of {words.name(str(self.subject.about.entity))}"
        elif explained:
            shortage = (
                f"{words.count(explained[0].rows, 'held-out row')} with {words.outcome(explained[0].name)}"
            )
        if shortage:
            yield Finding(
                code="holdout-small",
                severity="review",
                message=f"The figures rest on only {shortage}, so even their ranges are unreliable.",
                action="Hold out more rows and audit again.",
            )
        elif rare:
            yield Finding(
                code="rare-class",
                severity="note",
                message=f"Fewer than {FEWEST_OF_A_CLASS} held-out rows have "
                f"{join((words.outcome(c.name) for c in rare), last='or')}.",
                action="Draw no conclusion about those classes.",
            )

    def _input_findings(self) -> Iterator[Finding]:
        words, facts, model = self.words, self.subject.about.tables["holdout"], self.subject.model
        if model and (gap := model.version_gap):
            yield Finding(
                code="library-version",
                severity="review",
                message=f"The model was saved with {gap.library} {gap.saved} and audited with "
                f"{gap.installed}, so it may not predict here as it does in use.",
                action=gap.remedy,
            )
        if unseen := sorted(facts.unseen.items(), key=lambda item: -item[1]):
            counts = join(f"{words.name(name)} in {words.count(rows, 'row')}" for name, rows in unseen)
            yield Finding(
                code="unseen-levels",
                severity="review" if unseen[0][1] > MANY_UNSEEN * facts.rows else "note",
                features=[name for name, _ in unseen],
                message=f"Of {words.count(facts.rows, 'held-out row')}, some have values that the model "
                f"never saw: {counts}.",
                action="Check that they are spelled as in training, and that the model handles new values.",
            )
