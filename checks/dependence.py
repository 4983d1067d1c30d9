"""How does the prediction move with one input?"""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from audit.checks.permutation import Reliance
from audit.contract import Check, Finding, Judgement, Keys, Many, Plain, Record, Reference, Text
from audit.errors import no_such_input
from audit.words import decimals_for

NEGLIGIBLE = (
    0.001  # of the leading column's importance: such a column's curves are flat, and their shape noise
)
DEFAULT_CURVES = 6  # as many as one page holds
STEADY = 0.9  # a curve rises, or falls, when this share of its steps' length goes one way
MOSTLY_OFF_DATA = 0.5


class Options(Keys):
    features: Annotated[Many[Text], Field(min_length=1)] | None = None
    """The default is the six inputs that the model relies on most. A report draws the first six."""
    rows: int = Field(500, ge=20, le=100_000)
    """How many held-out rows get a curve of their own."""
    points: int = Field(24, ge=2, le=200)


class Curve(Record):
    feature: str
    grid: list[bool | int | float | str | None]
    positions: list[float]
    """The leading points that lie on a line, as numbers: none for text, and never the gap."""
    average: list[float]
    individual: list[list[float]]
    """Some rows' own curves, spread evenly over their shapes."""
    share: list[float]
    """Of the held-out rows: those that have each value, or lie nearest to it."""
    observed: list[float]
    """The mean prediction of those rows."""
    off_data_share: float
    off_data_by_point: list[float]
    off_data: list[bool]
    """The points at which most constructed rows are unlike any real row."""
    correlated_with: str | None
    accumulated: list[float] | None
    """Accumulated local effects at `positions`, where the column is correlated."""
    movement: float
    """The root mean square distance of a row's curve from its own mean."""
    non_parallel: float
    """The share of the curves' squared movement that their average does not show."""
    judged_on: Literal["prediction", "margin"]
    partner: str | None
    partner_share: float | None
    """Of the differences between the curves: what the partner accounts for."""
    opposed_share: float
    hides_opposites: bool


class Curves(Record):
    curves: list[Curve]
    rows: int
    off_data_usual: float | None
    """The off-data share of real held-out rows. Null where there are too few to calibrate it."""
    path: str
    path_text: str


class DependenceCheck(Check[Options, Curves]):
    name = "dependence"
    title = "Curves"
    question = "How does the prediction move with one input?"
    needs = ("permutation",)
    explains = True

    def prepare(self) -> None:
        self.subject.require_model()
        for position, name in enumerate(self.options.features or ()):
            if name not in self.subject.features:
                raise no_such_input(self.place("features", position), name, self.subject.features)

    def measure(self) -> Curves:
        from audit.measurements.curves import curve
        from audit.measurements.dependence import describe
        from audit.measurements.realism import realism

        options, reliance = self.options, self.context.result("permutation", Reliance)
        ranked = self.subject.features
        if reliance:  # a column that does harm moves the prediction too
            columns = sorted(reliance.columns, key=lambda c: (not c.used, -abs(c.mean)))
            telling = sum(abs(c.mean) >= NEGLIGIBLE * abs(columns[0].mean) for c in columns)
            ranked = [c.name for c in columns[: max(telling, DEFAULT_CURVES // 2)]]
        names = dict.fromkeys(options.features or ranked[:DEFAULT_CURVES])
        traced = [curve(self.context, name, options.rows, options.points) for name in names]
        fields = [describe(self.context, each) for each in traced]
        return Curves(
            curves=[
                Curve(**f, off_data=[s > MOSTLY_OFF_DATA for s in f["off_data_by_point"]]) for f in fields
            ],
            rows=len(traced[0].rows),
            off_data_usual=realism(self.context).usual,
            path=traced[0].path.name,
            path_text=traced[0].path.text,
        )

    def judge(self, result: Curves) -> Judgement:
        words, available = self.words, len(self.subject.holdout)
        rows = words.count(result.rows, "held-out row")
        if result.rows < available:
            rows = f"{words.count(result.rows)} of the {words.count(available)} held-out rows, "
            rows += "spread evenly over the predictions"
        scale = words.scale() if self.subject.classes else f"predicted {words.scale()}"
        text = f"The {scale} for {rows}, with one column set to each value in turn. "
        text += "The outer 1% of a column's many values is left out, as are rare levels. "
        if any(curve.judged_on == "margin" for curve in result.curves):
            text += "Whether curves are parallel is judged on the margin, since the link alone bends them. "
        hiding = [curve for curve in result.curves if curve.hides_opposites]
        headline = self._headline(result.curves[0])
        if hiding and 2 * hiding[0].movement >= result.curves[0].movement:
            headline = (
                f"The average curve of {words.name(hiding[0].feature)} hides curves that run opposite ways"
            )
        world = "What changing a column in the world would do. The curves describe this model."
        return Judgement(
            headline=headline,
            reference=Reference(
                text=f"{text}Computed {result.path_text}.",
                rows=result.rows,
                scale="prediction",
                seed=self.context.seed("curves"),
                path=result.path,
            ),
            limits=[world, self._off_data(result), *self._average(result)],
            findings=[self._finding(curve) for curve in hiding],
            plain=Plain(
                headline=headline,
                summary=f"{self._headline(result.curves[0])}, when its other inputs stay as they are.",
                reference=f"Its estimates for {words.cases(result.rows)}, with one input changed at a time.",
                limits=[
                    world,
                    "Some of the changed cases may be unlike any real one, and each case has its own curve.",
                ],
            ),
        )

    def _headline(self, curve: Curve) -> str:
        name, line = self.words.name(curve.feature), curve.average[: len(curve.positions)]
        if not curve.movement:
            return f"The prediction does not move with {name}"
        if curve.hides_opposites:
            return f"The prediction moves far less with {name} on average than for single {self.words.many}"
        steps = [after - before for before, after in pairwise(line)]
        length, whole = sum(map(abs, steps)), max(curve.average) - min(curve.average)
        for sign, verb in ((1, "rises"), (-1, "falls")):
            if length >= whole / 2 > 0 and sum(max(sign * step, 0) for step in steps) >= STEADY * length:
                ends = self._levels(line[0], "to", line[-1])
                return f"The average prediction {verb} from {ends} as {name} goes up"
        ends = self._levels(min(curve.average), "and", max(curve.average))
        return f"The average prediction moves between {ends} as {name} changes"

    def _levels(self, first: float, link: str, last: float) -> str:
        words, output = self.words, self.subject.about.output
        if output in ("probability", "label"):
            return f"{words.percent(first)} {link} {words.percent(last)}"
        places = decimals_for([last - first], 2)
        start, end = (words.number(value, decimals=places) for value in (first, last))
        return words.span(start, end, link=link) if output == "value" else f"{start} {link} {end}"

    def _off_data(self, result: Curves) -> str:
        from audit.measurements.realism import yardstick

        worst = max(result.curves, key=lambda curve: curve.off_data_share)
        share, name = self.words.percent(worst.off_data_share, 0), self.words.name(worst.feature)
        return (
            f"How real cases behave where a curve is off the data: up to {share} of a curve's rows are "
            f"unlike any real row ({name}). {yardstick(self.words, result.off_data_usual)}"
        )

    def _average(self, result: Curves) -> list[str]:
        worst = max(result.curves, key=lambda curve: curve.non_parallel * curve.movement**2)
        if round(worst.non_parallel, 2) == 0:
            return []
        share, name = self.words.percent(worst.non_parallel, 0), self.words.name(worst.feature)
        where = ", on the margin" * (worst.judged_on == "margin")
        return [f"Any one case's curve: the average misses {share} of the movement with {name}{where}."]

    def _finding(self, curve: Curve) -> Finding:
        words, partner = self.words, curve.partner
        return Finding(
            code="curve-hides-opposites",
            severity="note",
            features=[curve.feature, *filter(None, [partner])],
            message=f"{words.name(curve.feature)} moves the estimate one way for some {words.many} and the "
            f"opposite way for about {words.percent(curve.opposed_share, 0)}, so its average effect "
            "looks small." + (f" Which way seems to depend on {words.name(partner)}." if partner else ""),
            action=f"Look at those {words.many} apart before saying that this input matters little.",
        )
