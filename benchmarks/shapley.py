"""Exact marginal Shapley values of trees."""

from typing import Any

import pandas as pd

from audit.explain import shap_values
from benchmarks import subjects
from benchmarks.harness import Peer, Result, Size, agrees_with, race

# Both peers round thresholds, and send the odd row down another branch than the model does.
TOLERANCE, OUTLIERS = 1e-4, 0.01


def _shap(model: Any, cases: pd.DataFrame, background: pd.DataFrame) -> Any:
    import shap

    every_row = shap.maskers.Independent(background.to_numpy(), max_samples=len(background))
    explainer = shap.TreeExplainer(model, every_row, feature_perturbation="interventional")
    return explainer.shap_values(cases.to_numpy(), check_additivity=False)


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
    background, few = cases[-size.of(1000) :], 20
    ours = shap_values(model, cases, background).values
    peers = {
        "woodelf": Peer(lambda: _woodelf(model, cases, background), agrees_with(ours, TOLERANCE, OUTLIERS)),
        f"shap, timed on {few} rows": Peer(
            lambda: _shap(model, cases[:few], background),
            agrees_with(ours[:few], TOLERANCE, OUTLIERS),
            few / len(cases),
        ),
    }
    return _race("boosted trees", 10, model, cases, background, peers)


def forest(size: Size) -> Result:
    model, frame, _ = subjects.forest(size)
    cases, background = frame[: size.of(500)], frame[-100:]
    ours = shap_values(model, cases, background).values
    peers = {"shap": Peer(lambda: _shap(model, cases, background), agrees_with(ours, TOLERANCE, OUTLIERS))}
    return _race("full-depth forest", 3, model, cases, background, peers)


ROWS = {"shapley-boosted": boosted, "shapley-forest": forest}
