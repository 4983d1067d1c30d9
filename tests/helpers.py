"""Small tables, models and audits for tests."""

import numpy as np
import pandas as pd
import skops.io
import yaml
from click.testing import CliRunner
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import audit
from audit.cli import main


def table(rows=600, seed=0, task="regression"):
    """y depends on a, b and colour, and not on noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "noise"])
    frame["colour"] = rng.choice(["red", "green", "blue"], rows)
    y = frame.a + 0.8 * frame.b + 1.5 * (frame.colour == "red") + rng.normal(size=rows)
    if task == "binary":
        y = np.where(y > 0.5, "yes", "no")
    elif task == "multiclass":
        y = np.select([y < -0.3, y < 1.2], ["low", "mid"], "high")
    return frame.assign(y=y)


def fitted(train, estimator=None, drop=()):
    """A one-hot pipeline that predicts y from the other columns."""
    if estimator is None:
        numeric = pd.api.types.is_float_dtype(train.y)
        estimator = LinearRegression() if numeric else LogisticRegression()
    encode = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(encode, estimator).fit(train.drop(columns=["y", *drop]), train.y)


def merged(base, extra):
    both = {key: merged(base[key], extra[key]) for key in base.keys() & extra if isinstance(base[key], dict)}
    return base | extra | both


def run(spec=None, task="regression", *, model=None, holdout=None, train=None, current=None, jobs=1):
    """Audit live objects, by default a sound model. `train=False` leaves the training table out."""
    spec = merged({"data": {"target": "y", "available": "before"}, "audiences": ["developer"]}, spec or {})
    fit_on = train if isinstance(train, pd.DataFrame) else table(seed=1, task=task)
    return audit.run(
        spec,
        model=fitted(fit_on) if model is None and "scores" not in spec.get("model", {}) else model,
        holdout=table(seed=2, task=task) if holdout is None else holdout,
        train=None if train is False else fit_on,
        current=current,
        jobs=jobs,
    )


def project(folder, spec=None, task="regression", *, model=None, holdout=None, train=None):
    """Save a model, its tables and a spec, by default sound ones. Gives the spec's path."""
    folder.mkdir(parents=True, exist_ok=True)
    train = table(300, 1, task) if train is None else train
    train.to_csv(folder / "train.csv", index=False)
    (table(300, 2, task) if holdout is None else holdout).to_csv(folder / "holdout.csv", index=False)
    skops.io.dump(fitted(train) if model is None else model, folder / "model.skops")
    data = {"holdout": "holdout.csv", "train": "train.csv", "target": "y", "available": "before"}
    keys = merged({"model": {"path": "model.skops"}, "data": data, "audiences": ["manager"]}, spec or {})
    return write_yaml(folder / "audit.yaml", keys)


def write_yaml(path, keys):
    path.write_text(yaml.safe_dump(keys, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return path


def cli(*arguments):
    """Run a command in this process. `text` is its output, with the line breaks undone."""
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    result.text = " ".join(result.output.split())
    return result


def codes(check):
    """The severity of each of a check's findings, by code."""
    assert check.ran, check.reason
    return {finding.code: finding.severity for finding in check.findings}
