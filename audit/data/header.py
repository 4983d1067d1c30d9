"""Find the separator and the header at the start of a table. Imports no numerical library."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_high

from audit.columns import Column
from audit.data.files import check_size, encoding_of, format_of, open_bytes, read_block
from audit.data.names import fold, match_columns, name_blanks
from audit.errors import InputError

START_ROWS = 100  # the header is looked for among these
_NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Header:
    """A table's column names, and how many rows come before its data."""

    names: list[str]
    titles: int  # rows above the header that are not empty
    start: int  # position of the first row after the header
    matches: int  # wanted names that it holds
    named: bool = True  # False where the table has no header row


@dataclass(frozen=True)
class Layout:
    """How a delimited file is written."""

    separator: str
    padded: bool  # spaces after a separator belong to it
    header: Header
    lines_before: int  # lines of the file before its data
    sample: list[list[str]]  # the first rows of data


def check_header(path: Path, columns: Sequence[Column], *, place: str) -> None:
    """Raise InputError if a delimited file lacks a required column. Reads only the file's start."""
    if format_of(path, place) == "text":
        with open_bytes(path) as stream:
            block = read_block(stream, path.name)
        layout = find_layout(block, encoding_of(block, path.name), columns, path.name)
        match_columns(layout.header.names, columns, name=path.name, place=place)


def records(
    lines: Iterable[str], separator: str, *, padded: bool, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row of delimited text, with the number of the line on which it ends."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)
    return ((reader.line_num, cells) for cells in reader)


def find_layout(block: bytes, encoding: str, columns: Sequence[Column], name: str) -> Layout:
    """The separator under which the start of a file shows most of the wanted names."""
    text = block.decode(encoding, errors="replace")
    best: tuple[tuple[int, bool, float, int], Layout] | None = None
    for separator in "\t;,| ":
        padded = separator == " " or bool(re.search(rf'[{separator}] +"[^"{separator}\r\n]', text))
        start: list[tuple[int, list[str]]] = []
        with suppress(csv.Error):  # a wrong separator can leave a quote open for ever
            lines = io.StringIO(text, newline="")
            start.extend(islice(records(lines, separator, padded=padded, strict=False), START_ROWS))
        rows = [cells for _, cells in start]
        if (header := find_header(rows, columns)) is None:
            continue
        sample, width = [row for row in rows[header.start :] if filled(row)], len(header.names)
        even = sum(filled(row) <= width <= len(row) for row in sample) / len(sample) if sample else 1.0
        if separator == " " and even < 1:
            continue  # prose splits at spaces too
        score = (header.matches, width > 1 and separator != " ", even - header.titles / len(rows), width)
        if best is None or score > best[0]:
            before = start[header.start - 1][0] if header.start else 0
            best = score, Layout(separator, padded, header, before, sample)
    if best is None:
        raise InputError(name, "The file holds no table.", "Give a file with a header row and data below it.")
    check_size(name, columns=len(best[1].header.names))
    return best[1]


def filled(row: Sequence[str]) -> int:
    """How many cells of a row are not blank."""
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Sequence[str]], columns: Sequence[Column]) -> Header | None:
    """The row with most of the wanted names, or else the first that spans the table, if any."""
    # pandas and R leave the name of the first column blank when it holds row labels.
    counts = {at: count + (not row[0].strip()) for at, row in enumerate(rows) if (count := filled(row))}
    if not counts:
        return None
    wanted, usual = {fold(column.name) for column in columns}, median_high(counts.values())

    def rank(at: int) -> tuple[int, bool, bool, bool]:
        matches = len(wanted.intersection(map(fold, rows[at])))
        return (
            matches,
            2 * counts[at] > usual,
            counts[at] >= usual - 1,
            len(rows[at]) >= usual or at + 1 in counts,
        )

    at = max(counts, key=rank)
    matches, row = rank(at)[0], list(rows[at])
    numbered = row == [str(position) for position in range(len(row))]
    if not matches and not numbered and all(_NUMBER.fullmatch(cell) for cell in row):
        # LightGBM gives these names to the columns of a model fitted without any.
        names = [f"Column_{position}" for position in range(len(row))]
        return Header(names, sum(above < at for above in counts), at, 0, named=False)
    if not matches and _second_header(rows[at + 1 :]):
        at += 1
        row = list(rows[at])
    while not row[-1].strip() and not any(filled(below[len(row) - 1 : len(row)]) for below in rows[at:]):
        row.pop()  # separators at the end of every line
    return Header(name_blanks(row), sum(above < at for above in counts), at + 1, matches)


def _second_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row is distinct words above a row that is mostly numbers."""
    if len(rows) < 2 or len(set(rows[0])) < max(len(rows[1]), 3):
        return False
    first, second = (sum(bool(_NUMBER.fullmatch(cell)) for cell in row) for row in rows[:2])
    return first == 0 and filled(rows[0]) == len(rows[0]) and 2 * second > len(rows[1])
