import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from audit.stats.arms import Comparison, share_interval

SEEDS = st.integers(0, 10_000)


def draw(seed, rows=90):
    rng = np.random.default_rng(seed)
    treated, x = rng.permutation(rows) < rows / 3, rng.normal(size=(rows, 2))
    y = x[:, 0] + treated * (1 + x[:, 1]) + (1 + treated) * rng.normal(size=rows)
    return treated, x - x.mean(axis=0), y, rng.uniform(0.5, 3, rows)


@given(SEEDS)
def test_a_plain_difference_has_welchs_standard_error(seed):
    treated, _, y, _ = draw(seed)
    found = Comparison(treated, np.ones(90), np.arange(90)).of(y)
    welch = stats.ttest_ind(y[treated], y[~treated], equal_var=False)
    assert found.estimate == pytest.approx(y[treated].mean() - y[~treated].mean())
    assert found.estimate / found.standard_error == pytest.approx(welch.statistic)
    assert found.control_mean == pytest.approx(y[~treated].mean())
    assert 29 <= found.freedom <= 88


@given(SEEDS)
def test_an_adjusted_weighted_difference_is_statsmodels_hc2(seed):
    treated, x, y, w = draw(seed)
    design = np.column_stack([np.ones(90), treated, x, treated[:, None] * x])
    expected = sm.WLS(y, design, w).fit(cov_type="HC2")
    found = Comparison(treated, w, np.arange(90), x).of(y)
    assert (found.estimate, found.standard_error) == pytest.approx((expected.params[1], expected.bse[1]))


@given(SEEDS)
def test_clusters_match_cr2_and_its_freedom_written_out_in_full(seed):
    _, x, y, _ = draw(seed)
    clusters = np.sort(np.r_[np.arange(10), np.random.default_rng(seed).integers(10, size=80)])
    treated = clusters % 2 == 1
    design = np.column_stack([np.ones(90), treated, x, treated[:, None] * x])
    solver = np.linalg.pinv(design)
    leftover = np.eye(90) - design @ solver
    maps = np.array(
        [
            solver[1, rows] @ linalg.inv(linalg.sqrtm(leftover[np.ix_(rows, rows)])) @ leftover[rows]
            for rows in (clusters == cluster for cluster in range(10))
        ]
    )
    roots = np.linalg.eigvalsh(maps @ maps.T)
    found = Comparison(treated, np.ones(90), clusters, x).of(y)
    assert found.standard_error == pytest.approx(np.linalg.norm(maps @ y))
    assert found.freedom == pytest.approx(roots.sum() ** 2 / (roots**2).sum())


@given(SEEDS)
def test_repeated_and_constant_terms_change_nothing(seed):
    treated, x, y, w = draw(seed)
    padded = np.column_stack([x, 2 * x[:, 0], treated - treated.mean()])
    plain, found = (Comparison(treated, w, np.arange(90), terms).of(y) for terms in (x, padded))
    assert (found.estimate, found.standard_error) == pytest.approx((plain.estimate, plain.standard_error))


def test_no_event_in_either_arm_still_leaves_room_for_an_effect():
    treated, y, clusters = np.arange(30) < 10, np.zeros(30), np.arange(30)
    found = Comparison(treated, np.ones(30), clusters).of(y)
    most = [stats.binomtest(0, rows).proportion_ci(method="wilson").high for rows in (10, 20)]
    interval = share_interval(found, 0.95, y, (1.0 * treated, 1.0 * ~treated), clusters)
    assert interval == pytest.approx((-most[1], most[0]))
