"""The result of the `requirements` check."""

from typing import Literal

from audit.about import Record

Outcome = Literal["met", "unclear", "missed"]


class Measured(Record):
    scope: str | None
    rows: int
    hidden: bool = False
    """So small that it has no figures, and reports do not name it."""
    too_few: bool = False
    value: float | None = None
    low: float | None = None
    high: float | None = None
    outcome: Outcome


class Judged(Record):
    name: str | None
    metric: str
    min: float | None
    max: float | None
    columns: list[str]
    bar: str
    outcome: Outcome
    scopes: list[Measured]
    """The worst first."""


class Requirements(Record):
    requirements: list[Judged]
    record_missing: list[str]
