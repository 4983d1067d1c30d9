"""One statement that the team wants to publish: a sentence, its meaning written out in keys, or both."""

from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, model_validator

from audit.errors import suggest
from audit.language.claims_forms import Bound, Claim, Kind, Way
from audit.metric_names import METRICS
from audit.spec.fields import AnyCase, Keys, Text

LONGEST = 400  # characters
BOUNDS: tuple[Bound, ...] = ("at_least", "at_most", "about")
# The keys that each kind needs, and those that it may also have.
KEYS: dict[Kind | None, tuple[tuple[str, ...], tuple[str, ...]]] = {
    None: (("text",), ()),
    "comparison": (("feature", "than"), ("times",)),
    "top": (("feature",), ()),
    "unused": (("feature",), ()),
    "uses": (("feature",), ()),
    "accuracy": (("metric",), BOUNDS),
    "baseline": ((), ()),
    "causal": (("treatment", "outcome"), ("direction",)),
}


class Statement(Keys):
    text: Annotated[Text, StringConstraints(max_length=LONGEST)] | None = None
    kind: AnyCase[Kind] | None = None
    """With it, the keys below are judged. Every kind but `causal` is then a statement about the model."""
    feature: Text | None = None
    than: Text | None = None
    times: float | None = Field(None, gt=1)
    metric: AnyCase[str] | None = None
    at_least: float | None = None
    at_most: float | None = None
    about: float | None = None
    treatment: Text | None = None
    outcome: Text | None = None
    direction: AnyCase[Way] | None = None

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return {"text": value}

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed, allowed = KEYS[self.kind]
        given = self.model_dump(exclude_none=True, exclude={"kind"})
        what = f"A statement of kind {self.kind}" if self.kind else "A statement without a `kind`"
        if extra := [key for key in given if key not in ("text", *needed, *allowed)]:
            raise ValueError(f"{what} has no `{extra[0]}`. Remove it, or give the right kind.")
        if absent := [key for key in needed if key not in given]:
            raise ValueError(f"{what} needs `{absent[0]}`. Add it.")
        if self.than and self.than == self.feature:
            raise ValueError("It compares a column with itself. Name another under `than`.")
        if self.metric:
            if self.metric not in METRICS:
                raise ValueError(f"There is no metric '{self.metric}'. {suggest(self.metric, METRICS)}")
            if len(values := [given[key] for key in BOUNDS if key in given]) != 1:
                raise ValueError(f"{what} needs one figure. Give one of at_least, at_most and about.")
            if METRICS[self.metric].form == "share" and not 0 <= values[0] <= 1:
                raise ValueError(f"{self.metric} is a share. Write 0.9 for 90%.")
        return self

    def claim(self) -> Claim | None:
        """What its keys say."""
        if self.kind is None:
            return None
        bound = next((key for key in BOUNDS if getattr(self, key) is not None), None)
        value = getattr(self, bound) if bound else None
        return Claim(
            self.kind,
            tuple(filter(None, (self.feature, self.than, self.treatment, self.outcome))),
            of_model=self.kind != "causal",
            times=self.times,
            metric=self.metric,
            bound=bound,
            value=value,
            step=10.0 ** min(int(Decimal(f"{value or 0:g}").as_tuple().exponent), 0),
            direction=(self.direction or "any") if self.kind == "causal" else None,
        )
