"""Turn an object, a file or an import path into a `Model`."""

import importlib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd

from audit import limits
from audit.columns import Level
from audit.errors import InputError, suggest
from audit.models.adapter import gist
from audit.models.anatomy import is_a
from audit.models.base import Model, Task, VersionGap
from audit.models.declared import Declared
from audit.models.function import FunctionModel
from audit.models.importing import import_from
from audit.models.quiet import quiet

TRUST = "Pass --trust-code if you trust its author."


@dataclass(frozen=True)
class _Format:
    name: str
    module: str  # of this package, with a function `read`
    packages: tuple[str, ...]


_XGBOOST = _Format("an XGBoost", "xgboost_model", ("xgboost",))
_LIGHTGBM = _Format("a LightGBM", "lightgbm_model", ("lightgbm",))
_FORMATS = {
    ".json": _XGBOOST,
    ".ubj": _XGBOOST,
    ".cbm": _Format("a CatBoost", "catboost_model", ("catboost",)),
    ".onnx": _Format("an ONNX", "onnx_model", ("onnx", "onnxruntime")),
}
_PICKLES = (".joblib", ".pkl", ".pickle")
_COMPRESSED = (".gz", ".z", ".bz2", ".xz", ".lzma")


def as_model(
    obj: Any,
    *,
    inputs: Sequence[str] | None = None,
    sample: pd.DataFrame | None = None,
    task: Task | None = None,
    classes: Sequence[Level] | None = None,
    place: str = "model",
) -> Model:
    """A fitted estimator, a booster or a function from a DataFrame, behind the one interface.

    A model that stores no column names takes them from `inputs`, or else from the columns of `sample`.
    """
    return _adapt(obj, Declared(inputs, sample, task, classes, place))


def _adapt(obj: Any, declared: Declared) -> Model:
    if isinstance(obj, Model):
        return obj
    if isinstance(obj, type):
        raise InputError(
            declared.place, f"{obj.__name__} is a class, not a fitted model.", "Give a fitted one."
        )
    # Each adapter imports its library, which takes up to seconds and may be absent.
    origins = {kind.__module__.partition(".")[0] for kind in type(obj).__mro__}
    with quiet:
        if is_a(obj, "Booster") and "xgboost" in origins:
            from audit.models.xgboost_model import XGBoostModel

            return XGBoostModel(obj, declared)
        if is_a(obj, "Booster") and "lightgbm" in origins:
            from audit.models.lightgbm_model import LightGBMModel

            return LightGBMModel(obj, declared)
        if is_a(obj, "CatBoost"):
            from audit.models.catboost_model import CatBoostModel

            return CatBoostModel(obj, declared)
        if hasattr(obj, "predict"):
            from audit.models.scikit import ScikitModel

            return ScikitModel(obj, declared)
    if callable(obj):
        return FunctionModel(obj, declared)
    raise InputError(
        declared.place,
        f"An object of the type {type(obj).__name__} cannot predict.",
        "Give a fitted estimator or pipeline, a booster, or a function from a DataFrame to predictions.",
    )


def load_model(
    path: str | Path,
    *,
    trust_code: bool = False,
    inputs: Sequence[str] | None = None,
    task: Task | None = None,
    classes: Sequence[Level] | None = None,
    place: str = "model.path",
) -> Model:
    """The model in a file. Without `trust_code`, only files that cannot run code are read."""
    path, declared = Path(path), Declared(inputs, None, task, classes, place)
    start = _first_bytes(path, place)
    suffix = (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()
    if suffix in (".skops", *_PICKLES):
        return _load_object(path, declared, skops=suffix == ".skops", trust_code=trust_code)
    # LightGBM has no file extension of its own.
    form = _LIGHTGBM if start.split()[:1] == [b"tree"] else _FORMATS.get(suffix)
    if form is None:
        raise InputError(
            place,
            f"'{path.name}' is not in a known model format.",
            "Use .skops, XGBoost's .json or .ubj, LightGBM's text, .cbm, .onnx, .joblib or .pkl.",
        )
    if not all(map(find_spec, form.packages)):
        cause = f"Reading {form.name} model needs a package that is not installed."
        raise InputError(place, cause, f"Run: pip install {' '.join(form.packages)}")
    try:
        with quiet:
            model: Model = importlib.import_module(f"audit.models.{form.module}").read(path, declared)
    except InputError:
        raise
    except Exception as error:
        raise _unreadable(path, form.name, error, place) from error
    return model


def _first_bytes(path: Path, place: str) -> bytes:
    try:
        if not path.is_file():
            raise InputError(place, f"There is no file '{path}'.", "Paths are relative to the spec's folder.")
        if path.stat().st_size > limits.MODEL_BYTES:
            cause = f"'{path.name}' is larger than the limit of {limits.MODEL_BYTES:,} bytes."
            raise InputError(place, cause, "Load it in Python and pass it to audit.run.")
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        cause = f"'{path}' cannot be opened: {error.strerror}."
        raise InputError(place, cause, "Check its name and its permissions.") from error


def _load_object(path: Path, declared: Declared, *, skops: bool, trust_code: bool) -> Model:
    if not (skops or trust_code):
        cause = f"'{path.name}' is a pickle, and loading one can run any code."
        raise InputError(declared.place, cause, f"{TRUST} Otherwise ask for the model as a .skops file.")
    import joblib

    from audit.models import skops_file

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            obj = skops_file.read(path, declared, trust_code=trust_code) if skops else joblib.load(path)
            model = _adapt(obj, declared)
        except InputError:
            raise
        except Exception as error:
            name = "a skops" if skops else "a pickled"
            raise _unreadable(path, name, error, declared.place, _version_gap(caught)) from error
    model.version_gap = _version_gap(caught)
    return model


def _version_gap(caught: list[warnings.WarningMessage]) -> VersionGap | None:
    from sklearn.exceptions import InconsistentVersionWarning

    for warning in caught:
        if isinstance(note := warning.message, InconsistentVersionWarning):
            return VersionGap(
                "scikit-learn", str(note.original_sklearn_version), note.current_sklearn_version
            )
    return None


def _unreadable(
    path: Path, form: str, error: Exception, place: str, gap: VersionGap | None = None
) -> InputError:
    remedy = "It may be damaged: save or copy it again."
    if gap:
        remedy = gap.remedy
    elif isinstance(error, ModuleNotFoundError):
        remedy = f"Install the package that provides '{error.name}'."
    detail = f"it lacks the entry {error}." if isinstance(error, KeyError) else gist(error)
    return InputError(place, f"'{path.name}' cannot be read as {form} model: {detail}", remedy)


def import_model(
    name: str,
    *,
    trust_code: bool,
    base: Path,
    inputs: Sequence[str] | None = None,
    task: Task | None = None,
    classes: Sequence[Level] | None = None,
) -> Model:
    """The estimator or function at `package.module:name`. The folder `base` is searched first."""
    place = "model.import"
    module_name, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), *attribute.split("."))):
        raise InputError(place, f"'{name}' is not an import path.", "Write it as package.module:name.")
    if not trust_code:
        raise InputError(place, f"Importing '{module_name}' runs its code.", TRUST)
    declared = Declared(inputs, None, task, classes, place)
    try:
        module = import_from(base, module_name)
    except (Exception, SystemExit) as error:
        remedy = "Put the module beside the spec or install it, with everything that it imports."
        raise InputError(place, f"Importing '{module_name}' failed: {gist(error)}", remedy) from error
    try:
        obj = attrgetter(attribute)(module)
    except AttributeError as error:
        public = [key for key in vars(module) if not key.startswith("_")]
        raise InputError(
            place, f"'{module_name}' has no '{attribute}'.", suggest(attribute, public)
        ) from error
    return _adapt(obj, declared)
