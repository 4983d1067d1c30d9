"""What a model or a spec expects of a column: the one type that models and tables share."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "boolean", "category", "date", "time", "id", "unknown"]
Level = str | int | float | bool


@dataclass(frozen=True)
class Column:
    """A column to find in a table.

    `id` is text kept as typed. `time` is a date, or a plain number such as a year, which stays a
    number. `unknown` leaves the type to the table. `levels` are the values of a `category` that the
    model was fitted on, in the model's own types and order, without the gap.
    `wanted_by` finishes the sentence "It is needed by ...", and `place` is where the spec names it.
    """

    name: str
    kind: Kind = "unknown"
    levels: tuple[Level, ...] | None = None
    required: bool = True
    wanted_by: str = "the model"
    place: str | None = None
