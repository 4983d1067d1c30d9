"""What stands beside a curve: off-data shares, local effects, and how far the rows' own curves differ."""

from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.context import Context, once
from audit.explain import partial_dependence
from audit.measurements.curves import Curve
from audit.measurements.realism import OFTEN_OFF_DATA, realism
from audit.stats.association import association, is_ordered, level_codes
from audit.stats.bins import Bins, as_numbers
from audit.stats.curve_shapes import Shapes, accumulated_effects, explained_shares, shapes
from audit.stats.weighted import quantiles

KEPT_CURVES = 24
ASSOCIATION_ROWS = 2_000
CORRELATED = 0.3  # an association under this leaves local effects and the average nearly alike
CHANCE_ASSOCIATION = 3.5  # divided by the root of the rows: what unrelated columns rarely reach
INTERACTS = 0.1  # a share of the curves' movement, and then of their differences, that is worth a name
MATERIAL = 0.1  # of the predictions' standard deviation: a smaller movement is not worth a warning
HIDDEN, OPPOSED = 0.75, 0.2  # the average misses most of the movement, and so many rows are on each side
PARTNER_BINS = 8
CERTAIN = 1e-5  # nearer than this to 0 or 1, single precision loses a probability's log-odds


def describe(context: Context, curve: Curve) -> dict[str, Any]:
    """The fields of one of the `dependence` check's curves."""
    by_point = curve.share / curve.share.sum()
    shown = shapes(curve.individual, curve.weights, by_point)
    scale, judged = _on_fairest_scale(context, curve, shown, by_point)
    off_data = _off_data(context, curve)
    partner, partner_share = _partner(context, curve, judged)
    related = _closest_relative(context, curve.feature)
    tied = related is not None or off_data.mean() >= OFTEN_OFF_DATA
    levels = curve.individual @ by_point
    spread = np.sqrt(curve.weights @ (levels - curve.weights @ levels) ** 2 + shown.movement**2)
    order = np.argsort(shown.scores, kind="stable")
    ranks = quantiles(
        np.arange(len(order), dtype=float), (np.arange(KEPT_CURVES) + 0.5) / KEPT_CURVES, curve.weights[order]
    )
    return {
        "feature": curve.feature,
        "grid": curve.grid,
        "positions": curve.positions.tolist(),
        "average": curve.average.tolist(),
        "individual": curve.individual[np.sort(order[np.unique(ranks).astype(int)])].tolist(),
        "share": curve.share.tolist(),
        "observed": curve.observed.tolist(),
        "off_data_share": float(off_data.mean()),
        "off_data_by_point": off_data.tolist(),
        "correlated_with": related,
        "accumulated": _accumulated(curve).tolist() if tied and curve.ordered > 1 else None,
        "movement": shown.movement,
        "non_parallel": judged.non_parallel,
        "judged_on": scale,
        "partner": partner,
        "partner_share": partner_share,
        "opposed_share": shown.opposed,
        "hides_opposites": bool(
            shown.non_parallel >= HIDDEN and shown.opposed >= OPPOSED and shown.movement >= MATERIAL * spread
        ),
    }


def _on_fairest_scale(context: Context, curve: Curve, shown: Shapes, by_point: Floats) -> tuple[str, Shapes]:
    """A link alone bends parallel curves, so a classifier is judged on its margin.

    One that adds up probabilities, as a forest does, has no link: it is judged where it is more parallel.
    """
    subject = context.subject
    if subject.about.output != "probability" or not shown.non_parallel:
        return "prediction", shown
    straightened = shapes(_margins(context, curve), curve.weights, by_point)
    return (
        ("margin", straightened) if straightened.non_parallel <= shown.non_parallel else ("prediction", shown)
    )


def _margins(context: Context, curve: Curve) -> Floats:
    subject, chances = context.subject, curve.individual
    if subject.about.task == "binary" and np.minimum(chances, 1 - chances).min() > CERTAIN:
        return np.log(chances / (1 - chances))
    model, inputs = subject.require_model(), subject.inputs(curve.rows)
    return partial_dependence(
        model, inputs, curve.feature, curve.values, target=subject.positive_class, scale="margin"
    ).individual


def _off_data(context: Context, curve: Curve) -> Floats:
    judge, inputs = realism(context), context.subject.inputs(curve.rows)
    points = inputs.iloc[np.zeros(len(curve.values), int)].reset_index(drop=True)
    points[curve.feature] = curve.values
    rows, donors = judge.encode(inputs), judge.encode(points)
    unlike = [
        judge.unlike_replaced(rows, donors.take(np.array([at])), [curve.feature]) for at in points.index
    ]
    return np.asarray(np.minimum(np.array(unlike) @ curve.weights, 1))


def _accumulated(curve: Curve) -> Floats:
    """At the average's own level, so that the two can be drawn together."""
    line, own = slice(curve.ordered), as_numbers(curve.rows.frame[curve.feature])
    effects = accumulated_effects(curve.individual[:, line], curve.weights, own, curve.positions)
    return np.asarray(effects + np.average(curve.average[line] - effects, weights=curve.share[line]))


@once
def _associations(context: Context) -> pd.DataFrame:
    """Zero where chance could account for one."""
    rows = context.subject.holdout.weighty.sample(ASSOCIATION_ROWS, context.seed("curves"))
    strength = association(context.subject.inputs(rows), rows.weights)
    return strength.where(strength >= np.clip(CHANCE_ASSOCIATION / len(rows) ** 0.5, CORRELATED, 0.9), 0)


def _closest_relative(context: Context, feature: str) -> str | None:
    others = _associations(context)[feature].drop(feature)
    return str(others.idxmax()) if others.any() else None


def _partner(context: Context, curve: Curve, judged: Shapes) -> tuple[str | None, float | None]:
    others = [name for name in context.subject.features if name != curve.feature]
    if judged.non_parallel < INTERACTS or not others:
        return None, None
    if len(others) == 1:
        return others[0], 1.0
    count = int(np.clip(len(curve.rows) // 10, 2, PARTNER_BINS))
    bins = {name: _binned(curve.rows.frame[name], count) for name in others}
    shares = explained_shares(judged.departures, curve.weights, bins)
    best = max(others, key=shares.__getitem__)
    enough = max(INTERACTS, min(3 * count / len(curve.rows), 0.9))  # few rows fit some column by chance
    return (best, shares[best]) if shares[best] >= enough else (None, None)


def _binned(column: pd.Series, count: int) -> Ints:
    return Bins.of(column, count).codes(column) if is_ordered(column) else level_codes(column, 2 * count)
