"""Fit an estimator's recipe again on other rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from audit.arrays import Floats
from audit.columns import Level
from audit.errors import InputError, NotAssessed
from audit.models import lightgbm_text
from audit.models.adapter import gist
from audit.models.anatomy import is_a, members, settings, stand_in
from audit.models.quiet import quiet

BY_HAND = "Refit it yourself and audit the result."
SEEDS = 2**31 - 1  # the boosters take a signed 32-bit seed


@contextmanager
def refitting(target: Floats, classes: Sequence[Level] | None) -> Iterator[None]:
    """Around a library's fit: whatever stops it is a measurement not made, not a broken audit."""
    if classes is not None and len(np.unique(target)) < len(classes):
        raise NotAssessed(
            "The rows for the refit lack one of the model's classes.", "Give rows of every class."
        )
    try:
        with quiet, parallel_config(backend="sequential"), config_context(enable_metadata_routing=False):
            yield
    except (NotAssessed, MemoryError):
        raise
    except Exception as error:
        cause = error.cause if isinstance(error, InputError) else gist(error)
        raise NotAssessed(f"The model's recipe failed on these rows: {cause}", BY_HAND) from error


def fit_again(estimator: Any, table: Any, target: Any, weights: Floats | None, seed: int) -> Any:
    fresh = _recipe(estimator)
    for path, part in settings(fresh).items():
        _refuse_tied(path, part)
        _make_repeatable(part, seed % SEEDS)
    arguments = dict.fromkeys(() if weights is None else _weight_keys(fresh), weights)
    fresh.fit(table, target, **arguments, **_fit_settings(estimator))
    return fresh


def _fit_settings(fitted: Any) -> dict[str, Any]:
    """LightGBM is told which columns are categories when it is fitted, so a clone does not know."""
    if is_a(fitted, "Pipeline"):
        name, last = fitted.steps[-1]
        return {f"{name}__{key}": value for key, value in _fit_settings(last).items()}
    if stand_in(fitted) is not None or is_a(fitted, "TransformedTargetRegressor", "CalibratedClassifierCV"):
        return _fit_settings(members(fitted)[0])
    if is_a(fitted, "LGBMModel"):
        return {"categorical_feature": lightgbm_text.categorical(lightgbm_text.outline(fitted.booster_))}
    return {}


def _recipe(fitted: Any) -> Any:
    """An unfitted copy that keeps what a search or an early stop chose, and does not choose again."""
    if is_a(fitted, "FrozenEstimator"):
        return fitted
    if (inner := stand_in(fitted)) is not None:
        return _recipe(inner)
    if is_a(fitted, "Pipeline"):
        return type(fitted)([(name, _recipe(step)) for name, step in fitted.steps])
    if is_a(fitted, "CatBoost"):
        from audit.models.catboost_model import recipe

        return type(fitted)(**recipe(fitted))
    if fitted is None or isinstance(fitted, str):
        return fitted
    if not hasattr(fitted, "get_params"):
        raise NotAssessed("The model does not carry the recipe that fitted it.", BY_HAND)
    fresh = clone(fitted)
    if is_a(fitted, "TransformedTargetRegressor"):
        fresh.set_params(regressor=_recipe(fitted.regressor_))
    elif is_a(fitted, "XGBModel"):
        # Loading a file into a wrapper fills in the intercept and leaves the recipe at its defaults.
        if fitted.n_estimators is None and fitted.base_score is not None:
            raise NotAssessed("An XGBoost file does not record the settings that fitted it.", BY_HAND)
        if hasattr(fitted, "best_iteration"):
            fresh.set_params(
                n_estimators=fitted.best_iteration + 1, early_stopping_rounds=None, callbacks=None
            )
    elif is_a(fitted, "LGBMModel"):
        given = fitted.get_params()
        if rounds := fitted.best_iteration_:
            fresh.set_params(**{key: rounds for key in lightgbm_text.ROUNDS if key in given})
        fresh.set_params(**{key: 0 for key in lightgbm_text.EARLY_STOPPING if key in given})
    return fresh


def _refuse_tied(path: str, part: Any) -> None:
    folds = path.rpartition("__")[2] == "cv"
    if (
        is_a(part, "FrozenEstimator")
        or (folds and isinstance(part, str))
        or getattr(part, "prefit", 0) is True
    ):
        raise NotAssessed("Part of the model was fitted beforehand, and a refit would not renew it.", BY_HAND)
    if folds and (isinstance(part, Iterable) or is_a(part, "PredefinedSplit")):
        raise NotAssessed("The model's folds name rows of its own training table.", BY_HAND)


def _make_repeatable(part: Any, seed: int) -> None:
    """Seed an estimator or a splitter of the copy, and stop it from printing or caching to disk."""
    if is_a(part, "CatBoost"):
        if not {"random_seed", "random_state"} & set(part.get_params()):
            part.set_params(random_seed=seed)
        return
    if isinstance(part, type) or not hasattr(part, "__dict__"):
        return
    if vars(part).get("random_state", 0) is None:
        part.random_state = seed
    if is_a(part, "LGBMModel"):
        part.set_params(verbose=-1)
    elif hasattr(part, "fit"):
        for name, off in (("verbose", 0), ("memory", None)):
            if vars(part).get(name):
                setattr(part, name, off)


def _weight_keys(fresh: Any) -> list[str]:
    """The arguments of `fit` that carry row weights to the step that learns the target."""
    if is_a(fresh, "Pipeline"):
        name, last = fresh.steps[-1]
        return [f"{name}__{key}" for key in _weight_keys(last)]
    if is_a(fresh, "TransformedTargetRegressor"):
        return _weight_keys(fresh.regressor)
    if is_a(fresh, "CalibratedClassifierCV") and fresh.estimator is not None:
        return ["sample_weight", *_weight_keys(fresh.estimator)]
    if is_a(fresh, "BaseSearchCV"):
        return _weight_keys(fresh.estimator)
    # These take it among their keyword arguments, and raise if a member does not.
    if has_fit_parameter(fresh, "sample_weight") or is_a(fresh, "_BaseVoting", "_BaseStacking"):
        return ["sample_weight"]
    raise NotAssessed(
        "The model's recipe cannot take row weights.", "Remove data.weight to refit without them."
    )
