import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint, proportions_ztest

from audit.stats.cuts import round_cuts, roundest
from audit.stats.means import group_means
from audit.stats.ranks import auc_parts, chances_from
from audit.stats.slices import Condition, SliceSearch

ONE, OTHER = np.array([0]), np.array([1])


def test_intervals_are_students_and_wilsons():
    rng = np.random.default_rng(0)
    values, groups = rng.normal(size=90), rng.integers(2, size=90)
    mine = values[groups == 1]
    low, high = group_means(values, np.ones(90), groups, 2).interval()
    assert (low[1], high[1]) == pytest.approx(stats.ttest_1samp(mine, 0).confidence_interval())
    low, high = group_means(values > 1, np.ones(90), groups, 2).share_interval()
    assert (low[1], high[1]) == pytest.approx(
        proportion_confint((mine > 1).sum(), len(mine), method="wilson")
    )


def test_the_variance_over_entities_is_the_sandwich_estimate():
    rng, entities = np.random.default_rng(1), np.arange(600) // 6
    values = rng.normal(size=100)[entities] + rng.normal(size=600)
    fit = sm.OLS(values, np.ones(600)).fit(cov_type="cluster", cov_kwds={"groups": entities})
    means = group_means(values, np.ones(600), np.zeros(600, dtype=int), 1, entities)
    assert means.variance[0] == pytest.approx(fit.bse[0] ** 2)
    assert means.size[0] == pytest.approx(600 / (1 + 5 * 0.5), rel=0.2)


def test_a_rare_event_that_did_not_occur_is_no_proof():
    values, groups = np.r_[np.ones(50), np.zeros(990)], np.r_[np.zeros(1000, int), np.ones(40, int)]
    gap, error, p_value = group_means(values, np.ones(1040), groups, 2).difference(ONE, OTHER)
    assert gap / error == pytest.approx(proportions_ztest([50, 0], [1000, 40])[0])
    assert p_value[0] > 0.05


@given(st.integers(0, 1000), st.integers(2, 5))
def test_copying_each_entitys_rows_adds_no_evidence(seed, copies):
    rng = np.random.default_rng(seed)
    values, weights, groups = rng.normal(size=40), rng.uniform(0.5, 2, 40), np.arange(40) % 2
    again = np.repeat(np.arange(40), copies)
    once, often = (
        group_means(values, weights, groups, 2),
        group_means(values[again], weights[again], groups[again], 2, again),
    )
    assert often.value == pytest.approx(once.value)
    assert often.variance == pytest.approx(once.variance)


@given(st.integers(0, 1000))
def test_the_parts_of_an_area_average_to_it(seed):
    rng = np.random.default_rng(seed)
    scores, truth, weights = rng.integers(6, size=50) * 1.0, np.arange(50) % 3 == 0, rng.uniform(0.1, 2, 50)
    area = np.average(auc_parts(scores, truth, weights), weights=weights)
    assert area == pytest.approx(roc_auc_score(truth, scores, sample_weight=weights))
    chances = chances_from(scores, truth, weights)
    assert weights @ chances == pytest.approx(weights @ truth)
    assert (np.diff(chances[np.argsort(scores)]) >= 0).all()


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(23.1, 27.9, 25), (-3, 8, 0), (0.61, 0.74, 0.7), (980, 1400, 1000)]
)
def test_the_roundest_number(low, high, expected):
    assert roundest(low, high) == expected


@given(st.lists(st.floats(-1e12, 1e12) | st.just(0.0), min_size=1, max_size=60))
def test_no_band_is_empty(values):
    cuts = round_cuts(np.array(values), np.ones(len(values)), 4)
    assert np.bincount(np.searchsorted(cuts, values, side="right"), minlength=len(cuts) + 1).all()
    assert bool(cuts) == (len(set(values)) > 1)


def test_the_search_finds_a_range_within_a_level():
    rng = np.random.default_rng(2)
    codes = list(rng.integers([[10], [3], [10]], size=(3, 4000)))
    values = rng.normal(size=4000) + 2 * ((codes[0] >= 3) & (codes[0] <= 5) & (codes[1] == 2))
    best = SliceSearch(codes, [10, 0, 10], np.ones(4000), 30).highest(values, 0.3, 3)[0]
    assert set(best) == {Condition(0, 3, 5), Condition(1, 2, 2)}
