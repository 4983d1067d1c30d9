"""What was audited: the facts that sentences and reports draw on, saved with the results."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from audit.spec.governance import ModelRecord
from audit.spec.model import Decision, Feature, Noun
from audit.spec.style import Style


class Record(BaseModel):
    """Part of `results.json`: immutable, and strict JSON with no NaN."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, extra="forbid", use_attribute_docstrings=True, defer_build=True
    )


class TableFacts(Record):
    name: str
    rows: int
    labelled: int
    """Rows that have an outcome."""
    notes: list[str] = []
    """What was left out, or read as a gap."""
    unseen: dict[str, int] = {}
    """For each column, the rows whose level the model never saw."""


class About(Record):
    title: str
    model: str
    purpose: str | None = None
    population: str | None = None
    task: Literal["regression", "binary", "multiclass"]
    output: Literal["value", "probability", "score", "label"]
    target: str
    classes: list[str] = []
    positive: str | None = None
    """The class that the reports explain."""
    decision: Decision | None = None
    inputs: list[str]
    features: dict[str, Feature] = {}
    flags: list[str] = []
    """Columns of true and false that the model takes as 1 and 0."""
    noun: Noun = Noun(one="case", many="cases")
    weight: str | None = None
    entity: str | None = None
    tables: dict[str, TableFacts]
    notes: list[str] = []
    """What was taken for granted about the model."""
    record: ModelRecord = ModelRecord()
    style: Style = Style()
    logo: Annotated[str, StringConstraints(pattern=r"^data:image/(png|svg\+xml);base64,[\w+/=]+$")] | None = (
        None
    )
    templates: dict[str, str] = {}
    """The text of the style's own templates, by name."""
