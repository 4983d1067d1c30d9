import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from audit.stats import power

TRIALS = 4_000  # a simulated power then has a standard error of 0.006


def exact_power(rows, effect):
    freedom = 2 * rows - 2
    return stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, effect * math.sqrt(rows / 2))


@given(st.floats(0.02, 1.5), st.floats(1e-3, 1e6))
def test_size_for_a_mean_is_the_smallest_that_gives_a_t_test_its_power(effect, spread):
    rows = power.units_to_assign(power.rows_for_mean(spread, effect * spread))
    assert exact_power(rows + 1, effect) >= 0.8 > exact_power(rows - 1, effect)
    assert exact_power(rows, effect) > 0.795


@pytest.mark.parametrize(("rate", "moved"), [(0.1, 0.12), (0.01, 0.012), (0.5, 0.55), (0.9, 0.85)])
def test_size_for_a_rate_has_its_power_in_both_directions(rate, moved):
    rows, rng = power.units_to_assign(power.rows_for_rate(rate, abs(moved - rate))), np.random.default_rng(0)

    def simulated(other):
        a, b = (rng.binomial(rows, share, TRIALS) / rows for share in (rate, other))
        pooled = (a + b) / 2
        return np.mean(abs(a - b) > 1.96 * np.sqrt(2 * pooled * (1 - pooled) / rows))

    assert simulated(moved) == pytest.approx(0.8, abs=0.025)
    assert simulated(2 * rate - moved) > 0.775


def test_size_for_a_rate_solves_the_power_of_the_pooled_z_test():
    rows = power.rows_for_rate(0.5, 0.25)
    bar = stats.norm.ppf(0.975) * math.sqrt(2 * 0.625 * 0.375 / rows)
    assert stats.norm.sf(bar, 0.25, math.sqrt((0.25 + 0.1875) / rows)) == pytest.approx(0.8)


def test_a_trial_of_whole_clusters_has_its_power():
    rng, each = np.random.default_rng(0), 8
    clusters = np.repeat(np.arange(5_000), each)
    values = rng.normal(size=5_000)[clusters] + rng.normal(size=len(clusters))
    weights = np.ones(len(values))
    effect = power.design_effect(values, clusters, weights)
    assert effect == pytest.approx(1 + (each - 1) * 0.5, rel=0.03)
    units = power.units_to_assign(power.rows_for_mean(power.spread_of(values, weights), 0.5) * effect, each)
    a, b = rng.normal(size=(2, units, TRIALS)) + rng.normal(size=(2, units, TRIALS, each)).mean(axis=-1)
    assert np.mean(stats.ttest_ind(a, b + 0.5).pvalue < 0.05) == pytest.approx(0.8, abs=0.03)


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=30, unique=True))
def test_rows_that_stand_alone_need_no_allowance(values):
    values, weights = np.array(values, dtype=float), np.ones(len(values))
    assert power.design_effect(values, np.arange(len(values)), weights) == pytest.approx(1)
    assert power.spread_of(values, 7 * weights) == pytest.approx(values.std(ddof=1))


def test_the_default_change_is_round_and_fits_a_rare_rate():
    assert power.default_change(38.2) == 4
    assert power.default_change(0.5, rate=0.5) == 0.05
    assert power.default_change(0.0995, rate=0.01) == power.default_change(0.0995, rate=0.99) == 0.002
