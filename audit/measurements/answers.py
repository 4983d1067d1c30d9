"""Answers to questions about the model itself, from what the other checks measured."""

from functools import cached_property
from typing import cast

from audit.checks import permutation
from audit.checks.performance import Options as PerformanceOptions
from audit.checks.performance import PerformanceCheck
from audit.context import Context
from audit.contract import Judgement, Plain
from audit.language.mentions import asks_yes_or_no, looked_for, mentioned, partly_named
from audit.language.text import normalise
from audit.language.topics import goes_beyond_the_whole
from audit.language.vocabulary import Rule
from audit.measurements.drift import words as drift
from audit.measurements.drift.records import Drift
from audit.measurements.drift.records import Options as DriftOptions
from audit.measurements.fairness import words as fairness
from audit.measurements.fairness.records import Fairness
from audit.measurements.performance_records import Performance
from audit.words import join, plural

MOST_NAMED = 4
_FAIRNESS = Rule(
    r"(?:un)?fair(?:ness)?(?! (?:to (?:say|assume|conclude)|amount|bit|share|number|enough))",
    r"(?:treat\w*|treated) .*(?:fairly|unfairly|equally)|discriminat\w+(?! between)|bias(?:ed)? against",
)
_HOW_OFTEN_WRONG = Rule(
    r"how often (?:is|does) (?:it|the model) (?:wrong|get it wrong|err|make a mistake)(?= \?|$)"
)
_DRIFT = Rule(r"drift\w*|data (?:has |have )?(?:changed|shifted)")
_THE_PRESENT = Rule(r"still|today|nowadays|currently|these days|recent\w*|lately|drift\w*|stale|out of date")


class Answerer:
    def __init__(self, context: Context) -> None:
        self.context, self.words = context, context.words
        self.spec, self.subject = context.spec, context.subject

    @cached_property
    def columns(self) -> dict[str, tuple[str, str]]:
        """The names of every column, the model's inputs or not."""
        columns = (*self.subject.features, *self.subject.holdout.table.header)
        return {column: (column, self.words.label(column)) for column in columns}

    def reliance(self, text: str) -> str:
        result = self.context.result("permutation", permutation.Reliance)
        if result is None:
            return "This audit could not measure what the model relies on."
        words, items = self.words, {item.name: item for item in result.importances}
        names = self.columns | {name: (name, name) for name, item in items.items() if item.declared}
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

    def performance(self, text: str, named: list[str]) -> str:
        result = self.context.result("performance", Performance)
        if result is None:
            return "This audit could not measure how well the model predicts."
        words, said = self.words, self._warning()
        if now := self.present(text):
            return " ".join([*said, now, *self._flattered()])
        if set(named) - {self.spec.data.target} or goes_beyond_the_whole(normalise(text)):
            said.append("What follows is only the model's overall record, which may not settle this.")
        check = PerformanceCheck(PerformanceOptions(), self.context)
        wrong = self._wrong(result) if _HOW_OFTEN_WRONG(normalise(text)) else None
        said.append(wrong or _plain(check.judge(result)).summary)
        said.append(
            f"That covers {words.cases(result.rows)} set aside for testing, taken together: not any one "
            f"kind of {words.one}, nor the future."
        )
        return " ".join([*said, *self._flattered()])

    def _wrong(self, result: Performance) -> str | None:
        accuracy = next((metric for metric in result.metrics if metric.name == "accuracy"), None)
        if accuracy is None or accuracy.baseline is None:
            return None
        own, naive = (self.words.percent(1 - right, 1) for right in (accuracy.value, accuracy.baseline))
        return (
            f"It is wrong for {own} of {self.words.many}. Always choosing the commonest outcome would be "
            f"wrong for {naive}."
        )

    def _flattered(self) -> list[str]:
        late = [name for name in self.subject.features if self.spec.timing(name) == "after"]
        given = f"is given {self.words.names(late)}, known only afterwards"
        return [f"It may flatter the model, which {given}."] if late else []

    def _warning(self) -> list[str]:
        result = self.context.result("performance", Performance)
        unreliable = result is not None and not result.beats_baseline
        return ["The model was not shown to predict better than a constant."] if unreliable else []

    def fairness(self, text: str) -> str | None:
        """None unless the question speaks of fairness."""
        if not _FAIRNESS(normalise(text)):
            return None
        found = "The model's results were not compared between groups: ask the team to do so."
        if result := self.context.result("fairness", Fairness):
            found = fairness.Wording(self.words, result).overview()
        return f"Figures alone cannot say what is fair, or what a change would do. {found}"

    def drift(self, text: str) -> str | None:
        """None unless the question speaks of drift, and the audit has current rows."""
        result = self.context.result("drift", Drift)
        if result is None or not _DRIFT(normalise(text)):
            return None
        options = self.context.options("drift", DriftOptions)
        told = _plain(drift.Wording(self.words, result, options).judgement(self.spec.seed))
        return f"{told.headline}. {told.summary} This does not show why, or what a change would do."

    def present(self, text: str) -> str | None:
        """None unless the question speaks of the present, and the audit has current rows."""
        result = self.context.result("drift", Drift)
        if result is None or not _THE_PRESENT(normalise(text)):
            return None
        return drift.accuracy_now(self.words, result)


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
