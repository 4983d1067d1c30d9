"""LightGBM's boosters and their scikit-learn wrappers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.lightgbm_text import header
from audit.models.links import Link, Refused
from audit.models.trees.ensemble import Ensemble, Nodes, members_of
from audit.models.trees.matrices import select

# The bits of a split's `decision_type`.
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_GAP, _NAN_IS_GAP = 1, 2, 4, 8
_ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as zero
_LINKS = {
    **dict.fromkeys(("poisson", "gamma", "tweedie"), Link("exp")),
    "cross_entropy": Link("logistic"),
    "multiclass": Link("softmax"),
}


def read(estimator: Any) -> Ensemble:
    # Like `predict`, this stops at the best round.
    text = getattr(estimator, "booster_", estimator).model_to_string().partition("\nend of trees")[0]
    head, trees = header(text), [header(block) for block in text.split("\nTree=")[1:]]
    if any(tree.get("is_linear") == "1" for tree in trees):
        raise Refused("its leaves hold linear models")
    scores = int(head["num_tree_per_iteration"])
    nodes, zero_is_gap = _nodes(trees, scores, scores / len(trees) if "average_output" in head else 1)
    name, *options = head.get("objective", "custom").split()
    slopes = [float(option.removeprefix("sigmoid:")) for option in options if option.startswith("sigmoid:")]
    link = Link("logistic", slopes[0]) if slopes else _LINKS.get(name, Link())
    return Ensemble(nodes, np.zeros(scores), link, partial(_numbers, zero_is_gap))


def _nodes(trees: list[dict[str, str]], scores: int, scale: float) -> tuple[Nodes, Ints]:
    """Each tree's splits and then its leaves, with the features whose zero counts as a gap."""
    splits = np.array([int(tree["num_leaves"]) - 1 for tree in trees])
    sizes = 2 * splits + 1
    owner = np.repeat(np.arange(len(trees)), sizes)
    inner = np.arange(sizes.sum()) - (sizes.cumsum() - sizes)[owner] < splits[owner]

    def field(key: str, dtype: type, where: Any = inner) -> Any:
        values: Any = np.zeros(len(inner), dtype)
        values[where] = np.array(" ".join(tree[key] for tree in trees).split(), dtype)
        return values

    def children(key: str) -> Ints:
        child = field(key, np.intp)  # a negative child is a leaf, counted from -1
        return np.where(inner, np.where(child < 0, splits[owner] + ~child, child), -1)

    feature, kind = field("split_feature", np.intp), field("decision_type", np.intp)
    threshold, by_level = field("threshold", float), kind & _CATEGORICAL != 0
    # A split that has learned no direction for gaps reads them as zero.
    gaps_left = np.where(kind & (_ZERO_IS_GAP | _NAN_IS_GAP), kind & _DEFAULT_LEFT != 0, threshold >= 0)
    categories: dict[int, Sequence[int]] = {}
    for node in np.flatnonzero(by_level).tolist():
        tree, index = trees[owner[node]], int(threshold[node])
        start, stop = map(int, tree["cat_boundaries"].split()[index : index + 2])
        categories[node] = members_of([int(word) for word in tree["cat_threshold"].split()[start:stop]])
    nodes = Nodes(
        sizes=sizes.tolist(),
        left=children("left_child"),
        right=children("right_child"),
        feature=feature,
        threshold=threshold,
        gaps_left=gaps_left & ~by_level,
        value=field("leaf_value", float, ~inner)[:, None] * scale,
        first_output=np.arange(len(trees)) % scores,
        categories=categories,
    )
    return nodes, np.unique(feature[(kind & _ZERO_IS_GAP != 0) & ~by_level])


def _numbers(zero_is_gap: Ints, inputs: Any, features: Ints) -> Floats:
    numbers = select(inputs, features)
    return np.where(np.abs(numbers) <= _ZERO, np.where(np.isin(features, zero_is_gap), np.nan, 0), numbers)
