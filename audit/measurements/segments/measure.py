"""Find weak slices on one half of the rows, and confirm them on the other."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from audit.arrays import Bools
from audit.context import Context
from audit.errors import NotAssessed
from audit.measurements.partition import Parts, partition
from audit.measurements.segments.errors import Errors, errors_of
from audit.measurements.segments.records import Options, Segments
from audit.scans import LEVEL, SMALLEST_SHOWN
from audit.stats.holm import holm
from audit.stats.slices import Slice, SliceSearch, members, overlap
from audit.stats.weighted import random_folds
from audit.subject import Rows
from audit.words import join

BANDS = 10
MOST_CODES = 200  # of a column's levels; each rarer one would be a sliver
PER_SIGNAL = 4
SURPRISE = 2.0  # squared errors this many times those that the probabilities promise, as for a rare outcome


@dataclass(frozen=True)
class Candidate:
    inside: Bools
    description: str
    features: list[str]
    name: str | None = None
    """Set where the spec names the slice."""


def find_segments(
    context: Context, options: Options, columns: list[str], named: Mapping[str, tuple[Bools, str]], seed: int
) -> Segments:
    """`named` gives each named slice's rows of the held-out table, and its description."""
    every = context.subject.holdout.labelled.weighty
    rows = every.sample(options.rows, seed)
    errors = errors_of(context, rows, searched_half(rows, seed))
    obstacle = _obstacle(errors, columns, options.min_rows)
    if obstacle and not named:
        raise obstacle
    tried = (
        [] if obstacle else list(candidates(context, errors, columns, options.min_rows, options.min_ratio))
    )
    records = [_measured(errors, candidate, options.min_rows) for candidate in tried]
    whole = errors if rows is every or not named else errors_of(context, every, searched_half(every, seed))
    for name, (inside, description) in named.items():
        candidate = Candidate(inside[every.positions], description, list(options.named[name]), name)
        records.append(_measured(whole, candidate, options.min_rows))
        tried.append(replace(candidate, inside=inside[rows.positions]))
    return Segments(
        metric=errors.metric,
        overall=np.average(errors.losses, weights=rows.weights),
        rows=len(rows),
        confirming_rows=np.count_nonzero(~errors.searched),
        columns=0 if obstacle else len(columns),
        unsearched=obstacle and str(obstacle),
        tried=len(tried) - len(named),
        segments=_confirmed(tried, records, options),
    )


def _obstacle(errors: Errors, columns: list[str], min_rows: int) -> NotAssessed | None:
    if not columns:
        return NotAssessed("There is no column to slice by.", "List some under checks.segments.columns.")
    everywhere = np.ones(len(errors.rows), dtype=bool)
    if not testable(errors, errors.searched, everywhere, 2 * min_rows):
        return NotAssessed(
            "There are too few separate rows to find a slice in one half and confirm it in the other.",
            f"Hold out at least {4 * min_rows} rows with outcomes, and more where they share an entity or "
            f"differ in weight.",
        )
    return None


def searched_half(rows: Rows, seed: int) -> Bools:
    """A random half of the rows, with each entity whole on one side."""
    return np.asarray(random_folds(rows.units, 2, seed) == 0)


def testable(errors: Errors, inside: Bools, among: Bools, min_rows: int, sides: int = 2) -> bool:
    """Whether the slice, and with two sides the other rows too, is large enough among these rows."""
    means = errors.means(errors.losses, inside, among)
    return bool(
        (means.size[:sides] >= min_rows - 1e-6).all() and means.entities[:sides].min() >= SMALLEST_SHOWN
    )


def candidates(
    context: Context, errors: Errors, columns: list[str], min_rows: int, min_ratio: float
) -> Iterator[Candidate]:
    """No outcome of the confirming half plays any part in the choice."""
    rows, half = errors.rows, errors.searched
    parts = [partition(context, rows.frame[name], rows.weights_or_ones, BANDS) for name in columns]
    parts = [_common(column, min_rows) for column in parts]
    codes = [column.codes for column in parts]
    search = SliceSearch(
        [c[half] for c in codes], [c.ordered for c in parts], rows.weights_or_ones[half], min_rows
    )
    found = (search.highest(values, bar, PER_SIGNAL) for values, bar in errors.signals(min_ratio))
    for conditions in dict.fromkeys(_by_column(conditions) for each in found for conditions in each):
        spans = [(parts[c.column].column, parts[c.column].span(c.first, c.last)) for c in conditions]
        description = join(f"{context.words.name(name)} is {span}" for name, span in spans)
        yield Candidate(members(codes, conditions), description, [name for name, _ in spans])


def _by_column(conditions: Slice) -> Slice:
    return tuple(sorted(conditions, key=lambda condition: condition.column))


def _common(parts: Parts, min_rows: int) -> Parts:
    """Pool the levels that are too rare to be a slice, so that a column of free text costs nothing."""
    counts = np.bincount(parts.codes)
    kept = np.argsort(-counts, kind="stable")[: min(MOST_CODES, np.count_nonzero(counts >= min_rows))]
    if parts.ordered or len(kept) == len(counts):
        return parts
    codes = np.full(len(counts), len(kept))
    codes[kept] = np.arange(len(kept))
    labels = [*(parts.labels[code] for code in kept), "one of its rare values"]
    return Parts(parts.column, codes[parts.codes], labels, labels)


def _confirmed(
    tried: list[Candidate], records: list[dict[str, Any]], options: Options
) -> list[dict[str, Any]]:
    """A record for each named slice, and for each found one that holds and does not repeat another."""
    tests = [(record, key) for record in records for key in ("p_larger", "p_avoidable") if key in record]
    for (record, key), p_value in zip(tests, holm([record[key] for record, key in tests]), strict=True):
        record[key] = p_value
    for record in records:
        large = "p_larger" in record and record["error"] > options.min_ratio * record["elsewhere"]
        larger = record["larger"] = bool(large and record["p_larger"] < LEVEL)
        if record.get("p_avoidable", 1) < LEVEL and (
            record["gain"] >= options.min_gain
            or (larger and record["gain"] and record["surprise"] >= SURPRISE)
        ):
            record["kind"] = "weak"
        elif large:
            record["kind"] = "hard" if larger else "unclear"
        else:
            record["kind"] = "ordinary" if "p_larger" in record else "too_small"
    kept: list[tuple[Candidate, dict[str, Any]]] = []
    for candidate, record in sorted(zip(tried, records, strict=True), key=lambda pair: _rank(pair[1])):
        repeats = (
            overlap(candidate.inside, other.inside)
            for other, said in kept
            if said["kind"] in ("weak", "hard")
        )
        if candidate.name or (record["kind"] in ("weak", "hard") and not any(repeats)):
            kept.append((candidate, record))
    return [record for _, record in kept]


def _rank(record: dict[str, Any]) -> tuple[int, float]:
    """Weak slices by the error that could be avoided, then the others by their excess of error."""
    kind = record["kind"]
    if kind == "too_small":
        return 4, 0
    if kind == "weak":
        return 0, -record["share"] * record["gain"] * record["error"]
    excess = record["share"] * (record["error"] - record["elsewhere"])
    return ("weak", "hard", "unclear", "ordinary").index(kind), -excess


def _measured(errors: Errors, candidate: Candidate, min_rows: int) -> dict[str, Any]:
    """A named slice was not chosen for its errors, so all its rows count."""
    inside, halves = candidate.inside, (errors.searched, ~errors.searched)
    among = halves[1] | (candidate.name is not None)
    record: dict[str, Any] = {
        "name": candidate.name,
        "description": candidate.description,
        "features": candidate.features,
        "rows": int(np.count_nonzero(inside & among)),
    }
    if errors.means(errors.losses, inside, among).entities[0] < SMALLEST_SHOWN:
        return record
    record |= errors.compared(inside, among)
    if not testable(errors, inside, among, min_rows):
        del record["p_larger"]
    elif all(testable(errors, inside, half, min_rows // 2, sides=1) for half in halves):
        record |= errors.avoidable(inside)
    return record
