"""Set the audited model's own curve beside an estimate that was made without it."""

import numpy as np

from audit.context import Context
from audit.measurements.curves import Curve, curve
from audit.measurements.studies.records import Estimate
from audit.measurements.studies.values import same_value

# A large study tells any two numbers apart, so a disagreement must also be this large:
SHARE_OF_THE_LARGER = 0.25
IN_SPREADS = 0.02  # of the model's estimates


def beside_the_model(context: Context, found: Estimate, leading: list[str]) -> Estimate:
    """Unchanged unless the model takes the treatment as an input and predicts the study's outcome."""
    subject, about = context.subject, context.subject.about
    if found.estimate is None or found.low is None or found.high is None:
        return found
    same_scale = about.output == "value" and found.positive in (None, "1")
    same_scale |= about.output == "probability" and same_value(found.positive, about.positive)
    if not (
        same_scale and subject.model and found.outcome == about.target and found.treatment in about.inputs
    ):
        return found
    traced = curve(context, found.treatment)
    treated, control = _height(traced, found.arm), _height(traced, found.control)
    if treated is None or control is None:
        return found
    change = treated - control
    least = max(
        SHARE_OF_THE_LARGER * max(abs(change), abs(found.estimate)),
        IN_SPREADS * float(subject.predictions[:, subject.positive].std()),
    )
    disagrees = not found.low <= change <= found.high and abs(change - found.estimate) > least
    beside = {"model_difference": change, "model_disagrees": disagrees}
    return found.model_copy(update=beside | {"model_relies_most": leading == [found.treatment]})


def _height(traced: Curve, arm: str) -> float | None:
    """None where the curve does not reach this value."""
    for value, height in zip(traced.grid, traced.average, strict=True):
        if value is not None and same_value(value, arm):
            return float(height)
    try:
        number = float(arm)
    except ValueError:
        return None
    if traced.ordered and traced.positions[0] <= number <= traced.positions[-1]:
        return float(np.interp(number, traced.positions, traced.average[: traced.ordered]))
    return None
