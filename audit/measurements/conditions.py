"""Select rows by conditions typed in a spec, and say which in words."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Bools
from audit.columns import Column
from audit.context import Context
from audit.errors import InputError
from audit.spec.background import Conditions, Range
from audit.stats.association import is_ordered
from audit.subject.reading import parse_value
from audit.words import join


def plain_value(value: Any) -> str | int | float | bool | None:
    """A cell as JSON holds it."""
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, np.float32):
        return float(str(value))  # 0.1, not 0.10000000149
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float | bool) else str(value)


def matching(
    context: Context, frame: pd.DataFrame, conditions: Conditions, place: str
) -> tuple[Bools, list[str]]:
    """The rows that meet every condition, and a phrase for each condition."""
    words, kept, phrases = context.words, np.ones(len(frame), dtype=bool), []
    for name, wanted in conditions.items():
        cells = frame[name]
        column = _as_read(context.subject.reader.columns[name], cells)
        if not isinstance(wanted, Range):
            values = [parse_value(text, column, place) for text in wanted]
            kept &= cells.isin(values).to_numpy()
            shown = join((words.value(name, plain_value(value)) for value in values), 8, last="or")
            phrases.append(f"{words.name(name)} is {shown}")
            continue
        if not is_ordered(cells):
            raise InputError(place, f"'{name}' holds categories, which have no range.", "List the values.")
        ends = []
        for text, phrase, compare in ((wanted.min, "at least", cells.ge), (wanted.max, "at most", cells.le)):
            if text is not None:
                value = parse_value(text, column, place)
                kept &= compare(value).to_numpy()
                ends.append(f"{phrase} {words.value(name, plain_value(value))}")
        phrases.append(f"{words.name(name)} is {' and '.join(ends)}")
    return kept, phrases


def _as_read(column: Column, cells: pd.Series) -> Column:
    """Let a typed value match the table's levels where the model states none."""
    if column.kind in ("category", "unknown") and column.levels is None and not is_ordered(cells):
        return replace(column, kind="category", levels=tuple(cells.dropna().unique().tolist()))
    return column
