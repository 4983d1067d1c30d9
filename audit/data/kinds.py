"""Give a column the type that is expected of it, or the one that its cells show."""

import re

import numpy as np
import pandas as pd

from audit.columns import Column
from audit.data.dates import is_date, read_dates, try_dates
from audit.data.levels import read_booleans, read_labels, read_levels
from audit.data.numbers import Numbers, read_numbers, try_numbers
from audit.data.reading import GAPS, Reading, as_text, distinct, texts

_GLANCE = 200  # cells that rule out a type before the whole column is tried
_EXCEL_DAYS = 25_569, 54_789  # the years 1970 to 2049
_CODE = re.compile(r"\d+|\d+\.\d+\.\d\d")  # serial and version numbers can have the shape of dates


def read_column(column: Column, cells: pd.Series, reading: Reading) -> pd.Series:
    """The cells in the type that `column` asks for."""
    name = column.name
    match column.kind:
        case "number":
            return read_numbers(name, cells, reading)
        case "boolean":
            return read_booleans(name, cells, reading)
        case "id":
            return read_labels(name, cells, reading, is_id=True)
        case "date":
            return read_dates(name, cells, reading)
        case "time":
            return _read_time(name, cells, reading)
        case "category" if column.levels:
            return read_levels(name, cells, column.levels, reading)
    if reading.grid.typed:
        return _keep(column, cells, reading)
    return _read_codes(name, cells, reading) if column.kind == "category" else _infer(column, cells, reading)


def _read_time(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    if cells.dtype.kind != "M":
        first = texts(cells.iloc[:_GLANCE]).str.strip()
        first = first[~first.isin(reading.marks(GAPS))]
        dated = sum(map(is_date, first))
        # Eight digits are a date only if every cell is one: they may as well be a serial number.
        if 2 * dated <= len(first) or try_dates(cells, reading).bad.any():
            numbers = try_numbers(cells, reading)
            if 2 * numbers.bad.sum() <= np.isfinite(numbers.values).sum():
                known = numbers.values[np.isfinite(numbers.values)]
                if ((known >= _EXCEL_DAYS[0]) & (known < _EXCEL_DAYS[1])).all():
                    what = "Times that look like Excel's day numbers were kept as numbers, not read as dates"
                    reading.count(name, len(known), what)
                return read_numbers(name, cells, reading, numbers)
    return read_dates(name, cells, reading)


def _keep(column: Column, cells: pd.Series, reading: Reading) -> pd.Series:
    """A column that has its own type, with only the spec's marks made gaps."""
    if reading.missing:
        codes, values, counts = distinct(cells)
        marks, numbers = reading.marks(frozenset()), reading.numeric_marks()
        numbers = numbers if cells.dtype.kind in "iuf" else []  # the mark -999.0 is the number -999
        gaps = [value in numbers or as_text(value).strip() in marks for value in values]
        reading.count_gaps(column.name, {v: n for v, n, gap in zip(values, counts, gaps, strict=True) if gap})
        cells = cells.mask(np.array([*gaps, False])[codes]) if any(gaps) else cells
    if column.required and cells.dtype.kind == "f":
        infinite = np.isinf(cells.to_numpy(np.float64, na_value=np.nan))
        reading.reject(column.name, cells, infinite, "is not a finite number")
    return cells


def _read_codes(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    """A category whose levels the model does not reveal: whole numbers, or else text."""
    labels = read_labels(name, cells, reading)
    if not labels.dropna().str.fullmatch(r" *-?(?:0|[1-9][0-9]{0,14})(?:\.0)? *").all():
        return labels
    whole = labels.str.strip().astype(np.float64).astype("Int64")
    return whole.astype(object).where(whole.notna(), np.nan) if whole.hasnans else whole.astype(np.int64)


def _as_numbers(column: Column, cells: pd.Series, text: pd.Series, reading: Reading) -> Numbers | None:
    if 10 * try_numbers(cells.iloc[:_GLANCE], reading).bad.sum() > _GLANCE:
        return None
    # Leading zeros, or more digits than a float holds, make a code and not a quantity.
    if text.str.fullmatch(r"(?:0[0-9]+|[0-9]{16,}|true|false)", case=False).any():
        return None
    numbers = try_numbers(cells, reading)
    faults = numbers.bad
    if not column.required:  # a column that nothing needs must not stop the reading
        faults = faults | numbers.unsure | np.isinf(numbers.values)
    if 4 * faults.sum() <= len(text):
        what = "Cells that are not numbers, among many that are, made their column text"
        reading.count(column.name, int(faults.sum()), what)
    return None if faults.any() else numbers


def _infer(column: Column, cells: pd.Series, reading: Reading) -> pd.Series:
    name, text = column.name, texts(cells).str.strip()
    text = text[~text.isin(reading.marks(GAPS))]
    if numbers := _as_numbers(column, cells, text, reading):
        return read_numbers(name, cells, reading, numbers)
    # Yes and no stay text: a model that states no types was most likely fitted on them as text.
    if text.str.lower().isin(["true", "false"]).all():
        return read_booleans(name, cells, reading)
    if all(is_date(cell) and not _CODE.fullmatch(cell) for cell in text.iloc[:_GLANCE]):
        dates = try_dates(cells, reading)
        if not (dates.bad | dates.unsure).any():
            return read_dates(name, cells, reading, dates)
    return read_labels(name, cells, reading)
