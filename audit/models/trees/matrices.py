"""Read columns from whatever an estimator is given: a frame, an array or a sparse matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from audit.arrays import Floats, Ints
from audit.models.frames import matrix

is_sparse: Callable[[Any], bool] = sparse.issparse  # its own type narrows to a class without methods


def dense(cells: Any) -> Any:
    return cells.toarray() if is_sparse(cells) else np.asarray(cells)


def select(inputs: Any, features: Ints, absent: float = 0.0) -> Floats:
    """Those columns of a frame, an array or a sparse matrix, whose empty cells count as `absent`.

    A categorical column gives its codes.
    """
    if is_sparse(inputs):
        cells = sparse.csr_array(inputs)[:, features].tocoo()
        numbers = np.full(cells.shape, absent)
        numbers[cells.row, cells.col] = cells.data
        return numbers
    if isinstance(inputs, np.ndarray):
        return inputs[:, features].astype(float, copy=False)
    chosen = inputs.iloc[:, features].set_axis([str(feature) for feature in features], axis=1)
    return matrix(chosen, dict(chosen.dtypes))


def in_single_precision(inputs: Any, features: Ints, absent: float = 0.0) -> Floats:
    with np.errstate(over="ignore"):
        return select(inputs, features, absent).astype(np.float32).astype(float)
