"""Any function from a DataFrame to predictions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.columns import Column
from audit.errors import InputError
from audit.models.adapter import Adapter, gist
from audit.models.declared import Declared
from audit.models.frames import Need, forms_of, shaped
from audit.models.quiet import quiet


class FunctionModel(Adapter):
    library = "python"
    description = "a custom prediction function"

    def __init__(self, function: Callable[[pd.DataFrame], Any], declared: Declared) -> None:
        self.native, self.place = function, declared.place
        self.inputs = tuple(Column(name) for name in declared.names(None, None))
        self._forms = forms_of(self.features, [Need()] * len(self.inputs), declared.sample)
        # A caller whose table has the labels 0, 1, ... wrote the function for those, not for "0", "1", ...
        labels = {} if declared.sample is None else {str(label): label for label in declared.sample.columns}
        self._labels = [labels.get(name, name) for name in self.features]
        found = None if declared.classes or declared.task == "regression" else self._probe(declared.sample)
        if declared.classifies or found:
            self.classes = declared.class_labels(declared.classes or found or (0, 1))
        self.output = "probability" if self.classes else "value"

    def _probe(self, sample: pd.DataFrame | None) -> Sequence[Any] | None:
        """The classes that the function's output shows, if it has a column for each."""
        if sample is None or not len(sample):
            return None
        inputs = self._select(sample.head(3))
        try:
            with quiet:
                output = self._call(inputs)
                shape = np.shape(output)
        except Exception as error:
            cause = f"The function could not predict: {gist(error)}"
            raise InputError(self.place, cause, "It must take a DataFrame of any number of rows.") from error
        if len(shape) != 2 or shape[1] < 2:
            return None
        return list(output.columns) if isinstance(output, pd.DataFrame) else range(shape[1])

    def _call(self, inputs: pd.DataFrame) -> Any:
        return self.native(shaped(inputs, self._forms).set_axis(self._labels, axis=1))

    def _predict(self, inputs: pd.DataFrame) -> Any:
        output = self._call(inputs)
        if self.classes and isinstance(output, pd.DataFrame) and set(output.columns) == set(self.classes):
            return output.reindex(columns=list(self.classes))
        return output
