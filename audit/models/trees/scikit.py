"""scikit-learn's trees, forests and both kinds of gradient boosting."""

from functools import partial
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.anatomy import is_a
from audit.models.links import Link, Refused
from audit.models.trees.ensemble import Ensemble, Nodes, members_of
from audit.models.trees.matrices import in_single_precision, select

_LINKS = {
    "IdentityLink": Link(),
    "LogLink": Link("exp"),
    "LogitLink": Link("logistic"),
    "HalfLogitLink": Link("logistic", slope=2),
    "MultinomialLogit": Link("softmax"),
}


def read(estimator: Any) -> Ensemble | None:
    if is_a(estimator, "BaseDecisionTree", "ForestClassifier", "ForestRegressor"):
        return _forest(getattr(estimator, "estimators_", [estimator]))
    if is_a(estimator, "BaseGradientBoosting"):
        return _boosting(estimator)
    if is_a(estimator, "BaseHistGradientBoosting"):
        return _histogram_boosting(estimator)
    return None


def link_of(loss: Any) -> Link:
    return _LINKS[type(loss.link).__name__]


def _nodes(estimators: Any, scale: float, first_output: Ints | None = None) -> Nodes:
    trees = [estimator.tree_ for estimator in estimators]
    fields = ("children_left", "children_right", "feature", "threshold", "missing_go_to_left", "value")
    left, right, feature, threshold, gaps_left, value = (
        np.concatenate([getattr(tree, field) for tree in trees]) for field in fields
    )
    value = value[:, 0, 1:] if value.shape[2] == 2 else value[:, 0]
    sizes = [tree.node_count for tree in trees]
    return Nodes(sizes, left, right, feature, threshold, gaps_left != 0, value * scale, first_output)


def _forest(estimators: Any) -> Ensemble:
    nodes = _nodes(estimators, 1 / len(estimators))
    return Ensemble(nodes, np.zeros(nodes.value.shape[1]), Link(), in_single_precision)


def _boosting(estimator: Any) -> Ensemble:
    rounds, scores = estimator.estimators_.shape
    if not isinstance(estimator.init_, str) and not is_a(
        estimator.init_, "DummyClassifier", "DummyRegressor"
    ):
        raise Refused("its boosting starts from another model")
    offset = estimator._raw_predict_init(np.zeros((1, estimator.n_features_in_)))[0]
    nodes = _nodes(estimator.estimators_.ravel(), estimator.learning_rate, np.tile(np.arange(scores), rounds))
    return Ensemble(nodes, offset, link_of(estimator._loss), in_single_precision)


def _histogram_boosting(estimator: Any) -> Ensemble:
    trees = [tree for same_round in estimator._predictors for tree in same_round]
    sizes = [len(tree.nodes) for tree in trees]
    records = np.concatenate([tree.nodes for tree in trees], dtype=trees[0].nodes.dtype)
    owner, splits = np.repeat(np.arange(len(trees)), sizes), records["is_leaf"] == 0
    nodes = Nodes(
        sizes=sizes,
        left=np.where(splits, records["left"].astype(np.intp), -1),
        right=records["right"],
        feature=records["feature_idx"],
        threshold=records["num_threshold"],
        gaps_left=records["missing_go_to_left"] != 0,
        value=records["value"][:, None],
        first_output=np.arange(len(trees)) % estimator.n_trees_per_iteration_,
        categories={
            node: members_of(trees[owner[node]].raw_left_cat_bitsets[records["bitset_idx"][node]])
            for node in np.flatnonzero(splits & (records["is_categorical"] != 0)).tolist()
        },
    )
    # Its own encoder moves the categories to the front, and turns the unknown ones into gaps.
    by_level = estimator.is_categorical_
    columns = None if by_level is None else np.argsort(~by_level, kind="stable")
    offset, link = estimator._baseline_prediction.ravel(), link_of(estimator._loss)
    return Ensemble(nodes, offset, link, partial(_preprocessed, estimator), columns=columns)


def _preprocessed(estimator: Any, inputs: Any, features: Ints) -> Floats:
    return select(estimator._preprocess_X(inputs, reset=False), features)
