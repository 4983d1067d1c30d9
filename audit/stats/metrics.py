"""Metrics as functions of the rows' weights.

Sorting happens once, when a metric is built. A resample, a segment or a group is then only another
vector of weights. Each metric maps weights of shape (draws, rows) to one value per draw, and gives
NaN where it is undefined.
"""

from collections.abc import Callable

import numpy as np

from audit.arrays import Bools, Floats

Metric = Callable[[Floats], Floats]
SMALLEST_PROBABILITY = float(np.finfo(float).eps)


def ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0))


def _total(weights: Floats, values: Floats) -> Floats:
    # einsum, unlike a BLAS product, adds in the same order with any number of threads.
    return np.asarray(np.einsum("dr,r->d", weights, values))


def mean_of(values: Floats | Bools, among: Bools | None = None) -> Metric:
    counted = np.ones(len(values)) if among is None else among.astype(float)
    kept = values * counted
    return lambda weights: ratio(_total(weights, kept), _total(weights, counted))


def median_of(values: Floats) -> Metric:
    order = np.argsort(values, kind="stable")

    def median(weights: Floats) -> Floats:
        below = np.cumsum(np.take(weights, order, axis=1), axis=1)
        half = below[:, -1:] / 2
        lower, upper = (below >= half).argmax(axis=1), (below > half).argmax(axis=1)
        return np.where(half[:, 0] > 0, (values[order[lower]] + values[order[upper]]) / 2, np.nan)

    return median


def covariance_of(first: Floats, second: Floats) -> Metric:
    first, second = first - np.median(first), second - np.median(second)  # keeps precision near 1e10
    product, one, other = mean_of(first * second), mean_of(first), mean_of(second)
    return lambda weights: product(weights) - one(weights) * other(weights)


def correlation_of(first: Floats, second: Floats) -> Metric:
    """Pearson's correlation, taken as 0 where either side is constant."""
    both, one, other = (
        covariance_of(first, second),
        covariance_of(first, first),
        covariance_of(second, second),
    )
    return lambda w: np.nan_to_num(ratio(both(w), np.sqrt(np.maximum(one(w) * other(w), 0))))


class Ranking:
    """Rows ordered by falling score, for the ROC and precision-recall curves and their areas."""

    def __init__(self, truth: Bools, scores: Floats) -> None:
        self._order = np.argsort(-scores, kind="stable")
        self._truth = truth[self._order]
        self._ends = np.append(np.flatnonzero(np.diff(scores[self._order])), len(scores) - 1)

    def counts(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weight of true and of false positives at each distinct score."""
        ordered = np.take(weights, self._order, axis=1)
        hits = ordered * self._truth
        true, false = np.cumsum(hits, axis=1), np.cumsum(ordered - hits, axis=1)
        return np.take(true, self._ends, axis=1), np.take(false, self._ends, axis=1)

    def roc_auc(self, weights: Floats) -> Floats:
        true, false = self.counts(weights)
        area = np.einsum("dr,dr->d", np.diff(false, axis=1), true[:, 1:] + true[:, :-1])
        return ratio((area + false[:, 0] * true[:, 0]) / 2, true[:, -1] * false[:, -1])

    def average_precision(self, weights: Floats) -> Floats:
        true, false = self.counts(weights)
        precision = true / np.maximum(true + false, np.finfo(float).tiny)
        return ratio(np.einsum("dr,dr->d", np.diff(true, axis=1, prepend=0), precision), true[:, -1])


def _class_average(metrics: list[Metric]) -> Metric:
    """The plain mean over the classes that a draw holds."""

    def average(weights: Floats) -> Floats:
        values = np.stack([metric(weights) for metric in metrics])
        return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0).astype(float))

    return average


def regression_metrics(target: Floats, estimates: Floats) -> dict[str, Metric]:
    errors = estimates - target
    squared, spread = mean_of(errors**2), covariance_of(target, target)
    return {
        "mae": mean_of(np.abs(errors)),
        "median_error": median_of(np.abs(errors)),
        "rmse": lambda weights: np.sqrt(squared(weights)),
        "bias": mean_of(errors),
        "r2": lambda weights: 1 - ratio(squared(weights), spread(weights)),
    }


def decision_metrics(truth: Bools, flagged: Bools) -> dict[str, Metric]:
    return {
        "accuracy": mean_of(truth == flagged),
        "precision": mean_of(truth, among=flagged),
        "recall": mean_of(flagged, among=truth),
        "false_positive_rate": mean_of(flagged, among=~truth),
        "false_negative_rate": mean_of(~flagged, among=truth),
    }


def classification_metrics(
    target: Floats, predictions: Floats, output: str, positive: int, threshold: float | None
) -> dict[str, Metric]:
    """`target` holds positions in the columns of `predictions`.

    With two classes, accuracy and error rates need a threshold or a model that gives labels. With more,
    accuracy is that of the likeliest class, and the area under the curve is the mean of one against the rest.
    """
    classes, labels = predictions.shape[1], target.astype(int)
    truth = labels == positive
    metrics: dict[str, Metric] = {}
    if classes == 2:
        ranking = Ranking(truth, predictions[:, positive])
        metrics["roc_auc"] = ranking.roc_auc
        if output != "label":
            metrics["average_precision"] = ranking.average_precision
    else:
        right = predictions.argmax(axis=1) == labels
        present = np.unique(labels)
        metrics["roc_auc"] = _class_average(
            [Ranking(labels == k, predictions[:, k]).roc_auc for k in present]
        )
        metrics["accuracy"] = mean_of(right)
        metrics["balanced_accuracy"] = _class_average([mean_of(right, labels == k) for k in present])
    if output == "probability":
        given = predictions[np.arange(len(labels)), labels]
        squares = (predictions**2).sum(axis=1) - 2 * given + 1
        metrics["log_loss"] = mean_of(-np.log(np.clip(given, SMALLEST_PROBABILITY, 1)))
        metrics["brier"] = mean_of(squares / 2 if classes == 2 else squares)
    if threshold is not None or (output == "label" and classes == 2):
        flagged = predictions[:, positive] >= (1 if threshold is None else threshold)
        metrics = metrics | decision_metrics(truth, flagged) | metrics  # keeps several classes' accuracy
    return metrics
