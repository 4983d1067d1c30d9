import csv
import gzip
import hashlib
import io
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.columns import Column
from audit.data.table import read_table
from audit.errors import InputError

LEVELS = ("NA", "None", "Zürich", 'a "b", c; d', "two\nlines", "$5 to $9", "<b>{{x}}")
COLUMNS = [
    Column("case_id", "id"),
    Column("net pay", "number"),
    Column("région", "category", LEVELS),
    Column("owner", "boolean"),
    Column("day", "time"),
]
ROWS = st.tuples(
    st.from_regex("[0-9]{1,6}", fullmatch=True),
    st.none() | st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    st.sampled_from(LEVELS),
    st.booleans(),
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
)
FIRST = ("007", 0.5, "NA", True, date(2024, 1, 31))  # shows which of day and month comes first


@st.composite
def spelled(draw, rows):
    def one(*choices):
        return draw(st.sampled_from(choices))

    marks = str.maketrans(",.", one(",.", ".,", " ,", "'."))
    number, gap = one("{:.2f}", "{:,.2f}", "{:.12e}"), one("", "NA", " ")
    truths = one(("no", "yes"), ("FALSE", "TRUE"), ("0", "1"))
    day = one("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y")
    rename = one(str, str.upper, " {} ".format, lambda name: name.replace(" ", "_"))
    lines = [[rename(column.name) for column in COLUMNS]] + [
        [
            id_,
            gap if pay is None else number.format(pay).translate(marks),
            place,
            truths[owner],
            f"{on:{day}}",
        ]
        for id_, pay, place, owner, on in rows
    ]
    order, extra = draw(st.permutations(range(5))), one([], [""], ["unused"])
    lines = [[line[at] for at in order] + extra for line in lines]
    for _ in range(one(0, 0, 2)):
        lines.insert(draw(st.integers(0, len(lines))), one([], [""] * 5))
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=one(",", ";", "\t", "|"),
        lineterminator=one("\n", "\r\n"),
        quoting=one(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    writer.writerows(one([], [["Export, March"], []]) + lines)
    return text.getvalue().encode(one("utf-8", "utf-8-sig", "utf-16", "cp1252"))


@settings(max_examples=120)
@given(st.data(), st.lists(ROWS, max_size=6))
def test_a_respelled_table_reads_the_same(read, data, rows):
    rows = [FIRST, *rows]
    content = data.draw(spelled(rows))
    table = read(content, *COLUMNS)
    expected = pd.DataFrame(rows, columns=[column.name for column in COLUMNS]).astype({"day": "M8[us]"})
    pd.testing.assert_frame_equal(table.frame, expected, check_exact=True)
    assert (table.unseen, table.sha256) == ({}, hashlib.sha256(content).hexdigest())


@given(st.text(st.characters(categories=["L", "N", "S"]), min_size=1))
def test_text_in_utf8_is_never_taken_for_another_encoding(cells, text):
    assert cells([text], Column("i", "id")).frame["i"][0] == text


@pytest.fixture(scope="module")
def files():
    frame = pd.DataFrame([FIRST] * 4, columns=[column.name for column in COLUMNS])
    frame.to_excel(book := io.BytesIO(), index=False)
    text = frame.to_csv(index=False)
    return {
        "t.csv": text.encode(),
        "t.txt": text.encode("utf-16"),
        "t.csv.gz": gzip.compress(text.encode(), mtime=0),
        "t.parquet": frame.to_parquet(compression=None),
        "t.xlsx": book.getvalue(),
    }


INSERTS = st.binary(max_size=3) | st.sampled_from([b'"', b",", b";", b"\n", b"\r", b" ", b"e9", b"-"])


@settings(max_examples=60)
@pytest.mark.parametrize("name", ["t.csv", "t.txt", "t.csv.gz", "t.parquet", "t.xlsx"])
@given(
    edits=st.lists(st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 2, 9, 9999]), INSERTS), max_size=4),
    columns=st.sampled_from([COLUMNS, []]),
    bad_rows=st.sampled_from(["raise", "report"]),
)
def test_damage_gives_a_table_or_a_clear_error(read, files, name, edits, columns, bad_rows):
    content = bytearray(files[name])
    for position, length, insert in edits:
        at = position * len(content) // 1000
        content[at : at + length] = insert
    try:
        table = read(bytes(content), *columns, name=name, others=not columns, bad_rows=bad_rows)
    except InputError as error:
        assert edits
        assert name in str(error)
        assert error.cause.endswith(".")
        assert error.remedy.endswith((".", "?"))
    else:
        assert table.where(len(table.frame) - 1).startswith(name)
        assert not columns or list(table.frame) == [column.name for column in columns]


@pytest.mark.public_data
def test_public_tables_read_as_pandas_reads_them_when_told_how(public_data):
    paths = sorted(public_data.glob("*.csv*"))
    assert paths
    for path in paths:
        expected = pd.read_csv(
            path,
            sep=";" if path.name.startswith(("bank", "wine")) else ",",
            skiprows=int(path.name.startswith("taiwan")),
            na_values=[" "],
        ).dropna(how="all")
        frame = read_table(path, [], place="p", others=True).frame
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), "str"))
        pd.testing.assert_frame_equal(frame, expected, check_dtype=False, check_exact=True, obj=path.name)


@pytest.mark.public_data
def test_a_published_workbook_equals_its_csv(public_data):
    book, text = (
        read_table(public_data / f"titanic3.{e}", [], place="p", others=True) for e in ("xls", "csv")
    )
    same = ["pclass", "survived", "sex", "age", "fare", "ticket", "boat", "body"]
    pd.testing.assert_frame_equal(book.frame[same], text.frame[same], atol=0.005)  # the CSV rounds ages
