"""Simulated subscribers. Keen ones install the app and stay, so the app predicts well and does nothing."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from audit.demo.example import FILES, Example

INPUTS = ["app", "months", "fee", "tickets"]


def _subscribers(rng: np.random.Generator, rows: int, first: int, randomized: bool = False) -> pd.DataFrame:
    keen = rng.normal(size=rows)  # never recorded
    months, fee, tickets = rng.integers(1, 61, rows), rng.integers(15, 61, rows), rng.poisson(1, rows)
    app = rng.random(rows) < (0.5 if randomized else expit(4 * keen))
    risk = expit(-1.5 - 1.5 * keen - 0.02 * (months - 30) + 0.02 * (fee - 37) + 0.3 * (tickets - 1))
    columns = dict(zip(INPUTS, (app.astype(int), months, fee, tickets), strict=True))
    cancelled = np.where(rng.random(rows) < risk, "yes", "no")
    return pd.DataFrame({"subscriber": first + np.arange(rows), **columns, "cancelled": cancelled})


def trial() -> Example:
    rng = np.random.default_rng(0)
    tables = {
        "train.csv": _subscribers(rng, 6_000, first=10_001),
        "holdout.csv": _subscribers(rng, 3_000, first=20_001),
        "trial.csv": _subscribers(rng, 12_000, first=30_001, randomized=True),
    }
    train = tables["train.csv"]
    model = LogisticRegression(solver="newton-cholesky").fit(train[INPUTS], train["cancelled"])
    return Example((FILES / "trial.yaml").read_text(encoding="utf-8"), model, tables)
