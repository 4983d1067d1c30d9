"""Tree ensembles in one array format: a reader for each library, and compiled kernels.

Only the `kernels` package imports numba.
"""

from importlib import import_module
from typing import Any

from audit.models.trees.ensemble import Ensemble

_READERS = {"sklearn": "scikit", "xgboost": "xgb", "lightgbm": "lgb", "catboost": "cat"}


def read_trees(estimator: Any) -> Ensemble | None:
    """The estimator's trees, or None if it is not made of any. Raises `Refused` if they cannot be read."""
    reader = _READERS.get(type(estimator).__module__.partition(".")[0])
    ensemble: Ensemble | None = import_module(f"{__name__}.{reader}").read(estimator) if reader else None
    return ensemble
