"""Each metric's name in results and specs, and how a report speaks of it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class MetricName:
    label: str
    form: Literal["amount", "share", "number"]
    better: Literal["higher", "lower", "zero"]


METRICS = {
    "mae": MetricName("Mean absolute error", "amount", "lower"),
    "median_error": MetricName("Median absolute error", "amount", "lower"),
    "rmse": MetricName("Root mean squared error", "amount", "lower"),
    "bias": MetricName("Mean of estimate minus outcome", "amount", "zero"),
    "r2": MetricName("R²", "number", "higher"),
    "roc_auc": MetricName("Area under the ROC curve", "number", "higher"),
    "average_precision": MetricName("Average precision", "number", "higher"),
    "log_loss": MetricName("Log loss", "number", "lower"),
    "brier": MetricName("Brier score", "number", "lower"),
    "accuracy": MetricName("Accuracy", "share", "higher"),
    "balanced_accuracy": MetricName("Balanced accuracy", "share", "higher"),
    "precision": MetricName("Precision", "share", "higher"),
    "recall": MetricName("Recall", "share", "higher"),
    "false_positive_rate": MetricName("False positive rate", "share", "lower"),
    "false_negative_rate": MetricName("False negative rate", "share", "lower"),
}
