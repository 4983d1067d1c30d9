"""Search for slices of rows, by one or two columns, in which some value is high."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from audit.arrays import Bools, Floats, Ints
from audit.scans import LARGEST_SLICE
from audit.stats.metrics import ratio

BEAM = 5  # columns whose best slice is narrowed by a second column
NARROWING = 1.0  # standard errors that a second column must add
PROMISING = 2.0  # standard errors; each weaker candidate would only make the others harder to confirm
MOST_TRIED = 200


@dataclass(frozen=True)
class Condition:
    """A column's code lies from `first` to `last`."""

    column: int
    first: int
    last: int


Slice = tuple[Condition, ...]


def members(codes: Sequence[Ints], conditions: Slice) -> Bools:
    each = [(codes[c.column] >= c.first) & (codes[c.column] <= c.last) for c in conditions]
    return np.asarray(np.logical_and.reduce(each))


def overlap(one: Bools, other: Bools) -> bool:
    """Whether the two share most of the smaller one's rows."""
    return bool(2 * np.count_nonzero(one & other) > min(np.count_nonzero(one), np.count_nonzero(other)))


class SliceSearch:
    """Every level, and every run of a column's first `ordered` codes, is scored in two sparse products."""

    def __init__(self, codes: Sequence[Ints], ordered: Sequence[int], weights: Floats, min_rows: int) -> None:
        self._codes, self._weights, self._min_rows = codes, weights / weights.sum(), min_rows
        counts = [max(int(column.max()) + 1, runs) for column, runs in zip(codes, ordered, strict=True)]
        starts = np.cumsum(counts) - counts
        self._conditions = [
            Condition(column, first, last)
            for column, (count, runs) in enumerate(zip(counts, ordered, strict=True))
            for first in range(count)
            for last in range(first, max(runs, first + 1))
        ]
        self._columns = np.array([condition.column for condition in self._conditions])
        covered = [np.arange(c.first, c.last + 1) + starts[c.column] for c in self._conditions]
        self._covers = _flags(np.concatenate(covered), np.array([len(c) for c in covered]), sum(counts))
        cells = np.column_stack(
            [(column + start).astype(np.int32) for column, start in zip(codes, starts, strict=True)]
        )
        self._bins = _flags(cells.ravel(), np.full(len(weights), len(codes)), sum(counts))

    def highest(self, values: Floats, bar: float, most: int) -> list[Slice]:
        """Slices that hardly overlap, those whose mean is most clearly above the bar first."""
        weights, mean = self._weights, self._weights @ values
        deviation = np.sqrt(weights @ (values - mean) ** 2)
        if not deviation > 0:
            return []
        each = np.full(len(weights), 1 / len(weights))
        parts = np.column_stack([each, weights, weights**2, weights * (values - mean) / deviation])
        by_bin, lead = self._bins.T @ parts, float((bar - mean) / deviation)
        alone = self._scores(by_bin, lead)
        ranked = np.argsort(-alone, kind="stable")
        found: list[tuple[float, Slice]] = [(alone[i], (self._conditions[i],)) for i in ranked[:MOST_TRIED]]
        # A narrow slice may lie in a broad one that is only a little above the mean, and not above the bar.
        broad = np.argsort(-self._scores(by_bin, 0), kind="stable")
        leaders = broad[np.sort(np.unique(self._columns[broad], return_index=True)[1])[:BEAM]]
        for leader in leaders:
            first = self._conditions[leader]
            inside = np.flatnonzero(members(self._codes, (first,)))
            scores = self._scores(self._bins[inside].T @ parts[inside], lead) - NARROWING
            scores[self._columns == first.column] = -np.inf
            found += [
                (scores[i], (first, self._conditions[i])) for i in np.argsort(-scores, kind="stable")[:3]
            ]
        chosen: dict[Slice, Bools] = {}
        for score, conditions in sorted(found, key=lambda pair: -pair[0])[:MOST_TRIED]:
            if score + NARROWING * (len(conditions) - 1) < PROMISING or len(chosen) == most:
                continue
            rows = members(self._codes, conditions)
            if not any(overlap(rows, other) for other in chosen.values()):
                chosen[conditions] = rows
        return list(chosen)

    def _scores(self, by_bin: Floats, lead: float) -> Floats:
        """`lead` is over the other rows: a large slice lifts the overall mean with it."""
        of_rows, share, squares, total = np.asarray(self._covers @ by_bin).T
        usable = (ratio(share**2, squares) >= self._min_rows) & (np.minimum(of_rows, share) <= LARGEST_SLICE)
        return np.where(usable, ratio(total - lead * share * (1 - share), np.sqrt(squares)), -np.inf)


def _flags(columns: Ints, per_row: Ints, width: int) -> "sparse.csr_array[np.float64]":
    ends = np.concatenate([[0], np.cumsum(per_row)])
    return sparse.csr_array((np.ones(len(columns)), columns, ends), shape=(len(per_row), width))
