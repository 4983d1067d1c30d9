"""Audits that run only the checks under test."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression

from audit.registry import known_checks
from tests.checks.leak_sets import read_set
from tests.helpers import fitted, merged, run


def only(name, options=None, spec=None, task="regression", **inputs):
    """The result of one check, beside those that it needs and those that always run."""
    others = [other for other, check in known_checks().items() if not check.always and other != name]
    base = {
        "audiences": [{"name": "developer", "drop": others}],
        "checks": {name: options or {}, "leakage": {"refits": 0}},
    }
    return run(merged(base, spec or {}), task, **inputs).checks[name]


def twins(slopes=(2.0, 1.0), unit=1):
    """The four jobs whose two indices agree, and a model with these slopes."""

    def jobs(loads):
        return pd.DataFrame({"x1": unit * np.array(loads), "x2": loads, "y": 3 * np.array(loads)})

    train = jobs([0.25, 0.5, 1.5, 2.5, 2.75])
    model = LinearRegression(fit_intercept=False).fit(train[["x1", "x2"]], train.y)
    model.coef_ = np.array(slopes) / [unit, 1]
    return {"model": model, "train": train, "holdout": jobs([0.0, 1.0, 2.0, 3.0])}


def split(frame, estimator=None):
    train, holdout = frame[: len(frame) // 2], frame[len(frame) // 2 :]
    return {"model": fitted(train, estimator), "train": train, "holdout": holdout}


def public(folder, name):
    frame = read_set(folder, name)
    kind = HistGradientBoostingRegressor if frame.y.nunique() > 10 else HistGradientBoostingClassifier
    return split(frame.sample(min(len(frame), 6000), random_state=0), kind(max_iter=30, max_depth=4))


def normals(rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


REVERSED = {"checks": {"permutation": {"order": "reversed"}}}
