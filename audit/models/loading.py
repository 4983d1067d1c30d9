"""Turn an object, a file or an import path into a `Model`."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from audit.columns import Level
from audit.errors import InputError
from audit.models.base import Model, Task
from audit.models.declared import Declared
from audit.models.function import FunctionModel
from audit.models.scikit import ScikitModel


def as_model(
    obj: Any,
    *,
    inputs: Sequence[str] | None = None,
    sample: pd.DataFrame | None = None,
    task: Task | None = None,
    classes: Sequence[Level] | None = None,
    place: str = "model",
) -> Model:
    if isinstance(obj, Model):
        return obj
    declared = Declared(inputs, sample, task, classes, place)
    return ScikitModel(obj, declared) if hasattr(obj, "predict") else FunctionModel(obj, declared)


def load_model(
    path: str | Path,
    *,
    trust_code: bool = False,
    inputs: Sequence[str] | None = None,
    task: Task | None = None,
    classes: Sequence[Level] | None = None,
    place: str = "model.path",
) -> Model:
    import joblib
    import skops.io

    if Path(path).suffix == ".skops":
        found = skops.io.get_untrusted_types(file=path)
        obj = skops.io.load(
            path, trusted=[n for n in found if trust_code or n.startswith(("sklearn.", "numpy.dtype"))]
        )
    elif trust_code:
        obj = joblib.load(path)
    else:
        raise InputError(place, "Loading this file can run code.", "Pass --trust-code if you trust it.")
    return as_model(obj, inputs=inputs, task=task, classes=classes, place=place)


def import_model(
    name: str,
    *,
    trust_code: bool,
    base: Path,
    inputs: Sequence[str] | None = None,
    task: Task | None = None,
    classes: Sequence[Level] | None = None,
) -> Model:
    if not trust_code:
        raise InputError("model.import", "Importing runs code.", "Pass --trust-code if you trust it.")
    module, _, attribute = name.partition(":")
    return as_model(
        getattr(importlib.import_module(module), attribute), inputs=inputs, task=task, classes=classes
    )
