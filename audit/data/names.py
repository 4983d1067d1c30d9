"""Find the columns that are wanted among the names in a header."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from audit.columns import Column
from audit.errors import InputError, suggest

_BREAK = re.compile(r"(?<!\d) | (?!\d)")  # between digits it stays, as x1_2 is not x12


def fold(name: str) -> str:
    """A name without its case, spaces and underscores."""
    plain = unicodedata.normalize("NFC", name).replace("\ufeff", "").replace("_", " ")
    return _BREAK.sub("", " ".join(plain.casefold().split()))


def name_blanks(cells: Sequence[str]) -> list[str]:
    """Name blank header cells as pandas does: a model fitted on the file knows them so."""
    return [cell if cell.strip() else f"Unnamed: {at}" for at, cell in enumerate(cells)]


def match_columns(
    header: Sequence[str], columns: Sequence[Column], *, name: str, place: str, others: bool = False
) -> list[tuple[Column, int]]:
    """Each column that is present, with its position in the header of the table called `name`."""
    wanted: dict[str, Column] = {}
    for column in columns:
        if column.name not in wanted or (column.required and not wanted[column.name].required):
            wanted[column.name] = column
    exact, loose = defaultdict(list), defaultdict(list)
    for at, cell in enumerate(header):
        exact[cell].append(at)
        if cell not in wanted:
            loose[fold(cell)].append(at)

    found: dict[int, Column] = {}
    absent = []
    for column in wanted.values():
        positions = exact.get(column.name) or loose.get(fold(column.name), [])
        if len(positions) > 1:
            raise _repeated(name, column.name, positions)
        if positions and positions[0] not in found:
            found[positions[0]] = column
        elif column.required:
            absent.append(column)
    spare = {at: cell for at, cell in enumerate(header) if at not in found}
    if absent:
        raise _absent(absent, list(spare.values()) or header, name, place)
    if others:
        for at, cell in spare.items():
            if len(exact[cell]) > 1:
                raise _repeated(name, cell, exact[cell])
            found[at] = Column(cell, required=False)
    return [(column, at) for at, column in found.items()]


def _repeated(name: str, column: str, positions: Sequence[int]) -> InputError:
    return InputError(
        f"{name}, header",
        f"Columns {positions[0] + 1} and {positions[1] + 1} are both named '{column}'.",
        "Rename or remove one of them.",
    )


def _absent(absent: Sequence[Column], spare: Sequence[str], name: str, place: str) -> InputError:
    first = absent[0]
    hint = suggest(first.name, [cell[:60] for cell in spare])
    if len(absent) == 1:
        cause = f"{name} has no column '{first.name}'. It is needed by {first.wanted_by}."
        return InputError(first.place or place, cause, hint)
    groups = defaultdict(list)
    for column in absent:
        groups[column.wanted_by + (f" ({column.place})" if column.place else "")].append(f"'{column.name}'")
    needs = " ".join(f"Needed by {who}: {', '.join(names)}." for who, names in groups.items())
    remedy = f"Check that this is the right table and that it has a header row. For '{first.name}': {hint}"
    return InputError(place, f"{name} lacks {len(absent):,} columns. {needs}", remedy)
