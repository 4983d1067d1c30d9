import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, Ridge

from audit.errors import InputError
from tests.checks.explained import REVERSED, normals, only, public, split, twins
from tests.helpers import codes, table


def test_the_refit_of_f_is_g():
    check = only("alternatives", spec=REVERSED, **twins())
    (found,) = check.result["alternatives"]
    assert (found["removed"], found["standing"], found["heir"]) == ("x1", "as_good", "x2")
    assert found["audited"] == pytest.approx({"x1": 20, "x2": 5})
    assert found["importances"] == pytest.approx({"x1": 0, "x2": 45})
    assert codes(check) == {"credit-not-unique": "note"}


@settings(max_examples=4)
@given(st.integers(0, 100), st.sampled_from([1e-4, 1, 1e8]))
def test_a_near_copy_takes_over_in_any_unit(seed, unit):
    frame = (
        normals(1200, ["a", "b", "u", "e"], seed)
        .eval("copy = a + u / 100")
        .eval(f"y = {unit} * (2 * a + b + e)")
    )
    check = only("alternatives", {"columns": ["a"]}, **split(frame.drop(columns=["u", "e"]), Ridge()))
    assert [(x["standing"], x["heir"]) for x in check.result["alternatives"]] == [("as_good", "copy")]


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_an_input_with_no_substitute_is_missed(task):
    check = only("alternatives", task=task)
    assert [x["standing"] for x in check.result["alternatives"]] == ["worse"]
    assert not codes(check)


def test_the_score_is_that_of_a_fit_without_the_column():
    inputs = split(table().drop(columns="colour"))
    train, holdout = inputs["train"], inputs["holdout"]
    predicted = LinearRegression().fit(train[["b", "noise"]], train.y).predict(holdout[["b", "noise"]])
    (found,) = only("alternatives", {"columns": "a"}, **inputs).result["alternatives"]
    assert found["score"]["without"] == pytest.approx(np.sqrt(np.mean((predicted - holdout.y) ** 2)))


def test_a_useless_column_has_no_credit_to_lose():
    check = only("alternatives", {"columns": ["noise"]})
    assert not codes(check)
    assert "not shown to need" in check.headline


def test_a_stand_in_is_named():
    check = only("alternatives", model=lambda frame: frame.a + frame.b)
    assert "stand-in" in check.reference.text


def test_it_needs_a_training_table():
    check = only("alternatives", train=False)
    assert check.status == "not_run"
    assert "data.train" in check.remedy


def test_an_unknown_column_is_refused():
    with pytest.raises(InputError, match="Did you mean 'colour'"):
        only("alternatives", {"columns": ["color"]})


@pytest.mark.public_data
def test_either_of_adults_two_educations_will_do(public_data):
    inputs = public(public_data, "adult")
    number = next(name for name in inputs["train"] if name.startswith("education") and name != "education")
    check = only("alternatives", {"columns": [number], "tolerance": 0.03}, **inputs)
    assert [(x["standing"], x["heir"]) for x in check.result["alternatives"]] == [("as_good", "education")]
