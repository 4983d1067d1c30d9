"""Read delimited text: a regular file in bulk, any other row by row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from audit.columns import Column
from audit.data.files import check_size, encoding_of, open_bytes, read_block
from audit.data.grid import Grid, Mark, Match, Matched, Places
from audit.data.header import START_ROWS, Layout, find_layout, records
from audit.data.numbers import shown_mark
from audit.data.rows import gather, looks_like, may_hold_subtotals, row_notes
from audit.errors import InputError

_HANDMADE = 50_000_000  # bytes searched for a first subtotal: only people's spreadsheets have them


@dataclass(frozen=True)
class _Survey:
    start: bytes
    encoding: str
    lines: int  # without the blank ones at the end
    last_line: str
    subtotals: bool


def read_delimited(path: Path, columns: Sequence[Column], match: Match, decimal: Mark | None) -> Grid:
    """The wanted columns of a delimited file."""
    survey = _survey(path)
    layout = find_layout(survey.start, survey.encoding, columns, path.name)
    matched = match(layout.header.names)
    check_size(path.name, rows=survey.lines - layout.lines_before, cells=survey.lines * len(matched))
    shown = shown_mark(zip(*layout.sample, strict=False))
    grid = _in_bulk(path, survey, layout, matched, decimal or shown)
    if grid is None:
        rows = _rows(path, survey.encoding, layout)
        grid = gather(rows, layout.header, matched, f"{path.name}, line", "str")
    grid.decimal, grid.commas = shown, layout.separator == ","
    return grid


def _survey(path: Path) -> _Survey:
    """One pass that enforces the limits before anything is held in memory."""
    size = feeds = lines = 0
    with open_bytes(path) as stream:
        start = telling = block = read_block(stream, path.name)
        last, plain, subtotals = b"", True, False
        while block:
            if plain and not block.isascii():  # the first accent may come late in the file
                telling, plain = block, False
            size += len(block)
            subtotals = subtotals or (size <= _HANDMADE and may_hold_subtotals(block))
            feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if body := block.rstrip(b"\r\n"):
                lines = feeds - block.count(b"\n", len(body)) + 1
                last = body[body.rfind(b"\n") + 1 :]
            check_size(path.name, size=size, rows=feeds - START_ROWS)
            block = read_block(stream, path.name)
    encoding = encoding_of(telling, path.name)
    return _Survey(start, encoding, lines, last.decode(encoding, errors="replace"), subtotals)


def _in_bulk(path: Path, survey: _Survey, layout: Layout, matched: Matched, mark: Mark | None) -> Grid | None:
    """Read with Arrow's parser. None unless each line turns out to be exactly one case."""
    rows, header = survey.lines - layout.lines_before, layout.header
    last = survey.last_line
    if layout.padded or survey.subtotals or not (matched and layout.sample):
        return None
    ends = layout.sample[0], last.replace('"', "").split(layout.separator)
    if last.count('"') % 2 or any(looks_like(row, len(header.names)) != "case" for row in ends):
        return None
    if any(len(row) != len(header.names) for row in layout.sample):
        return None
    text = {str(at): pa.large_string() for _, at in matched}
    numbers = {str(at): pa.float64() for column, at in matched if _plain_numbers(column, at, layout, mark)}
    table = _parse(path, survey.encoding, layout, text | numbers, mark)
    if table is None and numbers:
        table = _parse(path, survey.encoding, layout, text, mark)
    if table is None or table.num_rows != rows:
        return None

    arrays = table.columns[::-1]
    del table  # so that each column is freed as soon as it is converted
    cells, not_cases = [], np.ones(rows, dtype=bool)
    for column, at in matched:
        array = arrays.pop()
        if array.type == pa.float64():
            values = pd.Series(np.require(array.to_numpy(), requirements="W"), copy=False)
            if np.isnan(values.to_numpy()).sum() != array.null_count:
                values = pd.Series(array.cast(pa.string()), dtype="str")  # "nan" is a mark, to be counted
        else:
            values = pd.Series(array, dtype="str")
        if not_cases.any():
            blank = values.isna() if values.dtype == float else values.str.strip(" \t\ufeff") == ""
            not_cases &= (blank | (values == header.names[at])).to_numpy()
        cells.append((column, values))
    if not_cases.any():
        return None
    where = Places(f"{path.name}, line", range(layout.lines_before + 1, survey.lines + 1))
    return Grid(header.names, cells, where, row_notes(header, Counter()))


def _plain_numbers(column: Column, at: int, layout: Layout, mark: Mark | None) -> bool:
    """Whether a column can be parsed straight to numbers, without being held as text."""
    if column.kind != "number" or (mark is None and layout.separator != ","):
        return False
    plain = re.compile(rf" *(-?\d*[{mark or '.'}]?\d+([eE][-+]?\d+)?)?")
    return all(plain.fullmatch(row[at]) for row in layout.sample)


def _parse(
    path: Path, encoding: str, layout: Layout, types: dict[str, pa.DataType], mark: Mark | None
) -> pa.Table | None:
    with open_bytes(path) as stream:
        try:
            return arrow_csv.read_csv(
                stream,
                arrow_csv.ReadOptions(
                    column_names=[str(at) for at in range(len(layout.header.names))],
                    skip_rows=layout.lines_before,
                    encoding="utf8" if encoding == "utf-8-sig" else encoding,
                    use_threads=False,
                ),
                arrow_csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
                arrow_csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=[""],
                    decimal_point=mark or ".",
                ),
            )
        except (pa.ArrowInvalid, UnicodeError):
            return None


def _rows(path: Path, encoding: str, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row of data, with the line on which it starts."""
    line = layout.lines_before + 1
    with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
        for _ in range(layout.lines_before):
            text.readline()
        try:
            # Without strictness, a quote that is never closed would swallow the rows after it.
            for end, cells in records(text, layout.separator, padded=layout.padded, strict=True):
                yield line, cells
                line = layout.lines_before + end + 1
        except csv.Error as error:
            raise InputError(
                f"{path.name}, line {line}",
                f"The row cannot be split into cells ({error}).",
                'Close every quoted cell, and double any quote inside one, as in "12"" pipe".',
            ) from error
