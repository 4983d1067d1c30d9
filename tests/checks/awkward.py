"""A table of every kind of column, and audits of plain functions, for the checks that probe a model."""

import numpy as np
import pandas as pd

from audit.registry import known_checks
from tests.helpers import merged, run


def only(name, spec=None, **objects):
    """An audit whose developer reads this check, beside those that always run."""
    drop = [other for other, check in known_checks().items() if other != name and not check.always]
    reader = {"name": "developer", "add": [name], "drop": drop}
    return run(merged({"audiences": [reader]}, spec or {}), **objects)


def of_function(name, function, inputs, spec=None):
    """The function's own predictions are the outcomes."""
    holdout = inputs.assign(y=function(inputs))
    spec = merged(
        {"model": {"task": "regression", "inputs": [column for column in inputs if column != "w"]}},
        spec or {},
    )
    return only(name, spec, model=function, holdout=holdout, train=False)


def normals(*names, rows=400, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=names)


def worked_rows():
    return pd.DataFrame({"x1": [0.0, 1, 2, 3], "x2": [0.0, 1, 2, 3]})


def worked_f(rows):
    return 2 * rows.x1 + rows.x2


def worked_g(rows):
    return 3 * rows.x2


def every_kind(rows=400):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "flag": rng.random(rows) < 0.4,
            "count": rng.integers(0, 200, rows),
            "small": rng.normal(size=rows).astype("float32"),
            "gappy": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
            "text": rng.choice(np.array(["$5 to $9", "<b>", "{{x}}", None]), rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), "D"),
            "constant": 7.0,
        }
    )


def uses_every_kind(rows):
    days = (pd.to_datetime(rows.day) - pd.Timestamp("2024-01-01")).dt.days
    parts = (
        2 * rows.flag,
        rows["count"] / 50,
        rows.small,
        rows.gappy.fillna(3),
        2 * (rows.text == "<b>"),
        days / 75,
    )
    return sum(part.astype(float) for part in parts)
