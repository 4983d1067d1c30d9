"""Measure a requirement's metric on each set of rows that it covers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from audit.context import Context
from audit.errors import InputError
from audit.measurements.conditions import matching, plain_value
from audit.measurements.performance import trials_behind
from audit.measurements.scoring import metrics_for
from audit.spec.background import Conditions
from audit.spec.governance import Requirement
from audit.stats.bootstrap import Estimate, estimate, widen_at_edge
from audit.subject import Rows
from audit.words import join

MOST_GROUPS = 100


@dataclass(frozen=True)
class Scope:
    rows: Rows
    description: str | None
    """Such as "“Region” is North"; None for all the rows."""


def scopes(context: Context, requirement: Requirement, segment: Conditions, place: str) -> Iterator[Scope]:
    rows, words, phrases = context.subject.holdout.labelled, context.words, []
    for conditions in filter(None, (segment, requirement.where)):
        kept, said = matching(context, rows.frame, conditions, place)
        rows, phrases = rows.take(kept), [*phrases, *said]
    if not len(rows):
        raise InputError(
            place, f"In no held-out row with an outcome {join(phrases)}.", "Correct the conditions."
        )
    if not requirement.by:
        yield Scope(rows, join(phrases) or None)
        return
    groups = rows.frame.groupby(requirement.by, dropna=False, observed=True, sort=False).ngroup().to_numpy()
    if groups.max() >= MOST_GROUPS:
        cause = f"{join(requirement.by)} makes {groups.max() + 1:,} groups, and the limit is {MOST_GROUPS}."
        raise InputError(place, cause, "Use a column with fewer values, or `where` with ranges.")
    for group in (rows.take(groups == number) for number in np.argsort(-np.bincount(groups), kind="stable")):
        values = [
            f"{words.name(n)} is {words.value(n, plain_value(group.frame[n].iloc[0]))}"
            for n in requirement.by
        ]
        yield Scope(group, join([*phrases, *values]))


def metric_names(context: Context) -> list[str]:
    rows = context.subject.holdout.labelled.sample(10, 0)
    return list(metrics_for(context, rows, context.subject.predictions[rows.positions]))


def measure_on(context: Context, rows: Rows, name: str) -> Estimate | None:
    """On the `performance` check's own resamples, so that the two never print different intervals."""
    predictions = context.subject.predictions[rows.positions]
    metric = {name: metrics_for(context, rows, predictions)[name]}
    found = estimate(metric, rows.weights_or_ones, rows.clusters, context.seed("performance")).get(name)
    trials = trials_behind(context, rows, predictions)
    return widen_at_edge(found, trials[name]) if found and name in trials else found
