"""The values that a column may be changed to in a letter: usual ones, none of which points to a person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.stats.association import is_ordered
from audit.stats.bins import as_numbers
from audit.stats.weighted import quantiles

MOST_VALUES = 48  # of a column of levels or codes
RUNGS = 200  # about so many round numbers span a column's usual range, or up to 2.5 times fewer
TAIL = 0.01
LEVEL_COST = 2.0  # in standard deviations, as when an evenly split flag is switched
_DAY = 86_400


@dataclass(frozen=True)
class Offers:
    values: pd.Series
    line: Floats | None
    """The values as rising numbers, if they have an order."""
    spread: float

    def costs(self, own: pd.Series) -> Floats:
        """(cases, values): the size of each change in standard deviations. Infinite where it is no change."""
        if self.line is None:
            same = own.astype(object).fillna(np.nan).to_numpy()[:, None] == self.values.to_numpy(dtype=object)
            return np.where(same, np.inf, LEVEL_COST + 1e-6 * np.arange(len(self.values)))
        apart = np.abs(as_numbers(own)[:, None] - self.line) / self.spread
        from_a_gap = LEVEL_COST + 1e-3 * np.abs(self.line - np.median(self.line)) / self.spread
        return np.where(np.isfinite(apart), np.where(apart > 1e-6, apart, np.inf), from_a_gap)


def offers(column: pd.Series, weights: Floats, owners: Ints, fewest: int, coded: bool) -> Offers:
    """Values that at least `fewest` of the rows' owners have; or, of many numbers, round ones in their range.

    A `coded` column gets only values that occur.
    """
    known = column.notna().to_numpy()
    column, weights = column[known], weights[known]
    codes, _ = pd.factorize(column)
    _, examples, counts = np.unique(codes, return_index=True, return_counts=True)
    by_weight = np.argsort(-np.bincount(codes, weights), kind="stable")
    sharing = pd.Series(owners[known]).groupby(codes).nunique().to_numpy()
    common: Ints = by_weight[sharing[by_weight] >= fewest][:MOST_VALUES]
    values = column.iloc[examples[common]].reset_index(drop=True)
    if not is_ordered(column) or len(column) < 2 * fewest:
        return Offers(values, None, 1.0)
    numbers = as_numbers(column)
    mean = np.average(numbers, weights=weights)
    spread = float(np.sqrt(np.average((numbers - mean) ** 2, weights=weights))) or 1.0
    if (
        not coded
        and len(counts) > 2
        and (len(counts) > MOST_VALUES or counts[common].sum() < len(column) / 2)
    ):
        values = _round_values(column, numbers, weights, fewest)
    values = values.sort_values(ignore_index=True)
    return Offers(values, as_numbers(values) if len(values) else None, spread)


def _round_values(column: pd.Series, numbers: Floats, weights: Floats, fewest: int) -> pd.Series:
    """Rungs of a ladder, with `fewest` rows at or beyond either end, and none in a stretch without rows."""
    ordered, dated = np.sort(numbers), pd.api.types.is_datetime64_any_dtype(column)
    unit = _DAY if dated else 1
    low, high = quantiles(numbers, [TAIL, 1 - TAIL], weights)
    low, high = max(low, ordered[fewest - 1]) / unit, min(high, ordered[-fewest]) / unit
    if high <= low:
        return column.iloc[:0]
    power = int(np.floor(np.log10((high - low) / RUNGS)))
    step = next(s * 10.0**power for s in (1, 2, 5, 10) if s * 10.0**power * RUNGS >= high - low)
    step = max(step, 1) if dated or (numbers % 1 == 0).all() else step
    rungs = (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).round(-power) * unit + 0.0
    reach = unit * (high - low) / 20
    rungs = rungs[np.searchsorted(ordered, rungs + reach, "right") > np.searchsorted(ordered, rungs - reach)]
    if dated:
        return pd.Series(pd.Timestamp(0, tz=column.dt.tz) + pd.to_timedelta(rungs, "s")).astype(column.dtype)
    return pd.Series(rungs).astype(column.dtype)
