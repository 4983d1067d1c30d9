"""Each group's figures, and the widest gap in each figure."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from audit.arrays import Bools, Floats
from audit.context import Context, once
from audit.measurements.groups import Grouping
from audit.notions import NOTIONS
from audit.scans import SMALLEST_SHOWN
from audit.stats.means import Means, group_means
from audit.stats.ranks import auc_parts, chances_from

BEYOND_DOUBT = 1e-6

Matters = Callable[[str, Floats, Floats], Bools]
"""Given a figure's name and pairs of its higher and lower values, which gaps are large enough to raise."""


@dataclass(frozen=True)
class Averaged:
    """A figure that is the mean of `values` over the held-out rows in `among`."""

    values: Floats | Bools
    among: Bools
    least_spread: Floats | None = None


@dataclass(frozen=True)
class Figure:
    means: Means
    low: Floats
    high: Floats
    rows: Floats
    """The independent rows behind it; for a ranking, those of the rarer outcome."""

    def judged(self, min_rows: int) -> Bools:
        return (self.rows >= min_rows - 1e-6) & (self.means.entities >= SMALLEST_SHOWN)


@once
def averaged(context: Context) -> dict[str, Averaged]:
    """The figures that this model and spec allow, and `outcome`, which describes the groups."""
    subject, decision, rows = context.subject, context.spec.model.decision, context.subject.holdout
    scores, known = subject.predictions[:, subject.positive], ~np.isnan(rows.target)
    output, truth = subject.about.output, rows.target == subject.positive
    found = {"outcome": Averaged(truth if subject.classes else rows.target, known)}
    flagged = scores >= (decision.threshold if decision else 1)
    if decision:
        found["selection_rate"] = Averaged(flagged == (decision.adverse == "below"), known | ~known)
    if not subject.classes:
        errors = scores - rows.target
        return found | {"mae": Averaged(np.abs(errors), known), "bias": Averaged(errors, known)}
    if decision or (output == "label" and len(subject.classes) == 2):
        found["false_positive_rate"] = Averaged(flagged, known & ~truth)
        found["false_negative_rate"] = Averaged(~flagged, truth)
        found["precision"] = Averaged(truth, known & flagged)
    elif len(subject.classes) > 2:
        found["accuracy"] = Averaged(subject.predictions.argmax(axis=1) == rows.target, known)
    if output != "label":
        chances = (
            scores if output == "probability" else chances_from(scores, truth, rows.weights_or_ones * known)
        )
        found["calibration_gap"] = Averaged(chances - truth, known, chances * (1 - chances))
    return found


def group_figures(context: Context, grouping: Grouping) -> dict[str, Figure]:
    rows, figures = context.subject.holdout, {}

    def means_of(values: Floats | Bools, among: Bools) -> Means:
        weights = rows.weights_or_ones * among
        return group_means(values.astype(float), weights, grouping.codes, len(grouping), rows.clusters)

    for name, figure in averaged(context).items():
        means = means_of(figure.values, figure.among)
        if figure.values.dtype == bool:
            low, high = means.share_interval()
        else:
            least = 0 if figure.least_spread is None else means_of(figure.least_spread, figure.among).value
            low, high = means.interval(least)
        figures[name] = Figure(means, np.maximum(low, 0) if name == "mae" else low, high, means.size)
    if "calibration_gap" in figures and "precision" not in figures:
        figures["roc_auc"] = _ranking(context, grouping, means_of)
    return figures


def _ranking(
    context: Context, grouping: Grouping, means_of: Callable[[Floats | Bools, Bools], Means]
) -> Figure:
    subject, rows = context.subject, context.subject.holdout
    scores, truth = subject.predictions[:, subject.positive], rows.target == subject.positive
    known, weights, parts = ~np.isnan(rows.target), rows.weights_or_ones, np.full(len(rows), np.nan)
    order = np.argsort(grouping.codes, kind="stable")
    for members in np.split(order, np.cumsum(np.bincount(grouping.codes))[:-1]):
        if (found := auc_parts(scores[members], truth[members], (weights * known)[members])) is not None:
            parts[members] = found
    means = means_of(parts, known & ~np.isnan(parts))
    means = replace(means, value=np.clip(means.value, 0, 1))
    rarer = np.minimum(means_of(truth, truth).size, means_of(truth, known & ~truth).size)
    # A perfect ranking does not vary, so the rarer outcome's count bounds it.
    low, high = replace(means, size=np.where(means.variance > 1e-20, means.size, rarer)).share_interval()
    return Figure(means, low, high, rarer)


def group_records(
    context: Context, grouping: Grouping, figures: dict[str, Figure], min_rows: int
) -> list[dict[str, Any]]:
    rows, records = context.subject.holdout, []
    counts = np.bincount(grouping.codes)
    people = group_means(
        np.zeros(len(rows)), rows.weights_or_ones, grouping.codes, len(grouping), rows.clusters
    ).entities
    judged = {name: figure.judged(min_rows) for name, figure in figures.items()}
    in_order = len(grouping.parts) == 1 and grouping.parts[0].ordered
    for group in range(len(grouping)) if in_order else np.argsort(-counts, kind="stable").tolist():
        hidden = bool(people[group] < SMALLEST_SHOWN)
        shown = {
            name: {
                "value": figure.means.value[group],
                "low": min(figure.low[group], figure.means.value[group]),
                "high": max(figure.high[group], figure.means.value[group]),
                "judged": bool(judged[name][group]),
                "printable": bool(
                    min(figure.means.entities[group], figure.rows[group] * 2) >= SMALLEST_SHOWN
                ),
            }
            for name, figure in figures.items()
            if not hidden and np.isfinite(figure.means.value[group])
        }
        compared = {name: figure for name, figure in shown.items() if name in NOTIONS}
        records.append(
            {
                "by": " × ".join(grouping.columns),
                "value": " × ".join(grouping.values(group)),
                "label": " and ".join(grouping.labels(group)),
                "rows": int(counts[group]),
                "hidden": hidden,
                "too_small": not any(figure["judged"] for figure in compared.values()),
                "figures": compared,
                **{name: figure["value"] for name, figure in shown.items()},
            }
        )
    return records


def widest_gaps(
    grouping: Grouping, figures: dict[str, Figure], min_rows: int, matters: Matters
) -> list[dict[str, Any]]:
    """For each figure, the pair of groups whose gap matters and is least like chance, if there is one.

    Its p-value allows for every pair that could have been chosen.
    """
    gaps = []
    for name in (name for name in NOTIONS if name in figures):
        means, judged = figures[name].means, np.flatnonzero(figures[name].judged(min_rows))
        if len(judged) < 2:
            continue
        judged = judged[np.argsort(-means.value[judged], kind="stable")]
        higher, lower = (judged[side] for side in np.triu_indices(len(judged), 1))
        gap, error, p_values = means.difference(higher, lower)
        large = matters(name, means.value[higher], means.value[lower])
        p_values = np.minimum(2 * len(gap) * p_values, 1)
        # Among pairs that are all beyond doubt, the widest sure gap says most.
        best = int(np.lexsort((3 * error - gap, np.where(large, np.maximum(p_values, BEYOND_DOUBT), 2)))[0])
        gaps.append(
            {
                "by": " × ".join(grouping.columns),
                "columns": grouping.columns,
                "figure": name,
                "higher": " and ".join(grouping.labels(higher[best])),
                "lower": " and ".join(grouping.labels(lower[best])),
                "higher_value": means.value[higher[best]],
                "lower_value": means.value[lower[best]],
                "standard_error": error[best],
                "large": bool(large[best]),
                "p_value": p_values[best],
            }
        )
    return gaps
