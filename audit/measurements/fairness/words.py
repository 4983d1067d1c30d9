"""What the `fairness` check says. It names the notion behind each figure, and never calls a model fair."""

from collections.abc import Iterable, Iterator

from audit.measurements.fairness.records import Fairness, Gap
from audit.results import Finding
from audit.words import Words, capital, join, plural

UNEQUAL_OUTCOMES = 0.05  # a gap in real outcomes past which the notions visibly conflict
IN_BRIEF = {
    "selection_rate": "who gets the favourable decision",
    "false_positive_rate": "wrong predictions of the outcome",
    "false_negative_rate": "missed outcomes",
    "precision": "how often a prediction of the outcome is right",
    "accuracy": "how often it is right",
    "roc_auc": "how well it ranks",
    "calibration_gap": "whether it runs high or low",
    "mae": "the size of its errors",
    "bias": "whether it runs high or low",
}


class Wording:
    def __init__(self, words: Words, result: Fairness) -> None:
        self.words, self.result = words, result
        self.compared = {figure.name: figure for figure in result.compared}
        self.singles = [by for by, columns in result.columns.items() if len(columns) == 1]
        self.judged = [by for by in self.singles if any(gap.by == by for gap in result.gaps)]
        self.raised = [gap for gap in result.gaps if gap.confirmed and gap.by in result.raised]

    def _by(self, columns: list[str]) -> str:
        return self.words.names(columns) + (" together" if len(columns) > 1 else "")

    def _sentence(self, gap: Gap) -> str:
        words, figure, values = self.words, self.compared[gap.figure], (gap.higher_value, gap.lower_value)
        if figure.form == "amount":
            higher, lower = (words.metric(gap.figure, value, values) for value in values)
        elif figure.form == "points":
            higher, lower = (
                f"{words.number(100 * value, decimals=1, signed=True)} points" for value in values
            )
        else:
            higher, lower = (words.percent(value, 1) for value in values)
        return f"{figure.plain} is {higher} for “{gap.higher}” and {lower} for “{gap.lower}”"

    def headline(self) -> str:
        words = self.words
        if self.raised:
            alone = list(dict.fromkeys(gap.by for gap in self.raised if len(gap.columns) == 1))
            return f"Results differ by {words.names(alone, 3) if alone else self._by(self.raised[0].columns)}"
        if not self.judged:
            return f"The groups of {words.names(self.singles, 3)} could not be compared"
        return f"No large gap was shown between the groups of {words.names(self.judged, 3)}"

    def summary(self) -> str:
        if self.raised:
            first, named = self.raised[0], {name for gap in self.raised for name in gap.columns}
            which = f"by {self._by(first.columns)}, " if named != set(first.columns) else ""
            return capital(f"{which}{self._sentence(first)}.{self._real(first)}{self._quiet()}")
        if not self.judged:
            return "Fewer than two groups are large enough to judge."
        compared = _in_brief(self.result.gaps)
        return f"Any gaps found are small, or could be chance. The groups were compared on {compared}."

    def overview(self) -> str:
        """What was found for each column, with no figures."""
        said = f"{self.headline()}.{self._quiet() if self.raised else ''}{self._doubts()}"
        used = self.result.protected_inputs
        return f"{said} The model takes {self.words.names(used)} as input." if used else said

    def _doubts(self) -> str:
        doubts = [g for g in self.result.gaps if g.large and not g.confirmed and len(g.columns) == 1]
        gaps = self.words.count(len(doubts), "other gap" if self.raised else "gap")
        return (
            f" {gaps} {plural(doubts, 'looks', 'look')} large, and may be real or chance." if doubts else ""
        )

    def _real(self, gap: Gap) -> str:
        """A gap in decisions reads differently beside the same groups' real outcomes."""
        words = self.words
        outcomes = {
            group.label: group.outcome
            for group in self.result.groups
            # Only the favourable share needs no outcomes, so any other figure shows that enough are known.
            if group.by == gap.by and any(f.judged for n, f in group.figures.items() if n != "selection_rate")
        }
        higher, lower = outcomes.get(gap.higher), outcomes.get(gap.lower)
        if gap.figure != "selection_rate" or higher is None or lower is None:
            return ""
        if words.about.classes:
            shares = f"{words.percent(higher, 1)} and {words.percent(lower, 1)}"
            return f" In the records, {shares} of them had the outcome {words.outcome()}."
        means = f"{words.amount(higher)} and {words.amount(lower)}"
        return f" In the records, their {words.outcome()} averages {means}."

    def _quiet(self) -> str:
        named = {name for gap in self.raised for name in gap.columns}
        quiet = [self.words.name(by) for by in self.judged if by not in named]
        return f" No large gap was shown by {join(quiet, last='or')}." if quiet else ""

    def findings(self, min_rows: int) -> Iterator[Finding]:
        words, result = self.words, self.result
        for by in dict.fromkeys(gap.by for gap in self.raised):
            first, *others = (gap for gap in self.raised if gap.by == by)
            yield Finding(
                code="group-gap",
                severity="review",
                features=first.columns,
                message=f"Results differ by {self._by(first.columns)}. {capital(self._sentence(first))} "
                f"({self.compared[first.figure].notion})."
                + (f" The groups also differ in {_in_brief(others)}." if others else ""),
                action="Decide which gaps matter for this use. Close them, or record why they are justified.",
            )
        if used := result.protected_inputs:
            yield Finding(
                code="protected-input",
                severity="review",
                features=used,
                message=f"The model takes {words.names(used)} as input, which {plural(used, 'is', 'are')} "
                f"marked as protected.",
                action="Confirm that this is lawful and intended, or refit without it.",
            )
        if unjudged := [by for by in self.singles if by not in self.judged]:
            yield Finding(
                code="groups-too-small",
                severity="review",
                features=unjudged,
                message=f"Results could not be compared by {words.names(unjudged)}: fewer than two groups "
                f"have "
                f"the equivalent of {min_rows} separate {words.many} behind any figure.",
                action="Hold out more rows, or use broader groups.",
            )
        for column in dict.fromkeys(proxy.column for proxy in result.proxies):
            found = [proxy for proxy in result.proxies if proxy.column == column]
            names = [proxy.input for proxy in found]
            yield Finding(
                code="protected-proxy",
                severity="note",
                # Protected inputs already have a finding of their own.
                prominent=not set(names) <= set(result.protected_inputs),
                features=names,
                message=f"{words.names(names)} may stand in for the protected {words.name(column)}. Given "
                f"two {words.many} from different groups, {words.name(names[0])} alone tells which is which "
                f"{words.percent((1 + found[0].skill) / 2)} of the time; a coin toss would manage 50%.",
                action="Check that each of these inputs is there for a reason of its own.",
            )

    def limits(self) -> list[str]:
        words = self.words
        limits = [
            "Whether the model is fair or lawful, or why a gap arises. The recorded outcomes may themselves "
            "be biased."
        ]
        limits[0] += self._doubts()
        for by in self.judged if "precision" in self.compared else ():
            rates = [
                g.outcome
                for g in self.result.groups
                if g.by == by and not g.too_small and g.outcome is not None
            ]
            if rates and max(rates) - min(rates) >= UNEQUAL_OUTCOMES:
                limits.append(
                    f"Which notion should hold. The real share of {words.outcome()} runs from "
                    f"{words.percent(min(rates))} to "
                    f"{words.percent(max(rates))} by {words.name(by)}, and where it differs they cannot all "
                    f"hold at once."
                )
                break
        if self.result.proxies_sought:
            limits.append("Whether several inputs together reveal a protected column: each was tried alone.")
        facts = words.about.tables["holdout"]
        if unknown := facts.rows - facts.labelled:
            limits.append(f"Errors for the {words.cases(unknown)} with no recorded outcome.")
        return limits

    def not_assessed(self, protected: list[str]) -> Iterator[str]:
        words, about, result = self.words, self.words.about, self.result
        if not about.decision:
            rates = " and error rates" if about.classes and "precision" not in self.compared else ""
            yield f"Favourable shares{rates} by group: no threshold is assumed. Add model.decision."
        if about.output == "label":
            yield "Calibration by group: the model gives no probability or score."
        for by in self.judged:
            if small := [group for group in result.groups if group.by == by and group.too_small]:
                yield (
                    f"{capital(words.count(len(small), 'group'))} of {words.name(by)}: too small to judge. "
                    f"Hold out more rows."
                )
            if lacking := [
                f.notion
                for f in result.compared
                if not any((g.by, g.figure) == (by, f.name) for g in result.gaps)
            ]:
                yield f"{capital(join(lacking))} by {words.name(by)}: too few rows in the groups."
        if result.uncrossed:
            yield f"The intersections {join(result.uncrossed)}: they make too many groups."
        if protected and not about.inputs:
            yield "Whether the model reads a protected column, or inputs that predict one. List model.inputs."
        elif unsought := [name for name in protected if name not in result.proxies_sought]:
            yield f"Which inputs predict {words.names(unsought)}: the groups are too small."


def _in_brief(gaps: Iterable[Gap]) -> str:
    figures = {gap.figure for gap in gaps}
    return join(dict.fromkeys(text for name, text in IN_BRIEF.items() if name in figures), len(IN_BRIEF))
