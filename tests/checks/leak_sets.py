"""Public sets with known answers, audited with histogram boosting and no declared timing."""

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import audit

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


def read_set(folder, name):
    file, options, target, dropped, _ = SETS[name]
    return pd.read_csv(folder / file, **options).drop(columns=dropped).rename(columns={target: "y"})


def audit_boosted(frame, seed, rounds=100):
    train, holdout = train_test_split(frame, test_size=0.25, random_state=seed)
    kind = HistGradientBoostingRegressor if frame.y.nunique() > 10 else HistGradientBoostingClassifier
    encode = make_column_transformer(
        ("passthrough", make_column_selector(dtype_include="number")),
        remainder=OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    )
    model = make_pipeline(encode, kind(max_iter=rounds, random_state=seed))
    model.fit(train.drop(columns="y"), train.y)
    spec = {"data": {"target": "y"}, "audiences": [{"name": "core", "like": "manager"}]}
    return audit.run(spec, model=model, holdout=holdout, train=train, jobs=1)


def suspected(result):
    check = result.checks["leakage"]
    assert check.ran, check.reason
    return {name for f in check.findings if f.code == "leak-suspected" for name in f.features}
