"""The reasons for single estimates, as results.json holds them."""

from typing import Literal

from pydantic import ConfigDict, Field

from audit.about import Record

Rule = Literal["marginal", "conditional"]


class Retrial(Record):
    """The same case under the other rule, or against another background."""

    base_value: float
    contributions: dict[str, float]
    largest_error: float
    """The largest standard error among them."""
    estimator: str
    survives: bool | None
    """Whether the same reasons lead. Null where they differ, but within the doubt of the estimates."""


class Case(Record):
    model_config = ConfigDict(serialize_by_alias=True)

    id: str
    scale: str
    class_: str | None = Field(alias="class")
    base_value: float
    prediction: float
    contributions: dict[str, float]
    """By column, or by group where columns are given together."""
    standard_errors: dict[str, float]
    values: dict[str, bool | int | float | str | None]
    out_of_range: list[str]
    """Columns whose values lie far outside those of the audited tables."""
    exact: bool
    estimator: str
    """For the marginal rule, exact or sampled; for the conditional one, matching or additive regression."""
    background_rows: int
    background: str
    path: str
    path_text: str
    adverse: bool | None
    """Null without a decision."""
    other_rule: Retrial
    other_background: Retrial | None
    """Null where too few rows are left for another."""
    role: str | None = None
    """For a default case: low, typical or high."""
    survives: bool | None
    """The worse of the two answers."""


class Method(Record):
    """How every case of an audit, and every later letter, is explained."""

    rule: Rule
    reasons: int
    groups: dict[str, list[str]]
    """Columns that are one reason."""
    same: list[str]
    synthetic: bool


class Explanations(Method):
    cases: list[Case]
    background_from: str
    description: str | None
    """The owner's words for the background."""
    other_background: str | None
    well_tested: bool
    """Whether enough held-out rows, of each outcome if there are two, lie behind the model's accuracy."""
    off_data_share: float | None
    """Of the rows that the marginal rule constructs for these cases. Null where it constructs none."""
