"""Tell row numbers and ids from measurements."""

import numpy as np
import pandas as pd

from audit.stats.association import is_ordered
from audit.stats.skill import as_numbers

FEWEST_ROWS = 30  # fewer often differ by luck
REPEATS_DUE = 10  # whole numbers that should have repeated this often, and never do, were handed out


def is_identifier(column: pd.Series) -> bool:
    """Text that never repeats, or whole numbers that never do although they lie close together."""
    known = column.dropna()
    if len(known) < FEWEST_ROWS or pd.api.types.is_datetime64_any_dtype(known):
        return False
    if not is_ordered(known):
        return known.is_unique
    values = as_numbers(known)
    if not (values == values.round()).all() or not known.is_unique:
        return False
    low, high = np.quantile(values, [0.25, 0.75])
    return bool(len(values) ** 2 >= 4 * (high - low) * REPEATS_DUE)
