"""Find a case's values that lie far outside those of the audited tables, such as 45 typed for 0.45."""

import pandas as pd

from audit.subject import Subject

Bounds = dict[str, tuple[float, float]]
FEWEST_VALUES = 20  # fewer say too little of a column's range


def bounds_of(subject: Subject) -> Bounds:
    """Each numeric input's range, widened on both sides by its own width, but never across zero."""
    tables, bounds = [subject.holdout, *filter(None, [subject.train])], {}
    for name in subject.features:
        columns = [rows.frame[name] for rows in tables]
        if all(c.dtype.kind in "iuf" for c in columns) and sum(c.count() for c in columns) >= FEWEST_VALUES:
            ends = pd.Series([end for column in columns for end in (column.min(), column.max())]).dropna()
            low, high = float(ends.min()), float(ends.max())
            bounds[name] = max(2 * low - high, 0) if low >= 0 else 2 * low - high, 2 * high - low
    return bounds


def outside(inputs: pd.DataFrame, bounds: Bounds) -> list[list[str]]:
    """For each row, the columns whose values lie outside."""
    found: list[list[str]] = [[] for _ in range(len(inputs))]
    for name, (low, high) in bounds.items():
        values = pd.to_numeric(inputs[name], errors="coerce").to_numpy(float, na_value=low)
        for row in ((values < low) | (values > high)).nonzero()[0]:
            found[row].append(name)
    return found
