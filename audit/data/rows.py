"""Tell the rows that are cases from those that people put around them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from audit import limits
from audit.data.files import check_size
from audit.data.grid import Grid, Matched, Places, counted
from audit.data.header import Header
from audit.data.names import name_blanks
from audit.errors import InputError

Row = tuple[int, Sequence[Any]]  # its number in the source, and its cells

_BATCH_CELLS = 500_000
_TOTAL = re.compile(r"(grand total|totals?|sum|summe|gesamt|totaal|totale) ?:?", re.IGNORECASE)
# As in "Subtotal North" and Excel's "North Total". "Total loss" is an ordinary value.
_SUBTOTAL = re.compile(r"(?:sub[- ]?total.*|(?:.* )?total ?:?)", re.IGNORECASE)
_SUBTOTAL_LINE = re.compile(
    rb'(?im)^[ \t",;|]*+(?:sub[- ]?total|(?:[^\n\t,;|]{0,80} )?total ?:?[" ]*[\t,;|])'
)
_UNIT = re.compile(r"[-–%$€£¥]+|\([^\d()]+\)|\[[^\d\[\]]+\]")
_REMARK = re.compile(r".*[^\W\d] .+|\W{2,}", re.DOTALL)
_LEFT_OUT = {
    "title": ("title line", " above the table"),
    "units": ("row", " of units below the header"),
    "header": ("repeat", " of the header"),
    "empty": ("empty row", ""),
    "total": ("row", " of totals below the table"),
    "subtotal": ("row", " of subtotals"),
    "remark": ("remark", " below the table"),
}


def looks_like(cells: Sequence[object], width: int) -> str:
    """What a row seems to be, whatever its position: empty, total, units, remark or case."""
    texts = (text for cell in cells if (text := str(cell).strip()))
    if (first := next(texts, None)) is None:
        return "empty"
    if _TOTAL.fullmatch(first):
        return "total"
    if width > 2 and _UNIT.fullmatch(first) and all(map(_UNIT.fullmatch, texts)):
        return "units"
    if width > 2 and _REMARK.fullmatch(first) and sum(bool(str(cell).strip()) for cell in cells) == 1:
        return "remark"
    return "case"


def may_hold_subtotals(block: bytes) -> bool:
    """A quick look at a part of a text file, in any of the encodings that are read."""
    text = block.replace(b"\0", b"")
    return (b"otal" in text or b"OTAL" in text) and _SUBTOTAL_LINE.search(text) is not None


def _is_subtotal(cells: Sequence[Any], above: Sequence[Any], values: set[str]) -> bool:
    """A label and figures alone, with a blank where the case above has a word.

    `values` are the labels that are known to be ordinary values. It gains those that prove so.
    """
    texts = (text for cell in cells if (text := str(cell).strip()))
    if not _SUBTOTAL.fullmatch(label := next(texts, "")) or label in values:
        return False
    emptied = any(_has_letter(old) and not str(new).strip() for old, new in zip(above, cells, strict=False))
    if (emptied or label.lower().startswith("sub")) and not any(map(_has_letter, texts)):
        return True
    values.add(label)
    return False


def _has_letter(cell: object) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def row_notes(header: Header, skipped: Counter[str]) -> list[str]:
    """The sentences that count the rows which were not read."""
    notes = [] if header.named else ["The table has no header row, so its columns were taken in order."]
    counts = skipped + Counter(title=header.titles)
    for kind, (noun, rest) in _LEFT_OUT.items():
        if number := counts[kind]:
            notes.append(f"{counted(number, noun)}{rest} {'was' if number == 1 else 'were'} left out.")
    return notes


def gather(rows: Iterable[Row], header: Header, matched: Matched, prefix: str, dtype: str) -> Grid:
    """Collect numbered rows into columns, leaving out and counting those that hold no case."""
    width = len(header.names)
    skipped: Counter[str] = Counter()
    ragged: dict[int, InputError] = {}
    numbers: list[int] = []
    parts: list[list[pd.Series]] = [[pd.Series([], dtype=dtype)] for _ in matched]
    cases = _cases(rows, header.names, matched, skipped)
    while batch := list(islice(cases, _BATCH_CELLS // width + 1)):
        whole = []
        for number, cells in batch:
            if len(cells) < width or (len(cells) > width and looks_like(cells[width:], 0) != "empty"):
                ragged[len(numbers)] = _ragged(f"{prefix} {number}", len(cells), width)
                if len(ragged) > limits.CASES:  # the file is broken, not some of its rows
                    raise ragged[min(ragged)]
                cells = [""] * width
            numbers.append(number)
            whole.append(cells)
        check_size(f"{prefix} {numbers[-1]}", rows=len(numbers), cells=len(numbers) * len(matched))
        for part, (_, at) in zip(parts, matched, strict=True):
            part.append(pd.Series([cells[at] for cells in whole], dtype=dtype))
    columns = [(c, pd.concat(part, ignore_index=True)) for (c, _), part in zip(matched, parts, strict=True)]
    where = Places(prefix, np.array(numbers, dtype=np.int64))
    return Grid(header.names, columns, where, row_notes(header, skipped), ragged=ragged)


def _cases(rows: Iterable[Row], names: list[str], matched: Matched, skipped: Counter[str]) -> Iterator[Row]:
    held: list[tuple[str, Row]] = []  # but for subtotals, these are cases if a case follows them
    empty = 0
    above: Sequence[Any] = ()  # the last case
    values = {str(level) for column, _ in matched for level in column.levels or ()}
    # "Total" is a value like any other once it is a known level or has come up before.
    total_is_value = any(map(_TOTAL.fullmatch, values))
    for row in rows:
        kind = looks_like(row[1], len(names))
        if above and _is_subtotal(row[1], above, values):
            kind = "subtotal"
        elif kind == "total":
            kind, total_is_value = "case" if total_is_value else kind, True
        if kind == "empty":
            empty += 1
        elif _repeats(row[1], names):
            skipped["header"] += 1
        elif kind == "units" and not above:
            skipped[kind] += 1
        elif kind in ("total", "subtotal", "remark") and above:
            held.append((kind, row))
        else:
            if held or empty:  # empty rows count only where data follows them
                yield from (earlier for kind, earlier in held if kind != "subtotal")
                skipped.update(empty=empty, subtotal=sum(kind == "subtotal" for kind, _ in held))
                held, empty = [], 0
            above = row[1]
            yield row
    skipped.update("total" if kind == "subtotal" else kind for kind, _ in held)


def _repeats(cells: Sequence[Any], names: list[str]) -> bool:
    if len(names) < 2 or len(cells) < len(names) or cells[1] != names[1]:
        return False
    # The first name may follow the byte-order mark of a file that was appended.
    return name_blanks([str(cell).lstrip("\ufeff") for cell in cells[: len(names)]]) == names


def _ragged(place: str, found: int, width: int) -> InputError:
    remedy = (
        "Put quotes around any cell that holds the separator, and name every column."
        if found > width
        else "Complete the row, or delete it if it is not data."
    )
    return InputError(place, f"The row has {counted(found, 'cell')}, but the header has {width:,}.", remedy)
