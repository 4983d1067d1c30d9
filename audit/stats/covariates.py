"""The columns of a study as numbers, and how far two groups differ on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats

MOST_LEVELS = 50
FEWEST_IN_A_LEVEL = 5  # a rarer level would only fit its own rows


@dataclass(frozen=True)
class Terms:
    values: Floats
    columns: list[str]
    """The column that each term comes from."""
    pooled: list[str]
    """Columns whose rare levels were taken as one."""


def terms_of(frame: pd.DataFrame) -> Terms:
    """Standardized terms: a number with its gaps filled and flagged, or a flag for each level."""
    terms: list[tuple[str, Floats]] = []
    pooled = []
    for name in frame.columns:
        cells = frame[name]
        if pd.api.types.is_datetime64_any_dtype(cells):
            cells = (cells - cells.min()).dt.total_seconds()
        if pd.api.types.is_numeric_dtype(cells):
            numbers = cells.to_numpy(dtype=float, na_value=np.nan)
            gaps = ~np.isfinite(numbers)
            filled = np.where(gaps, 0 if gaps.all() else np.median(numbers[~gaps]), numbers)
            terms += [(name, filled), (name, gaps.astype(float))]
            continue
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
        counts = np.bincount(codes)
        common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        common = common[counts[common] >= FEWEST_IN_A_LEVEL]
        if len(counts) - len(common) > 1:
            pooled.append(name)
        terms += [(name, (codes == code).astype(float)) for code in common[: 1 if len(counts) == 2 else None]]
    varying = [(name, (term - term.mean()) / term.std()) for name, term in terms if term.min() < term.max()]
    values = np.array([term for _, term in varying]).reshape(len(varying), len(frame)).T
    return Terms(values, [name for name, _ in varying], pooled)


def standardized_gaps(terms: Floats, first: Floats, second: Floats, scale: Floats) -> Floats:
    """Each term's mean under the first weights less that under the second, in units of `scale`."""
    return np.asarray((first / first.sum() - second / second.sum()) @ terms / scale)


def pooled_spread(terms: Floats, first: Floats, second: Floats) -> Floats:
    """The root of the two groups' average variance; the overall spread, 1, where neither varies."""
    variances = [
        np.average((terms - np.average(terms, axis=0, weights=w)) ** 2, axis=0, weights=w)
        for w in (first, second)
    ]
    spread = np.sqrt(np.mean(variances, axis=0))
    return np.where(spread > 1e-9, spread, 1.0)
