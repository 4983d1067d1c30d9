"""Exact marginal Shapley values of trees."""

from copy import copy, deepcopy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from audit.explain import shap_values
from benchmarks import subjects
from benchmarks.harness import Peer, Result, Size, agrees_with, race

# woodelf rounds thresholds, and sends the odd row down another branch than the model does.
TOLERANCE, OUTLIERS = 1e-4, 0.01


def _shap(model: Any, cases: pd.DataFrame, background: pd.DataFrame, ours: Any, few: int) -> dict[str, Peer]:
    """Its cost is linear in the cases, so a few are timed. Reading the trees is left out, in its favour."""
    import shap

    every_row = shap.maskers.Independent(background.to_numpy(), max_samples=len(background))
    explainer = shap.TreeExplainer(model, every_row, feature_perturbation="interventional")
    run = partial(explainer.shap_values, cases[:few].to_numpy(), check_additivity=False)
    check = agrees_with(ours[:few], TOLERANCE, OUTLIERS)
    return {f"shap, timed on {few} rows": Peer(run, check, few / len(cases))}


def _with_single_thresholds(forest: Any) -> Any:
    """The same forest, its thresholds rounded down to float32. shap's own rounding misroutes ties."""
    forest = deepcopy(forest)
    for tree in forest.estimators_:
        exact = tree.tree_.threshold
        nearest = exact.astype(np.float32)
        exact[:] = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    return forest


def _woodelf(model: Any, cases: pd.DataFrame, background: pd.DataFrame) -> Any:
    from woodelf import WoodelfExplainer

    return WoodelfExplainer(model, background).shap_values(cases)


def _race(
    name: str,
    target: float,
    model: Any,
    cases: pd.DataFrame,
    background: pd.DataFrame,
    peers: dict[str, Peer],
) -> Result:
    job = f"Exact Shapley: {name}, {len(cases):,} rows, {len(background):,} background rows"
    return race(job, target, lambda: shap_values(model, cases, background), peers)


def boosted(size: Size) -> Result:
    model, cases, _ = subjects.boosted(size)
    background = cases[-size.of(1000) :]
    ours = shap_values(model, cases, background).values
    peers = {
        "woodelf": Peer(lambda: _woodelf(model, cases, background), agrees_with(ours, TOLERANCE, OUTLIERS)),
        **_shap(model, cases, background, ours, 20),
    }
    return _race("boosted trees", 10, model, cases, background, peers)


def forest(size: Size) -> Result:
    model, frame, _ = subjects.forest(size)
    cases, background = frame[: size.of(500)], frame[-100:]
    ours = shap_values(model, cases, background).values
    same = _with_single_thresholds(model)
    first = copy(same)
    first.estimators_, first.n_estimators = same.estimators_[:1], 1
    peers = _shap(same, cases, background, ours, size.of(50))
    peers["woodelf, timed on one tree"] = Peer(
        lambda: _woodelf(first, cases, background),
        agrees_with(shap_values(first, cases, background).values, TOLERANCE, OUTLIERS),
        1 / model.n_estimators,
    )
    return _race("full-depth forest", 3, model, cases, background, peers)


ROWS = {"shapley-boosted": boosted, "shapley-forest": forest}
