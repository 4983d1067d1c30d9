"""The randomised trial that would answer a causal question: its size, and its description.

Checks import this module at start-up, so NumPy and the language rules are imported where they are used.
"""

import math

from audit.about import Record
from audit.context import Context, once

FEW_ENTITIES = 30


class Outcome(Record):
    """The held-out target, from which trials are sized."""

    rows: int
    spread: float
    rate: float | None
    """The share of the explained class; null for a regression."""
    entities: int | None
    """Null unless there are two or more."""
    design_effect: float


class Trial(Record):
    rows_per_group: int
    entities_per_group: int | None
    detectable_change: float
    default_change: bool
    power: float
    level: float


@once
def outcome(context: Context) -> Outcome | None:
    """None where the held-out target never varies."""
    import numpy as np

    from audit.stats.power import design_effect, spread_of

    subject, rows = context.subject, context.subject.holdout.labelled
    counted = rows.weights_or_ones > 0
    values, weights = rows.target[counted], rows.weights_or_ones[counted]
    if subject.classes:
        values = (values == subject.positive).astype(float)
    if not len(values) or values.min() == values.max():
        return None
    entities, effect = None, 1.0
    if rows.clusters is not None and (count := len(np.unique(rows.clusters[counted]))) > 1:
        entities, effect = count, design_effect(values, rows.clusters[counted], weights)
    return Outcome(
        rows=len(values),
        spread=spread_of(values, weights),
        rate=float(np.average(values, weights=weights)) if subject.classes else None,
        entities=entities,
        design_effect=effect,
    )


def size(context: Context, stated_change: float | None) -> Trial | None:
    from audit.stats import power

    if (seen := outcome(context)) is None:
        return None
    change = stated_change or power.default_change(seen.spread, seen.rate)
    if seen.rate is None:
        rows = power.rows_for_mean(seen.spread, change)
    else:
        rows = power.rows_for_rate(seen.rate, change)
    each = seen.rows / seen.entities if seen.entities else 1
    units = power.units_to_assign(rows * seen.design_effect, each)
    return Trial(
        rows_per_group=math.ceil(units * each),
        entities_per_group=units if seen.entities else None,
        detectable_change=change,
        default_change=stated_change is None,
        power=power.POWER,
        level=power.LEVEL,
    )


def proposal(context: Context, question: str, named: list[str], trial: Trial | None) -> str:
    """What to do, for a question that names these columns."""
    words, data = context.words, context.spec.data
    group = ""
    design = f"{_action(context, question, named)} for a random set of {words.many}"
    if trial and trial.entities_per_group and data.entity:
        design += f", keeping those with the same {words.name(data.entity)} together,"
        group = f" ({words.count(_rounded_up(trial.entities_per_group))} values of {words.name(data.entity)})"
    design += " and compare them with the rest"
    if trial is None:
        return f"{design}. Its size cannot be worked out: {words.outcome()} never varies in the test data."
    terms = f"{words.percent(trial.power)} power, {words.percent(trial.level)} level"
    terms += "; that size of change is a default" if trial.default_change else ""
    caveat = "" if data.target in named else " A trial of another outcome needs its own size."
    return (
        f"{design}: about {words.cases(_rounded_up(trial.rows_per_group))} in each group{group} would detect "
        f"a change of {_change(context, trial.detectable_change)} ({terms}).{caveat}"
    )


def basis(context: Context, seen: Outcome) -> str:
    words = context.words
    figure = f"they vary by about {words.amount(seen.spread)} (standard deviation)"
    if seen.rate is not None:
        figure = f"a share of {words.percent(seen.rate)}"
    text = f"Trial sizes rest on the outcomes of the {words.cases(seen.rows)} tested: {figure}."
    if seen.entities:
        times = words.number(seen.design_effect, 2)
        text += f" Keeping related {words.many} together multiplies the sizes by {times}."
    return text


def limits(context: Context, seen: Outcome) -> list[str]:
    words, entity = context.words, context.spec.data.entity
    found = [
        "Whether a trial is practical, lawful or fair. Its size assumes outcomes like these, none missing, "
        "and groups that do not affect each other."
    ]
    if entity and (count := seen.entities or 1) < FEW_ENTITIES:
        values = f"{words.count(count, 'value')} of {words.name(entity)}"
        found.append(f"A dependable size for a trial: the test data has only {values}.")
    return found


def _action(context: Context, question: str, named: list[str]) -> str:
    """Something that can be assigned at random, whatever the question proposes."""
    from audit.language import causal
    from audit.language.text import normalise

    words, spec, text = context.words, context.spec, normalise(question)
    others = (name for name in named if name != spec.data.target)
    if fixed := [name for name in others if words.feature(name).protected or spec.timing(name) == "after"]:
        return f"{words.names(fixed)} cannot be assigned, so try an action that you control"
    action = "try one change at a time" if causal.seeks_a_cause(text) else "make the change"
    if causal.looks_back(text):
        return f"A trial cannot replay the past, but from now on you can {action}"
    return f"To find out, {action}"


def _change(context: Context, change: float) -> str:
    words, subject, seen = context.words, context.subject, outcome(context)
    if seen is None or seen.rate is None:
        return f"{words.amount(change)} in {words.outcome()}"
    points = words.number(100 * change)
    return (
        f"{points} percentage {'point' if points == '1' else 'points'} in the share with "
        f"{words.outcome(subject.about.classes[subject.positive])}, now {words.percent(seen.rate)}"
    )


def _rounded_up(count: int) -> int:
    """To two significant digits, upwards, so that the size printed still has the power."""
    step: int = 10 ** max(len(str(count)) - 2, 0)
    return -(-count // step) * step
