"""Fit the model's recipe again without some columns, and score it beside the same refit on all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from audit.arrays import Floats
from audit.columns import Column
from audit.context import Context, once
from audit.errors import InputError, NotAssessed
from audit.measurements.scoring import leading_metric, metrics_for
from audit.models import Model
from audit.models.adapter import log_odds
from audit.models.base import Scale
from audit.models.refitting import refitting
from audit.parallel import thread_map
from audit.stats.association import is_ordered
from audit.stats.bins import as_numbers
from audit.stats.bootstrap import estimate, value_of
from audit.stats.metrics import Metric
from audit.subject import Rows, Subject

TRAINING_ROWS = 50_000
HELD_OUT_ROWS = 50_000
STAND_IN_LEVELS = 250  # histogram boosting takes at most 255


@dataclass(frozen=True)
class Refit:
    model: Model
    """It takes every input, and ignores those that were removed."""
    rows: Rows
    """Labelled held-out rows: the same for every refit of an audit."""
    predictions: Floats
    train_rows: int
    stand_in: str | None
    """Why histogram boosting stands in for the model's own recipe. Say so beside its figures."""


class _StandIn(Model):
    library, description, thread_safe = "scikit-learn", "a stand-in (histogram boosting)", True

    def __init__(self, subject: Subject, frame: pd.DataFrame, rows: Rows, seed: int) -> None:
        self.inputs = subject.model.inputs if subject.model else tuple(map(Column, subject.features))
        self.classes, self.output = subject.classes, "probability" if subject.classes else "value"
        self._levels = {
            name: pd.Index(frame[name].value_counts().index[:STAND_IN_LEVELS].tolist())
            for name in self.features
            if not is_ordered(frame[name])
        }
        table = self._numbers(frame)
        self._filled = ~np.isnan(table).all(axis=0)
        named = np.array([name in self._levels for name in self.features])
        kind = HistGradientBoostingClassifier if self.classes else HistGradientBoostingRegressor
        self.native = kind(categorical_features=named[self._filled], early_stopping=False, random_state=seed)
        with refitting(rows.target, None):
            self.native.fit(table[:, self._filled], rows.target, sample_weight=rows.weights)

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        def numbers(name: str) -> Floats:
            column = frame[name]
            if name in self._levels:
                codes = self._levels[name].get_indexer(pd.Index(column))
                return np.where(codes < 0, np.nan, codes)
            return as_numbers(column)

        return np.column_stack([numbers(name) for name in self.features])

    def predict(self, frame: pd.DataFrame, scale: Scale = "prediction") -> Floats:
        table = self._numbers(frame)[:, self._filled]
        if not self.classes:
            return np.asarray(self.native.predict(table))[:, None]
        chances = np.zeros((len(frame), len(self.classes)))
        seen = self.native.classes_.astype(int)
        chances[:, seen] = self.native.predict_proba(table)[:, : len(seen)]
        return log_odds(chances) if scale == "margin" else chances


class _Blinded(Model):
    """A model that is shown one fixed value in place of each removed column."""

    def __init__(
        self, inner: Model, blind: Callable[[pd.DataFrame], pd.DataFrame], without: frozenset[str]
    ) -> None:
        self._inner, self._blind, self.native = inner, blind, self.predict
        self.library, self.description, self.thread_safe = inner.library, inner.description, inner.thread_safe
        self.inputs, self.output, self.classes = inner.inputs, inner.output, inner.classes
        self.unread = inner.unread | without

    def predict(self, frame: pd.DataFrame, scale: Scale = "prediction") -> Floats:
        return self._inner.predict(self._blind(frame), scale)


def refit(context: Context, without: frozenset[str], train_rows: int = TRAINING_ROWS) -> Refit:
    """The refit without these columns, made once per audit. Compare it with `refit(context, frozenset())`."""
    fit = _attempt(context, without, train_rows, refit_together(context, [without], train_rows))
    if isinstance(fit, NotAssessed):
        raise fit
    return fit


def refit_together(context: Context, sets: Sequence[frozenset[str]], train_rows: int) -> str | None:
    """Make these refits side by side with the one on all columns. Returns why a stand-in was needed."""
    _samples(context, train_rows)

    def whole_among_the_rest(stand_in: str | None) -> Refit | NotAssessed:
        wanted = dict.fromkeys([frozenset[str](), *sets])
        return thread_map(lambda without: _attempt(context, without, train_rows, stand_in), wanted)[0]

    own = whole_among_the_rest(None)
    if isinstance(own, Refit):
        return None
    if isinstance(other := whole_among_the_rest(own.reason), NotAssessed):
        raise other
    return own.reason


@once
def _samples(context: Context, train_rows: int) -> tuple[Rows, Rows]:
    subject, seed = context.subject, context.seed("refit")
    if subject.train is None:
        raise NotAssessed("There is no training table to refit on.", "Name it under data.train.")
    return subject.train.labelled.sample(train_rows, seed), subject.holdout.labelled.sample(
        HELD_OUT_ROWS, seed
    )


@once
def _attempt(
    context: Context, without: frozenset[str], train_rows: int, stand_in: str | None
) -> Refit | NotAssessed:
    """A failure is returned, so that it too is met only once."""
    subject, seed = context.subject, context.seed("refit")
    train, holdout = _samples(context, train_rows)
    inputs = subject.inputs(train)
    usual = {name: _usual(inputs[name]) for name in sorted(without)}

    def blind(frame: pd.DataFrame) -> pd.DataFrame:
        first = np.zeros(len(frame), dtype=int)
        return frame.assign(**{name: cell.iloc[first].set_axis(frame.index) for name, cell in usual.items()})

    def fit(frame: pd.DataFrame) -> Refit | NotAssessed:
        try:
            if stand_in:
                model: Model = _StandIn(subject, frame, train, seed)
            else:
                model = subject.require_model().refit(frame, train.target, train.weights, seed)
            model = _Blinded(model, blind, without) if without else model
            return Refit(model, holdout, model.predict(holdout.frame), len(train), stand_in)
        except InputError as error:
            return NotAssessed(f"The refit failed. {error.cause}", "Refit it yourself and audit that.")
        except NotAssessed as gap:
            return gap

    # OpenMP's limit belongs to the thread that sets it.
    with threadpool_limits(1, "openmp"):
        found = fit(blind(inputs))
        if isinstance(found, Refit) or not without:
            return found
        # Some recipes cannot take a constant; a shuffled column says as little.
        order = np.random.default_rng(seed).permutation(len(inputs))
        return fit(inputs.assign(**{n: inputs[n].iloc[order].set_axis(inputs.index) for n in usual}))


def _usual(column: pd.Series) -> pd.Series:
    """One cell, in the column's own type: its middle value, or its commonest level."""
    known = column.dropna()
    if known.empty:
        return column.iloc[:1]
    return known.sort_values().iloc[[len(known) // 2]] if is_ordered(known) else known.mode().iloc[:1]


def skill_of(metrics: dict[str, Metric], rows: Rows) -> float:
    """2·AUC − 1, or R²; 0 where the outcomes do not vary."""
    ranks = "roc_auc" in metrics
    value = value_of(metrics["roc_auc" if ranks else "r2"], rows.weights_or_ones)
    return 0 if value is None else 2 * value - 1 if ranks else value


def scores_without(
    context: Context, sets: Sequence[frozenset[str]], train_rows: int, seed: int
) -> list[dict[str, Any]]:
    """For each set of columns, both refits' scores and their difference, or the reason for having none."""
    if not sets:
        return []
    try:
        refit_together(context, sets, train_rows)
    except NotAssessed as gap:
        return [{"reason": str(gap)} for _ in sets]
    whole = refit(context, frozenset(), train_rows)
    name, rows = leading_metric(context), whole.rows
    full = metrics_for(context, rows, whole.predictions)

    def score(without: frozenset[str]) -> dict[str, Any]:
        try:
            less = metrics_for(context, rows, refit(context, without, train_rows).predictions)
        except NotAssessed as gap:
            return {"reason": str(gap)}
        change: Metric = lambda weights: less[name](weights) - full[name](weights)  # noqa: E731
        found = estimate({name: change}, rows.weights_or_ones, rows.clusters, seed)
        if name not in found:
            return {"reason": "The held-out outcomes do not vary, so no score can be given."}

        return {
            "score": {
                "metric": name,
                "with_all": value_of(full[name], rows.weights_or_ones),
                "without": value_of(less[name], rows.weights_or_ones),
                "change": found[name].value,
                "low": found[name].low,
                "high": found[name].high,
                "skill_with_all": skill_of(full, rows),
                "skill_without": skill_of(less, rows),
                "rows": len(rows),
                "train_rows": whole.train_rows,
                "stand_in": whole.stand_in,
            }
        }

    return thread_map(score, sets)
