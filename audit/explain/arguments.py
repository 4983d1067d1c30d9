"""Check the arguments that the methods share."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from audit.arrays import Floats
from audit.columns import Level
from audit.errors import InputError, no_such_input, suggest
from audit.models import as_model
from audit.models.base import Model, Scale

Table = pd.DataFrame | NDArray[Any]
Groups = Mapping[str, Sequence[str]]


def model_and_rows(model: object, table: Table) -> tuple[Model, pd.DataFrame]:
    """The model behind one interface, and its inputs from the table."""
    fitted = as_model(model, sample=_named(table, "X"))
    return fitted, rows_for(fitted, table, "X")


def rows_for(model: Model, table: Table, place: str) -> pd.DataFrame:
    """The model's inputs in the model's order: by name from a frame, by position from an array."""
    frame, features = _named(table, place).rename(columns=str), model.features
    if not isinstance(table, pd.DataFrame) and frame.shape[1] == len(features):
        return frame.set_axis(features, axis=1)
    for name in features:
        if name not in frame.columns:
            raise InputError(
                place, f"The model needs a column '{name}', which is absent.", suggest(name, frame.columns)
            )
    return frame[features]


def _named(table: Table, place: str) -> pd.DataFrame:
    if np.ndim(table) != 2:
        raise InputError(place, "It is not a table.", "Pass a DataFrame, with one row for each case.")
    frame = pd.DataFrame(table)
    if frame.empty:
        raise InputError(place, "The table is empty.", "Pass at least one row.")
    if (names := frame.columns.map(str)).has_duplicates:
        name = names[names.duplicated()][0]
        raise InputError(place, f"Two columns are named '{name}'.", "Rename or drop one of them.")
    return frame


def positions(model: Model, names: str | Sequence[str], place: str) -> list[int]:
    """Where these columns stand among the model's inputs."""
    index = {name: position for position, name in enumerate(model.features)}
    wanted = list(dict.fromkeys([names] if isinstance(names, str) else names))
    if not wanted:
        raise InputError(place, "It names no column.", "Name at least one of the model's inputs.")
    for name in wanted:
        if name not in index:
            raise no_such_input(place, name, index)
    return [index[name] for name in wanted]


def one_per_row(values: ArrayLike, rows: int, place: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(
            place,
            f"It has shape {array.shape}, for a table of {rows:,} rows.",
            "Give one value for each row.",
        )
    return array.ravel()


def shares(weights: ArrayLike | None, rows: int) -> Floats:
    """Weights that sum to one; equal ones by default."""
    if weights is None:
        return np.full(rows, 1 / rows)
    values: Floats = np.asarray(pd.to_numeric(one_per_row(weights, rows, "weights"), errors="coerce"), float)
    if not np.isfinite(values).all() or values.min() < 0 or not values.any():
        raise InputError(
            "weights",
            "A weight is missing, negative or not a number, or all are zero.",
            "Give each row a weight of zero or more.",
        )
    return values / float(values.sum())


def output_for(model: Model, target: Level | None, scale: Scale) -> int:
    """Which of the model's outputs to explain: that of the class `target`, or else the last."""
    if scale not in get_args(Scale):
        raise InputError("scale", f"There is no scale '{scale}'.", suggest(scale, get_args(Scale)))
    if target is None:
        return len(model.classes) - 1 if model.classes else 0
    if model.classes is None:
        raise InputError("target", "The model has no classes.", "Leave `target` out.")
    if target not in model.classes:
        raise InputError("target", f"The model has no class {target!r}.", suggest(target, model.classes))
    return model.classes.index(target)


def at_least(value: int, least: int, place: str) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise InputError(place, f"It is {value!r}.", f"Give a whole number of at least {least}.")
