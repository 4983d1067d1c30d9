"""What all adapters share: inputs taken by name, and outputs checked and put in one shape."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from audit.arrays import Floats
from audit.errors import InputError, NotAssessed, suggest
from audit.models.base import Model, Scale
from audit.models.declared import underscored
from audit.models.frames import codes
from audit.models.quiet import quiet

PROBABILITY_FLOOR = 1e-6  # bounds log-odds at ±13.8, and stays clear of float32's rounding near 1
_ROUNDING = 1e-3  # how far probabilities may stray from [0, 1] and from a sum of 1


class Adapter(Model):
    """A model whose subclass supplies the library's raw outputs."""

    place: str
    underscores = False  # whether the library stored "a b" as "a_b"

    @abstractmethod
    def _predict(self, inputs: pd.DataFrame) -> Any:
        """The library's output for a frame of exactly the inputs, in order, which it may change.

        A binary classifier may give its last class alone.
        """

    def _margin(self, inputs: pd.DataFrame) -> Any:
        """The library's score before the link, or None if it has none."""
        return None

    def predict(self, frame: pd.DataFrame, scale: Scale = "prediction") -> Floats:
        inputs = self._select(frame)
        if not len(inputs):
            return np.empty((0, len(self.classes or [0])))
        try:
            with quiet:
                margin = self._margin(inputs) if scale == "margin" else None
                raw = np.array(self._predict(inputs) if margin is None else margin, dtype=np.float64)
        except (InputError, NotAssessed, MemoryError):
            raise
        except Exception as error:
            remedy = "Check that the table's columns hold the types and values that the model was fitted on."
            if self.version_gap:
                remedy = self.version_gap.remedy
            raise InputError(self.place, f"The model could not predict: {gist(error)}", remedy) from error
        probabilities = margin is None and self.output == "probability"
        values = self._shaped(raw, len(inputs), probabilities)
        if probabilities:
            values = self._checked_probabilities(values)
        if scale == "margin" and margin is None and self.output in ("probability", "label"):
            return log_odds(values)
        return values

    def _select(self, frame: pd.DataFrame) -> pd.DataFrame:
        names = self.features
        labels = [str(label) for label in frame.columns]
        if labels == names:
            return frame.set_axis(names, axis=1)
        positions = {
            underscored(label): position for position, label in enumerate(labels) if self.underscores
        }
        positions |= {label: position for position, label in enumerate(labels)}
        if absent := [name for name in names if name not in positions]:
            cause = f"The model needs the column '{absent[0]}', which the table lacks."
            raise InputError(self.place, cause, suggest(absent[0], labels))
        return frame.take([positions[name] for name in names], axis=1).set_axis(names, axis=1)

    def _shaped(self, raw: Floats, rows: int, probabilities: bool) -> Floats:
        width = len(self.classes or [0])
        values = raw[:, None] if raw.ndim == 1 else raw
        if width == 2 and values.shape == (rows, 1):
            values = np.hstack([1 - values if probabilities else -values, values])
        if values.shape != (rows, width):
            expected = f"one for each of {width} classes" if self.classes else "one number"
            raise InputError(
                self.place,
                f"For {rows:,} rows the model's output has the shape {raw.shape}; each row needs {expected}.",
                "An audit covers one target. For a classifier, list its classes under model.classes.",
            )
        if not np.isfinite(values).all():
            count = np.count_nonzero(~np.isfinite(values).all(axis=1))
            raise InputError(
                self.place,
                f"The model returned a missing or infinite value for {count:,} of {rows:,} rows.",
                "Check how it treats gaps and unusual values: an audit needs a number for every row.",
            )
        return values

    def _checked_probabilities(self, values: Floats) -> Floats:
        if not are_probabilities(values):
            raise InputError(
                self.place,
                "The model's outputs are not probabilities, which lie between 0 and 1 and sum to 1.",
                "Return the probability of each class, or audit the score as a regression.",
            )
        return values.clip(0, 1, out=values)


def are_probabilities(values: Floats) -> bool:
    """Whether these are each class's probability or, in a single column, one class's."""
    whole = values.shape[1] == 1 or np.abs(values.sum(axis=1) - 1).max() <= _ROUNDING
    return bool(whole and values.min() >= -_ROUNDING and values.max() <= 1 + _ROUNDING)


def one_hot(labels: Any, classes: Iterable[Any]) -> Floats:
    known = pd.Index(list(classes))
    positions = codes(pd.Series(np.ravel(labels)), known)
    if (positions < 0).any():
        raise ValueError("it returned a label that is not among its classes")
    return np.eye(len(known))[positions]


def log_odds(probabilities: Floats) -> Floats:
    odds: Floats = logit(probabilities.clip(PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR))
    if odds.shape[1] == 2:
        odds[:, 0] = -odds[:, 1]
    return odds


def gist(error: BaseException) -> str:
    """A library's complaint as one short sentence, without its stack trace."""
    lines = str(error).strip().splitlines()
    return (lines[0][:300].rstrip(" .:") if lines else type(error).__name__) + "."
