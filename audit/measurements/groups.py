"""The groups of held-out rows that one column, or several together, make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from audit.arrays import Ints
from audit.context import Context
from audit.errors import InputError
from audit.measurements.partition import Parts, partition
from audit.scans import MOST_GROUPS
from audit.subject import Rows


@dataclass(frozen=True)
class Grouping:
    parts: Sequence[Parts]
    codes: Ints
    """Each row's group. Only groups that occur are numbered."""
    members: list[tuple[int, ...]]
    """Each group's part of each column."""

    def __len__(self) -> int:
        return len(self.members)

    @property
    def columns(self) -> list[str]:
        return [parts.column for parts in self.parts]

    def values(self, group: int) -> list[str]:
        return [parts.values[code] for parts, code in zip(self.parts, self.members[group], strict=True)]

    def labels(self, group: int) -> list[str]:
        return [parts.labels[code] for parts, code in zip(self.parts, self.members[group], strict=True)]


def crossed(parts: Sequence[Parts]) -> Grouping:
    codes = np.zeros(len(parts[0].codes), dtype=np.intp)
    for column in parts:
        _, firsts, codes = np.unique(
            codes * len(column.labels) + column.codes, return_index=True, return_inverse=True
        )
    return Grouping(parts, codes, [tuple(int(column.codes[row]) for column in parts) for row in firsts])


def grouped(
    context: Context, rows: Rows, names: Sequence[str], place: str, cuts: Mapping[str, Sequence[float]] = {}
) -> Grouping:
    """Refuses columns that make too many groups to judge."""
    weights = rows.weights_or_ones
    grouping = crossed([partition(context, rows.frame[name], weights, cuts=cuts.get(name)) for name in names])
    if len(grouping) > MOST_GROUPS:
        cause = f"'{' × '.join(names)}' makes {len(grouping):,} groups, and the limit is {MOST_GROUPS}."
        raise InputError(place, cause, "Use a column with fewer values.")
    return grouping
