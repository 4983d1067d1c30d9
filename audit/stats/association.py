"""How closely columns of any type go together, from 0 to 1, and the groups that follow.

Two numbers: absolute Spearman correlation. A number and a category: the correlation ratio of the
number's ranks. Two categories: Cramér's V. The last two are corrected for the number of levels, so that
a column of ids is not tied to everything.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage

from audit.arrays import Floats, Ints
from audit.stats.weighted import effective_rows, or_ones

MOST_LEVELS = 100  # rarer levels are pooled


def is_ordered(column: pd.Series) -> bool:
    """Whether a column holds numbers, flags or dates rather than categories."""
    return pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column)


def level_codes(column: pd.Series, most: int = MOST_LEVELS) -> Ints:
    """Codes from 0, the commonest level first. A gap is a level, and the rarest levels share a code."""
    codes, _ = pd.factorize(column, use_na_sentinel=False)
    rank = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.asarray(np.minimum(rank[codes], most - 1), dtype=np.intp)


def _standard_ranks(column: pd.Series, shares: Floats) -> Floats:
    """Weighted mid-ranks with mean 0 and variance 1. A gap takes the mean."""
    codes, levels = pd.factorize(column, sort=True)
    present = codes >= 0
    mass = np.bincount(codes[present], shares[present], minlength=len(levels))
    if np.count_nonzero(mass) < 2:
        return np.zeros(len(column))
    ranks = np.where(present, (np.cumsum(mass) - (mass + mass.sum()) / 2)[codes], 0.0)
    return np.asarray(ranks / np.sqrt((shares * ranks**2).sum()))


def association(frame: pd.DataFrame, weights: Floats | None = None) -> pd.DataFrame:
    weights = or_ones(weights, len(frame))
    frame, weights = frame[weights > 0], weights[weights > 0]
    shares, rows = weights / weights.sum(), effective_rows(weights)
    ordered = [i for i, name in enumerate(frame) if is_ordered(frame[name])]
    named = sorted(set(range(frame.shape[1])) - set(ordered))
    strength = np.zeros((frame.shape[1], frame.shape[1]))
    ranks = np.array([_standard_ranks(frame.iloc[:, i], shares) for i in ordered]).reshape(-1, len(frame)).T
    strength[np.ix_(ordered, ordered)] = np.abs(ranks.T @ (ranks * shares[:, None]))
    if named:
        flags = [_flags(level_codes(frame.iloc[:, i])) for i in named]
        every = sparse.hstack(flags, format="csr")
        levels = np.array([block.shape[1] for block in flags])
        starts, mass = np.cumsum(levels) - levels, every.T @ shares
        for i, block, count in zip(named, flags, levels, strict=True):
            weighted = sparse.csr_array(block.T.multiply(shares))
            own = weighted.sum(axis=1)[:, None]
            explained = ((weighted @ ranks) ** 2 / own).sum(axis=0)
            adjusted = (
                1 - (1 - explained) * (rows - 1) / (rows - count) if rows > count + 1 else 0 * explained
            )
            strength[i, ordered] = strength[ordered, i] = np.sqrt(np.clip(adjusted, 0, 1))
            joint = (weighted @ every).toarray()
            phi = np.add.reduceat((joint**2 / own / mass).sum(axis=0), starts) - 1
            strength[i, named] = _corrected_v(phi, int(count), levels, rows)
    strength = np.clip((strength + strength.T) / 2, 0, 1).round(9)
    np.fill_diagonal(strength, 1)
    return pd.DataFrame(strength, index=frame.columns, columns=frame.columns)


def _flags(codes: Ints) -> "sparse.csr_array[np.float64]":
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _corrected_v(phi: Floats, levels: int, others: Ints, rows: float) -> Floats:
    """Cramér's V with Bergsma's correction for bias."""
    spare = max(rows - 1, 1)
    excess = np.maximum(phi - (levels - 1) * (others - 1) / spare, 0)
    room = np.minimum(levels - 1 - (levels - 1) ** 2 / spare, others - 1 - (others - 1) ** 2 / spare)
    return np.asarray(np.sqrt(np.divide(excess, room, out=np.zeros(len(others)), where=room > 0.5)))


def linked_groups(strength: pd.DataFrame, threshold: float) -> list[list[str]]:
    """Groups in which every pair reaches the threshold (complete linkage)."""
    if len(strength) < 2:
        return []
    distances = 1 - strength.to_numpy()[np.triu_indices(len(strength), 1)]
    labels = fcluster(linkage(distances, "complete"), 1 - threshold, "distance")
    groups = (strength.columns[labels == label].tolist() for label in dict.fromkeys(labels))
    return [group for group in groups if len(group) > 1]
