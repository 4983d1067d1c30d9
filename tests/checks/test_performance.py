import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle
from sklearn.calibration import calibration_curve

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
