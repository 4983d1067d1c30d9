"""Put each column in the form that a library needs, whatever form the table holds it in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Floats
from audit.columns import Column, Kind
from audit.models.declared import plain

# `objects` marks gaps with NaN and `objects_none` with None: an encoder takes them for two levels.
Form = pd.CategoricalDtype | Literal["numbers", "objects", "objects_none"]


@dataclass(frozen=True)
class Need:
    """What a model tells of one of its inputs."""

    kind: Kind = "unknown"
    levels: tuple[Any, ...] | None = None
    form: Form | None = None

    def column(self, name: str) -> Column:
        return Column(name, self.kind, self.levels)


NUMBER = Need("number", form="numbers")


def category(seen: Iterable[Any], form: Form | None) -> Need:
    values = [value for value in seen if not pd.isna(value)]
    if values and isinstance(values[0], np.datetime64 | pd.Timestamp):
        return Need("date", form=form)
    levels = plain(values)
    if levels and all(isinstance(level, bool) for level in levels):
        return Need("boolean", form=form)
    return Need("category", levels, form)


def coded(levels: Iterable[Any]) -> Need:
    """A category that a booster reads as its position among these levels."""
    values = list(levels)
    return category(values, pd.CategoricalDtype(values))


def forms_of(names: Iterable[str], needs: Iterable[Need], sample: pd.DataFrame | None) -> dict[str, Form]:
    """Where the model tells nothing, the caller's own categoricals stay: its code may rely on them."""
    own = {} if sample is None else {str(name): dtype for name, dtype in sample.dtypes.items()}
    forms: dict[str, Form] = {}
    for name, need in zip(names, needs, strict=True):
        if need.form is not None:
            forms[name] = need.form
        elif isinstance(dtype := own.get(name), pd.CategoricalDtype):
            forms[name] = dtype
    return forms


def codes(column: "pd.Series[Any]", levels: "pd.Index[Any]") -> NDArray[np.intp]:
    """Each value's position among the training levels; -1 for a gap or a level that is not there."""
    own, values = factorized(column)
    position = {level: code for code, level in enumerate(levels.tolist())}
    return np.array([*(position.get(value, -1) for value in values), -1], dtype=np.intp).take(own)


def factorized(column: "pd.Series[Any]") -> tuple[NDArray[Any], list[Any]]:
    """Distinct values, and each row's position among them (-1 for a gap)."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), column.cat.categories.tolist()
    own, values = pd.factorize(column)
    return own, values.tolist()


def numbers(column: "pd.Series[Any]") -> Floats:
    try:
        if column.dtype.kind in "mM":
            raise TypeError("dates would turn into counts of an arbitrary unit")
        if isinstance(column.dtype, pd.CategoricalDtype):
            return np.asarray(column, dtype=np.float64)
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"it needs numbers in the column '{column.name}'") from error


def shaped(frame: pd.DataFrame, forms: Mapping[str, Form]) -> pd.DataFrame:
    """The frame with columns in these forms. Categoricals that have none become plain values."""
    result = frame.copy(deep=False)
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        form = forms.get(name)
        if isinstance(form, pd.CategoricalDtype):
            positions: Any = codes(frame[name], form.categories)
            result[name] = pd.Categorical.from_codes(positions, dtype=form, validate=False)
        elif form == "numbers":
            if not (isinstance(dtype, np.dtype) and dtype.kind in "biuf"):
                result[name] = numbers(frame[name])
        elif form is not None:
            # Rows then share one object for each level, whose hash is computed once.
            own, values = factorized(frame[name])
            table = np.array([*values, None if form == "objects_none" else np.nan], dtype=object)
            result[name] = pd.Series(table[own], index=frame.index, dtype=object, copy=False)
        elif isinstance(dtype, pd.CategoricalDtype):
            result[name] = np.asarray(frame[name])
    return result


def matrix(frame: pd.DataFrame, forms: Mapping[str, Form]) -> Floats:
    """Numbers for a booster: a category is its training code, and a level it never saw is a gap."""
    result = np.empty(frame.shape, order="F")
    for position, (name, column) in enumerate(frame.items()):
        if isinstance(form := forms.get(str(name)), pd.CategoricalDtype):
            found = codes(column, form.categories)
            result[:, position] = np.where(found < 0, np.nan, found)
        else:
            result[:, position] = numbers(column)
    return result
