"""Check a loaded skops file for settings that name files, and for indices that lead out of bounds."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from audit.models.anatomy import is_a, package
from audit.models.nodes import check_tree, require, within

_METHOD_SETTINGS = ("stack_method", "stack_method_", "response_method", "_response_method")
_METHODS = ("auto", "drop", "predict", "predict_proba", "predict_log_proba", "decision_function")
_SHAPES = "its arrays do not fit each other"


class Unreviewed(Exception):
    """Something that needs trust. The text completes "The file holds ..."."""


def guard(model: Any) -> None:
    """Raise `Unreviewed` for what needs trust and `ValueError` for damage. Caches are turned off."""
    parts = list(_parts(model))
    for part in parts:
        if package(part) == "scipy" and hasattr(part, "format"):
            require(part.format in ("csr", "csc"), _SHAPES)
            part.check_format(full_check=True)
        elif package(part) == "sklearn" and hasattr(part, "__dict__"):
            _check_settings(part)
    for family, fitted, check in _CHECKS:
        for part in parts:
            if is_a(part, family) and hasattr(part, fitted):
                check(part)


def _parts(model: Any) -> Iterator[Any]:
    seen: dict[int, Any] = {}
    pending = [model]
    while pending:
        part = pending.pop()
        if part is None or isinstance(part, str | int | float | type) or id(part) in seen:
            continue
        seen[id(part)] = part
        yield part
        if isinstance(part, dict):
            pending.extend(part.values())
        elif isinstance(part, list | tuple | set):
            pending.extend(part)
        elif isinstance(part, np.ndarray) and part.dtype == object:
            pending.extend(np.asarray(part).flat)
        elif isinstance(part, partial):
            pending.extend([part.args, part.keywords, vars(part)])
        elif package(part) == "sklearn":
            pending.extend(getattr(part, "__dict__", {}).values())


def _check_settings(part: Any) -> None:
    state = vars(part)
    for name in state:
        # A value in place of a method would switch off the checks that scikit-learn makes itself.
        if callable(getattr(type(part), name, None)) and not isinstance(getattr(type(part), name), type):
            raise Unreviewed(f"a replacement for the method {name}")
    # The cache is a folder of pickles. It changes no result.
    if state.get("memory") is not None:
        part.memory = None
    if is_a(part, "_VectorizerMixin") and state.get("input") != "content":
        raise Unreviewed("a text step that takes its inputs for file names")
    for name in _METHOD_SETTINGS:
        if state.get(name) is not None and not all(method in _METHODS for method in np.ravel(state[name])):
            raise Unreviewed("a call of a method that does not predict")
    grids = state.get("param_grid", state.get("param_distributions", []))
    for grid in [grids] if isinstance(grids, dict) else grids:
        if any(key.rpartition("__")[2] in ("memory", "input", *_METHOD_SETTINGS) for key in grid):
            raise Unreviewed("a search over settings that name files or methods")


def _check_decision_tree(estimator: Any) -> None:
    tree = estimator.tree_
    require(is_a(tree, "Tree") and 0 < tree.node_count == tree.capacity and tree.max_n_classes > 0, _SHAPES)
    splits = tree.children_left != -1
    children = [tree.children_left[splits], tree.children_right[splits]]
    check_tree(children, tree.node_count, tree.feature[splits], estimator.n_features_in_)


def _check_boosting(model: Any) -> None:
    width = model.n_features_in_
    for tree in model.estimators_.flat:
        require(
            is_a(tree, "BaseDecisionTree") and hasattr(tree, "tree_") and tree.n_features_in_ == width,
            _SHAPES,
        )
    # Each tree of a round adds to one column of the starting scores.
    start = model._raw_predict_init(np.zeros((2, width), dtype=np.float32))
    require(start.shape == (2, model.estimators_.shape[1]), _SHAPES)


def _check_histogram_boosting(model: Any) -> None:
    width = model.n_features_in_
    levelled = np.asarray(model._bin_mapper.is_categorical_, dtype=bool)
    require(levelled.shape == (width,), _SHAPES)
    if (encoder := model._preprocessor) is not None:
        taken = sum(np.count_nonzero(mask) for _, _, mask in encoder.transformers_[:2])
        require(encoder.n_features_in_ == taken == width, _SHAPES)
    for tree in (tree for trees in model._predictors for tree in trees):
        splits = tree.nodes[tree.nodes["is_leaf"] == 0]
        check_tree([splits["left"], splits["right"]], len(tree.nodes), splits["feature_idx"], width)
        by_level = splits[splits["is_categorical"] != 0]
        require(levelled[by_level["feature_idx"]].all(), "a tree splits a number by level")
        for sets in (tree.raw_left_cat_bitsets, tree.binned_left_cat_bitsets):
            # Eight 32-bit words hold a bit for each of the 256 possible levels.
            require(
                sets.shape[1:] == (8,) and within(by_level["bitset_idx"], len(sets)), "a split has no levels"
            )


def _check_support_vectors(model: Any) -> None:
    vectors, width = model.support_vectors_.shape
    classes = len(model._n_support) if is_a(model, "BaseSVC") else 2
    pairs = classes * (classes - 1) // 2
    require(model.kernel in ("linear", "poly", "rbf", "sigmoid"), "its kernel is not one that takes a table")
    require(width == model.n_features_in_ and model.support_.shape == (vectors,), _SHAPES)
    require(
        model._dual_coef_.shape == (classes - 1, vectors) and model._intercept_.shape == (pairs,), _SHAPES
    )
    require(model._impl == type(model)._impl and len(model._n_support) == classes, _SHAPES)
    if is_a(model, "BaseSVC"):
        counts = model._n_support
        require(counts.min() >= 0 and counts.sum() == vectors and len(model.classes_) == classes, _SHAPES)
    require(len(model._probA) == len(model._probB) and len(model._probA) in (0, pairs), _SHAPES)


def _check_neighbours(model: Any) -> None:
    rows, width = model._fit_X.shape
    require(rows == model.n_samples_fit_ == len(model._y) and width == model.n_features_in_, _SHAPES)
    require(
        not hasattr(model, "classes_") or model.outputs_2d_ or within(model._y, len(model.classes_)), _SHAPES
    )
    require(all(np.ndim(value) == 0 for value in model.effective_metric_params_.values()), _SHAPES)
    if model._tree is not None:
        # Building the search tree again is as quick as checking its indices, and gives the same tree.
        require(is_a(model._tree, "KDTree", "BallTree"), _SHAPES)
        options = model.effective_metric_params_
        model._tree = type(model._tree)(
            model._fit_X, model.leaf_size, metric=model.effective_metric_, **options
        )


# The class, an attribute that only a fitted one has, and its check. Boosting comes last because its
# check predicts with the model that it starts from.
_CHECKS: tuple[tuple[str, str, Callable[[Any], None]], ...] = (
    ("BaseDecisionTree", "tree_", _check_decision_tree),
    ("BaseHistGradientBoosting", "_predictors", _check_histogram_boosting),
    ("BaseLibSVM", "support_vectors_", _check_support_vectors),
    ("NeighborsBase", "_fit_X", _check_neighbours),
    ("BaseGradientBoosting", "estimators_", _check_boosting),
)
