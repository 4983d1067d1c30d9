"""Do the importance measures agree?"""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from audit.checks.permutation import LOSS_WORDS
from audit.contract import Check, Finding, Judgement, Keys, Looser, Plain, Record, Reference
from audit.words import capital, join, plural

Method = Literal["permutation", "shap", "impurity", "coefficient"]
Effect = Literal["loss", "prediction"]
MOST_EXPLAINED = 2


class Measure(NamedTuple):
    label: str
    of: Effect


MEASURES: dict[Method, Measure] = {
    "permutation": Measure("permutation", "loss"),
    "impurity": Measure("impurity", "loss"),
    "shap": Measure("mean absolute Shapley value", "prediction"),
    "coefficient": Measure("standardized coefficient", "prediction"),
}


class Options(Keys):
    rows: Annotated[int, Field(ge=30, le=100_000), Looser("lower")] = 1000
    """Held-out rows whose Shapley values are averaged: 1,000 give a mean to about 3%."""
    min_share: Annotated[float, Field(gt=0, le=1), Looser("higher")] = 0.05
    """A disagreement or a gap about less of the summed importance changes no reading."""


class Shapley(Record):
    rows: int
    background_rows: int
    background_from: str
    scale: str
    classes: int
    """How many classes' values are averaged."""
    exact: bool
    standard_errors: dict[str, float]
    unevenness: dict[str, float]
    """Root mean square over mean absolute value: 1.25 for a normal effect, more where few rows carry it."""


class Trained(Record):
    mean: float
    low: float
    high: float
    overfitted: bool


class Training(Record):
    """Permutation importance on the training rows."""

    columns: dict[str, Trained]
    rows: int
    repeats: int
    base_loss: float


class Reason(Record):
    kind: Literal["overfitted", "many_values", "uneven", "correlated", "no_help", "square"]
    features: list[str]
    figures: list[float]


class Disagreement(Record):
    """A measure puts `feature` further above `rival` than held-out permutation allows."""

    method: Method
    feature: str
    rival: str | None
    share: float
    reasons: list[Reason]


class Measures(Record):
    methods: dict[Method, dict[str, float]]
    effect_on: dict[Method, Effect]
    absent: dict[str, str]
    """Why a measure does not exist for this model."""
    loss: str
    base_loss: float
    rows: int
    shapley: Shapley
    training: Training | None
    disagreements: list[Disagreement]
    explanations: list[str]


class ImportanceCheck(Check[Options, Measures]):
    name = "importance"
    title = "Importance measures"
    question = "Do the importance measures agree?"
    needs = ("performance", "permutation")
    explains = True

    def measure(self) -> Measures:
        from audit.measurements import importance
        from audit.measurements.disagreements import Comparer, squared_pair
        from audit.measurements.reliance import reliance

        context, held = self.context, reliance(self.context)
        shapley = importance.mean_absolute_shapley(context, self.options, held, self.seed)
        own, absent = importance.own_measures(context)
        found = own | {"permutation": {x.name: x.mean for x in held.columns}, "shap": shapley.values}
        methods = {name: found[name] for name in MEASURES if name in found}
        training = importance.training_reliance(context, self.options, held)
        comparer = Comparer(context, held, shapley.facts, training)
        disagreements = [
            disagreement
            for name, values in methods.items()
            if name != "permutation"
            for disagreement in comparer.disagreements(name, values, self.options.min_share)
        ]
        disagreements.sort(key=lambda item: -item.share)
        largest = [x for x in disagreements if x is next(y for y in disagreements if y.feature == x.feature)]
        explanations = [self._explained(item) for item in largest[:MOST_EXPLAINED]]
        if square := squared_pair(held, shapley.values):
            explanations.append(capital(self._reason(square)) + ".")
        return Measures(
            methods=methods,
            effect_on={name: MEASURES[name].of for name in methods},
            absent=absent,
            loss=held.loss,
            base_loss=held.base_loss,
            rows=held.rows,
            shapley=shapley.facts,
            training=training,
            disagreements=disagreements,
            explanations=explanations,
        )

    def _explained(self, item: Disagreement) -> str:
        words, label = self.words, MEASURES[item.method].label
        standing = "carries weight, but by permutation it does not"
        if item.rival:
            standing = f"is further ahead of {words.name(item.rival)} than it is by permutation"
        reasons = "; ".join(map(self._reason, item.reasons[:2]))
        why = f"What may explain it: {reasons}" if reasons else "Nothing measured here explains it"
        return f"By {label}, {words.name(item.feature)} {standing}. {why}."

    def _reason(self, reason: Reason) -> str:
        words, figures = self.words, reason.figures
        first, second = (words.name(reason.features[end]) for end in (0, -1))
        one, two = (words.number(figures[end], 2) for end in (0, -1))
        return {
            "overfitted": f"shuffling {first} costs {one} on training rows and {two} on held-out ones",
            "many_values": f"impurity favours many values, and {first} has {words.count(figures[0])} against "
            f"{words.count(figures[-1])}",
            "uneven": f"{first} has large effects on few rows, which weigh more in a loss (root mean square "
            f"{one} times the mean, against {two})",
            "correlated": f"{first} goes with {second} (association {one}), and each measure divides shared "
            "credit differently",
            "no_help": f"the model uses {first}, but was not shown to predict better for it",
            "square": f"{first} counts {one} times as much as {second} by loss, and {two} times by "
            "prediction. These do not conflict: an effect on the loss "
            "grows about as the square of one on the prediction",
        }[reason.kind]

    def judge(self, result: Measures) -> Judgement:
        headline = self._headline(result)
        limits = [
            "Which measure is right, or what a column does in the world: each answers its own question about "
            "this one fit."
        ]
        if "impurity" in result.methods:
            limits.append("Impurity comes from the training rows, so it includes what was overfitted.")
        if not result.shapley.exact:
            limits.append("Small Shapley values: these are sampled, and noise raises a mean absolute value.")
        return Judgement(
            headline=headline,
            findings=list(self._findings(result)),
            reference=Reference(
                text=self._reference(result),
                rows=result.rows,
                loss=result.loss,
                scale=result.shapley.scale,
                rule="marginal",
                seed=self.seed,
            ),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary=f"The weight of each input was measured in {len(result.methods)} ways. Some ask how "
                "much it moves the estimates, others how much it improves them.",
                reference=f"The same model, on up to {self.words.cases(result.rows)} set aside for testing.",
                limits=["What would happen if you changed an input. It describes this model, not the world."],
            ),
            not_assessed=[] if result.training else ["Reliance on the training rows: add data.train."],
        )

    def _headline(self, result: Measures) -> str:
        if not any(max(values.values()) > 0 for values in result.methods.values()):
            return "No measure gives any input weight"
        pairs = ((item.feature, item.rival or item.feature) for item in result.disagreements)
        if disputed := list(dict.fromkeys(name for pair in pairs for name in pair)):
            return f"The measures disagree about {self.words.names(disputed, 2)}"
        leaders = {max(values, key=values.__getitem__) for values in result.methods.values()}
        if len(leaders) == 1 and all(max(values.values()) > 0 for values in result.methods.values()):
            leader, trained = leaders.pop(), result.training.columns if result.training else {}
            learned = max(trained, key=lambda name: trained[name].mean, default=leader)
            if learned != leader:
                return (
                    f"The measures put {self.words.name(leader)} first, but on the training rows "
                    f"permutation puts {self.words.name(learned)} first"
                )
            return f"Every measure puts {self.words.name(leader)} first, and none clearly disputes the order"
        return "The measures put different inputs first, but do not clearly conflict"

    def _reference(self, result: Measures) -> str:
        words, shapley, training = self.words, result.shapley, result.training
        source = "training" if shapley.background_from == "train" else "held-out"
        text = (
            f"Permutation: the {LOSS_WORDS[result.loss]} of {words.number(result.base_loss)} on "
            f"{words.count(result.rows, 'held-out row')}"
        )
        if training:
            loss = words.number(training.base_loss)
            text += f", and of {loss} on {words.count(training.rows, 'training row')}"
        scale = (
            f"of the predicted {words.scale()}"
            if shapley.classes == 1
            else f"averaged over {shapley.classes} classes"
        )
        text += (
            f". Shapley values ({'exact' if shapley.exact else 'sampled'}, marginal rule): "
            f"{words.count(shapley.rows, 'held-out row')} against {words.count(shapley.background_rows)} "
            f"{source} ones, {scale}{', on the margin (log-odds)' if shapley.scale == 'margin' else ''}."
        )
        if "coefficient" in result.methods:
            text += f" Coefficients: the spread of each input's term over the {source} rows."
        absent = [MEASURES[name].label for name in MEASURES if name in result.absent]
        return text + (f" This model gives no {join(absent, last='or')}." if absent else "")

    def _findings(self, result: Measures) -> Iterator[Finding]:
        columns = result.training.columns if result.training else {}
        if names := [name for name, column in columns.items() if column.overfitted]:
            yield Finding(
                code="importance-overfit",
                severity="note",
                features=names,
                message=f"{self.words.names(names, 3)} {plural(names, 'helps', 'help')} at least twice as "
                "much on the rows that the model learned from as on new ones.",
                action="Regularize the model, unless the two tables differ for another reason.",
            )
