"""What the `fairness` check says. It names the notion behind each figure, and never calls a model fair."""

from collections.abc import Iterator

from audit.measurements.fairness.records import Fairness, Gap
from audit.results import Finding
from audit.words import Words, capital, join, plural

UNEQUAL_OUTCOMES = 0.05  # a gap in real outcomes past which the notions visibly conflict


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
        return (
            f"{capital(figure.plain)} is {higher} for “{gap.higher}” and {lower} for “{gap.lower}” "
            f"({figure.notion})."
        )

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
            return self._sentence(self.raised[0])
        if not self.judged:
            return "Fewer than two groups are large enough to judge."
        notions = join(dict.fromkeys(self.compared[gap.figure].notion for gap in self.result.gaps))
        return f"Any gaps found are small, or could be chance. The notions of fairness compared: {notions}."

    def findings(self, min_rows: int) -> Iterator[Finding]:
        words, result = self.words, self.result
        for by in dict.fromkeys(gap.by for gap in self.raised):
            first, *others = (gap for gap in self.raised if gap.by == by)
            also = join(dict.fromkeys(self.compared[gap.figure].notion for gap in others))
            yield Finding(
                code="group-gap",
                severity="review",
                features=first.columns,
                message=f"Results differ by {self._by(first.columns)}. {self._sentence(first)}"
                + (f" There {plural(others, 'is also a gap', 'are also gaps')} in {also}." if others else ""),
                action="Decide which notion of fairness this use calls for, then close the gap or record "
                "why it is justified.",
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
                prominent=True,
                features=names,
                message=f"The protected {words.name(column)} can be predicted, at least in part, from "
                f"{words.names(names)}. "
                f"{words.name(names[0])} alone tells its groups apart in "
                f"{words.percent((1 + found[0].skill) / 2)} of "
                "pairs; chance would manage 50%.",
                action="Check that each of these inputs is there for a reason of its own.",
            )

    def limits(self) -> list[str]:
        words = self.words
        limits = [
            "Whether the model is fair or lawful, or why a gap arises. Each figure is one notion of "
            "fairness, and "
            "the recorded outcomes may themselves be biased."
        ]
        if doubts := [
            gap for gap in self.result.gaps if gap.large and not gap.confirmed and len(gap.columns) == 1
        ]:
            limits[0] += (
                f" {capital(words.count(len(doubts), 'large gap'))} could be chance, and may also be real."
            )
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
