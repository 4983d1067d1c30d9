"""Read the sources that store a type for each column: Parquet files and DataFrames."""

import hashlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from audit.columns import Column
from audit.data.files import check_size, unreadable
from audit.data.grid import Grid, Match, Places
from audit.data.reading import texts

IN_MEMORY = "in-memory table"


def read_frame(frame: pd.DataFrame, match: Match) -> Grid:
    """The wanted columns of a DataFrame. A named index counts as a column."""
    check_size(IN_MEMORY, rows=len(frame), columns=frame.shape[1])
    named = [name for name in frame.index.names if isinstance(name, str) and name not in frame.columns]
    frame = frame.assign(**{name: frame.index.get_level_values(name) for name in named})
    header = [str(name) for name in frame.columns]
    # The copy keeps the audit's rows apart from an array that the caller may still write to.
    cells = [(column, frame.iloc[:, at].reset_index(drop=True).copy()) for column, at in match(header)]
    return Grid(header, cells, Places(f"{IN_MEMORY}, row", range(1, len(frame) + 1)), typed=True)


def read_parquet(path: Path, match: Match) -> Grid:
    """The wanted columns of a Parquet file."""
    try:
        file = parquet.ParquetFile(path)
        meta, stored = file.metadata, file.schema_arrow.names
        size = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise unreadable(path.name, error) from error
    with file:
        header = [name for name in stored if not name.startswith("__index_level_")]
        check_size(path.name, size=size, rows=meta.num_rows, columns=len(header))
        matched = match(header)
        # Repeated values take almost no room in the file, but eight bytes each once read.
        check_size(path.name, cells=meta.num_rows * len(matched))
        try:
            cells = [(c, _series(file.read([header[at]]), c, meta.num_rows)) for c, at in matched]
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise unreadable(path.name, error) from error
    return Grid(header, cells, Places(f"{path.name}, row", range(1, meta.num_rows + 1)), typed=True)


def _series(table: pa.Table, column: Column, rows: int) -> pd.Series:
    table.validate(full=True)
    if table.num_rows != rows:
        raise ValueError("its columns differ in length")
    frame: pd.DataFrame = table.replace_schema_metadata().to_pandas(
        date_as_object=False,
        integer_object_nulls=column.kind in ("id", "category"),  # a float would round a long code
    )
    return frame.iloc[:, 0]


def content_hash(frame: pd.DataFrame) -> str:
    """A SHA-256 of a frame's names, types and values, the same in every process."""
    digest = hashlib.sha256()
    for name, cells in frame.items():
        digest.update(repr((name, str(cells.dtype), len(cells))).encode())
        values = texts(cells) if cells.dtype == object else cells
        digest.update(pd.util.hash_pandas_object(values, index=False).to_numpy().astype("<u8").tobytes())
    return digest.hexdigest()
