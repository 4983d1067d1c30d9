"""The figures that `fairness` compares between groups, and the notion of fairness that each one is."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Notion:
    label: str
    notion: str
    form: Literal["share", "points", "amount"]
    plain: str
    """For a reader who knows no statistics. `{outcome}` and `{favourable}` are filled in."""


NOTIONS = {
    "selection_rate": Notion(
        "Favourable share", "demographic parity", "share", "the share given the decision “{favourable}”"
    ),
    "false_positive_rate": Notion(
        "False positive rate",
        "predictive equality",
        "share",
        "the share wrongly picked out among those without the outcome {outcome}",
    ),
    "false_negative_rate": Notion(
        "False negative rate",
        "equal opportunity",
        "share",
        "the share missed among those with the outcome {outcome}",
    ),
    "precision": Notion(
        "Precision",
        "predictive parity",
        "share",
        "the share with the outcome {outcome} among those picked out",
    ),
    "accuracy": Notion(
        "Accuracy", "accuracy parity", "share", "the share for which its first choice is right"
    ),
    "roc_auc": Notion(
        "Area under the ROC curve",
        "ranking parity",
        "share",
        "the share of pairs that it ranks the right way round",
    ),
    "calibration_gap": Notion(
        "Expected minus observed",
        "calibration",
        "points",
        "the amount by which it overstates the chance of {outcome}",
    ),
    "mae": Notion("Mean absolute error", "error parity", "amount", "the average size of its errors"),
    "bias": Notion("Estimate minus outcome", "calibration", "amount", "the amount by which it overestimates"),
}
