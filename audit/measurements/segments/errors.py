"""A slice's errors: whether they are larger than elsewhere, and whether they could be avoided.

Larger errors alone do not show a fault, since outcomes may simply be harder to predict there. They are
avoidable when a straight line through the model's output, fitted on one half of the slice, does better on
the other half than the same line fitted on all rows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from audit.arrays import Bools, Floats
from audit.context import Context
from audit.scans import SMALLEST_SHOWN
from audit.stats.means import Means, chance_of, group_means
from audit.stats.ranks import chances_from
from audit.subject import Rows

SEARCH_BIAS = 0.1  # standard deviations; a smaller lean is not worth a candidate


@dataclass(frozen=True)
class Errors:
    rows: Rows
    searched: Bools
    """The half in which slices are sought and corrections are fitted."""
    metric: Literal["mae", "brier", "error_rate"]
    losses: Floats
    outcomes: Floats
    estimates: Floats
    """Both are (rows, outputs): amounts, or a flag and a chance for each class."""
    explained: int
    output: str

    def corrected(self, fitted_on: Bools, applied_to: Bools) -> Floats:
        """Estimates from the best line through the model's own, one for each output."""
        x, y, weights = (
            self.estimates[fitted_on],
            self.outcomes[fitted_on],
            self.rows.weights_or_ones[fitted_on],
        )
        centre, level = np.average(x, 0, weights), np.average(y, 0, weights)
        spread, joint = (np.average((x - centre) * other, 0, weights) for other in (x - centre, y - level))
        slope = np.divide(joint, spread, out=np.zeros_like(joint), where=np.ptp(x, axis=0) > 0)
        line = level + slope * (self.estimates[applied_to] - centre)
        return np.asarray(line if self.output == "value" else np.clip(line, 0, 1))

    @cached_property
    def overall(self) -> Floats:
        """Each half corrected as a whole: what is wrong everywhere is not blamed on a slice."""
        lines = np.empty_like(self.estimates)
        for half in (self.searched, ~self.searched):
            lines[half] = self.corrected(half, half)
        return lines

    @cached_property
    def rounding(self) -> float:
        """Errors under this are those of arithmetic."""
        return 1e-9 * float(np.ptp(self.outcomes)) + 1e-14 * float(np.abs(self.outcomes).max())

    def squared(self, estimates: Floats, among: Bools | slice = slice(None)) -> Floats:
        """The squared error of these rows' estimates; for bare labels, whether the likeliest is wrong."""
        outcomes = self.outcomes[among]
        if self.output == "label":
            return np.asarray(1 - outcomes[np.arange(len(outcomes)), estimates.argmax(axis=1)])
        return np.asarray(((outcomes - estimates) ** 2).sum(axis=1))

    def signals(self, min_ratio: float) -> list[tuple[Floats, float]]:
        """Values for the searched half that are high where the model is weak, each with a bar to beat."""
        weights, losses = self.rows.weights_or_ones[self.searched], self.losses[self.searched]
        line = self.overall[self.searched]
        residuals = (self.outcomes[self.searched] - line)[:, self.explained]
        lean = SEARCH_BIAS * float(np.sqrt(np.average(residuals**2, weights=weights)))
        found = [(losses, (1 + min_ratio) / 2 * float(np.average(losses, weights=weights)))]
        found += [(residuals, lean), (-residuals, lean)]
        if self.output == "probability":
            squared = self.squared(line, self.searched)
            found.append(
                (
                    squared - (line * (1 - line)).sum(axis=1),
                    SEARCH_BIAS * float(np.average(squared, weights=weights)),
                )
            )
        return found

    def means(self, values: Floats, inside: Bools, among: Bools) -> Means:
        """Of the rows `among`: the slice first, then the others."""
        weights = self.rows.weights_or_ones * among
        return group_means(values, weights, (~inside).astype(np.intp), 2, self.rows.clusters)

    def compared(self, inside: Bools, among: Bools) -> dict[str, Any]:
        """The slice's figures beside those of the other rows."""
        loss = self.means(self.losses, inside, among)
        low, high = loss.share_interval() if self.metric == "error_rate" else loss.interval()
        outcomes, estimates = self.outcomes[:, self.explained], self.estimates[:, self.explained]
        outcome = self.means(outcomes, inside, among)
        weights = self.rows.weights_or_ones * among
        others = loss.entities[1] >= SMALLEST_SHOWN
        # A model that has learned nothing still errs most where it flags most. That is no trait of the slice,
        # so the errors must stay larger once its estimates are corrected as a whole.
        left = self.squared(self.overall)
        left_over = self.means(np.sqrt(left) if self.output == "value" else left, inside, among)
        p_larger = max(means.difference(np.array([0]), np.array([1]))[2][0] for means in (loss, left_over))
        comparable = others and loss.value[1] > self.rounding
        return {
            "share": weights[inside].sum() / weights.sum(),
            "error": loss.value[0],
            "low": max(low[0], 0),
            "high": high[0],
            "elsewhere": loss.value[1] if others else None,
            "ratio": loss.value[0] / loss.value[1] if comparable else None,
            "estimate": self.means(estimates, inside, among).value[0],
            "outcome": outcome.value[0],
            "spread_ratio": np.sqrt(outcome.spread[0] / outcome.spread[1])
            if others and outcome.spread[1] > 0
            else None,
            "p_larger": p_larger if loss.value[0] > self.rounding else 1,
        }

    def avoidable(self, inside: Bools) -> dict[str, float]:
        """What the slice's own correction gains on the half that it was not fitted on."""
        tried, weights = inside & ~self.searched, self.rows.weights_or_ones
        local, overall = self.corrected(inside & self.searched, tried), self.overall[tried]
        own, before, after = (self.squared(line, tried) for line in (self.estimates[tried], overall, local))
        evidence, shares = np.zeros(len(inside)), weights[tried] / weights[tried].sum()
        step, chance, least = local - overall, overall * (1 - overall), 0.0
        # Whether outcomes lie in the correction's direction: twice as sensitive as the gain itself.
        evidence[tried] = (
            before - after
            if self.output == "label"
            else ((self.outcomes[tried] - overall) * step).sum(axis=1)
        )
        if self.output == "probability":  # a rare outcome that did not occur is no proof
            least = float(shares @ (step**2 * chance).sum(axis=1))
        found = self.means(evidence, inside, tried)
        error = np.sqrt(np.maximum(found.variance[:1], least / found.size[:1]))
        usual = float(np.average(self.squared(self.estimates), weights=weights))
        scale = max(float(shares @ own), usual, self.rounding**2, np.finfo(float).tiny)
        promised = float(shares @ chance.sum(axis=1)) if self.output == "probability" else 0.0
        return {
            "gain": max(min(shares @ own, shares @ before) - shares @ after, 0) / scale,
            "surprise": float(shares @ before) / promised if promised > 0 else 0.0,
            "p_avoidable": chance_of(found.value[:1], error, found.freedom[:1])[0],
        }


def errors_of(context: Context, rows: Rows, searched: Bools) -> Errors:
    subject, decision = context.subject, context.spec.model.decision
    predictions, output, positive = (
        subject.predictions[rows.positions],
        subject.about.output,
        subject.positive,
    )
    if subject.classes is None:
        losses = np.abs(predictions[:, 0] - rows.target)
        return Errors(rows, searched, "mae", losses, rows.target[:, None], predictions, 0, "value")
    truth, scores, flags = rows.target == positive, predictions[:, positive], np.eye(len(subject.classes))
    wrong = (scores >= decision.threshold) != truth if decision else predictions.argmax(axis=1) != rows.target
    if len(flags) == 2 and output != "label":
        chances = scores if output == "probability" else chances_from(scores, truth, rows.weights_or_ones)
        losses = wrong * 1.0 if decision else (chances - truth) ** 2
        return Errors(
            rows,
            searched,
            "error_rate" if decision else "brier",
            losses,
            truth[:, None] * 1.0,
            chances[:, None],
            0,
            "probability",
        )
    estimates, kind = (
        (predictions, output) if output == "probability" else (flags[predictions.argmax(axis=1)], "label")
    )
    return Errors(
        rows, searched, "error_rate", wrong * 1.0, flags[rows.target.astype(int)], estimates, positive, kind
    )
