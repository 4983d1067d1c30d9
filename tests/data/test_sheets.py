import io
from datetime import date

import pandas as pd
import pytest
from openpyxl import Workbook

from audit.columns import Column
from audit.errors import InputError

ID, X = Column("id", "id"), Column("x", "number")


def workbook(change=lambda sheet: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        change(sheet)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_sheet_as_people_keep_it(read):
    rows = [
        [],
        [None, "Loans"],
        [None, "ID", "X", "day"],
        [None, 1042.0, 1.234, date(2024, 2, 1)],
        [],
        [None, "007", "2,5", "13.02.2024"],
        [None, "Source: the ledger"],
    ]
    table = read(workbook(Notes=[["Read me"]], Data=rows), ID, X, Column("day", "date"), name="t.xlsx")
    days = [pd.Timestamp(2024, 2, 1), pd.Timestamp(2024, 2, 13)]
    assert table.frame.to_dict("list") == {"id": ["1042", "007"], "x": [1.234, 2.5], "day": days}
    assert table.where(1) == "t.xlsx, sheet 'Data', row 6"
    assert len(table.notes) == 3


def test_two_sheets_that_fit_need_a_choice(read):
    content = workbook(Train=[["x"], [1]], Test=[["x"], [2]])
    with pytest.raises(InputError, match=r"'Train', 'Test'.*data\.sheet"):
        read(content, X, name="t.xlsx")
    assert read(content, X, name="t.xlsx", sheet="test").frame["x"].tolist() == [2]
    with pytest.raises(InputError, match="Did you mean 'Test'"):
        read(content, X, name="t.xlsx", sheet="tests")


def test_merged_and_error_cells_are_counted(read):
    rows = [["id", "x"], ["a", 1], [None, "#DIV/0!"]]
    content = workbook(lambda sheet: sheet.merge_cells("A2:A3"), Data=rows)
    with pytest.raises(InputError, match="row 3, column 'x': '#DIV/0!' is not a number"):
        read(content, ID, X, name="t.xlsx")
    table = read(content, ID, X, name="t.xlsx", missing=["#DIV/0!"])
    assert table.frame.fillna(0).to_dict("list") == {"id": ["a", "a"], "x": [1, 0]}
    assert "repeated in 1 cell" in table.notes[0]


def test_a_stray_cell_in_the_far_corner_is_refused_before_memory_runs_out(read):
    content = workbook(lambda sheet: sheet.cell(1_048_576, 16_384, "x"), Data=[["x"], [1]])
    with pytest.raises(InputError, match="XFD1048576"):
        read(content, X, name="t.xlsx")
