"""Test each of the team's expectations against what was measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from scipy.special import ndtr, ndtri

from audit.checks.permutation import Importance
from audit.checks.priors import Direction, Expectation, Kind, Options, Outcome, Priors, Standing
from audit.context import Context
from audit.measurements.disagreements import CLEAR_LEAD, closest
from audit.measurements.reliance import ALARM_LEVEL, chance_of_gap, half_width, reliance
from audit.measurements.trends import trend
from audit.stats.holm import holm

WORST_FIRST: tuple[Outcome, ...] = ("surprise", "explained", "unclear", "as_expected")


@dataclass(frozen=True)
class _Test:
    kind: Kind
    name: str
    met: bool
    """Whether the evidence confirms the expectation."""
    chance: float = 1.0
    """Of so large a departure if the expectation held; 1 for one too small to matter."""
    message: str = ""
    other: str | None = None
    excuse: str | None = None


class Expectations:
    def __init__(self, context: Context, options: Options) -> None:
        self.context, self.options, self.words, self.held = context, options, context.words, reliance(context)
        self.items = {item.name: item for item in self.held.importances}
        self.total = sum(max(item.mean, 0) for item in self.held.columns)
        self.bar = options.min_share * self.total
        self.trends = {name: trend(context, name) for name in options.direction}
        self.proxies = {
            name: aim for name in context.subject.features if (aim := self.words.feature(name).proxy_for)
        }

    def compare(self) -> Priors:
        directions = (self._direction(name, way) for name, way in self.options.direction.items())
        irrelevant = (self._irrelevant(self.items[name]) for name in self.options.irrelevant)
        tests = list(chain(self._ranking(), directions, irrelevant, self._proxies(), self._unlisted()))
        judged: dict[tuple[Kind, str], Expectation] = {}
        for test, chance in zip(tests, holm([test.chance for test in tests]), strict=True):
            found = _judged(test, float(chance))
            if test.kind != "unlisted" or found.message:
                earlier = judged.get((test.kind, test.name), found)
                judged[test.kind, test.name] = min(earlier, found, key=lambda x: WORST_FIRST.index(x.outcome))
        expectations = list(judged.values())
        named = [*self.options.ranking, *(item.name for item in expectations), *self.proxies]
        named += [item.other for item in expectations if item.other]
        columns = [self._standing(name, expectations) for name in dict.fromkeys(named)]
        return Priors(expectations=expectations, columns=columns, rows=self.held.rows, loss=self.held.loss)

    def _standing(self, name: str, expectations: Sequence[Expectation]) -> Standing:
        item, options, total = self.items[name], self.options, self.total or 1
        outcomes = [x.outcome for x in expectations if x.name == name] or ["unclear"]
        return Standing(
            name=name,
            features=item.features,
            share=item.mean / total,
            low=item.low / total,
            high=item.high / total,
            expected_rank=options.ranking.index(name) + 1 if name in options.ranking else None,
            expected_direction=options.direction.get(name),
            irrelevant=name in options.irrelevant,
            proxy_for=self.proxies.get(name),
            trend=self.trends.get(name),
            outcome=min(outcomes, key=WORST_FIRST.index),
        )

    def _chance_of_lead(self, leader: Importance, item: Importance) -> float:
        gap = leader.mean - item.mean
        if gap <= self.bar or leader.mean < CLEAR_LEAD * item.mean:
            return 1.0
        return chance_of_gap(self.context, gap, half_width(leader), half_width(item))

    def _excuse(self, item: Importance, leader: Importance | None) -> str | None:
        """Why a column may well count for less than the factor that the team has in mind."""
        words, name = self.words, self.words.name(item.name)
        if aim := self.proxies.get(item.name):
            return (
                f"{name} only stands in for {words.name(aim)}, and a stand-in is expected to count for less."
            )
        joint = self.items.get(leader.group or "") if leader else None
        if leader and joint and not joint.declared and joint.high < leader.low and joint.low <= item.high:
            twins = words.names((column for column in joint.features if column != leader.name), 2)
            return f"{words.name(leader.name)} is partly offset by {twins}: taken together they do not lead."
        group = self.items.get(item.group or "")
        if group is None or group.declared or not group.relied_on:
            return None
        if leader and (leader.name in group.features or group.high >= leader.low):
            twins = words.names((column for column in group.features if column != item.name), 2)
            return f"{name} goes closely with {twins}, and a model can divide their credit in any way."
        return None if leader else f"Another input carries much the same information as {name}."

    def _unused(self, kind: Kind, item: Importance) -> _Test:
        message = (
            f"The team expected {self.words.name(item.name)} to matter, but it moved none of the estimates."
        )
        return _Test(kind, item.name, False, 0.0, message, excuse=self._excuse(item, None))

    def _ranking(self) -> Iterator[_Test]:
        ranked, name = [self.items[name] for name in self.options.ranking], self.words.name
        for place, item in enumerate(ranked):
            if not item.used:
                yield self._unused("ranking", item)
                continue
            yield _Test("ranking", item.name, item.relied_on)
            for lower in sorted(ranked[place + 1 :], key=lambda x: -x.mean):
                message = (
                    f"The team ranked {name(item.name)} above {name(lower.name)}, but the model relies "
                    f"clearly more on {name(lower.name)}."
                )
                chance, excuse = self._chance_of_lead(lower, item), self._excuse(item, lower)
                yield _Test("ranking", item.name, item.low > lower.high, chance, message, lower.name, excuse)

    def _unlisted(self) -> Iterator[_Test]:
        """Columns that the team left out, against the strongest that it ranked."""
        options, name = self.options, self.words.name
        listed = {c for n in (*options.ranking, *options.irrelevant) for c in self.items[n].features}
        ranked = sorted((self.items[name] for name in options.ranking), key=lambda item: -item.mean)
        for item in self.held.columns if ranked else ():
            if item.name not in listed:
                best, chance = ranked[0], self._chance_of_lead(item, ranked[0])
                message = f"The model relies more on {name(item.name)} than on anything that the team ranked."
                # A weak stand-in does not explain why something else leads, unless that is the real thing.
                own = (item.name, self.words.label(item.name))
                fair = (x for x in ranked if self.proxies.get(x.name, item.name) in own)
                excuse = next(filter(None, (self._excuse(x, item) for x in fair)), None)
                yield _Test("unlisted", item.name, True, chance, message, best.name, excuse)

    def _direction(self, name: str, expected: Direction) -> _Test:
        words, item, found = self.words, self.items[name], self.trends[name]
        if not item.used:
            return self._unused("direction", item)
        clear = found.low > 0 or found.high < 0
        if found.shape in (expected, "flat"):
            return _Test("direction", name, found.shape == expected and clear)
        group = self.items.get(item.group or "", item)
        if not any(x.relied_on and x.mean > self.bar for x in (item, group)):
            return _Test("direction", name, False)  # the curve of a column that hardly helps is fitted noise
        estimates = f"estimates of {words.outcome()}"
        wanted, opposite = ("rise", "fall") if expected == "up" else ("fall", "rise")
        message = f"The team expected {estimates} to {wanted} with {words.name(name)}, but they "
        if found.shape == "both":
            excuse = "They rise over some values, or for some rows, and fall for others."
            return _Test("direction", name, False, 0.0, message + "do not always.", excuse=excuse)
        message += f"{opposite}."
        if twin := closest(self.context, name):
            message += f" It goes with {words.name(twin[0])}, which can also turn a direction round."
        error = (found.high - found.low) / 2 / float(ndtri(0.975))
        chance = float(ndtr(-abs(found.change) / error)) if error > 0 else 0.0
        return _Test("direction", name, False, chance, message)

    def _irrelevant(self, item: Importance) -> _Test:
        gap = item.mean - self.bar
        chance = chance_of_gap(self.context, gap, half_width(item)) if gap > 0 else 1.0
        message = (
            f"The team expected {self.words.name(item.name)} to be irrelevant, but it carries "
            f"{self.words.percent(item.mean / (self.total or 1))} of what the model relies on."
        )
        return _Test("irrelevant", item.name, item.high <= self.bar, chance, message)

    def _proxies(self) -> Iterator[_Test]:
        """A stand-in should fade beside the factor itself, where the model has both."""
        for name, aim in self.proxies.items():
            direct = next((x for x in self.held.columns if aim in (x.name, self.words.label(x.name))), None)
            if direct and direct.name != name:
                item = self.items[name]
                message = (
                    f"{self.words.name(name)} only stands in for {self.words.name(direct.name)}, yet the "
                    "model relies clearly more on the stand-in."
                )
                chance = self._chance_of_lead(item, direct)
                yield _Test("proxy", name, item.high < direct.low, chance, message, direct.name)


def _judged(test: _Test, chance: float) -> Expectation:
    if chance >= ALARM_LEVEL:
        return Expectation(kind=test.kind, name=test.name, outcome="as_expected" if test.met else "unclear")
    return Expectation(
        kind=test.kind,
        name=test.name,
        outcome="explained" if test.excuse else "surprise",
        other=test.other,
        p_value=None if test.excuse else chance,
        message=" ".join(filter(None, (test.message, test.excuse))),
    )
