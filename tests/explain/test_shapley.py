import numpy as np
import pandas as pd
import pytest
import shap
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from audit.errors import InputError
from audit.explain import shap_values
from audit.models import as_model
from audit.models.probes import probe
from audit.models.trees import shapley as tree_shapley
from audit.parallel import workers
from tests.explain.oracles import TWINS, brute_force_shapley, f, g


def normal(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def curved(rows):
    values = rows.to_numpy(float)
    return np.tanh(values @ np.linspace(1, 0.1, values.shape[1])) + values[:, 0] * values[:, 1] * values[:, 2]


def assert_adds_up(found, predictions):
    np.testing.assert_allclose(found.base_value + found.values.sum(axis=1), predictions, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("model", "background", "wanted"),
    [
        (f, TWINS, [4.5, 3, 1.5]),
        (g, TWINS, [4.5, 0, 4.5]),
        (f, TWINS[:1], [0, 6, 3]),
        (g, TWINS[:1], [0, 0, 9]),
    ],
)
def test_worked_values(model, background, wanted):
    found = shap_values(model, TWINS[3:], background)
    assert [found.base_value, *found.values.loc[3]] == pytest.approx(wanted)
    assert found.exact
    assert not found.standard_errors.to_numpy().any()


def test_worked_values_of_a_line():
    case, background = pd.DataFrame({"x1": [3], "x2": [1]}), pd.DataFrame({"x1": [0, 2], "x2": [1, 3]})
    found = shap_values(lambda rows: 1 + 2 * rows.x1 + 3 * rows.x2, case, background)
    assert [found.base_value, *found.values.loc[0], found.predictions[0]] == pytest.approx([9, 4, -3, 10])


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), columns=st.integers(3, 5), rows=st.integers(1, 6))
def test_few_columns_equal_brute_force(seed, columns, rows):
    table, weights = normal(2 + rows, columns, seed).round(), np.random.default_rng(seed).random(rows)
    found = shap_values(curved, table[:2], table[2:], weights=weights)
    np.testing.assert_allclose(
        found.values, brute_force_shapley(curved, table[:2], table[2:], weights), atol=1e-10
    )


@settings(max_examples=12)
@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([1, 63, 64, 130]),
    forest=st.booleans(),
    even=st.booleans(),
)
def test_both_tree_kernels_equal_brute_force(seed, rows, forest, even):
    random = np.random.default_rng(seed)
    table = normal(200, 5, seed).round(1).mask(random.random((200, 5)) < 0.1)
    table["x4"] = pd.Categorical(random.integers(6, size=200))
    kind = (
        RandomForestRegressor(2) if forest else HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=3)
    )
    native = kind.set_params(random_state=0).fit(table, random.normal(size=200))
    weights = np.ones(rows) if even else random.random(rows)
    players = [["x0", "x2"], ["x1"], ["x3"], ["x4"]]
    wanted = brute_force_shapley(native.predict, table[:3], table[-rows:], weights, players)
    bound = probe(as_model(native, sample=table), table, work=np.inf, target=0)
    for tabulate, copies in ((False, 1), (False, 400), (True, 1), (True, 400)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                tree_shapley,
                "_worth_tabulating",
                lambda trees, *_, every=tabulate: np.full(len(trees.roots), every),
            )
            cases, background = np.tile(np.arange(3), copies), np.arange(200 - rows, 200)
            found = bound.shapley(cases, background, weights / weights.sum(), np.array([0, 1, 0, 2, 3]))
        np.testing.assert_allclose(found[-3:], wanted, atol=1e-10)


def test_paths_with_more_players_than_a_pattern_holds_equal_shap():
    table = pd.DataFrame(np.eye(24)[np.arange(3000) % 24]).add_prefix("x")
    model = RandomForestRegressor(2, random_state=0).fit(table, table @ 1.5 ** np.arange(24))
    found = shap_values(model, table, table[:50])
    wanted = shap.TreeExplainer(model, table[:50]).shap_values(table[:24], check_additivity=False)
    assert (found.path.name, found.exact) == ("trees", True)
    np.testing.assert_allclose(found.values[:24], wanted, rtol=1e-5, atol=1e-3)


def test_twin_columns_and_many_levels_in_a_linear_pipeline():
    table = pd.DataFrame({"shop": [f"s{row % 200}" for row in range(4000)], "kind": ["a", "b"] * 2000})
    model = make_pipeline(OneHotEncoder(), Ridge()).fit(table, np.arange(4000) % 200 + 2e10)
    found = shap_values(model, table, table[:101])
    assert found.path.name == "linear"
    assert found.base_value == pytest.approx(model.predict(table[:101]).mean(), rel=1e-14)
    np.testing.assert_allclose(
        found.values[:3], brute_force_shapley(model.predict, table[:3], table[:101]), atol=1e-4
    )


def test_a_twin_without_a_coefficient_gets_nothing():
    model = Ridge().fit(TWINS, TWINS.x1)
    model.coef_ = np.array([1.0, 0.0])
    assert shap_values(model, TWINS[3:], TWINS).values.loc[3].tolist() == pytest.approx([1.5, 0])


@pytest.mark.parametrize("outer", ["calibrated", "transformed"])
def test_the_outer_prediction_is_explained(outer):
    table = normal(400, 4)
    if outer == "calibrated":
        model = make_pipeline(StandardScaler(), CalibratedClassifierCV(LogisticRegression(), cv=2))
        model.fit(table, np.where(curved(table) > 0, "approved", "refused"))
        predict, target = (lambda rows: model.predict_proba(rows)[:, 0]), "approved"
    else:
        model = TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp).fit(
            table, np.exp(curved(table))
        )
        predict, target = model.predict, None
    found = shap_values(model, table[:20], table[-101:], target=target)
    np.testing.assert_allclose(
        found.values[:2], brute_force_shapley(predict, table[:2], table[-101:]), atol=1e-10
    )


def test_a_group_is_one_player():
    table = normal(9, 4)
    found = shap_values(curved, table[:2], table[2:], groups={"pair": ["x3", "x1"]})
    assert list(found.values) == ["x0", "pair", "x2"]
    wanted = brute_force_shapley(curved, table[:2], table[2:], players=[["x0"], ["x1", "x3"], ["x2"]])
    np.testing.assert_allclose(found.values, wanted)


@pytest.mark.parametrize("budget", [600, 1500, 3000, 9000])
@pytest.mark.parametrize("weighted", [False, True])
def test_sampled_values_add_up_keep_the_budget_and_state_their_error(budget, weighted):
    table, counted = normal(131, 9), []
    cases, background = table[:30], table[30:]
    weights = np.exp(background.x0) if weighted else None
    exact = shap_values(curved, cases, background, weights=weights)
    model = as_model(lambda rows: counted.append(len(rows)) or curved(rows), sample=table)
    counted.clear()
    found = shap_values(model, cases, background, budget=budget, weights=weights)
    assert (exact.exact, found.exact) == (True, False)
    assert found.base_value == pytest.approx(np.average(curved(background), weights=weights))
    assert_adds_up(found, curved(cases))
    assert found.model_rows.max() <= budget
    assert sum(counted) == found.model_rows.sum() + len(table)
    gaps = ((found.values - exact.values) / found.standard_errors).to_numpy()
    # Without two draws for each background row, the stated error counts their spread too, and is cautious.
    assert (0.8 if budget > 3300 else 0.1) < np.sqrt(np.mean(gaps**2)) < 1.3


def test_a_case_gets_the_same_numbers_alone_and_in_any_batch():
    table = normal(40, 14)
    with workers(3):
        batch = shap_values(curved, table[:4], table[4:], budget=3000)
        keyed = shap_values(curved, table[:4], table[4:], budget=3000, keys=list("abcd"))
    with workers(1):
        alone = shap_values(curved, table[2:3], table[4:], budget=3000)
        keyed_alone = shap_values(curved, table[2:3], table[4:], budget=3000, keys=["c"])
    np.testing.assert_allclose(alone.values, batch.values[2:3], rtol=1e-10)
    np.testing.assert_allclose(keyed_alone.values, keyed.values[2:3], rtol=1e-10)
    assert not np.allclose(keyed.values, batch.values)
    assert not np.allclose(
        shap_values(curved, table[2:3], table[4:], budget=3000, seed=1).values, alone.values
    )


def test_sampling_goes_on_only_while_the_leading_values_are_unsettled():
    case, background = normal(1, 12) * 0 + 1, normal(10, 12)
    background -= background.mean()

    def rows_spent(lead):
        def model(rows):
            return np.tanh(rows.sum(axis=1)) + lead * rows.x0

        return shap_values(model, case, background, budget=500, leading=1).model_rows[0]

    assert rows_spent(50) <= 500 < rows_spent(0) <= 8 * 500


def test_a_boosted_probability_is_sampled_through_its_trees_as_through_the_model():
    table = normal(300, 14)
    model = xgboost.XGBClassifier(n_estimators=10, n_jobs=1).fit(table, curved(table) > 0)
    fast = shap_values(model, table[:2], table[-20:], budget=2000)
    slow = shap_values(lambda rows: model.predict_proba(rows), table[:2], table[-20:], budget=2000)
    assert (fast.path.name, slow.path.name, fast.exact) == ("trees", "general", False)
    np.testing.assert_allclose(fast.values, slow.values, atol=1e-6)
    margin = shap_values(model, table[:2], table[-20:], scale="margin")
    assert margin.exact
    np.testing.assert_allclose(margin.predictions, model.predict(table[:2], output_margin=True), atol=1e-5)
    assert_adds_up(margin, margin.predictions)


def test_a_boosted_probability_is_exact_where_listing_coalitions_costs_no_more_than_sampling():
    table = normal(300, 11)
    model = xgboost.XGBClassifier(n_estimators=30, n_jobs=1).fit(table, curved(table) > 0)
    fast = shap_values(model, table[:2], table[-20:], budget=2000)
    slow = shap_values(lambda rows: model.predict_proba(rows), table[:2], table[-20:])
    assert (fast.exact, fast.model_rows.max(), slow.exact, slow.model_rows.max()) == (
        True,
        0,
        True,
        2046 * 20,
    )
    np.testing.assert_allclose(fast.values, slow.values, atol=1e-6)


def test_levels_are_matched_by_name_between_cases_and_background():
    cases = pd.DataFrame({"size": pd.Categorical(["large"], ["small", "large"])})
    background = pd.DataFrame({"size": pd.Categorical(["small", None, "large", "small"], ["large", "small"])})
    found = shap_values(
        lambda rows: 8.0 * (rows["size"] == "large") + 4 * rows["size"].isna(), cases, background
    )
    assert (found.base_value, found.values["size"][0]) == (3, 5)


@pytest.mark.parametrize(
    ("place", "options"),
    [
        ("background", {"background": TWINS[:0]}),
        ("background", {"background": TWINS[["x1"]]}),
        ("rule", {"rule": "causal"}),
        ("scale", {"scale": "odds"}),
        ("budget", {"budget": 0}),
        ("target", {"target": "yes"}),
        ("keys", {"keys": ["a"]}),
        ("groups", {"groups": {"one": ["x1"], "two": ["x1", "x2"]}}),
        ("groups", {"groups": {"x2": ["x1"]}}),
    ],
)
def test_bad_input_names_its_place(place, options):
    with pytest.raises(InputError) as error:
        shap_values(f, **{"X": TWINS, "background": TWINS} | options)
    assert error.value.place == place
