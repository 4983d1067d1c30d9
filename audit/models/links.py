"""From a model's raw scores to its outputs, for the shortcuts that compute those scores themselves."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from audit.arrays import Floats
from audit.models.adapter import log_odds
from audit.models.base import Model, Scale


class Refused(Exception):
    """A shortcut does not apply. The message is a clause, such as "its leaves hold linear models"."""


@dataclass(frozen=True)
class Link:
    kind: Literal["identity", "exp", "logistic", "softmax", "normalized_logistic"] = "identity"
    slope: float = 1.0  # inside a logistic function
    pair_sum: float | None = None  # two classes can share one score: their outputs then add up to this
    then_log_odds: bool = False

    def __call__(self, raw: Floats, target: int | None = None) -> Floats:
        """Outputs along the last axis, or the `target` alone. `raw` may be overwritten."""
        with np.errstate(over="ignore"):
            outputs = self._bend(raw)
        if self.pair_sum is not None:
            if target == 1 and not self.then_log_odds:
                return outputs
            last, outputs = outputs[..., 0], np.empty((*raw.shape[:-1], 2))
            outputs[..., 1] = last
            np.subtract(self.pair_sum, last, out=outputs[..., 0])
        if self.then_log_odds:
            outputs = log_odds(outputs.reshape(-1, outputs.shape[-1])).reshape(outputs.shape)
        return outputs if target is None else outputs[..., target : target + 1]

    def _bend(self, raw: Floats) -> Floats:
        if self.kind == "exp":
            np.exp(raw, out=raw)
        elif self.kind == "softmax":
            np.exp(raw - raw.max(axis=-1, keepdims=True), out=raw)
        elif self.kind != "identity":
            np.exp(np.multiply(raw, -self.slope, out=raw), out=raw)
            np.reciprocal(np.add(raw, 1, out=raw), out=raw)
        if self.kind in ("softmax", "normalized_logistic"):
            raw /= raw.sum(axis=-1, keepdims=True)
        return raw

    def line(self, target: int | None) -> tuple[int, float] | None:
        """If an output is a straight line in one raw score: which score, and the line's slope."""
        if target is None or self.then_log_odds or self.kind != "identity":
            return None
        return (target, 1.0) if self.pair_sum is None else (0, 1.0 if target else -1.0)

    def options(self, model: Model, scores: int, scale: Scale) -> list["Link"]:
        """The links that may give the model's outputs on a scale from this many raw scores.

        A margin is the raw score where the library has one, and else comes from the prediction.
        """
        paired, chances = scores == 1 and model.classes is not None, model.output == "probability"
        own = replace(self, pair_sum=float(chances) if paired else None)
        if scale == "prediction":
            return [own]
        return [Link(pair_sum=0.0 if paired else None), replace(own, then_log_odds=chances)]


def probabilities(scores: int) -> Link:
    """The usual link of a classifier with this many raw scores."""
    return Link("logistic" if scores == 1 else "softmax")
