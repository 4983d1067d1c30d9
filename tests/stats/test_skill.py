import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import r2_score, roc_auc_score

from audit.stats.formulas import dividing_pair, links_around, shortest_sum
from audit.stats.identifiers import is_identifier
from audit.stats.skill import FOLDS, Outcome, lookup_skill, skill_alone, skill_together

seeds = st.integers(0, 10_000)


def outcome(values, classes=0, weights=None):
    weights = np.ones(len(values)) if weights is None else weights
    return Outcome(np.asarray(values, dtype=float), classes, weights, np.arange(len(values)) % FOLDS)


@given(seeds)
def test_a_columns_order_scores_as_scikit_learn_scores_it(seed):
    rng = np.random.default_rng(seed)
    y, weights = np.arange(200) % 2, rng.uniform(0.5, 2, 200)
    x = pd.Series(-2 * y + rng.normal(size=200))
    by_hand = 2 * roc_auc_score(y, -x, sample_weight=weights) - 1
    assert by_hand - 1e-9 <= skill_alone(x, outcome(y, 2, weights)) <= by_hand + 0.05


@given(seeds)
def test_a_look_up_is_scored_on_rows_that_it_did_not_learn_from(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"code": rng.integers(6, size=900), "fold": np.arange(900) % FOLDS})
    frame["y"] = frame.code % 3 + rng.normal(size=900)
    means = {fold: frame[frame.fold != fold].groupby("code").y.mean() for fold in range(FOLDS)}
    by_hand = r2_score(
        frame.y, [means[fold][code] for code, fold in zip(frame.code, frame.fold, strict=True)]
    )
    assert lookup_skill(frame.code.to_numpy(), outcome(frame.y)) == pytest.approx(by_hand, abs=1e-3)
    assert lookup_skill(np.arange(900), outcome(frame.y)) == pytest.approx(0, abs=1e-9)


def test_luck_is_the_mann_whitney_test():
    y = np.arange(80) < 9
    x = y + np.random.default_rng(0).normal(size=80)
    test = stats.mannwhitneyu(x[y], x[~y], method="asymptotic", use_continuity=False)
    assert outcome(y, 2).luck(abs(2 * roc_auc_score(y, x) - 1)) == pytest.approx(test.pvalue)


def test_two_columns_can_tell_together_what_neither_tells_alone():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 2)))
    either = outcome(frame[0] ^ frame[1], 2)
    assert skill_together(frame, either) == pytest.approx(1)
    assert skill_alone(frame[0], either) < 0.2


@given(seeds, st.integers(2, 9), st.sampled_from([0, 2e10]))
def test_the_parts_of_an_exact_sum_are_found_and_no_others(seed, count, offset):
    rng = np.random.default_rng(seed)
    table, parts = (
        rng.normal(size=(200, 15)) + rng.normal(size=(200, 1)),
        sorted(rng.choice(15, count, replace=False)),
    )
    target = table[:, parts] @ rng.choice([-1, 1, 2], count) + offset
    assert shortest_sum(table, target, np.ones(200), 0.98) == (parts, pytest.approx(1))
    assert shortest_sum(table, target + 3 * rng.normal(size=200), np.ones(200), 0.98) is None


def test_a_difference_divides_two_classes():
    table = np.random.default_rng(0).normal(size=(500, 4))
    table[:, 3] = 100 * table[:, 1] + table[:, 3]
    assert dividing_pair(table, outcome(table[:, 3] > 100 * table[:, 1], 2)) == (
        [1, 3],
        pytest.approx(1, abs=0.01),
    )


def test_a_copy_loses_its_links_once_the_target_is_known_and_a_cause_keeps_them():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(3000, 3))
    y = causes.sum(axis=1) + rng.normal(size=3000)
    copy = y + rng.normal(size=3000)
    plain, given_target = links_around(copy, causes, y, np.ones(3000))
    assert plain == pytest.approx(sm.OLS(copy, sm.add_constant(causes)).fit().rsquared_adj)
    assert given_target < 0.01
    assert links_around(causes[:, 0], causes[:, 1:], y, np.ones(3000))[1] > 0.2


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.arange(0, 900, 3), True),
        ([f"c{i}" for i in range(50)], True),
        (np.arange(20), False),
        (np.arange(300) / 7, False),
        (np.arange(300) // 2, False),
        (np.arange(300) ** 3, False),
        (pd.date_range("2020", periods=300), False),
    ],
)
def test_identifiers(values, expected):
    assert is_identifier(pd.Series(values)) is expected
