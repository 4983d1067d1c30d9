"""CatBoost models, live or from a file."""

import json
import subprocess
import sys
from copy import copy
from pathlib import Path
from typing import Any

import catboost
import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.columns import Column
from audit.errors import InputError, NotAssessed
from audit.models.adapter import Adapter
from audit.models.base import Model
from audit.models.catboost_levels import spelling
from audit.models.declared import Declared
from audit.models.describe import BOOSTED_TREES
from audit.models.frames import numbers
from audit.models.nodes import require
from audit.models.refitting import BY_HAND, SEEDS, refitting

_CLASSIFIERS = ("Logloss", "CrossEntropy", "Focal", "MultiClass", "MultiClassOneVsAll")
_LOG_LINKED = ("Poisson", "Tweedie")

# The settings that shape a model. A file records others too, which name files, devices and machines.
_RECIPE = """
    loss_function learning_rate depth l2_leaf_reg model_size_reg rsm border_count feature_border_type
    per_float_feature_quantization fold_permutation_block nan_mode counter_calc_method
    leaf_estimation_iterations leaf_estimation_method leaf_estimation_backtracking random_seed
    ctr_leaf_count_limit store_all_simple_ctr max_ctr_complexity has_time one_hot_max_size random_strength
    random_score_type ignored_features bagging_temperature fold_len_multiplier approx_on_full_history
    boosting_type simple_ctr combinations_ctr per_feature_ctr ctr_target_border_count bootstrap_type subsample
    mvs_reg sampling_unit sampling_frequency grow_policy min_data_in_leaf max_leaves score_function
    monotone_constraints feature_weights penalties_coefficient first_feature_use_penalties
    per_object_feature_penalties model_shrink_rate model_shrink_mode langevin diffusion_temperature
    posterior_sampling boost_from_average class_weights auto_class_weights scale_pos_weight
"""

# CatBoost's binary format has no checksum, and its reader ends the process on some damaged files.
_REHEARSAL = """
import sys, catboost
model = catboost.CatBoost()
try:
    model.load_model(sys.argv[1])
    text = {*model.get_cat_feature_indices(), *model.get_text_feature_indices()}
    columns = range(len(model.feature_names_))
    model.predict([[str(row) if c in text else (-9.0) ** row for c in columns] for row in range(-4, 9)])
except Exception:
    pass
"""
_REHEARSAL_SECONDS = 300


class CatBoostModel(Adapter):
    library = "catboost"
    description = BOOSTED_TREES

    def __init__(self, model: Any, declared: Declared) -> None:
        self.native, self.place = model, declared.place
        if not model.is_fitted():
            raise InputError(declared.place, "The model has not been fitted.", "Fit it first.")
        if model.get_embedding_feature_indices():
            cause = "The model takes embeddings, which a table's cells cannot hold."
            raise InputError(
                declared.place, cause, "Wrap it in a function, and name that under model.import."
            )
        self._levelled, self._free_text = model.get_cat_feature_indices(), model.get_text_feature_indices()
        # The model keeps only hashes of its levels, so they cannot be listed.
        self.inputs = tuple(
            Column(name, "category" if position in self._levelled + self._free_text else "number")
            for position, name in enumerate(declared.names(model.feature_names_, None))
        )
        self._loss = _recorded(model).get("loss_function", {}).get("type")
        outputs = _outputs(model)
        known = model.classes_ if model.classes_ is not None else ()
        if outputs > 1 and self._loss not in _CLASSIFIERS:
            raise declared.several_targets(outputs)
        if self._loss in _CLASSIFIERS or len(known) or (self._loss is None and declared.classifies):
            self.classes = declared.class_labels(known if len(known) else range(max(outputs, 2)))
            # One-against-all outputs do not sum to 1.
            self.output = "score" if self._loss == "MultiClassOneVsAll" else "probability"
        else:
            declared.regression()
            self.output = "value"
        self._spellings = {position: spelling(model, position) for position in self._levelled}

    def _pool(self, inputs: pd.DataFrame, target: Floats | None = None, weights: Floats | None = None) -> Any:
        columns: dict[str, Any] = {}
        for position, (name, (_, column)) in enumerate(
            zip(self.native.feature_names_, inputs.items(), strict=True)
        ):
            if position in self._free_text:
                columns[name] = column.astype(object).fillna("").astype(str).to_numpy()
            else:
                columns[name] = (
                    self._spellings[position].spell(column) if position in self._levelled else numbers(column)
                )
        table = pd.DataFrame(columns, copy=False)
        return catboost.Pool(table, target, self._levelled, self._free_text or None, weight=weights)

    def _predict(self, inputs: pd.DataFrame) -> Any:
        regression = "Exponent" if self._loss in _LOG_LINKED else "RawFormulaVal"
        return self.native.predict(
            self._pool(inputs), prediction_type="Probability" if self.classes else regression
        )

    def _margin(self, inputs: pd.DataFrame) -> Any:
        return self.native.predict(self._pool(inputs), prediction_type="RawFormulaVal")

    def refit(self, frame: pd.DataFrame, target: Floats, weights: Floats | None, seed: int) -> Model:
        inputs = self._select(frame)
        refitted = copy(self)
        with refitting(target, self.classes):
            settings = {"random_seed": seed % SEEDS} | recipe(self.native)
            settings.pop("class_names", None)
            rows = self._pool(inputs, target.astype(np.int64) if self.classes else target, weights)
            refitted.native = catboost.CatBoost(settings).fit(rows)
        return refitted


def recipe(model: Any) -> dict[str, Any]:
    """The settings that fit this model again, with as many trees as it kept, and with no output."""
    recorded = _recorded(model)
    if "flat_params" not in recorded or "loss_function" not in recorded:
        raise NotAssessed("The model does not record the settings that fitted it.", BY_HAND)
    given = dict(recorded["flat_params"])
    loss = recorded["loss_function"]
    options = ";".join(f"{key}={value}" for key, value in dict(loss.get("params", {})).items())
    given.setdefault("loss_function", f"{loss['type']}:{options}" if options else loss["type"])
    # The default rate depends on the number of trees, which an early stop has changed.
    given["learning_rate"] = recorded["boosting_options"]["learning_rate"]
    settings = {key: given[key] for key in _RECIPE.split() if key in given}
    if "class_weights" in settings and len(model.classes_):
        settings["class_names"] = model.classes_.tolist()
    for key in ("cat_features", "text_features"):
        if positions := getattr(model, f"get_{key[:-1]}_indices")():
            settings[key] = positions
    return settings | {
        "iterations": model.tree_count_,
        "logging_level": "Silent",
        "allow_writing_files": False,
    }


def _recorded(model: Any) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(dict(model.get_metadata()).get("params", "{}"))
    return settings


def _outputs(model: Any) -> int:
    return int(len(model.get_leaf_values()) // max(model.get_tree_leaf_counts().sum(), 1))


def read(path: Path, declared: Declared) -> CatBoostModel:
    command = [sys.executable, "-P", "-c", _REHEARSAL, str(path)]
    rehearsal = subprocess.run(command, capture_output=True, timeout=_REHEARSAL_SECONDS, check=False)
    require(rehearsal.returncode == 0, "CatBoost's reader crashes on it")
    return CatBoostModel(catboost.CatBoost().load_model(str(path)), declared)
