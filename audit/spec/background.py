"""The options that choose whom a case is compared with."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from audit.spec.fields import AnyCase, File, Keys, Many, Text


def flag(value: Any) -> Any:
    """For a key that takes true, false or something else."""
    flags = {"true": True, "yes": True, "false": False, "no": False}
    return flags.get(value.lower(), value) if isinstance(value, str) else value


class Range(Keys):
    """Both ends are included."""

    min: Text | None = None
    max: Text | None = None

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("It gives no value. Write a value, a list, or {min: ..., max: ...}.")
        return self


Conditions = dict[Text, Many[Text] | Range]


class Background(Keys):
    from_: AnyCase[Literal["train", "holdout"]] | None = Field(None, alias="from")
    """The default is the training table, else the held-out one."""
    file: File | None = None
    rows: int = Field(1000, ge=1, le=100_000)
    """A seeded sample is drawn when more rows qualify."""
    same: Many[Text] = Field(default_factory=list)
    """Only rows that have the case's own value in these columns."""
    where: Conditions = Field(default_factory=dict)
    """Only rows that meet every condition: a value, a list of values, or {min, max}."""
    near_threshold: Annotated[StrictBool | Annotated[float, Field(gt=0)], BeforeValidator(flag)] = False
    """Only rows just on the favourable side of the decision: the nearest tenth, or within this distance."""
    description: Text | None = None
    """The owner's own words for these rows, printed beside the measured ones."""
    synthetic: bool = False
    """The rows are made up, so a letter may use fewer than 20."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.file and self.from_:
            raise ValueError("It names two sources. Keep one of from and file.")
        return self
