"""Tell constructed rows that are unlike any real row.

A distance over all columns goes blind in a wide table, where one broken tie is lost among the others. So
each tie between columns is looked at alone, and a row is as strange as its rarest mix of tied values.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from audit.arrays import Bools, Floats, Ints
from audit.stats.bins import Bins, as_numbers
from audit.stats.ties import linear_ties, rarity, tied_pairs
from audit.stats.weighted import or_ones, quantiles

USUAL = 0.05  # the share of real rows that count as unlike the others
FEWEST_ROWS = 20  # of which one is that share
RANGES = 32
ORDINARY = np.log(2)  # a mix that is at least half as common as by chance is not strange
_TIE_BREAK = 1e-6
_HAS_A_PART = 0.1  # a standardized weight in a linear tie


@dataclass(frozen=True)
class Encoded:
    """Rows as `Realism` reads them. Both arrays are (columns, rows)."""

    codes: Ints
    standard: Floats

    def take(self, rows: Ints) -> "Encoded":
        return Encoded(self.codes[:, rows], self.standard[:, rows])

    def mixed(self, donors: "Encoded", taken: Bools) -> "Encoded":
        """With the cells marked in `taken`, (columns, rows) or (columns, 1), from the donors."""
        return Encoded(
            np.where(taken, donors.codes, self.codes), np.where(taken, donors.standard, self.standard)
        )


class Realism:
    """Learnt from real rows, in random order and of positive weight."""

    def __init__(self, real: pd.DataFrame, weights: Floats | None = None) -> None:
        weights = or_ones(weights, len(real))
        self.rows, self.columns = len(real), list(real.columns)
        self._bins = [Bins.of(real[name], RANGES) for name in real]
        self._scales = [
            _scale(as_numbers(real[name])) if bins.ordered else None
            for name, bins in zip(real, self._bins, strict=True)
        ]
        encoded = self.encode(real)
        self._alone = [_alone(*pair, weights) for pair in zip(encoded.codes, self._bins, strict=True)]
        tied, self._predictors = linear_ties(encoded.standard)
        self._predicted = [Bins.of(pd.Series(values), RANGES) for values in self._predictions(encoded)]
        pairs = tied_pairs(encoded.codes, self._bins)
        pairs += [(int(column), len(self._bins) + turn) for turn, column in enumerate(tied)]
        codes, bins = self._codes(encoded), self._bins + self._predicted
        self.calibrated = len(real) >= FEWEST_ROWS
        """If not, any mix of values that no real row has counts."""
        self._ties = [
            (a, b, rarity(codes[a], codes[b], (bins[a], bins[b]), weights, leave_out=self.calibrated))
            for a, b in pairs
        ]
        self.calibrate(real, weights)

    def calibrate(self, real: pd.DataFrame, weights: Floats) -> None:
        """Set the bar so that `USUAL` of these rows count, or fewer where many are the same."""
        self._real, self._weights, self._bars = self.encode(real), weights, dict[tuple[int, ...], float]()
        self.usual = (
            float(np.average(self.unlike_encoded(self._real), weights=weights)) if self.calibrated else None
        )

    def unlike(self, frame: pd.DataFrame) -> Bools:
        """Which rows are unlike any real row. A row's answer does not depend on the others."""
        return self.unlike_encoded(self.encode(frame))

    def unlike_encoded(self, rows: Encoded, about: Iterable[int] | None = None) -> Bools:
        """With `about`, only the ties of the columns at these positions count, against a bar of their own.

        That judges a change more sharply, and does not hold against it what was unusual all along.
        """
        columns = tuple(range(len(self.columns)) if about is None else sorted(about))
        if columns not in self._bars:
            real = self._strangeness(self._real, columns)
            self._bars[columns] = quantiles(real, [1 - USUAL], self._weights)[0] + 1e-12
        return self._strangeness(rows, columns) > self._bars[columns]

    def unlike_replaced(self, rows: Encoded, donors: Encoded, columns: Sequence[str]) -> Bools:
        """The same for rows that take these columns from their donors, or all from one donor."""
        taken = np.array([name in columns for name in self.columns])
        return self.unlike_encoded(rows.mixed(donors, taken[:, None]))

    def encode(self, frame: pd.DataFrame) -> Encoded:
        """Encode once what will be mixed many times."""
        codes = np.empty((len(self.columns), len(frame)), np.intp)
        standard = np.zeros(codes.shape)
        for at, (name, bins, scale) in enumerate(zip(self.columns, self._bins, self._scales, strict=True)):
            if scale is None:
                codes[at] = bins.codes(frame[name])
            else:
                values = as_numbers(frame[name])
                codes[at] = bins.of_numbers(values)
                standard[at] = np.where(np.isfinite(values), (values - scale[0]) / scale[1], 0)
        return Encoded(codes, standard)

    def _predictions(self, rows: Encoded) -> Floats:
        return (self._predictors @ rows.standard).round(3)

    def _codes(self, rows: Encoded) -> list[Ints]:
        predicted = zip(self._predicted, self._predictions(rows), strict=True)
        return [*rows.codes, *(bins.of_numbers(values) for bins, values in predicted)]

    def _strangeness(self, rows: Encoded, columns: Sequence[int]) -> Floats:
        """Among rows that break no tie, those furthest out in all these columns at once come first."""
        codes, worst = self._codes(rows), np.full(rows.codes.shape[1], ORDINARY)
        fed = np.flatnonzero((np.abs(self._predictors[:, columns]) > _HAS_A_PART).any(axis=1))
        counted = {*columns, *(len(self.columns) + fed).tolist()}
        for first, second, table in self._ties:
            if first in counted or second in counted:
                np.maximum(worst, table.take(codes[first] * table.shape[1] + codes[second]), out=worst)
        for column in columns:
            worst += self._alone[column].take(codes[column])
        return worst


def _scale(values: Floats) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return (float(known.mean()), float(known.std()) or 1.0) if len(known) else (0.0, 1.0)


def _alone(codes: Ints, bins: Bins, weights: Floats) -> Floats:
    """What each bin adds to strangeness: a trace for its distance from the middle, or all if it is empty."""
    mass = np.bincount(codes, weights, bins.count)
    table, ranges = np.zeros(bins.count), mass[: bins.ordered]
    if ranges.any():
        middle = ((ranges.cumsum() - ranges / 2) / ranges.sum()).clip(0.5 / RANGES, 1 - 0.5 / RANGES)
        table[: bins.ordered] = _TIE_BREAK * ndtri(middle) ** 2
    return np.where(mass > 0, table, np.inf)
