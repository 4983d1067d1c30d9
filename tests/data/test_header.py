import subprocess
import sys

import pytest

from audit.columns import Column
from audit.data.header import check_header
from audit.errors import InputError


def test_names_match_loosely_but_exactly_first(read):
    table = read(" Net Pay ,AGE,age\n1,2,3", Column("age"), Column("net_pay"), Column("no", required=False))
    assert list(table.frame.iloc[0].items()) == [("age", 3), ("net_pay", 1)]
    assert table.header == [" Net Pay ", "AGE", "age"]


def test_a_repeated_name_matters_only_if_it_is_read(read):
    assert read("a,b,b\n1,2,3", Column("a")).frame["a"][0] == 1
    with pytest.raises(InputError, match="Columns 2 and 3 are both named 'b'"):
        read("a,b,b\n1,2,3", Column("b"))


def test_both_readers_give_the_same_error_for_missing_columns(read, tmp_path):
    target = Column("churn", wanted_by="the spec, as the target", place="data.target")
    for columns, words in [
        ([target], r"^data.target: t.csv has no column 'churn'.*as the target\. Did you mean 'churned'"),
        ([Column("a"), Column("b"), Column("c"), target], r"^data.holdout: .*3 columns.*'b', 'c'.*'churn'"),
    ]:
        with pytest.raises(InputError, match=words):
            read("Export\na;churned\n1;2", *columns)
        with pytest.raises(InputError, match=words):
            check_header(tmp_path / "t.csv", columns, place="data.holdout")


def test_checking_a_header_imports_no_numerical_library(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    code = (
        "import sys, pathlib; from audit.data.header import check_header;"
        "check_header(pathlib.Path(sys.argv[1]), [], place='p');"
        "print({'numpy', 'pandas', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "t.csv"]).strip() == b"set()"


@pytest.mark.parametrize(
    "text",
    [
        "Loans, March\n\na,b,c\n1,x,3\n4,y,6",
        "Loans;;\na;b;c\n1,5;x, y;3,5\n4,5;y, z;6,5",
        "sep=;\na;b;c\n1;x;3\n4;y;6",
        "X1,X2,X3\na,b,c\n1,2,3\n4,5,6",
        "a,b,c\n1,x,3,\n4,y,6,",
        "a,b,c,\n1,x,3,\n4,y,6,",
        "a|b|c\n1|x|3\n4|y|6",
        " a   b  c\n 1   x  3\n 4   y  6",
    ],
)
def test_the_header_is_found_without_known_names(read, text):
    frame = read(text, others=True).frame
    assert (list(frame), len(frame)) == (["a", "b", "c"], 2)


def test_a_title_that_is_a_columns_name_is_not_the_header(read):
    assert read("Churn\na,b,churn\n1,2,3\n4,5,6", Column("churn")).frame["churn"].tolist() == [3, 6]


def test_one_column(read):
    assert read("city\nNew York\nRome\n", Column("city")).frame["city"].tolist() == ["New York", "Rome"]
    assert read("x\n1,5\n2,5\n", Column("x", "number")).frame["x"].tolist() == [1.5, 2.5]


def test_order_is_never_taken_for_names(read):
    with pytest.raises(InputError, match="header row"):
        read("1,2\n3,4", Column("age"), Column("pay"))
    table = read("1,2\n3,4", Column("Column_1"))
    assert table.frame["Column_1"].tolist() == [2, 4]
    assert "no header row" in table.notes[0]


def test_a_blank_first_name_is_called_as_pandas_calls_it(read):
    assert read(",a\n0,x\n1,y", others=True).header == ["Unnamed: 0", "a"]


def test_names_written_as_words(read):
    table = read(
        "Monthly Charges,x12\n1,2", Column("MonthlyCharges", "number"), Column("x1_2", required=False)
    )
    assert table.frame.to_dict("list") == {"MonthlyCharges": [1.0]}
