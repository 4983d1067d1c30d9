"""What both kernels of exact Shapley values work on."""

from typing import NamedTuple

from audit.arrays import Floats, Ints
from audit.models.trees.ensemble import Codes


class Job(NamedTuple):
    leaves: Floats  # (leaves,) of the one raw score
    codes: Codes  # (features, the background rows and then the cases)
    weights: Floats  # the background's, all above zero
    players: Ints  # each feature's
    shares: Floats
    values: Floats  # (players, cases), to which a kernel adds
