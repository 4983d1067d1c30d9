"""Signs of a leak in marks that records pick up along the way: gaps, flags, statuses and ids."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from audit.arrays import Bools, Ints
from audit.measurements.leakage.records import Options, Sign
from audit.measurements.leakage.signs import Evidence, sign
from audit.stats.association import is_ordered, level_codes
from audit.stats.skill import Outcome, lookup_skill
from audit.stats.weighted import effective_rows

RARE = 0.4  # the largest share of a class that flags are said to pick out
GAP_COVER = 0.1  # of a class: gaps that settle fewer cases than this matter little
BY_LUCK = 1e-6  # small enough for every flag of every column and class
LEVEL_ROWS = 5  # a rarer level is pure by luck too often


def _share(marked: Bools, outcome: Outcome, level: int | None = None) -> float:
    """Of all rows, or of one class's."""
    weights = outcome.weights if level is None else outcome.weights * outcome.columns[:, level]
    return float(np.average(marked, weights=weights))


def _implied(flag: Bools, outcome: Outcome, purity: float) -> int | None:
    """The class that nearly every flagged row has, where luck cannot explain it.

    Purity is the share of the other classes that the flag rules out, so a common class is no easier to imply.
    """
    if not outcome.classes or not flag.any():
        return None
    weights = outcome.weights[flag]
    shares = weights @ outcome.columns[flag] / weights.sum()
    level, rows = int(shares.argmax()), round(effective_rows(weights))
    usual = _share(outcome.values == level, outcome)
    luck = bdtrc(int(rows * shares[level] + 1e-9) - 1, rows, usual)
    return level if 1 - shares[level] <= (1 - purity) * (1 - usual) + 1e-12 and luck < BY_LUCK else None


def gap_signs(evidence: Evidence, columns: list[str], options: Options) -> Iterator[Sign]:
    """Columns whose mere presence predicts the target; failing those, the pattern over all of them."""
    outcome, bar = evidence.outcome, options.gaps
    gaps = {name: gap for name in columns if (gap := evidence.frame[name].isna().to_numpy()).any()}
    skills = {name: lookup_skill(gap.astype(np.intp), outcome) for name, gap in gaps.items()}
    telling = [name for name in gaps if skills[name] >= bar and evidence.beyond_luck(skills[name])]
    for name, missing in gaps.items():
        if name in telling:
            yield sign("gaps", [name], skills[name])
            continue
        flag = missing if missing.mean() < 0.5 else ~missing
        level = _implied(flag, outcome, (1 + options.purity) / 2)
        if level is not None and (cover := _share(flag, outcome, level)) >= GAP_COVER:
            yield sign("gaps_imply", [name], cover, level)
    leading = [name for name in gaps if skills[name] > bar / 25]
    if not telling and len(leading) > 1:
        table = pd.DataFrame({name: gaps[name] for name in leading})
        patterns = level_codes(pd.util.hash_pandas_object(table, index=False))
        skill = max(lookup_skill(codes, outcome) for codes in (patterns, table.sum(axis=1).to_numpy()))
        if skill >= bar and evidence.beyond_luck(skill):
            yield sign("gaps", leading, skill)


def _pure_levels(codes: Ints, outcome: Outcome, purity: float) -> Iterator[Bools]:
    """For each class, the rows at levels that hold hardly any other, such as the status "written off"."""
    totals, common = np.bincount(codes, outcome.weights), np.bincount(codes) >= LEVEL_ROWS
    for column in outcome.columns.T:
        pure = common & (np.bincount(codes, outcome.weights * column) >= purity * totals)
        if pure.any():
            yield pure[codes]


def flag_signs(evidence: Evidence, columns: list[str], easy: bool, options: Options) -> Iterator[Sign]:
    """Columns that imply a rare class at some levels, or whenever they leave their usual value."""
    outcome, purity = evidence.outcome, options.purity
    by_class: dict[int, dict[str, Bools]] = {}
    for name in columns if outcome.classes else ():
        column = evidence.frame[name]
        codes = level_codes(column)
        flags = [codes > 0]
        # Among many classes, or in an easy problem, an honest category often belongs to one class.
        if not easy and outcome.classes == 2 and (not is_ordered(column) or codes.max() < 20):
            flags += _pure_levels(codes, outcome, purity)
        for flag in flags:
            level = _implied(flag, outcome, purity)
            if level is not None and _share(outcome.values == level, outcome) <= RARE:
                by_class.setdefault(level, {}).setdefault(name, flag)
    for level, found in by_class.items():
        flagged = np.any(list(found.values()), axis=0)
        surer = not easy and _implied(flagged, outcome, (1 + purity) / 2) is not None
        if (covered := _share(flagged, outcome, level)) >= options.cover / (2 if surer else 1):
            yield sign("flags", list(found), covered, level)
