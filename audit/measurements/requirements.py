"""Measure a requirement's metric on each set of rows that it covers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from audit.context import Context
from audit.errors import InputError
from audit.measurements.conditions import matching
from audit.measurements.groups import grouped
from audit.measurements.performance import trials_behind
from audit.measurements.scoped import estimates_on, independent_rows
from audit.measurements.scoring import metrics_for
from audit.scans import SMALLEST_SHOWN
from audit.spec.background import Conditions
from audit.spec.governance import Requirement
from audit.stats.bootstrap import Estimate
from audit.subject import Rows
from audit.words import join


@dataclass(frozen=True)
class Scope:
    rows: Rows
    description: str | None
    """Such as "“Region” is North"; None for all the rows."""

    @property
    def hidden(self) -> bool:
        """Whether its figures would be about a few identifiable people."""
        rows, counted = self.rows, self.rows.weights_or_ones > 0
        people = counted.sum() if rows.clusters is None else len(np.unique(rows.clusters[counted]))
        return self.description is not None and int(people) < SMALLEST_SHOWN


def scopes(context: Context, requirement: Requirement, segment: Conditions, place: str) -> Iterator[Scope]:
    """A group whose outcomes are all unknown is a scope too: it cannot drop out of a bar unseen."""
    rows, words = context.subject.holdout, context.words
    phrases: list[str] = []
    kept = np.ones(len(rows), dtype=bool)
    for conditions in (segment, requirement.where):
        met, said = matching(context, rows.frame, conditions, place)
        kept, phrases = kept & met, [*phrases, *said]
    rows = rows.take(kept) if phrases else rows
    if not len(rows.labelled):
        raise InputError(
            place, f"In no held-out row with an outcome {join(phrases)}.", "Correct the conditions."
        )
    if not requirement.by:
        yield Scope(rows.labelled, join(phrases) or None)
        return
    grouping = grouped(context, rows, requirement.by, place)
    for group in np.argsort(-np.bincount(grouping.codes), kind="stable").tolist():
        labels = zip(requirement.by, grouping.labels(group), strict=True)
        description = join([*phrases, *(f"{words.name(name)} is {label}" for name, label in labels)])
        yield Scope(rows.take(grouping.codes == group).labelled, description)


def metric_names(context: Context) -> list[str]:
    rows = context.subject.holdout.labelled.sample(10, 0)
    return list(metrics_for(context, rows, context.subject.predictions[rows.positions]))


def measure_on(
    context: Context, rows: Rows, name: str, known: Estimate | None
) -> tuple[Estimate | None, float]:
    """The metric, unless it is already `known`, and how many independent rows stand behind it.

    A recall rests on the rows that have the outcome, however many others there are.
    """
    predictions = context.subject.predictions[rows.positions]
    found = known or estimates_on(context, rows, predictions, [name]).get(name)
    trials = trials_behind(context, rows, predictions).get(name)
    if found is None or trials is None:
        return found, independent_rows(rows)
    return found, min(round(trials, 6), independent_rows(rows))
