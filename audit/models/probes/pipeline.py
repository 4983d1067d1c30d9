"""The primitive for pipelines: encode the table once, and swap blocks of encoded columns."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.models.links import Link
from audit.models.probes.base import Path, spans
from audit.models.probes.encoding import Parts
from audit.models.probes.general import GeneralProbe
from audit.models.probes.shortcut import Shortcut
from audit.models.probes.tables import mixed, mixed_cells
from audit.models.trees.matrices import is_sparse

BATCH_ROWS = 4096  # a last step such as a neural net is fastest while its own arrays stay in the cache
MOST_PADDING = 3  # times the stored cells. Beyond it, as with free text, rows keep their own lengths


class PipelineProbe(Shortcut):
    def __init__(self, general: GeneralProbe, parts: Parts, encoded: Any, owners: Ints) -> None:
        self.path = Path("pipeline", "by encoding the table once and calling the pipeline's last steps")
        self.thread_safe = general.thread_safe
        self._finish = partial(parts.finish, output=general.model.output)
        self._encoded = encoded.tocsr() if is_sparse(encoded) else encoded
        self._owners = owners
        self._padded = _padded(self._encoded, owners) if is_sparse(encoded) else None
        rows = np.arange(len(general.table))
        self.raw = self._raw_mix(rows, rows, np.broadcast_to(False, general.table.shape))
        # The same code runs on both sides, but it may be in single precision and sum in another order.
        single = np.array_equal(self.raw, self.raw.astype(np.float32))
        epsilon = float(np.finfo(np.float32).eps) if single else 1e-12
        self.prove(general, Link(), epsilon * np.abs(self.raw).max())

    def _raw_mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        batches = spans(len(rows), 1, BATCH_ROWS)
        return np.concatenate([self._finish(self._swap(rows[at], donors[at], taken[at])) for at in batches])

    def _swap(self, rows: Ints, donors: Ints, taken: Bools) -> Any:
        encoded = self._encoded
        if isinstance(encoded, pd.DataFrame):
            return mixed(encoded, rows, donors, taken[:, self._owners])
        if not is_sparse(encoded):
            return mixed_cells(encoded, self._owners, rows, donors, taken)
        if self._padded:
            *fields, owners = self._padded
            values, columns = (mixed_cells(field, owners, rows, donors, taken).ravel() for field in fields)
            starts = np.arange(len(rows) + 1, dtype=columns.dtype) * len(owners)
            result = type(encoded)((values, columns, starts), shape=(len(rows), encoded.shape[1]))
            result.eliminate_zeros()
            result.sort_indices()
            return result
        own, given = encoded[rows], encoded[donors]
        for part, dropped in ((own, taken), (given, ~taken)):
            row = np.repeat(np.arange(len(rows)), np.diff(part.indptr))
            part.data[dropped[row, self._owners[part.indices]]] = 0
        return own + given


def _padded(encoded: Any, owners: Ints) -> tuple[Any, Any, Ints] | None:
    """A sparse matrix as two arrays, of values and of their columns, in which each input has fixed places.

    The third array gives each place's input. Places that a row does not need hold zero.
    """
    rows, inputs = encoded.shape[0], owners.max() + 1
    row, owner = np.repeat(np.arange(rows), np.diff(encoded.indptr)), owners[encoded.indices]
    order = np.argsort(cell := row * inputs + owner, kind="stable")
    cell, rank = cell[order], np.empty_like(order)
    rank[order] = np.arange(len(cell)) - np.searchsorted(cell, cell)
    widths = np.zeros(inputs, dtype=np.intp)
    np.maximum.at(widths, owner, rank + 1)
    if rows * widths.sum() > MOST_PADDING * len(cell):
        return None
    # In the order of the encoded columns, a row's cells mostly stay sorted.
    in_order = owners[np.sort(np.unique(owners, return_index=True)[1])]
    firsts = np.zeros_like(widths)
    firsts[in_order] = widths[in_order].cumsum() - widths[in_order]
    values, columns = (
        np.zeros((rows, widths.sum()), field.dtype) for field in (encoded.data, encoded.indices)
    )
    values[row, firsts[owner] + rank], columns[row, firsts[owner] + rank] = encoded.data, encoded.indices
    return values, columns, in_order.repeat(widths[in_order])
