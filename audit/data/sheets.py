"""Read one sheet of an Excel workbook."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from audit.columns import Column
from audit.data.files import check_size, unreadable
from audit.data.grid import Grid, Match, gather
from audit.data.header import START_ROWS, Header, find_header
from audit.data.numbers import shown_mark
from audit.data.reading import as_text
from audit.errors import InputError, suggest


def read_sheet(path: Path, columns: Sequence[Column], match: Match, sheet: str | None) -> Grid:
    """The wanted columns of the sheet that is named, or of the only one that has them."""
    found: list[tuple[str, Header, list[list[Any]]]] = []
    for name, rows in _sheets(path, sheet):
        header = find_header([[as_text(cell) for cell in row] for row in rows[:START_ROWS]], columns)
        if header and found and header.matches > found[0][1].matches:
            found.clear()
        if header and (not found or header.matches == found[0][1].matches):
            found.append((name, header, rows))
    if not found:
        raise InputError(path.name, "The sheet is empty.", "Name a sheet that holds the table in data.sheet.")
    name, header, rows = found[0]
    matched = match(header.names)
    if len(found) > 1:
        names = ", ".join(f"'{name}'" for name, _, _ in found)
        raise InputError(path.name, f"The sheets {names} could each be the table.", "Name one in data.sheet.")
    numbered = enumerate(rows[header.start :], header.start + 1)
    # A sheet cannot shift its cells, so whatever stands right of the header is a remark.
    table = ((number, row[: len(header.names)]) for number, row in numbered)
    grid = gather(table, header, matched, f"{path.name}, sheet '{name}', row", "object")
    grid.decimal = shown_mark(zip(*rows[header.start : START_ROWS], strict=False))
    return grid


def _sheets(path: Path, wanted: str | None) -> Iterator[tuple[str, list[list[Any]]]]:
    with _refusing_damage(path.name):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(path.name, size=sum(part.file_size for part in archive.infolist()))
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
            sheet = book.get_sheet_by_name(name)
            rows, columns = sheet.end or (0, 0)
            check_size(path.name, size=8 * rows * columns, rows=rows, columns=columns + 1)
            yield name, sheet.to_python(skip_empty_area=False)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        known = (CalamineError, zipfile.BadZipFile, OSError, ValueError, OverflowError, NotImplementedError)
        # A panic of the reader's Rust code arrives as a BaseException that cannot be imported.
        if isinstance(error, known) or type(error).__name__ == "PanicException":
            raise unreadable(name, error) from error
        raise
