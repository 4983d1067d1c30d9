"""Read one sheet of an Excel workbook."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from audit import limits
from audit.columns import Column
from audit.data.files import DAMAGE, check_size, unreadable
from audit.data.grid import Grid, Match, counted
from audit.data.header import START_ROWS, Header, find_header
from audit.data.numbers import shown_mark
from audit.data.reading import as_text
from audit.data.rows import gather
from audit.errors import InputError, suggest

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')
_DAMAGE = (*DAMAGE, CalamineError, ValueError, OverflowError)
_Merged = list[tuple[tuple[int, int], tuple[int, int]]]


def read_sheet(path: Path, columns: Sequence[Column], match: Match, sheet: str | None) -> Grid:
    """The wanted columns of the sheet that is named, or of the only one that has them."""
    found: list[tuple[str, Header, list[list[Any]], _Merged]] = []
    for name, rows, merged in _sheets(path, sheet):
        header = find_header([[as_text(cell) for cell in row] for row in rows[:START_ROWS]], columns)
        if header and found and header.matches > found[0][1].matches:
            found.clear()
        if header and (not found or header.matches == found[0][1].matches):
            found.append((name, header, rows, merged))
    if not found:
        raise InputError(path.name, "The sheet is empty.", "Name a sheet that holds the table in data.sheet.")
    name, header, rows, merged = found[0]
    matched = match(header.names)
    if len(found) > 1:
        names = ", ".join(f"'{name}'" for name, *_ in found)
        raise InputError(path.name, f"The sheets {names} could each be the table.", "Name one in data.sheet.")
    copied = _fill_merged(rows, merged, header.start)
    numbered = enumerate(rows[header.start :], header.start + 1)
    # A sheet cannot shift its cells, so whatever stands right of the header is a remark.
    table = ((number, row[: len(header.names)]) for number, row in numbered)
    grid = gather(table, header, matched, f"{path.name}, sheet '{name}', row", "object")
    grid.decimal = shown_mark(zip(*rows[header.start : START_ROWS], strict=False))
    if copied:
        grid.notes.append(
            f"The values of merged cells were repeated in {counted(copied, 'cell')} below them."
        )
    return grid


def _check_extent(path: Path) -> None:
    """Refuse an .xlsx file that the reader would run out of memory on, which ends the process."""
    with zipfile.ZipFile(path) as archive:
        check_size(path.name, size=sum(part.file_size for part in archive.infolist()))
        for part in archive.namelist():
            with archive.open(part) as stream:
                extent = _EXTENT.search(stream.read(4096))
            if not extent:
                continue
            # The reader sets aside 32 bytes for every cell up to the last, used or not.
            width = sum(26**at * (letter - 64) for at, letter in enumerate(extent[1][::-1]))
            if 32 * width * int(extent[2]) > limits.TABLE_BYTES:
                raise InputError(
                    path.name,
                    f"A sheet reaches to cell {(extent[1] + extent[2]).decode()}, too far to be read.",
                    "Delete the rows and columns beyond the table, or save it as CSV.",
                )


def _fill_merged(rows: list[list[Any]], merged: _Merged, start: int) -> int:
    """Give each row the value of a cell that is merged down its column. Returns the cells filled."""
    copied = 0
    for (top, left), (bottom, right) in merged:
        if start <= top < len(rows) and left == right < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
                copied += 1
    return copied


def _sheets(path: Path, wanted: str | None) -> Iterator[tuple[str, list[list[Any]], _Merged]]:
    with _refusing_damage(path.name):
        if zipfile.is_zipfile(path):
            _check_extent(path)
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            # Excel itself compares the names of sheets without their case.
            names = [sheet.name for sheet in sheets if sheet.name.casefold() == wanted.casefold()]
            if not names:
                hint = suggest(wanted, book.sheet_names)
                raise InputError("data.sheet", f"{path.name} has no sheet '{wanted}'.", hint)
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            rows, columns = sheet.end or (0, 0)
            check_size(path.name, cells=rows * columns, rows=rows, columns=columns + 1)
            # An error such as #DIV/0! is read as its text, as it would be from a CSV file.
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            shown = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in cells]
            yield name, shown, sheet.merged_cell_ranges


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # A panic of the reader's Rust code arrives as a BaseException that cannot be imported.
        if isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException":
            raise unreadable(name, error) from error
        raise
