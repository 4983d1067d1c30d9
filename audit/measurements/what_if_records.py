"""The options and the entries of `what_if`, which the check and `audit letters` share."""

from typing import Literal

from pydantic import Field

from audit.about import Record
from audit.spec.fields import AnyCase, Keys

Cell = bool | int | float | str | None
Direction = Literal["up", "down", "either"]


class Options(Keys):
    change: float | None = Field(None, gt=0)
    """Without a decision: how far the estimate must move, in its own unit (0.05 is 5 points of probability).
    The default is a quarter of the estimates' standard deviation, rounded to one digit."""
    direction: AnyCase[Direction] = "either"
    """Without a decision: which way it must move."""
    columns: int = Field(3, ge=1, le=3)
    """The most columns changed at once. More could not be followed in a letter."""


class Change(Record):
    feature: str
    was: Cell
    value: Cell


class Alternative(Record):
    changes: list[Change]
    prediction: float
    """The model's own, for the case with these changes."""


class WhatIf(Record):
    id: str | None = None
    prediction: float
    adverse: bool | None
    """The case's decision, where there is one. Each alternative has the other."""
    change: float | None
    """Without a decision: how far the estimate had to move."""
    direction: Direction
    searched: list[str]
    alternatives: list[Alternative]
    """Each is enough by itself, and the smallest comes first. Empty where none was found."""
