"""Choose the cases to explain."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.context import Context
from audit.errors import InputError, suggest
from audit.measurements.backgrounds import Backgrounds
from audit.subject.rows import Rows, rows_of

DEFAULT_CASES = {"low": 0.1, "typical": 0.5, "high": 0.9}  # quantiles of the estimate
_CANDIDATES = 5_000


def require_own_ids(rows: Rows, among: Sequence[str] | None = None) -> None:
    """A letter is filed under its id, so the id must name one row."""
    counts = Counter(rows.ids)
    wanted = counts if among is None else set(among)
    for row, case in enumerate(rows.ids):
        if case in wanted and (counts[case] > 1 or not case.strip()):
            cause = f"The id '{case}' is on {counts[case]} rows." if case.strip() else "The id is missing."
            remedy = (
                "Give each case its own id. A column that repeats for one person belongs under data.entity."
            )
            raise InputError(f"{rows.where(row)}, column '{rows.keys.id}'", cause, remedy)


def read_cases(
    context: Context, source: str | pd.DataFrame, place: str, also: Sequence[str], **options: Any
) -> Rows:
    """New cases need the model's inputs, their ids and the columns in `also`, but no outcome."""
    subject, keys = context.subject, context.spec.data
    required = [*subject.features, *also, *filter(None, [keys.id])]
    table = subject.reader.read(source, place, required, outcomes=False, **options)
    return rows_of(table, keys, subject.classes)


def named_cases(rows: Rows, ids: Sequence[str], place: str) -> Rows:
    position_of = {case: position for position, case in enumerate(rows.ids)}
    found = []
    for case in ids:
        known = case if case in position_of else case.removesuffix(".0")
        if known not in position_of:
            if rows.keys.id is None:
                remedy = f"Without data.id, cases are row numbers from 1 to {len(rows):,}."
            else:
                remedy = f"Use a value of '{rows.keys.id}'. " + suggest(case, rows.ids[:_CANDIDATES], most=3)
            raise InputError(place, f"There is no case '{case}' in {rows.table.name}.", remedy)
        found.append(known)
    require_own_ids(rows, found)
    return rows.take(np.array([position_of[case] for case in dict.fromkeys(found)]))


def default_cases(context: Context, backgrounds: Backgrounds) -> dict[int, str]:
    """The positions of a low, a typical and a high estimate, among the rows that can have a letter."""
    subject = context.subject
    rows = subject.holdout.sample(_CANDIDATES, context.seed("cases"))
    counts = Counter(subject.holdout.ids if rows.keys.id else rows.ids)
    keys = backgrounds.keys(rows.frame)
    possible = {key: backgrounds.shortage(key) is None for key in dict.fromkeys(keys)}
    eligible = [
        bool(i.strip()) and counts[i] == 1 and possible[k] for i, k in zip(rows.ids, keys, strict=True)
    ]
    positions = rows.positions[eligible]
    ordered = positions[np.argsort(subject.predictions[positions, subject.positive], kind="stable")]
    return {
        int(ordered[round(q * (len(ordered) - 1))]): role for role, q in DEFAULT_CASES.items() if len(ordered)
    }
