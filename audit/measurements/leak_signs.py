"""Signs of a leak that lie in the tables themselves, whatever the model does with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from audit.arrays import Bools
from audit.parallel import thread_map
from audit.stats.association import association, is_ordered, level_codes
from audit.stats.skill import (
    FOLDS,
    Outcome,
    as_numbers,
    lookup_skill,
    shortest_sum,
    skill_alone,
    skill_together,
)
from audit.stats.weighted import effective_rows
from audit.subject import Subject

FEWEST_ROWS = 30  # fewer can be fitted by luck
LEADING = 4  # columns whose pairs are tried
GOOD_ALONE = 0.6  # three different columns this good make an easy problem
NEAR_COPY = 0.95  # association at which two columns count as one
EXACT = 0.995  # even in an easy problem, a measurement is seldom this good
RARE = 0.4  # the largest share of a class that flags are said to pick out
GAP_COVER = 0.1  # of a class: gaps that settle fewer cases than this matter little
BY_LUCK = 1e-6  # small enough for every flag of every column and class
REPEATS_DUE = 10  # whole numbers that should have repeated this often, and never do, were handed out


@dataclass(frozen=True)
class Evidence:
    """Labelled rows to look for signs in: the held-out ones, topped up from the training table."""

    frame: pd.DataFrame
    outcome: Outcome
    held_out: int


def gather(subject: Subject, most: int, seed: int) -> Evidence:
    parts, room = [], most
    for table in filter(None, (subject.holdout, subject.train)):
        rows = table.labelled
        rows = (rows if rows.weights is None else rows.take(rows.weights > 0)).sample(room, seed)
        parts.append(rows)
        if not (room := room - len(rows)):
            break
    frame = pd.concat([subject.inputs(rows) for rows in parts], ignore_index=True)
    units, entity = np.arange(len(frame)), subject.about.entity
    if all(entity in rows.frame for rows in parts):
        codes = pd.factorize(pd.concat([rows.frame[str(entity)] for rows in parts]))[0]
        if codes.max() + 1 >= FOLDS:
            units = np.unique(np.where(codes >= 0, codes, len(units) + units), return_inverse=True)[1]
    outcome = Outcome(
        np.concatenate([rows.target for rows in parts]),
        len(subject.classes or ()),
        np.concatenate([rows.weights_or_ones / rows.weights_or_ones.mean() for rows in parts]),
        np.random.default_rng(seed).permutation(units.max() + 1)[units] % FOLDS,
    )
    return Evidence(frame, outcome, len(parts[0]))


def skills_alone(evidence: Evidence) -> dict[str, float]:
    names, columns = zip(*evidence.frame.items(), strict=True)
    return dict(
        zip(map(str, names), thread_map(lambda c: skill_alone(c, evidence.outcome), columns), strict=True)
    )


def easy_columns(evidence: Evidence, skills: dict[str, float]) -> list[str]:
    """The columns that each predict well, if at least three of them are no near copies of each other."""
    good = sorted((name for name in skills if skills[name] >= GOOD_ALONE), key=lambda name: -skills[name])
    if len(good) < 3:
        return []
    links, distinct = association(evidence.frame[good], evidence.outcome.weights), good[:1]
    for name in good[1:]:
        if links[name][distinct].max() < NEAR_COPY:
            distinct.append(name)
    return good if len(distinct) >= 3 else []


def sign(kind: str, columns: Sequence[str], value: float | None, level: int | None = None) -> dict[str, Any]:
    return {"kind": kind, "features": list(columns), "value": value, "level": level}


def joint_signs(
    evidence: Evidence,
    skills: dict[str, float],
    ranked: list[str],
    groups: list[list[str]],
    bar: float,
    alone: float,
) -> Iterator[dict[str, Any]]:
    """The first sum, product, pair or group that reproduces the target, and far better than its parts."""

    def adds(columns: Sequence[str], skill: float) -> bool:
        return skill >= bar and 3 * (1 - skill) < 1 - max(skills[name] for name in columns)

    for columns, skill in _formulas(evidence, ranked, bar):
        if adds(columns, skill):
            yield sign("sum", columns, skill)
            return
    sets = [list(pair) for pair in combinations(ranked[:LEADING], 2)]
    sets += [group for group in groups if group not in sets and set(group) & set(ranked[:LEADING])]
    # A large group that predicts well is an ordinary model.
    sets = [columns for columns in sets if len(columns) <= 2 * LEADING]
    # A column that is a sign by itself would lift any innocent partner over the bar.
    sets = [columns for columns in sets if max(skills[name] for name in columns) < alone]
    found = thread_map(lambda columns: skill_together(evidence.frame[columns], evidence.outcome), sets)
    if fitting := [
        (columns, skill) for columns, skill in zip(sets, found, strict=True) if adds(columns, skill)
    ]:
        yield sign("together", *max(fitting, key=lambda item: item[1]))


def _formulas(evidence: Evidence, columns: list[str], bar: float) -> Iterator[tuple[list[str], float]]:
    """Sums of columns, and sums of their logarithms: products and ratios."""
    frame, outcome = evidence.frame, evidence.outcome
    names = np.array([n for n in columns if is_ordered(frame[n]) and frame[n].notna().any()], dtype=object)
    if outcome.classes or len(names) < 2:
        return
    table = np.column_stack([as_numbers(frame[name]) for name in names])
    table = np.where(np.isnan(table), np.nanmedian(table, axis=0), table)
    forms = [(names, table, outcome.values)]
    if outcome.values.min() > 0 and (positive := table.min(axis=0) > 0).sum() > 1:
        forms.append((names[positive], np.log(table[:, positive]), np.log(outcome.values)))
    for terms, values, target in forms:
        if found := shortest_sum(values, target, outcome.weights, bar):
            yield terms[found[0]].tolist(), found[1]


def _implied(flag: Bools, outcome: Outcome, purity: float) -> int | None:
    """The class that nearly every flagged row has, where luck cannot explain it."""
    if not outcome.classes or not flag.any():
        return None
    weights = outcome.weights[flag]
    shares = weights @ outcome.columns[flag] / weights.sum()
    level, rows = int(shares.argmax()), round(effective_rows(weights))
    luck = bdtrc(int(rows * shares[level] + 1e-9) - 1, rows, _share(outcome.values == level, outcome))
    return level if shares[level] >= purity and luck < BY_LUCK else None


def _share(marked: Bools, outcome: Outcome, level: int | None = None) -> float:
    """Of all rows, or of one class's."""
    weights = outcome.weights if level is None else outcome.weights * outcome.columns[:, level]
    return float(np.average(marked, weights=weights))


def gap_signs(evidence: Evidence, columns: list[str], bar: float, purity: float) -> Iterator[dict[str, Any]]:
    """Columns whose mere presence predicts the target; failing those, the pattern over all of them."""
    outcome, gaps = evidence.outcome, evidence.frame[columns].isna()
    gaps, telling = gaps.loc[:, gaps.any()], False
    for name in map(str, gaps):
        missing = gaps[name].to_numpy()
        if (skill := lookup_skill(missing.astype(np.intp), outcome)) >= bar:
            telling = True
            yield sign("gaps", [name], skill)
            continue
        flag = missing if missing.mean() < 0.5 else ~missing
        level = _implied(flag, outcome, (1 + purity) / 2)
        if level is not None and (cover := _share(flag, outcome, level)) >= GAP_COVER:
            yield sign("gaps_imply", [name], cover, level)
    if not telling and gaps.shape[1] > 1:
        each = {str(name): lookup_skill(gaps[name].to_numpy(dtype=np.intp), outcome) for name in gaps}
        leading = [name for name in each if each[name] > bar / 10]
        if len(leading) > 1:
            pattern = level_codes(pd.util.hash_pandas_object(gaps[leading], index=False))
            if (skill := lookup_skill(pattern, outcome)) >= bar:
                yield sign("gaps", leading, skill)


def flag_signs(
    evidence: Evidence, columns: list[str], purity: float, cover: float
) -> Iterator[dict[str, Any]]:
    """Columns that imply a rare class whenever they leave their usual value, and together cover it."""
    outcome = evidence.outcome
    by_class: dict[int, dict[str, Bools]] = {}
    for name in columns if outcome.classes else ():
        flag = level_codes(evidence.frame[name], 2) > 0
        level = _implied(flag, outcome, purity)
        if level is not None and _share(outcome.values == level, outcome) <= RARE:
            by_class.setdefault(level, {})[name] = flag
    for level, flags in by_class.items():
        if (covered := _share(np.any(list(flags.values()), axis=0), outcome, level)) >= cover:
            yield sign("flags", list(flags), covered, level)


def is_identifier(column: pd.Series) -> bool:
    """Text that never repeats, or whole numbers that never do although they lie close together."""
    known = column.dropna()
    if len(known) < FEWEST_ROWS or pd.api.types.is_datetime64_any_dtype(known) or not known.is_unique:
        return False
    if not is_ordered(known):
        return True
    values = as_numbers(known)
    low, high = np.quantile(values, [0.25, 0.75])
    return bool((values % 1 == 0).all() and len(values) ** 2 >= 4 * (high - low) * REPEATS_DUE)
