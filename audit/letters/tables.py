"""The tables of a batch, safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from audit.render.waterfall import Waterfall
from audit.words import printable

Cell = str | float
_DIGITS = 5
_ANSWERS = {True: "yes", False: "no", None: "unclear"}
# Where a cell may begin: a spreadsheet set to another region splits at semicolons and tabs, even in quotes.
_FORMULA = re.compile('(^|[;\t\n])(?=[\\s"]*[=+\\-@\uff1d\uff0b\uff0d\uff20])')


def reasons_header(reasons: int, decision: bool) -> list[str]:
    numbers = range(1, reasons + 1)
    return [
        *("id", "letter", "prediction", "base_value", "reasons_survive", "out_of_range"),
        *(f"{part}_{number}" for number in numbers for part in ("reason", "value", "contribution")),
        *(["decision", *(f"against_{number}" for number in numbers)] if decision else []),
    ]


def reasons_row(waterfall: Waterfall) -> list[Cell]:
    """The cells after the id and the letter's name, with the figures on the model's own scale."""
    case, count = waterfall.case, waterfall.reasons
    named: list[Cell] = []
    for step in (step for step in waterfall.steps if step.name):
        named += [step.label, step.value or "", _figure(case["contributions"][step.name])]
    row = [_figure(case["prediction"]), _figure(case["base_value"]), _ANSWERS[case["survives"]]]
    row += [", ".join(case["out_of_range"]), *_padded(named, 3 * count)]
    if waterfall.decision:
        row += [waterfall.decision, *_padded([reason.clause for reason in waterfall.against], count)]
    return row


def _figure(value: float) -> Cell:
    return float(f"{value:.{_DIGITS}g}")


def _padded(cells: Sequence[Cell], count: int) -> list[Cell]:
    return [*cells, *[""] * (count - len(cells))]


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe first."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(header)
        for row in rows:
            table.writerow(_FORMULA.sub(r"\1'", printable(c)) if isinstance(c, str) else c for c in row)
