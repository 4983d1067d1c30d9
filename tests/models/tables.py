"""One small table with every kind of column, and models of it."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

_random = np.random.default_rng(0)
ROWS = 160
MIXED = pd.DataFrame(
    {
        "floor area": _random.normal(size=ROWS),
        "city": pd.Series(_random.choice(["Oslo", "NA", "Bern"], ROWS)).mask(_random.random(ROWS) < 0.1),
        "age": np.where(_random.random(ROWS) < 0.15, np.nan, _random.integers(0, 4, ROWS)),
        "zone": _random.choice([30, 10, 20], ROWS),
        "lift": _random.random(ROWS) < 0.5,
    }
)
NUMBERS = MIXED[["floor area", "age", "zone"]].fillna(0) / [1, 1, 10]
CODED = MIXED.astype(
    {"city": pd.CategoricalDtype(["Oslo", "Bern", "NA"]), "zone": pd.CategoricalDtype([30, 10, 20])}
)
VALUE = (
    MIXED["floor area"]
    + 2 * (MIXED.city == "Oslo")
    - 2 * (MIXED.zone == 20)
    + MIXED.age.fillna(2) / 2
    + MIXED.lift
    + _random.normal(size=ROWS) / 3
).to_numpy()
AMOUNT = np.exp(VALUE / 3)
BINARY = (np.median(VALUE) < VALUE).astype(int)
THREE = np.digitize(VALUE, np.quantile(VALUE, [1 / 3, 2 / 3]))
WEIGHTS = _random.uniform(0.1, 5, ROWS)


def encoded(last):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    levels = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    columns = [("numbers", numbers, ["floor area", "age"]), ("levels", levels, ["city", "zone"])]
    return make_pipeline(ColumnTransformer(columns, remainder="passthrough"), last)


def disguised(frame):
    """The same rows with other column and level orders, and a column more."""
    other = {
        "city": pd.CategoricalDtype(["NA", "unused", "Bern", "Oslo"]),
        "zone": pd.CategoricalDtype([20, 30, 10]),
    }
    plain = frame.astype({"city": "str", "zone": int})
    return plain.astype(other).iloc[:, ::-1].assign(extra="x")


def both(probability):
    return np.column_stack([1 - probability, probability])


def kinds(model):
    return {column.name: (column.kind, column.levels) for column in model.inputs}
