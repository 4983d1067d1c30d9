import numpy as np
import pytest

from audit.columns import Column
from audit.errors import InputError


def with_types(values):
    return [None if value != value else (value, type(value)) for value in values]


@pytest.mark.parametrize(
    ("levels", "typed", "expected"),
    [
        ((1, 2), ["1", "1.0", "2,0", " 2"], [1, 1, 2, 2]),
        ((1, 2), ["1", ""], [1, np.nan]),
        ((0.5, 1.0), ["0,5", "1"], [0.5, 1.0]),
        (("1", "10", "2"), ["10", "2.0"], ["10", "2"]),
        ((False, True), ["yes", "TRUE", "false", "0", "N"], [True, True, False, False, False]),
        (("no", "yes"), ["Yes ", "FALSE"], ["yes", "no"]),
        (("NA", "None", "?"), ["NA", "None", "?", "", "null"], ["NA", "None", "?", np.nan, np.nan]),
        (("na", "b"), ["NA", "?", "None"], [np.nan] * 3),
        ((" Private", " ?", " "), ["Private", "?", " ", ""], [" Private", " ?", " ", np.nan]),
        (("a", "A"), ["a", "A"], ["a", "A"]),
        (("é",), ["e\u0301"], ["é"]),
        ((2**53, 2**53 + 1), [str(2**53 + 1)], [2**53 + 1]),
    ],
)
def test_cells_become_the_models_own_levels(cells, levels, typed, expected):
    table = cells(typed, Column("c", "category", levels))
    assert with_types(table.frame["c"].tolist()) == with_types(expected)
    assert table.unseen == {}


def test_unseen_levels_and_other_spellings_are_counted(cells):
    table = cells(["north", "West", "West", "aB", "North"], Column("c", "category", ("North", "ab", "AB")))
    assert table.frame["c"].tolist() == ["North", "West", "West", "aB", "North"]
    assert table.frame["c"].dtype == "str"
    assert table.unseen == {"c": {"West": 2, "aB": 1}}
    assert table.notes == ["Other spellings of a known level were read as that level: 1 in c."]


def test_a_letter_is_not_taken_for_a_code(cells):
    assert cells(["F", "M", "7"], Column("c", "category", (0, 1))).unseen == {"c": {"F": 1, "M": 1, "7": 1}}


def test_a_known_level_outranks_the_specs_mark(cells):
    table = cells(["?", "void"], Column("c", "category", ("?", "a")), missing=["?", "void"])
    assert table.frame["c"].isna().tolist() == [False, True]


def test_booleans(cells):
    column = Column("b", "boolean")
    assert cells(["Yes", "0"], column).frame["b"].dtype == bool
    assert with_types(cells(["Yes", "NA"], column).frame["b"]) == [(True, bool), None]
    with pytest.raises(InputError, match=r"line 3.*neither true nor false"):
        cells(["Yes", "2"], column)


def test_ids_stay_as_typed(cells):
    typed = ["007", "NA", "1e5", "12345678901234567890"]
    assert cells([*typed, " 8"], Column("i", "id")).frame["i"].tolist() == [*typed, "8"]


def test_an_id_wrapped_for_excel(cells):
    assert cells(['="007"'], Column("i", "id")).frame["i"][0] == "007"


def test_numeric_levels_in_a_table_with_decimal_points(read):
    assert read("c,x\n1,0.5\n2,1.5", Column("c", "category", (1, 2))).frame["c"].tolist() == [1, 2]


def test_ids_that_were_saved_as_floats(cells):
    table = cells(["12.0", "", "130.0"], Column("i", "id"))
    assert table.frame["i"].fillna("").tolist() == ["12", "", "130"]
    assert table.notes == ["Ids such as 12.0 were read as whole numbers: 2 in i."]
    assert cells(["12.0", "12.1"], Column("i", "id")).frame["i"].tolist() == ["12.0", "12.1"]


def test_an_unseen_level_is_one_value_however_its_accent_is_stored(cells):
    assert cells(["é", "e\u0301"], Column("c", "category", ("a",))).frame["c"].tolist() == ["é", "é"]


def test_lookalikes_are_counted_where_no_levels_are_known(cells):
    typed = ["a é", "a é", "a e\u0301", "a\xa0é", "\uff41 é", "a é."]
    table = cells(typed, Column("c", "category"))
    assert table.frame["c"].tolist() == typed
    assert table.notes[0].endswith("kept apart from it: 4 in c.")


def test_accents_stored_apart_are_kept_and_counted_where_no_levels_are_known(cells):
    table = cells(["e\u0301t", "e\u0301t", "\xe0"], Column("c", "category"))
    assert table.frame.c.tolist() == ["e\u0301t", "e\u0301t", "\xe0"]
    (note,) = table.notes
    assert note.startswith("Accents stored apart") and "2" in note
    assert not cells(["\xe9t", "\xe0"], Column("c", "category")).notes
