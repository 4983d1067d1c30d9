"""Try the shortcuts that apply to a model, fastest first."""

from dataclasses import replace
from typing import Any

from audit.models.base import Model
from audit.models.links import Refused
from audit.models.probes.base import Probe
from audit.models.probes.encoding import Parts, owners, take_apart
from audit.models.probes.general import GeneralProbe
from audit.models.probes.linear import LinearProbe, is_linear
from audit.models.probes.pipeline import PipelineProbe
from audit.models.quiet import quiet
from audit.models.trees import read_trees
from audit.models.trees.ensemble import Ensemble

# Model rows times tree levels. A library walks this many in about the time that the kernels take to load.
WORTH_KERNELS = 300_000_000


def best_path(general: GeneralProbe, work: float) -> Probe:
    """The first shortcut that proves itself, or else `general`. Its path tells of one that was refused."""
    parts, refusal = take_apart(general.model), None
    chosen: Probe = general
    if parts is None or general.model.output == "label":
        return general
    with quiet:
        for attempt in (_from_structure, _from_encoding):
            try:
                if shortcut := attempt(general, parts, work):
                    chosen = shortcut
                    break
            except Refused as reason:
                refusal = refusal or str(reason)
            except (AttributeError, KeyError, IndexError, TypeError, ValueError):
                # Shortcuts read libraries' private parts, which another version may lay out differently.
                refusal = refusal or "the model's parts are not in a form that we know"
    if refusal:
        chosen.path = replace(chosen.path, text=f"{chosen.path.text} (a faster way was set aside: {refusal})")
    return chosen


def _from_structure(general: GeneralProbe, parts: Parts, work: float) -> Probe | None:
    linear = is_linear(parts.last)
    ensemble = None if linear else _trees_of(general.model, parts.last)
    if not linear and (
        ensemble is None or work * len(ensemble.arrays.roots) * ensemble.arrays.depth < WORTH_KERNELS
    ):
        return None
    if parts.between:
        raise Refused(f"the step {type(parts.between[0]).__name__} may combine columns")
    encoded = _encoded(general, parts)
    behind = owners(parts, general.table, encoded)
    if ensemble is None:
        return LinearProbe(general, parts.last, encoded, behind)
    from audit.models.probes.trees import TreeProbe

    return TreeProbe(general, ensemble, encoded, behind)


def _from_encoding(general: GeneralProbe, parts: Parts, work: float) -> Probe | None:
    if not parts.encoders:
        return None
    encoded = _encoded(general, parts)
    return PipelineProbe(general, parts, encoded, owners(parts, general.table, encoded))


def _encoded(general: GeneralProbe, parts: Parts) -> Any:
    """Encoding is often most of a prediction, so a pipeline's own predictions are made from this one."""
    encoded, output = parts.encode(general.table), general.model.output
    if parts.whole and general.scale == "prediction" and output in ("value", "probability"):
        # A copy, since a last step made with copy=False writes to its inputs.
        answer = parts.finish(encoded.copy(), output)
        if answer.shape[1] == len(general.model.classes or [0]):
            general.predictions = general.narrowed(answer)
    return encoded


def _trees_of(model: Model, estimator: Any) -> Ensemble | None:
    """Read once and kept on the model. A refitted copy inherits the entry, so it names its estimator."""
    source, found = vars(model).get("_trees", (None, None))
    if source is not estimator:
        try:
            found = read_trees(estimator)
        except Refused as reason:
            found = str(reason)
        vars(model)["_trees"] = estimator, found
    if isinstance(found, str):
        raise Refused(found)
    ensemble: Ensemble | None = found
    return ensemble
