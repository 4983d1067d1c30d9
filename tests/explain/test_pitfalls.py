"""Inputs that break other tools, through the three public functions."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from audit.explain import partial_dependence, permutation_importance, shap_values
from audit.models.probes import choice
from audit.parallel import workers
from tests.explain.oracles import brute_force_shapley
from tests.models.probes import zoo

NAMES = ["$5 to $9", "<b>", "{{x}}", "年齢"]


@pytest.fixture(autouse=True)
def kernels_on_small_jobs(monkeypatch):
    monkeypatch.setattr(choice, "WORTH_KERNELS", 0)


def sample(rows=600):
    values = np.random.default_rng(0).normal(size=(rows, 4))
    values.flags.writeable = False
    return pd.DataFrame(values, columns=NAMES, copy=False), values @ [3, 2, 1, 0]


def everything(model, rows, y, name):
    found = shap_values(model, rows, rows[:101])
    curve = partial_dependence(model, rows, name, points=40)
    return [permutation_importance(model, rows, y).high, found.values, found.base_value, curve.individual]


@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingRegressor(max_iter=20),
        make_pipeline(StandardScaler(copy=False), Ridge(copy_X=False)),
    ],
    ids=["trees", "steps that write to their inputs"],
)
def test_order_extra_columns_read_only_frames_and_workers_change_nothing(model):
    frame, y = sample()
    model.fit(frame.copy(), y)
    with workers(1):
        alone = everything(model, frame, y, "<b>")
    with workers(3):
        together = everything(model, frame.assign(extra="text").iloc[:, ::-1], y, "<b>")
    for first, second in zip(alone, together, strict=True):
        np.testing.assert_array_equal(first, second)
    assert list(alone[0].index) == list(together[1]) == NAMES
    assert alone[2] == pytest.approx(model.predict(frame[:101].copy()).mean())
    assert frame.equals(sample()[0])


@pytest.mark.parametrize("name", ["histogram, two classes", "xgboost", "lightgbm"])
def test_a_table_with_fewer_levels_is_read_by_the_training_levels(name):
    model, frame = zoo.TREES[name](*zoo.table(0))
    rows = frame[frame.colour == "blue"].assign(shop=frame.shop.where(frame.shop.isin(["s7", "s9"]), "s30"))
    fewer = rows.astype({"colour": str, "shop": str}).astype({"colour": "category", "shop": "category"})
    found = shap_values(model, fewer, frame[:50])
    wanted = model.predict_proba(rows)[:, 1] if hasattr(model, "classes_") else model.predict(rows)
    assert found.path.name == "trees"
    np.testing.assert_allclose(found.base_value + found.values.sum(axis=1), wanted, atol=1e-5)


def test_trees_that_predict_near_2e10():
    frame, y = sample()
    frame = frame.set_axis(list("abcd"), axis=1)
    model = lightgbm.LGBMRegressor(n_estimators=5, verbose=-1, n_jobs=1).fit(frame, 2e10 + 1e6 * y)
    found = shap_values(model, frame, frame[:9])
    assert found.path.name == "trees"
    wanted = brute_force_shapley(model.predict, frame[:2], frame[:9])
    np.testing.assert_allclose(found.values[:2], wanted, rtol=0, atol=1e-3)


@pytest.mark.parametrize("label", ["0", "2", "10"])
def test_labels_that_look_like_numbers_keep_the_order_of_the_model(label):
    frame, y = sample()
    labels = (y.argsort().argsort() // 50).astype(str)
    model = RandomForestClassifier(3, random_state=0).fit(frame, labels)
    chances = model.predict_proba(frame)[:, list(model.classes_).index(label)]
    found = shap_values(model, frame, frame[:20], target=label)
    np.testing.assert_allclose(found.base_value + found.values.sum(axis=1), chances, atol=1e-12)
    curve = partial_dependence(model, frame, "<b>", frame["<b>"][:40], target=label)
    np.testing.assert_allclose(curve.individual.diagonal(), chances[:40], atol=1e-12)


def test_a_search_at_the_end_of_a_pipeline_is_explained_as_it_predicts():
    frame, y = sample()
    search = GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}, cv=2)
    model = make_pipeline(StandardScaler(), search).fit(frame, np.where(y > 0, "approved", "refused"))
    found = shap_values(model, frame[:30], frame[-101:], target="approved")
    wanted = brute_force_shapley(lambda rows: model.predict_proba(rows)[:, 0], frame[:2], frame[-101:])
    assert found.path.name == "linear"
    np.testing.assert_allclose(found.values[:2], wanted, atol=1e-12)


def test_a_classifier_without_probabilities_is_explained_on_what_it_has(monkeypatch):
    frame, y = sample()
    for method in ("predict_proba", "decision_function"):
        monkeypatch.setattr(NearestCentroid, method, property(), raising=False)
    scored, labelled = LinearSVC().fit(frame, y > 0), NearestCentroid().fit(frame, y > 0)
    for model, predict in ((scored, scored.decision_function), (labelled, labelled.predict)):
        wanted = brute_force_shapley(predict, frame[:2], frame[-9:])
        np.testing.assert_allclose(shap_values(model, frame[:2], frame[-9:]).values, wanted, atol=1e-12)
        found = permutation_importance(model, frame, y > 0)
        assert (found.loss, found.base_loss) == ("error_rate", pytest.approx(1 - model.score(frame, y > 0)))


@pytest.mark.parametrize(
    ("third", "slope_of_second", "permutation", "shapley"),
    [
        ((0, 1), 1, [1, 1], [1, 1]),
        ((0, 2), 1, [1, 4], [1, 2]),
        ((1, 1), 0, [0, 2], [0.1, 1.4]),
        ((1, 1), 1, [1.1, 2], [1, 1.4]),
    ],
    ids=["symmetry", "twice the spread", "a cause that scores nothing", "equal slopes"],
)
def test_simulated_importances_as_multiples_of_the_first(third, slope_of_second, permutation, shapley):
    x1, x2, u, e = np.random.default_rng(0).normal(size=(4, 8000))
    frame = pd.DataFrame({"x1": x1, "x2": x2, "x3": third[0] * x2 + third[1] * u})
    y = x1 + slope_of_second * x2 + frame.x3 + e
    model = GradientBoostingRegressor(n_estimators=200, random_state=0).fit(frame[:4000], y[:4000])
    losses = permutation_importance(model, frame[4000:], y[4000:]).mean
    sizes = shap_values(model, frame[4000:], frame[:1000]).values.abs().mean()
    for found, wanted in ((losses, permutation), (sizes, shapley)):
        assert (found[1:] / found["x1"]).tolist() == pytest.approx(wanted, rel=0.2, abs=0.15)
