"""Signs of a leak that lie in the tables themselves, whatever the model does with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.measurements.leakage.records import Options, Sign, SignKind
from audit.parallel import thread_map
from audit.stats.association import association, is_ordered, level_codes
from audit.stats.formulas import dividing_pair, links_around, shortest_sum
from audit.stats.skill import FOLDS, Outcome, as_numbers, skill_alone, skill_together
from audit.stats.weighted import random_folds, sample_positions
from audit.stats.zones import without_zones
from audit.subject import Subject

FEWEST_ROWS = 30  # fewer can be fitted by luck
LEVEL = 0.01  # the chance that any column of a table reaches its skill by luck
LEADING = 4  # columns whose pairs are tried
GOOD_ALONE = 0.6  # three different columns this good make an easy problem
NEAR_COPY = 0.95  # association at which two columns count as one
EXACT = 0.995  # even in an easy problem, a measurement is seldom this good
FAR_BETTER = 3  # times less left unexplained
ASSOCIATION_ROWS = 2_000
ECHO_SKILL = 0.4  # a fainter echo flatters a score little
ECHO_LINK = 0.1  # the R² with the other inputs that must be there, and the part of it that may stay
ECHO_COLUMNS, ECHO_LEVELS, ECHO_ROWS = 15, 6, 5_000


@dataclass(frozen=True)
class Evidence:
    """Labelled rows to look for signs in: the held-out ones, topped up from the training table."""

    frame: pd.DataFrame
    outcome: Outcome
    held_out: int

    def beyond_luck(self, skill: float, width: int = 1) -> bool:
        """Whether a skill stands after the first step of Holm's correction, over all sets of this width."""
        tests = comb(self.frame.shape[1], width)
        return len(self.frame) >= FEWEST_ROWS and self.outcome.luck(skill) * tests < LEVEL


def gather(subject: Subject, most: int, seed: int) -> Evidence:
    parts, room = [], most
    for table in filter(None, (subject.holdout, subject.train)):
        counted = np.flatnonzero(~np.isnan(table.target) & (table.weights_or_ones > 0))
        rows = table.take(counted[sample_positions(len(counted), room, seed)])
        if len(rows):
            parts.append(rows)
        if not (room := room - len(rows)):
            break
    frame = pd.concat([without_zones(subject.inputs(rows)) for rows in parts], ignore_index=True)
    units, entity = np.arange(len(frame)), subject.about.entity
    if all(entity in rows.frame for rows in parts):
        codes = pd.factorize(pd.concat([rows.frame[str(entity)] for rows in parts]))[0]
        if codes.max() + 1 >= FOLDS:
            units = np.unique(np.where(codes >= 0, codes, len(units) + units), return_inverse=True)[1]
    outcome = Outcome(
        np.concatenate([rows.target for rows in parts]),
        len(subject.classes or ()),
        np.concatenate([rows.weights_or_ones / rows.weights_or_ones.mean() for rows in parts]),
        random_folds(units, FOLDS, seed),
    )
    return Evidence(frame, outcome, len(parts[0]))


def skills_alone(evidence: Evidence) -> dict[str, float]:
    names, columns = zip(*evidence.frame.items(), strict=True)
    return dict(
        zip(map(str, names), thread_map(lambda c: skill_alone(c, evidence.outcome), columns), strict=True)
    )


def _far_better(skill: float, than: float, times: float = FAR_BETTER) -> bool:
    return times * (1 - skill) < 1 - than


def distinct(evidence: Evidence, ranked: list[str]) -> list[str]:
    """The columns that are no near copy of an earlier one."""
    if len(ranked) < 2:
        return ranked
    step = -(-len(evidence.frame) // ASSOCIATION_ROWS)
    links = association(evidence.frame[ranked].iloc[::step], evidence.outcome.weights[::step])
    kept = ranked[:1]
    for name in ranked[1:]:
        if links[name][kept].max() < NEAR_COPY:
            kept.append(name)
    return kept


def _ranked(skills: dict[str, float], least: float = 0) -> list[str]:
    return sorted((name for name in skills if skills[name] >= least), key=lambda name: -skills[name])


def easy_columns(evidence: Evidence, skills: dict[str, float], reproduces: float) -> list[str]:
    """The columns that each predict well, if three of them differ and not all nearly are the target."""
    good = [name for name in _ranked(skills, GOOD_ALONE) if evidence.beyond_luck(skills[name])]
    return (
        good
        if len(good) >= 3 and skills[good[-1]] < reproduces and len(distinct(evidence, good)) >= 3
        else []
    )


def sign(kind: SignKind, columns: Sequence[str], value: float | None, level: int | None = None) -> Sign:
    return Sign(kind=kind, features=list(columns), value=value, level=level)


def lone_signs(evidence: Evidence, skills: dict[str, float], easy: bool, options: Options) -> Iterator[Sign]:
    """Columns that nearly reproduce the target, or predict it far better than any other does."""
    ranked = _ranked(skills)
    strong = [n for n in ranked if skills[n] >= min(options.outstanding, options.reproduces)]
    if not (strong := [name for name in strong if evidence.beyond_luck(skills[name])]):
        return
    rivals = distinct(evidence, ranked[: len(strong) + LEADING])[1:]
    rival = skills[rivals[0]] if rivals else 0
    for name in strong:
        skill = skills[name]
        if skill >= options.reproduces:
            if not easy or skill >= EXACT or _far_better(skill, rival):
                yield sign("alone", [name], skill)
        elif evidence.frame.shape[1] > 2 and _far_better(skill, rival, options.growth):
            yield sign("outstanding", [name], skill)


def echo_sign(evidence: Evidence, skills: dict[str, float]) -> list[Sign]:
    """The best column, if it follows the other inputs only through the target, as a noisy copy does.

    A cause of the target stays tied to the others once the target is known. Classes are left out: honest
    measurements of a class echo it in just this way.
    """
    outcome, (first, *others) = evidence.outcome, _ranked(skills)[: ECHO_COLUMNS + 1] or [""]
    if outcome.classes or not others or skills[first] < ECHO_SKILL or not is_ordered(evidence.frame[first]):
        return []
    rows = np.flatnonzero(evidence.frame[first].notna())[:ECHO_ROWS]

    def terms(column: pd.Series) -> Floats:
        if is_ordered(column):
            return np.asarray(column.rank(pct=True).to_numpy(dtype=float, na_value=0.5)[:, None], dtype=float)
        return np.asarray(np.eye(ECHO_LEVELS)[level_codes(column, ECHO_LEVELS), :-1], dtype=float)

    frame, target = evidence.frame[[first, *others]].iloc[rows], terms(pd.Series(outcome.values[rows]))[:, 0]
    table = np.hstack([terms(frame[name]) for name in others])
    plain, given_target = links_around(terms(frame[first])[:, 0], table, target, outcome.weights[rows])
    return [sign("echo", [first], skills[first])] * bool(
        plain >= ECHO_LINK and given_target <= ECHO_LINK * plain
    )


def _adds(evidence: Evidence, skills: dict[str, float], found: Sign, bar: float) -> bool:
    skill, best = found.value or 0, max(skills[name] for name in found.features)
    return skill >= bar and _far_better(skill, best) and evidence.beyond_luck(skill, 2)


def formula_sign(evidence: Evidence, skills: dict[str, float], columns: list[str], bar: float) -> list[Sign]:
    """The first sum, product or ratio that reproduces the target, and far better than its parts."""
    frame, outcome = evidence.frame, evidence.outcome
    numbers = {name: as_numbers(frame[name]) for name in columns if is_ordered(frame[name])}
    numbers = {name: values for name, values in numbers.items() if not np.isnan(values).all()}
    if outcome.classes > 2 or len(numbers) < 2:
        return []
    for values in numbers.values():
        if (gaps := np.isnan(values)).any():
            values[gaps] = np.median(values[~gaps])
    forms = [(numbers, outcome.values)]
    if outcome.classes or outcome.values.min() > 0:
        logs = {name: np.log(values) for name, values in numbers.items() if values.min() > 0}
        forms += [(logs, outcome.values if outcome.classes else np.log(outcome.values))] * (len(logs) > 1)
    for terms, target in forms:
        names, table = list(terms), np.column_stack(list(terms.values()))
        best = (
            dividing_pair(table, outcome)
            if outcome.classes
            else shortest_sum(table, target, outcome.weights, bar)
        )
        if best and _adds(evidence, skills, found := sign("sum", [names[i] for i in best[0]], best[1]), bar):
            return [found]
    return []


def joint_sign(
    evidence: Evidence, skills: dict[str, float], ranked: list[str], groups: list[list[str]], options: Options
) -> list[Sign]:
    """The pair of leading columns, or the group, that best reproduces the target in any form."""
    sets = [list(pair) for pair in combinations(ranked[:LEADING], 2)]
    sets += [group for group in groups if group not in sets and set(group) & set(ranked[:LEADING])]
    # A large group that predicts well is an ordinary model.
    sets = [columns for columns in sets if len(columns) <= 2 * LEADING]
    # A column that is a sign by itself would lift any innocent partner over the bar.
    sets = [columns for columns in sets if max(skills[name] for name in columns) < options.reproduces]
    found = thread_map(
        lambda c: sign("together", c, skill_together(evidence.frame[c], evidence.outcome)), sets
    )
    fitting = [one for one in found if _adds(evidence, skills, one, options.together)]
    return sorted(fitting, key=lambda one: -(one.value or 0))[:1]
