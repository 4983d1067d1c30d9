"""Read and check LightGBM's text form of a model."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.errors import InputError
from audit.models.declared import Declared
from audit.models.frames import NUMBER, Need, coded
from audit.models.nodes import check_tree, require, within

# LightGBM takes each setting under several names.
ROUNDS = (
    "n_estimators", "num_iterations", "num_iteration", "n_iter", "num_tree", "num_trees", "num_round",
    "num_rounds", "nrounds", "num_boost_round", "max_iter",
)  # fmt: skip
EARLY_STOPPING = ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change")


def outline(booster: Any) -> str:
    """The header and the settings, without the cost of writing every tree."""
    return str(booster.model_to_string(num_iteration=1))


def header(text: str) -> dict[str, str]:
    return _fields(text.partition("\nTree=")[0])


def _fields(block: str) -> dict[str, str]:
    return {key: value for key, _, value in (line.partition("=") for line in block.split("\n"))}


def parameters(text: str) -> dict[str, str]:
    return dict(re.findall(r"^\[(\w+): (.+)\]$", text.partition("\nparameters:")[2], re.MULTILINE))


def categorical(text: str) -> list[int]:
    """The positions of the columns that are split by level."""
    listed = parameters(text).get("categorical_feature", "").split(",")
    ranges = header(text)["feature_infos"].split(" ")
    by_level = {position for position, info in enumerate(ranges) if info != "none" and info[0] != "["}
    return sorted(by_level | {int(position) for position in listed if position.isdigit()})


def needs(booster: Any, names: Sequence[str | None], declared: Declared) -> list[Need]:
    """LightGBM stores the levels of each pandas categorical in column order, but not which columns."""
    stored = booster.pandas_categorical or []
    owners = (
        dict(zip(_owners(outline(booster), stored, names, declared), stored, strict=True)) if stored else {}
    )
    return [coded(owners[position]) if position in owners else NUMBER for position in range(len(names))]


def _owners(text: str, stored: list[list[Any]], names: Sequence[str | None], declared: Declared) -> list[int]:
    tops = [_top_code(info) for info in header(text)["feature_infos"].split(" ")]
    by_level = set(categorical(text))
    dtypes = {} if declared.sample is None else {str(k): dtype for k, dtype in declared.sample.dtypes.items()}
    shown = {p for p, name in enumerate(names) if isinstance(dtypes.get(name or ""), pd.CategoricalDtype)}
    possible = [{p for p, top in enumerate(tops) if top < len(levels)} for levels in stored]
    # An ordered categorical is split as a number, and shows only as a column of whole codes.
    filled = [{p for p, top in enumerate(tops) if top == len(levels) - 1} for levels in stored]
    for options in (
        [columns & by_level for columns in possible],
        [columns & shown for columns in possible],
        [(columns & by_level) | full for columns, full in zip(possible, filled, strict=True)],
        possible,
    ):
        earliest = _in_order(options, 1)
        if earliest and earliest == _in_order(reversed(options), -1)[::-1]:
            return earliest
    raise InputError(
        declared.place,
        "The LightGBM model stores category levels without showing which columns they belong to.",
        "Wrap it in a function that sets the training levels, and name that under model.import.",
    )


def _top_code(info: str) -> float:
    """The largest code that a column held: infinite if its values cannot be codes."""
    if info == "none":
        return -1
    values = [float(value) for value in info.strip("[]").split(":")]
    whole = info[0] != "[" or all(value >= 0 and value.is_integer() for value in values)
    return max(values) if whole else np.inf


def _in_order(options: Iterable[set[int]], direction: int) -> list[int]:
    """One position from each set, in order and as early as possible; empty if there is no such choice."""
    chosen: list[int] = []
    for columns in options:
        further = [p * direction for p in columns if not chosen or p * direction > chosen[-1] * direction]
        if not further:
            return []
        chosen.append(min(further) * direction)
    return chosen


def checked(text: str) -> str:
    """The text to hand to LightGBM, which trusts the indices in it and ends the process on a wrong one."""
    body, end, rest = text.partition("\nend of trees")
    require(end, "it ends too soon")
    top, *blocks = body.split("\nTree=")
    head = _fields(top)
    width, outputs = int(head["max_feature_idx"]) + 1, int(head["num_tree_per_iteration"])
    stated = re.search(r"num_class:(\d+)", head.get("objective", ""))
    require(
        outputs == int(head["num_class"]) == int(stated[1] if stated else outputs) > 0, "its classes disagree"
    )
    require(stated or outputs == 1 or head.get("objective", "custom") == "custom", "its classes disagree")
    require(head.get("objective", "custom").strip(), "it has no objective")
    whole = len(blocks) % outputs == 0 and len(head.get("tree_sizes", "").split()) in (0, len(blocks))
    require(blocks and whole, "some of its trees are missing")
    for block in blocks:
        _check_tree(_fields(block.partition("\n\n")[0]), width)
    recorded = rest.partition("\nparameters:")[2].partition("end of parameters")
    require(recorded[1] or not recorded[0], "it ends too soon")
    require(
        all(re.fullmatch(r"(\[\w+: .*\])?", line) for line in recorded[0].split("\n")), "a setting is garbled"
    )
    # With the sizes LightGBM reads trees in threads, where an error is fatal. They also go wrong when
    # line ends are converted.
    return re.sub(r"^tree_sizes=.*\n", "", text, flags=re.MULTILINE)


def _check_tree(tree: dict[str, str], width: int) -> None:
    def array(key: str, size: int, dtype: type = np.int64) -> Any:
        values: Any = np.array(tree[key].split(), dtype=dtype)
        require(len(values) == size, "a tree's arrays differ in length")
        return values

    leaves, sets = int(tree["num_leaves"]), int(tree["num_cat"])
    array("leaf_value", leaves, float)
    if int(tree.get("is_linear", 0)):
        terms = array("num_features", leaves)
        array("leaf_const", leaves, float)
        array("leaf_coeff", terms.sum(), float)
        require(
            terms.min() >= 0 and within(array("leaf_features", terms.sum()), width), "a leaf has no column"
        )
    if leaves == 1:
        return
    splits = leaves - 1
    children = np.concatenate([array("left_child", splits), array("right_child", splits)])
    require(children.max() < splits, "a tree points to a node that it does not have")
    # A negative child is a leaf, counted from -1.
    nodes = np.where(children < 0, splits + ~children, children)
    check_tree(nodes, splits + leaves, array("split_feature", splits), width)
    by_level = array("decision_type", splits) & 1 == 1
    require(within(array("threshold", splits, float)[by_level], sets), "a split has no levels")
    if sets:
        bounds = array("cat_boundaries", sets + 1)
        require(bounds[0] == 0 and (np.diff(bounds) >= 0).all(), "a split has no levels")
        array("cat_threshold", bounds[-1])
