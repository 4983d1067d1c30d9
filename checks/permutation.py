"""What does the model rely on?"""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from audit.contract import Check, Judgement, Keys, Looser, Plain, Record, Reference

if TYPE_CHECKING:
    from audit.subject import Rows

ASSOCIATION_ROWS = 5_000
FEW_ROWS = 30  # with fewer, a wide interval says more about the table than about the model
MINOR = 0.005  # a smaller share is not named for a manager
LOSS_WORDS = {"squared_error": "mean squared error", "log_loss": "log loss", "error_rate": "error rate"}


class Options(Keys):
    repeats: Annotated[int, Field(ge=1, le=1000), Looser("lower")] = 10
    rows: Annotated[int, Field(ge=100), Looser("lower")] = 100_000
    """Past this many held-out rows a seeded sample is used: the intervals are already narrow."""
    group_above: Annotated[float, Field(gt=0, le=1), Looser("changed")] = 0.7
    """Columns are grouped when every pair is associated this strongly, sharing about half their variation."""
    order: Annotated[Literal["random", "reversed"], Looser("changed")] = "random"
    """`reversed` turns the rows upside down once, which can be followed by hand on a tiny table."""


class Importance(Record):
    name: str
    kind: Literal["feature", "group"]
    features: list[str]
    mean: float
    std: float
    low: float
    high: float
    ratio: float | None
    """The increase divided by the base loss."""
    used: bool
    """Whether shuffling changed any prediction."""
    share: float
    """Of the summed increases of all groups and ungrouped columns; for a grouped column, of all columns."""
    off_data_share: float
    """Of the shuffled rows: those unlike any real row."""
    group: str | None = None
    """The group that a column belongs to."""
    declared: bool = False
    """Whether the spec named this group."""

    @property
    def relied_on(self) -> bool:
        """From an exact fit, where `ratio` is null, any rise shows reliance, however few the rows."""
        return self.low > 0 or (self.ratio is None and self.mean > 0)


class Reliance(Record):
    importances: list[Importance]
    """Groups and columns, the largest first."""
    loss: str
    base_loss: float
    rows: int
    repeats: int
    off_data_usual: float | None
    """The off-data share of real held-out rows. Null where there are too few to calibrate it."""
    path: str
    path_text: str

    @property
    def columns(self) -> list[Importance]:
        return [item for item in self.importances if item.kind == "feature"]

    @property
    def units(self) -> list[Importance]:
        """The groups and the ungrouped columns: each input once."""
        return [item for item in self.importances if item.group is None]


class PermutationCheck(Check[Options, Reliance]):
    name = "permutation"
    title = "Reliance"
    question = "What does it rely on?"
    audiences = ("developer", "manager")
    always = True
    explains = True

    def measure(self) -> Reliance:
        import numpy as np

        from audit.explain import permutation_importance
        from audit.measurements.realism import realism, shuffled_shares

        subject, model = self.subject, self.subject.require_model()
        rows = subject.holdout.labelled.weighty.sample(self.options.rows, self.seed)
        groups = self._groups(rows)
        sets = groups | {name: [name] for name in subject.features}
        found = permutation_importance(
            model,
            subject.inputs(rows),
            subject.labels(rows),
            groups=sets,
            repeats=self.options.repeats,
            orders=[np.arange(len(rows))[::-1]] if self.options.order == "reversed" else None,
            seed=self.seed,
            weights=rows.weights,
            clusters=rows.clusters if rows.clusters is not None and rows.clusters.any() else None,
        )
        off_data = shuffled_shares(self.context, rows, found.orders, sets)
        group_of = {column: name for name, columns in groups.items() for column in columns}
        gains = found.mean.clip(lower=0)
        of_units, of_columns = gains.drop(list(group_of)).sum(), gains[subject.features].sum()
        # An exact fit leaves only rounding error to divide by.
        exact = found.base_loss <= 1e-12 * gains.max()
        importances = [
            Importance(
                name=name,
                kind="group" if name in groups else "feature",
                features=sets[name],
                **{field: getattr(found, field)[name] for field in ("mean", "std", "high")},
                low=max(found.low[name], 0 if exact else -found.base_loss),  # no loss falls below zero
                ratio=None if exact else found.ratio[name],
                used=bool(found.used[name]),
                share=gains[name] / ((of_columns if name in group_of else of_units) or 1),
                off_data_share=off_data[name],
                group=group_of.get(name),
                declared=name in self.spec.groups,
            )
            for name in found.mean.sort_values(ascending=False, kind="stable").index
        ]
        return Reliance(
            importances=importances,
            loss=found.loss,
            base_loss=0 if exact else found.base_loss,
            rows=len(rows),
            repeats=found.repeats,
            off_data_usual=realism(self.context).usual,
            path=found.path.name,
            path_text=found.path.text,
        )

    def _groups(self, rows: "Rows") -> dict[str, list[str]]:
        """The spec's groups, then the associated sets among the other columns."""
        from audit.stats.association import association, linked_groups

        groups = dict(self.spec.groups)
        taken = {
            column for columns in groups.values() for column in columns
        } | self.subject.require_model().unread
        free = [name for name in self.subject.features if name not in taken]
        sample = rows.sample(ASSOCIATION_ROWS, self.seed)
        for columns in linked_groups(
            association(sample.frame[free], sample.weights), self.options.group_above
        ):
            name = " + ".join(columns)
            while name in groups or name in self.subject.features:
                name += " (group)"
            groups[name] = columns
        return groups

    def judge(self, result: Reliance) -> Judgement:
        words, loss = self.words, LOSS_WORDS[result.loss]
        labelled, reversed_ = self.subject.holdout.labelled, self.options.order == "reversed"
        available = int((labelled.weights_or_ones > 0).sum())
        rows = words.count(result.rows, "held-out row")
        if result.rows < available:
            rows = f"a random {words.count(result.rows)} of the {words.count(available)} held-out rows"
        how = "reversed once" if reversed_ else f"shuffled {words.count(result.repeats, 'time')}"
        drawn = "rows" if labelled.clusters is None else f"each {words.name(str(self.spec.data.entity))}"
        text = (
            f"The model's own {loss} of {words.number(result.base_loss)} on {rows}, before each column or "
            f"group is {how}. Lines are 90% intervals, over shuffles and the sampling of {drawn}. Columns "
            "are grouped by the spec, or when every pair has an association of at least "
            f"{words.number(self.options.group_above)}. Computed {result.path_text}."
        )
        headline = self._headline(result)
        return Judgement(
            headline=headline,
            reference=Reference(
                text=text, rows=result.rows, loss=result.loss, seed=self.seed, path=result.path
            ),
            limits=[
                "What changing a column in the world would do, or what another model would need. A column "
                "near zero can still be related to the outcome: another may carry the same information.",
                self._off_data(result),
            ],
            plain=Plain(
                headline=headline,
                summary=self._summary(result),
                reference=f"The model's own accuracy on {words.cases(result.rows)}, before each input was "
                f"swapped between them{'' if reversed_ else ' at random'}. "
                "Related inputs are swapped together.",
                limits=[
                    "What would happen if you changed any of these. It describes this model, not the world."
                ],
            ),
        )

    def _named(self, item: Importance) -> str:
        if item.kind == "feature":
            return self.words.name(item.name)
        return (
            f"the group “{item.name}”" if item.declared else f"{self.words.names(item.features, 2)} together"
        )

    def _headline(self, result: Reliance) -> str:
        first, *others = result.units
        if not any(item.relied_on for item in result.units):
            if result.rows < FEW_ROWS and first.mean > 0:
                return f"Shuffling {self._named(first)} hurts most, but the rows are too few to be sure"
            return "No input was shown to help the model's predictions"
        # Intervals that overlap leave the order open. They do not show that two inputs matter equally.
        rivals = [item for item in others if item.high >= first.low]
        if not first.relied_on or len(rivals) > 1:
            return "No single input clearly stands out as the one that the model relies on most"
        if rivals:
            return f"The model relies most on either {self._named(first)} or {self._named(rivals[0])}"
        return f"The model relies most on {self._named(first)}"

    def _summary(self, result: Reliance) -> str:
        relied = [item for item in result.units if item.relied_on]
        if not relied:
            return "Scrambling any one of its inputs did not clearly make its estimates worse."
        first, rest = relied[0], [self._named(item) for item in relied[1:3] if item.share >= MINOR]
        summary = f"In our test its estimates got worse the most when {self._named(first)} "
        summary += "were scrambled" if first.kind == "group" and not first.declared else "was scrambled"
        return summary + (f". Next came {', then '.join(rest)}." if rest else ".")

    def _off_data(self, result: Reliance) -> str:
        from audit.measurements.realism import OFTEN_OFF_DATA, yardstick

        words, used = self.words, [item for item in result.importances if item.used] or result.importances
        often = [item for item in used if item.off_data_share >= OFTEN_OFF_DATA]
        if not often:
            most = words.percent(max(item.off_data_share for item in used), 0)
            measured = (
                f"at most {most} of the rows shuffled for any input that it uses are unlike any real row"
            )
        else:
            first = often[0]
            share = words.percent(first.off_data_share, 0)
            measured = f"{share} of the rows are unlike any real row after shuffling "
            measured += self._named(first) + " alone" * (first.group is not None)
            for group in (item for item in result.importances if item.name == first.group):
                measured += f", and {words.percent(group.off_data_share, 0)} after shuffling its whole group"
        usual = yardstick(words, result.off_data_usual)
        return f"How much it relies on an input in realistic rows: {measured}. {usual}"
