"""What a statement claims, whether it was read from a sentence or written out in the spec."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["comparison", "top", "unused", "uses", "accuracy", "baseline", "causal"]
Bound = Literal["at_least", "at_most", "equal", "about"]
Way = Literal["up", "down", "any", "none"]


@dataclass(frozen=True)
class Claim:
    kind: Kind
    features: tuple[str, ...] = ()
    """For a comparison, the greater first. For a causal claim, the treatment and the outcome, or nothing."""
    of_model: bool = False
    """Whether it is worded about the model. "Age matters most" is not."""
    helps: bool = False
    """Whether it speaks of relying on a column, which is more than reading it."""
    listed: bool = False
    """Whether it speaks of being given a column, which is less than reading it."""
    times: float | None = None
    metric: str | None = None
    bound: Bound | None = None
    value: float | None = None
    step: float = 0.0
    """The last digit of the value as it was written."""
    direction: Way | None = None
