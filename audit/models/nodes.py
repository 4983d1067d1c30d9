"""Check a tree's arrays before compiled code follows them without looking."""

from typing import Any

import numpy as np


def require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(what)


def within(indices: Any, size: int) -> bool:
    values = np.asarray(indices)
    return bool(((values >= 0) & (values < size)).all())


def check_tree(children: Any, nodes: int, features: Any, width: int) -> None:
    """`children` and `features` belong to the nodes that split.

    When no node has two parents and the root has none, every path from the root ends.
    """
    below = np.asarray(children, dtype=np.int64).ravel()
    require(nodes > 0 and within(below - 1, nodes - 1), "a tree points to a node that it does not have")
    require(not len(below) or np.bincount(below).max() == 1, "a tree reaches one node by two paths")
    require(within(features, width), "a tree tests a column that the model does not have")
