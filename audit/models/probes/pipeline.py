"""The primitive for pipelines: encode the table once, and swap blocks of encoded columns."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy import sparse

from audit.arrays import Bools, Floats, Ints
from audit.models.links import Link
from audit.models.probes.base import Path, spans
from audit.models.probes.encoding import Parts, transform
from audit.models.probes.general import GeneralProbe
from audit.models.probes.shortcut import Shortcut
from audit.models.probes.tables import mixed
from audit.models.quiet import quiet

_METHODS = {"value": "predict", "probability": "predict_proba", "score": "decision_function"}
BATCH_ROWS = 4096  # a last step such as a neural net is fastest while its own arrays stay in the cache


class PipelineProbe(Shortcut):
    def __init__(self, general: GeneralProbe, parts: Parts, encoded: Any, owners: Ints) -> None:
        self.path = Path("pipeline", "by encoding the table once and calling the pipeline's last steps")
        self.thread_safe = general.thread_safe
        self._between, self._last = parts.between, getattr(parts.last, _METHODS[general.model.output])
        self._encoded = encoded.tocsr() if sparse.issparse(encoded) else encoded
        self._owners = owners
        rows = np.arange(len(general.table))
        self.raw = self._raw_mix(rows, rows, np.broadcast_to(False, general.table.shape))
        # The same code runs on both sides, but it may be in single precision and sum in another order.
        single = np.array_equal(self.raw, self.raw.astype(np.float32))
        epsilon = float(np.finfo(np.float32).eps) if single else 1e-12
        self.prove(general, Link(), epsilon * np.abs(self.raw).max())

    def _raw_mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        answers = []
        with quiet, parallel_config(backend="sequential"):
            for span in spans(len(rows), 1, BATCH_ROWS):
                inputs = transform(self._between, self._swap(rows[span], donors[span], taken[span]))
                answers.append(
                    np.asarray(self._last(inputs), dtype=float).reshape(span.stop - span.start, -1)
                )
        return np.concatenate(answers)

    def _swap(self, rows: Ints, donors: Ints, taken: Bools) -> Any:
        encoded = self._encoded
        if isinstance(encoded, pd.DataFrame):
            return mixed(encoded, rows, donors, taken[:, self._owners])
        if not sparse.issparse(encoded):
            result = encoded[rows]
            np.copyto(result, encoded[donors], where=taken[:, self._owners])
            return result
        own, given = encoded[rows], encoded[donors]
        for part, dropped in ((own, taken), (given, ~taken)):
            row = np.repeat(np.arange(len(rows)), np.diff(part.indptr))
            part.data[dropped[row, self._owners[part.indices]]] = 0
        return own + given
