from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.explain import shap_values
from tests.explain.oracles import TWINS, f, g


def by_every_order(worth, players):
    orders, values = list(permutations(range(players))), np.zeros(players)
    for order in orders:
        for known, player in enumerate(order):
            values[player] += worth(sorted(order[: known + 1])) - worth(sorted(order[:known]))
    return values / len(orders)


def by_matching(model, case, background, weights=None):
    weights = np.ones(len(background)) if weights is None else weights

    def worth(known):
        if len(known) == background.shape[1]:
            return model(case).iloc[0]
        rows = (background.iloc[:, known] == case.iloc[0, known]).all(axis=1)
        return np.average(model(background)[rows], weights=weights[rows])

    return by_every_order(worth, background.shape[1])


def gaussian_error(correlation, product=0.0, rows=1000):
    """Root mean square errors of the conditional and marginal values, and the standard error.

    Each is a share of the true conditional values' root mean square. The model is x·slopes + product·x0·x1.
    """
    random, slopes = np.random.default_rng(0), np.array([2, 1, 0, -1, 0.5])
    covariance = correlation ** np.abs(np.subtract.outer(range(5), range(5)))
    table = pd.DataFrame(random.multivariate_normal(np.zeros(5), covariance, rows + 12)).add_prefix("x")
    cases, background = table[:12], table[12:]

    def truth(case):
        def worth(known):
            gain = covariance[:, known] @ np.linalg.inv(covariance[np.ix_(known, known)])
            mean, spread = gain @ case[known], covariance - gain @ covariance[known]
            return mean @ slopes + product * (mean[0] * mean[1] + spread[0, 1])

        return by_every_order(worth, 5)

    def model(rows):
        return rows.to_numpy() @ slopes + product * rows.x0 * rows.x1

    true = np.array([truth(case) for case in cases.to_numpy()])
    found, marginal = (shap_values(model, cases, background, rule) for rule in ("conditional", "marginal"))
    assert set(found.estimators) == {"additive regression"} and not found.exact
    figures = found.values - true, marginal.values - true, found.standard_errors
    return [np.linalg.norm(figure) / np.linalg.norm(true) for figure in figures]


@pytest.mark.parametrize("model", [f, g])
def test_worked_values(model):
    found = shap_values(model, TWINS[3:], TWINS, rule="conditional")
    assert found.base_value == 4.5
    assert found.values.iloc[0].tolist() == pytest.approx([2.25, 2.25], abs=1e-12)
    assert found.exact and found.estimators.tolist() == ["matching"]
    assert not found.standard_errors.any(axis=None)


@pytest.mark.parametrize("model", [f, g])
def test_twins_share_the_credit_where_no_row_matches(model):
    found = shap_values(model, pd.DataFrame({"x1": [2.5, 7], "x2": [2.5, 7]}), TWINS, rule="conditional")
    assert found.values.to_numpy() == pytest.approx(np.array([[1.5, 1.5], [8.25, 8.25]]), rel=1e-3)
    assert not found.exact


@given(st.integers(0, 1000))
def test_matching_equals_the_definition(seed):
    random = np.random.default_rng(seed)
    first = random.integers(2, size=300)
    background = pd.DataFrame(
        {
            "a": first,
            "b": np.where(first ^ (random.random(300) < 0.3), "x", "y"),
            "c": random.random(300) < 0.5,
        }
    )
    weights = random.random(300)

    def model(rows):
        return rows.a * (1 + 2 * rows.c) + (rows.b == "x") * 0.7

    found = shap_values(model, background[:1], background, rule="conditional", weights=weights)
    assert found.exact
    assert found.values.iloc[0].to_numpy() == pytest.approx(
        by_matching(model, background[:1], background, weights)
    )


@pytest.mark.parametrize(("correlation", "product", "bound"), [(0.5, 0, 0.1), (0.9, 0, 0.1), (0.7, 1, 0.16)])
def test_estimates_come_near_the_gaussian_closed_form(correlation, product, bound):
    error, marginal, stated = gaussian_error(correlation, product)
    assert error < bound < marginal / 2
    assert error / 3 < stated < 3 * error


def test_a_case_that_matches_only_itself_is_estimated():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=["x1", "x2", "unused"])
    found = shap_values(f, table[:5], table, rule="conditional")
    pd.testing.assert_frame_equal(found.values, shap_values(f, table[:5], table).values)


def mixed(rows=800):
    random = np.random.default_rng(0)
    town = random.integers(6, size=rows)
    size = random.normal(size=rows)
    return pd.DataFrame(
        {
            "town": pd.Series(list("uvwxyz"))[town].to_numpy(),
            "distance": np.array([5, 1, 9, 2, 7, 3.0])[town],
            "size": np.where(random.random(rows) < 0.1, np.nan, size),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(365, size=rows), "D"),
            "flag": random.random(rows) < 0.5,
            "constant": 0.1,
            "empty": np.nan,
        }
    )


def of_mixed(rows):
    return rows.distance + rows["size"].fillna(0) * rows.flag


def test_a_text_column_shares_with_the_number_that_it_fixes():
    table = mixed()
    found = shap_values(of_mixed, table[:6], table[6:], rule="conditional").values
    half = (table.distance[:6] - table.distance[6:].mean()) / 2
    assert found.town.to_numpy() == pytest.approx(half, abs=0.1)
    assert found.distance.to_numpy() == pytest.approx(half, abs=0.1)
    assert found[["day", "constant", "empty"]].abs().max(axis=None) < 1e-12


def test_values_add_up_and_ignore_the_batch():
    table = mixed()
    cases = table[:4].assign(town=["new", None, "u", "v"])
    options = {"rule": "conditional", "groups": {"both": ["size", "flag"]}, "budget": 3000}
    found = shap_values(of_mixed, cases, table[4:], **options)
    assert (found.base_value + found.values.sum(axis=1)).to_numpy() == pytest.approx(of_mixed(cases))
    alone = shap_values(of_mixed, cases[2:3], table[4:], **options)
    pd.testing.assert_frame_equal(alone.values, found.values[2:3])


def test_a_weight_of_zero_drops_its_row():
    table = mixed(300)
    weights = np.arange(300) % 3 > 0
    found = shap_values(of_mixed, table[:2], table, rule="conditional", weights=weights)
    pd.testing.assert_frame_equal(
        found.values, shap_values(of_mixed, table[:2], table[weights], "conditional").values
    )
