import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor

from tests.checks.explained import REVERSED, normals, only, public, split, twins
from tests.helpers import codes, table


def test_worked_values_of_f_and_g():
    f = only("importance", spec=REVERSED, train=False, **without_training(twins())).result
    assert f["methods"]["permutation"] == pytest.approx({"x1": 20, "x2": 5})
    assert f["methods"]["shap"] == pytest.approx({"x1": 2, "x2": 1})
    assert f["methods"]["coefficient"] == pytest.approx({"x1": 2 * 1.25**0.5, "x2": 1.25**0.5})
    assert f["effect_on"] == {"permutation": "loss", "shap": "prediction", "coefficient": "prediction"}
    assert "square" in f["explanations"][0]
    g = only("importance", spec=REVERSED, **twins((0, 3))).result["methods"]
    assert g["permutation"] == pytest.approx({"x1": 0, "x2": 45})
    assert g["shap"] == pytest.approx({"x1": 0, "x2": 3})


def without_training(inputs):
    return {key: value for key, value in inputs.items() if key != "train"}


@settings(max_examples=3)
@given(st.sampled_from([100, 0.001, 1e6]))
def test_no_measure_depends_on_a_unit(unit):
    plain, scaled = (only("importance", **twins(unit=u)).result["methods"] for u in (1, unit))
    for method, values in plain.items():
        assert scaled[method] == pytest.approx(values)


@pytest.mark.parametrize(
    ("x3", "y", "permutation", "impurity", "shap"),
    [
        ("u", "x1 + x2 + x3 + e", (1, 1), (1, 1), (1, 1)),
        ("2 * u", "x1 + x2 + x3 + e", (1, 4), (1, 3.8), (1, 2)),
        ("x2 + u", "x1 + x3 + e", (0, 2), (0.05, 2), (0.1, 1.4)),
        ("x2 + u", "x1 + x2 + x3 + e", (1.1, 2), (1.75, 3.15), (1, 1.4)),
    ],
)
def test_simulations(x3, y, permutation, impurity, shap):
    frame = normals(8000, ["x1", "x2", "u", "e"]).eval(f"x3 = {x3}").eval(f"y = {y}").drop(columns=["u", "e"])
    boosting = GradientBoostingRegressor(n_estimators=200, random_state=0)
    result = only("importance", **split(frame, boosting)).result
    for method, wanted in {"permutation": permutation, "impurity": impurity, "shap": shap}.items():
        found = result["methods"][method]
        assert (found["x2"] / found["x1"], found["x3"] / found["x1"]) == pytest.approx(
            wanted, rel=0.2, abs=0.15
        )
    parted = [(x["method"], x["feature"], x["reasons"][0]["kind"]) for x in result["disagreements"]]
    assert parted == ([("impurity", "x2", "correlated")] if impurity[0] > 1.5 else [])


def test_a_memorised_column_with_many_values_is_exposed():
    frame = normals(1600, ["weak", "noise", "e"]).assign(weak=lambda f: (f.weak > 0) * 1.0)
    frame = frame.assign(y=frame.weak + frame.pop("e"))[["weak", "noise", "y"]]
    check = only("importance", **split(frame, RandomForestRegressor(15, max_depth=10, random_state=0)))
    assert check.findings[0].code == "importance-overfit"
    assert "noise" in check.findings[0].features
    (found,) = (x for x in check.result["disagreements"] if x["method"] == "impurity")
    assert (found["feature"], found["rival"]) == ("noise", "weak")
    assert [reason["kind"] for reason in found["reasons"]][:2] == ["overfitted", "many_values"]


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_a_sound_model_raises_nothing(task):
    check = only("importance", task=task)
    assert not codes(check)
    assert not check.result["disagreements"]
    assert min(check.result["methods"]["shap"].items(), key=lambda item: item[1])[0] == "noise"


def test_weights_count_in_the_mean_absolute_shapley_value():
    holdout = table(300, seed=2).assign(w=lambda f: np.where(f.a.abs() > 1, 5.0, 1.0))
    check = only(
        "importance",
        spec={"data": {"weight": "w"}},
        model=lambda f: 2 * f.a,
        holdout=holdout[:200],
        train=False,
    )
    a, w = holdout.a[:200], holdout.w[:200]
    wanted = np.average(2 * np.abs(a - np.average(a, weights=w)), weights=w)
    assert check.result["methods"]["shap"]["a"] == pytest.approx(wanted, rel=0.08)


def test_a_general_model_is_sampled_within_a_budget_and_says_so():
    frame = normals(800, [f"c{i}" for i in range(30)]).eval("y = 3 * c0 + c1")
    check = only(
        "importance", spec={"checks": {"permutation": {"repeats": 1}}}, **split(frame, KNeighborsRegressor())
    )
    shapley = check.result["shapley"]
    assert not shapley["exact"]
    assert shapley["rows"] < 400
    assert f"{shapley['rows']} held-out rows" in check.reference.text
    assert set(check.result["absent"]) == {"impurity", "coefficient"}


def test_a_column_of_scores_is_not_assessed():
    holdout = table().assign(score=lambda f: f.a)
    assert only("importance", spec={"model": {"scores": "score"}}, holdout=holdout).status == "not_run"


@pytest.mark.public_data
@pytest.mark.parametrize(("name", "leader"), [("telco", "Contract"), ("california", "median_income")])
def test_public_sets_have_one_leader(public_data, name, leader):
    methods = only("importance", **public(public_data, name)).result["methods"]
    assert {max(values, key=values.get) for values in methods.values()} == {leader}


def test_columns_that_offset_each_other_part_the_measures_though_the_leader_is_the_same():
    frame = normals(3000, ["a", "b", "u", "e"]).eval("c = b + u / 5").eval("y = 4 * a + 4 * (b - c) + e / 5")
    boosting = HistGradientBoostingRegressor(max_iter=120, learning_rate=0.3, max_depth=3)
    result = only("importance", **split(frame.drop(columns=["u", "e"]), boosting)).result
    found = next(x for x in result["disagreements"] if x["method"] == "impurity")
    assert (found["feature"], found["reasons"][0]["kind"]) == ("a", "correlated")


def test_the_headline_does_not_pass_over_another_leader_on_the_training_rows():
    rows = normals(2000, ["a", "b", "e"])
    holdout = rows[1000:].eval("y = 2 * a + b + e").drop(columns="e")
    train = rows[:1000].assign(b=3 * rows.b[:1000]).eval("y = 2 * a + b + e").drop(columns="e")
    model = KNeighborsRegressor(20).fit(train[["a", "b"]], train.y)
    check = only("importance", model=model, train=train, holdout=holdout)
    assert check.headline == "The measures put “a” first, but on the training rows permutation puts “b” first"
