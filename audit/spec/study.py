"""The keys of one trial or observational study."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from audit.spec.fields import AnyCase, File, Keys, Many, Text
from audit.spec.model import Noun, Timing

Design = Literal["randomized", "observational"]
Estimand = Literal["all", "treated"]


class StudyColumn(Keys):
    label: Text | None = None
    unit: Text | None = None
    values: dict[Text, Text] = Field(default_factory=dict)
    available: Timing | None = None
    """Whether the value is settled before or only after the treatment."""


class Study(Keys):
    file: File
    treatment: Text
    outcome: Text
    design: AnyCase[Design]
    adjust: Many[Text] = Field(default_factory=list)
    """Columns that were settled before the treatment."""
    assumptions: Text | None = None
    """Why the adjusted columns are enough. It is printed beside the estimate."""
    estimand: AnyCase[Estimand] = "all"
    """Whose average effect: that of all rows, or of the treated ones."""
    control: Text | None = None
    """The treatment's value that the others are compared with."""
    positive: Text | None = None
    """The outcome's value whose share is compared."""
    cluster: Text | None = None
    """Rows that belong together. The default is data.entity, if the file has it."""
    weight: Text | None = None
    """The default is data.weight, if the file has it."""
    allocation: dict[Text, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    """The planned size of each arm, in any unit."""
    balance: Many[Text] | None = None
    """Further columns on which a trial's arms should be alike. The default is the model's early inputs."""
    population: Text | None = None
    """Whom the study covers."""
    noun: Noun | None = None
    features: dict[Text, StudyColumn] = Field(default_factory=dict)
    """Words and timing for the file's columns, over those of the spec's own `features`."""
    answers: Many[Text] | None = None
    """The questions that it answers, by their text or their number from 1."""
    sheet: Text | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        named = [self.treatment, self.outcome, *self.adjust, *(self.balance or ()), self.weight]
        if twice := [name for name in named if name and named.count(name) > 1]:
            raise ValueError(f"'{twice[0]}' is named twice. Give each column one role.")
        if self.cluster in (self.treatment, self.outcome):
            raise ValueError(f"'{self.cluster}' cannot be the cluster too. Name the unit that was assigned.")
        if self.design == "randomized":
            if self.estimand != "all":
                raise ValueError("A trial estimates the effect for all who entered it. Remove `estimand`.")
        elif not self.adjust:
            raise ValueError(
                "An observational study needs `adjust`. List every column that bears on both the treatment "
                "and the outcome."
            )
        elif not self.assumptions:
            raise ValueError(
                "An observational study needs `assumptions`. Write why nothing but the adjusted columns "
                "bears on both the treatment and the outcome."
            )
        elif self.allocation or self.balance:
            raise ValueError("Only a trial has `allocation` and `balance`. Remove them.")
        return self
