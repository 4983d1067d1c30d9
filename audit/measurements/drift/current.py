"""The current table's scores and outcomes, and how they differ from the audited ones."""

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.context import Context
from audit.errors import InputError
from audit.measurements.drift.measure import OTHER_LEVEL, Tables, shifts
from audit.measurements.drift.records import Shifted
from audit.scans import FEWEST_JUDGED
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


def _as_classes(context: Context, positions: Floats) -> pd.DataFrame:
    subject = context.subject
    return pd.DataFrame(
        {subject.about.target: pd.Series(subject.classes).take(positions.astype(int)).to_numpy()}
    )


def prediction_shift(context: Context, tables: Tables, current: Floats, min_distance: float) -> Shifted:
    """Of the estimate or the explained class's score, and of the first choice where that says more."""
    subject, views = context.subject, []
    sides = subject.predictions[tables.before.positions], current
    if subject.about.output != "label":
        # Under the target's name a regression's estimates take its unit; no column can have a blank name.
        name = " " if subject.classes else subject.about.target
        views.append([pd.DataFrame({name: side[:, subject.positive]}) for side in sides])
    if subject.about.output == "label" or subject.about.task == "multiclass":
        views.append([_as_classes(context, side.argmax(axis=1) * 1.0) for side in sides])
    found = [
        shifts(context, tables, old, new, min_distance, OTHER_LEVEL / len(views))[0] for old, new in views
    ]
    best = max(found, key=lambda shift: (shift["drifted"], shift["distance"]))
    return Shifted(
        **best | {"name": "first_choice" if subject.classes and best["name"] != " " else "estimate"}
    )


def outcome_shift(context: Context, tables: Tables, min_distance: float) -> Shifted | None:
    """`tables` hold labelled rows."""
    if min(np.count_nonzero(weights) for weights in tables.weights) < FEWEST_JUDGED:
        return None
    old, new = (
        _as_classes(context, rows.target) if context.subject.classes else rows.frame[[rows.keys.target]]
        for rows in (tables.before, tables.after)
    )
    return Shifted(**shifts(context, tables, old, new, min_distance, OTHER_LEVEL)[0])
