"""Compare the current table with the audited one: columns, predictions, outcomes and performance."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import kolmogi, ndtr, ndtri

from audit.arrays import Floats, Ints
from audit.context import Context
from audit.measurements.drift.records import Change, Move
from audit.measurements.partition import Parts, banded, partition
from audit.measurements.scoped import estimates_on, independent_rows
from audit.metric_names import METRICS
from audit.scans import FEWEST_JUDGED, LEVEL, SMALLEST_SHOWN
from audit.stats.association import level_codes
from audit.stats.bootstrap import Estimate
from audit.stats.holm import holm
from audit.stats.shift import MOST_LEVELS, Sample, compare_columns
from audit.stats.zones import without_zones
from audit.subject import Rows

COLUMNS_LEVEL = LEVEL / 2
OTHER_LEVEL = LEVEL / 6  # predictions, outcomes and performance share the other half
BANDS = 10
SMALLEST_LOSS = 0.005  # on a scale from 0 to 1; a near-perfect model's errors double for nothing


@dataclass(frozen=True)
class Tables:
    before: Rows
    after: Rows

    @property
    def labelled(self) -> "Tables":
        return Tables(self.before.labelled, self.after.labelled)

    @property
    def weights(self) -> tuple[Floats, Floats]:
        return self.before.weights_or_ones, self.after.weights_or_ones

    def samples(self, before: pd.DataFrame, after: pd.DataFrame) -> tuple[Sample, Sample]:
        return Sample(before, self.before.weights, self.before.clusters), Sample(
            after, self.after.weights, self.after.clusters
        )

    @property
    def sizes(self) -> list[float]:
        return [sample.size for sample in self.samples(self.before.frame, self.after.frame)]


def tables_of(context: Context, most: int, seed: int) -> Tables:
    """Both tables on the same footing, where the current one lacks the weights or the entities."""
    before, after = context.subject.holdout, context.subject.tables["current"]
    if after.weights is None:
        before = replace(before, weights=None)
    if before.clusters is not None and (entity := str(before.keys.entity)) not in after.frame:
        # Taken to repeat as often as the audited rows do.
        repeats = len(before) / Sample(before.frame, None, before.clusters).size
        after = replace(after, frame=after.frame.assign(**{entity: np.arange(len(after)) // repeats}))
    return Tables(before.sample(most, seed), after.sample(most, seed + 1))


def detectable(tables: Tables, columns: int) -> float:
    """The distance at which a numeric column's shift is confirmed about half of the time."""
    return min(
        float(kolmogi(COLUMNS_LEVEL / max(columns, 1)) * np.sqrt(sum(1 / size for size in tables.sizes))), 1
    )


def shifts(
    context: Context,
    tables: Tables,
    before: pd.DataFrame,
    after: pd.DataFrame,
    min_distance: float,
    level: float,
) -> list[dict[str, Any]]:
    found, before, after = [], without_zones(before), without_zones(after)
    for shift in compare_columns(*tables.samples(before, after)):
        both = pd.concat([before[shift.name], after[shift.name]], ignore_index=True)
        audited = np.concatenate([tables.weights[0], np.zeros(len(after))])
        divide = partition if shift.name in context.subject.reader.columns else banded
        parts = divide(context, both, audited, BANDS)
        found.append(
            vars(shift)
            | {
                "psi": _psi(parts.codes if parts.ordered else level_codes(both, MOST_LEVELS), tables),
                "large": shift.distance >= min_distance,
                "drifted": shift.distance >= min_distance and shift.p_value < level,
                "move": _move(parts, tables),
            }
        )
    return found


def _shares(codes: Ints, tables: Tables, count: int = 0) -> Floats:
    """Of each code, in each table."""
    sides = zip(np.split(codes, [len(tables.before)]), tables.weights, strict=True)
    return np.array(
        [np.bincount(side, weights / weights.sum(), max(count, codes.max() + 1)) for side, weights in sides]
    )


def _psi(codes: Ints, tables: Tables) -> float:
    """An empty bin is given half a row of the larger table."""
    before, after = np.maximum(_shares(codes, tables), 0.5 / max(len(tables.before), len(tables.after)))
    return float(((after - before) * np.log(after / before)).sum())


def _move(parts: Parts, tables: Tables) -> Move | None:
    """One level, or the rows from some value up. A level that few rows have is not named."""
    count, runs = len(parts.labels), max(parts.ordered - 1, 0)
    shares, rows = _shares(parts.codes, tables, count), np.bincount(parts.codes, minlength=count)
    tails = np.cumsum(shares[:, parts.ordered - 1 : 0 : -1], axis=1)[:, ::-1] if runs else shares[:, :0]
    options = np.hstack([tails, shares * (rows >= SMALLEST_SHOWN)])
    gaps = np.abs(options[1] - options[0]).round(9)
    if not gaps.any():
        return None
    best = int(np.lexsort((options[0] - options[1], -gaps))[0])
    what = parts.span(best + 1, runs) if best < runs else parts.labels[best - runs]
    return Move(what=what, before=options[0, best], after=options[1, best])


def performance_changes(
    context: Context, tables: Tables, predictions: Floats, min_loss: float, known: Mapping[str, Estimate]
) -> list[Change]:
    """`predictions` are for the labelled current rows. `known` holds audited figures already measured."""
    before, after = tables.before, tables.after
    if min(independent_rows(before), independent_rows(after)) < FEWEST_JUDGED:
        return []
    wanted = ("roc_auc", "accuracy", "brier") if context.subject.classes else ("mae",)
    now = estimates_on(context, after, predictions, wanted)
    then = known or estimates_on(context, before, context.subject.predictions[before.positions], wanted)
    names = [name for name in now if name in then]
    errors = [(_as_error(name, then[name]), _as_error(name, now[name])) for name in names]
    rounding = 1e-9 * float(np.abs(before.target).max())
    changes = []
    for name, (old, new), p_value in zip(
        names, errors, holm([_chance(*pair) for pair in errors]), strict=True
    ):
        least = max(min_loss * old.value, rounding if METRICS[name].form == "amount" else SMALLEST_LOSS)
        changes.append(
            Change(
                metric=name,
                before=then[name].value,
                after=now[name].value,
                low=now[name].low,
                high=now[name].high,
                p_value=p_value,
                worse=bool(new.value - old.value > least and p_value < OTHER_LEVEL),
            )
        )
    return changes


def _as_error(name: str, found: Estimate) -> Estimate:
    return (
        found if METRICS[name].better == "lower" else Estimate(1 - found.value, 1 - found.high, 1 - found.low)
    )


def _chance(old: Estimate, new: Estimate) -> float:
    """Of so large a rise, from the two intervals' facing halves (the MOVER method)."""
    error = np.hypot(old.high - old.value, new.value - new.low) / ndtri(0.975)
    return float(ndtr((old.value - new.value) / error) if error > 0 else new.value <= old.value)
