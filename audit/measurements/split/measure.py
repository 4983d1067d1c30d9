"""The numbers behind the `split` check. Each part is None where the tables lack what it needs."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc, pdtrc

from audit.arrays import Bools
from audit.stats.identifiers import is_identifier
from audit.stats.repeats import Keys, Repeats, among, cell_keys, combined, repeats
from audit.stats.shift import Sample, compare_columns, furthest_class
from audit.stats.zones import without_zones
from audit.subject import Rows, Subject

FEWEST_COPIES = 5  # among isolated rows; fewer give no rate
ALL_BUT_A_COPY = 0.9  # of the held-out rows, beyond those that repeat by nature


def compare_tables(subject: Subject, train: Rows, most_rows: int, seed: int) -> dict[str, Any]:
    train, holdout = _counted(train), _counted(subject.holdout)
    keys = holdout.keys
    found: dict[str, Any] = {"rows": len(holdout), "train_rows": len(train)}
    # A row with no outcome yet is neither learned from nor scored.
    before, after = train.labelled.sample(most_rows, seed), holdout.labelled.sample(most_rows, seed)
    inputs = [name for name in subject.features if name != keys.id]
    # A fresh row number would hide every copy, and differs between the tables whenever they are in order.
    inputs = [
        name
        for name in inputs
        if not is_identifier(before.frame[name]) or train.frame[name].isin(after.frame[name].dropna()).any()
    ]
    marks = [str(name) for name in (keys.entity, keys.time, keys.target) if name in train.frame]
    if columns := list(dict.fromkeys([*inputs, *marks])):
        same = repeats(train.frame[columns], holdout.frame[columns], seed)
        if inputs:
            found["duplicates"] = _duplicates(same, holdout)
        if inputs and (bare := list(dict.fromkeys([*inputs, keys.target]))) != columns:
            # A date or an entity tells rows apart, unless the table is otherwise a copy: it may be a stamp.
            unmarked = _duplicates(repeats(train.frame[bare], holdout.frame[bare], seed), holdout)
            if unmarked["share"] - unmarked["by_nature"] > ALL_BUT_A_COPY:
                found["duplicates"] = unmarked
        if keys.id in train.frame:
            found["ids"] = _ids(same, train.frame[str(keys.id)], holdout)
    if keys.entity in train.frame:
        seen, met = train.frame[str(keys.entity)], holdout.frame[str(keys.entity)]
        if seen.notna().any() and met.notna().any():
            found["entities"] = _overlap(_shared(seen, met)[0], holdout)
    if keys.time in train.frame:
        found["time"] = _time(train, holdout, str(keys.time))
    compared = [name for name in inputs if name not in (keys.entity, keys.time)]
    return found | _shifts(subject, before, after, compared)


def _counted(rows: Rows) -> Rows:
    return replace(rows, frame=without_zones(rows.frame)).weighty


def _overlap(marked: Bools, holdout: Rows) -> dict[str, Any]:
    return {"rows": int(marked.sum()), "share": float(np.average(marked, weights=holdout.weights))}


def _duplicates(same: Repeats, holdout: Rows) -> dict[str, Any]:
    found, natural = int(same.found.sum()), int(same.shuffled.sum())
    overlap, shuffled = _overlap(same.found, holdout), _overlap(same.shuffled, holdout)["share"]
    isolated, weights = ~same.crowded, holdout.weights_or_ones
    copied = 0.0
    if (same.found & isolated).sum() >= FEWEST_COPIES:
        copied = float(np.average(same.found[isolated], weights=weights[isolated]))
    # The share found is the share copied, plus what nature repeats among the rest.
    by_crowding = (overlap["share"] - copied) / (1 - copied) if copied < 1 else 0
    return {
        **overlap,
        "shuffled": shuffled,
        "by_nature": max(shuffled, by_crowding),
        # Were the two counts alike in kind, each repeat would be as likely to fall in either.
        "p_value": float(bdtrc(found - 1, found + natural, 0.5)) if found else 1.0,
        "same_table": np.array_equal(np.sort(same.first), np.sort(same.second)),
    }


def _shared(known: pd.Series, held: pd.Series) -> tuple[Bools, Keys, Keys]:
    """Which held-out values the training column holds too, a gap being no value; and both columns' keys."""
    first, second = np.split(cell_keys(known, held), [len(known)])
    return among(second, first) & held.notna().to_numpy(), first, second


def _ids(same: Repeats, known: pd.Series, holdout: Rows) -> dict[str, Any]:
    shared, first, second = _shared(known, holdout.frame[str(holdout.keys.id)])
    equal = shared & among(combined(second, same.second), combined(first, same.first))
    # Two files that each number their rows from 1 share ids, and now and then values too.
    commonness = pd.Series(same.second[shared]).map(pd.Series(same.first).value_counts(normalize=True))
    uses = pd.Series(second[shared]).map(pd.Series(first).value_counts())
    by_chance = float((commonness * uses).clip(upper=1).sum())
    count = int(equal.sum())
    return {
        **_overlap(equal, holdout),
        "shared": int(shared.sum()),
        "p_value": float(pdtrc(count - 1, by_chance)) if count else 1.0,
    }


def _time(train: Rows, holdout: Rows, name: str) -> dict[str, Any] | None:
    both = pd.concat([train.frame[name], holdout.frame[name]], ignore_index=True)
    ranks, moments = pd.factorize(both, sort=True)
    before, after = np.split(ranks, [len(train)])
    if len(moments) < 2 or before.max() < 0 or after.max() < 0:
        return None
    dated = after >= 0
    return _overlap(after[dated] < before.max(), holdout.take(dated))


def _shifts(subject: Subject, train: Rows, holdout: Rows, columns: list[str]) -> dict[str, Any]:
    def sample(rows: Rows) -> Sample:
        target = pd.Series(rows.target, dtype="category" if subject.classes else float, name=rows.keys.target)
        frame = pd.concat([rows.frame[columns].reset_index(drop=True), target], axis=1)
        return Sample(frame, rows.weights, rows.clusters if rows.keys.entity in rows.frame else None)

    return {
        "shifts": [vars(shift) for shift in compare_columns(sample(train), sample(holdout))],
        "compared_rows": len(holdout),
        "compared_train_rows": len(train),
        "classes": _class_shares(subject, train, holdout),
    }


def _class_shares(subject: Subject, train: Rows, holdout: Rows) -> dict[str, Any] | None:
    if not subject.classes:
        return None
    found = furthest_class(
        (train.target.astype(int), holdout.target.astype(int)),
        (train.weights_or_ones, holdout.weights_or_ones),
    )
    return dict(zip(("level", "train", "holdout"), found, strict=True)) if found else None
