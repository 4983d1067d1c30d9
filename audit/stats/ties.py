"""Find the columns that are tied to each other, and how rare each mix of their values is."""

import numpy as np
from scipy.special import chdtri, ndtri, xlogy

from audit.arrays import Floats, Ints
from audit.stats.bins import Bins

PARTNERS = 3  # ties kept for each column
COARSE = 9  # bins a column in the search for ties
SEARCH_CELLS = 40_000_000  # rows times columns squared
FALSE_TIES = 0.01  # the chance of finding any among independent columns
WIDTHS = (0.01, 0.8, 1.8, 4.0, 9.0)  # of the smoothing kernels, in bins
MIXING_STEPS = 15


def tied_pairs(codes: Ints, bins: list[Bins]) -> list[tuple[int, int]]:
    """Each column with the partners that tell most about it, by a G-test that sees ties of any shape.

    `codes` is (columns, rows), with the rows in random order.
    """
    count = len(bins)
    rows = min(codes.shape[1], max(300, SEARCH_CELLS // count**2))
    coarse = np.array([_coarse(own[:rows], cut) for own, cut in zip(codes, bins, strict=True)])
    margins = np.array([np.bincount(own, minlength=COARSE) for own in coarse])
    spread, free = xlogy(margins, margins).sum(axis=1), np.count_nonzero(margins, axis=1) - 1
    shifted = coarse + COARSE**2 * np.arange(count)[:, None]
    terms, information = xlogy(np.arange(rows + 1), np.arange(rows + 1)), np.zeros((count, count))
    for first in range(count - 1):
        cells = np.bincount((shifted[first + 1 :] + COARSE * coarse[first]).ravel(), None, count * COARSE**2)
        joint = terms[cells.reshape(count, -1)[first + 1 :]].sum(axis=1)
        information[first, first + 1 :] = 2 * (joint - spread[first] - spread[first + 1 :] + terms[rows])
    degrees = np.outer(free, free)
    bars = chdtri(np.maximum(np.arange(COARSE**2), 1), FALSE_TIES / max(count * (count - 1) / 2, 1))
    excess = information + information.T - bars[degrees]
    if count > 1 and rows < 10 * COARSE:  # too few rows for the test, so every tie is given a hearing
        excess = information + information.T
    best = np.argsort(-excess, axis=1, kind="stable")[:, :PARTNERS].tolist()
    return sorted({(min(a, b), max(a, b)) for a in range(count) for b in best[a] if excess[a, b] > 1e-9})


def _coarse(codes: Ints, bins: Bins) -> Ints:
    ranges = COARSE - 1
    merged = codes * ranges // bins.ordered if bins.ordered > ranges else codes % ranges
    return np.where(codes == bins.gap, ranges, np.minimum(merged, ranges - 1))


def linear_ties(standard: Floats) -> tuple[Ints, Floats]:
    """The columns that several others predict far better than any one does, such as a total and its parts.

    Gives their positions in the (columns, rows) array, and the (ties, columns) weights that predict them.
    """
    count, rows = standard.shape
    if count < 3 or rows < 5 * count:
        return np.empty(0, np.intp), np.empty((0, count))
    products = standard @ standard.T / rows
    precision = np.linalg.inv(products + 1e-6 * np.eye(count))
    left = rows / (rows - count) / precision.diagonal()
    left_by_one = 1 - ((products - np.diag(products.diagonal())) ** 2).max(axis=1)
    tied = np.flatnonzero((left < 0.5 * left_by_one) & (products.diagonal() > 0))
    return tied, (np.eye(count) - precision / precision.diagonal()[:, None])[tied]


def rarity(first: Ints, second: Ints, bins: tuple[Bins, Bins], weights: Floats, leave_out: bool) -> Floats:
    """For each pair of bins: the log of how many times rarer it is than if the columns were unrelated.

    The counts are smoothed by the mix of kernels that best predicts each row from the others. `leave_out`
    takes one row out of every cell, so that a row which was counted does not vouch for itself.
    """
    shape = bins[0].count, bins[1].count
    cells = first * shape[1] + second
    mass = np.bincount(cells, weights / weights.mean(), shape[0] * shape[1]).reshape(shape)
    own = mass / np.maximum(np.bincount(cells, minlength=mass.size).reshape(shape), 1)
    left, right = _kernels(bins[0]), _kernels(bins[1])
    expected = (left @ mass.sum(axis=1))[:, :, None] * (right @ mass.sum(axis=0))[:, None, :] / mass.sum()
    seen = np.maximum(left @ mass @ right - leave_out * own, 0)
    ratios = np.divide(seen, expected, out=np.ones_like(seen), where=expected > 1e-9)
    ratios = np.concatenate([ratios, np.ones((1, *shape))])
    at_rows, shares = ratios[:, mass > 0], mass[mass > 0] / mass.sum()
    mix = np.full(len(ratios), 1 / len(ratios))
    for _ in range(MIXING_STEPS):
        mix = np.maximum(mix * (at_rows @ (shares / (mix @ at_rows))), 0.1 / len(first))
    return np.asarray(-np.log(np.tensordot(mix, ratios, 1)))


def _kernels(bins: Bins) -> Floats:
    """(widths, bins, bins). Levels and gaps have no neighbours."""
    kernels = np.tile(np.eye(bins.count), (len(WIDTHS), 1, 1))
    # On normal scores, since a tie is tighter in ranks near the ends. Central bins are about 1 apart.
    steps = ndtri((np.arange(bins.ordered) + 0.5) / max(bins.ordered, 1)) * 0.4 * bins.ordered
    apart = (steps[:, None] - steps) / np.array(WIDTHS)[:, None, None]
    kernels[:, : bins.ordered, : bins.ordered] = np.exp(-np.minimum(apart**2 / 2, 100))
    return kernels
