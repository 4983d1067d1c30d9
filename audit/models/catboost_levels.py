"""Spell a column's levels as a CatBoost model saw them.

CatBoost keeps only a hash of each level's text, and silently takes any other text for a new level.
A table does not show whether True reached it as "1" or "True", or 3 as "3" or "3.0", so we ask the model.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit.models.frames import factorized

_TRUTHS = (("False", "True"), ("false", "true"), ("FALSE", "TRUE"), ("0", "1"))
_WHOLE = [str(number) for number in range(-1, 2100)]  # small codes, and years
_UNSEEN = "\x01"


@dataclass(frozen=True)
class Spelling:
    truths: tuple[str, str] | None  # for False and True; None if the model reacts to no such pair
    point: bool  # whether whole numbers end in ".0"

    def spell(self, column: "pd.Series[Any]") -> pd.Categorical:
        """CatBoost takes no gap, so a gap is "nan", as `astype(str)` used to write it."""
        own, values = factorized(column)
        positions, levels = pd.factorize(np.array([*map(self._text, values), "nan"], dtype=object))
        chosen: Any = positions[own]
        return pd.Categorical.from_codes(chosen, pd.Index(levels, dtype=object))

    def _text(self, value: Any) -> str:
        if self.truths and (word := str(value).lower()) in ("false", "true"):
            return self.truths[word == "true"]
        if isinstance(value, int | float) and float(value).is_integer():
            return f"{int(value)}.0" if self.point else str(int(value))
        return str(value)


def spelling(model: Any, position: int) -> Spelling:
    """A text is known to the model if it moves the prediction from that for an unseen one."""
    pointed = [f"{number}.0" for number in _WHOLE]
    texts = [_UNSEEN, *(text for pair in _TRUTHS for text in pair), *_WHOLE, *pointed]
    worded = {*model.get_cat_feature_indices(), *model.get_text_feature_indices()}
    row = {index: _UNSEEN if index in worded else 0.0 for index in range(len(model.feature_names_))}
    rows = pd.DataFrame({**row, position: texts}).astype(dict.fromkeys(worded, object))
    scores = model.predict(rows.set_axis(model.feature_names_, axis=1), prediction_type="RawFormulaVal")
    moved = (scores != scores[0]).reshape(len(texts), -1).any(axis=1)
    known = {text for text, differs in zip(texts, moved, strict=True) if differs}
    truths = next((pair for pair in _TRUTHS if known.intersection(pair)), None)
    return Spelling(truths, point=known.isdisjoint(_WHOLE) and not known.isdisjoint(pointed))
