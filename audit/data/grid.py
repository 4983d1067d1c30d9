"""A table's cells as its source holds them, before they are given the types that are wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.columns import Column
from audit.errors import InputError

Mark = Literal[".", ","]
Matched = list[tuple[Column, int]]
Match = Callable[[Sequence[str]], Matched]


@dataclass(frozen=True)
class Places:
    """Where each row is in its source."""

    prefix: str
    numbers: range | NDArray[np.int64]

    def __call__(self, row: int) -> str:
        return f"{self.prefix} {self.numbers[row]}"


@dataclass
class Grid:
    """The wanted columns of a source, and what was left out on the way."""

    header: list[str]
    cells: list[tuple[Column, pd.Series]]
    where: Places
    notes: list[str] = field(default_factory=list)
    typed: bool = False  # the source stores a type for each column
    decimal: Mark | None = None  # the mark that the first rows show, in any column
    commas: bool = False  # commas separate the cells
    ragged: dict[int, InputError] = field(default_factory=dict)


def counted(number: int, noun: str) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
