"""What the order of scores says about an outcome."""

import numpy as np
from scipy.optimize import isotonic_regression

from audit.arrays import Bools, Floats


def chances_from(scores: Floats, truth: Bools, weights: Floats) -> Floats:
    """For each row, the share with the outcome among rows that score alike, never falling as scores rise."""
    _, rank = np.unique(scores, return_inverse=True)
    mass = np.maximum(np.bincount(rank, weights), 1e-12 * weights.max())
    return np.asarray(isotonic_regression(np.bincount(rank, weights * truth) / mass, weights=mass).x[rank])


def auc_parts(scores: Floats, truth: Bools, weights: Floats) -> Floats | None:
    """Values whose weighted mean is the area under the ROC curve, and whose error is DeLong's.

    None where one of the two outcomes is absent.
    """
    _, rank = np.unique(scores, return_inverse=True)
    true, false = np.bincount(rank, weights * truth), np.bincount(rank, weights * ~truth)
    if not (true.any() and false.any()):
        return None
    beaten = (np.cumsum(false) - false / 2) / false.sum()
    beating = 1 - (np.cumsum(true) - true / 2) / true.sum()
    area = (true * beaten).sum() / true.sum()
    pulls = np.where(truth, (beaten[rank] - area) / true.sum(), (beating[rank] - area) / false.sum())
    return np.asarray(area + pulls * weights.sum())
