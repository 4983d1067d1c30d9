"""Give a column the type that is expected of it, or the one that its cells show."""

import numpy as np
import pandas as pd

from audit.columns import Column
from audit.data.dates import is_date, read_dates, try_dates
from audit.data.levels import read_booleans, read_labels, read_levels
from audit.data.numbers import Numbers, read_numbers, try_numbers
from audit.data.reading import GAPS, SURE_GAPS, Reading, as_text, distinct, texts

_GLANCE = 200  # cells that rule out a type before the whole column is tried


def read_column(column: Column, cells: pd.Series, reading: Reading) -> pd.Series:
    """The cells in the type that `column` asks for."""
    name = column.name
    match column.kind:
        case "number":
            return read_numbers(name, cells, reading)
        case "boolean":
            return read_booleans(name, cells, reading)
        case "id":
            return read_labels(name, cells, reading, frozenset())
        case "date":
            return read_dates(name, cells, reading)
        case "time":
            return _read_time(name, cells, reading)
        case "category" if column.levels:
            return read_levels(name, cells, column.levels, reading)
    if reading.grid.typed:
        return _keep(name, cells, reading)
    return (_read_codes if column.kind == "category" else _infer)(name, cells, reading)


def _read_time(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    if cells.dtype.kind != "M":
        first = texts(cells.iloc[:_GLANCE]).str.strip()
        first = first[~first.isin(reading.marks(GAPS))]
        dated = first.map(is_date).sum()
        # Eight digits are a date only if every cell is one: they may as well be a serial number.
        if 2 * dated <= len(first) or try_dates(cells, reading).bad.any():
            numbers = try_numbers(cells, reading)
            if 2 * numbers.bad.sum() <= np.isfinite(numbers.values).sum():
                return read_numbers(name, cells, reading, numbers)
    return read_dates(name, cells, reading)


def _keep(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    """A column that has its own type, with only the spec's marks made gaps."""
    if cells.dtype.kind == "f":
        infinite = np.isinf(cells.to_numpy(np.float64, na_value=np.nan))
        reading.reject(name, cells, infinite, "is not a finite number")
    if not reading.missing:
        return cells
    codes, values, counts = distinct(cells)
    marks = reading.marks(frozenset())
    gaps = [as_text(value).strip() in marks for value in values]
    reading.count_gaps(name, {v: n for v, n, gap in zip(values, counts, gaps, strict=True) if gap})
    return cells.mask(np.array([*gaps, False])[codes]) if any(gaps) else cells


def _read_codes(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    """A category whose levels the model does not reveal: whole numbers, or else text."""
    labels = read_labels(name, cells, reading, SURE_GAPS)
    if not labels.dropna().str.fullmatch(r" *-?(?:0|[1-9][0-9]{0,14})(?:\.0)? *").all():
        return labels
    whole = labels.str.strip().astype(np.float64).astype("Int64")
    return whole.astype(object).where(whole.notna(), np.nan) if whole.hasnans else whole.astype(np.int64)


def _as_numbers(cells: pd.Series, text: pd.Series, reading: Reading) -> Numbers | None:
    # Leading zeros, or more digits than a float holds, make a code and not a quantity.
    if text.str.fullmatch(r"0[0-9]+|[0-9]{16,}").any() or text.str.lower().isin(["true", "false"]).any():
        return None
    if try_numbers(cells.iloc[:_GLANCE], reading).bad.any():
        return None
    numbers = try_numbers(cells, reading)
    return None if numbers.bad.any() else numbers


def _infer(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    text = texts(cells).str.strip()
    text = text[~text.isin(reading.marks(GAPS))]
    if numbers := _as_numbers(cells, text, reading):
        return read_numbers(name, cells, reading, numbers)
    # Yes and no stay text: a model that states no types was most likely fitted on them as text.
    if text.str.lower().isin(["true", "false"]).all():
        return read_booleans(name, cells, reading)
    if all(is_date(cell) and not cell.isdigit() for cell in text.iloc[:_GLANCE]):
        dates = try_dates(cells, reading)
        if not (dates.bad | dates.unsure).any():
            return read_dates(name, cells, reading, dates)
    return read_labels(name, cells, reading, SURE_GAPS)
