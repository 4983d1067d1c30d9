"""The keys of a reviewer's policy."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from audit.spec.fields import AnyCase, Keys, Many, Text
from audit.spec.governance import Requirement, Waiver
from audit.spec.model import DateOrder, Decision, Feature

Digest = AnyCase[Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]]
RecordKey = Literal[
    "purpose", "population", "owner", "version", "excluded_uses", "assumptions", "data_origin", "monitoring",
    "approvers", "leakage",
]  # fmt: skip
Freedom = Literal[
    "weight", "entity", "missing", "scores", "positive", "target", "time", "sheet", "decimal", "dates",
    "inputs", "classes",
]  # fmt: skip


class DataFacts(Keys):
    target: Text | None = None
    positive: Text | None = None
    entity: Text | None = None
    time: Text | None = None
    weight: Text | None = None
    missing: Many[Text] | None = None
    sheet: Text | None = None
    decimal: Literal[".", ","] | None = None
    dates: DateOrder | None = None


class ModelFacts(Keys):
    inputs: Many[Text] | None = Field(None, min_length=1)
    classes: list[Text] | None = Field(None, min_length=2)


class Policy(Keys):
    """What a reviewer demands of an audit."""

    title: Text | None = None
    require: Many[str] = Field(default_factory=list)
    """Checks that must run, and that decide."""
    checks: dict[str, Any] = Field(default_factory=dict)
    """Options for checks, which are then required too."""
    requirements: list[Requirement] = Field(default_factory=list)
    waivers: list[Waiver] = Field(default_factory=list)
    record: Many[AnyCase[RecordKey]] = Field(default_factory=list)
    """What the owner must state."""
    data: DataFacts = DataFacts()
    """Keys that the spec may leave out but not contradict."""
    model: ModelFacts = ModelFacts()
    """The same, for a model that stores no names."""
    sha256: dict[AnyCase[Literal["model", "holdout", "train", "current"]], Digest] = Field(
        default_factory=dict
    )
    """The files that must be audited, so that the spec cannot pick kinder rows."""
    decision: Decision | None = None
    features: dict[Text, Feature] = Field(default_factory=dict)
    """What the reviewer knows of columns, such as their timing. It outranks the spec."""
    seed: int = Field(0, ge=0)
    """It replaces the spec's, so that the team cannot try seeds until one passes."""
    allow: Many[AnyCase[Freedom]] = Field(default_factory=list)
    """Keys that change what is measured, and that the spec may set all the same."""
