"""One case's estimate as steps from the base value, rounded so that the shown parts add up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from audit.render.bars import Axis
from audit.words import Words, decimals_for, round_to_sum

_TIED_WITHIN = 2  # standard errors


@dataclass(frozen=True)
class Step:
    label: str
    value: str | None
    """The case's own value; None for the bar that holds the rest."""
    change: float
    text: str
    start: float
    end: float


class Waterfall:
    """Probabilities are shown out of 100: as a chance where they are calibrated, else as a score."""

    def __init__(self, words: Words, case: Mapping[str, Any], reasons: int, calibrated: bool) -> None:
        self.words, self.case = words, case
        about = words.about
        self.form = "chance" if about.output == "probability" and calibrated else about.output
        self.scale = 100 if about.output in ("probability", "label") else 1
        changes = {name: self.scale * change for name, change in case["contributions"].items()}
        base, estimate = self.scale * case["base_value"], self.scale * case["prediction"]
        noise = 1e-12 * max(abs(base), abs(estimate), *map(abs, changes.values()))
        ranked = sorted((n for n in changes if abs(changes[n]) > noise), key=lambda n: -abs(changes[n]))
        self.decimals = self._decimals([changes[name] for name in ranked], estimate)
        self.base, self.estimate = round(base, self.decimals), round(estimate, self.decimals)
        self.named = [name for name in ranked[:reasons] if round(changes[name], self.decimals)]
        rest = [name for name in ranked if name not in self.named]
        parts = [changes[name] for name in self.named] + [sum(changes[n] for n in rest)] * bool(rest)
        labels = [(words.label(name), words.value(name, case["values"][name])) for name in self.named]
        others = words.count(len(changes) - len(self.named), "other detail")
        self.steps: list[Step] = []
        level = self.base
        for (label, value), change in zip(
            [*labels, (others, None)],
            round_to_sum(parts, self.estimate - self.base, self.decimals),
            strict=False,
        ):
            text = words.number(change, decimals=self.decimals, signed=True)
            self.steps.append(Step(label, value, change, text, level, level + change))
            level += change
        levels = [self.base, self.estimate, *(step.end for step in self.steps)]
        margin = 0.03 * (max(levels) - min(levels)) or 1
        self.axis = Axis(min(levels) - margin, max(levels) + margin)

    def _decimals(self, changes: list[float], estimate: float) -> int:
        """Two digits of the largest step; more where rounding would cross the cut-off or reach certainty."""
        decimals = decimals_for(changes or [estimate], 2)
        decimals = (
            max(decimals, decimals_for([estimate], 2))
            if abs(estimate) > max(map(abs, changes), default=0)
            else decimals
        )
        about = self.words.about
        if self.scale == 100:
            decimals = min(max(decimals, 0), 2)
        if about.output == "probability" and round(estimate, decimals) in (0, 100):
            decimals = max(decimals, 1)
        if about.decision:
            cut = round(self.scale * about.decision.threshold, 10)
            above = self.case["prediction"] >= about.decision.threshold
            while decimals < 9 and (round(estimate, decimals) >= cut) != above:
                decimals += 1
        return decimals

    def number(self, level: float) -> str:
        """A level as the chart prints it."""
        return self.words.number(level, decimals=self.decimals) + "%" * (self.form == "chance")

    def level(self, level: float) -> str:
        """A level as a sentence gives it."""
        text = self.number(level)
        if self.form == "value":
            return self.words.with_unit(text)
        if self.form == "chance":
            return f"close to {level:.0f}%" if level in (0, 100) else text
        return f"{text} out of 100" if self.scale == 100 else text

    @property
    def gap(self) -> str:
        """Such as "26 minutes higher"."""
        gap = round(self.estimate - self.base, self.decimals)
        if gap == 0:
            return "about the same"
        size = self.words.number(abs(gap), decimals=self.decimals)
        if self.form == "value":
            size = self.words.with_unit(size)
        elif self.scale == 100:
            size += " percentage" * (self.form == "chance") + (" point" if size == "1" else " points")
        return f"{size} {'higher' if gap > 0 else 'lower'}"

    @property
    def unit(self) -> str | None:
        return {"value": self.words.unit(), "chance": "percentage points"}.get(self.form, "points")

    @property
    def leading(self) -> list[Step]:
        """The largest reason, and the next where sampling or rounding cannot tell the two apart."""
        if len(self.named) < 2:
            return self.steps[: len(self.named)]
        first, second = (abs(self.case["contributions"][name]) for name in self.named[:2])
        error = sum(self.case["standard_errors"][name] ** 2 for name in self.named[:2]) ** 0.5
        tied = first - second <= _TIED_WITHIN * error or abs(self.steps[0].change) <= abs(
            self.steps[1].change
        )
        return self.steps[: 1 + tied]

    @property
    def decision(self) -> str | None:
        """The decision's label, judged on the estimate before rounding."""
        if (decision := self.words.about.decision) is None:
            return None
        adverse = (self.case["prediction"] >= decision.threshold) == (decision.adverse == "above")
        return decision.labels.adverse if adverse else decision.labels.favourable
