import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.columns import Column
from audit.errors import InputError

X = Column("x", "number")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["1,5", "1.234"], [1.5, 1234]),
        (["1.5", "1,234"], [1.5, 1234]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1\u202f234,5", "2 000"], [1234.5, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["−3", "(4.5)", "6-", "+7", " 8 "], [-3, -4.5, -6, 7, 8]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["1,5 €", "2 €"], [1.5, 2]),
        (["1,5E-3", ",5", "5,"], [0.0015, 0.5, 5]),
        (["\uff11\uff12.5", "TRUE", "false"], [12.5, 1, 0]),
    ],
)
def test_spellings(cells, typed, expected):
    assert cells(typed, X).frame["x"].tolist() == expected


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (["7", "1.234"], "data.decimal"),
        (["7", "1,234"], "data.decimal"),
        (["1.5", "2,5"], "decimal mark"),
        (["1", "12%"], "percentage"),
        (["1", "about 3"], "not a number"),
        (["1", "1,23,4"], "not a number"),
        (["1", "5²"], "not a number"),
        (["1.5", "-inf"], "finite"),
        (["1.5", "1e999"], "finite"),
    ],
)
def test_refusals_name_file_line_and_column(cells, typed, words):
    with pytest.raises(InputError, match=words) as error:
        cells(typed, X)
    assert error.value.place == "t.csv, line 3, column 'x'"


def test_two_currencies_are_refused(cells):
    with pytest.raises(InputError, match="not a number"):
        cells(["$1", "€2"], X)


def test_what_settles_two_readings(cells, read):
    assert cells(["1.234"], X, decimal=",").frame["x"][0] == 1234
    assert cells(["1.234"], X, decimal=".").frame["x"][0] == 1.234
    assert cells(["1.234"], X, separator=",").frame["x"][0] == 1.234
    assert read("x;other\n1.234;0,5", X).frame["x"][0] == 1234
    assert read("x;other\n1.234;0.5", X).frame["x"][0] == 1.234


@pytest.mark.parametrize("before", [1, 300])  # the second is past the rows that are sampled
@pytest.mark.parametrize("mark", ["NA", "nan", "?", "-999", "-999.0", "unknown"])
def test_gap_marks_are_counted(cells, before, mark):
    table = cells(["1.5"] * before + [mark, "", mark], X, missing=["-999", "unknown"])
    assert table.frame["x"].isna().tolist() == [False] * before + [True] * 3
    assert table.notes == [f"Cells that hold '{mark.removesuffix('.0')}' were read as gaps: 2 in x."]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(["", "NA"]))
def test_numbers_come_back_bit_for_bit(cells, values, last):
    read = cells([*map(repr, values), last], X, separator=",").frame["x"]
    assert read[:-1].to_numpy().tobytes() == np.array(values).tobytes()
