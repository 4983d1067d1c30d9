"""Two workload indices that always agree, in a table small enough to check by hand."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from audit.demo.example import FILES, Example


def _jobs(loads: list[float], first: int) -> pd.DataFrame:
    load = pd.Series(loads)
    return pd.DataFrame({"job": load.index + first, "x1": load, "x2": load, "minutes": 3 * load})


def workload() -> Example:
    train, holdout = _jobs([0.25, 0.5, 1.5, 2.5, 2.75], first=5), _jobs([0, 1, 2, 3], first=1)
    # Any two coefficients that add up to 3 fit these jobs exactly. This team's model is 2·x1 + x2.
    model = LinearRegression(fit_intercept=False).fit(train[["x1", "x2"]], train["minutes"])
    model.coef_ = np.array([2.0, 1.0])
    spec = (FILES / "workload.yaml").read_text(encoding="utf-8")
    return Example(spec, model, {"train.csv": train, "holdout.csv": holdout})
