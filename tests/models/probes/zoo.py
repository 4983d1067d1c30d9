"""Small fitted models of every kind that has a shortcut, on tables with gaps, ties and categories."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble, linear_model, preprocessing, tree
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

NUMBERS = ["smooth", "gappy", "count", "flag"]
LEVELLED = ["colour", "shop"]


def table(seed, rows=300):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "smooth": random.normal(size=rows),
            "colour": pd.Categorical(
                random.choice(["red", "green", "blue", None], rows), ["red", "green", "blue"]
            ),
            "gappy": np.where(random.random(rows) < 0.2, np.nan, random.lognormal(size=rows)),
            "count": random.poisson(1.2, rows) - 1,
            "shop": pd.Categorical([f"s{number}" for number in random.integers(40, size=rows)]),
            "flag": random.random(rows) < 0.3,
        }
    )
    score = (
        frame.smooth * (1 + frame.flag)
        + np.log(frame.gappy.fillna(9)) * (frame["count"] == 0)
        + 2 * (frame.colour == "green")
        + frame.colour.isna()
        + frame.shop.cat.codes % 3
        + random.normal(size=rows) / 2
    ).to_numpy(float)
    rank = pd.Series(score).rank(pct=True).to_numpy()
    outcomes = {
        "value": score,
        "positive": 5 * rank,
        "two": 1 * (rank > 0.6),
        "three": (rank * 2.99).astype(int),
    }
    return frame, outcomes


def encoded(*steps, sparse=False, frames=False):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), preprocessing.StandardScaler(with_mean=False))
    levels = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=sparse)
    columns = make_column_transformer(
        (levels, LEVELLED), (numbers, NUMBERS[:3]), remainder="passthrough", sparse_threshold=float(sparse)
    )
    return make_pipeline(columns.set_output(transform="pandas" if frames else "default"), *steps)


def fit(estimator, outcome, columns=None):
    def build(frame, outcomes):
        inputs = frame if columns is None else frame[columns]
        return estimator().fit(inputs, outcomes[outcome]), inputs

    return build


def xgb(kind, outcome, **options):
    return fit(
        lambda: kind(n_estimators=6, max_depth=4, enable_categorical=True, n_jobs=1, **options), outcome
    )


def lgb(kind, outcome, **options):
    settings = {
        "n_estimators": 6,
        "min_child_samples": 5,
        "min_data_per_group": 5,
        "verbose": -1,
        "n_jobs": 1,
    }
    return fit(lambda: kind(**settings | options), outcome)


def cat(kind, outcome, levelled=False, **options):
    def build(frame, outcomes):
        inputs = (
            frame.astype(dict.fromkeys(LEVELLED, object)).fillna({"colour": "nan"})
            if levelled
            else frame[NUMBERS]
        )
        settings = {
            "iterations": 8,
            "depth": 4,
            "verbose": 0,
            "allow_writing_files": False,
            "thread_count": 1,
        }
        model = kind(**settings | options, cat_features=LEVELLED if levelled else None)
        return model.fit(inputs, outcomes[outcome]), inputs

    return build


def inner(build, attribute):
    def unwrap(frame, outcomes):
        wrapper, inputs = build(frame, outcomes)
        return attribute(wrapper), inputs

    return unwrap


def stopped_early(estimator, **options):
    def build(frame, outcomes):
        inputs, noise = frame[NUMBERS], np.random.default_rng(0).normal(size=len(frame)) * 3
        y = outcomes["value"] + noise
        return estimator().fit(inputs[:150], y[:150], eval_set=[(inputs[150:], y[150:])], **options), inputs

    return build


def histogram(kind, outcome, **options):
    return fit(lambda: kind(max_iter=6, min_samples_leaf=5, **options), outcome)


def boosting(kind, outcome, **options):
    return fit(lambda: encoded(kind(n_estimators=8, random_state=0, **options)), outcome)


def forest(kind, outcome):
    return fit(lambda: kind(n_estimators=4, random_state=0), outcome, NUMBERS)


def family(regressor, classifier, **options):
    return lambda classifies, depth: (classifier if classifies else regressor)(
        max_depth=depth, **options, random_state=0
    )


FAMILIES = {
    "tree": family(tree.DecisionTreeRegressor, tree.DecisionTreeClassifier),
    "forest": family(ensemble.RandomForestRegressor, ensemble.RandomForestClassifier, n_estimators=3),
    "extra trees": family(ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier, n_estimators=3),
    "boosting": family(
        ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier, n_estimators=3
    ),
    "histogram": family(
        ensemble.HistGradientBoostingRegressor,
        ensemble.HistGradientBoostingClassifier,
        max_iter=3,
        min_samples_leaf=3,
    ),
    "xgboost": family(
        xgboost.XGBRegressor, xgboost.XGBClassifier, n_estimators=3, enable_categorical=True, n_jobs=1
    ),
    "lightgbm": family(
        lightgbm.LGBMRegressor,
        lightgbm.LGBMClassifier,
        n_estimators=3,
        min_child_samples=3,
        min_data_per_group=3,
        verbose=-1,
        n_jobs=1,
    ),
    "catboost": family(
        catboost.CatBoostRegressor,
        catboost.CatBoostClassifier,
        iterations=3,
        max_ctr_complexity=1,
        verbose=0,
        allow_writing_files=False,
        thread_count=1,
    ),
}
TREES = {
    "tree": fit(lambda: tree.DecisionTreeRegressor(random_state=0), "value", NUMBERS),
    "tree without a split": fit(lambda: tree.DecisionTreeRegressor(min_samples_split=999), "value", NUMBERS),
    "forest, two classes": forest(ensemble.RandomForestClassifier, "two"),
    "extra trees, three classes": forest(ensemble.ExtraTreesClassifier, "three"),
    "forest after sparse one-hot": fit(
        lambda: encoded(ensemble.RandomForestRegressor(3, random_state=0), sparse=True), "value"
    ),
    "boosting stopped early": boosting(
        ensemble.GradientBoostingRegressor, "value", n_iter_no_change=1, tol=0.4
    ),
    "boosting, exponential loss": boosting(ensemble.GradientBoostingClassifier, "two", loss="exponential"),
    "boosting, three classes": boosting(ensemble.GradientBoostingClassifier, "three"),
    "histogram, two classes": histogram(ensemble.HistGradientBoostingClassifier, "two"),
    "histogram, three classes": histogram(ensemble.HistGradientBoostingClassifier, "three"),
    "histogram, poisson": histogram(ensemble.HistGradientBoostingRegressor, "positive", loss="poisson"),
    "search over a pipeline of frames": fit(
        lambda: GridSearchCV(
            encoded(ensemble.HistGradientBoostingRegressor(max_iter=4), frames=True), {}, cv=2
        ),
        "value",
    ),
    "xgboost": xgb(xgboost.XGBRegressor, "value"),
    "xgboost, zero is missing": xgb(xgboost.XGBClassifier, "two", missing=0),
    "xgboost, three classes": xgb(xgboost.XGBClassifier, "three"),
    "xgboost, dart": xgb(
        xgboost.XGBRegressor, "positive", booster="dart", rate_drop=0.5, objective="reg:gamma"
    ),
    "xgboost, pruned": fit(
        lambda: xgboost.XGBRegressor(n_estimators=4, tree_method="exact", gamma=5, n_jobs=1), "value", NUMBERS
    ),
    "xgboost booster": inner(xgb(xgboost.XGBClassifier, "two"), lambda model: model.get_booster()),
    "xgboost after sparse one-hot": fit(
        lambda: encoded(xgboost.XGBRegressor(n_estimators=6, n_jobs=1), sparse=True), "value"
    ),
    "xgboost stopped early": stopped_early(
        lambda: xgboost.XGBRegressor(early_stopping_rounds=3, n_jobs=1), verbose=False
    ),
    "lightgbm": lgb(lightgbm.LGBMRegressor, "value"),
    "lightgbm, zero is missing": lgb(lightgbm.LGBMClassifier, "two", zero_as_missing=True, sigmoid=0.7),
    "lightgbm without gaps": lgb(lightgbm.LGBMRegressor, "positive", use_missing=False, objective="tweedie"),
    "lightgbm booster": inner(lgb(lightgbm.LGBMClassifier, "three"), lambda model: model.booster_),
    "lightgbm stopped early": stopped_early(
        lambda: lightgbm.LGBMRegressor(early_stopping_round=2, learning_rate=0.5, verbose=-1, n_jobs=1)
    ),
    "catboost": cat(catboost.CatBoostRegressor, "value", nan_mode="Max"),
    "catboost, three classes": cat(catboost.CatBoostClassifier, "three"),
    "catboost, uneven trees": cat(catboost.CatBoostClassifier, "two", grow_policy="Lossguide"),
    "catboost, categories": cat(
        catboost.CatBoostClassifier, "two", levelled=True, max_ctr_complexity=1, one_hot_max_size=5
    ),
}
LINEAR = {
    "ridge": fit(lambda: encoded(linear_model.Ridge(), sparse=True), "value"),
    "least squares alone": fit(linear_model.LinearRegression, "value", ["smooth", "count", "flag"]),
    "poisson": fit(lambda: encoded(linear_model.PoissonRegressor(), frames=True), "positive"),
    "logistic": fit(lambda: encoded(linear_model.LogisticRegression()), "two"),
    "logistic, three classes": fit(lambda: encoded(linear_model.LogisticRegression(), sparse=True), "three"),
    "descent, three classes": fit(
        lambda: encoded(linear_model.SGDClassifier("log_loss", alpha=0.1, random_state=0)), "three"
    ),
    "scores without probabilities": fit(lambda: encoded(LinearSVC()), "two"),
}
PIPELINES = {
    "net": fit(lambda: encoded(MLPClassifier((5,), tol=9, random_state=0), sparse=True), "three"),
    "net on frames": fit(
        lambda: encoded(MLPRegressor(hidden_layer_sizes=(5,), tol=9, random_state=0), frames=True), "value"
    ),
    "components, then linear": fit(lambda: encoded(PCA(3), linear_model.LogisticRegression()), "two"),
}
REFUSED = {
    "linear models": lgb(lightgbm.LGBMRegressor, "value", linear_tree=True),
    "did not reproduce": lgb(lightgbm.LGBMRegressor, "positive", reg_sqrt=True),
    "combinations of categories": cat(
        catboost.CatBoostRegressor, "value", levelled=True, iterations=20, max_ctr_complexity=2
    ),
}
