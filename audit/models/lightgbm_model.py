"""LightGBM boosters, live or from a file."""

from copy import copy
from pathlib import Path
from typing import Any

import lightgbm
import pandas as pd

from audit.arrays import Floats
from audit.errors import NotAssessed
from audit.models import lightgbm_text
from audit.models.adapter import Adapter
from audit.models.base import Model, Output
from audit.models.declared import Declared
from audit.models.describe import BOOSTED_TREES
from audit.models.frames import forms_of, matrix
from audit.models.refitting import BY_HAND, SEEDS, refitting

# One-against-all outputs do not sum to 1, so they count as scores.
_CLASSIFIERS: dict[str, Output] = {
    "binary": "probability",
    "multiclass": "probability",
    "multiclassova": "score",
}
_IF_DECLARED: dict[str, Output] = {"cross_entropy": "probability", "custom": "score"}

# The settings that shape a model. A file records others too, which name files, devices and machines.
_RECIPE = """
    objective boosting data_sample_strategy learning_rate num_leaves max_depth min_data_in_leaf
    min_sum_hessian_in_leaf bagging_fraction pos_bagging_fraction neg_bagging_fraction bagging_freq
    bagging_seed feature_fraction feature_fraction_bynode feature_fraction_seed extra_trees extra_seed
    max_delta_step lambda_l1 lambda_l2 linear_lambda min_gain_to_split drop_rate max_drop skip_drop
    xgboost_dart_mode uniform_drop drop_seed top_rate other_rate min_data_per_group max_cat_threshold cat_l2
    cat_smooth max_cat_to_onehot monotone_constraints monotone_constraints_method monotone_penalty
    feature_contri cegb_tradeoff cegb_penalty_split cegb_penalty_feature_lazy cegb_penalty_feature_coupled
    path_smooth interaction_constraints use_quantized_grad num_grad_quant_bins quant_train_renew_leaf
    stochastic_rounding linear_tree max_bin max_bin_by_feature min_data_in_bin bin_construct_sample_cnt
    data_random_seed enable_bundle use_missing zero_as_missing feature_pre_filter num_class is_unbalance
    scale_pos_weight sigmoid boost_from_average reg_sqrt alpha fair_c poisson_max_delta_step
    tweedie_variance_power
"""


class LightGBMModel(Adapter):
    library = "lightgbm"
    underscores = True
    thread_safe = True

    def __init__(self, booster: lightgbm.Booster, declared: Declared) -> None:
        self.native, self.place = booster, declared.place
        self._outline = lightgbm_text.outline(booster)
        head = lightgbm_text.header(self._outline)
        self._averaged = "average_output" in head
        self.description = "a random forest" if self._averaged else BOOSTED_TREES
        names = declared.names(booster.feature_name(), booster.num_feature(), underscores=True)
        needs = lightgbm_text.needs(booster, names, declared)
        self.inputs = tuple(need.column(name) for name, need in zip(names, needs, strict=True))
        self._forms = forms_of(names, needs, None)
        self._objective, count = head.get("objective", "custom").split()[0], booster.num_model_per_iteration()
        outputs = _CLASSIFIERS | _IF_DECLARED if declared.classifies or count > 1 else _CLASSIFIERS
        self.output = outputs.get(self._objective, "value")
        if self.output == "value":
            declared.regression()
        else:
            self.classes = declared.class_labels(range(max(count, 2)))

    def _predict(self, inputs: pd.DataFrame) -> Any:
        return self.native.predict(matrix(inputs, self._forms))

    def _margin(self, inputs: pd.DataFrame) -> Any:
        # A forest's raw score is the trees' sum, where the link takes their mean.
        return None if self._averaged else self.native.predict(matrix(inputs, self._forms), raw_score=True)

    def refit(self, frame: pd.DataFrame, target: Floats, weights: Floats | None, seed: int) -> Model:
        recorded = lightgbm_text.parameters(self._outline)
        if "learning_rate" not in recorded or self._objective == "custom":
            raise NotAssessed("The model does not record the settings and the loss that fitted it.", BY_HAND)
        if "forcedsplits_filename" in recorded or "forcedbins_filename" in recorded:
            raise NotAssessed("The model's recipe depends on another file.", BY_HAND)
        # Loading the text gives each setting its type, which training insists on.
        typed = lightgbm.Booster(model_str=lightgbm_text.checked(self._outline)).params
        recipe = {key: typed[key] for key in _RECIPE.split() if key in typed}
        recipe |= {"seed": seed % SEEDS, "verbosity": -1, "deterministic": True, "force_row_wise": True}
        rounds = (
            self.native.best_iteration if self.native.best_iteration > 0 else self.native.current_iteration()
        )
        inputs = self._select(frame)
        with refitting(target, self.classes):
            rows = lightgbm.Dataset(
                matrix(inputs, self._forms),
                target,
                weight=weights,
                feature_name=self.native.feature_name(),
                categorical_feature=lightgbm_text.categorical(self._outline),
            )
            booster = lightgbm.train(recipe, rows, num_boost_round=rounds)
        booster.pandas_categorical = self.native.pandas_categorical
        refitted = copy(self)
        refitted.native = booster
        return refitted


def read(path: Path, declared: Declared) -> LightGBMModel:
    text = lightgbm_text.checked(path.read_text(encoding="utf-8"))
    return LightGBMModel(lightgbm.Booster(model_str=text), declared)
