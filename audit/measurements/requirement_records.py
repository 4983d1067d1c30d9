"""The result of the `requirements` check."""

from typing import Literal

from audit.about import Record

Outcome = Literal["met", "unclear", "missed"]

# For a reader who knows no statistics. The other metrics' names say what they are.
MEANINGS = {
    "mae": "the average size of its errors",
    "median_error": "half of its errors are smaller than this",
    "rmse": "an average error in which large misses count extra",
    "r2": "1 is perfect, and 0 is no better than one guess for all",
    "roc_auc": "how well it ranks, where 1 is perfect",
    "average_precision": "how well its highest scores find the outcome, where 1 is perfect",
    "log_loss": "the error of its chances, in which confident mistakes count extra",
    "brier": "the error of its chances, where 0 is perfect",
    "balanced_accuracy": "how often it is right, with each outcome counted equally",
    "precision": "how often those it picks out do have the outcome",
    "recall": "the share it picks out of those with the outcome",
    "false_positive_rate": "the share it wrongly picks out of those without the outcome",
    "false_negative_rate": "the share it misses of those with the outcome",
}


class Measured(Record):
    scope: str | None
    rows: int
    hidden: bool = False
    """So small that it has no figures, and reports do not name it."""
    too_few: bool = False
    value: float | None = None
    low: float | None = None
    high: float | None = None
    outcome: Outcome


class Judged(Record):
    name: str | None
    metric: str
    min: float | None
    max: float | None
    columns: list[str]
    bar: str
    outcome: Outcome
    scopes: list[Measured]
    """The worst first."""


class Requirements(Record):
    requirements: list[Judged]
    record_missing: list[str]
