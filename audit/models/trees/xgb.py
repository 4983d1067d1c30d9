"""XGBoost's boosters and their scikit-learn wrappers."""

import json
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from pydantic_core import from_json
from scipy.special import logit

from audit.arrays import Floats, Ints
from audit.models.links import Link, Refused
from audit.models.trees.ensemble import Ensemble, Nodes, in_single_precision
from audit.models.xgboost_json import forest

_LOGISTIC = ("binary:logistic", "reg:logistic")
_LOG_LINKED = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")


def read(estimator: Any) -> Ensemble | None:
    wrapped = hasattr(estimator, "get_booster")
    booster = estimator.get_booster() if wrapped else estimator
    # Reading is a third of a short job, and this parser takes half the time of the standard one.
    learner = from_json(booster.save_raw("json"))["learner"]
    model = forest(learner)
    if "trees" not in model:
        return None
    trees = model["trees"]
    # After an early stop a wrapper predicts with the best round's trees, and a bare booster with all.
    if wrapped and (best := booster.attr("best_iteration")):
        trees = trees[: model["iteration_indptr"][int(best) + 1]]
    if any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in trees):
        raise Refused("its leaves hold several values")
    weights = learner["gradient_booster"].get("weight_drop", [1.0] * len(trees))
    nodes = _nodes(trees, weights[: len(trees)], model["tree_info"][: len(trees)])
    missing = estimator.missing if wrapped and estimator.missing is not None else np.nan
    return Ensemble(nodes, *_offset_and_link(learner), partial(_numbers, missing), precision=np.float32)


def _nodes(trees: list[dict[str, Any]], weights: list[float], outputs: list[int]) -> Nodes:
    sizes = [len(tree["left_children"]) for tree in trees]

    def field(key: str, dtype: type) -> Any:
        return np.fromiter(chain.from_iterable(tree[key] for tree in trees), dtype, sum(sizes))

    left, right = field("left_children", np.intp), field("right_children", np.intp)
    condition, gaps_left = field("split_conditions", np.float32), field("default_left", np.int8) != 0
    categories = {
        first + node: tree["categories"][start : start + size]
        for tree, first in zip(trees, np.cumsum([0, *sizes]).tolist(), strict=False)
        for node, start, size in zip(
            tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True
        )
        if left[first + node] >= 0
    }
    # XGBoost sends the listed categories right, and a number left only if it is below the condition.
    turned = list(categories)
    left[turned], right[turned], gaps_left[turned] = right[turned], left[turned], ~gaps_left[turned]
    threshold = np.nextafter(condition, np.float32(-np.inf)).astype(float)
    value = condition * np.repeat(np.array(weights, dtype=float), sizes)
    feature = field("split_indices", np.intp)
    return Nodes(sizes, left, right, feature, threshold, gaps_left, value[:, None], outputs, categories)


def _offset_and_link(learner: dict[str, Any]) -> tuple[Floats, Link]:
    objective, settings = learner["objective"]["name"], learner["learner_model_param"]
    base = np.zeros(max(int(settings["num_class"]), 1))
    base += np.array(json.loads(settings["base_score"]), dtype=np.float32)
    if objective in _LOGISTIC:
        return logit(base), Link("logistic")
    if objective in _LOG_LINKED:
        return np.log(base), Link("exp")
    return base, Link("softmax" if len(base) > 1 else "identity")


def _numbers(missing: float, inputs: Any, features: Ints) -> Floats:
    numbers = in_single_precision(inputs, features, absent=np.nan)
    numbers[numbers == np.float32(missing)] = np.nan
    return numbers
