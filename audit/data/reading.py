"""What the readers of cells share: the spec's options, the marks of a gap, notes and refusals."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.data.grid import Grid, Mark, counted
from audit.errors import InputError

Order = Literal["day-first", "month-first"]
Mask = NDArray[np.bool_]

# Programs write these for a gap and for nothing else.
SURE_GAPS = frozenset(["NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"])
# These can be answers too, so they are gaps only where a column's type or levels rule that out.
GAPS = SURE_GAPS | {"None", "none", "na", "n.a.", "Null", "NAN", "?", "-", "--", "–", "\u2014", "."}
GAP_REMEDY = "Correct it, or list it under data.missing if it marks a gap."
_NAMED = 6  # columns named in one note


def as_text(value: object) -> str:
    """A cell as a spreadsheet shows it: 1042.0 is "1042", and a date has no midnight."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        return value.date().isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def texts(cells: pd.Series) -> pd.Series:
    """Any cells as text, with "" for a gap."""
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = cells.astype(object).map(as_text, na_action="ignore")
    return cells.astype("str").fillna("")


def distinct(cells: pd.Series) -> tuple[NDArray[np.intp], list[Any], list[int]]:
    """The distinct values with their counts, and for each row its value's position, or -1 for a gap."""
    try:
        codes, values = pd.factorize(cells)
    except (TypeError, NotImplementedError):  # cells that hold lists or mappings
        codes, values = pd.factorize(texts(cells))
    return codes, values.tolist(), np.bincount(codes + 1, minlength=len(values) + 1)[1:].tolist()


def _plain(mark: str) -> str | float:
    """A mark of a gap, as a number if it is one."""
    with suppress(ValueError):
        if not np.isnan(number := float(mark)):
            return number
    return mark.strip()


@dataclass
class Reading:
    """The state of reading one table."""

    grid: Grid
    missing: Sequence[str]
    decimal: Mark | None
    dates: Order | None
    report: bool
    rejected: dict[int, str] = field(default_factory=dict)
    unseen: dict[str, dict[str, int]] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    _met: set[str] = field(default_factory=set)  # the marks that made a gap
    _tallies: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def refuse(self, row: int, error: InputError) -> None:
        """Raise the error, or keep it as the row's first fault where bad rows are reported."""
        if not self.report:
            raise error
        self.rejected.setdefault(row, str(error))

    def reject(self, name: str, cells: pd.Series, bad: Mask, fault: str, remedy: str = GAP_REMEDY) -> None:
        """Refuse the marked cells of a column. `fault` finishes the sentence "'value' ..."."""
        rows = np.flatnonzero(bad).tolist()
        more = ""
        if len(rows) > 1 and not self.report:
            more = f" The column has {counted(len(rows) - 1, 'more such cell')}."
        for row in rows:
            value = as_text(cells.iloc[row])
            shown = repr(value if len(value) <= 40 else value[:40] + "…")
            place = f"{self.grid.where(row)}, column '{name}'"
            self.refuse(row, InputError(place, f"{shown} {fault}.{more}", remedy))

    def marks(self, usual: frozenset[str]) -> set[str]:
        """The usual marks of a gap, the spec's own, and the blank."""
        return {"", *usual, *(mark.strip() for mark in self.missing)}

    def numeric_marks(self) -> list[float]:
        """The spec's marks that are numbers, such as -999."""
        return [number for mark in self.missing if isinstance(number := _plain(mark), float)]

    def idle_marks(self) -> list[str]:
        """The spec's marks that made no gap."""
        met = set(map(_plain, self._met))
        return [mark for mark in self.missing if _plain(mark) not in met]

    def count_gaps(self, name: str, marks: Mapping[Any, int]) -> None:
        """Count cells that held a mark and became gaps. An empty cell was one already."""
        for mark, cells in marks.items():
            if text := as_text(mark):
                self._met.add(text)
                held = f"'{text.strip()}'" if text.strip() else "only spaces"
                self.count(name, cells, f"Cells that hold {held} were read as gaps")

    def count(self, name: str, cells: int, what: str) -> None:
        """Add cells of a column to the note that begins with `what`."""
        if cells:
            self._tallies[what][name] += int(cells)

    def notes(self) -> list[str]:
        """One sentence for each kind of thing that was left out or changed."""
        notes = list(self.grid.notes)
        for what, tally in self._tallies.items():
            ranked = tally.most_common()
            parts = [f"{cells:,} in {name}" for name, cells in ranked[:_NAMED]]
            if rest := ranked[_NAMED:]:
                parts.append(f"{sum(cells for _, cells in rest):,} in {counted(len(rest), 'other column')}")
            notes.append(f"{what}: {', '.join(parts)}.")
        return notes
