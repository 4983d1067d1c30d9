"""One case's estimate as steps from the base value, rounded so that the shown parts add up."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.render.bars import Axis
from audit.words import Words, decimals_for, join, round_to_sum

_TIED_WITHIN = 2  # standard errors
_DIGITS = 5
_NEGLIGIBLE = 0.02  # of the largest reason; with an adverse decision, of the largest against the person
_MEMBERS = 2  # of a large group, that its bar names
_LONGEST = 120  # characters of a value


@dataclass(frozen=True)
class Reason:
    name: str
    """The column or group; empty for the bar that holds the rest."""
    label: str
    value: str | None
    clause: str
    """Such as "“Airline” is Delta"; for a group, that for each column."""
    brief: str
    """The same, but for a group as a whole."""


@dataclass(frozen=True)
class Step(Reason):
    change: float
    text: str
    start: float
    end: float


class Waterfall:
    """Probabilities are shown out of 100: as a chance where they are calibrated, else as a score."""

    def __init__(
        self,
        words: Words,
        case: Mapping[str, Any],
        method: Mapping[str, Any],
        calibrated: bool,
        digits: int = 2,
    ) -> None:
        self.words, self.case, self.groups, self.reasons = words, case, method["groups"], method["reasons"]
        about = words.about
        self.form = "chance" if about.output == "probability" and calibrated else about.output
        self.scale = 100 if about.output in ("probability", "label") else 1
        base, estimate = self.scale * case["base_value"], self.scale * case["prediction"]
        self.changes = changes = {name: self.scale * change for name, change in case["contributions"].items()}
        # The last digits depend on the path that computed them, and must not decide between twins.
        largest = max(map(abs, changes.values())) or 1
        ranked = sorted(changes, key=lambda name: -round(abs(changes[name]) / largest, _DIGITS))
        noise = 1e-12 * max(abs(base), abs(estimate))
        self.decimals = self._decimals([c for c in changes.values() if abs(c) > noise], estimate, digits)
        self.base, self.estimate = round(base, self.decimals), round(estimate, self.decimals)
        self.ranked = [name for name in ranked if abs(changes[name]) > noise]
        named = [name for name in self.ranked[: self.reasons] if round(changes[name], self.decimals)]
        rest = len(case["values"]) - sum(len(self._columns(name)) for name in named)
        others = Reason("", words.count(rest, "other detail"), None, "", "")
        self.steps: list[Step] = []
        level = self.base
        for reason, change in zip(
            [*map(self.reason, named), others], self.parts(case, named)[1:], strict=False
        ):
            self.steps.append(
                Step(**vars(reason), change=change, text=self.signed(change), start=level, end=level + change)
            )
            level += change
        levels = [self.base, self.estimate, *(step.end for step in self.steps)]
        margin = 0.03 * (max(levels) - min(levels)) or 1
        self.axis = Axis(min(levels) - margin, max(levels) + margin)

    def _decimals(self, changes: list[float], estimate: float, digits: int) -> int:
        """So many digits of the largest step, or more to keep off the cut-off and off certainty."""
        # The estimate keeps two digits of its own, or at least its units where a step outweighs it.
        own = decimals_for([estimate], 2)
        outweighed = abs(estimate) <= max(map(abs, changes), default=0)
        decimals = max(decimals_for(changes or [estimate], digits), min(own, 0) if outweighed else own)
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
        size = self._size(self.words.number(abs(gap), decimals=self.decimals))
        return f"{size} {'higher' if gap > 0 else 'lower'}"

    def _size(self, number: str) -> str:
        """A difference with its unit."""
        if self.form == "value":
            return self.words.with_unit(number)
        if self.scale == 100:
            return (
                number + " percentage" * (self.form == "chance") + (" point" if number == "1" else " points")
            )
        return number

    @property
    def unit(self) -> str | None:
        return {"value": self.words.unit(), "chance": "percentage points"}.get(self.form, "points")

    @property
    def leading(self) -> list[Step]:
        """The largest reason along the gap, and the next if it is tied or the first is not most of it."""
        along = self._along
        if len(along) < 2:
            return along
        first, second = (abs(self.changes[step.name]) for step in along[:2])
        error = self.scale * math.hypot(*(self.case["standard_errors"][step.name] for step in along[:2]))
        tied = first - second <= _TIED_WITHIN * error or abs(along[0].change) <= abs(along[1].change)
        return along[: 1 if self._most(along[:1]) and not tied else 2]

    @property
    def mainly(self) -> bool:
        """Whether the leading reasons make most of the push in the direction of the gap."""
        return self._most(self.leading)

    @property
    def opposing(self) -> Step | None:
        """A reason that works against the gap, if it is at least half as large as the largest for it."""
        least = max((abs(step.change) for step in self._along), default=0) / 2
        against = (step for step in self.steps if step.name and step.change * self._sign < 0)
        return next((step for step in against if abs(step.change) >= least), None)

    @property
    def offset(self) -> str | None:
        """All that the leading reasons leave, if it takes back a third of them or more."""
        lead = sum(step.change for step in self.leading)
        rest = round(self.estimate - self.base - lead, self.decimals)
        return self.signed(rest) if rest * lead < 0 and abs(rest) >= abs(lead) / 3 else None

    @property
    def steady(self) -> Reason | None:
        """The reason that is the largest, in the direction explained, however it was worked out."""
        case, sign = self.case, self._adverse_sign if self.case["adverse"] else self._sign
        accounts = [
            one["contributions"] for one in (case, case["other_rule"], case["other_background"]) if one
        ]
        first = max(self.ranked, key=lambda name: sign * self.changes[name], default="")
        leads = first and all(
            sign * one[first] > (1 + _NEGLIGIBLE) * max([0, *(sign * one[n] for n in one if n != first)])
            for one in accounts
        )
        return self.reason(first) if leads else None

    @property
    def against(self) -> list[Reason]:
        """With a decision, the principal reasons against the person, whether or not they have a bar."""
        found = [name for name in self.ranked if self._adverse_sign * self.changes[name] > 0]
        rivals = found if self.case["adverse"] else self.ranked
        least = _NEGLIGIBLE * abs(self.changes[rivals[0]]) if rivals else 0
        found = [name for name in found if abs(self.changes[name]) >= least and self._is_clear(name)]
        return [self.reason(name) for name in found[: self.reasons]]

    @property
    def decision(self) -> str | None:
        """The decision's label, judged on the estimate before rounding."""
        if (decision := self.words.about.decision) is None:
            return None
        return decision.labels.adverse if self.case["adverse"] else decision.labels.favourable

    @property
    def cut(self) -> str | None:
        """The decision's threshold in full, on the scale of this letter."""
        if (decision := self.words.about.decision) is None:
            return None
        text = self.words.number(self.scale * decision.threshold, 9)
        return self.words.with_unit(text) if self.form == "value" else text + "%" * (self.form == "chance")

    @property
    def doubt(self) -> str | None:
        """Twice the largest standard error, if it would show in the figures."""
        error = _TIED_WITHIN * self.scale * max(self.case["standard_errors"].values())
        return self._size(self.words.number(error, 1)) if round(error, self.decimals) else None

    def compared(self, accounts: Sequence[Mapping[str, Any]], count: int) -> list[str]:
        """This case's largest reasons, and the largest of each other account of it."""
        firsts = [max(self.changes, key=lambda name: abs(one["contributions"][name])) for one in accounts]
        return list(dict.fromkeys([*self.ranked[:count], *firsts]))

    def parts(self, account: Mapping[str, Any], names: Sequence[str]) -> list[float]:
        """An account's gap, then these reasons and the rest, rounded to add up to it."""
        changes = {name: self.scale * change for name, change in account["contributions"].items()}
        gap = self.estimate - round(self.scale * account["base_value"], self.decimals)
        rest = [change for name, change in changes.items() if name not in names]
        parts = [changes[name] for name in names] + [sum(rest)] * bool(rest)
        return [gap, *round_to_sum(parts, gap, self.decimals)]

    def signed(self, change: float) -> str:
        return self.words.number(change, decimals=self.decimals, signed=True)

    def reason(self, name: str) -> Reason:
        """A column or a group, in the spec's words."""
        words, columns = self.words, self._columns(name)
        values = [_shorten(words.value(column, self.case["values"][column])) for column in columns]
        clause = join(f"{words.name(c)} is {value}" for c, value in zip(columns, values, strict=True))
        measured = name in self.groups and name.startswith(" + ".join(columns))  # it has no name of its own
        label = words.labels(columns, _MEMBERS) if measured else words.label(name)
        value = join(values, _MEMBERS)
        return Reason(name, label, value, clause, f"“{label}” {'are' if measured else 'is'} {value}")

    def _columns(self, name: str) -> list[str]:
        columns: list[str] = self.groups.get(name, [name])
        return columns

    def _is_clear(self, name: str) -> bool:
        """Whether the reason's sign is beyond the doubt of sampling."""
        return bool(abs(self.case["contributions"][name]) > _TIED_WITHIN * self.case["standard_errors"][name])

    @property
    def _sign(self) -> int:
        return int(self.estimate > self.base) - int(self.estimate < self.base)

    @property
    def _adverse_sign(self) -> int:
        decision = self.words.about.decision
        return 0 if decision is None else 1 if decision.adverse == "above" else -1

    @property
    def _along(self) -> list[Step]:
        return [step for step in self.steps if step.name and step.change * self._sign > 0]

    def _most(self, steps: list[Step]) -> bool:
        push = sum(abs(change) for change in self.changes.values() if change * self._sign > 0)
        return sum(abs(self.changes[step.name]) for step in steps) > push / 2


def _shorten(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
