"""XGBoost's boosters and their scikit-learn wrappers."""

import json
import re
from functools import partial
from typing import Any

import numpy as np
from scipy.special import logit

from audit.arrays import Floats, Ints
from audit.models import ubjson
from audit.models.links import Link, Refused
from audit.models.trees.ensemble import Ensemble, Nodes
from audit.models.trees.matrices import in_single_precision
from audit.models.xgboost_json import forest, tree_weights

_LOGISTIC = ("binary:logistic", "reg:logistic")
_LOG_LINKED = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")
_TYPES = {ord("U"): "u1", ord("l"): ">i4", ord("L"): ">i8", ord("d"): ">f4"}
_TREE_END = re.compile(rb"size_leaf_vectorSL.{8}(\d+)}}", re.DOTALL)


def read(estimator: Any) -> Ensemble | None:
    wrapped = hasattr(estimator, "get_booster")
    booster = estimator.get_booster() if wrapped else estimator
    # Parsing the whole document would take a fifth of a short job, so the trees are cut out of it first.
    head, opening, rest = bytes(booster.save_raw("ubj")).partition(_key("trees") + b"[#L")
    if not (ends := list(_TREE_END.finditer(rest))):
        return None
    if any(int(end[1]) > 1 for end in ends):
        raise Refused("its leaves hold several values")
    learner = ubjson.loads(head + opening + bytes(8) + rest[ends[-1].end() :])["learner"]
    model, count = forest(learner), len(ends)
    # After an early stop a wrapper predicts with the best round's trees, and a bare booster with all.
    if wrapped and (best := booster.attr("best_iteration")):
        count = model["iteration_indptr"][int(best) + 1]
    weights = tree_weights(learner) or [1.0] * count
    nodes = _nodes(rest[: ends[count - 1].end()], weights[:count], model["tree_info"][:count])
    missing = estimator.missing if wrapped and estimator.missing is not None else np.nan
    return Ensemble(nodes, *_offset_and_link(learner), partial(_numbers, missing), precision=np.float32)


def _key(name: str) -> bytes:
    return b"L" + len(name).to_bytes(8) + name.encode()


def _arrays(trees: bytes, name: str) -> list[Any]:
    """Each tree's array of that name. In binary JSON it is `[$`, a type, `#L`, a count and the numbers."""
    return [
        np.frombuffer(text, _TYPES[text[0]], int.from_bytes(text[3:11]), 11)
        for text in trees.split(_key(name) + b"[$")[1:]
    ]


def _nodes(trees: bytes, weights: list[float], outputs: list[int]) -> Nodes:
    sizes = [len(children) for children in _arrays(trees, "left_children")]

    def field(name: str, dtype: type) -> Any:
        return np.concatenate(_arrays(trees, name), dtype=dtype)

    left, right = field("left_children", np.intp), field("right_children", np.intp)
    condition, gaps_left = field("split_conditions", np.float32), field("default_left", np.uint8) != 0
    sets = (_arrays(trees, f"categories{part}") for part in ("", "_nodes", "_segments", "_sizes"))
    by_tree = zip(*sets, strict=True) if field("split_type", np.uint8).any() else ()
    categories = {
        first + node: levels[start : start + size].tolist()
        for first, (levels, *listed) in zip(np.cumsum([0, *sizes]).tolist(), by_tree, strict=False)
        for node, start, size in zip(*(numbers.tolist() for numbers in listed), strict=True)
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
