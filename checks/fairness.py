"""Do results differ between groups?"""

from collections.abc import Iterable
from itertools import combinations
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from audit.contract import (
    Check,
    Column,
    InputError,
    Judgement,
    Keys,
    Looser,
    Many,
    NotAssessed,
    Plain,
    Reference,
    Text,
)
from audit.errors import suggest
from audit.measurements.fairness.records import Compared, Fairness, Proxy
from audit.notions import NOTIONS
from audit.scans import FEWEST_JUDGED, LEVEL, MOST_GROUPS, SMALLEST_SHOWN
from audit.spec.model import Spec
from audit.words import join

if TYPE_CHECKING:
    from audit.arrays import Bools, Floats

MOST_CROSSED = 4 * MOST_GROUPS
ERROR_RATES = {"false_positive_rate", "false_negative_rate"}


class Options(Keys):
    by: Many[Text] = []
    """Columns whose groups are compared, besides the protected ones. They need not be inputs."""
    bands: Annotated[dict[Text, Many[float]], Looser("changed")] = {}
    """Where to cut a numeric column, such as {age: [25, 45, 65]}. With [], each value is a group."""
    min_gap: Annotated[float, Field(gt=0, le=1), Looser("higher")] = 0.05
    """The smallest gap between two shares that is raised. On a large table, smaller ones are always there."""
    min_ratio: Annotated[float, Field(gt=0, le=1), Looser("lower")] = 0.8
    """The four-fifths rule: a favourable share or a mean error under this part of another is raised."""
    min_multiple: Annotated[float, Field(gt=1), Looser("higher")] = 1.5
    """An adverse share or an error rate over this many times another is raised, however rare both are."""
    min_bias: Annotated[float, Field(gt=0), Looser("higher")] = 0.25
    """The smallest gap in a regression's bias that is raised, as a part of its mean absolute error."""
    min_rows: Annotated[int, Field(ge=SMALLEST_SHOWN), Looser("higher")] = FEWEST_JUDGED
    proxy_skill: Annotated[float, Field(gt=0, le=1), Looser("higher")] = 0.3
    """An input is named when it predicts a protected column this well: 0.3 ranks 65% of pairs rightly."""


def _protected(spec: Spec) -> list[str]:
    return [name for name, feature in spec.features.items() if feature.protected]


class FairnessCheck(Check[Options, Fairness]):
    name = "fairness"
    title = "Results by group"
    question = "Do results differ between groups?"
    audiences = ("developer", "manager")
    enabled_by = "Name columns under checks.fairness.by, or mark a feature as protected."

    @classmethod
    def configured_by(cls, spec: Spec) -> bool:
        return bool(_protected(spec))

    @classmethod
    def columns(cls, options: Options, spec: Spec) -> Iterable[Column]:
        return [Column(name, wanted_by="checks.fairness.by") for name in options.by]

    def prepare(self) -> None:
        from audit.measurements.groups import grouped

        options, rows = self.options, self.subject.holdout
        names = list(dict.fromkeys([*options.by, *_protected(self.spec)]))
        if not names:
            raise NotAssessed("No column was named whose groups to compare.", str(self.enabled_by))
        for name, cuts in options.bands.items():
            if name not in names:
                raise InputError(
                    self.place("bands", name), f"'{name}' is not compared.", suggest(name, names)
                )
            if cuts and rows.frame[name].dtype.kind not in "iuf":
                raise InputError(
                    self.place("bands", name), f"'{name}' does not hold numbers.", "Remove its bands."
                )
        self.groupings = {}
        for name in names:
            place = self.place("by") if name in options.by else self.context.source.place("features", name)
            if name == self.spec.data.target:
                raise InputError(place, f"'{name}' is the target.", "Name a column that describes the cases.")
            self.groupings[name] = grouped(self.context, rows, [name], place, options.bands)

    def measure(self) -> Fairness:
        from audit.measurements.fairness.measure import group_figures, group_records, widest_gaps
        from audit.measurements.groups import crossed
        from audit.stats.holm import holm

        singles, min_rows = list(self.groupings.values()), self.options.min_rows
        pairs = [crossed([*one.parts, *other.parts]) for one, other in combinations(singles, 2)]
        groupings = [grouping for grouping in (*singles, *pairs) if len(grouping) <= MOST_CROSSED]
        groups, gaps = [], []
        for grouping in groupings:
            figures = group_figures(self.context, grouping)
            groups += group_records(self.context, grouping, figures, min_rows)
            gaps += widest_gaps(grouping, figures, min_rows, self._matters)
        for gap, p_value in zip(gaps, holm([gap["p_value"] for gap in gaps]), strict=True):
            gap |= {"p_value": p_value, "confirmed": gap["large"] and bool(p_value < LEVEL)}
        gaps.sort(key=lambda gap: (not gap["confirmed"], len(gap["columns"]), gap["p_value"]))
        confirmed = [gap for gap in gaps if gap["confirmed"]]
        seen = {(gap["by"], gap["figure"]) for gap in confirmed}
        raised = [
            gap["by"]
            for gap in confirmed
            if not any((name, gap["figure"]) in seen for name in gap["columns"] if name != gap["by"])
        ]
        decision, model = self.spec.model.decision, self.subject.model
        fill = {"outcome": self.words.outcome(), "favourable": decision and decision.labels.favourable}
        inputs = [name for name in self.subject.features if not (model and name in model.unread)]
        proxies, sought = self._proxies(inputs)
        return Fairness(
            columns={" × ".join(grouping.columns): grouping.columns for grouping in groupings},
            compared=[
                Compared(name=name, **vars(notion) | {"plain": notion.plain.format(**fill)})
                for name, notion in NOTIONS.items()
                if name in figures
            ],
            groups=groups,
            gaps=gaps,
            raised=list(dict.fromkeys(raised)),
            protected_inputs=[name for name in _protected(self.spec) if name in inputs],
            proxies=proxies,
            proxies_sought=sought,
            uncrossed=[" × ".join(pair.columns) for pair in pairs if len(pair) > MOST_CROSSED],
        )

    def _matters(self, figure: str, higher: "Floats", lower: "Floats") -> "Bools":
        import numpy as np

        options, under = self.options, lower < self.options.min_ratio * higher
        if NOTIONS[figure].form != "amount":
            large = higher - lower >= options.min_gap
            if figure == "selection_rate":
                large |= under | (1 - lower > options.min_multiple * (1 - higher))
            return large | ((higher > options.min_multiple * lower) & (figure in ERROR_RATES))
        rows = self.subject.holdout.labelled
        errors = np.abs(self.subject.predictions[rows.positions, 0] - rows.target)
        rounding = 1e-12 * np.abs(rows.target).max()
        large = (
            under
            if figure == "mae"
            else higher - lower >= options.min_bias * np.average(errors, weights=rows.weights)
        )
        return np.asarray(large & (higher - lower > rounding))

    def _proxies(self, inputs: list[str]) -> tuple[list[Proxy], list[str]]:
        from audit.measurements.fairness.proxies import proxies

        named, sought, protected = [], [], _protected(self.spec)
        for column in protected if inputs else ():
            others, tests = [name for name in inputs if name != column], len(protected) * len(inputs)
            found = proxies(
                self.context, self.groupings[column], others, self.options.proxy_skill, tests, self.seed
            )
            if found is not None:
                sought.append(column)
                named += [Proxy(column=column, input=name, skill=skill) for name, skill in found]
        return named, sought

    def judge(self, result: Fairness) -> Judgement:
        from audit.measurements.fairness.words import Wording

        wording = Wording(self.words, result)
        rows, headline = len(self.subject.holdout), wording.headline()
        return Judgement(
            headline=headline,
            findings=list(wording.findings(self.options.min_rows)),
            reference=Reference(
                text=f"Each pair of groups among {self.words.count(rows, 'held-out row')}. A gap is raised "
                f"when it "
                f"is {self._bars(result)}, and beyond chance ({self.words.percent(LEVEL)} over all pairs "
                f"and figures, by "
                f"Holm's method). A figure that rests on fewer than {self.options.min_rows} rows is not "
                f"judged.",
                rows=rows,
                seed=self.seed,
            ),
            limits=wording.limits(),
            plain=Plain(
                headline=headline,
                summary=wording.summary(),
                reference=f"One group against another, among {self.words.cases(rows)} set aside for testing.",
                limits=wording.limits()[:1],
            ),
            not_assessed=list(wording.not_assessed(_protected(self.spec))),
        )

    def _bars(self, result: Fairness) -> str:
        options, words, names = self.options, self.words, {figure.name for figure in result.compared}
        part, bars = words.percent(options.min_ratio), []
        if names - {"mae", "bias"}:
            bars.append(f"at least {words.number(100 * options.min_gap)} points")
        if "selection_rate" in names:
            bars.append(f"one favourable share under {part} of another")
        if names & {"selection_rate", *ERROR_RATES}:
            bars.append(
                f"an adverse share or error rate over {words.number(options.min_multiple)} times another"
            )
        if "mae" in names:
            bars += [
                f"one mean error under {part} of another",
                f"a bias apart by {words.percent(options.min_bias)} of the mean error",
            ]
        return join(bars, last="or")
