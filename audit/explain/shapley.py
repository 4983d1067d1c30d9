"""Shapley values: each feature's share of the gap between one prediction and a background's mean."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from audit.arrays import Floats, Ints
from audit.columns import Level
from audit.errors import InputError, suggest
from audit.explain.arguments import (
    Groups,
    Table,
    at_least,
    model_and_rows,
    one_per_row,
    output_for,
    positions,
    rows_for,
    shares,
)
from audit.explain.shapley_conditional import Conditional
from audit.explain.shapley_conditional_regression import NAME as REGRESSION
from audit.explain.shapley_game import Estimate, Game
from audit.explain.shapley_marginal import marginal
from audit.models.base import Model, Scale
from audit.models.probes import Path, stack

RULES = ("marginal", "conditional")


@dataclass(frozen=True)
class ShapleyValues:
    """Rows are the cases, with the index of X. `base_value + values.sum(axis=1)` is `predictions`."""

    values: pd.DataFrame
    standard_errors: pd.DataFrame  # of the sampling or the regression, for this background; zero where exact
    base_value: float
    predictions: "pd.Series[float]"
    exact: bool
    model_rows: "pd.Series[int]"  # mixed rows predicted for each case; zero where a formula gave the values
    path: Path
    estimators: "pd.Series[str]"  # marginal: exact or sampled. Conditional: matching or additive regression


def shap_values(
    model: object,
    X: Table,
    background: Table,
    rule: str = "marginal",
    scale: Scale = "prediction",
    budget: int | None = None,
    seed: int = 0,
    *,
    target: Level | None = None,
    weights: ArrayLike | None = None,
    keys: Sequence[str] | None = None,
    groups: Groups | None = None,
    leading: int | None = None,
) -> ShapleyValues:
    """Shapley values of each row of X, against every row of the background, with its `weights`.

    Marginal values are exact for linear and tree models on a scale where those add up, for boosted trees'
    probability where the columns are few, and for any model whose coalitions fit in `budget`, the model
    rows to spend on a case. Otherwise they are sampled.
    Conditional values are exact where background rows match the case in every coalition. Otherwise
    they are estimated from the marginal ones by an additive regression, as `estimators` says.

    `target` is the class to explain, by default the last. `groups` makes each named set of columns
    one player, beside the remaining columns. `keys` name the cases and seed their sampling, so that a
    case gets the same numbers in any batch; by default its own values do. With `leading=k`, sampling
    goes on past the budget, to at most 8 times it, until the k largest values are told apart or tied.
    """
    fitted, cases = model_and_rows(model, X)
    reference = rows_for(fitted, background, "background")
    if rule not in RULES:
        raise InputError("rule", f"There is no rule '{rule}'.", suggest(rule, RULES))
    for place, number in (("budget", budget), ("leading", leading)):
        if number is not None:
            at_least(number, 1, place)
    names, players = _players(fitted, groups or {})
    labels = None if keys is None else one_per_row(keys, len(cases), "keys")

    def random(case: int) -> np.random.Generator:
        key = _spell(cases.iloc[case : case + 1]) if labels is None else str(labels[case])
        return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(key.encode()).digest()[:16])])

    game = Game(
        model=fitted,
        table=stack(cases, reference),
        cases=np.arange(len(cases)),
        background=len(cases) + np.arange(len(reference)),
        weights=shares(weights, len(reference)),
        players=players,
        scale=scale,
        target=output_for(fitted, target, scale),
        budget=budget,
        leading=leading,
        random=random,
    )
    found = _labelled(marginal(game), game, cases.index, names)
    if rule == "marginal":
        return found
    conditional = conditional_rule(
        fitted, reference, scale, seed, target=target, weights=weights, groups=groups
    )
    return conditional(cases, found)


def conditional_rule(
    model: Model,
    background: pd.DataFrame,
    scale: Scale = "prediction",
    seed: int = 0,
    *,
    target: Level | None = None,
    weights: ArrayLike | None = None,
    groups: Groups | None = None,
    fewest: int | None = None,
) -> Callable[[pd.DataFrame, ShapleyValues], ShapleyValues]:
    """A function from cases and their marginal values, for these same arguments, to their conditional ones.

    Keep it for further cases: only its first call costs much. `fewest` is the fewest rows to average.
    """
    output, features = output_for(model, target, scale), model.features
    rule = Conditional(
        lambda frame: model.predict(frame, scale)[:, output],
        background[features],
        shares(weights, len(background)),
        _players(model, groups or {})[1],
        seed,
        fewest,
    )

    def conditional(cases: pd.DataFrame, found: ShapleyValues) -> ShapleyValues:
        index, names = found.values.index, found.values.columns
        values, errors, matched = rule.values(
            cases[features], found.values.to_numpy(), found.standard_errors.to_numpy()
        )
        return replace(
            found,
            values=pd.DataFrame(values, index, names),
            standard_errors=pd.DataFrame(errors, index, names),
            exact=bool(matched.all()),
            estimators=pd.Series(["matching" if one else REGRESSION for one in matched], index),
        )

    return conditional


def _labelled(estimate: Estimate, game: Game, index: pd.Index, names: list[str]) -> ShapleyValues:
    predictions: Floats = estimate.probe.predictions[:, 0]
    return ShapleyValues(
        values=pd.DataFrame(estimate.values, index=index, columns=names),
        standard_errors=pd.DataFrame(estimate.errors, index=index, columns=names),
        base_value=math.fsum(game.weights * predictions[game.background]),
        predictions=pd.Series(predictions[game.cases], index=index),
        exact=estimate.exact,
        model_rows=pd.Series(estimate.model_rows, index=index),
        path=estimate.probe.path,
        estimators=pd.Series("exact" if estimate.exact else "sampled", index=index),
    )


def _players(model: Model, groups: Groups) -> tuple[list[str], Ints]:
    """The players' names, in the order of the model's inputs, and the player of each input."""
    features = model.features
    grouped: dict[int, str] = {}
    for name, columns in groups.items():
        for column in positions(model, columns, f"groups['{name}']"):
            if grouped.setdefault(column, name) != name:
                raise InputError(
                    "groups",
                    f"'{features[column]}' is in both '{grouped[column]}' and '{name}'.",
                    "Put each column in one group at most.",
                )
    for column, name in enumerate(features):
        if name in groups and column not in grouped:
            raise InputError(
                "groups", f"'{name}' also names a column outside the group.", "Rename the group."
            )
    owners = [grouped.get(column, name) for column, name in enumerate(features)]
    number = {name: player for player, name in enumerate(dict.fromkeys(owners))}
    return list(number), np.array([number[name] for name in owners])


def _spell(case: pd.DataFrame) -> str:
    """A case's values as text. Other cases can turn a column of 3 into one of 3.0, so both read alike."""
    values = case.astype(object).iloc[0]
    return repr(
        [
            None if pd.isna(v) else float(v) if isinstance(v, int | float | np.number) else str(v)
            for v in values
        ]
    )
