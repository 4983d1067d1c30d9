"""Does the model meet the bars that were set for it?"""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from audit.contract import (
    Check,
    Column,
    Finding,
    InputError,
    Judgement,
    Keys,
    Looser,
    Plain,
    Record,
    Reference,
)
from audit.errors import suggest
from audit.metric_names import METRICS
from audit.spec.background import Conditions
from audit.spec.governance import Requirement
from audit.spec.model import Spec
from audit.words import capital, join

Outcome = Literal["met", "unclear", "missed"]
SMALLEST_SHOWN = 10  # rows; the figures of fewer would be about identifiable people


class Options(Keys):
    min_rows: Annotated[int, Field(ge=1), Looser("lower")] = 30
    """On fewer rows a resampled interval is too narrow to show that a bar is met."""


class Measured(Record):
    scope: str | None
    rows: int
    value: float | None
    low: float | None
    high: float | None
    outcome: Outcome


class Judged(Record):
    name: str | None
    metric: str
    min: float | None
    max: float | None
    bar: str
    outcome: Outcome
    scopes: list[Measured]
    """The worst first."""


class Requirements(Record):
    requirements: list[Judged]
    record_missing: list[str]


def _named_segments(spec: Spec) -> dict[str, Conditions]:
    given = (spec.checks.get("segments") or {}).get("named") or {}
    return TypeAdapter(dict[str, Conditions]).validate_python(given)


class RequirementsCheck(Check[Options, Requirements]):
    name = "requirements"
    title = "Requirements"
    question = "Does it meet the bars that were set for it?"
    audiences = ("developer", "manager")
    enabled_by = "Add `requirements` to the spec, or run with a policy."

    @classmethod
    def configured_by(cls, spec: Spec) -> bool:
        return bool(spec.requirements)

    @classmethod
    def columns(cls, options: Options, spec: Spec) -> Iterable[Column]:
        return [
            Column(name, wanted_by="a requirement") for r in spec.requirements for name in (*r.where, *r.by)
        ]

    def prepare(self) -> None:
        from audit.measurements.requirements import metric_names, scopes

        segments, available = _named_segments(self.spec), metric_names(self.context)
        self.scopes = []
        for position, requirement in enumerate(self.spec.requirements):
            place = self.context.requirement_place(position)
            if requirement.metric not in available:
                remedy = f"Choose from: {', '.join(available)}."
                if self.subject.classes and not self.spec.model.decision:
                    remedy += " Accuracy and error rates need model.decision."
                raise InputError(place, f"{requirement.metric} cannot be measured for this model.", remedy)
            if requirement.segment and requirement.segment not in segments:
                remedy = (
                    suggest(requirement.segment, segments) if segments else "Add it to checks.segments.named."
                )
                raise InputError(place, f"There is no segment '{requirement.segment}'.", remedy)
            segment = segments[requirement.segment] if requirement.segment else {}
            self.scopes.append(list(scopes(self.context, requirement, segment, place)))

    def measure(self) -> Requirements:
        from audit.measurements.requirements import measure_on
        from audit.stats.weighted import effective_rows

        judged = []
        for requirement, covered in zip(self.spec.requirements, self.scopes, strict=True):
            floor = -float("inf") if requirement.min is None else requirement.min
            ceiling = float("inf") if requirement.max is None else requirement.max
            measured = []
            for scope in covered:
                hidden = scope.description is not None and len(scope.rows) < SMALLEST_SHOWN
                found = None if hidden else measure_on(self.context, scope.rows, requirement.metric)
                outcome: Outcome = "unclear"
                if found and effective_rows(scope.rows.weights_or_ones) >= self.options.min_rows:
                    outcome = "met" if floor <= found.low and found.high <= ceiling else "unclear"
                    outcome = "missed" if found.high < floor or found.low > ceiling else outcome
                figures = vars(found) if found else dict.fromkeys(("value", "low", "high"))
                measured.append(
                    Measured(scope=scope.description, rows=len(scope.rows), outcome=outcome, **figures)
                )
            measured.sort(key=lambda m: (_ORDER[m.outcome], _room(m, floor, ceiling)))
            judged.append(
                Judged(
                    **requirement.model_dump(include={"name", "metric", "min", "max"}),
                    bar=self._bar(requirement),
                    outcome=measured[0].outcome,
                    scopes=measured,
                )
            )
        stated, demanded = (
            self.spec.stated(),
            self.context.policy.policy.record if self.context.policy else [],
        )
        return Requirements(requirements=judged, record_missing=[k for k in demanded if not stated[k]])

    def _bar(self, requirement: Requirement) -> str:
        words, form = self.words, METRICS[requirement.metric].form

        def exact(bar: float) -> str:
            if form == "share":
                return words.number(100 * bar, 6) + "%"
            return words.amount(bar, digits=9) if form == "amount" else words.number(bar, 6)

        ends = (("at least", requirement.min), ("at most", requirement.max))
        return " and ".join(f"{word} {exact(bar)}" for word, bar in ends if bar is not None)

    def judge(self, result: Requirements) -> Judgement:
        words, total = self.words, len(result.requirements)
        counts = {outcome: sum(r.outcome == outcome for r in result.requirements) for outcome in _ORDER}
        if not total:
            headline = "No bar was set on the model's performance"
        elif total == 1:
            verb = {"met": "meets", "missed": "misses", "unclear": "was not shown to meet"}
            headline = f"The model {verb[result.requirements[0].outcome]} its one requirement"
        else:
            parts = {"missed": "missed", "unclear": "in doubt", "met": "met"}
            listed = join(f"{counts[key]} {word}" for key, word in parts.items() if counts[key])
            headline = (
                f"All {total} requirements are met"
                if counts["met"] == total
                else f"Of {total} requirements: {listed}"
            )
        rows = len(self.subject.holdout.labelled)
        limits = [
            "Whether these are the right bars, or whether the model will still meet them as conditions change."
        ]
        if any(len(r.scopes) > 1 for r in result.requirements):
            limits.append("Each group is judged alone, so among many groups one may miss by chance.")
        return Judgement(
            headline=headline,
            findings=list(self._findings(result)),
            reference=Reference(
                text=f"Each bar, on {words.count(rows, 'held-out row')}. It is met when the whole 95% interval "
                "clears it, missed when none of it does, and otherwise in doubt, as it is on fewer than "
                f"{self.options.min_rows} rows.",
                rows=rows,
                seed=self.context.seed("performance"),
            ),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary="A bar counts as met only when the whole likely range clears it.",
                reference=f"The bars set for this model, on {words.cases(rows)} set aside for testing.",
                limits=limits,
            ),
        )

    def _findings(self, result: Requirements) -> Iterator[Finding]:
        words = self.words
        for requirement in (r for r in result.requirements if r.outcome != "met"):
            worst, name = requirement.scopes[0], requirement.metric
            if worst.value is None or worst.low is None or worst.high is None:
                evidence = "it cannot be measured"
            else:
                value, low, high = (
                    words.metric(name, v, [worst.high]) for v in (worst.value, worst.low, worst.high)
                )
                evidence = f"it is {value} (likely range {low} to {high})"
            if worst.scope and worst.rows >= SMALLEST_SHOWN:
                evidence += f" for the {words.cases(worst.rows)} where {worst.scope}"
            elif worst.scope:
                evidence += f" for a group of fewer than {SMALLEST_SHOWN} {words.many}"
            elif worst.rows < self.options.min_rows:
                evidence += f", on only {words.cases(worst.rows)}"
            others = sum(scope.outcome != "met" for scope in requirement.scopes) - 1
            missed = requirement.outcome == "missed"
            yield Finding(
                code="requirement-missed" if missed else "requirement-unclear",
                severity="fail" if missed else "review",
                requirement=requirement.name,
                message=f"{capital(METRICS[name].label)} must be {requirement.bar}; {evidence}."
                + (
                    f" It was not shown to hold for {words.count(others, 'other group')} either."
                    if others
                    else ""
                ),
                action="Improve the model, or obtain a waiver."
                if missed
                else "Test on more rows, or obtain a waiver.",
            )
        if result.record_missing:
            yield Finding(
                code="record-incomplete",
                severity="review",
                message=f"The policy asks the owner to state: {join((k.replace('_', ' ') for k in result.record_missing), 10)}.",
                action="Add these to the model's record in the spec.",
            )


_ORDER = {"missed": 0, "unclear": 1, "met": 2}


def _room(measured: Measured, floor: float, ceiling: float) -> float:
    """How far inside the bar the value lies."""
    return float("inf") if measured.value is None else min(measured.value - floor, ceiling - measured.value)
