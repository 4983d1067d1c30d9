import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.svm import LinearSVC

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
from tests.helpers import fitted, table


def items(result):
    check = result.checks["permutation"]
    assert check.ran, check.reason
    return {item["name"]: item for item in check.result["importances"]}


@pytest.mark.parametrize(("function", "expected"), [(worked_f, [20, 5, 45]), (worked_g, [0, 45, 45])])
def test_worked_values(function, expected):
    spec = {"checks": {"permutation": {"order": "reversed"}}}
    result = of_function("permutation", function, worked_rows(), spec)
    found = [items(result)[name] for name in ("x1", "x2", "x1 + x2")]
    assert [item["mean"] for item in found] == pytest.approx(expected)
    assert [item["off_data_share"] for item in found] == [1, 1, 0]
    assert all(item["ratio"] is None for item in found)
    assert result.checks["permutation"].headline == "The model relies most on “x1” and “x2” together"
    assert "at random" not in result.checks["permutation"].plain.reference


def test_importance_is_twice_the_weighted_variance_of_a_term():
    rows = normals("a", "b", "unused", rows=2000)
    rows["w"] = np.where(rows.a.abs() > 1, 4.0, 1.0)
    result = of_function("permutation", lambda x: 3 * x.a + x.b, rows, {"data": {"weight": "w"}})
    found = items(result)
    for name, slope in (("a", 3), ("b", 1)):
        assert found[name]["mean"] == pytest.approx(
            2 * slope**2 * np.cov(rows[name], aweights=rows.w), rel=0.05
        )
    assert (found["unused"]["used"], found["unused"]["mean"]) == (False, 0)
    assert result.checks["permutation"].headline == "The model relies most on “a”"


def test_a_twin_is_off_the_data_alone_and_not_in_its_group():
    rows = normals("a", "twin", "b", rows=1000)
    rows["twin"] = rows.a + 0.05 * rows.twin
    result = of_function("permutation", lambda x: 2 * x.a + x.b, rows)
    shares = {name: item["off_data_share"] for name, item in items(result).items()}
    assert shares["a"] > 0.8 and shares["twin"] > 0.8
    assert [shares["b"], shares["a + twin"]] == pytest.approx([0.05, 0.05], abs=0.025)
    limit = result.checks["permutation"].limits[-1]
    assert f"{shares['a']:.0%} of the rows" in limit and "“a” alone" in limit and "its whole group" in limit
    assert f"{shares['a']:.0%}\N{NO-BREAK SPACE}unreal" in result.html()


def test_overlapping_intervals_leave_the_order_open():
    result = of_function("permutation", lambda x: x.a + x.b, normals("a", "b", "c"))
    assert "relies most on either" in result.checks["permutation"].headline


@pytest.mark.parametrize(
    ("task", "estimator", "loss"),
    [
        ("regression", None, "squared_error"),
        ("binary", HistGradientBoostingClassifier(max_iter=15, max_depth=3), "log_loss"),
        ("multiclass", None, "log_loss"),
        ("binary", LinearSVC(), "error_rate"),
    ],
)
def test_clean_data(task, estimator, loss):
    holdout = table(seed=2, task=task)
    holdout.loc[:49, "y"] = None
    result = only(
        "permutation", task=task, model=fitted(table(seed=1, task=task), estimator), holdout=holdout
    )
    check, found = result.checks["permutation"], items(result)
    assert (check.status, check.reference.loss, check.reference.rows) == ("pass", loss, 550)
    assert found["a"]["low"] > 0 >= found["noise"]["low"]
    assert all(item["kind"] == "feature" and item["off_data_share"] < 0.1 for item in found.values())


def test_every_kind_of_column():
    found = items(of_function("permutation", uses_every_kind, every_kind()))
    assert {name for name, item in found.items() if not item["used"]} == {"constant"}
    assert max(item["off_data_share"] for item in found.values()) < 0.1


def test_copies_of_one_entity_do_not_narrow_the_interval():
    copies = table(60, seed=2).assign(person=range(60)).loc[np.repeat(range(60), 10)]
    by_row, by_person = (
        items(only("permutation", {"data": data}, holdout=copies))["a"] for data in ({}, {"entity": "person"})
    )
    assert by_person["high"] - by_person["low"] > 2 * (by_row["high"] - by_row["low"])


@pytest.mark.parametrize(
    "option", [{"repeats": 2}, {"rows": 100}, {"group_above": 0.2}, {"order": "reversed"}]
)
def test_each_option_that_could_hide_reliance_is_printed(option):
    result = only("permutation", {"checks": {"permutation": option}})
    assert [line.split()[0] for line in result.results.loosened] == [f"permutation.{name}" for name in option]
    assert ("a random 100 of the 600" in result.checks["permutation"].reference.text) == ("rows" in option)


def test_scores_alone_are_not_assessed():
    check = only("permutation", {"model": {"scores": "a"}}).checks["permutation"]
    assert check.status == "not_run" and "model.path" in check.remedy


def test_a_few_rows_settle_nothing_unless_the_fit_is_exact():
    check = only("permutation", holdout=table(4, seed=2)).checks["permutation"]
    assert "too few to be sure" in check.headline
    assert min(item["low"] for item in check.result["importances"]) >= -check.result["base_loss"]
