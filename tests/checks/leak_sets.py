"""Sets with known answers, audited with histogram boosting and no declared timing.

`python -m tests.checks.leak_sets FOLDER [SEEDS]` prints the rates of docs/checks/leakage.md.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

import audit
from audit.registry import known_checks
from tests.checks.planted import CLEAN, LEAKY, START

# name: file, how to read it, target, columns to leave out, the leak
SETS = {
    "bank": ("bank-additional.csv", {"sep": ";"}, "y", [], {"duration"}),
    "titanic": ("titanic3.csv", {}, "survived", ["name", "ticket"], {"boat"}),
    "bike": ("bike-hour.csv.gz", {}, "cnt", ["dteday"], {"casual", "registered"}),
    "ai4i": ("ai4i2020.csv", {}, "Machine failure", ["Product ID"], {"TWF", "HDF", "PWF", "OSF"}),
    "telco": ("Telco-Customer-Churn.csv", {"na_values": " "}, "Churn", ["customerID"], set()),
    "adult": ("adult.csv.gz", {"na_values": "?"}, "income", [], set()),
    "california": ("california-housing.csv.gz", {}, "median_house_value", [], set()),
    "penguins": ("penguins.csv", {}, "species", [], set()),
    "taiwan": ("taiwan-default.csv", {"header": 1}, "DEFAULT", ["ID"], set()),
}


def core_spec():
    """Only the checks that always run."""
    others = [
        name for name, check in known_checks().items() if "manager" in check.audiences and not check.always
    ]
    return {"data": {"target": "y"}, "audiences": [{"name": "core", "like": "manager", "drop": others}]}


def read_set(folder, name):
    file, options, target, dropped, _ = SETS[name]
    return pd.read_csv(folder / file, **options).drop(columns=dropped).rename(columns={target: "y"})


def days(dates):
    return (dates - START) / pd.Timedelta(days=1)


def audit_boosted(frame, seed, rounds=100, with_train=True, **options):
    train, holdout = train_test_split(frame, test_size=0.25, random_state=seed)
    kind = HistGradientBoostingRegressor if frame.y.nunique() > 10 else HistGradientBoostingClassifier
    encode = make_column_transformer(
        ("passthrough", make_column_selector(dtype_include="number")),
        *((FunctionTransformer(days), [name]) for name in frame.select_dtypes("datetime")),
        remainder=OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    )
    model = make_pipeline(encode, kind(max_iter=rounds, random_state=seed))
    model.fit(train.drop(columns="y"), train.y)
    spec = core_spec() | {"checks": {"leakage": options}}
    return audit.run(spec, model=model, holdout=holdout, train=train if with_train else None, jobs=1)


def suspected(result):
    check = result.checks["leakage"]
    assert check.ran, check.reason
    return {name for f in check.findings if f.code == "leak-suspected" for name in f.features}


def print_rates(folder, seeds):
    public = {name: lambda rng, name=name: (read_set(folder, name), SETS[name][-1]) for name in SETS}
    for name, make in (public | LEAKY | CLEAN).items():
        raised = named = 0
        for seed in range(seeds):
            frame, leaks = make(np.random.default_rng(seed))
            found = suspected(audit_boosted(frame, seed))
            raised, named = raised + bool(found), named + bool(leaks and leaks <= found)
        print(
            f"{name}: raised in {raised} of {seeds}" + f", whole leak named in {named}" * bool(leaks),
            flush=True,
        )


if __name__ == "__main__":
    print_rates(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5)
