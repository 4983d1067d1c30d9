import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from audit import limits
from audit.columns import Column
from audit.errors import InputError

A, B = Column("a", "id"), Column("b", "number")


def zipped(content, names=("t.csv", "__MACOSX/._t.csv", "README.txt")):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = {"t.csv.gz": gzip.compress, "t.csv.bz2": bz2.compress, "t.csv.xz": lzma.compress, "t.zip": zipped}


@pytest.mark.parametrize(
    ("text", "lines", "notes"),
    [
        ("a,b,c\nx,1,\ny,2,\n\n\n", [2, 3], []),
        ('a,b,c\nx,1,"two\nlines"\ny,2,\n', [2, 4], []),
        ("a,b,c\rx,1,\ry,2,\r", [2, 3], []),
        ('"Two\nlines"\na,b,c\nx,1,\ny,2,', [4, 5], ["1 title line above the table was left out."]),
        ("\n\na,b,c\nx,1,\ny,2,", [4, 5], []),
        ("a,b,c\nx,1,\n\n,,\n \ny,2,", [2, 6], ["3 empty rows were left out."]),
        ("a,b,c\nx,1,\n,,\ny,2,", [2, 4], ["1 empty row was left out."]),
        ("a,b,c\nx,1,\na,b,c\ny,2,", [2, 4], ["1 repeat of the header was left out."]),
        ("a,b,c\n,(kg),-\nx,1,\ny,2,", [3, 4], ["1 row of units below the header was left out."]),
        ("a,b,c\nx,1,\ny,2,\nTotal,3,", [2, 3], ["1 row of totals below the table was left out."]),
        ("a,b,c\nx,1,\ny,2,\n\n(2 rows affected)", [2, 3], ["1 remark below the table was left out."]),
    ],
)
def test_lines_are_true_to_the_file_and_the_rest_is_counted(read, text, lines, notes):
    table = read(text, A, B)
    assert table.frame.to_dict("list") == {"a": ["x", "y"], "b": [1, 2]}
    assert [table.where(row) for row in (0, 1)] == [f"t.csv, line {line}" for line in lines]
    assert table.notes == notes


@pytest.mark.parametrize(
    "rows", ["x,1,\n,,kept\ny,2,", "x,1,\ntotal,1,\ntotal,2,", "x,1,\nAnn Lee,,\nTotal,2,\ny,3,\n\n"]
)
def test_cases_that_look_like_something_else_are_kept(read, rows):
    assert len(read("a,b,c\n" + rows, A, B).frame) == len(rows.strip().splitlines())


@pytest.mark.parametrize(
    ("row", "words"), [("y", "1 cell, but"), ("y,2,3,4", "4 cells, but"), ('y,2,"open', "Close every")]
)
@pytest.mark.parametrize("after", ["", "\nz,3,c\n"])
def test_broken_rows_are_refused(read, row, words, after):
    with pytest.raises(InputError, match=f"line 302: .*{words}"):
        read("a,b,c\n" + "x,1,c\n" * 300 + row + after, A, B)


def test_bad_rows_can_be_reported(read):
    table = read("a,b\nx,1\ny,oops\nz\nw,inf\nv,5", A, B, bad_rows="report")
    assert list(table.rejected) == [1, 2, 3]
    assert table.rejected[1].startswith("t.csv, line 3, column 'b': 'oops' is not a number.")
    assert table.frame["b"].fillna(0).tolist() == [1, 0, 0, 0, 5]


@pytest.mark.parametrize("end", ["\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(read, encoding, end):
    text = f"a,b{end}" + f"{'x' * 999},1{end}" * 2500 + f"Zürich,2{end}"
    assert read(text.encode(encoding), A, B).frame["a"].iloc[-1] == "Zürich"


@pytest.mark.parametrize("shift", range(3))
def test_a_long_file_without_line_feeds_is_not_cut_inside_a_character(read, shift):
    text = "a,b\r" + "x" * shift + f"{'年' * 999},1\r" * 800
    assert read(text, A, B).frame["a"].iloc[-1] == "年" * 999


@pytest.mark.parametrize("name", PACKERS)
def test_compressed_files_are_read_and_limited_as_unpacked(read, monkeypatch, name):
    content = PACKERS[name](b"a,b\n" + b"x,1\n" * 5000)
    assert read(content, A, B, name=name).frame["b"].sum() == 5000
    with pytest.raises(InputError, match="cannot be read"):
        read(content[:-12], A, B, name=name)
    monkeypatch.setattr(limits, "TABLE_BYTES", 10_000)
    with pytest.raises(InputError, match="10,000 bytes when unpacked"):
        read(content, A, B, name=name)


def test_limits_on_rows_and_columns(read, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 10)
    assert len(read("a,b\n" + "x,1\n" * 10, A).frame) == 10
    for rows in (11, 500):
        with pytest.raises(InputError, match="10 rows"):
            read("a,b\n" + "x,1\n" * rows, A)
    with pytest.raises(InputError, match="5,000 columns"):
        read(",".join(f"c{at}" for at in range(5001)))


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        (b"", "t.csv", "no table"),
        (b"a,b\n", "t.csv", "no rows"),
        (b"a,b\n" + b"1," * 2**21, "t.csv", "line is longer"),
        (zipped(b"a,b"), "t.csv", "not text"),
        (zipped(b"a,b", ["1.csv", "2.csv"]), "t.zip", "2 tables"),
        (b"a,b", "t.pkl", "does not end like"),
        (b"a,b", "t.xlsx", "cannot be read"),
        (b"a,b", "t.parquet", "cannot be read"),
    ],
    ids=range(8),
)
def test_files_that_hold_no_table(read, content, name, words):
    with pytest.raises(InputError, match=words):
        read(content, A, name=name)


def test_a_value_that_equals_its_columns_name_is_a_case(read):
    assert read("id,churn\n1,stay\n2,churn", Column("churn")).frame["churn"].tolist() == ["stay", "churn"]


@pytest.mark.parametrize("label", ["Subtotal", "North Total", "TOTAL", "Sub-total North"])
def test_subtotals_are_left_out_even_if_their_label_is_in_an_unread_column(read, label):
    table = read(f"c,a,b\nN,x,1\nN,y,2\n{label},,3\nS,x,4\n{label},,4\nS,y,5\n", A, B)
    assert table.frame.b.tolist() == [1, 2, 4, 5]
    assert table.notes == ["2 rows of subtotals were left out."]


@pytest.mark.parametrize("rows", ["Total loss,,3", "Gas Total,x,3", "Gas Total,x,3\nGas Total,,3"])
def test_a_case_with_the_word_total_is_no_subtotal(read, rows):
    assert read(f"c,a,b\nN,x,1\n{rows}\nS,y,5\n", A, B).frame.b.tolist()[:2] == [1, 3]
    assert not read(f"c,a,b\nN,x,1\n{rows}\nS,y,5\n", A, B).notes
