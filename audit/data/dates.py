"""Read dates in their usual spellings, and refuse those that have two readings."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from audit.data.reading import GAPS, Mask, Order, Reading, texts

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: at for at, name in enumerate(_NAMES.split(), 1) for end in (3, 4, None)}
_CLOCK = (
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d{1,9}))?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _CLOCK)
    for form in [
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]{3})[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})[-/](?P<month>\d\d?|[a-z]{3})",
        rf"(?P<first>\d\d?)(?P<by>[-/]|\. ?)(?P<next>\d\d?)(?P=by){_YEAR}",
        rf"{_WEEKDAY}{_DAY}[-/. ]*(?P<month>[a-z]{{3,9}})[-/., ]*{_YEAR}",
        rf"{_WEEKDAY}(?P<month>[a-z]{{3,9}})[-/. ]+{_DAY}[-/, ]+{_YEAR}",
        r"(?P<month>[a-z]{3,9}|\d\d?)[-/ ](?P<year>\d{4})",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    ]
]
_Moments = NDArray[np.datetime64]


@dataclass
class Dates:
    """A column tried as dates. Cells that failed are NaT in `values`."""

    values: _Moments
    bad: Mask
    unsure: Mask
    marks: pd.Series  # the cells that are marks of a gap
    short_years: int = 0


def read_dates(name: str, cells: pd.Series, reading: Reading, tried: Dates | None = None) -> pd.Series:
    """A column as datetime64 without a zone. Times with an offset are moved to UTC."""
    dates = tried or try_dates(cells, reading)
    fault = f"is not a {reading.dates} date" if reading.dates else "is not a date like the others"
    remedy = "Write it like 2024-01-31, or list it under data.missing if it marks a gap."
    reading.reject(name, cells, dates.bad, fault, remedy)
    reading.reject(
        name,
        cells,
        dates.unsure,
        "has two readings: the day or the month may come first",
        "Set data.dates to day-first or month-first.",
    )
    reading.count_gaps(name, dates.marks.value_counts().to_dict())
    reading.count(name, dates.short_years, "Years of two digits were read as 1969 to 2068")
    return pd.Series(dates.values)


def try_dates(cells: pd.Series, reading: Reading) -> Dates:
    """Parse what can be parsed, and say what could not."""
    none = np.zeros(len(cells), dtype=bool)
    if cells.dtype.kind == "M":
        return Dates(pd.to_datetime(cells, utc=True).dt.tz_localize(None).to_numpy(), none, none, cells[:0])
    raw = texts(cells)
    text = raw.str.strip()
    gap = text.isin(reading.marks(GAPS)).to_numpy()
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):  # ISO 8601 throughout needs no loop
            moments = pa.array(text.mask(gap)).cast(pa.timestamp("us", zone))
            return Dates(np.array(moments, dtype="M8[us]"), none, none, raw[gap])

    codes, spelled = pd.factorize(text.mask(gap))
    parts = [_split(value) for value in spelled.tolist()]
    orders: list[Order] = [reading.dates] if reading.dates else ["day-first", "month-first"]
    readings = [np.array([*(_moment(p, order) for p in parts), None], "M8[us]")[codes] for order in orders]
    readings.sort(key=lambda moments: int(np.isnat(moments).sum()))
    values, other = readings[0], readings[-1]
    failed = np.isnat(values)
    # One date such as 13/02 settles the column, but only where no other date contradicts it.
    unsure = (values != other) & ~failed & ~np.isnat(other) & (failed.sum() == np.isnat(other).sum())
    values[unsure] = np.datetime64("NaT", "us")
    short = np.array([*(bool(p) and len(p["year"]) == 2 for p in parts), False])[codes]
    return Dates(values, failed & ~gap, unsure, raw[gap], int(short.sum()))


def is_date(text: str) -> bool:
    """Whether text has the shape of a date."""
    return bool(_split(text))


def _split(text: str) -> dict[str, str]:
    plain = " ".join(text.lower().split())
    for form in _FORMS:
        if found := form.fullmatch(plain):
            return found.groupdict("")
    return {}


def _moment(parts: dict[str, str], order: Order) -> datetime | None:
    if not parts:
        return None
    day, month = parts.get("day") or "1", parts.get("month", "")
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if order == "day-first" else -1]
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # the rule of POSIX strptime
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    offset = timedelta(hours=int(parts["hours"] or 0), minutes=int(parts["minutes"] or 0))
    clock = int(parts["minute"] or 0), int(parts["second"] or 0), int(parts["part"][:6].ljust(6, "0"))
    try:
        moment = datetime(year, _MONTHS.get(month) or int(month), int(day), hour, *clock)
        return moment + offset if parts["sign"] == "-" else moment - offset
    except (ValueError, OverflowError):
        return None
