"""Put a column of categories in the form that a library needs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def codes(column: "pd.Series[Any]", levels: "pd.Index[Any]") -> NDArray[np.intp]:
    """Each value's position among the training levels; -1 for a gap or a level that is not there."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        own, values = column.cat.codes.to_numpy(), column.cat.categories
    else:
        own, values = pd.factorize(column)
    position = {level: code for code, level in enumerate(levels.tolist())}
    return np.array([*(position.get(value, -1) for value in values.tolist()), -1], dtype=np.intp)[own]


def with_levels(frame: pd.DataFrame, dtypes: Mapping[str, pd.CategoricalDtype]) -> pd.DataFrame:
    """Make the named columns categoricals of these levels, and all other categoricals plain values."""
    result = frame.copy(deep=False)
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if (wanted := dtypes.get(name)) is not None:
            positions: Sequence[int] = codes(frame[name], wanted.categories)  # type: ignore[assignment]
            result[name] = pd.Categorical.from_codes(positions, dtype=wanted)
        elif isinstance(dtype, pd.CategoricalDtype):
            result[name] = np.asarray(frame[name])
    return result


def categoricals(sample: pd.DataFrame | None) -> dict[str, pd.CategoricalDtype]:
    """The categorical columns of the caller's own table: code that we cannot read may rely on them."""
    dtypes = () if sample is None else sample.dtypes.items()
    return {str(name): dtype for name, dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)}
