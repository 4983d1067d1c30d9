"""The primitive for any model: build the rows and call it on large batches."""

from functools import cached_property

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.errors import NotAssessed
from audit.models.base import Model, Scale
from audit.models.probes.base import Path, Probe, spans
from audit.models.probes.tables import mixed


class GeneralProbe(Probe):
    def __init__(self, model: Model, table: pd.DataFrame, scale: Scale, target: int | None) -> None:
        self.model, self.table, self.scale, self.target = model, table, scale, target
        self.thread_safe = model.thread_safe
        self.path = Path("general", "by calling the model itself")

    @cached_property
    def predictions(self) -> Floats:  # type: ignore[override]
        batches = spans(len(self.table), self.table.shape[1])
        return np.concatenate([self._predict(self.table.iloc[span]) for span in batches])

    def _mix(self, rows: Ints, donors: Ints, taken: Bools) -> Floats:
        return self._predict(mixed(self.table, rows, donors, taken))

    def _predict(self, frame: pd.DataFrame) -> Floats:
        return self.narrowed(self.model.predict(frame, self.scale))

    def narrowed(self, answer: Floats) -> Floats:
        """The model's outputs, as this probe gives them."""
        if self.target is not None:
            answer = answer[:, [self.target]]
        if not np.isfinite(answer).all():
            raise NotAssessed(
                "The model gave a missing or infinite prediction for a row, or for a mix of two rows.",
                "Make it return a number for every combination of the values in the table.",
            )
        return answer
