"""Any function from a DataFrame to predictions."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.columns import Column, Level
from audit.errors import InputError
from audit.models.adapter import Adapter, gist, one_hot
from audit.models.declared import Declared
from audit.models.frames import Form, Need, factorized, forms_of, shaped
from audit.models.quiet import quiet

_TRIED_ROWS = 3
_WHOLE = re.compile(r"-?\d+")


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
        output = self._tried(sample.head(_TRIED_ROWS))
        shape = np.shape(output)
        if len(shape) != 2 or shape[1] < 2:
            return None
        return list(output.columns) if isinstance(output, pd.DataFrame) else range(shape[1])

    def recognise_labels(self, frame: pd.DataFrame) -> None:
        """See whether the function gives classes, and not their probabilities."""
        # A few rows rule it out, but only all of them show it: a probability may be a plain 0.
        if self.classes and all(map(self._gives_labels, (frame.head(_TRIED_ROWS), frame))):
            self.output = "label"

    def _gives_labels(self, frame: pd.DataFrame) -> bool:
        output = np.ravel(self._tried(frame))
        fractions = pd.api.types.infer_dtype(output) in ("floating", "mixed-integer-float")
        return len(output) == len(frame) and (len(self.classes or ()) > 2 or not fractions)

    def _tried(self, frame: pd.DataFrame) -> Any:
        inputs = self._select(frame)
        try:
            with quiet:
                return self._call(inputs)
        except Exception as error:
            cause = f"The function could not predict: {gist(error)}"
            raise InputError(self.place, cause, "It must take a DataFrame of any number of rows.") from error

    def _call(self, inputs: pd.DataFrame) -> Any:
        forms = {name: _widened(form, inputs[name]) for name, form in self._forms.items()}
        return self.native(shaped(inputs, forms).set_axis(self._labels, axis=1))

    def _predict(self, inputs: pd.DataFrame) -> Any:
        output = self._call(inputs)
        if self.classes and self.output == "label":
            return _one_hot_labels(np.ravel(output), self.classes)
        if self.classes and isinstance(output, pd.DataFrame) and set(output.columns) == set(self.classes):
            return output.reindex(columns=list(self.classes))
        return output


def _widened(form: Form, column: "pd.Series[Any]") -> Form:
    """The caller's levels keep their codes. Those of other tables follow them, and do not become gaps."""
    if not isinstance(form, pd.CategoricalDtype):
        return form
    new = [level for level in factorized(column.dropna().astype(object))[1] if level not in form.categories]
    return pd.CategoricalDtype([*form.categories, *sorted(new, key=str)], form.ordered) if new else form


def _one_hot_labels(labels: Any, classes: Sequence[Level]) -> Any:
    """A spec's classes are text, so 1 is the class "1". Where no class is a number, it is a position."""
    codes, found = pd.factorize(labels, use_na_sentinel=False)
    named = {_name(level): level for level in classes}
    if (labels.dtype.kind == "b" and set(named) != {"0", "1"}) or not any(map(_WHOLE.fullmatch, named)):
        named |= {str(position): level for position, level in enumerate(classes)}
    return one_hot([named.get(_name(label)) for label in found], classes)[codes]


def _name(label: object) -> str:
    text = str(label)
    return {"False": "0", "True": "1"}.get(text, text.removesuffix(".0"))
