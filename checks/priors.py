"""Does the model match what the team expected?"""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from audit.checks.permutation import LOSS_WORDS
from audit.contract import (
    Check,
    Finding,
    InputError,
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
from audit.spec.fields import AnyCase
from audit.words import join

Direction = Literal["up", "down"]
Kind = Literal["ranking", "direction", "irrelevant", "proxy", "unlisted"]
Outcome = Literal["as_expected", "unclear", "explained", "surprise"]
MOST_DIRECTIONS = 50

ACTIONS: dict[Kind, str] = {
    "ranking": "Check how these columns are coded and when they are recorded, or revise the expectation.",
    "direction": "Check the column's sign and coding, and the outcome's, or revise the expectation.",
    "irrelevant": "Check whether the column leaks the outcome or stands in for something else.",
    "proxy": "Check how the direct measure is coded, and whether its stand-in leaks the outcome.",
    "unlisted": "Check when the column is recorded: an unexpected leader is how a leak looks.",
}


class Options(Keys):
    ranking: Many[Text] = Field(default_factory=list)
    """Columns, or groups of the spec, from the most important down."""
    direction: dict[Text, AnyCase[Direction]] = Field(default_factory=dict, max_length=MOST_DIRECTIONS)
    """Which way the prediction should move as the column rises."""
    irrelevant: Many[Text] = Field(default_factory=list)
    min_share: Annotated[float, Field(gt=0, le=1), Looser("higher")] = 0.02
    """A surprise must concern this share of the summed importance: on many rows any trifle is significant."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.ranking)) < len(self.ranking):
            raise ValueError("The ranking lists a name twice. Give each one place.")
        if both := [name for name in self.irrelevant if name in self.ranking or name in self.direction]:
            raise ValueError(f"'{both[0]}' is expected both to matter and to be irrelevant. Keep one.")
        return self


class Trend(Record):
    """The average curve over the middle 90% of the column."""

    shape: Literal["up", "down", "both", "flat"]
    change: float
    """Its largest rise or fall, in the prediction's unit."""
    low: float
    high: float
    rows: int


class Expectation(Record):
    kind: Kind
    name: str
    outcome: Outcome
    """`explained`: not as expected, for a reason that is no sign of a fault."""
    other: str | None = None
    """What it was outranked by, or outranked."""
    p_value: float | None = None
    """Of a surprise, after Holm's correction."""
    message: str | None = None


class Standing(Record):
    name: str
    features: list[str]
    share: float
    """Its permutation importance, as a share of the sum over all columns."""
    low: float
    high: float
    expected_rank: int | None
    expected_direction: Direction | None
    irrelevant: bool
    proxy_for: str | None
    trend: Trend | None
    outcome: Outcome


class Priors(Record):
    expectations: list[Expectation]
    columns: list[Standing]
    rows: int
    loss: str


class PriorsCheck(Check[Options, Priors]):
    name = "priors"
    title = "Expectations"
    question = "Does it match what the team expected?"
    audiences = ("developer", "manager")
    enabled_by = "Write down what should matter under checks.priors."
    needs = ("performance", "permutation")
    explains = True

    def prepare(self) -> None:
        from audit.stats.association import is_ordered

        options, inputs = self.options, self.subject.features
        proxies = any(self.words.feature(name).proxy_for for name in inputs)
        if not (options.ranking or options.direction or options.irrelevant or proxies):
            raise InputError(
                self.place(), "It states no expectation.", "Add ranking, direction or irrelevant."
            )
        for key in ("ranking", "direction", "irrelevant") if self.subject.model else ():
            known = inputs if key == "direction" else [*inputs, *self.spec.groups]
            for position, name in enumerate(getattr(options, key)):
                place = self.place(key, name if key == "direction" else position)
                if name not in known:
                    raise no_such_input(place, name, known)
                if key == "direction" and not is_ordered(self.subject.holdout.frame[name]):
                    cause = f"'{name}' holds categories, which have no up or down."
                    raise InputError(place, cause, "Remove it here, or list it under ranking.")

    def measure(self) -> Priors:
        from audit.measurements.priors import Expectations

        return Expectations(self.context, self.options).compare()

    def judge(self, result: Priors) -> Judgement:
        words, headline = self.words, self._headline(result)
        text = (
            f"The expectations in the spec, against the rise in {LOSS_WORDS[result.loss]} when a column is "
            f"shuffled on {words.count(result.rows, 'held-out row')}. A surprise is significant at 5% after "
            f"Holm's correction, and concerns at least {words.percent(self.options.min_share)} of the "
            "summed importance."
        )
        if trends := [column.trend for column in result.columns if column.trend]:
            text += (
                f" A direction is that of the average {words.scale()} of "
                f"{words.count(trends[0].rows, 'row')}, over the middle 90% of the column."
            )
        limits = [
            "Whether the model or the team is right, or whether the expectations were written before anyone "
            "looked. A match does not make a column a cause."
        ]
        return Judgement(
            headline=headline,
            findings=list(self._findings(result)),
            reference=Reference(text=text, rows=result.rows, loss=result.loss, seed=self.seed),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary="The team wrote down what should matter. A surprise can point to faulty data.",
                reference=f"How the model behaves on {words.cases(result.rows)} set aside for testing.",
                limits=limits,
            ),
        )

    def _headline(self, result: Priors) -> str:
        def names(outcome: Outcome) -> list[str]:
            return list(dict.fromkeys(item.name for item in result.expectations if item.outcome == outcome))

        if surprises := names("surprise"):
            return f"The model does not treat {self.words.names(surprises, 2)} as the team expected"
        if not result.expectations:
            return "No expectation could be tested"
        if open_ := names("explained") + names("unclear"):
            which = self.words.names(dict.fromkeys(open_), 2)
            return f"No clear surprise, but not all is confirmed about {which}"
        return "The model behaves as the team expected"

    def _findings(self, result: Priors) -> Iterator[Finding]:
        """One for each kind, however many columns it concerns."""
        features = {column.name: column.features for column in result.columns}
        for kind, action in ACTIONS.items():
            for outcome in ("surprise", "explained"):
                found = [x for x in result.expectations if x.kind == kind and x.outcome == outcome]
                if not found:
                    continue
                named = [name for item in found for name in (item.name, item.other) if name]
                rest = join((self.words.name(item.name) for item in found[1:]), 3)
                yield Finding(
                    code=f"prior-{kind}" if outcome == "surprise" else "prior-differs",
                    severity="review" if outcome == "surprise" else "note",
                    features=list(dict.fromkeys(c for name in named for c in features.get(name, [name]))),
                    message=f"{found[0].message}" + (f" Also not as expected: {rest}." if rest else ""),
                    action=action if outcome == "surprise" else "Check that the team accepts this.",
                )
