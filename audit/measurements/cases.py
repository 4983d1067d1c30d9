"""Choose the cases to explain, and explain them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.context import Context
from audit.errors import InputError, suggest
from audit.explain import shap_values
from audit.measurements.backgrounds import Backgrounds, Key
from audit.measurements.conditions import plain_value
from audit.subject import Rows

DEFAULT_CASES = {"low": 0.1, "typical": 0.5, "high": 0.9}  # quantiles of the estimate
_CANDIDATES = 5_000


def require_own_ids(rows: Rows, among: Sequence[str] | None = None) -> None:
    """A letter is filed under its id, so the id must name one row."""
    counts = Counter(rows.ids)
    wanted = counts if among is None else set(among)
    for row, case in enumerate(rows.ids):
        if case in wanted and (counts[case] > 1 or not case.strip()):
            cause = f"The id '{case}' is on {counts[case]} rows." if case.strip() else "The id is missing."
            remedy = (
                "Give each case its own id. A column that repeats for one person belongs under data.entity."
            )
            raise InputError(f"{rows.where(row)}, column '{rows.keys.id}'", cause, remedy)


def named_cases(rows: Rows, ids: Sequence[str], place: str) -> Rows:
    position_of = {case: position for position, case in enumerate(rows.ids)}
    found = []
    for case in ids:
        known = case if case in position_of else case.removesuffix(".0")
        if known not in position_of:
            if rows.keys.id is None:
                remedy = f"Without data.id, cases are row numbers from 1 to {len(rows):,}."
            else:
                remedy = f"Use a value of '{rows.keys.id}'. " + suggest(case, rows.ids[:_CANDIDATES], most=3)
            raise InputError(place, f"There is no case '{case}' in {rows.table.name}.", remedy)
        found.append(known)
    require_own_ids(rows, found)
    return rows.take(np.array([position_of[case] for case in dict.fromkeys(found)]))


def default_cases(context: Context, backgrounds: Backgrounds) -> dict[int, str]:
    """The positions of a low, a typical and a high estimate, among the rows that can have a letter."""
    subject = context.subject
    rows, counts = subject.holdout.sample(_CANDIDATES, context.seed("cases")), Counter(subject.holdout.ids)
    keys = backgrounds.keys(rows.frame)
    possible = {key: backgrounds.shortage(key) is None for key in dict.fromkeys(keys)}
    eligible = [
        bool(i.strip()) and counts[i] == 1 and possible[k] for i, k in zip(rows.ids, keys, strict=True)
    ]
    positions = rows.positions[eligible]
    ordered = positions[np.argsort(subject.predictions[positions, subject.positive], kind="stable")]
    return {
        int(ordered[round(q * (len(ordered) - 1))]): role for role, q in DEFAULT_CASES.items() if len(ordered)
    }


def explain_cases(
    context: Context, cases: Rows, backgrounds: Backgrounds, rule: str, reasons: int, seed: int
) -> list[dict[str, Any]]:
    """One record for each case, in order. A case's numbers do not depend on the others."""
    subject, by_key = context.subject, dict[Key, list[int]]()
    for position, key in enumerate(backgrounds.keys(cases.frame)):
        by_key.setdefault(key, []).append(position)
    records: dict[int, dict[str, Any]] = {}
    for key, positions in by_key.items():
        comparison, batch = backgrounds.comparison(key), cases.take(np.array(positions))
        found = shap_values(
            subject.require_model(),
            subject.inputs(batch),
            subject.inputs(comparison.rows),
            rule=rule,
            seed=seed,
            target=subject.positive_class,
            weights=comparison.rows.weights,
            keys=batch.ids,
            leading=reasons,
        )
        cells = {name: [plain_value(value) for value in batch.frame[name].array] for name in subject.features}
        values, errors = found.values.to_dict("records"), found.standard_errors.to_dict("records")
        for row, position in enumerate(positions):
            records[position] = {
                "id": batch.ids[row],
                "scale": "prediction",
                "class": subject.about.positive,
                "base_value": found.base_value,
                "prediction": found.predictions.iloc[row],
                "contributions": values[row],
                "standard_errors": errors[row],
                "values": {name: column[row] for name, column in cells.items()},
                "exact": found.exact,
                "background_rows": len(comparison.rows),
                "background": comparison.description,
                "path": found.path.name,
                "path_text": found.path.text,
            }
    return [records[position] for position in range(len(cases))]
