import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from audit import limits
from audit.columns import Column
from audit.data.table import read_table
from audit.errors import InputError


def sample():
    return pd.DataFrame(
        {
            "small": np.array([1.5, 2.5], np.float32),
            "kind": pd.Categorical(["b", "a"], categories=["b", "a"]),
            "code": pd.array([2**60 + 1, None], "Int64"),
            "price": [Decimal("1.234"), None],
            "when": pd.to_datetime(["2024-01-01 12:00", None]).tz_localize("Europe/Paris"),
            "tags": [[1], [2, 3]],
        },
        index=pd.Index([7, 3], name="case"),
    )


@pytest.mark.parametrize("saved", [False, True])
def test_stored_types(read, saved):
    columns = [
        Column("small"),
        Column("kind", "category", ("a", "b", "c")),
        Column("code", "id"),
        Column("price", "number"),
        Column("when", "time"),
        Column("case", "id"),
    ]
    if saved:
        table = read(sample().to_parquet(index=True), *columns, name="t.parquet", others=True)
    else:
        table = read_table(sample(), columns, place="p", others=True)
    first = table.frame.iloc[0].tolist()
    assert first[:6] == [1.5, "b", str(2**60 + 1), 1.234, pd.Timestamp("2024-01-01 11:00"), "7"]
    assert (table.frame["small"].dtype, table.frame["kind"].dtype) == (np.float32, "str")
    assert pickle.loads(pickle.dumps(table)).where(1) == f"{table.name}, row 2"


def test_the_callers_frame_is_neither_changed_nor_shared():
    values = np.array([[1.0, 5.0], [-999.0, 6.0]])
    frame = pd.DataFrame(values, copy=False)
    table = read_table(frame, [Column("0"), Column("1", "number")], place="p", missing=["-999"])
    assert frame[0].tolist() == [1, -999]
    values[:] = 0
    assert table.frame.fillna(0).to_dict("list") == {"0": [1, 0], "1": [5, 6]}


def test_the_hash_follows_the_content():
    frames = [sample(), sample(), sample()[::-1], sample().assign(small=np.float32(1.5))]
    hashes = [read_table(frame, [], place="p", others=True).sha256 for frame in frames]
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3


@pytest.mark.parametrize("kind", ["number", "unknown"])
def test_infinity_is_refused(kind):
    with pytest.raises(InputError, match="in-memory table, row 2, column 'x'"):
        read_table(pd.DataFrame({"x": [1, np.inf]}), [Column("x", kind)], place="p")


def test_a_small_parquet_file_can_be_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 80_000)
    with pytest.raises(InputError, match="10,000 cells"):
        read(pd.DataFrame({"x": np.zeros(20_000)}).to_parquet(), Column("x"), name="t.parquet")
