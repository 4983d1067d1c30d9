"""Read categories, booleans and ids: the columns whose values are labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.columns import Level
from audit.data.numbers import try_numbers
from audit.data.reading import GAPS, Reading, as_text, distinct, texts

_TRUTH = {
    **dict.fromkeys(["true", "yes", "t", "y", "1", "wahr", "vrai", "verdadero"], True),
    **dict.fromkeys(["false", "no", "f", "n", "0", "falsch", "faux", "falso"], False),
}
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0{1,2}")  # three zeros could be a group of thousands


def _key(value: object) -> str:
    """What two spellings of one label share."""
    text = unicodedata.normalize("NFC", as_text(value)).replace("\u00a0", " ").strip().casefold()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def read_labels(name: str, cells: pd.Series, reading: Reading, gaps: frozenset[str]) -> pd.Series:
    """A column as text as typed, with the blank and the marks in `gaps` as gaps."""
    text = texts(cells)
    gap = text.str.strip().isin(reading.marks(gaps))
    reading.count_gaps(name, text[gap].value_counts().to_dict())
    return text.mask(gap)


def read_booleans(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    """A column as bool, or as objects where it has gaps."""
    codes, values, counts = distinct(cells)
    marks = reading.marks(GAPS)
    gaps = {value: n for value, n in zip(values, counts, strict=True) if as_text(value).strip() in marks}
    truths = [None if value in gaps else _TRUTH.get(_key(value)) for value in values]
    bad = [truth is None and value not in gaps for value, truth in zip(values, truths, strict=True)]
    reading.reject(name, cells, np.array([*bad, False])[codes], "is neither true nor false")
    reading.count_gaps(name, gaps)
    return _spread(truths, codes, [True])


def read_levels(name: str, cells: pd.Series, levels: Sequence[Level], reading: Reading) -> pd.Series:
    """A column as the model's own levels. Values that match none are kept and counted."""
    codes, values, counts = distinct(cells)
    exact = {level: level for level in levels}
    by_text = {as_text(level): level for level in levels}
    alike: dict[object, list[Level]] = defaultdict(list)
    for level in levels:
        alike[_key(level)].append(level)
        if (truth := _TRUTH.get(_key(level))) is not None and len(levels) <= 2:
            alike[truth].append(level)
    all_text = all(isinstance(level, str) for level in levels)
    numbers = [np.nan] * len(values)
    if not all_text:
        numbers = try_numbers(pd.Series(values, dtype=object), reading).values.tolist()

    marks = reading.marks(GAPS)
    read: list[Any] = []
    unseen: Counter[str] = Counter()
    for value, number, count in zip(values, numbers, counts, strict=True):
        text = as_text(value)
        same = [exact[key] for key in (value, number) if key in exact]
        gap = text.strip() in marks or number in reading.numeric_marks()
        near = alike.get(_key(value), []) if text else []
        if gap:  # the mark NA is not the level "na"
            near = [level for level in near if as_text(level).strip() == text.strip()]
        elif not near and (not all_text or _key(value) in ("true", "false")):
            near = alike.get(_TRUTH.get(_key(value)), [])
        if same or text in by_text:
            read.append(same[0] if same else by_text[text])
        elif len(near) == 1:
            read.append(near[0])
            reading.count(
                name, count, "Other spellings of a level that the model knows were read as that level"
            )
        elif gap:
            read.append(None)
            reading.count_gaps(name, {text: count})
        else:
            read.append(text if np.isnan(number) else int(number) if number.is_integer() else number)
            unseen[as_text(read[-1])] += count
    if unseen:
        reading.unseen[name] = dict(unseen.most_common())
    return _spread(read, codes, levels)


def _spread(values: list[Any], codes: np.ndarray, levels: Sequence[Level]) -> pd.Series:
    """Give each row its value, in the narrowest type that holds the levels as they are."""
    if all(isinstance(level, str) for level in levels):
        return pd.Series(pd.array(values, dtype="str").take(codes, allow_fill=True))
    table = np.array([np.nan if value is None else value for value in [*values, None]], dtype=object)
    column = pd.Series(table[codes], dtype=object)
    if all(isinstance(level, float) for level in levels) and not any(isinstance(v, str) for v in values):
        return column.astype(np.float64)
    return column if None in values or (codes < 0).any() else column.infer_objects()
