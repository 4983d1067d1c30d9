"""The seeded tables and models that the rows share. Each model is explained on rows that it has not seen."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.harness import Size

ROWS = 20_000
Subject = tuple[Any, pd.DataFrame, np.ndarray]  # a fitted model, held-out rows, their outcomes


def table(size: Size, columns: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Training rows, then as many held-out ones. Every column matters, each less than the one before."""
    random, rows = np.random.default_rng(0), 2 * size.of(ROWS)
    values = random.normal(size=(rows, columns))
    if size.skewed:
        values[:, 0::3] = np.exp(values[:, 0::3]).round(1)
        values[:, 1::3] = np.maximum(values[:, 1::3] * 3, 0).round()
        flags = values[:, 2::3].shape[1]
        values[:, 2::3] = random.geometric(0.3, size=(rows, 1)).clip(max=flags) == np.arange(1, flags + 1)
    x = (values - values.mean(axis=0)) / values.std(axis=0)
    y = x @ np.arange(1, columns + 1) ** -0.7 + x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) * x[:, 3]
    return pd.DataFrame(values.astype(np.float32)).add_prefix("x"), y + random.normal(size=rows) / 2


def fitted(model: Any, frame: pd.DataFrame, y: np.ndarray, *, named: bool = False) -> Subject:
    """Fitted on an array unless it needs names, since the peers are faster on arrays."""
    half = len(frame) // 2
    model.fit(frame[:half] if named else frame[:half].to_numpy(), y[:half])
    return model, frame[half:].reset_index(drop=True), y[half:]


def boosting(kind: type, size: Size) -> Any:
    return kind(n_estimators=size.of(300), max_depth=6, learning_rate=0.1)


@cache
def boosted(size: Size) -> Subject:
    return fitted(boosting(xgboost.XGBRegressor, size), *table(size, 30))


@cache
def forest(size: Size) -> Subject:
    return fitted(
        RandomForestRegressor(size.of(100), max_features=1 / 3, n_jobs=-1, random_state=0), *table(size, 30)
    )


def one_hot_pipeline(size: Size, last: Any) -> Subject:
    """Six columns of numbers and eight of text, with 2 to 40 levels."""
    frame, y = table(size, 6)
    frame, numbers, random = frame.astype(float), list(frame), np.random.default_rng(1)
    for index, levels in enumerate((2, 3, 5, 6, 8, 12, 20, 40)):
        chances = 1 / np.arange(1, levels + 1) ** size.skewed
        codes = random.choice(levels, len(frame), p=chances / chances.sum())
        frame[f"c{index}"] = [f"level {code}" for code in codes]
        y = y + random.normal(size=levels)[codes] / 2
    encoder = make_column_transformer(
        (StandardScaler(), numbers), remainder=OneHotEncoder(handle_unknown="ignore")
    )
    return fitted(make_pipeline(encoder, last), frame, 1 * (y > np.median(y)), named=True)


def with_threads(model: Any, threads: int) -> Any:
    """The model, set to predict on that many threads if it can."""
    return model.set_params(n_jobs=threads) if "n_jobs" in model.get_params(deep=False) else model
