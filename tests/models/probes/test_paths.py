"""Every implementation of the primitive answers as the model itself does."""

import subprocess
import sys
from copy import copy
from functools import cache

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR

from audit.explain.shapley_marginal import values_from_worth
from audit.models import as_model
from audit.models.probes import choice, probe, stack
from tests.explain.oracles import brute_force_shapley
from tests.models.probes import zoo

PATHS = {"trees": zoo.TREES, "linear": zoo.LINEAR, "pipeline": zoo.PIPELINES}
CASES = [pytest.param(path, name, id=name) for path, models in PATHS.items() for name in models]
LARGE = np.inf


@cache
def fitted(path, name):
    """The model, and rows that it has not seen, with their levels in another order."""
    native, train = PATHS[path][name](*zoo.table(0))
    fresh = zoo.table(1, rows=90)[0][train.columns]
    for column in fresh.select_dtypes("category"):
        fresh[column] = fresh[column].cat.reorder_categories(fresh[column].cat.categories[::-1])
    return as_model(native, sample=train), fresh


def by_hand(model, table, rows, donors, taken, scale="prediction"):
    mixes = {
        name: table[name].iloc[np.where(taken[:, c], donors, rows)].array for c, name in enumerate(table)
    }
    return model.predict(pd.DataFrame(mixes), scale)


def assert_close(found, wanted, model):
    single = model.library == "xgboost" or "XGB" in repr(
        type(getattr(model.native, "_final_estimator", None))
    )
    np.testing.assert_allclose(
        found, wanted, rtol=0, atol=(1e-5 if single else 1e-10) * max(np.abs(wanted).max(), 1)
    )


def assert_answers_as_the_model(bound, model, table, random, scale="prediction", replacements=3):
    count, columns = 12, table.shape[1]
    rows, donors = (
        random.integers(len(table), size=count),
        random.integers(len(table), size=(replacements, count)),
    )
    taken = random.random((count, columns)) < 0.4
    assert_close(
        bound.mix(rows, donors[0], taken), by_hand(model, table, rows, donors[0], taken, scale), model
    )

    sets = [*([column] for column in range(columns)), [0, columns - 1], list(range(columns))]
    member = np.array([np.isin(range(columns), chosen) for chosen in sets])
    which, turn, row = np.indices((len(sets), *donors.shape)).reshape(3, -1)
    wanted = by_hand(model, table, rows[row], donors[turn, row], member[which], scale)
    assert_close(bound.replace(rows, donors, sets).reshape(wanted.shape), wanted, model)

    shared = np.broadcast_to(donors[:, :1], donors.shape)  # as the points of a grid are
    wanted = by_hand(model, table, rows[row], shared[turn, row], member[which], scale)
    assert_close(bound.replace(rows, shared, sets).reshape(wanted.shape), wanted, model)

    turns = random.integers(4, size=(count, columns))
    row, link = np.indices((count, 5)).reshape(2, -1)
    wanted = by_hand(model, table, rows[row], donors[0, row], turns[row] < link[:, None], scale)
    assert_close(bound.chain(rows, donors[0], turns, 4).reshape(wanted.shape), wanted, model)


@pytest.mark.parametrize("scale", ["prediction", "margin"])
@pytest.mark.parametrize(("path", "name"), CASES)
def test_a_shortcut_is_taken_and_answers_as_the_model(path, name, scale):
    model, table = fitted(path, name)
    bound = probe(model, table, work=LARGE, scale=scale)
    assert bound.path.name == path, bound.path.text
    assert_answers_as_the_model(bound, model, table, np.random.default_rng(0), scale)


@pytest.mark.parametrize(("path", "name"), [case for case in CASES if case.values[0] != "pipeline"])
def test_exact_shapley_values_equal_brute_force(path, name):
    model, table = fitted(path, name)
    scale = "prediction" if "forest" in name or "extra" in name else "margin"
    cases, background, weights = np.arange(2), np.arange(2, 7), np.array([0.1, 0.4, 0, 0.2, 0.3])
    for target in {0, len(model.classes or [0]) - 1}:
        bound = probe(model, table, work=LARGE, scale=scale, target=target)
        wanted = brute_force_shapley(
            lambda frame, target=target: model.predict(frame, scale)[:, target],
            table[:2],
            table[2:7],
            weights,
        )
        assert_close(bound.shapley(cases, background, weights, np.arange(table.shape[1])), wanted, model)


@pytest.mark.parametrize(("path", "name"), CASES)
def test_every_coalition_gives_the_shapley_values_of_the_prediction(path, name):
    model, table = fitted(path, name)
    weights = np.array([0.5, 0.2, 0.3])
    worth = probe(model, table, work=LARGE, target=0).worth(
        np.arange(2), np.arange(2, 5), weights, np.arange(table.shape[1])
    )
    wanted = brute_force_shapley(lambda frame: model.predict(frame)[:, 0], table[:2], table[2:5], weights)
    assert_close(values_from_worth(worth), wanted, model)


@pytest.mark.parametrize("name", ["xgboost", "catboost, three classes"])
def test_the_general_path_answers_as_the_model(name):
    model, table = fitted("trees", name)
    bound = probe(model, table, work=0)
    assert bound.path.name == "general"
    assert_answers_as_the_model(bound, model, table, np.random.default_rng(0))


@settings(max_examples=15)
@given(
    seed=st.integers(0, 10**6),
    columns=st.integers(1, 5),
    distinct=st.sampled_from([2, 5, 1000]),
    replacements=st.sampled_from([1, 16, 17, 32, 33, 70]),
    kind=st.sampled_from(["forest", "histogram", "xgboost"]),
)
def test_random_trees_on_random_tables(seed, columns, distinct, replacements, kind):
    random = np.random.default_rng(seed)
    values = random.integers(distinct, size=(160, columns)) / 10 - 0.1
    values[random.random(values.shape) < 0.15] = np.nan
    table = pd.DataFrame(values).add_prefix("x")
    native = {
        "forest": RandomForestRegressor(3, random_state=0),
        "histogram": HistGradientBoostingRegressor(max_iter=4, min_samples_leaf=2),
        "xgboost": xgboost.XGBRegressor(n_estimators=4, n_jobs=1),
    }[kind].fit(table[:100], random.normal(size=100))
    model = as_model(native, sample=table)
    bound = probe(model, table, work=LARGE)
    assert bound.path.name == "trees"
    assert_answers_as_the_model(bound, model, table, random, replacements=replacements)


@pytest.mark.parametrize("family", zoo.FAMILIES)
def test_values_at_and_beside_a_threshold_go_where_the_model_sends_them(family):
    train = pd.DataFrame({"x": np.repeat([0.1, 0.3], 30)})
    native = zoo.FAMILIES[family](False, 2).fit(train, train.x * 1e11)
    edges = np.array(
        [0.1, 0.2, 0.3, np.float32(0.2), np.float32(0.3), (np.float32(0.1) + np.float32(0.3)) / 2]
    )
    table = pd.DataFrame(
        {"x": (edges[:, None] * (1 + np.array([0, 2e-16, -2e-16, 1e-9, -1e-9, 1e-7, -1e-7]))).ravel()}
    )
    bound = probe(as_model(native, sample=train), table, work=LARGE)
    assert bound.path.name == "trees"
    np.testing.assert_allclose(bound.predictions[:, 0], native.predict(table), rtol=1e-5)


@pytest.mark.parametrize("name", ["histogram, two classes", "xgboost", "lightgbm", "catboost, categories"])
def test_a_level_that_the_model_never_saw(name):
    model, table = fitted("trees", name)
    table = stack(table, table[:9].assign(shop="new", colour="pink"))
    bound = probe(model, table, work=LARGE)
    assert bound.path.name == "trees"
    assert_close(bound.predictions, model.predict(table), model)


@pytest.mark.parametrize("reason", zoo.REFUSED)
def test_a_refused_shortcut_says_why(reason):
    native, table = zoo.REFUSED[reason](*zoo.table(0))
    path = probe(as_model(native, sample=table), table, work=LARGE).path
    assert path.name == "general"
    assert reason in path.text


def test_a_step_that_mixes_columns_on_rare_rows_is_not_taken_for_an_encoder():
    table = pd.DataFrame({"a": np.arange(500.0), "b": np.arange(500.0)[::-1]})
    rare = FunctionTransformer(lambda frame: frame.assign(a=frame.a + (frame.a + frame.b == 998)))
    model = as_model(make_pipeline(rare, Ridge()).fit(table, table.a), sample=table)
    bound = probe(model, table, work=LARGE)
    assert bound.path.name == "general"
    assert "FunctionTransformer" in bound.path.text


def test_free_text_of_very_uneven_length_is_swapped_as_one_column():
    words = [f"word{number}" for number in range(200)]
    table = pd.DataFrame({"note": [" ".join(words), *words[:59]], "size": np.arange(60.0)})
    encoder = make_column_transformer((TfidfVectorizer(), "note"), remainder="passthrough")
    native = make_pipeline(encoder, SVR()).fit(table, np.arange(60) % 7)
    model = as_model(native, sample=table)
    bound = probe(model, table, work=LARGE)
    assert bound.path.name == "pipeline"
    assert_answers_as_the_model(bound, model, table, np.random.default_rng(0), replacements=20)


def test_a_pipeline_with_a_rule_of_its_own_for_one_row_is_not_taken_apart():
    class Ruled(Pipeline):
        def predict(self, rows):
            return super().predict(rows) + ((rows.a == 77) & (rows.b == 77))

    table = pd.DataFrame({"a": np.arange(5000.0), "b": np.arange(5000.0)})
    native = Ruled([("scale", StandardScaler()), ("line", Ridge())]).fit(table, table.a)
    path = probe(as_model(native, sample=table), table, work=LARGE).path
    assert (path.name, "did not reproduce" in path.text) == ("general", True)


def test_trees_that_point_outside_themselves_never_reach_a_kernel():
    frame, outcomes = zoo.table(0)
    native = HistGradientBoostingRegressor(max_iter=2).fit(frame, outcomes["value"])
    native._predictors[1][0].nodes["left"][0] = 9999
    with pytest.raises(choice.Refused, match="not in a form"):
        choice.read_trees(native)


def test_trees_are_read_once_for_a_model_and_again_for_its_refitted_copy(monkeypatch):
    read, original = [], choice.read_trees
    monkeypatch.setattr(choice, "read_trees", lambda estimator: read.append(estimator) or original(estimator))
    first, table = zoo.TREES["lightgbm booster"](*zoo.table(0))
    model = as_model(first, sample=table)
    for _ in range(2):
        probe(model, table, work=LARGE)
    other = copy(model)
    other.native = zoo.TREES["lightgbm booster"](*zoo.table(2))[0]
    assert probe(other, table, work=LARGE).path.name == "trees"
    assert read == [first, other.native]


def test_a_small_job_does_not_load_numba():
    script = """
import sys, numpy, pandas, audit.explain
from sklearn.ensemble import RandomForestRegressor
X = pandas.DataFrame(numpy.random.default_rng(0).normal(size=(600, 5))).add_prefix("x")
audit.explain.permutation_importance(RandomForestRegressor(5).fit(X, X.x0), X, X.x0)
sys.exit("numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
