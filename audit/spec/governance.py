"""The keys that a model-risk team adds: the model's record, requirements and waivers."""

import datetime
import re
from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from audit.errors import suggest
from audit.metric_names import METRICS
from audit.spec.background import Conditions
from audit.spec.fields import AnyCase, Keys, Many, Text

_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def _known_metric(name: str) -> str:
    if name not in METRICS:
        raise ValueError(f"There is no metric '{name}'. {suggest(name, METRICS, most=30)}")
    return name


def _one_date(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return value
    parts, readings = re.sub(r"[-/.,\s]+", " ", str(value)).strip(), set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            readings.add(datetime.datetime.strptime(parts, form).date())
    if len(readings) != 1:
        fault = "has two readings: the day or the month may come first" if readings else "is not a date"
        raise ValueError(f"'{value}' {fault}. Write it as YYYY-MM-DD.")
    return readings.pop()


class Statements(Keys):
    """The owner's word on the kinds of leakage that no test of the finished model can see."""

    test_set: Text | None = None
    """That the held-out rows played no part in fitting, tuning or choosing the model."""
    preprocessing: Text | None = None
    """On which rows imputing, scaling and encoding were fitted."""
    feature_selection: Text | None = None
    """On which rows the inputs were chosen."""


class ModelRecord(Keys):
    """What the owner states. Reports print it as stated, never as measured."""

    owner: Text | None = None
    version: Text | None = None
    excluded_uses: Many[Text] = Field(default_factory=list)
    assumptions: Many[Text] = Field(default_factory=list)
    data_origin: Text | None = None
    monitoring: Text | None = None
    approvers: Many[Text] = Field(default_factory=list)
    leakage: Statements = Statements()


class Requirement(Keys):
    """A bar on a metric, judged with its 95% interval."""

    name: Text | None = None
    metric: Annotated[AnyCase[str], AfterValidator(_known_metric), WithJsonSchema({"enum": list(METRICS)})]
    min: float | None = None
    max: float | None = None
    where: Conditions = Field(default_factory=dict)
    """Only the rows that meet these conditions."""
    segment: Text | None = None
    """Only the rows of a slice under checks.segments.named."""
    by: Many[Text] = Field(default_factory=list)
    """Each group of these columns must meet the bar."""

    @model_validator(mode="after")
    def _has_bar(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("It sets no bar. Add min or max.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("Its min is above its max. Swap them.")
        if METRICS[self.metric].form == "share" and not all(0 <= (b or 0) <= 1 for b in (self.min, self.max)):
            raise ValueError(f"{self.metric} runs from 0 to 1. Write 80% as 0.8.")
        return self


class Waiver(Keys):
    """An approved exception. It holds up to and including the day that it expires."""

    finding: Text
    """The finding's code."""
    features: Many[Text] = Field(default_factory=list)
    """If given, it covers only a finding whose columns are all among these."""
    requirement: Text | None = None
    """If given, it covers only the requirement of this name."""
    reason: Text
    approver: Text
    expires: Annotated[datetime.date, BeforeValidator(_one_date)]
