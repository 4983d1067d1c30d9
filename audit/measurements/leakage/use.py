"""Whether a model reads a column at all."""

import numpy as np
import pandas as pd

from audit.context import Context

PROBED_ROWS = 2_000
ROUNDING = 1e-9  # of the largest prediction


def uses(context: Context, name: str, when_shuffled: bool | None, seed: int) -> bool | None:
    """None where it could not be tested. `when_shuffled` is what `permutation` saw, if it ran.

    Shuffling misses a flag that is never set in the held-out rows, so a column declared late that seems
    unused is also given the values of the training table.
    """
    subject, model = context.subject, context.subject.model
    if model is None:
        return None
    if name in model.unread:
        return False
    if when_shuffled or context.spec.timing(name) != "after":
        return when_shuffled
    tables = filter(None, (subject.holdout, subject.train))
    values = pd.concat([table.frame[name] for table in tables]).drop_duplicates()
    if len(values) < 2:
        return None
    drawn = values.iloc[np.random.default_rng(seed).integers(len(values), size=PROBED_ROWS)]
    rows = subject.inputs(subject.holdout.sample(PROBED_ROWS, seed))
    rows = rows.iloc[np.arange(PROBED_ROWS) % len(rows)].reset_index(drop=True)
    before, after = model.predict(rows), model.predict(rows.assign(**{name: drawn.array}))
    return bool(np.abs(after - before).max() > ROUNDING * np.abs(before).max())
