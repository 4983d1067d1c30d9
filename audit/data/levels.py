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
from audit.data.reading import GAPS, SURE_GAPS, Reading, as_text, distinct, texts

_TRUTH = {
    **dict.fromkeys(["true", "yes", "1", "wahr", "vrai", "verdadero"], True),
    **dict.fromkeys(["false", "no", "0", "falsch", "faux", "falso"], False),
}
# Single letters are truths only where one is expected: F is also a sex and a grade.
_SHORT_TRUTH = _TRUTH | {"t": True, "y": True, "f": False, "n": False}
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0{1,2}")  # three zeros could be a group of thousands


def _key(value: object) -> str:
    """What two spellings of one label share."""
    text = unicodedata.normalize("NFKC", as_text(value)).strip().casefold()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def read_labels(name: str, cells: pd.Series, reading: Reading, *, is_id: bool = False) -> pd.Series:
    """A column as text as typed. Any text can be an id, so there only the spec's marks are gaps."""
    text = texts(cells)
    bare = text.str.strip()
    gap = bare.isin(reading.marks(frozenset() if is_id else SURE_GAPS))
    reading.count_gaps(name, text[gap].value_counts().to_dict())
    padded = int(((bare != text) & ~gap).sum())
    if is_id:  # or a case would not be recognised in another table
        reading.count(name, padded, "Spaces around ids were removed")
        return _plain_ids(name, bare.mask(gap), reading)
    reading.count(name, padded, "Spaces around text were kept, as no list of levels says otherwise")
    counts = text[~gap].value_counts()
    rarer = counts[counts.index.str.normalize("NFKC").str.strip().str.rstrip(".").str.lower().duplicated()]
    what = "Values that look like another spelling of a commoner one were kept apart from it"
    reading.count(name, int(rarer.sum()), what)
    split = counts[counts.index.str.normalize("NFC") != counts.index]
    what = "Accents stored apart from their letters were kept so, and a model may read them as other values"
    reading.count(name, int(split.sum()), what)
    return text.mask(gap)


def _plain_ids(name: str, ids: pd.Series, reading: Reading) -> pd.Series:
    # pandas writes 12 as 12.0 throughout a column that has, or once had, a gap.
    if ids.dropna().str.fullmatch(r"-?[0-9]+[.,]0").all():
        reading.count(name, int(ids.count()), "Ids such as 12.0 were read as whole numbers")
        return ids.str[:-2]
    # Exports write ="007" to make Excel keep the zeros.
    return ids.str.replace('^="([^"]*)"$', r"\1", regex=True)


def read_booleans(name: str, cells: pd.Series, reading: Reading) -> pd.Series:
    """A column as bool, or as objects where it has gaps."""
    codes, values, counts = distinct(cells)
    marks = reading.marks(GAPS)
    gaps = {value: n for value, n in zip(values, counts, strict=True) if as_text(value).strip() in marks}
    truths = [None if value in gaps else _SHORT_TRUTH.get(_key(value)) for value in values]
    bad = [truth is None and value not in gaps for value, truth in zip(values, truths, strict=True)]
    reading.reject(name, cells, np.array([*bad, False])[codes], "is neither true nor false")
    reading.count_gaps(name, gaps)
    return _spread(truths, codes, [True])


class _Levels:
    """A model's levels, found by any of their spellings."""

    def __init__(self, levels: Sequence[Level]) -> None:
        self.all_text = all(isinstance(level, str) for level in levels)
        self._truths = _SHORT_TRUTH if all(isinstance(level, bool) for level in levels) else _TRUTH
        self._same: dict[object, Level] = {as_text(level): level for level in levels}
        self._same |= {level: level for level in levels}
        self._alike: dict[object, list[Level]] = defaultdict(list)
        for level in levels:
            self._alike[_key(level)].append(level)
            if len(levels) <= 2 and _key(level) in _TRUTH:
                self._alike[_TRUTH[_key(level)]].append(level)

    def same(self, *forms: object) -> Level | None:
        """The level that equals the first of a value's forms to equal any."""
        return next((self._same[form] for form in forms if form in self._same), None)

    def alike(self, text: str, *, gap: bool) -> Level | None:
        """The only level of which the text is another spelling."""
        key = _key(text)
        near = self._alike.get(key, []) if text else []
        if gap:  # the mark NA is not the level "na"
            near = [level for level in near if as_text(level).strip() == text.strip()]
        elif not near and (not self.all_text or key in ("true", "false")):
            near = self._alike.get(self._truths.get(key), [])
        return near[0] if len(near) == 1 else None


def read_levels(name: str, cells: pd.Series, levels: Sequence[Level], reading: Reading) -> pd.Series:
    """A column as the model's own levels. Values that match none are kept and counted."""
    codes, values, counts = distinct(cells)
    known = _Levels(levels)
    numbers = [np.nan] * len(values)
    if not known.all_text:
        numbers = try_numbers(pd.Series(values, dtype=object), reading).values.tolist()
    marks, numeric_marks = reading.marks(GAPS), reading.numeric_marks()
    read: list[Any] = []
    unseen: Counter[str] = Counter()
    for value, number, count in zip(values, numbers, counts, strict=True):
        text = as_text(value)
        number = number if abs(number) < 2**53 else np.nan  # beyond this, neighbouring codes are one float
        gap = text.strip() in marks or number in numeric_marks
        if (level := known.same(value, text, number)) is not None:
            read.append(level)
        elif (level := known.alike(text, gap=gap)) is not None:
            read.append(level)
            reading.count(name, count, "Other spellings of a known level were read as that level")
        elif gap:
            read.append(None)
            reading.count_gaps(name, {text: count})
        else:
            text = unicodedata.normalize("NFC", text)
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
