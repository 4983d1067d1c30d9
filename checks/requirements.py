"""Does the model meet the bars that were set for it?"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, TypeAdapter

from audit.contract import (
    Check,
    Column,
    Finding,
    InputError,
    Judgement,
    Keys,
    Looser,
    NotAssessed,
    Plain,
    Reference,
    Text,
)
from audit.errors import suggest
from audit.measurements.performance_records import Performance
from audit.measurements.requirement_records import MEANINGS, Judged, Measured, Outcome, Requirements
from audit.metric_names import METRICS
from audit.scans import FEWEST_JUDGED, SMALLEST_SHOWN
from audit.spec.background import Conditions
from audit.spec.governance import Requirement
from audit.spec.model import Spec
from audit.words import join

if TYPE_CHECKING:
    from audit.measurements.requirements import Scope


class Options(Keys):
    min_rows: Annotated[int, Field(ge=1), Looser("lower")] = FEWEST_JUDGED
    """On fewer rows a resampled interval is too narrow to show that a bar is met. It never excuses a miss."""


def _named_segments(checks: dict[str, Any]) -> dict[str, Conditions]:
    given = (checks.get("segments") or {}).get("named") or {}
    return TypeAdapter(dict[Text, Conditions]).validate_python(given)


class RequirementsCheck(Check[Options, Requirements]):
    name = "requirements"
    title = "Requirements"
    question = "Does it meet the bars that were set for it?"
    audiences = ("developer", "manager")
    enabled_by = "Add requirements to the spec, or run with a policy."
    needs = ("performance",)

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

        policy, available = self.context.policy and self.context.policy.policy, metric_names(self.context)
        self.demanded = policy.record if policy else []
        if not (self.spec.requirements or self.demanded):
            raise NotAssessed("No bar was set.", "Add requirements to the spec or the policy.")
        self.scopes = []
        for position, requirement in enumerate(self.spec.requirements):
            place = self.context.requirement_place(position)
            if requirement.metric not in available:
                remedy = f"Choose from: {', '.join(available)}."
                if self.subject.classes and not self.spec.model.decision:
                    remedy += " Accuracy and error rates need model.decision."
                raise InputError(place, f"{requirement.metric} cannot be measured for this model.", remedy)
            # Were the spec to say which rows a policy's bar covers, it could choose easy ones.
            author = policy if policy and position < len(policy.requirements) else self.spec
            segments = _named_segments(author.checks)
            if requirement.segment and requirement.segment not in segments:
                remedy = suggest(requirement.segment, segments) if segments else ""
                raise InputError(
                    place,
                    f"There is no segment '{requirement.segment}'.",
                    f"{remedy} Define it under checks.segments.named in the same file.".strip(),
                )
            segment = segments[requirement.segment] if requirement.segment else {}
            columns = list(dict.fromkeys([*segment, *requirement.where, *requirement.by]))
            self.scopes.append((columns, list(scopes(self.context, requirement, segment, place))))

    def measure(self) -> Requirements:
        judged, stated = [], self.spec.stated()
        for requirement, (columns, covered) in zip(self.spec.requirements, self.scopes, strict=True):
            measured = [self._measured(requirement, scope) for scope in covered]
            measured.sort(key=lambda m: (_ORDER[m.outcome], _room(requirement, m.value)))
            judged.append(
                Judged(
                    **requirement.model_dump(include={"name", "metric", "min", "max"}),
                    columns=columns,
                    bar=self._bar(requirement),
                    outcome=measured[0].outcome,
                    scopes=measured,
                )
            )
        return Requirements(requirements=judged, record_missing=[k for k in self.demanded if not stated[k]])

    def _measured(self, requirement: Requirement, scope: "Scope") -> Measured:
        from audit.measurements.requirements import measure_on
        from audit.measurements.scoped import independent_rows
        from audit.stats.bootstrap import Estimate

        blank = Measured(
            scope=scope.description, rows=len(scope.rows), hidden=scope.hidden, outcome="unclear"
        )
        if blank.hidden:
            return blank
        overall = None if scope.description else self.context.result("performance", Performance)
        known = {m.name: Estimate(m.value, m.low, m.high) for m in overall.metrics} if overall else {}
        found, behind = measure_on(
            self.context, scope.rows, requirement.metric, known.get(requirement.metric)
        )
        if found is None:
            return blank
        outcome: Outcome = "unclear"
        too_few = behind < self.options.min_rows
        if min(_room(requirement, found.low), _room(requirement, found.high)) >= 0:
            outcome = "unclear" if too_few else "met"
        elif (requirement.min is not None and found.high < requirement.min) or (
            requirement.max is not None and found.low > requirement.max
        ):
            too_few = independent_rows(scope.rows) < min(self.options.min_rows, FEWEST_JUDGED)
            outcome = "unclear" if too_few else "missed"
        return Measured(**dict(blank) | vars(found) | {"outcome": outcome, "too_few": too_few})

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
            headline = (
                f"The model's record {'lacks' if result.record_missing else 'has'} what the policy asks for"
            )
        elif total == 1:
            verb = {"met": "meets", "missed": "misses", "unclear": "was not shown to meet"}
            headline = f"The model {verb[result.requirements[0].outcome]} its one requirement"
        else:
            parts = {"missed": "missed", "unclear": "in doubt", "met": "met"}
            listed = join(f"{counts[key]} {word}" for key, word in parts.items() if counts[key])
            headline = (
                f"{'Both' if total == 2 else f'All {total}'} requirements are met"
                if counts["met"] == total
                else f"Of {total} requirements: {listed}"
            )
        rows = len(self.subject.holdout.labelled)
        limits = [
            "Whether these are the right bars, or whether the model will still meet them as conditions "
            "change."
        ]
        if unknown := len(self.subject.holdout) - rows:
            limits.append(f"Whether it holds for the {words.cases(unknown)} with no recorded outcome.")
        if any(len(r.scopes) > 1 for r in result.requirements):
            limits.append("Each group is judged alone, so among many groups one may miss by chance.")
        # A finding explains the metric of each bar that is not met.
        met = dict.fromkeys(r.metric for r in result.requirements if r.outcome == "met")
        meanings = [f"{METRICS[name].label}: {MEANINGS[name]}." for name in met if name in MEANINGS]
        return Judgement(
            headline=headline,
            findings=list(self._findings(result)),
            reference=Reference(
                text=f"Each bar, on {words.count(rows, 'held-out row')}. It is met when the whole 95% "
                f"interval "
                "clears it, missed when none of it does, and otherwise in doubt, as it is on fewer than "
                f"{self.options.min_rows} rows. A share with few events takes in Wilson's interval too.",
                rows=rows,
                seed=self.context.seed("performance"),
            ),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary=" ".join(["A bar is met only when the whole likely range clears it.", *meanings[:3]]),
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
            if worst.hidden:
                evidence += f" for a group too small to show (under {SMALLEST_SHOWN} separate {words.many})"
            elif worst.scope:
                evidence += f" for the {words.cases(worst.rows)} where {worst.scope}"
            if worst.too_few:
                evidence += f", which rests on too few {words.many} to judge"
            if others := sum(scope.outcome != "met" for scope in requirement.scopes) - 1:
                evidence += f". It was not shown to hold for {words.count(others, 'other group')} either"
            missed, title = (
                requirement.outcome == "missed",
                f"“{requirement.name}”: " if requirement.name else "",
            )
            yield Finding(
                code="requirement-missed" if missed else "requirement-unclear",
                severity="fail" if missed else "review",
                requirement=requirement.name,
                features=requirement.columns,
                message=f"{title}{_glossed(name)} must be {requirement.bar}; {evidence}.",
                action="Improve the model, or obtain a waiver."
                if missed
                else f"Test on more {words.many} to settle it, or obtain a waiver.",
            )
        if missing := [key.replace("_", " ") for key in result.record_missing]:
            yield Finding(
                code="record-incomplete",
                severity="review",
                message=f"The policy asks the owner to state: {join(missing, 10)}.",
                action="Add these to the model's record in the spec.",
            )


_ORDER = {"missed": 0, "unclear": 1, "met": 2}


def _glossed(metric: str) -> str:
    return METRICS[metric].label + (f" ({MEANINGS[metric]})" if metric in MEANINGS else "")


def _room(requirement: Requirement, value: float | None) -> float:
    """How far inside the bar the value lies."""
    if value is None:
        return float("inf")
    ends = ((requirement.min, 1), (requirement.max, -1))
    return min(side * (value - bar) for bar, side in ends if bar is not None)
