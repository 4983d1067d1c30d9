"""A study's columns, arms and amounts, in the spec's words."""

import math

from audit.about import About
from audit.measurements.studies.records import Estimate
from audit.measurements.studies.values import NO, YES
from audit.spec.model import Feature
from audit.spec.study import Study
from audit.words import Words, decimals_for


def words_for(about: About, study: Study) -> Words:
    own = {
        name: about.features.get(name, Feature()).model_copy(update=column.model_dump(exclude_defaults=True))
        for name, column in study.features.items()
    }
    return Words(
        about.model_copy(update={"features": about.features | own, "noun": study.noun or about.noun})
    )


def _adds_up(found: Estimate, decimals: int) -> bool:
    control, effect = found.control_mean or 0, found.estimate or 0
    parts = round(control, decimals) + round(effect, decimals)
    return round(parts, decimals) == round(control + effect, decimals)


class Phrases:
    def __init__(self, about: About, study: Study, estimates: list[Estimate]) -> None:
        self.study, self.words = study, words_for(about, study)
        words, first = self.words, estimates[0]
        self.is_trial, self.is_share = study.design == "randomized", first.positive is not None
        self.kind = "trial" if self.is_trial else "study"
        self.treatment, self.control = words.name(study.treatment), first.control
        off, on = (self._value(study.treatment, arm).casefold() for arm in (first.control, first.arm))
        self.on_or_off = len(estimates) == 1 and off in NO and on in YES
        self.outcome = words.name(study.outcome)
        if self.is_share:
            value = self._value(study.outcome, str(first.positive))
            level = "" if value.casefold() in YES else f": {value}"
            self.outcome = f"the share with “{words.label(study.outcome)}{level}”"
        self.scale = 100 if self.is_share else 1
        ends = [self.scale * end for e in estimates for end in (e.low, e.high) if end is not None]
        self.decimals = decimals_for(ends, 2 if self.is_share else 3)
        # An end must not be printed as zero, nor as the other end.
        clear = [(e.low or 0, e.high or 0) for e in estimates if e.detected]
        finest = [self.scale * min(abs(low), abs(high), (high - low) / 2) for low, high in clear]
        self.decimals = max(
            [self.decimals, *(decimals_for([gap], 1) for gap in finest), *[1] * self.is_share]
        )
        # Where the rounded means would not differ by the rounded effect, one more digit may settle it.
        if not self.is_share and not _adds_up(first, self.decimals) and _adds_up(first, self.decimals + 1):
            self.decimals += 1

    def _value(self, column: str, value: str) -> str:
        words = self.words
        if value in ("True", "False"):
            return words.value(column, value == "True")
        is_number = value.lstrip("-").replace(".", "", 1).isdecimal() and not value.startswith("00")
        return words.value(column, float(value) if is_number else value)

    def arm(self, value: str) -> str:
        """As a label."""
        label = self.words.label(self.study.treatment)
        if self.on_or_off:
            return f"{'Without' if value == self.control else 'With'} “{label}”"
        return f"{label}: {self._value(self.study.treatment, value)}"

    def change(self, found: Estimate) -> str:
        """What was done, as the subject of a sentence."""
        if self.on_or_off:
            return self.treatment
        return f"“{self.arm(found.arm)}” in place of “{self._value(self.study.treatment, self.control)}”"

    def number(self, value: float, signed: bool = False) -> str:
        return self.words.number(self.scale * value, decimals=self.decimals, signed=signed)

    def amount(self, value: float, signed: bool = False) -> str:
        """A difference, with its unit."""
        text = self.number(value, signed)
        return (
            f"{text} percentage points" if self.is_share else self.words.with_unit(text, self.study.outcome)
        )

    def span(self, low: float, high: float) -> str:
        """A range of differences, with signs."""
        if self.is_share:
            return f"{self.number(low, True)} to {self.amount(high, True)}"
        return self.words.span(self.number(low, True), self.number(high, True), self.study.outcome)

    def means(self, control: float, difference: float) -> tuple[str, str]:
        """Of the arm and of the control, rounded so that they differ by the difference as printed."""
        base, step = (
            round(self.scale * value, self.decimals) / self.scale for value in (control, difference)
        )
        if self.is_share:
            return f"{self.number(min(max(base + step, 0), 1))}%", f"{self.number(min(max(base, 0), 1))}%"
        return self.amount(base + step), self.amount(base)

    def ends(self, found: Estimate) -> tuple[float, float]:
        """An interval that holds zero is rounded outwards, so that no more is ruled out than was."""
        low, high, step = found.low or 0, found.high or 0, 10.0**-self.decimals / self.scale
        return (
            (low, high) if found.detected else (math.floor(low / step) * step, math.ceil(high / step) * step)
        )

    def moved(self, value: float, past: bool = True) -> str:
        """ "raised", "lowered", or "a rise", "a fall"."""
        return (("a fall", "a rise"), ("lowered", "raised"))[past][value > 0]

    def in_the_model(self, found: Estimate) -> str:
        change = found.model_difference or 0
        if not round(self.scale * change, self.decimals):
            return f"The model's estimates do not move with {self.change(found)}"
        way = "higher" if change > 0 else "lower"
        return f"The model's estimates are {self.amount(abs(change))} {way} with {self.change(found)}"
