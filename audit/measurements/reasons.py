"""Explain cases, and test whether their leading reasons survive another rule and another background."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.context import Context
from audit.explain.shapley import ShapleyValues, conditional_rule, shap_values
from audit.measurements.backgrounds import FEWEST_ROWS, Backgrounds, Comparison
from audit.measurements.conditions import plain_value
from audit.measurements.extremes import Bounds, bounds_of, outside
from audit.measurements.realism import realism
from audit.measurements.reason_records import Case, Method, Retrial
from audit.stats.weighted import effective_rows
from audit.subject import Rows

RETRIAL_BUDGET = 4_000  # model rows for a case: enough to see which reasons lead
# Shares of the largest reason in the direction explained. The gaps between them let near ties swap places.
STILL_FIRST, LEADING, STILL_LEADING = 0.8, 0.5, 0.25
DOUBT = 1.645  # standard errors: a one-sided 5%
CONSTRUCTED_ROWS = 1_500  # measures a share to within about 2 points


@dataclass(frozen=True)
class Peers:
    """A background without the table that it came from, so that it can be sent to a worker."""

    inputs: pd.DataFrame
    weights: Floats | None
    description: str

    @classmethod
    def of(cls, context: Context, comparison: Comparison) -> Self:
        return cls(context.subject.inputs(comparison.rows), comparison.rows.weights, comparison.description)


@dataclass(frozen=True)
class Explainer:
    """It uses the context's model and words, but none of its tables."""

    context: Context
    method: Method
    other: Peers | None
    bounds: Bounds

    @classmethod
    def of(cls, context: Context, method: Method, other: Comparison | None) -> Self:
        return cls(context, method, Peers.of(context, other) if other else None, bounds_of(context.subject))

    def explain(self, inputs: pd.DataFrame, ids: Sequence[str], peers: Peers) -> list[Case]:
        """A case's numbers do not depend on the others."""
        subject, method = self.context.subject, self.method
        other = self._marginal(inputs, ids, self.other, budget=RETRIAL_BUDGET) if self.other else None
        # A few cases would not be worth loading the tree kernels for, but a small budget finds them loaded.
        by_trees = other is not None and other.exact and other.path.name == "trees"
        marginal = self._marginal(inputs, ids, peers, budget=RETRIAL_BUDGET) if by_trees else None
        if marginal is None or not marginal.exact:
            marginal = self._marginal(inputs, ids, peers, leading=method.reasons)
        found, rival = marginal, self._conditional(inputs, peers, marginal)
        if method.rule == "conditional":
            found, rival = rival, found
        predictions, decision = found.predictions.to_numpy(), self.context.spec.model.decision
        direction, adverse = np.where(predictions < found.base_value, -1, 1), [None] * len(ids)
        if decision:
            adverse = ((predictions >= decision.threshold) == (decision.adverse == "above")).tolist()
            direction[np.array(adverse)] = 1 if decision.adverse == "above" else -1
        other_rule = _retrials(found, rival, direction)
        other_background: Sequence[Retrial | None] = [None] * len(ids)
        if self.other and other:
            other = self._conditional(inputs, self.other, other) if method.rule == "conditional" else other
            other_background = _retrials(found, other, direction)
        cells = {name: [_cell(value) for value in inputs[name].array] for name in subject.features}
        estimators, extreme = found.estimators.tolist(), outside(inputs, self.bounds)
        values, errors = found.values.to_dict("records"), found.standard_errors.to_dict("records")
        return [
            Case.model_validate(
                {
                    "id": case,
                    "scale": "prediction",
                    "class": subject.about.positive,
                    "base_value": found.base_value,
                    "prediction": predictions[row],
                    "contributions": values[row],
                    "standard_errors": errors[row],
                    "values": {name: column[row] for name, column in cells.items()},
                    "out_of_range": extreme[row],
                    "exact": estimators[row] in ("exact", "matching"),
                    "estimator": estimators[row],
                    "background_rows": len(peers.inputs),
                    "background": peers.description,
                    "path": found.path.name,
                    "path_text": found.path.text,
                    "adverse": adverse[row],
                    "other_rule": other_rule[row],
                    "other_background": other_background[row],
                    "survives": _worse(other_rule[row], other_background[row]),
                }
            )
            for row, case in enumerate(ids)
        ]

    def _game(self, peers: Peers) -> dict[str, Any]:
        return {
            "model": self.context.subject.require_model(),
            "background": peers.inputs,
            "weights": peers.weights,
            "seed": self.context.seed("local_shap"),
            "target": self.context.subject.positive_class,
            "groups": self.method.groups,
        }

    def _marginal(
        self, inputs: pd.DataFrame, ids: Sequence[str], peers: Peers, **effort: Any
    ) -> ShapleyValues:
        return shap_values(X=inputs, keys=ids, **self._game(peers), **effort)

    def _conditional(self, inputs: pd.DataFrame, peers: Peers, marginal: ShapleyValues) -> ShapleyValues:
        fewest = None if self.method.synthetic else FEWEST_ROWS
        return conditional_rule(**self._game(peers), fewest=fewest)(inputs, marginal)


def _worse(*retrials: Retrial | None) -> bool | None:
    answers = {retrial.survives for retrial in retrials if retrial}
    return False if False in answers else None if None in answers else True


def _cell(value: Any) -> Any:
    """A gap in another case turns a column of 3 into one of 3.0."""
    plain = plain_value(value)
    return int(plain) if isinstance(plain, float) and plain.is_integer() and abs(plain) < 2**53 else plain


def survives(own: Floats, rival: Floats) -> Bools:
    """Whether the same reasons lead. Each side is (cases, players), positive in the direction explained."""
    noise = 1e-6 * np.maximum(np.abs(own), np.abs(rival)).max(axis=1, keepdims=True) + 1e-300
    own, rival = (side / np.maximum(side.max(axis=1, keepdims=True), noise) for side in (own, rival))
    dethroned = (own >= 1).any(axis=1) & ~((own > 1 - 1e-6) & (rival >= STILL_FIRST)).any(axis=1)
    swapped = (np.maximum(own, rival) >= LEADING) & (np.minimum(own, rival) < STILL_LEADING)
    swapped |= (own < LEADING + 1e-6) & (rival > 1 - 1e-6)
    kept: Bools = ~dethroned & ~swapped.any(axis=1)
    return kept


def _retrials(found: ShapleyValues, rival: ShapleyValues, direction: Ints) -> list[Retrial]:
    own, theirs, errors = (part.to_numpy() for part in (found.values, rival.values, rival.standard_errors))
    doubt = DOUBT * np.maximum(errors, found.standard_errors.to_numpy())
    nearest = np.clip(own, theirs - doubt, theirs + doubt)
    kept, could_be = (
        survives(own * direction[:, None], side * direction[:, None]) for side in (theirs, nearest)
    )
    return [
        Retrial(
            base_value=rival.base_value,
            contributions=dict(zip(rival.values.columns, theirs[row].tolist(), strict=True)),
            largest_error=errors[row].max(),
            estimator=estimator,
            survives=True if kept[row] else None if could_be[row] else False,
        )
        for row, estimator in enumerate(rival.estimators)
    ]


def well_tested(context: Context) -> bool:
    rows = context.subject.holdout.labelled
    sides: list[Any] = (
        [rows.target == 0, rows.target == 1] if context.subject.about.task == "binary" else [slice(None)]
    )
    return all(effective_rows(rows.weights_or_ones[side]) > FEWEST_ROWS - 1e-9 for side in sides)


def explain_cases(cases: Rows, backgrounds: Backgrounds, explainer: Explainer) -> list[Case]:
    """One record for each case, in order."""
    context, records = explainer.context, dict[int, Case]()
    for key, positions in backgrounds.by_key(cases.frame).items():
        batch, peers = cases.take(positions), Peers.of(context, backgrounds.comparison(key))
        found = explainer.explain(context.subject.inputs(batch), batch.ids, peers)
        records |= zip(positions.tolist(), found, strict=True)
    return [records[position] for position in range(len(cases))]


def off_data_share(cases: Rows, backgrounds: Backgrounds, method: Method) -> float | None:
    """The share of the marginal rule's mixes of a case and a background row that are unlike any real row."""
    context = backgrounds.context
    group_of = {column: name for name, columns in method.groups.items() for column in columns}
    players, names = pd.factorize(pd.Index([group_of.get(name, name) for name in context.subject.features]))
    if len(names) < 2:
        return None
    judge, random = realism(context), np.random.default_rng(context.seed("local_shap"))
    own, unlike = judge.encode(context.subject.inputs(cases)), 0.0
    for key, positions in backgrounds.by_key(cases.frame).items():
        rows, count = backgrounds.comparison(key).rows, -(-CONSTRUCTED_ROWS * len(positions) // len(cases))
        donors = random.choice(len(rows), count, p=rows.weights_or_ones / rows.weights_or_ones.sum())
        # As in a random order of the players: every number of known ones is as likely as another.
        turns = random.permuted(np.tile(np.arange(len(names)), (count, 1)), axis=1)
        unknown = turns >= random.integers(1, len(names), size=(count, 1))
        mixes = own.take(np.resize(positions, count)).mixed(
            judge.encode(context.subject.inputs(rows)).take(donors), unknown[:, players].T
        )
        unlike += float(judge.unlike_encoded(mixes).mean()) * len(positions) / len(cases)
    return min(unlike, 1.0)
