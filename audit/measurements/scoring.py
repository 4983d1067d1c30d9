"""Score predictions on an audit's rows, the same way for every check."""

import numpy as np

from audit.arrays import Floats
from audit.context import Context
from audit.stats.metrics import Metric, classification_metrics, regression_metrics
from audit.stats.weighted import quantiles
from audit.subject import Rows


def metrics_for(context: Context, rows: Rows, predictions: Floats) -> dict[str, Metric]:
    """The metrics that fit this model, for labelled rows and their (rows, outputs) predictions."""
    subject, decision = context.subject, context.spec.model.decision
    if subject.classes is None:
        return regression_metrics(rows.target, predictions[:, 0])
    threshold = decision.threshold if decision else None
    return classification_metrics(rows.target, predictions, subject.about.output, subject.positive, threshold)


def leading_metric(context: Context) -> str:
    """The one metric by which two fits are compared."""
    return "rmse" if context.subject.classes is None else "roc_auc"


def baseline_metrics(context: Context, rows: Rows) -> dict[str, Metric]:
    """The metrics of the best constant: from the training rows, or else from the held-out ones.

    That is the mean for squared errors, the median for absolute ones, and the classes' shares.
    """
    subject = context.subject
    known = (subject.train or subject.holdout).labelled
    weights = known.weights_or_ones
    if subject.classes is None:
        mean, median = np.average(known.target, weights=weights), quantiles(known.target, [0.5], weights)[0]
        by_median = regression_metrics(rows.target, np.full(len(rows), median))
        by_mean = regression_metrics(rows.target, np.full(len(rows), mean))
        return by_mean | {name: by_median[name] for name in ("mae", "median_error")}
    shares = np.bincount(known.target.astype(int), weights, len(subject.classes)) / weights.sum()
    commonest = np.eye(len(shares))[shares.argmax()]
    threshold = 1.0 if context.spec.model.decision or subject.about.output == "label" else None

    def constant(row: Floats, output: str, threshold: float | None) -> dict[str, Metric]:
        predictions = np.broadcast_to(row, (len(rows), len(row)))
        return classification_metrics(rows.target, predictions, output, subject.positive, threshold)

    return constant(commonest, "label", threshold) | constant(shares, "probability", None)
