"""A column of any type as a few numeric terms, uncorrelated and of unit variance in the background."""

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.stats.bins import as_numbers

BENDS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])  # the quantiles at which a number's line may bend
ROWS_OF_A_TERM = 20  # a rarer level has no term of its own, unless the background is small too
_NUMERIC_OBJECTS = ("boolean", "integer", "floating", "mixed-integer-float")


class Terms:
    """A number has a `straight` term, one for its gaps, and bends. A category has one for each level."""

    def __init__(self, column: pd.Series, weights: Floats, most: int, fewest: int | None) -> None:
        fewest = fewest or min(ROWS_OF_A_TERM, max(len(column) // ROWS_OF_A_TERM, 1))
        self.levels: pd.Index | None = None
        self.knots = np.empty(0)
        if (values := _numbers(column)) is None:
            counts = column.astype(object).value_counts()
            self.levels = counts.index[counts >= fewest][:most]
        else:
            known = np.sort(values[np.isfinite(values)])
            known = known if len(known) else np.zeros(1)
            self.low, self.middle, self.high = known[0], known[len(known) // 2], known[-1]
            knots = np.unique(known[(BENDS * len(known)).astype(int)])
            sides = np.minimum(known.searchsorted(knots), len(known) - known.searchsorted(knots, "right"))
            knots = knots[sides >= fewest]
            self.knots = knots[np.argsort(np.abs(knots - self.middle), kind="stable")][: most - 1]
        raw = self._raw(column, clip=False)
        # A constant must centre to exactly 0.
        self.mean = np.where(np.ptp(raw, axis=0) > 0, weights @ raw, raw[0])
        self.turn, kept = _orthonormal((raw - self.mean) * np.sqrt(weights)[:, None])
        self.straight = np.array(kept, dtype=int) < raw.shape[1] - len(self.knots)

    def of(self, column: pd.Series, clip: bool = False) -> Floats:
        """(rows, terms). With `clip`, a number past the background's range counts as that range's end."""
        return (self._raw(column, clip) - self.mean) @ self.turn

    def _raw(self, column: pd.Series, clip: bool) -> Floats:
        if self.levels is not None:
            codes = self.levels.get_indexer(pd.Index(column.astype(object)))
            return np.column_stack([codes[:, None] == np.arange(len(self.levels)), column.isna()]).astype(
                float
            )
        values = _numbers(column)
        values = np.full(len(column), np.nan) if values is None else values
        gaps = ~np.isfinite(values)
        values = np.where(gaps, self.middle, values.clip(self.low, self.high) if clip else values)
        return np.column_stack([values - self.middle, gaps, np.maximum(values[:, None] - self.knots, 0)])


def _numbers(column: pd.Series) -> Floats | None:
    ordered = pd.api.types.is_datetime64_any_dtype(column) or pd.api.types.is_numeric_dtype(column)
    return as_numbers(column) if ordered or pd.api.types.infer_dtype(column) in _NUMERIC_OBJECTS else None


def _orthonormal(raw: Floats) -> tuple[Floats, list[int]]:
    """Gram-Schmidt: the matrix that turns the columns into orthonormal ones, and which of them it kept."""
    turn, kept = np.empty((raw.shape[1], 0)), list[int]()
    for index, column in enumerate(raw.T):
        direction = np.eye(raw.shape[1])[index] - turn @ (turn.T @ (raw.T @ column))
        length = np.linalg.norm(raw @ direction)
        if length > 1e-6 * np.linalg.norm(column):
            turn, kept = np.column_stack([turn, direction / length]), [*kept, index]
    return turn, kept
