import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle
from sklearn.calibration import calibration_curve

from audit import InputError
from audit.stats.bootstrap import estimate
from audit.stats.metrics import classification_metrics, mean_of, regression_metrics
from tests.helpers import codes, fitted, run, table

MANAGER = {"audiences": ["manager"]}


def figures(audit):
    return {metric["name"]: metric for metric in audit.checks["performance"].result["metrics"]}


def values(metrics, weights):
    return {name: metric(weights[None].astype(float))[0] for name, metric in metrics.items()}


@given(st.integers(0, 10**6), st.sampled_from([0, 2e10]))
def test_regression_metrics_equal_scikit_learns(seed, offset):
    rng = np.random.default_rng(seed)
    (y, noise), weights = rng.normal(size=(2, 40)).round(1), rng.integers(0, 4, 40)
    y, guess = y + offset, y + noise + offset
    repeated = y.repeat(weights), guess.repeat(weights)
    assert values(regression_metrics(y, guess), weights) == pytest.approx(
        {
            "mae": oracle.mean_absolute_error(*repeated),
            "median_error": oracle.median_absolute_error(*repeated),
            "rmse": oracle.root_mean_squared_error(*repeated),
            "bias": np.mean(repeated[1] - repeated[0]),
            "r2": oracle.r2_score(*repeated),
        },
        rel=1e-6,
        abs=1e-9,
    )


@given(st.integers(0, 10**6), st.sampled_from([0, 1]))
def test_binary_metrics_equal_scikit_learns_with_ties_and_weights(seed, positive):
    rng = np.random.default_rng(seed)
    y, chance, weights = np.arange(60) % 2, rng.integers(1, 10, 60) / 10, rng.random(60)
    predictions = np.column_stack([1 - chance, chance] if positive else [chance, 1 - chance])
    truth, flagged, keys = y == positive, chance >= 0.5, {"sample_weight": weights}
    recall = oracle.recall_score(truth, flagged, **keys)
    assert values(
        classification_metrics(y, predictions, "probability", positive, 0.5), weights
    ) == pytest.approx(
        {
            "roc_auc": oracle.roc_auc_score(truth, chance, **keys),
            "average_precision": oracle.average_precision_score(truth, chance, **keys),
            "log_loss": oracle.log_loss(truth, chance, **keys),
            "brier": oracle.brier_score_loss(truth, chance, **keys),
            "accuracy": oracle.accuracy_score(truth, flagged, **keys),
            "precision": oracle.precision_score(truth, flagged, **keys),
            "recall": recall,
            "false_negative_rate": 1 - recall,
            "false_positive_rate": 1 - oracle.recall_score(~truth, ~flagged, **keys),
        }
    )


def test_a_multiclass_audit_equals_scikit_learn():
    holdout = table(seed=2, task="multiclass").assign(w=np.arange(600) % 3 + 0.5)
    model, keys = fitted(table(seed=1, task="multiclass")), {"sample_weight": holdout.w}
    found = figures(run(MANAGER | {"data": {"weight": "w"}}, "multiclass", holdout=holdout))
    chances, choices = model.predict_proba(holdout), model.predict(holdout)
    assert {name: metric["value"] for name, metric in found.items()} == pytest.approx(
        {
            "roc_auc": oracle.roc_auc_score(holdout.y, chances, multi_class="ovr", **keys),
            "accuracy": oracle.accuracy_score(holdout.y, choices, **keys),
            "balanced_accuracy": oracle.balanced_accuracy_score(holdout.y, choices, **keys),
            "log_loss": oracle.log_loss(holdout.y, chances, **keys),
            "brier": oracle.brier_score_loss(holdout.y, chances, **keys),
        }
    )


def test_the_baseline_comes_from_the_training_rows_and_unlabelled_rows_are_counted():
    train, holdout = table(seed=1), table(seed=2)
    holdout.loc[:99, "y"] = np.nan
    audit, known = run(MANAGER, holdout=holdout), holdout.y.dropna()
    assert figures(audit)["rmse"]["baseline"] == pytest.approx(
        np.sqrt(((known - train.y.mean()) ** 2).mean())
    )
    assert figures(audit)["mae"]["baseline"] == pytest.approx(
        (known - train.y.quantile(0.5, "lower")).abs().mean()
    )
    assert "100 cases with no recorded outcome" in " ".join(audit.checks["performance"].limits)
    assert codes(audit.checks["performance"]) == {}


@pytest.mark.parametrize("copies", [1, 5])
def test_intervals_cover_the_truth_also_when_entities_repeat(copies):
    covered = 0
    for seed in range(200):
        errors = np.random.default_rng(seed).normal(size=150).repeat(copies)
        clusters = np.arange(150).repeat(copies) if copies > 1 else None
        found = estimate({"bias": mean_of(errors)}, np.ones(len(errors)), clusters, seed)["bias"]
        covered += found.low <= 0 <= found.high
    assert 0.9 <= covered / 200 <= 0.985


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_a_model_no_better_than_a_constant_fails(task):
    rows = table(200, 2, task)  # every row with every outcome: nothing can tell them apart
    holdout = pd.concat([rows.assign(y=outcome) for outcome in rows.y.unique()[:3]])
    assert (
        codes(run(MANAGER, task, holdout=holdout).checks["performance"])["no-better-than-baseline"] == "fail"
    )


def test_poor_calibration_is_a_separate_finding_and_letters_then_speak_of_a_score():
    model, holdout = fitted(table(seed=1, task="binary")), table(2000, 2, "binary")
    model[-1].intercept_ += 1.5
    audit = run({"audiences": ["customer"]}, "binary", model=model, holdout=holdout)
    assert codes(audit.checks["performance"]) == {"poorly-calibrated": "review"}
    observed, predicted = calibration_curve(
        holdout.y, model.predict_proba(holdout)[:, 1], pos_label="yes", n_bins=10, strategy="quantile"
    )
    gap = audit.checks["performance"].result["calibration"]["gap"]
    assert gap == pytest.approx(np.abs(observed - predicted).mean(), abs=0.005)
    assert "not a percentage chance" in audit.html()


def test_too_little_to_judge_is_never_a_pass():
    assert codes(run(MANAGER, holdout=table(20, 2)).checks["performance"])["holdout-small"] == "review"
    constant = run(MANAGER, holdout=table(seed=2).assign(y=1.0))
    assert (constant.checks["performance"].status, constant.verdict) == ("not_run", "review")


@pytest.mark.parametrize(("shift", "way"), [(1.5, "low"), (-1.5, "high")])
def test_estimates_that_run_high_or_low_need_review(shift, way):
    holdout, model = table(seed=2), fitted(table(seed=1))
    holdout["y"] += shift
    check = run({"audiences": ["customer"]}, model=model, holdout=holdout).checks["performance"]
    share = (np.sign(holdout.y - model.predict(holdout)) == np.sign(shift)).mean()
    [finding] = (finding for finding in check.findings if finding.code == "biased-estimates")
    assert finding.severity == "review"
    assert f"{share:.0%} of them are too {way}" in finding.message


@pytest.mark.parametrize("centre", [1, np.exp(0.5)], ids=["median", "mean"])
def test_a_model_of_a_skewed_outcomes_median_or_mean_is_not_called_biased(centre):
    level, noise = np.random.default_rng(0).lognormal(size=(2, 3000))
    holdout = pd.DataFrame({"y": level * noise, "score": level * centre})
    spec = {"model": {"scores": "score"}, "audiences": ["manager"]}
    assert "biased-estimates" not in codes(run(spec, holdout=holdout, train=False).checks["performance"])


def test_a_score_that_runs_against_its_class_is_refused_and_reversed_chances_fail():
    holdout = table(task="binary")

    def performance(scores, positive):
        spec = {"model": {"scores": "score"}, "data": {"positive": positive}, "audiences": ["manager"]}
        return run(spec, holdout=holdout.assign(score=scores), train=False).checks["performance"]

    with pytest.raises(InputError, match="If a high score means 'no', set data"):
        performance(600 - 50 * holdout.a, "yes")
    assert performance(600 - 50 * holdout.a, "no").result["beats_baseline"]
    assert codes(performance(600 - 50 * holdout.noise, "yes"))["no-better-than-baseline"] == "fail"
    assert "wrong way round" in performance(1 / (1 + np.exp(holdout.a)), "yes").findings[0].message


def test_lay_readers_are_told_of_weights_and_of_the_rule_that_decides():
    holdout, model = table(seed=2, task="multiclass").assign(w=[1, 5] * 300), fitted(table(task="multiclass"))
    spec = {
        "model": {"decision": {"threshold": 0.2, "adverse": "below", "labels": {"favourable": "in"}}},
        "data": {"positive": "high", "weight": "w"},
        "audiences": ["manager"],
    }
    summary = run(spec, model=model, holdout=holdout, train=False).checks["performance"].plain.summary
    recall = oracle.recall_score(
        holdout.y == "high", model.predict_proba(holdout)[:, 0] >= 0.2, sample_weight=holdout.w
    )
    assert f"The rule gives “in” to {recall:.0%} of those that have “y: high”" in summary
    assert "in proportion to “w”" in summary
