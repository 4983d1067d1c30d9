import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from statsmodels.treatment.treatment_effects import TreatmentEffect

from audit.stats import doubly_robust
from audit.stats.covariates import terms_of
from audit.stats.cross_fit import CrossFit
from tests.checks.study_simulations import OBSERVED, X, confounded, estimate


def test_it_agrees_with_statsmodels_where_straight_lines_are_right():
    frame = confounded(np.random.default_rng(0), 1_900)
    design = sm.add_constant(frame[X].to_numpy())
    chosen = sm.Logit(frame.t.to_numpy(), design).fit(disp=0)
    expected = TreatmentEffect(sm.OLS(frame.y.to_numpy(), design), frame.t.to_numpy(), chosen).aipw()
    found = estimate(frame, **OBSERVED)
    assert found.estimate == pytest.approx(expected.effect[0], abs=0.3 * expected.sd[0])
    assert found.standard_error == pytest.approx(expected.sd[0], rel=0.06)


@pytest.mark.parametrize("treated_only", [False, True])
@pytest.mark.parametrize("wrong", ["chances", "outcomes"])
def test_one_wrong_model_of_the_two_does_no_harm(wrong, treated_only):
    frame = confounded(np.random.default_rng(0), 100_000)
    chance = expit(0.6 * frame.x1 - 0.4 * frame.x2) if wrong == "outcomes" else np.full(len(frame), 0.5)
    base = (2 * frame.x1 - frame.x2 + frame.x3).to_numpy()
    expected = np.array([base + frame.gain, base]) * (wrong == "chances")
    by = doubly_robust.weighting(np.c_[1 - chance, chance], frame.t.values, frame.w.values, 1, treated_only)
    found = doubly_robust.difference(frame.y.values, *expected, by, frame.site.values)
    truth = frame.gain[frame.t == 1].mean() if treated_only else frame.gain.mean()
    assert found.estimate == pytest.approx(truth, abs=0.05)


def test_a_hidden_factor_that_made_the_whole_effect_is_as_strong_as_stated():
    rng, rows = np.random.default_rng(0), 40_000
    hidden = rng.random(rows) < 0.5
    chance = np.where(hidden, 0.75, 0.25)
    t = 1 * (rng.random(rows) < chance)
    # It makes up 1/4 of the true weights' variance. The noise gives it 1/4 of the outcome's, given t.
    y = hidden + rng.normal(scale=0.75, size=rows)
    by = doubly_robust.weighting(np.full((rows, 2), 0.5), t, np.ones(rows), 1, False)
    means = np.array([y[t == 0].mean(), y[t == 1].mean()])
    scale = doubly_robust.bias_scale(y - means[t], np.ones(rows), by)
    assert doubly_robust.robustness(means[1] - means[0], scale) == pytest.approx(0.25, abs=0.01)


@given(st.floats(-100, 100).filter(lambda effect: abs(effect) > 1e-3), st.floats(0.1, 100))
def test_the_stated_strength_is_where_the_bias_equals_the_effect(effect, scale):
    share = doubly_robust.robustness(effect, scale)
    assert scale * np.sqrt(share * share / (1 - share)) == pytest.approx(abs(effect))


def test_no_row_is_predicted_from_its_own_cluster():
    frame = confounded(np.random.default_rng(0), 400, sites=40)
    fit = CrossFit(frame[X].values, frame.t.values, frame.w.values, frame.site.values, seed=0)
    own, y = (frame.site == 0).to_numpy(), frame.y.to_numpy()
    before, after = fit.outcomes(y, 1), fit.outcomes(np.where(own, y.mean(), y), 1)
    assert after[own] == pytest.approx(before[own]) and after[~own] != pytest.approx(before[~own])


def test_terms_flag_gaps_and_pool_rare_levels():
    frame = pd.DataFrame({"n": [np.nan, *range(19)], "town": ["a"] * 9 + ["b"] * 9 + ["c", "d"], "same": 1})
    terms = terms_of(frame.assign(day=pd.date_range("2020-01-01", periods=20)))
    assert (terms.columns, terms.pooled) == (["n", "n", "town", "town", "day"], ["town"])
    assert terms.values.std(axis=0) == pytest.approx(1)
