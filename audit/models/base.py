"""The one interface through which the rest of the package sees a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from audit.arrays import Floats
from audit.columns import Column, Level
from audit.errors import NotAssessed

Scale = Literal["prediction", "margin"]
Output = Literal["value", "probability", "score", "label"]
Task = Literal["regression", "classification"]


@dataclass(frozen=True)
class VersionGap:
    """A model file that was saved under another version of its library."""

    library: str
    saved: str
    installed: str

    @property
    def remedy(self) -> str:
        return f"It was saved under {self.library} {self.saved}: install that in place of {self.installed}."


class Model(ABC):
    """A fitted model.

    `output` says what `predict` gives. `value`: a regression's estimate. `probability`: one per class.
    `score`: one per class, larger meaning likelier, from a classifier without probabilities.
    `label`: 1 for the predicted class and 0 for the others, from one without scores either.
    """

    native: Any  # the library's own object, or the function
    library: str  # the distribution that runs it, such as "scikit-learn"
    description: str  # for a reader, such as "gradient-boosted trees in a pipeline"
    inputs: tuple[Column, ...]
    output: Output
    classes: tuple[Level, ...] | None = None  # in the model's own order; None for a regression
    unread: frozenset[str] = frozenset()  # inputs that the model demands and then discards
    version_gap: VersionGap | None = None
    thread_safe: bool = False

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.inputs]

    @abstractmethod
    def predict(self, frame: pd.DataFrame, scale: Scale = "prediction") -> Floats:
        """Predictions for the rows of a frame that holds the inputs by name, which is left untouched.

        The shape is (rows, 1) for a regression and (rows, classes) for a classifier, binary ones too.
        The margin is the score before the link; a binary classifier's is (-m, m).
        """

    def refit(self, frame: pd.DataFrame, target: Floats, weights: Floats | None, seed: int) -> "Model":
        """A new model with this one's recipe, fitted on these rows.

        A classifier's `target` holds positions in `classes`, and the new model has the same `classes`.
        """
        raise NotAssessed(
            "The model does not carry the recipe that fitted it.",
            "Audit the unsaved estimator or pipeline, or refit it yourself.",
        )
