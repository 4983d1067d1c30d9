"""Read a table and fit it to the columns that are expected."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from audit.columns import Column
from audit.data.delimited import read_delimited
from audit.data.files import format_of, unreadable
from audit.data.grid import Mark
from audit.data.kinds import read_column
from audit.data.names import match_columns
from audit.data.reading import Order, Reading
from audit.data.sheets import read_sheet
from audit.data.typed import IN_MEMORY, content_hash, read_frame, read_parquet
from audit.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """The columns that were asked for, and an account of how they were read.

    `header` is every column name in the source. `where(row)` names the place of a row of `frame` in
    the source. `notes` count what was left out or changed. `unseen` gives, for each column, the
    levels that the model never saw with their numbers of rows. `rejected` gives the first fault of
    each row that could not be read; such rows stay in `frame`, with gaps, and must not be used.
    `idle_marks` are the entries of `missing` that made no gap. `flags` are the columns of true and false that
    were read as 1 and 0.
    """

    frame: pd.DataFrame
    name: str
    sha256: str
    header: list[str]
    where: Callable[[int], str]
    notes: list[str] = field(default_factory=list)
    unseen: dict[str, dict[str, int]] = field(default_factory=dict)
    rejected: dict[int, str] = field(default_factory=dict)
    idle_marks: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def read_table(
    source: Path | pd.DataFrame,
    columns: Sequence[Column],
    *,
    missing: Sequence[str] = (),
    place: str,
    others: bool = False,
    sheet: str | None = None,
    decimal: Mark | None = None,
    dates: Order | None = None,
    bad_rows: Literal["raise", "report"] = "raise",
) -> Table:
    """Read `columns` from a file or a DataFrame, or raise InputError.

    `place` is the key of the spec that names the table. `missing`, `sheet`, `decimal` and `dates` are
    the keys of those names under `data`. `others` adds the remaining columns, typed by their cells.
    """
    name = IN_MEMORY if isinstance(source, pd.DataFrame) else source.name
    match = partial(match_columns, columns=columns, name=name, place=place, others=others)
    if isinstance(source, pd.DataFrame):
        grid = read_frame(source, match)
    elif (form := format_of(source, place)) == "text":
        grid = read_delimited(source, columns, match, decimal)
    elif form == "excel":
        grid = read_sheet(source, columns, match, sheet)
    else:
        grid = read_parquet(source, match)
    if not (rows := len(grid.where.numbers)):
        raise InputError(place, f"{name} has a header but no rows.", "Give a table with at least one row.")

    reading = Reading(grid, missing, decimal, dates, report=bad_rows == "report")
    for row, error in grid.ragged.items():
        reading.refuse(row, error)
    read = {}
    while grid.cells:  # frees each column's text once it is read
        column, cells = grid.cells.pop(0)
        read[column.name] = read_column(column, cells, reading)
    frame = pd.DataFrame(read, index=pd.RangeIndex(rows), copy=False)
    sha256 = content_hash(frame) if isinstance(source, pd.DataFrame) else _file_hash(source)
    rejected = dict(sorted(reading.rejected.items()))
    notes, idle = reading.notes(), reading.idle_marks()
    return Table(
        frame, name, sha256, grid.header, grid.where, notes, reading.unseen, rejected, idle, reading.flags
    )


def _file_hash(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(path.name, error) from error
