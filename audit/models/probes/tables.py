"""Join and recombine tables without changing the types of their columns."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Bools, Ints


def stack(first: pd.DataFrame, *others: pd.DataFrame) -> pd.DataFrame:
    """The tables one under another, with the columns of the first and the order of its levels."""
    tables = [first, *(other[first.columns] for other in others)]
    for name, dtype in first.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            levels = dtype.categories
            for other in others:
                values = pd.Index(other[name].dropna().unique().tolist())
                if len(new := values[~values.isin(levels)]):
                    levels = levels.append(new)
            shared = pd.CategoricalDtype(levels, dtype.ordered)
            tables = [table.astype({name: object}).astype({name: shared}) for table in tables]
    return pd.concat(tables, ignore_index=True)


def mixed(table: pd.DataFrame, rows: Ints, donors: Ints, taken: Bools) -> pd.DataFrame:
    """Row `rows[i]` of the table, with the columns marked in `taken[i]` from row `donors[i]`."""
    marks = np.ascontiguousarray(taken.T)
    index = pd.RangeIndex(len(rows))
    columns: dict[Any, Any] = {}
    for mark, (name, column) in zip(marks, table.items(), strict=True):
        source = np.where(mark, donors, rows) if mark.any() else rows
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns[name] = column.to_numpy().take(source)
        else:  # without the dtype, pandas would turn a column of objects into one of strings
            columns[name] = pd.Series(column.array.take(source), index=index, dtype=column.dtype, copy=False)
    return pd.DataFrame(columns, index=index, copy=False)


def mixed_cells(cells: NDArray[Any], owners: Ints, rows: Ints, donors: Ints, taken: Bools) -> NDArray[Any]:
    """`mixed` for an array whose column j comes from the table's column `owners[j]`."""
    result = cells.take(rows, axis=0)
    if len(touched := np.flatnonzero(np.take(taken.any(axis=0), owners))):
        span = slice(touched[0], touched[-1] + 1)
        np.copyto(result[:, span], cells[donors, span], where=taken[:, owners[span]])
    return result
