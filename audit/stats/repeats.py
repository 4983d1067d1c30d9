"""Rows that two tables share, and how many they would share by nature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Bools
from audit.stats.association import association, linked_groups
from audit.stats.weighted import sample_positions

Keys = NDArray[np.uint64]

ROWS_PER_LEVEL = 20  # a column whose values recur this often is discrete
LINKED = 0.3  # discrete columns this closely associated repeat together by nature
ASSOCIATION_ROWS = 2_000


@dataclass(frozen=True)
class Repeats:
    first: Keys
    second: Keys
    """A 64-bit hash of each row. Equal rows, gaps included, have equal keys."""
    found: Bools
    """For each row of the second table, whether the first holds it."""
    shuffled: Bools
    """The same, once the columns are dealt out again independently. Linked discrete ones stay together."""
    crowded: Bools
    """Whether another row differs from it in one discrete column alone. Where rows come that close, some
    are bound to be equal; copying, by contrast, strikes isolated rows as often as crowded ones."""


def among(values: Keys, others: Keys) -> Bools:
    return pd.Series(values).isin(others).to_numpy()


def combined(keys: Keys, more: Keys) -> Keys:
    return pd.util.hash_array(keys) + more


def repeats(first: pd.DataFrame, second: pd.DataFrame, seed: int) -> Repeats:
    both, cut = pd.concat([first, second], ignore_index=True), len(first)
    sample = both.iloc[sample_positions(len(both), ASSOCIATION_ROWS, seed)]
    discrete = [str(name) for name in both if both[name].nunique() * ROWS_PER_LEVEL <= len(both)]
    blocks = linked_groups(association(sample[discrete]), LINKED) if discrete else []
    linked = {name for block in blocks for name in block}
    random = np.random.default_rng(seed)

    def cells(name: str) -> Keys:
        salt = np.uint64(both.columns.get_indexer(pd.Index([name]))[0] << 40)
        return pd.util.hash_array((pd.factorize(both[name])[0] + 1).astype(np.uint64) + salt)

    keys = dealt = blank = np.zeros(len(both), dtype=np.uint64)
    for block in [*blocks, *([str(name)] for name in both if name not in linked)]:
        part = sum(map(cells, block), blank)
        keys, dealt = keys + part, dealt + random.permutation(part)
    found, crowded = among(keys[cut:], keys[:cut]), np.zeros(len(second), dtype=bool)
    if found.any():
        distinct, rows = np.unique(keys, return_index=True)
        for name in discrete:
            rest = pd.Series(distinct - cells(name)[rows])
            crowded |= among(keys[cut:], distinct[rest.duplicated(keep=False).to_numpy()])
    return Repeats(keys[:cut], keys[cut:], found, among(dealt[cut:], dealt[:cut]), crowded)
