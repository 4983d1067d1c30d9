"""Read numbers in the spellings of spreadsheets, and refuse those that have two readings."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from audit.data.grid import Mark
from audit.data.reading import GAPS, Mask, Reading, texts

_SPACES = " \u00a0\u202f\u2009'’"
_FLAGS = "True and false were read as 1 and 0"
_CURRENCY = "[$€£¥₹]"


def _spelling(mark: str, group: str) -> str:
    # Groups of two before the last are the Indian way: 12,34,567.
    grouped = (
        f"[1-9][0-9]{{0,2}}(?:[{group}{_SPACES}][0-9]{{3}})+|[1-9][0-9]?(?:[{group}][0-9]{{2}})+,[0-9]{{3}}"
    )
    return f"[-+]?(?:(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


_SPELLINGS: dict[Mark, str] = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def shown_mark(columns: Iterable[Iterable[object]]) -> Mark | None:
    """The decimal mark that a sample's columns of numbers prove, if they agree on one."""
    shown: set[Mark] = set()
    for cells in columns:
        values = {cell.strip() for cell in cells if isinstance(cell, str)} - GAPS - {""}
        fits = [mark for mark, form in _SPELLINGS.items() if all(map(re.compile(form).fullmatch, values))]
        if len(fits) == 1:
            shown.add(fits[0])
    return shown.pop() if len(shown) == 1 else None


@dataclass
class Numbers:
    """A column tried as numbers. Cells that failed are NaN in `values`."""

    values: NDArray[np.float64]
    bad: Mask
    unsure: Mask
    marks: pd.Series  # the cells that are marks of a gap
    changes: dict[str, int]


def read_numbers(name: str, cells: pd.Series, reading: Reading, tried: Numbers | None = None) -> pd.Series:
    """A column as float64."""
    numbers = tried or try_numbers(cells, reading)
    values = numbers.values
    if numbers.bad.any():
        _explain(name, cells, numbers.bad, reading)
    reading.reject(
        name,
        cells,
        numbers.unsure,
        "has two readings: its mark may separate decimals or thousands",
        'Set data.decimal to "." or ",", whichever marks decimals in this file.',
    )
    reading.count_gaps(name, numbers.marks.value_counts().to_dict())
    for what, count in numbers.changes.items():
        reading.count(name, count, what)
    if reading.missing and (marked := np.isin(values, reading.numeric_marks())).any():
        reading.count_gaps(name, pd.Series(values[marked]).value_counts().to_dict())
        values = np.where(marked, np.nan, values)
    if (infinite := np.isinf(values)).any():
        reading.reject(name, cells, infinite, "is not a finite number")
        values = np.where(infinite, np.nan, values)
    if (cells.dtype.kind == "b" or numbers.changes.get(_FLAGS)) and np.isin(
        np.nan_to_num(values), (0, 1)
    ).all():
        reading.flags.append(name)
    return pd.Series(values, copy=False)


def _explain(name: str, cells: pd.Series, bad: Mask, reading: Reading) -> None:
    text = texts(cells).str.strip()
    reading.reject(
        name,
        cells,
        bad & _fits(text, "[-+]?[0-9.,]+.?%"),
        "is a percentage, and the model may expect it out of 1 or out of 100",
        "Write the column as plain numbers, on the scale that the model was fitted on.",
    )
    reading.reject(
        name,
        cells,
        bad & _fits(text, "|".join(_SPELLINGS.values())),
        f"does not use the decimal mark of {'data.decimal' if reading.decimal else 'the other cells'}",
        "Use one decimal mark in the whole column, and let data.decimal name it.",
    )
    reading.reject(name, cells, bad, "is not a number")


def try_numbers(cells: pd.Series, reading: Reading) -> Numbers:
    """Parse what can be parsed, and say what could not."""
    none = np.zeros(len(cells), dtype=bool)
    if cells.dtype.kind in "biuf":
        return Numbers(cells.to_numpy(np.float64, na_value=np.nan), none, none, cells.iloc[:0], {})
    if isinstance(cells.dtype, pd.StringDtype):
        return _parse(texts(cells), reading)
    # A sheet's column may mix stored numbers, which have one reading, with numbers typed as text.
    objects = cells.to_numpy(dtype=object)
    stored = np.array([isinstance(cell, float | int | Real | Decimal | np.bool_) for cell in objects], bool)
    numbers = _parse(texts(cells.astype(object).mask(stored)), reading)
    numbers.values[stored] = objects[stored].astype(np.float64)
    return numbers


def _fits(text: pd.Series, pattern: str) -> Mask:
    return text.str.fullmatch(f"(?:{pattern})").to_numpy(dtype=bool)


def _readings(text: pd.Series, gap: Mask) -> dict[Mark, Mask]:
    """For each decimal mark, the cells that are numbers under it."""
    return {mark: _fits(text, form) & ~gap for mark, form in _SPELLINGS.items()}


def _floats(text: pd.Series, chosen: Mask) -> NDArray[np.float64]:
    # Arrow rounds correctly, so a number that was written in full comes back bit for bit.
    return np.asarray(pa.array(text.where(chosen)).cast(pa.float64()), dtype=np.float64).copy()


def _parse(raw: pd.Series, reading: Reading) -> Numbers:
    text = raw.str.strip()
    gap = text.isin(reading.marks(GAPS)).to_numpy()
    if (reading.decimal or reading.grid.decimal) == ".":
        with suppress(pa.ArrowInvalid):  # plain numbers need none of the patterns below
            values = _floats(text, ~gap)
            return Numbers(values, np.isnan(values) & ~gap, np.zeros_like(gap), raw[gap], {})
    changes: dict[str, int] = {}
    infinite = np.zeros(len(text), dtype=bool)
    fits = _readings(text, gap)
    if not (gap | fits["."] | fits[","]).all():
        text = _undress(text, changes)
        fits = _readings(text, gap)
        infinite = _fits(text.str.lower(), "[-+]?(?:inf|infinity|∞)") & ~gap

    only_point, only_comma = (fits["."] & ~fits[","]).sum(), (fits[","] & ~fits["."]).sum()
    mark, unsure = reading.decimal, np.zeros(len(text), dtype=bool)
    if mark is None and (only_point or only_comma):
        mark = "." if only_point >= only_comma else ","
    mark = mark or reading.grid.decimal
    if mark is None:
        # Programs that separate cells with commas write decimal points.
        mark, unsure = ".", fits["."] & _fits(text, ".*,.*" if reading.grid.commas else ".*[.,].*")

    good = fits[mark] & ~unsure
    groups = f"[{',' if mark == '.' else '.'}{_SPACES}]"
    if grouped := int((text.str.contains(groups).to_numpy() & good).sum()):
        changes["Separators of thousands were removed from numbers"] = grouped
        text = text.str.replace(groups, "", regex=True)
    values = _floats(text.str.replace(",", ".") if mark == "," else text, good)
    values = np.where(infinite, np.inf, values)
    return Numbers(values, ~(gap | fits[mark] | infinite), unsure, raw[gap], changes)


def _undress(text: pd.Series, changes: dict[str, int]) -> pd.Series:
    """Remove what a cell's format adds to a number without changing its value."""
    if (wide := text.str.contains("[\uff10-\uff19]")).any():  # as East Asian keyboards type digits
        text = text.mask(wide, text[wide].str.normalize("NFKC"))
    text = text.str.replace("^[−–]", "-", regex=True)
    money = text.str.contains(_CURRENCY)
    if money.any() and text[money].str.replace(f"[^{_CURRENCY[1:]}", "", regex=True).nunique() == 1:
        changes["A currency sign was removed from numbers"] = int(money.sum())
        sign = f"[ \u00a0]*{_CURRENCY}[ \u00a0]*"
        text = text.str.replace(f"^([-+(]?){sign}", r"\1", regex=True)
        text = text.str.replace(f"{sign}(\\)?)$", r"\1", regex=True)
    negative = r"^\(([0-9][^()]*)\)$|^([0-9][^-]*)-$"
    if (marked := _fits(text, r"\([0-9][^()]*\)|[0-9][^-]*-")).any():
        changes["Numbers in brackets or before a minus sign were read as negative"] = int(marked.sum())
        text = text.str.replace(negative, r"-\1\2", regex=True)
    lower = text.str.lower()
    changes[_FLAGS] = int(lower.isin(["true", "false"]).sum())
    return text.mask(lower == "true", "1").mask(lower == "false", "0")
