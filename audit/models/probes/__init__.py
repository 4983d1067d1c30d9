"""The one primitive under every explanation. `Probe` describes it, and `probe` picks its implementation."""

import pandas as pd

from audit.models.base import Model, Scale
from audit.models.probes.base import Path, Probe, spans
from audit.models.probes.general import GeneralProbe
from audit.models.probes.tables import mixed, stack

__all__ = ["Path", "Probe", "mixed", "probe", "spans", "stack"]

SMALL_JOB = 20_000  # model rows. Up to here, setting a shortcut up costs about what it saves


def probe(
    model: Model, table: pd.DataFrame, *, work: float, scale: Scale = "prediction", target: int | None = None
) -> Probe:
    """Bind a model to a table, by the fastest path that reproduces the model's predictions on it.

    `work` is about how many rows the job will have predicted; a small job skips the shortcuts.
    `target` is a position in `model.classes`, and narrows every answer to that one output.
    """
    general = GeneralProbe(model, table[model.features], scale, target)
    bound: Probe = general
    if work > SMALL_JOB:
        from audit.models.probes.choice import best_path  # it imports scikit-learn; a function need not

        bound = best_path(general, work)
    _ = bound.predictions  # now, and not in several threads at once
    return bound
