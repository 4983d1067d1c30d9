from typing import get_args

import pytest

from audit.columns import Column, Kind
from audit.errors import InputError


@pytest.mark.parametrize(
    ("typed", "dtype"),
    [
        (["1", "2,5", "?"], "float64"),
        (["01234", "99999"], "str"),
        (["12345678901234567", "1"], "str"),
        (["TRUE", "false"], "bool"),
        (["yes", "no"], "str"),
        (["2024-01-31", "NA"], "datetime64[us]"),
        (["01/02/2024", "03/04/2024"], "str"),
        (["1.13.10", "1.2.11"], "str"),
    ],
)
def test_unknown_columns_take_the_type_of_their_cells(cells, typed, dtype):
    assert cells(typed, Column("u")).frame["u"].dtype == dtype


def test_in_text_only_the_marks_of_programs_are_gaps(cells):
    assert cells(["a", "None", "?", "NA"], Column("u")).frame["u"].isna().tolist() == [False] * 3 + [True]


def test_a_stray_word_among_numbers_is_noted(cells):
    table = cells(["1"] * 9 + ["oops"], Column("u"))
    assert table.notes == ["Cells that are not numbers, among many that are, made their column text: 1 in u."]


@pytest.mark.parametrize("cell", ["inf", "1.234"])
def test_only_a_needed_column_stops_the_reading(cells, cell):
    assert cells(["1", cell], Column("u", required=False)).frame["u"].tolist() == ["1", cell]
    with pytest.raises(InputError, match="line 3"):
        cells(["1", cell], Column("u"))


def test_a_category_without_levels_is_whole_numbers_or_text(cells):
    column = Column("c", "category")
    assert cells(["1", "2.0"], column).frame["c"].dtype == "int64"
    assert cells(["1", ""], column).frame["c"].isna().tolist() == [False, True]
    assert cells(["01", "True"], column).frame["c"].tolist() == ["01", "True"]


@pytest.mark.parametrize("kind", get_args(Kind))
@pytest.mark.parametrize("levels", [None, ("a",), (1, 2), (0.5,), (False, True)])
def test_a_column_of_gaps_alone(cells, kind, levels):
    assert cells(["", "void"], Column("u", kind, levels), missing=["void"]).frame["u"].isna().all()


def test_what_may_be_misspelled_is_kept_and_counted(read):
    table = read("sex,day\nMale,45294\nMale,45295\nmale,45296\nF,45297", Column("sex"), Column("day", "time"))
    assert table.frame.to_dict("list") == {
        "sex": ["Male", "Male", "male", "F"],
        "day": [*range(45294, 45298)],
    }
    assert [note.rpartition(": ")[2] for note in table.notes] == ["1 in sex.", "4 in day."]
