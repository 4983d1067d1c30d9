"""How wrong predictions are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Floats, Ints
from audit.errors import InputError, suggest
from audit.models.base import Model

Loss = str | Callable[..., Any]
SMALLEST_CHANCE = float(np.finfo(np.float64).eps)  # as in scikit-learn, so that a sure mistake is finite


# Each takes the truth (rows,) and predictions (..., rows, outputs), and gives (..., rows).
def _squared_error(truth: Floats, predictions: Floats) -> Floats:
    errors = predictions[..., 0] - truth
    return np.square(errors, out=errors)


def _absolute_error(truth: Floats, predictions: Floats) -> Floats:
    return np.abs(predictions[..., 0] - truth)


def _chance_of(truth: Ints, predictions: Floats) -> Floats:
    rows, classes = predictions.shape[-2:]
    flat = predictions.reshape(*predictions.shape[:-2], rows * classes)
    chance: Floats = flat.take(np.arange(rows) * classes + truth, axis=-1)
    return chance


def _log_loss(truth: Ints, predictions: Floats) -> Floats:
    chance = _chance_of(truth, predictions)
    np.log(np.maximum(chance, SMALLEST_CHANCE, out=chance), out=chance)
    return np.negative(chance, out=chance)


def _brier(truth: Ints, predictions: Floats) -> Floats:
    total: Floats = np.square(predictions).sum(axis=-1) - 2 * _chance_of(truth, predictions) + 1
    return total / 2 if predictions.shape[-1] == 2 else total


def _error_rate(truth: Ints, predictions: Floats) -> Floats:
    return np.asarray(predictions.argmax(axis=-1) != truth, dtype=float)


# By what the model gives; the first is the default.
_NAMED: dict[str, dict[str, Callable[[Any, Floats], Floats]]] = {
    "value": {"squared_error": _squared_error, "absolute_error": _absolute_error},
    "probability": {"log_loss": _log_loss, "brier": _brier, "error_rate": _error_rate},
    "score": {"error_rate": _error_rate},
    "label": {"error_rate": _error_rate},
}


@dataclass(frozen=True)
class RowLoss:
    """A loss that is a mean over rows. `of(rows, predictions)` gives each row's."""

    name: str
    of: Callable[[Ints, Floats], Floats]


@dataclass(frozen=True)
class TableLoss:
    """A loss of many rows at once, such as 1 - AUC. `of(rows, predictions)` gives one number."""

    name: str
    of: Callable[[Ints, Floats], float]


def bind_loss(
    loss: Loss | None, model: Model, y: NDArray[Any], predictions: Floats, weights: Floats | None
) -> RowLoss | TableLoss:
    """A loss, by name or as a function, bound to the outcomes `y`."""
    truth = _truth(model, y)
    if callable(loss):
        return _bind_function(loss, model, y, predictions, weights)
    known = _NAMED[model.output]
    name = loss or next(iter(known))
    if name not in known:
        raise InputError("loss", f"There is no loss '{name}' for this kind of model.", suggest(name, known))
    return RowLoss(name, lambda rows, predicted: known[name](truth[rows], predicted))


def _truth(model: Model, y: NDArray[Any]) -> NDArray[Any]:
    """A regression's outcomes as numbers, a classifier's as positions among its classes."""
    if pd.isna(y).any():
        raise InputError("y", "Some outcomes are missing.", "Pass only the rows that have an outcome.")
    if model.classes is None:
        numbers = np.asarray(pd.to_numeric(y, errors="coerce"), dtype=float)
        if not np.isfinite(numbers).all():
            raise InputError(
                "y", "The model predicts numbers, but not every outcome is one.", "Pass finite numbers."
            )
        return numbers
    codes, labels = pd.factorize(y)
    for label in labels.tolist():
        if label not in model.classes:
            raise InputError("y", f"The model has no class {label!r}.", suggest(label, model.classes))
    return np.array([model.classes.index(label) for label in labels.tolist()])[codes]


def _bind_function(
    function: Callable[..., Any], model: Model, y: NDArray[Any], predictions: Floats, weights: Floats | None
) -> RowLoss | TableLoss:
    def call(rows: Ints, predicted: Floats, **options: Floats) -> Any:
        if model.output == "label":
            return function(y[rows], np.asarray(model.classes)[predicted.argmax(axis=1)], **options)
        return function(y[rows], predicted[:, -1] if predicted.shape[1] <= 2 else predicted, **options)

    def by_row(rows: Ints, predicted: Floats) -> Floats:
        flat = predicted.reshape(-1, predicted.shape[-1])
        losses = call(np.tile(rows, len(flat) // len(rows)), flat)
        return np.array(losses, dtype=float).reshape(predicted.shape[:-1])

    def by_table(rows: Ints, predicted: Floats) -> float:
        return float(call(rows, predicted, **({} if weights is None else {"sample_weight": weights[rows]})))

    name = getattr(function, "__name__", "custom")
    shape = np.shape(call(np.arange(len(y)), predictions))
    if shape not in ((), y.shape):
        raise InputError("loss", f"It returned shape {shape}.", "Return one number, or one for each row.")
    return RowLoss(name, by_row) if shape else TableLoss(name, by_table)
