"""The audit's one yardstick for constructed rows: `realism(context).unlike(frame)`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.context import Context, once
from audit.stats.realism import Realism
from audit.subject import Rows

ROWS_OF_A_TABLE = 3_000
SHUFFLED_ROWS = (300, 2_000)  # for the widest tables, and for narrow ones
SHUFFLED_CELLS = 12_000_000


@once
def realism(context: Context) -> Realism:
    """Learnt from a sample of the held-out and training rows. About 5% of the held-out ones count."""
    subject, seed = context.subject, context.seed("realism")
    samples = [
        weighty(rows).sample(ROWS_OF_A_TABLE, seed)
        for rows in (subject.holdout, subject.train)
        if rows is not None
    ]
    frame = pd.concat([subject.inputs(rows) for rows in samples], ignore_index=True)
    weights = np.concatenate([rows.weights_or_ones / rows.weights_or_ones.mean() for rows in samples])
    order = np.random.default_rng(seed).permutation(len(frame))
    return Realism(frame.iloc[order], weights[order], held_out=order < len(samples[0]))


def weighty(rows: Rows) -> Rows:
    """Without the rows of weight zero."""
    return rows if rows.weights is None or rows.weights.all() else rows.take(rows.weights > 0)


def shuffled_shares(
    context: Context, rows: Rows, orders: Ints, sets: Mapping[str, Sequence[str]]
) -> dict[str, float]:
    """For each set of columns: the share of rows that are unlike any real row once it is put in these orders."""
    judge, inputs = realism(context), context.subject.inputs(rows)
    most = int(np.clip(SHUFFLED_CELLS // (len(sets) * inputs.shape[1]), *SHUFFLED_ROWS))
    counted, weights = np.flatnonzero(rows.weights_or_ones), rows.weights_or_ones
    pairs = len(counted) * len(orders)
    chosen = np.random.default_rng(context.seed("realism")).choice(pairs, min(pairs, most), replace=False)
    turns, own = chosen // len(counted), counted[chosen % len(counted)]
    recipients, donors = judge.encode(inputs.iloc[own]), judge.encode(inputs.iloc[orders[turns, own]])
    return {
        name: float(np.average(judge.unlike_replaced(recipients, donors, columns), weights=weights[own]))
        for name, columns in sets.items()
    }
