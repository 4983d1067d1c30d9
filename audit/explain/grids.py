"""The values at which a curve is drawn."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from audit.arrays import Ints
from audit.errors import InputError

TAIL = 0.01  # share left out at each end, so that an outlier does not stretch the curve


def default_grid(column: "pd.Series[Any]", points: int) -> "pd.Series[Any]":
    """Values that occur in the column, and so are valid, in order and with the gap last.

    Where there are more than `points`: quantiles of numbers and dates, the commonest of categories.
    """
    codes, levels = column.factorize(sort=True)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    if len(levels) <= points:
        chosen = np.arange(len(levels))
    elif is_numeric_dtype(column) or is_datetime64_any_dtype(column):
        chosen = _quantiles(counts, points)
        if len(chosen) < points // 2:  # one value, often zero, fills most of the column
            chosen = _quantiles(np.minimum(counts, max(1, int(np.sort(counts)[:-1].sum()) // points)), points)
    else:
        chosen = np.sort(np.argsort(-counts, kind="stable")[:points])
    example = np.full(len(levels) + 1, -1)  # a row that holds each level; the gap's code is -1, the last
    example[codes] = np.arange(len(column))
    rows: Ints = example[np.append(chosen, -1)]
    return column.take(rows[rows >= 0])


def _quantiles(counts: Any, points: int) -> Any:
    return np.unique(np.searchsorted(counts.cumsum(), np.linspace(TAIL, 1 - TAIL, points) * counts.sum()))


def given_grid(column: "pd.Series[Any]", grid: ArrayLike) -> "pd.Series[Any]":
    """The caller's values, in the column's type unless that would change them."""
    place = f"grid['{column.name}']"
    if np.ndim(grid) != 1 or not np.size(grid):
        raise InputError(place, "It is not a list of values.", "Give at least one value.")
    values: pd.Series[Any] = pd.Series(list(grid))  # type: ignore[arg-type]
    try:
        if is_datetime64_any_dtype(column):
            return pd.to_datetime(values).astype(column.dtype)
        if not is_numeric_dtype(column):
            return values if isinstance(column.dtype, pd.CategoricalDtype) else values.astype(object)
        numbers = pd.to_numeric(values)
    except (TypeError, ValueError) as error:
        raise InputError(
            place, f"Its values do not fit a column of {column.dtype}.", "Give values like the column's own."
        ) from error
    if column.dtype.kind != "f" and (numbers.isna().any() or (numbers % 1 != 0).any()):
        return numbers
    typed = numbers.astype(column.dtype)
    return typed if column.dtype.kind == "f" or (typed == numbers).all() else numbers
