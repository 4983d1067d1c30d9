"""Draw rows in proportion to their weights."""

import numpy as np

from audit.arrays import Floats, Ints


def systematic_sample(weights: Floats, size: int, random: np.random.Generator) -> Ints:
    """Positions of `size` rows, each drawn its expected number of times, rounded up or down at random."""
    order = random.permutation(np.flatnonzero(weights))
    edges = weights[order].cumsum()
    points = (np.arange(size) + random.random()) / size * edges[-1]
    drawn: Ints = order[np.searchsorted(edges[:-1], points, side="right")]
    return drawn
