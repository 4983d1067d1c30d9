"""Find the parts of a composite scikit-learn estimator."""

from collections.abc import Iterator
from typing import Any


def is_a(part: Any, *names: str) -> bool:
    """`isinstance` by class name, which needs no import of a library that the model does not use."""
    return any(kind.__name__ in names for kind in type(part).__mro__)


def package(part: Any) -> str:
    return type(part).__module__.partition(".")[0]


def stand_in(part: Any) -> Any | None:
    """The fitted estimator whose scores and probabilities this wrapper hands on unchanged."""
    if is_a(part, "BaseSearchCV"):
        return part.best_estimator_
    if is_a(part, "BaseThresholdClassifier"):
        return getattr(part, "estimator_", part.estimator)
    if is_a(part, "FrozenEstimator"):
        return part.estimator
    return None


def members(part: Any) -> list[Any]:
    """The fitted estimators to which this one passes its inputs as they came."""
    if (inner := stand_in(part)) is not None:
        return [inner]
    if is_a(part, "TransformedTargetRegressor"):
        return [part.regressor_]
    if is_a(part, "CalibratedClassifierCV"):
        return [calibrated.estimator for calibrated in part.calibrated_classifiers_]
    if is_a(part, "_BaseVoting", "_BaseStacking", "OneVsRestClassifier", "OneVsOneClassifier"):
        return list(part.estimators_)
    return []


def steps(part: Any) -> list[Any]:
    """The chain that makes the prediction, with pipelines and stand-ins opened. The last one predicts."""
    if is_a(part, "Pipeline"):
        return [inner for _, step in part.steps if step not in (None, "passthrough") for inner in steps(step)]
    inner = stand_in(part)
    return [part] if inner is None else steps(inner)


def entrances(part: Any) -> Iterator[Any]:
    """This estimator, then each one further inside that receives the same table."""
    yield part
    inside = steps(part)[:1] if is_a(part, "Pipeline") else members(part)[:1]
    for inner in inside:
        yield from entrances(inner)


def settings(part: Any) -> dict[str, Any]:
    """Every parameter by its path, with the estimator itself under the empty path."""
    return {"": part, **(part.get_params(deep=True) if hasattr(part, "get_params") else {})}
