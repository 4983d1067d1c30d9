"""Estimators and pipelines with scikit-learn's interface, the boosters' wrappers among them."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from audit.arrays import Floats
from audit.errors import InputError
from audit.models.adapter import Adapter, one_hot
from audit.models.anatomy import entrances, is_a, package, settings, steps
from audit.models.base import Model, Output
from audit.models.declared import Declared
from audit.models.describe import describe
from audit.models.frames import forms_of, shaped
from audit.models.refitting import fit_again, refitting
from audit.models.scikit_inputs import Trace

_BOOSTERS = {"xgboost": {"output_margin": True}, "lightgbm": {"raw_score": True}}
_PREDICT_IN_THREADS = ("sklearn", "xgboost", "lightgbm")
# Classifiers whose probabilities are a fixed function of `decision_function`.
_LINKED = ("LinearClassifierMixin", "BaseGradientBoosting", "BaseHistGradientBoosting")
_LOG_LINKED = ("_GeneralizedLinearRegressor", "BaseHistGradientBoosting")


class ScikitModel(Adapter):
    def __init__(self, estimator: Any, declared: Declared) -> None:
        self.native, self.place, self._declared = estimator, declared.place, declared
        _refuse_unusable(estimator, declared)
        *self._before, self._last = steps(estimator)
        self.library = package(estimator) if package(estimator) in _BOOSTERS else "scikit-learn"
        self.description = describe(estimator)
        self.thread_safe = all(
            package(part) in _PREDICT_IN_THREADS
            for part in settings(estimator).values()
            if hasattr(part, "predict") or hasattr(part, "transform")
        )
        self._read_inputs(declared)
        self._read_outputs(declared)

    def _read_inputs(self, declared: Declared) -> None:
        doors = list(entrances(self.native))
        self.underscores = is_a(doors[-1], "LGBMModel")
        self._stored = _first(doors, "feature_names_in_", "feature_names_")
        names = declared.names(self._stored, _first(doors, "n_features_in_"), underscores=self.underscores)
        trace = Trace(self.native, names, declared)
        self.inputs = tuple(need.column(name) for name, need in zip(names, trace.needs, strict=True))
        self.unread = frozenset(name for position, name in enumerate(names) if position not in trace.read)
        self._forms = forms_of(names, trace.needs, declared.sample)

    def _read_outputs(self, declared: Declared) -> None:
        self._labels = _first([self.native, self._last], "classes_")
        if self._labels is not None and len(self._labels) and np.ndim(self._labels[0]):
            raise declared.several_targets(len(self._labels))
        if (targets := _targets(self._last)) > 1:
            raise declared.several_targets(targets)
        if self._labels is not None and len(self._labels):
            self.classes = declared.class_labels(self._labels)
        elif declared.classes and not is_a(self._last, "RegressorMixin", "CatBoostRegressor"):
            self._labels = self.classes = declared.class_labels(declared.classes)
        else:
            declared.regression()
        self.output, self._method = self._output()

    def _output(self) -> tuple[Output, str]:
        if self.classes is None:
            return "value", "predict"
        objective = getattr(self._last, "objective", None)
        if objective == "binary:hinge":
            return "label", "predict"
        if objective == "binary:logitraw" or (is_a(self._last, "LGBMModel") and callable(objective)):
            return "score", "margin"
        if hasattr(self.native, "predict_proba"):
            # LightGBM's one-against-all outputs do not sum to 1.
            apart = objective in ("multiclassova", "multiclass_ova", "ova", "ovr")
            return "score" if apart else "probability", "predict_proba"
        by_pairs = getattr(self._last, "decision_function_shape", None) == "ovo" and len(self.classes) > 2
        if hasattr(self.native, "decision_function") and not by_pairs:
            return "score", "decision_function"
        return "label", "predict"

    def _table(self, inputs: pd.DataFrame) -> Any:
        # A copy, since steps made with copy=False write even to read-only views.
        table = shaped(inputs, self._forms).copy()
        if self._stored is not None:
            return table if self.underscores else table.set_axis(list(self._stored), axis=1)
        categoricals = any(isinstance(form, pd.CategoricalDtype) for form in self._forms.values())
        if categoricals or not is_a(self._last, "BaseEstimator"):
            return table
        return table.to_numpy(copy=True)

    def _predict(self, inputs: pd.DataFrame) -> Any:
        if self._method == "margin":
            return self._margin(inputs)
        # A forest's workers add their trees in whichever order they finish.
        with parallel_config(backend="sequential"):
            output = getattr(self.native, self._method)(self._table(inputs))
        return one_hot(output, self._labels) if self.output == "label" else output

    def _margin(self, inputs: pd.DataFrame) -> Any:
        last = self._last
        if self.output == "value" and is_a(last, *_LOG_LINKED):
            loss = getattr(last, "_base_loss", None) or last._loss
            return loss.link.link(np.asarray(self._predict(inputs), dtype=np.float64))
        if is_a(last, "LGBMModel") and last.boosting_type == "rf":
            return None  # its raw score is the trees' sum, where the link takes their mean
        if is_a(last, "XGBModel", "LGBMModel"):
            method, options = last.predict, _BOOSTERS["xgboost" if is_a(last, "XGBModel") else "lightgbm"]
        elif is_a(last, "CatBoost"):
            return last.predict(self._encoded(inputs), prediction_type="RawFormulaVal")
        elif self.output == "probability" and is_a(last, *_LINKED):
            method, options = last.decision_function, {}
        else:
            return None
        return method(self._encoded(inputs), **options)

    def _encoded(self, inputs: pd.DataFrame) -> Any:
        table = self._table(inputs)
        with parallel_config(backend="sequential"):
            for step in self._before:
                # A resampler acts only while fitting.
                table = table if hasattr(step, "fit_resample") else step.transform(table)
        return table

    def refit(self, frame: pd.DataFrame, target: Floats, weights: Floats | None, seed: int) -> Model:
        inputs = self._select(frame)
        with refitting(target, self.classes):
            labels = target if self.classes is None else np.asarray(self._labels)[target.astype(np.intp)]
            fitted = fit_again(self.native, self._table(inputs), labels, weights, seed)
            own = self._declared
            return ScikitModel(fitted, Declared(self.features, own.sample, None, self.classes, own.place))


def _first(parts: list[Any], *attributes: str) -> Any:
    found = (getattr(part, attribute, None) for part in parts for attribute in attributes)
    return next((value for value in found if value is not None), None)


def _refuse_unusable(estimator: Any, declared: Declared) -> None:
    if is_a(estimator, "BaseEstimator") and package(estimator) in _PREDICT_IN_THREADS:
        try:
            check_is_fitted(estimator)
        except NotFittedError as error:
            raise InputError(declared.place, "The model has not been fitted.", "Fit it first.") from error
    last = steps(estimator)[-1]
    if is_a(last, "ClusterMixin", "OutlierMixin", "DensityMixin"):
        raise InputError(
            declared.place,
            "The model finds clusters or outliers, and was not fitted to predict a target.",
            "Wrap its score in a function, and name that under model.import.",
        )


def _targets(last: Any) -> int:
    """How many targets it was fitted on, where it tells. `predict` catches the others by their shape."""
    if is_a(last, "TransformedTargetRegressor"):
        return _targets(steps(last.regressor_)[-1])
    if is_a(last, "_MultiOutputEstimator", "_BaseChain") or getattr(last, "multilabel_", False):
        return len(last.estimators_)
    if is_a(last, "RegressorMixin") and not is_a(last, "XGBModel"):
        if np.ndim(getattr(last, "coef_", 0)) == 2:
            return int(last.coef_.shape[0])
    elif is_a(last, "BaseMultilayerPerceptron"):
        return int(last.n_outputs_) if last.out_activation_ == "logistic" else 1
    return int(getattr(last, "n_outputs_", 1))
