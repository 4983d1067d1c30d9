"""The inputs from which a column's groups can be told apart."""

import numpy as np
from scipy.special import ndtri

from audit.context import Context
from audit.measurements.groups import Grouping
from audit.scans import FEWEST_JUDGED, LEVEL
from audit.stats.skill import FOLDS, Outcome, skill_alone
from audit.stats.weighted import effective_rows, random_folds

ROWS = 5_000  # enough to measure a skill to within a few hundredths
LARGEST_GROUPS = 6


def proxies(
    context: Context, grouping: Grouping, inputs: list[str], bar: float, tests: int, seed: int
) -> list[tuple[str, float]] | None:
    """Inputs whose skill alone, 2·AUC − 1, reaches the bar and is beyond chance among so many tests.

    The best is first. None where fewer than two groups are large enough to tell apart.
    """
    rows = context.subject.holdout.sample(ROWS, seed)
    codes, weights = grouping.codes[rows.positions], rows.weights_or_ones
    counts = np.bincount(codes[weights > 0])
    largest = [
        group
        for group in np.argsort(-counts, kind="stable")[:LARGEST_GROUPS]
        if counts[group] >= FEWEST_JUDGED
    ]
    if len(largest) < 2:
        return None
    kept = np.isin(codes, largest) & (weights > 0)
    rows, codes, weights = rows.take(kept), np.unique(codes[kept], return_inverse=True)[1], weights[kept]
    outcome = Outcome(codes.astype(float), len(largest), weights, random_folds(rows.units, FOLDS, seed))
    # The standard deviation of 2·AUC − 1 by chance (Mann and Whitney), each entity counted once.
    sizes = np.array(
        [
            [effective_rows(weights * side, rows.clusters) for side in (codes == group, codes != group)]
            for group in range(len(largest))
        ]
    )
    by_chance = -ndtri(LEVEL / 4 / tests) * np.sqrt((1 / sizes).sum(axis=1) / 3).mean()
    skills = ((name, skill_alone(rows.frame[name], outcome)) for name in inputs)
    return sorted((found for found in skills if found[1] >= max(bar, by_chance)), key=lambda found: -found[1])
