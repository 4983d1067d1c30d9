"""The keys of a spec. Each check owns its own key under `checks`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from audit import limits
from audit.spec.fields import AnyCase, File, Keys, Many, Text
from audit.spec.governance import ModelRecord, Requirement, Waiver
from audit.spec.style import Style

Timing = AnyCase[Literal["before", "after"]]
DateOrder = AnyCase[Literal["day-first", "month-first"]]


class Labels(Keys):
    favourable: Text = "favourable"
    adverse: Text = "adverse"


class Decision(Keys):
    """How a score becomes a decision. No threshold is ever assumed."""

    threshold: float
    adverse: AnyCase[Literal["above", "below"]]
    """`above`: adverse at or above the threshold. `below`: adverse under it."""
    labels: Labels = Labels()


class ModelSpec(Keys):
    path: File | None = None
    """A saved model."""
    import_: str | None = Field(None, alias="import", pattern=r"^[\w.]+:[\w.]+$")
    """An estimator or a function, as package.module:name. Needs --trust-code."""
    scores: Text | dict[Text, Text] | None = None
    """A column of predictions, in place of a model; for several classes, a column for each."""
    inputs: Many[Text] | None = Field(None, min_length=1)
    """The model's columns in its own order, where it stores no names."""
    task: AnyCase[Literal["regression", "classification"]] | None = None
    classes: list[Text] | None = Field(None, min_length=2, max_length=limits.CLASSES)
    """The classes in the model's own order, where it stores no names for them."""
    purpose: Text | None = None
    decision: Decision | None = None

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return {"path": value}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.path, self.import_, self.scores)) > 1:
            raise ValueError("It names more than one model. Keep one of path, import and scores.")
        return self


class Noun(Keys):
    """What one row is, such as flight."""

    one: Text
    many: Text

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return {"one": value, "many": f"{value}s"}


class DataSpec(Keys):
    holdout: File | None = None
    """Rows that the model was not fitted on."""
    train: File | None = None
    """The rows that it was fitted on. Without them, "held out" is unverified."""
    current: File | None = None
    """Recent rows, to compare with the audited ones. They need no outcomes."""
    target: Text
    positive: Text | None = None
    """The class to explain. The default is the model's last."""
    id: Text | None = None
    entity: Text | None = None
    """A column that says which rows belong to one person, machine or account."""
    time: Text | None = None
    weight: Text | None = None
    population: Text | None = None
    noun: Noun = Noun(one="case", many="cases")
    available: Timing | None = None
    """The timing of every column that `features` does not time."""
    missing: Many[Text] = Field(default_factory=list)
    """Further marks for a gap, such as ? or -999."""
    sheet: Text | None = None
    decimal: Literal[".", ","] | None = None
    dates: DateOrder | None = None


class Feature(Keys):
    label: Text | None = None
    unit: Text | None = None
    values: dict[Text, Text] = Field(default_factory=dict)
    """Words for the column's values, such as {EWR: Newark}."""
    available: Timing | None = None
    """Whether the value is known before or only after the moment of prediction."""
    changeable: bool = False
    proxy_for: Text | None = None
    protected: bool = False


class Audience(Keys):
    name: AnyCase[Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]]
    like: AnyCase[str] | None = None
    """The built-in audience whose page and checks this one starts from."""
    add: Many[str] = Field(default_factory=list)
    drop: Many[str] = Field(default_factory=list)

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return {"name": value}


class Spec(Keys):
    """What to audit, and for whom. Paths are relative to the spec."""

    title: Text | None = None
    model: ModelSpec = ModelSpec()
    data: DataSpec
    features: dict[Text, Feature] = Field(default_factory=dict)
    groups: dict[Text, Annotated[list[Text], Field(min_length=2)]] = Field(default_factory=dict)
    audiences: Many[Audience] = Field(default=[Audience(name="developer")], min_length=1)
    checks: dict[str, Any] = Field(default_factory=dict)
    record: ModelRecord = ModelRecord()
    requirements: list[Requirement] = Field(default_factory=list)
    waivers: list[Waiver] = Field(default_factory=list)
    style: Style = Style()
    seed: int = Field(0, ge=0)

    def stated(self) -> dict[str, bool]:
        """Whether the owner gave each part of the model's record."""
        record: dict[str, Any] = self.record.model_dump() | {
            "purpose": self.model.purpose,
            "population": self.data.population,
        }
        return {
            key: all(value.values()) if key == "leakage" else bool(value) for key, value in record.items()
        }

    def timing(self, column: str) -> str | None:
        feature = self.features.get(column)
        return (feature and feature.available) or self.data.available
