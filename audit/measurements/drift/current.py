"""The current table's scores and outcomes, and how they differ from the audited ones."""

from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.context import Context
from audit.errors import InputError
from audit.measurements.drift.measure import OTHER_LEVEL, Tables, shifts
from audit.measurements.drift.records import Move, Options, Shifted
from audit.scans import FEWEST_JUDGED
from audit.stats.shift import compare_columns, furthest_class
from audit.subject.outcomes import read_scores
from audit.wanted import score_columns


def current_scores(context: Context) -> Floats | None:
    """The current table's column of scores, read as the held-out one was. None if it has none."""
    subject, table = context.subject, context.subject.tables["current"].table
    if not all(name in table.frame for name in score_columns(context.spec)):
        return None
    scores, output = read_scores(context.spec, context.source, table, subject.classes, subject.positive)
    audited = subject.about.output
    if output != audited and (audited == "label" or output == "score"):
        kinds = {"label": "classes", "probability": "probabilities", "score": "scores outside 0 to 1"}
        cause = f"The held-out table holds {kinds[audited]}, and {table.name} holds {kinds[output]}."
        raise InputError(context.source.place("model", "scores"), cause, "Write both on the same scale.")
    return scores


def _class_shift(
    context: Context, tables: Tables, sides: tuple[Ints, Ints], options: Options, level: float
) -> dict[str, Any]:
    """Of all classes together, or else of the one whose share is the most times apart."""
    target, classes = context.subject.about.target, pd.Series(context.subject.classes)
    old, new = (pd.DataFrame({target: classes.take(side).to_numpy()}) for side in sides)
    shift = shifts(context, tables, old, new, options.min_distance, level)[0]
    if shift["drifted"] or not (furthest := furthest_class(sides, tables.weights)):
        return shift
    at, before, after = furthest
    if max(before, after) < options.min_ratio * min(before, after):
        return shift
    (alone,) = compare_columns(
        *tables.samples(*(pd.DataFrame({target: side == at}).astype("category") for side in sides))
    )
    p_value = min(alone.p_value * (len(classes) if len(classes) > 2 else 1), 1)
    if p_value >= level:
        return shift
    move = Move(what=context.words.value(target, classes[at]), before=before, after=after)
    return shift | {"large": True, "drifted": True, "p_value": p_value, "move": move}


def prediction_shift(context: Context, tables: Tables, current: Floats, options: Options) -> Shifted:
    """Of the estimate or the explained class's score, and of the first choice where that says more."""
    subject, found = context.subject, []
    audited = subject.predictions[tables.before.positions]
    scored = subject.about.output != "label"
    chooses = not scored or subject.about.task == "multiclass"
    level = OTHER_LEVEL / (scored + chooses)
    if scored:
        # Under the target's name a regression's estimates take its unit; no column can have a blank name.
        name = " " if subject.classes else subject.about.target
        old, new = (pd.DataFrame({name: side[:, subject.positive]}) for side in (audited, current))
        found.append(shifts(context, tables, old, new, options.min_distance, level)[0] | {"name": "estimate"})
    if chooses:
        choices = audited.argmax(axis=1), current.argmax(axis=1)
        found.append(_class_shift(context, tables, choices, options, level) | {"name": "first_choice"})
    return Shifted(**max(found, key=lambda shift: (shift["drifted"], shift["distance"])))


def outcome_shift(context: Context, tables: Tables, options: Options) -> Shifted | None:
    """`tables` hold labelled rows."""
    if min(np.count_nonzero(weights) for weights in tables.weights) < FEWEST_JUDGED:
        return None
    before, after = tables.before, tables.after
    if context.subject.classes:
        outcomes = before.target.astype(int), after.target.astype(int)
        return Shifted(**_class_shift(context, tables, outcomes, options, OTHER_LEVEL))
    old, new = (rows.frame[[rows.keys.target]] for rows in (before, after))
    return Shifted(**shifts(context, tables, old, new, options.min_distance, OTHER_LEVEL)[0])
