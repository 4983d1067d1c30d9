"""CatBoost's models.

A split on a category depends on hashes and on statistics of the training rows. We do not redo those:
each such split becomes a feature of zeros and ones, and CatBoost itself says which way each level goes.
"""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import catboost
import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.links import Link, Refused, probabilities
from audit.models.trees.ensemble import Ensemble, Nodes
from audit.models.trees.matrices import in_single_precision

MOST_LEAVES = 10_000_000  # a symmetric tree is written out in full here, which doubles it at each level
LEVELS_AT_ONCE = 2_000
Split = dict[str, Any]
Test = tuple[int, float, bool]  # feature, threshold, gaps go left


def read(estimator: Any) -> Ensemble:
    if estimator.get_text_feature_indices() or estimator.get_embedding_feature_indices():
        raise Refused("it reads free text or embeddings")
    if estimator.get_tree_leaf_counts().sum() > MOST_LEAVES:
        raise Refused("its trees are too large to write out")
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        estimator.save_model(str(path), format="json")
        document = json.loads(path.read_bytes())
    scale, bias = document["scale_and_bias"]
    tests = _Tests(document["features_info"], len(estimator.feature_names_))
    if "oblivious_trees" in document:
        trees = [_symmetric(tree, number, tests) for number, tree in enumerate(document["oblivious_trees"])]
    else:
        trees = [_uneven(tree, tests) for tree in document["trees"]]
    children, split, value = (np.concatenate(field) for field in zip(*trees, strict=True))
    nodes = Nodes(
        sizes=[len(tree[0]) for tree in trees],
        left=children[:, 0],
        right=children[:, 1],
        feature=split[:, 0].astype(np.intp),
        threshold=split[:, 1],
        gaps_left=split[:, 2] != 0,
        value=value * scale,
    )
    offset = np.zeros(value.shape[1]) + (bias or 0)
    columns = np.array(tests.columns)
    numbers = partial(_numbers, estimator, columns, tests.places)
    return Ensemble(nodes, offset, _link(estimator, document, len(offset)), numbers, columns=columns)


class _Tests:
    """Turns the splits into ours. Our features are the input columns, then the splits on categories."""

    def __init__(self, info: dict[str, Any], inputs: int) -> None:
        self.columns = list(range(inputs))
        self.places: dict[int, tuple[int, int]] = {}  # a tree and a depth where such a feature is tested
        self._features: dict[int, int] = {}
        self._floats = {entry["feature_index"]: entry for entry in info.get("float_features", [])}
        levelled = {entry["feature_index"]: entry for entry in info.get("categorical_features", [])}
        # `split_index` counts the borders of numbers, then the one-hot levels, then the statistics' borders.
        self._column_of: list[int | None] = [
            None for entry in self._floats.values() for _ in entry["borders"] or ()
        ]
        for entry in levelled.values():
            self._column_of += [entry["flat_feature_index"]] * len(entry.get("values", ()))
        for entry in info.get("ctrs", []):
            first, *others = entry["elements"]
            column = None if others else levelled[first["cat_feature_index"]]["flat_feature_index"]
            self._column_of += [column] * len(entry["borders"])

    def read(self, split: Split, place: tuple[int, int] | None) -> Test:
        if split["split_type"] == "FloatFeature":
            entry = self._floats[split["float_feature_index"]]
            border = float(np.float32(split["border"]))
            return entry["flat_feature_index"], border, entry["nan_value_treatment"] != "AsTrue"
        index = split["split_index"]
        if (column := self._column_of[index]) is None:
            raise Refused("it splits on combinations of categories")
        if place is None:
            raise Refused("it splits on categories in trees that are not symmetric")
        if index not in self._features:
            self._features[index], self.places[len(self.columns)] = len(self.columns), place
            self.columns.append(column)
        return self._features[index], 0.5, True


def _symmetric(tree: dict[str, Any], number: int, tests: _Tests) -> tuple[Ints, Floats, Floats]:
    """Split d gives bit d of a leaf's number. With the last split at the root, leaves keep their order."""
    levels = [tests.read(split, (number, depth)) for depth, split in enumerate(tree["splits"] or ())]
    leaves = 2 ** len(levels)
    children = np.full((2 * leaves - 1, 2), -1)
    children[: leaves - 1] = np.arange(1, 2 * leaves - 1).reshape(-1, 2)
    split = np.repeat(
        np.array([*levels[::-1], (0, 0, 0)], dtype=float), 2 ** np.arange(len(levels) + 1), axis=0
    )
    value = np.reshape(tree["leaf_values"], (leaves, -1))
    return children, split, np.concatenate([np.zeros_like(value[1:]), value])


def _uneven(root: dict[str, Any], tests: _Tests) -> tuple[Ints, Floats, Floats]:
    nodes, children, splits = [root], [], []
    for node in nodes:
        inner = "split" in node
        children.append((len(nodes), len(nodes) + 1) if inner else (-1, -1))
        splits.append(tests.read(node["split"], None) if inner else (0, 0.0, False))
        nodes += [node["left"], node["right"]] if inner else []
    nothing = np.zeros(np.size(nodes[-1]["value"]))
    value = [nothing + node.get("value", 0) for node in nodes]
    return np.array(children), np.array(splits, dtype=float), np.array(value)


def _link(estimator: Any, document: dict[str, Any], scores: int) -> Link:
    loss = document["model_info"].get("params", {}).get("loss_function", {}).get("type")
    if loss == "MultiClassOneVsAll":
        return Link("logistic")
    if loss in ("Logloss", "CrossEntropy") or np.size(estimator.classes_) > 1:
        return probabilities(scores)
    return Link("exp" if loss in ("Poisson", "Tweedie") else "identity")


def _numbers(
    estimator: Any, columns: Ints, places: dict[int, tuple[int, int]], inputs: Any, features: Ints
) -> Floats:
    derived = np.isin(features, list(places))
    numbers = np.empty((inputs.shape[0], len(features)), order="F")
    numbers[:, ~derived] = in_single_precision(inputs, features[~derived])
    for column in np.unique(columns[features[derived]]):
        frame = pd.DataFrame(inputs)
        levels = pd.factorize(frame.iloc[:, column], use_na_sentinel=False)[0]
        examples = np.unique(levels, return_index=True)[1]
        wanted = np.flatnonzero(derived & (columns[features] == column))
        tree, depth = np.array([places[feature] for feature in features[wanted]]).T
        leaves = [
            estimator.calc_leaf_indexes(
                catboost.Pool(rows, cat_features=estimator.get_cat_feature_indices())
            )[:, tree]
            for start in range(0, len(examples), LEVELS_AT_ONCE)
            for rows in [frame.iloc[examples[start : start + LEVELS_AT_ONCE]]]
        ]
        numbers[:, wanted] = (np.concatenate(leaves) >> depth & 1)[levels]
    return numbers
