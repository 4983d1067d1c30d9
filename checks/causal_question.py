"""Can this audit answer the manager's question?"""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, cast

from pydantic import Field, StringConstraints

from audit.checks import performance, permutation
from audit.contract import Check, Finding, InputError, Judgement, Keys, Many, Plain, Record, Reference, Text
from audit.language.kinds import Kind
from audit.limits import LONGEST_QUESTION, MOST_QUESTIONS
from audit.measurements import trials
from audit.measurements.studies.records import Effects
from audit.spec.fields import AnyCase
from audit.words import join, plural

SMALLEST_IN_SPREADS = 1e-6  # this would already take trillions of rows
MOST_NAMED = 4
FLAGGED = ("causal", "unclear")

SCOPE = (
    "This audit can tell you how well the model predicts and what it relies on, but not what would happen if "
    "you changed something: that takes a trial."
)
CANNOT_TELL = "This audit cannot tell you: it shows how the model predicts, not what a change would do."
UNPLACED = "It is not clear what this asks. If it asks what a change would do, this audit cannot tell you."
OVERRULED = "This reads as asking what a change would do, which this audit cannot tell you."
NO_ESTIMATE = "What was studied so far gives no estimate."
UNTIED = "A study in this report bears on it, but is not known to answer this very question."
NOTES = {
    "causal": ("causal-question", "asks what a change would do.", "Run the trial given with its answer."),
    "unclear": ("question-unclear", "could not be placed.", "Reword it, or state its kind in the spec."),
    "overruled": (
        "question-reads-causal",
        "reads as asking what a change would do, though the spec gives it another kind.",
        "Do not act on its answer as if it showed an effect.",
    ),
}


class Question(Keys):
    text: Annotated[Text, StringConstraints(max_length=LONGEST_QUESTION)]
    kind: AnyCase[Kind] | None = None
    """What it asks, where the wording is read wrongly."""
    detectable_change: float | None = Field(None, gt=0)
    """The smallest change worth finding: in the target's unit, or for a class a share, such as 0.02."""

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return {"text": value}


class Options(Keys):
    questions: Many[Question] = Field(default_factory=list, max_length=MOST_QUESTIONS)


class Answered(Record):
    text: str
    kind: Kind
    read_as: Kind
    """What the wording suggests. It differs from `kind` only where the spec states another."""
    features: list[str]
    """The columns that it names."""
    answer: str
    trial: trials.Trial | None
    studies: list[int] = []
    """The studies that are tied to it, as positions in the `effect` check's `studies`."""
    settled: bool = False
    """Whether one of them gave an estimate."""

    @property
    def flagged(self) -> bool:
        return self.kind in FLAGGED and not self.settled


class Answers(Record):
    scope: str
    """What an audit can and cannot answer."""
    questions: list[Answered]
    outcome: trials.Outcome | None
    """Null where the held-out outcome never varies."""


class CausalQuestionCheck(Check[Options, Answers]):
    name = "causal_question"
    title = "Your questions"
    question = "Can this audit answer the question?"
    audiences = ("manager",)
    needs = ("performance", "permutation", "effect")

    def prepare(self) -> None:
        for position, question in enumerate(self.options.questions):
            change = question.detectable_change
            if change is None or (outcome := trials.outcome(self.context)) is None:
                continue
            place, rate = self.place("questions", position, "detectable_change"), outcome.rate
            if rate is not None and change > max(rate, 1 - rate):
                cause = f"A share of {self.words.number(rate, 2)} cannot rise or fall by {change:g}."
                raise InputError(place, cause, "Give it as a share: 0.02 is 2 percentage points.")
            if change < SMALLEST_IN_SPREADS * outcome.spread:
                cause = f"No trial could detect a change as small as {change:g}."
                raise InputError(place, cause, "Give the smallest change that would alter a decision.")

    def measure(self) -> Answers:
        questions = [self._answer(at, question) for at, question in enumerate(self.options.questions)]
        return Answers(scope=SCOPE, questions=questions, outcome=trials.outcome(self.context))

    def _answer(self, position: int, question: Question) -> Answered:
        from audit.language.mentions import mentioned
        from audit.language.questions import classify
        from audit.measurements.studies.questions import matching, naming, stated_ties

        text, read_as, trial = question.text, classify(question.text), None
        effects, tied = self.context.result("effect", Effects), stated_ties(self.context).get(position, [])
        kind, named = "causal" if tied else question.kind or read_as, mentioned(text, self._columns)
        tied = (tied or matching(self.context, text)) if effects and kind == "causal" else []
        accounts = [effects.studies[at].account for at in tied] if effects else []
        settled = effects is not None and any(effects.studies[at].answered for at in tied)
        if settled:
            answer = " ".join(accounts)
        elif kind == "reliance":
            answer = self._reliance(text)
        elif kind == "performance":
            answer = self._performance(text, named)
        elif kind == "case":
            answer = (
                f"Each {self.words.one}'s reasons are in its own letter, not in this report. To get one, "
                "have its id listed under checks.local_shap.cases and the audit run for customers."
            )
        else:
            trial = trials.size(self.context, question.detectable_change)
            proposal = trials.proposal(self.context, text, named, trial)
            answer = f"{CANNOT_TELL if kind == 'causal' else UNPLACED} {proposal}"
            if effects and (tied or naming(self.context, text)):
                answer += f" {NO_ESTIMATE if tied else UNTIED}"
        if read_as == "causal" and kind not in FLAGGED:
            answer = f"{OVERRULED} {answer}"
        return Answered(
            text=text,
            kind=kind,
            read_as=read_as,
            features=named,
            answer=answer,
            trial=trial,
            studies=tied,
            settled=settled,
        )

    @cached_property
    def _columns(self) -> dict[str, tuple[str, str]]:
        """The names of every column, the model's inputs or not."""
        columns = (*self.subject.features, *self.subject.holdout.table.header)
        return {column: (column, self.words.label(column)) for column in columns}

    def _reliance(self, text: str) -> str:
        from audit.language.mentions import asks_yes_or_no, looked_for, mentioned, partly_named

        result = self.context.result("permutation", permutation.Reliance)
        if result is None:
            return "This audit could not measure what the model relies on."
        words, items = self.words, {item.name: item for item in result.importances}
        names = self._columns | {name: (name, name) for name, item in items.items() if item.declared}
        named, unknown = mentioned(text, names), []
        for phrase in looked_for(text):
            if not mentioned(phrase, names):
                near = partly_named(phrase, names)
                named += near
                unknown += [] if near else [f"“{phrase}”"]
        named = [name for name in dict.fromkeys(named) if name != self.spec.data.target]
        inputs = [item for name, item in items.items() if name in named]
        said = [self._reliance_on(item, result) for item in inputs[:MOST_NAMED]]
        if len(inputs) > MOST_NAMED:
            said.append(f"The developer's report covers the other {len(inputs) - MOST_NAMED}.")
        if absent := [name for name in named if name not in items]:
            said.append(f"{words.names(absent)} {plural(absent, 'is', 'are')} not among the model's inputs.")
        if unknown:
            said.append(f"None of the model's inputs is named {join(unknown, last='or')}.")
        if absent or unknown:
            said.append("Other inputs may still carry the same information.")
        if not said and asks_yes_or_no(text):
            said.append("The question names no input by its name or label, so this is the overall picture.")
        if not inputs:
            check = permutation.PermutationCheck(permutation.Options(), self.context)
            said.append(_plain(check.judge(result)).summary)
        said.append("This describes the model, not what a change would do.")
        return " ".join([*self._warning(), *said])

    def _reliance_on(self, item: permutation.Importance, result: permutation.Reliance) -> str:
        name = self.words.name(item.name) if item.kind == "feature" else f"the group “{item.name}”"
        group = next((unit for unit in result.units if unit.name == item.group), None)
        if not item.used:
            return f"Scrambling {name} changed none of the model's estimates."
        if group and group.relied_on:
            others = self.words.names((column for column in group.features if column != item.name), 3)
            alone = "also made" if item.relied_on else "did not clearly make"
            return (
                f"The model relies on {name} and {others} taken together, {_standing(group, result)}; "
                f"scrambling {name} alone {alone} its estimates worse."
            )
        if item.relied_on:
            return f"The model relies on {name}, {_standing(item, result)}."
        return f"The model uses {name}, but was not shown to predict better for it."

    def _performance(self, text: str, named: list[str]) -> str:
        from audit.language.text import normalise
        from audit.language.topics import goes_beyond_the_whole

        result = self.context.result("performance", performance.Performance)
        if result is None:
            return "This audit could not measure how well the model predicts."
        words, said = self.words, self._warning()
        if set(named) - {self.spec.data.target} or goes_beyond_the_whole(normalise(text)):
            said.append("This audit has only the model's overall record, which may not settle this.")
        check = performance.PerformanceCheck(performance.Options(), self.context)
        said.append(_plain(check.judge(result)).summary)
        said.append(
            f"That covers {words.cases(result.rows)} set aside for testing, taken together: not any one "
            f"kind of {words.one}, nor the future."
        )
        if late := [name for name in self.subject.features if self.spec.timing(name) == "after"]:
            said.append(
                f"It may flatter the model, which is given {words.names(late)}, known only afterwards."
            )
        return " ".join(said)

    def _warning(self) -> list[str]:
        result = self.context.result("performance", performance.Performance)
        unreliable = result is not None and not result.beats_baseline
        return ["The model was not shown to predict better than a constant."] if unreliable else []

    def judge(self, result: Answers) -> Judgement:
        questions = result.questions
        flagged = sum(question.flagged for question in questions)
        settled = sum(question.settled for question in questions)
        if not questions:
            headline = "This audit can say how the model predicts, not what a change would do"
        elif flagged:
            which = f"{flagged} of the {len(questions)} questions" if len(questions) > 1 else "the question"
            headline = f"This audit cannot answer {which}"
        elif settled:
            headline = "Each question about a change is answered by a trial or a study, not by the model"
        else:
            headline = f"The {plural(questions, 'question is', 'questions are')} taken to be about the model"
        reference = "The wording of each question, sorted by fixed rules for English."
        unstudied = (
            "What a change would do, beyond the studies shown" if settled else "What any change would do"
        )
        limits = [f"{unstudied}. The rules can also misread a question."]
        if result.outcome and flagged:
            reference += " " + trials.basis(self.context, result.outcome)
            limits += trials.limits(self.context, result.outcome)
        return Judgement(
            headline=headline,
            findings=list(self._findings(questions)),
            reference=Reference(text=reference, rows=result.outcome.rows if result.outcome else 0),
            limits=limits,
            plain=Plain(headline=headline, summary=SCOPE, reference=reference, limits=limits),
        )

    def _findings(self, questions: list[Answered]) -> Iterator[Finding]:
        # A question may name a case, so a finding refers to it by its number.
        for number, question in enumerate(questions, 1):
            if question.flagged or (question.read_as == "causal" and not question.settled):
                code, message, action = NOTES.get(question.kind, NOTES["overruled"])
                yield Finding(
                    code=code, severity="note", message=f"Question {number} {message}", action=action
                )


def _plain(judgement: Judgement) -> Plain:
    return cast(Plain, judgement.plain)


def _standing(item: permutation.Importance, result: permutation.Reliance) -> str:
    """Its place among the groups and ungrouped columns. Only intervals that part count as a lead."""
    others = [unit for unit in result.units if unit.name not in (item.name, item.group)]
    if ahead := sum(unit.low > item.high for unit in others):
        return f"though less than on {ahead} other {plural(ahead, 'input or group', 'inputs or groups')}"
    return (
        "more than on anything else"
        if all(u.high < item.low for u in others)
        else "and on nothing clearly more"
    )
