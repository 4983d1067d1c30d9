"""XGBoost boosters, live or from a file."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import xgboost
from scipy.special import softmax

from audit.models import ubjson, xgboost_json
from audit.models.adapter import Adapter, one_hot
from audit.models.base import Output
from audit.models.declared import Declared
from audit.models.describe import BOOSTED_TREES
from audit.models.frames import forms_of, matrix

_BINARY: dict[str, Output] = {
    "binary:logistic": "probability",
    "binary:logitraw": "score",
    "binary:hinge": "label",
}


class XGBoostModel(Adapter):
    library = "xgboost"

    def __init__(self, booster: xgboost.Booster, declared: Declared) -> None:
        self.native, self.place = booster, declared.place
        learner = json.loads(booster.save_config())["learner"]
        sizes, self._objective = learner["learner_model_param"], learner["objective"]["name"]
        self._linear = learner["gradient_booster"]["name"] == "gblinear"
        self.description = "a boosted linear model" if self._linear else BOOSTED_TREES
        self.thread_safe = not self._linear
        if (targets := int(sizes["num_target"])) > 1:
            raise declared.several_targets(targets)
        names = declared.names(booster.feature_names, booster.num_features())
        needs = xgboost_json.needs(booster, names, declared)
        self.inputs = tuple(need.column(name) for name, need in zip(names, needs, strict=True))
        self._forms = forms_of(names, needs, None)
        count = int(sizes["num_class"])
        if (
            count > 1
            or self._objective in _BINARY
            or (self._objective == "reg:logistic" and declared.classifies)
        ):
            self.classes = declared.class_labels(range(max(count, 2)))
            self.output = _BINARY.get(self._objective, "probability")
        else:
            declared.regression()
            self.output = "value"

    def _run(self, inputs: pd.DataFrame, *, margin: bool) -> Any:
        table = matrix(inputs, self._forms)
        if self._linear:
            return self.native.predict(xgboost.DMatrix(table), output_margin=margin, validate_features=False)
        kind = "margin" if margin else "value"
        return self.native.inplace_predict(table, predict_type=kind, validate_features=False)

    def _predict(self, inputs: pd.DataFrame) -> Any:
        if self._objective == "multi:softmax":
            return softmax(self._margin(inputs), axis=1)
        output = self._run(inputs, margin=False)
        return one_hot(output, (0, 1)) if self.output == "label" else output

    def _margin(self, inputs: pd.DataFrame) -> Any:
        return self._run(inputs, margin=True)


def read(path: Path, declared: Declared) -> XGBoostModel:
    content = path.read_bytes()
    document = ubjson.loads(content) if path.suffix.lower() == ".ubj" else json.loads(content)
    if not isinstance(document, dict) or "learner" not in document:
        raise ValueError("it was not written by XGBoost's save_model")
    xgboost_json.check(document)
    # After an early stop a wrapper predicts with the best round's trees, and a bare booster with all.
    attributes = document["learner"].get("attributes", {})
    if "scikit_learn" in attributes and "best_iteration" in attributes:
        xgboost_json.keep_rounds(document["learner"], int(attributes["best_iteration"]) + 1)
        content = json.dumps(document, ensure_ascii=False).encode()
    return XGBoostModel(xgboost.Booster(model_file=bytearray(content)), declared)
