"""Would an equally good model rely on something else?"""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from audit.checks.permutation import LOSS_WORDS
from audit.contract import (
    Check,
    Finding,
    Judgement,
    Keys,
    Looser,
    Many,
    Plain,
    Record,
    Reference,
    Text,
)
from audit.errors import no_such_input
from audit.measurements.leakage.records import Score
from audit.words import plural


class Options(Keys):
    columns: Many[Text] = Field(default_factory=list, max_length=5)
    """Each is left out of one refit. The default is the leading column, and the first that has a twin."""
    rows: Annotated[int, Field(ge=100), Looser("lower")] = 10_000
    """Training rows for each refit, which is the slow part. Larger refits of `leakage` are reused."""
    tolerance: Annotated[float, Field(gt=0, lt=1), Looser("changed")] = 0.02
    """A refit is as good when its error grows, or its skill falls, by at most this share."""


class Alternative(Record):
    removed: str
    score: Score
    margin: float
    """The tolerance in the metric's own unit."""
    standing: Literal["as_good", "unclear", "worse"]
    audited: dict[str, float] | None = None
    """The audited model's permutation importances, on the same rows as the refit's."""
    importances: dict[str, float] | None = None
    """The refit's, unless it is worse."""
    rows: int | None = None
    heir: str | None = None
    """The input that gained the most importance, if it gained a fair part of what was removed."""
    relied_on: bool
    """Whether the audited model's estimates get worse when the column is shuffled."""

    @property
    def replaceable(self) -> bool:
        return self.standing == "as_good" and self.relied_on


class Alternatives(Record):
    alternatives: list[Alternative]
    audited_score: float | None
    """The audited model on the rows that scored the refits."""
    loss: str
    failed: dict[str, str]


class AlternativesCheck(Check[Options, Alternatives]):
    name = "alternatives"
    title = "Equally good models"
    question = "Would an equally good model rely on something else?"
    needs = ("performance", "permutation", "leakage")
    explains = True

    def prepare(self) -> None:
        for position, name in enumerate(self.options.columns):
            if self.subject.model and name not in self.subject.features:
                raise no_such_input(self.place("columns", position), name, self.subject.features)

    def measure(self) -> Alternatives:
        from audit.measurements.alternatives import alternatives

        return alternatives(self.context)

    def judge(self, result: Alternatives) -> Judgement:
        words, score, headline = self.words, result.alternatives[0].score, self._headline(result)
        fitted = "a stand-in (histogram boosting)" if score.stand_in else "the same recipe"
        text = (
            f"A fit of {fitted} on all columns and the same {words.count(score.train_rows, 'training row')}, "
            f"scored on {words.count(score.rows, 'held-out row')}. “As good” means that the whole 95% "
            f"interval shows a loss of at most {words.percent(self.options.tolerance)}."
        )
        if result.audited_score is not None:
            own = words.metric(score.metric, result.audited_score, [score.with_all])
            text += f" The audited model's own score is {own}."
        if rows := next((item.rows for item in result.alternatives if item.rows), None):
            text += f" Reliance is the rise in {LOSS_WORDS[result.loss]} on {words.count(rows, 'row')}."
        limits = [
            "That a column is needed: another recipe might do without it. Nor that either model has the true "
            "causes. Both may differ on rows where the columns stop going together."
        ]
        if score.stand_in:
            limits.append(f"What this model's own recipe would do. {score.stand_in}")
        return Judgement(
            headline=headline,
            findings=list(self._findings(result)),
            reference=Reference(text=text, rows=score.rows, loss=result.loss, seed=self.seed),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary=" ".join(map(self._summary, result.alternatives)),
                reference=f"A model built afresh with every input, tested on {words.cases(score.rows)}.",
                limits=["Which of the inputs, if any, causes the outcome."],
            ),
            not_assessed=[f"Without {words.name(name)}: {why}" for name, why in result.failed.items()],
        )

    def _headline(self, result: Alternatives) -> str:
        words, tried = self.words, result.alternatives
        model = "stand-in model" if tried[0].score.stand_in else "model"
        if item := next((item for item in tried if item.replaceable), None):
            instead = f", relying on {words.name(item.heir)} instead" if item.heir else ""
            return f"A {model} without {words.name(item.removed)} predicts as well{instead}"
        first, name = tried[0].standing, words.name(tried[0].removed)
        return {
            "as_good": f"A {model} without {name} predicts as well, and this one was not shown to need it",
            "unclear": f"It is not clear whether a {model} without {name} predicts as well",
            "worse": f"A {model} refitted without {name} predicts worse",
        }[first]

    def _summary(self, item: Alternative) -> str:
        outcome = {
            "as_good": "as well",
            "unclear": "not clearly as well, nor clearly worse",
            "worse": "worse",
        }
        return (
            f"Built again without {self.words.name(item.removed)}, a model predicts {outcome[item.standing]}."
        )

    def _findings(self, result: Alternatives) -> Iterator[Finding]:
        if names := [item.removed for item in result.alternatives if item.replaceable]:
            them = plural(names, "it", "any one of them")
            yield Finding(
                code="credit-not-unique",
                severity="note",
                features=names,
                message=f"The credit that this model gives to {self.words.names(names)} belongs to this "
                f"fit: a model built without {them} predicts as well.",
                action="Say “this model relies on”, never “the outcome depends on”.",
            )
