"""The numbers behind the `performance` check."""

from typing import Any

import numpy as np

from audit.arrays import Bools, Floats
from audit.context import Context
from audit.measurements.scoring import baseline_metrics, metrics_for
from audit.metric_names import METRICS
from audit.scans import FEWEST_JUDGED
from audit.stats.bootstrap import Estimate, draws_for, estimate, value_of, widen_at_edge
from audit.stats.calibration import calibration, wilson
from audit.stats.metrics import Metric, Ranking, correlation_of, ratio
from audit.stats.ranks import auc_parts
from audit.stats.weighted import effective_rows, quantiles
from audit.subject import Rows

TRAINING_ROWS = 20_000  # enough to show a gap that matters
CURVE_POINTS = 120


def runs_backwards(context: Context) -> bool:
    """Whether rows of the explained class score lower than the others, by over four standard errors."""
    subject, rows = context.subject, context.subject.holdout.labelled
    scores, weights = subject.predictions[rows.positions, subject.positive], rows.weights_or_ones
    parts = auc_parts(scores, rows.target == subject.positive, weights)
    if parts is None or len(rows) < FEWEST_JUDGED:
        return False
    area = np.average(parts, weights=weights)
    return bool(area + 4 * np.linalg.norm(weights * (parts - area)) / weights.sum() < 0.5)


def scored_metrics(context: Context, seed: int) -> dict[str, Any]:
    rows = context.subject.holdout.labelled
    predictions, weights = context.subject.predictions[rows.positions], rows.weights_or_ones
    metrics, baseline = metrics_for(context, rows, predictions), baseline_metrics(context, rows)
    regression = context.subject.classes is None
    extra = {"skill": _regression_skill(rows, predictions, metrics, baseline)} if regression else {}
    found = estimate(metrics | extra, weights, rows.clusters, seed)
    trials = trials_behind(context, rows, predictions)
    found |= {name: widened(name, found[name], trials[name]) for name in found.keys() & trials}
    if not regression:
        area = found["roc_auc"]
        found["skill"] = Estimate(2 * area.value - 1, 2 * area.low - 1, 2 * area.high - 1)
    train, train_rows = _training_values(context, seed)
    return {
        "metrics": [
            {
                "name": name,
                **vars(found[name]),
                "baseline": value_of(baseline[name], weights) if name in baseline else None,
                "train": train.get(name),
            }
            for name in METRICS
            if name in found
        ],
        "skill": vars(found["skill"]),
        "resamples": draws_for(len(rows)),
        "train_rows": train_rows,
    }


def _regression_skill(
    rows: Rows, predictions: Floats, metrics: dict[str, Metric], baseline: dict[str, Metric]
) -> Metric:
    """The share of the constant's error that the model removes, on the kinder of the two errors.

    It is capped by the correlation with the outcome, so that a luckier constant does not count as skill.
    """
    correlation = correlation_of(predictions[:, 0], rows.target)

    def skill(weights: Floats) -> Floats:
        gains = [1 - ratio(metrics[name](weights), baseline[name](weights)) for name in ("rmse", "mae")]
        varies = metrics["r2"](weights) * 0  # NaN where a resample holds one outcome alone
        return np.asarray(np.minimum(np.fmax(*gains), correlation(weights)) + varies)

    return skill


def widened(name: str, found: Estimate, trials: float) -> Estimate:
    """Resampling a few events understates how many more there could have been."""
    found = widen_at_edge(found, trials)
    if METRICS[name].form != "share" or trials * min(found.value, 1 - found.value) >= FEWEST_JUDGED:
        return found
    low, high = wilson(np.array([found.value]), np.array([max(trials, 1)]))
    return Estimate(found.value, min(found.low, float(low[0])), max(found.high, float(high[0])))


def trials_behind(context: Context, rows: Rows, predictions: Floats) -> dict[str, float]:
    """How many rows stand behind each share."""
    subject, weights = context.subject, rows.weights_or_ones
    if subject.classes is None:
        return {}
    decision, truth = context.spec.model.decision, rows.target == subject.positive
    flagged = predictions[:, subject.positive] >= (decision.threshold if decision else 1)
    independent = 1 if rows.clusters is None else (rows.clusters.max() + 1) / len(rows)

    def size(among: Bools) -> float:
        return float(effective_rows(weights[among]) * independent)

    rarest = min(size(rows.target == label) for label in np.unique(rows.target))
    return {
        **dict.fromkeys(("roc_auc", "average_precision", "balanced_accuracy"), rarest),
        **dict.fromkeys(("recall", "false_negative_rate"), size(truth)),
        "accuracy": size(truth | ~truth),
        "precision": size(flagged),
        "false_positive_rate": size(~truth),
    }


def _training_values(context: Context, seed: int) -> tuple[dict[str, float | None], int | None]:
    subject = context.subject
    if subject.train is None or subject.model is None:
        return {}, None
    rows = subject.train.labelled.sample(TRAINING_ROWS, seed)
    metrics = metrics_for(context, rows, subject.model.predict(rows.frame))
    return {name: value_of(metric, rows.weights_or_ones) for name, metric in metrics.items()}, len(rows)


def regression_views(context: Context) -> dict[str, Any]:
    """The errors' spread by estimate, and their distribution. No single row's values are kept."""
    rows = context.subject.holdout.labelled
    estimates, weights = context.subject.predictions[rows.positions, 0], rows.weights_or_ones
    errors = rows.target - estimates
    count = int(np.clip(len(rows) // 40, 1, 20))
    edges = np.unique(quantiles(estimates, np.linspace(0, 1, count + 1)[1:], weights))
    band_of = np.searchsorted(edges, estimates)
    bands = [
        [
            quantiles(estimates[band], [0.5], weights[band])[0],
            *quantiles(errors[band], [0.1, 0.5, 0.9], weights[band]),
        ]
        for band in (band_of == number for number in range(len(edges)))
        if weights[band].any()
    ]
    low, high = quantiles(errors, [0.005, 0.995], weights)
    least = max(1e-6 * float(np.abs(rows.target).max()), 1e-9)
    bounds = np.linspace(min(low, -least), max(high, least), 41)
    shares = np.histogram(errors, bounds, weights=weights)[0] / weights.sum()
    return {
        "residuals": {
            **dict(zip(("estimate", "low", "median", "high"), np.array(bands).T.tolist(), strict=True)),
            "edges": bounds.tolist(),
            "shares": shares.tolist(),
            "error_90": quantiles(np.abs(errors), [0.9], weights)[0],
            "too_low": np.average(errors > 0, weights=weights),
            "too_high": np.average(errors < 0, weights=weights),
        }
    }


def classification_views(context: Context) -> dict[str, Any]:
    """Curves for the explained class against the rest, and each class's own figures."""
    subject, rows = context.subject, context.subject.holdout.labelled
    predictions, weights = subject.predictions[rows.positions], rows.weights_or_ones
    truth, scores = rows.target == subject.positive, predictions[:, subject.positive]
    chosen = predictions.argmax(axis=1)
    views: dict[str, Any] = {"classes": []}
    for label, name in enumerate(subject.about.classes):
        members = rows.target == label
        total = weights[members].sum()
        views["classes"].append(
            {
                "name": name,
                "rows": int(members.sum()),
                "share": total / weights.sum(),
                "recall": weights[members & (chosen == label)].sum() / total
                if total and predictions.shape[1] > 2
                else None,
            }
        )
    if not (weights[truth].any() and weights[~truth].any()):
        return views
    true, false = (counts[0] for counts in Ranking(truth, scores).counts(weights[None, :]))
    true, false = true[true + false > 0], false[true + false > 0]
    travelled = true / true[-1] + false / false[-1]
    kept = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], CURVE_POINTS)))
    views["curves"] = {
        "recall": (true[kept] / true[-1]).round(5).tolist(),
        "false_positive_rate": (false[kept] / false[-1]).round(5).tolist(),
        "precision": (true[kept] / (true[kept] + false[kept])).round(5).tolist(),
    }
    ranks = np.searchsorted(np.sort(scores), scores) / len(scores)
    views["bands"] = _listed(calibration(truth, ranks, weights, most=5), "observed", "low", "high", "shares")
    if subject.about.output == "probability":
        bins = calibration(truth, scores, weights, rows.clusters)
        views["calibration"] = _listed(bins, "predicted", "observed", "low", "high", "gap", "p_value")
    return views


def _listed(bins: object, *names: str) -> dict[str, Any]:
    return {name: np.asarray(getattr(bins, name)).tolist() for name in names}
