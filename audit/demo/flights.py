"""Arrival delays of real flights, from a model that may use a value known only after landing."""

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import threadpool_limits

from audit.demo.example import FILES, Example

CATEGORIES = ["carrier", "origin", "dest", "weekday"]
NUMBERS = ["dep_delay", "distance", "hour", "month"]
LEAK = "air_time"


def flights(leak: bool) -> Example:
    train, holdout = train_test_split(pd.read_csv(FILES / "flights.csv.gz"), test_size=1 / 3, random_state=0)
    encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=150, sparse_output=False)
    model = make_pipeline(
        make_column_transformer((encoder, CATEGORIES), remainder="passthrough"),
        HistGradientBoostingRegressor(max_iter=150, max_depth=5, early_stopping=False, random_state=0),
    )
    with threadpool_limits(1, "openmp"):  # on so few rows, threads cost more than they save
        model.fit(train[CATEGORIES + NUMBERS + [LEAK] * leak], train["arr_delay"])
    lines = (FILES / "flights.yaml").read_text(encoding="utf-8").splitlines(keepends=True)
    spec = "".join(line for line in lines if leak or LEAK not in line)
    return Example(spec, model, {"train.csv": train.sort_index(), "holdout.csv": holdout.sort_index()})
