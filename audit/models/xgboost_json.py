"""Read and check XGBoost's description of a model."""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd

from audit.errors import InputError
from audit.models.declared import Declared
from audit.models.frames import NUMBER, Need, coded
from audit.models.nodes import check_tree, require, within

_PER_NODE = (
    "left_children",
    "right_children",
    "parents",
    "split_indices",
    "split_conditions",
    "default_left",
)


def forest(learner: dict[str, Any]) -> dict[str, Any]:
    booster = learner["gradient_booster"]
    model: dict[str, Any] = booster.get("gbtree", booster)["model"]
    return model


def tree_weights(learner: dict[str, Any]) -> list[float] | None:
    """What dropout left of each tree. Some versions keep it beside the forest, and others inside."""
    weights: list[float] | None = (forest(learner) | learner["gradient_booster"]).get("weight_drop")
    return weights


def needs(booster: Any, names: Sequence[str | None], declared: Declared) -> list[Need]:
    """A categorical input without stored levels (fitted on codes, or before XGBoost 3.1) takes codes."""
    if "c" not in (booster.feature_types or ()):
        return [NUMBER] * len(names)
    stored = forest(json.loads(booster.save_raw("json"))["learner"]).get("cats", {}).get("enc")
    if not stored:
        return [NUMBER] * len(names)
    return [
        coded(_levels(entry, name, declared)) if entry["values"] else NUMBER
        for entry, name in zip(stored, names, strict=True)
    ]


def _levels(entry: dict[str, Any], name: str | None, declared: Declared) -> list[Any]:
    if "offsets" not in entry:
        return list(entry["values"])
    text, offsets = bytes(value % 256 for value in entry["values"]), entry["offsets"]
    if text.isascii():
        return [text[start:stop].decode() for start, stop in pairwise(offsets)]
    # XGBoost 3.2 measures levels in characters and cuts their UTF-8 to that many bytes, so text beyond
    # ASCII loses its end. The caller's own levels serve if they would have been stored the same way.
    dtype = None if declared.sample is None else declared.sample.dtypes.get(name)
    if isinstance(dtype, pd.CategoricalDtype):
        levels = [str(level) for level in dtype.categories]
        sizes = [[0, *accumulate(map(len, form))] for form in (levels, map(str.encode, levels))]
        if offsets in sizes and "".join(levels).encode().startswith(text):
            return levels
    raise InputError(
        declared.place,
        f"XGBoost did not store the levels of '{name}' whole, since they hold characters beyond ASCII.",
        "Use ASCII levels, or wrap it in a function that sets the training levels and use model.import.",
    )


def keep_rounds(learner: dict[str, Any], rounds: int) -> None:
    """Drop the later trees. Slicing the booster would do it too, but loses the training levels."""
    model = forest(learner)
    if "trees" not in model:
        return
    sizes = model["gbtree_model_param"]
    per_round = int(sizes.get("num_parallel_tree", 1)) * len(set(model["tree_info"]))
    count = min(rounds * per_round, len(model["trees"]))
    require(count > 0, "its best round is not one of its rounds")
    sizes["num_trees"] = str(count)
    del model["trees"][count:], model["tree_info"][count:], model.get("iteration_indptr", [])[rounds + 1 :]
    del (tree_weights(learner) or [])[count:]


def check(document: dict[str, Any]) -> None:
    """XGBoost trusts the indices in a file, and a wrong one ends the process."""
    learner = document["learner"]
    sizes = learner["learner_model_param"]
    width = int(sizes["num_feature"])
    outputs = max(int(sizes["num_class"]), int(sizes.get("num_target", 1)), 1)
    for key in ("feature_names", "feature_types"):
        require(len(learner.get(key, ())) in (0, width), "its lists of inputs differ in length")
    model = forest(learner)
    if "trees" not in model:
        require(len(model["weights"]) == (width + 1) * outputs, "its weights do not match its inputs")
        return
    trees = model["trees"]
    require([tree["id"] for tree in trees] == list(range(len(trees))), "its trees are out of order")
    require(
        len(model["tree_info"]) == len(trees) and within(model["tree_info"], outputs), "a tree has no output"
    )
    rounds = model.get("iteration_indptr", [0, len(trees)])
    require(
        rounds == sorted(rounds) and (rounds[0], rounds[-1]) == (0, len(trees)), "its rounds are out of order"
    )
    weights = tree_weights(learner)
    require(weights is None or len(weights) == len(trees), "a tree has no weight")
    for tree in trees:
        _check_tree(tree, width)


def _check_tree(tree: dict[str, Any], width: int) -> None:
    nodes = int(tree["tree_param"]["num_nodes"])
    require(
        int(tree["tree_param"]["size_leaf_vector"]) <= 1,
        "its leaves hold several values, which is unsupported",
    )
    require(all(len(tree[key]) == nodes for key in _PER_NODE), "a tree's arrays differ in length")
    left, right, parents, features = (np.array(tree[key], dtype=np.int64) for key in _PER_NODE[:4])
    splits = left != -1
    check_tree([left[splits], right[splits]], nodes, features[splits], width)
    require((right[splits] == left[splits] + 1).all(), "a node's children are not neighbours")
    # The top bit of a parent's index is a flag.
    require(within(parents[1:] & 0x7FFFFFFF, nodes), "a node has no parent")
    kinds = tree.get("split_type", [0] * nodes)
    listed, starts, sizes = (tree.get(f"categories_{key}", []) for key in ("nodes", "segments", "sizes"))
    require(len(kinds) == nodes and np.flatnonzero(kinds).tolist() == listed, "a split has no levels")
    levels = tree.get("categories", [])
    spans = zip(listed, starts, sizes, strict=True)
    require(
        all(0 <= start < start + size <= len(levels) for _, start, size in spans), "a split has no levels"
    )
    require(within(levels, 2**24), "a split names an impossible level")
