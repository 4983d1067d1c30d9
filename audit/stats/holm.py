"""Holm's correction, for a scan over many columns, segments or groups."""

from collections.abc import Sequence

import numpy as np

from audit.arrays import Floats


def holm(p_values: Sequence[float] | Floats) -> Floats:
    """Adjusted p-values, in the order given. Any false alarm under a level has at most that chance."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty(len(raw))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)
