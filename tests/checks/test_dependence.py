import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.svm import LinearSVC

from audit.errors import InputError
from audit.stats.curve_shapes import shapes
from tests.checks.awkward import (
    every_kind,
    normals,
    of_function,
    only,
    uses_every_kind,
    worked_f,
    worked_g,
    worked_rows,
)
from tests.helpers import codes, fitted, table


def curves(result):
    check = result.checks["dependence"]
    assert check.ran, check.reason
    return {curve["feature"]: curve for curve in check.result["curves"]}


def test_worked_values():
    f, g = (curves(of_function("dependence", each, worked_rows()))["x1"] for each in (worked_f, worked_g))
    grid = np.arange(4)
    assert f["grid"] == [0, 1, 2, 3]
    assert f["average"] == pytest.approx(2 * grid + 1.5) and g["average"] == pytest.approx([4.5] * 4)
    assert np.allclose(f["individual"], 2 * grid + grid[:, None]) and np.allclose(
        g["individual"], 3 * grid[:, None]
    )
    assert f["observed"] == g["observed"] == pytest.approx(3 * grid)
    assert (f["off_data_share"], f["non_parallel"], g["movement"]) == (0.75, 0, 0)


def test_worked_opposite_curves():
    result = of_function("dependence", lambda x: x.x1 * x.x2, pd.DataFrame({"x1": [1.0, 2], "x2": [-1.0, 1]}))
    h = curves(result)["x1"]
    assert (h["individual"], h["average"]) == ([[-1, -2], [1, 2]], [0, 0])
    assert (h["non_parallel"], h["hides_opposites"], h["partner"]) == (pytest.approx(1), True, "x2")


@pytest.mark.parametrize("shape", [lambda a: a, np.square], ids=["straight", "bent"])
def test_a_flat_average_that_hides_opposite_curves_is_reported(shape):
    rows = normals("a", "side", *(f"other{i}" for i in range(20)))
    spec = {"checks": {"dependence": {"features": ["a", "other0"]}}}
    result = of_function("dependence", lambda x: shape(x.a) * np.sign(x.side) + x.other0, rows, spec)
    check, found = result.checks["dependence"], curves(result)
    assert codes(check) == {"curve-hides-opposites": "note"} and check.findings[0].features == ["a", "side"]
    assert "opposite" in check.headline
    assert found["a"]["non_parallel"] == pytest.approx(1 - np.sign(rows.side).mean() ** 2)
    assert (found["other0"]["non_parallel"], found["other0"]["partner"]) == (0, None)


def test_curves_that_only_fan_out_interact_but_hide_nothing():
    rows = normals("a", "b", "c")
    a = curves(of_function("dependence", lambda x: x.a * np.where(x.b > 0, 3, 1), rows))["a"]
    slopes = np.where(rows.b > 0, 3, 1)
    assert a["non_parallel"] == pytest.approx(slopes.var() / np.mean(slopes**2))
    assert (a["partner"], a["hides_opposites"]) == ("b", False)


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_an_additive_model_has_parallel_curves_on_its_margin(task):
    result = only("dependence", task=task)
    # The middle one of three classes really does gain in some rows what it loses in others.
    assert bool(codes(result.checks["dependence"])) == (task == "multiclass")
    for curve in curves(result).values():
        assert curve["non_parallel"] < 1e-6 and curve["partner"] is None and curve["accumulated"] is None
        assert curve["judged_on"] == ("prediction" if task == "regression" else "margin")
        assert curve["off_data_share"] < 0.12


def test_local_effects_ignore_what_the_model_does_off_the_data():
    rows = normals("a", "twin", "b", rows=500)
    rows["twin"] = rows.a + 0.02 * rows.twin
    found = curves(of_function("dependence", lambda x: x.a + x.b + 5 * ((x.a - x.twin).abs() > 1), rows))
    a = found["a"]
    assert np.diff(a["accumulated"]) == pytest.approx(np.diff(a["grid"]))
    assert np.diff(a["average"]) != pytest.approx(np.diff(a["grid"]), abs=0.2)
    assert a["correlated_with"] == "twin" and a["off_data_share"] > 0.8 and all(a["off_data"])
    assert found["b"]["off_data_share"] < 0.1


def test_weights_count_in_every_figure():
    rows = normals("a", "w", rows=300).assign(level=[0, 1, 2] * 100)
    rows["w"] = np.where(rows.a > 0, 5.0, 1.0) * (1 + rows.level)
    level = curves(of_function("dependence", lambda x: x.a + x.level, rows, {"data": {"weight": "w"}}))[
        "level"
    ]
    mass = rows.w.groupby(rows.level).sum()
    assert level["average"] == pytest.approx(np.average(rows.a, weights=rows.w) + np.arange(3))
    assert level["share"] == pytest.approx((mass / mass.sum()).tolist())
    assert level["observed"] == pytest.approx(
        (((rows.a + rows.level) * rows.w).groupby(rows.level).sum() / mass).tolist()
    )


def test_a_sample_of_rows_keeps_the_average_of_all_and_is_stated():
    rows = normals("a", "b", rows=5000)
    result = of_function("dependence", lambda x: 0.1 * x.a + 5 * x.b, rows)
    a = curves(result)["a"]
    assert a["average"] == pytest.approx(0.1 * np.array(a["grid"]) + 5 * rows.b.mean(), abs=0.03)
    assert "500 of the 5,000" in result.checks["dependence"].reference.text


def test_every_kind_of_column_has_a_grid_of_valid_values():
    rows = every_kind()
    result = of_function(
        "dependence", uses_every_kind, rows, {"checks": {"dependence": {"features": list(rows)}}}
    )
    found = curves(result)
    assert found["flag"]["grid"] == [False, True] and np.diff(found["flag"]["average"]) == pytest.approx(2)
    assert set(found["count"]["grid"]) <= set(rows["count"])
    assert found["text"]["grid"] == ["$5 to $9", "<b>", "{{x}}", None]
    gappy = found["gappy"]
    assert gappy["grid"][-1] is None and gappy["share"][-1] == pytest.approx(rows.gappy.isna().mean())
    assert gappy["average"][-1] - gappy["average"][0] == pytest.approx(3 - gappy["grid"][0])
    assert np.diff(found["day"]["average"]) == pytest.approx(np.diff(found["day"]["positions"]) / 86_400 / 75)
    assert found["constant"]["movement"] == 0
    assert "1 more curve" in result.html()


@pytest.mark.parametrize(
    ("function", "start"),
    [
        (lambda x: x.a, "The average prediction rises"),
        (lambda x: -x.a, "The average prediction falls"),
        (lambda x: x.a**2, "The average prediction moves"),
        (lambda x: x.b, "The prediction does not move"),
    ],
)
def test_the_headline_gives_the_shape(function, start):
    result = of_function(
        "dependence", function, normals("a", "b"), {"checks": {"dependence": {"features": "a"}}}
    )
    assert result.checks["dependence"].headline.startswith(start)


def test_a_classifier_without_probabilities_is_followed_on_its_score():
    model = fitted(table(seed=1, task="binary"), LinearSVC())
    a = curves(only("dependence", task="binary", model=model))["a"]
    assert np.diff(a["average"]) == pytest.approx(model[-1].coef_[0, 0] * np.diff(a["grid"]))


def test_input_that_it_does_not_apply_to():
    assert only("dependence", {"model": {"scores": "a"}}).checks["dependence"].status == "not_run"
    with pytest.raises(InputError, match="no input 'color'"):
        only("dependence", {"checks": {"dependence": {"features": ["color"]}}})


@given(
    arrays(float, (5, 4), elements=st.integers(-9, 9)), arrays(float, (5, 1), elements=st.integers(-99, 99))
)
def test_lifting_single_curves_changes_no_measure_of_shape(bundle, lifts):
    before, after = (shapes(each, np.full(5, 0.2), np.full(4, 0.25)) for each in (bundle, bundle + lifts))
    assert 0 <= before.non_parallel <= 1
    assert (after.movement, after.non_parallel) == pytest.approx((before.movement, before.non_parallel))
