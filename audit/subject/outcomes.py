"""Classes and predictions that come from the table, for a model that does not state them."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from audit import limits
from audit.arrays import Floats
from audit.columns import Column, Level
from audit.data.table import Table
from audit.errors import InputError, suggest
from audit.models import Output
from audit.spec.model import Spec
from audit.spec.source import Source as SpecSource
from audit.subject.reading import TableReader, parse_value
from audit.wanted import wanted_columns

if TYPE_CHECKING:
    from audit.plan import Plan

Source = str | pd.DataFrame


def classes_in_table(plan: "Plan", holdout: Source) -> tuple[Level, ...] | None:
    """The target's values in sorted order, or None where it is a quantity."""
    spec = plan.spec
    if spec.model.classes or spec.model.task == "regression":
        return tuple(spec.model.classes) if spec.model.classes else None
    target, place = spec.data.target, plan.source.place("data", "target")
    reader = TableReader(spec.data, plan.source.folder, wanted_columns(plan))
    column = reader.read(holdout, plan.source.place("data", "holdout"), [target]).frame[target]
    declared = spec.model.task or spec.data.positive or isinstance(spec.model.scores, dict)
    values = classes_of(column, bool(declared))
    if not values and pd.api.types.is_numeric_dtype(column) and not declared:
        return None
    if not 2 <= len(values) <= limits.CLASSES:
        cause = f"'{target}' has {len(values):,} distinct values, and classes number 2 to {limits.CLASSES}."
        raise InputError(place, cause, "For a quantity, set model.task: regression. Or list model.classes.")
    return tuple(values)


def classes_of(target: pd.Series, declared: bool = False) -> list[Level]:
    """The sorted values. Over two numbers are a quantity, and give none, unless declared to be classes."""
    values = [
        int(v) if isinstance(v, float) and v.is_integer() else v for v in target.dropna().unique().tolist()
    ]
    if not declared and len(values) > 2 and pd.api.types.is_numeric_dtype(target):
        return []
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def read_scores(
    spec: Spec, source: SpecSource, table: Table, classes: tuple[Level, ...] | None, positive: int
) -> tuple[Floats, Output]:
    """A vendor's predictions, in the shape that a model would give them."""
    scores, place = spec.model.scores, source.place("model", "scores")
    if isinstance(scores, dict):
        return _one_column_each(scores, table, classes or (), place)
    column = table.frame[str(scores)]
    if classes is None:
        return _numbers(table, str(scores))[:, None], "value"
    as_class = Column(str(scores), "category", classes)
    if column.notna().all() and column.nunique() <= len(classes):
        named = {value: parse_value(str(value), as_class, place) for value in column.unique()}
        if set(named.values()) <= set(classes):
            return np.eye(len(classes))[[classes.index(named[value]) for value in column]], "label"
    if len(classes) > 2:
        remedy = "Give a column of predicted classes, or a column for each class as {CLASS: COLUMN, ...}."
        raise InputError(place, f"One column of scores cannot cover {len(classes)} classes.", remedy)
    values = _numbers(table, str(scores))
    output: Output = "probability" if values.min() >= 0 and values.max() <= 1 else "score"
    other = 1 - values if output == "probability" else -values
    return np.column_stack([other, values] if positive else [values, other]), output


def _one_column_each(
    scores: dict[str, str], table: Table, classes: tuple[Level, ...], place: str
) -> tuple[Floats, Output]:
    columns = {parse_value(key, Column("class", "category", classes), place): n for key, n in scores.items()}
    if odd := [level for level in (*columns, *classes) if (level in columns) != (level in classes)]:
        remedy = "Name one column for each class. " + suggest("", classes)
        raise InputError(place, f"The scores and the target do not share the class '{odd[0]}'.", remedy)
    values = np.column_stack([_numbers(table, columns[level]) for level in classes])
    adds_up = values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=0.02)  # as rounded on export
    return values, "probability" if adds_up else "score"


def _numbers(table: Table, name: str) -> Floats:
    values = pd.to_numeric(table.frame[name], errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := ~np.isfinite(values)).any():
        place = f"{table.where(int(bad.argmax()))}, column '{name}'"
        raise InputError(place, "The score is missing or is not a number.", "Give every row a score.")
    return values
