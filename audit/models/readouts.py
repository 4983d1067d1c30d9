"""The importance figures that a fitted model carries itself, gathered by input column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.anatomy import is_a, package
from audit.models.base import Model
from audit.models.links import Refused
from audit.models.probes.encoding import Parts, owners, take_apart, witness_rows
from audit.models.probes.linear import is_linear
from audit.models.quiet import quiet
from audit.models.trees.matrices import dense

MOST_UNPLACED = 0.02  # share of the gain that may lie on encoded columns whose input is unknown


@dataclass(frozen=True)
class _Encoded:
    table: Any
    owners: Ints
    placed: Ints  # the encoded columns whose owner is certain


def impurity(model: Model, table: pd.DataFrame) -> Floats:
    """Each input's share of the training loss that its splits removed. Raises `Refused` if there is none.

    The table serves only to trace encoded columns back to their inputs.
    """
    parts = _parts(model)
    gains = _gains(parts.last)
    encoded = _encode(parts, table[model.features])
    placed = encoded.placed[encoded.placed < len(gains)]
    by_input = np.bincount(encoded.owners[placed], gains[placed], len(model.features))
    if by_input.sum() < (1 - MOST_UNPLACED) * gains.sum():
        raise Refused("some of its splits test levels that these rows lack")
    return np.asarray(by_input / (by_input.sum() or 1))


def standardized_coefficients(model: Model, table: pd.DataFrame, weights: Floats) -> Floats:
    """The standard deviation of each input's term in a linear score, averaged over the model's scores.

    For a number, that is the size of its coefficient times its own standard deviation. It extends to
    an input that is encoded as several columns, and no unit or scaler changes it.
    """
    parts = _parts(model)
    if not is_linear(parts.last):
        raise Refused("the model is not linear")
    encoded = _encode(parts, table[model.features])
    slopes = np.atleast_2d(dense(parts.last.coef_)).astype(float)
    cells = encoded.table.tocsc() if hasattr(encoded.table, "tocsc") else np.asarray(encoded.table, float)
    spreads = np.zeros(len(model.features))
    for column in np.unique(encoded.owners[encoded.placed]):
        block = encoded.placed[encoded.owners[encoded.placed] == column]
        terms = cells[:, block] @ slopes[:, block].T
        centred = terms - np.average(terms, axis=0, weights=weights)
        spreads[column] = np.sqrt(np.average(centred**2, axis=0, weights=weights)).mean()
    return spreads


def _parts(model: Model) -> Parts:
    if (parts := take_apart(model)) is None:
        raise Refused("the model's inside cannot be read")
    return parts


def _encode(parts: Parts, table: pd.DataFrame) -> _Encoded:
    if parts.between:
        raise Refused(f"the step {type(parts.between[0]).__name__} may combine columns")
    with quiet:
        encoded = parts.encode(table)
        behind = owners(parts, table, encoded)
    return _Encoded(encoded, behind, witness_rows(encoded)[0] if parts.encoders else np.arange(len(behind)))


def _gains(last: Any) -> Floats:
    """The summed gain of the splits on each of the estimator's own columns."""
    if is_a(last, "BaseDecisionTree", "ForestClassifier", "ForestRegressor", "BaseGradientBoosting"):
        return np.asarray(np.nan_to_num(last.feature_importances_), dtype=float)
    if is_a(last, "BaseHistGradientBoosting"):
        return _histogram_gains(last)
    if package(last) == "lightgbm":
        return np.asarray(getattr(last, "booster_", last).feature_importance("gain"), dtype=float)
    if package(last) == "xgboost":
        return _xgboost_gains(last)
    raise Refused("the model records no gains of splits")


def _histogram_gains(last: Any) -> Floats:
    splits = [tree.nodes[tree.nodes["is_leaf"] == 0] for trees in last._predictors for tree in trees]
    features, gains = (np.concatenate([nodes[key] for nodes in splits]) for key in ("feature_idx", "gain"))
    if last.is_categorical_ is not None:  # its own encoder moves the categories to the front
        features = np.argsort(~last.is_categorical_, kind="stable")[features]
    return np.asarray(np.bincount(features, gains, last.n_features_in_), dtype=float)


def _xgboost_gains(last: Any) -> Floats:
    wrapped = hasattr(last, "get_booster")
    booster = last.get_booster() if wrapped else last
    if '"name":"gblinear"' in booster.save_config():
        raise Refused("the model has no trees")
    # After an early stop a wrapper predicts with the best round's trees, and a bare booster with all.
    if wrapped and (best := booster.attr("best_iteration")):
        booster = booster[: int(best) + 1]
    gains = booster.get_score(importance_type="total_gain")
    names = booster.feature_names or [f"f{column}" for column in range(booster.num_features())]
    return np.array([gains.get(name, 0.0) for name in names])
