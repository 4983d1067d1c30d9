"""Can this audit answer the manager's question?"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from audit.checks.permutation import Reliance
from audit.contract import Check, Finding, InputError, Judgement, Keys, Many, Plain, Record, Reference, Text
from audit.language.kinds import Kind
from audit.limits import LONGEST_QUESTION, MOST_QUESTIONS
from audit.measurements import trials
from audit.measurements.studies.records import Effects
from audit.spec.fields import AnyCase
from audit.words import plural

SMALLEST_IN_SPREADS = 1e-6  # this would already take trillions of rows
FLAGGED = ("causal", "unclear")

SCOPE = (
    "This audit can tell you how well the model predicts{relies}, but not what would happen if you changed "
    "something: that takes a trial."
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
    topic: Literal["fairness", "drift"] | None = None
    """The check whose result answers it, whatever its kind."""

    @property
    def flagged(self) -> bool:
        return self.kind in FLAGGED and not (self.settled or self.topic)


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
    needs = ("performance", "permutation", "effect", "fairness", "drift")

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
        relies = " and what it relies on" if self.context.result("permutation", Reliance) else ""
        return Answers(
            scope=SCOPE.format(relies=relies), questions=questions, outcome=trials.outcome(self.context)
        )

    def _answer(self, position: int, question: Question) -> Answered:
        from audit.language.mentions import mentioned
        from audit.language.questions import classify
        from audit.measurements.answers import Answerer
        from audit.measurements.studies.questions import matching, naming, stated_ties

        text, read_as, trial = question.text, classify(question.text), None
        answerer = Answerer(self.context)
        effects, tied = self.context.result("effect", Effects), stated_ties(self.context).get(position, [])
        kind, named = "causal" if tied else question.kind or read_as, mentioned(text, answerer.columns)
        tied = (tied or matching(self.context, text)) if effects and kind == "causal" else []
        accounts = [effects.studies[at].account for at in tied] if effects else []
        settled = effects is not None and any(effects.studies[at].answered for at in tied)
        fairness = answerer.fairness(text) if kind not in ("causal", "case") else None
        drift = answerer.drift(text) if kind == "unclear" and not fairness else None
        if settled:
            answer = " ".join(accounts)
        elif fairness and kind != "performance" and not (kind == "reliance" and named):
            answer = ""
        elif drift:
            answer = drift
        elif kind == "reliance":
            answer = answerer.reliance(text)
        elif kind == "performance":
            answer = answerer.performance(text, named)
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
        answer = f"{answer} {fairness}".lstrip() if fairness else answer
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
            topic="fairness" if fairness else "drift" if drift else None,
        )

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
        reference = "Each question's wording, read by fixed rules."
        unstudied = f"What {'an unstudied' if settled else 'any'} change would do"
        limits = [f"{unstudied}. A question can be misread."]
        if result.outcome and any(question.trial for question in questions):
            reference += " " + trials.basis(self.context, result.outcome)
            limits += trials.limits(self.context, result.outcome)
        return Judgement(
            headline=headline,
            findings=list(self._findings(questions)),
            reference=Reference(text=reference, rows=result.outcome.rows if result.outcome else 0),
            limits=limits,
            plain=Plain(headline=headline, summary=result.scope, reference=reference, limits=limits),
        )

    def _findings(self, questions: list[Answered]) -> Iterator[Finding]:
        # A question may name a case, so a finding refers to it by its number.
        for number, question in enumerate(questions, 1):
            if question.flagged or (question.read_as == "causal" and not question.settled):
                code, message, action = NOTES.get(question.kind, NOTES["overruled"])
                yield Finding(
                    code=code, severity="note", message=f"Question {number} {message}", action=action
                )
