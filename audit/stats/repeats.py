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
ROWS_PER_VALUE = 10  # in any other column, a value in this many different rows is a usual one
LINKED = 0.3  # discrete columns this closely associated repeat together by nature
ASSOCIATION_ROWS = 1_000  # of each table


@dataclass(frozen=True)
class Repeats:
    first: Keys
    second: Keys
    """A 64-bit hash of each row. Equal rows, gaps included, have equal keys."""
    found: Bools
    """For each row of the second table, whether the first holds it."""
    shuffled: Bools
    """The same, once the columns are dealt out again independently. Linked discrete ones stay together.
    Where nothing is found, this and `crowded` are not computed."""
    crowded: Bools
    """Whether another row differs from it in one usual value alone. Where rows come that close, some
    are bound to be equal; copying, by contrast, strikes isolated rows as often as crowded ones."""


def among(values: Keys, others: Keys) -> Bools:
    return pd.Series(values).isin(others).to_numpy()


def combined(keys: Keys, more: Keys) -> Keys:
    return pd.util.hash_array(keys) + more


def cell_keys(first: pd.Series, second: pd.Series) -> Keys:
    """A key for each cell of both columns, end to end. Equal values, and gaps, have equal keys."""
    both = pd.concat([first, second], ignore_index=True)
    if both.dtype.kind == "f":
        values = both.to_numpy(dtype=float, na_value=np.nan) + 0.0  # turns -0.0 into 0.0
        return np.where(np.isnan(values), np.nan, values).view(np.uint64)
    return pd.factorize(both)[0].astype(np.uint64)


def repeats(first: pd.DataFrame, second: pd.DataFrame, seed: int) -> Repeats:
    """It reads every row, one column at a time, so it needs no copy of either table."""
    names, cut = list(map(str, first)), len(first)
    blank = np.zeros(cut + len(second), dtype=np.uint64)

    def cells(name: str) -> Keys:
        salt = pd.util.hash_array(np.array([names.index(name) + 1]))
        return pd.util.hash_array(cell_keys(first[name], second[name]) + salt)

    keys = sum(map(cells, names), blank)
    found = among(keys[cut:], keys[:cut])
    if not found.any():
        return Repeats(keys[:cut], keys[cut:], found, found, found)
    distinct, rows = np.unique(keys, return_index=True)
    discrete, crowded = [], np.zeros(len(distinct), dtype=bool)
    for name in names:
        column = cells(name)[rows]
        values, counts = np.unique(column, return_counts=True)
        usual = counts >= ROWS_PER_VALUE
        if len(values) * ROWS_PER_LEVEL <= len(keys):
            discrete.append(name)
            usual[:] = True
        if usual.any():
            rest = distinct - column
            ordered = np.sort(rest)
            near = np.flatnonzero(among(rest, ordered[1:][ordered[1:] == ordered[:-1]]))
            crowded[near[among(column[near], values[usual])]] = True
    sample = pd.concat(
        [t.iloc[sample_positions(len(t), ASSOCIATION_ROWS, seed)][discrete] for t in (first, second)],
        ignore_index=True,
    )
    blocks = linked_groups(association(sample), LINKED) if discrete else []
    linked, random = {name for block in blocks for name in block}, np.random.default_rng(seed)
    blocks += [[name] for name in names if name not in linked]
    dealt = sum((random.permutation(sum(map(cells, block), blank)) for block in blocks), blank)
    close = crowded[np.searchsorted(distinct, keys[cut:])]
    return Repeats(keys[:cut], keys[cut:], found, among(dealt[cut:], dealt[:cut]), close)
