"""The audit's one yardstick for constructed rows: `realism(context).unlike(frame)`."""

from collections.abc import Mapping, Sequence

import numpy as np

from audit.arrays import Ints
from audit.context import Context, once
from audit.models.probes import stack
from audit.stats.realism import Realism
from audit.subject import Rows
from audit.words import Words

OFTEN_OFF_DATA = 0.15  # three times the share of real rows: more than sampling explains
ROWS_OF_A_TABLE = 3_000
FEWEST_HELD_OUT = 100  # with fewer, the training rows help to set the bar
SHUFFLED_ROWS = (300, 2_000)  # for the widest tables, and for narrow ones
SHUFFLED_CELLS = 12_000_000


@once
def realism(context: Context) -> Realism:
    """Learnt from a sample of the held-out and training rows. About 5% of the held-out ones count."""
    subject, seed = context.subject, context.seed("realism")
    holdout = subject.holdout.weighty
    tables = [holdout] if subject.train is None else [holdout, subject.train.weighty]
    samples = [rows.sample(ROWS_OF_A_TABLE, seed) for rows in tables]
    frame = stack(*map(subject.inputs, samples))
    weights = np.concatenate([rows.weights_or_ones / rows.weights_or_ones.mean() for rows in samples])
    order = np.random.default_rng(seed).permutation(len(frame))
    judge = Realism(frame.iloc[order], weights[order])
    if len(holdout) >= FEWEST_HELD_OUT:
        # A second sample: as many of its rows were learnt from as of any that a check will take.
        rows = holdout.sample(ROWS_OF_A_TABLE, seed + 1)
        judge.calibrate(subject.inputs(rows), rows.weights_or_ones)
    return judge


def yardstick(words: Words, usual: float | None) -> str:
    """The sentence that says what "unlike any real row" means. Give None where it was not calibrated."""
    if usual is None:
        return "With so few rows, any mix of values that none of them has counts as unlike any real row."
    return f"By the same test, {words.percent(usual, 0)} of real held-out rows are unlike the others."


def shuffled_shares(
    context: Context, rows: Rows, orders: Ints, sets: Mapping[str, Sequence[str]]
) -> dict[str, float]:
    """For each set of columns put in these orders: the share of rows that are unlike any real row."""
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
