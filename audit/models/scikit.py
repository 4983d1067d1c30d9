"""Estimators and pipelines with scikit-learn's interface."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config

from audit.columns import Column
from audit.models.adapter import Adapter
from audit.models.declared import Declared
from audit.models.frames import with_levels


class ScikitModel(Adapter):
    library = "scikit-learn"
    description = "a statistical model"
    thread_safe = True

    def __init__(self, estimator: Any, declared: Declared) -> None:
        self.native, self.place = estimator, declared.place
        stored = getattr(estimator, "feature_names_in_", None)
        self._named = stored is not None
        self.inputs = tuple(map(Column, declared.names(stored, getattr(estimator, "n_features_in_", None))))
        if hasattr(estimator, "classes_"):
            self.classes = declared.class_labels(estimator.classes_)
            self.output = "probability" if hasattr(estimator, "predict_proba") else "score"
        else:
            declared.regression()
            self.output = "value"

    def _predict(self, inputs: pd.DataFrame) -> Any:
        table = with_levels(inputs, {})
        method = {"value": "predict", "probability": "predict_proba", "score": "decision_function"}
        with parallel_config(backend="sequential"):
            return getattr(self.native, method[self.output])(table if self._named else np.asarray(table))

    def refit(self, frame, target, weights, seed):
        from sklearn.base import clone

        y = target if self.classes is None else self.native.classes_[target.astype(int)]
        fitted = clone(self.native).fit(with_levels(self._select(frame), {}), y)
        return ScikitModel(fitted, Declared(self.features, classes=self.classes))
