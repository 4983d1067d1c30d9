"""A table's cells as its source holds them, before they are given the types that are wanted."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.columns import Column
from audit.data.files import check_size
from audit.data.header import Header
from audit.errors import InputError

Mark = Literal[".", ","]
Matched = list[tuple[Column, int]]
Match = Callable[[Sequence[str]], Matched]

_BATCH_CELLS = 500_000
_TOTAL = re.compile(r"\s*(grand total|totals?|sum|summe|gesamt|totaal|totale)\s*:?\s*", re.IGNORECASE)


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


def left_out(number: int, noun: str, rest: str = "") -> list[str]:
    """The note that counts rows which were not read, if there are any."""
    return [f"{counted(number, noun)}{rest} {'was' if number == 1 else 'were'} left out."] if number else []


def header_notes(header: Header) -> list[str]:
    """What a reader of the report should know about the rows above the data."""
    unnamed = [] if header.named else ["The table has no header row, so its columns were taken in order."]
    return left_out(header.titles, "title line", " above the table") + unnamed


def is_total(cells: Sequence[object]) -> bool:
    """Whether a row begins with the word that spreadsheets put before their sums."""
    return bool(_TOTAL.fullmatch(next((text for cell in cells if (text := str(cell).strip())), "")))


def gather(
    rows: Iterable[tuple[int, Sequence[Any]]], header: Header, matched: Matched, prefix: str, dtype: str
) -> Grid:
    """Collect numbered rows into columns, leaving out and counting those that hold no case."""
    width = len(header.names)
    skipped: Counter[str] = Counter()
    ragged: dict[int, InputError] = {}
    numbers: list[int] = []
    totals: list[int] = []
    empty = 0  # empty rows count only once data follows them

    def cases() -> Iterable[Sequence[Any]]:
        nonlocal empty
        for number, cells in rows:
            if not any(str(cell).strip() for cell in cells):
                empty += 1
                continue
            if width > 1 and _repeats(cells, header.names):
                skipped["header"] += 1
                continue
            skipped["empty"] += empty
            empty = 0
            if is_total(cells):
                totals.append(len(numbers))
            if len(cells) < width or any(str(cell).strip() for cell in cells[width:]):
                ragged[len(numbers)] = _ragged(f"{prefix} {number}", len(cells), width)
                cells = [""] * width
            numbers.append(number)
            yield cells

    parts: list[list[pd.Series]] = [[pd.Series([], dtype=dtype)] for _ in matched]
    stream = iter(cases())
    while batch := list(islice(stream, _BATCH_CELLS // width + 1)):
        check_size(f"{prefix} {numbers[-1]}", rows=len(numbers))
        for part, (_, at) in zip(parts, matched, strict=True):
            part.append(pd.Series([cells[at] for cells in batch], dtype=dtype))
    if totals == [len(numbers) - 1]:
        raise InputError(
            f"{prefix} {numbers[-1]}",
            "The last row looks like a row of totals, which would be audited as a case.",
            "Delete it, or move it up if it is a case.",
        )
    notes = header_notes(header) + left_out(skipped["empty"], "empty row")
    notes += left_out(skipped["header"], "repeat", " of the header")
    cells = [(c, pd.concat(part, ignore_index=True)) for (c, _), part in zip(matched, parts, strict=True)]
    return Grid(header.names, cells, Places(prefix, np.array(numbers, dtype=np.int64)), notes, ragged=ragged)


def _repeats(cells: Sequence[Any], names: list[str]) -> bool:
    # The first name may be blank, or follow the byte-order mark of a file that was appended.
    return len(cells) >= len(names) and cells[1] == names[1] and list(cells[1 : len(names)]) == names[1:]


def _ragged(place: str, found: int, width: int) -> InputError:
    remedy = (
        "Put quotes around any cell that holds the separator, and name every column."
        if found > width
        else "Complete the row, or delete it if it is not data."
    )
    return InputError(place, f"The row has {counted(found, 'cell')}, but the header has {width:,}.", remedy)
