"""The importance measures that exist for a model, and training against held-out reliance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from audit.arrays import Floats
from audit.checks.importance import Options, Shapley, Trained, Training
from audit.checks.permutation import Reliance
from audit.context import Context
from audit.explain import shap_values
from audit.measurements.backgrounds import Backgrounds
from audit.measurements.reliance import ALARM_LEVEL, chance_of_gap, half_width, shuffle_within
from audit.models import Scale, readouts
from audit.models.links import Refused
from audit.models.probes import probe
from audit.spec.background import Background
from audit.stats.holm import holm
from audit.stats.weighted import effective_rows
from audit.subject import Rows

BACKGROUND_ROWS = 200
READOUT_ROWS = 5_000
SAMPLED_ROWS = 60_000  # model rows for all cases together, where no formula gives Shapley values
DRAWS = 8  # for each case; their noise raises a mean absolute value by about 6%
FEWEST_CASES = 30
MOST_SAMPLED = 120  # each sampled case is a call of the model
MOST_CLASSES = 5
OVERFIT_RATIO = 2  # at least half of the reliance seen in training is gone on held-out rows


@dataclass(frozen=True)
class Measured:
    values: dict[str, float]
    facts: Shapley


def mean_absolute_shapley(context: Context, options: Options, reliance: Reliance, seed: int) -> Measured:
    subject, model = context.subject, context.subject.require_model()
    pool = Backgrounds(context, Background(rows=BACKGROUND_ROWS), "checks.importance")
    background, classes = pool.comparison(()).rows, _classes(context)
    scale = _exact_scale(context, background)
    # Columns that move no prediction play as one, which spares their share of the orders.
    idle = [item.name for item in reliance.columns if not item.used]
    groups = {idle[0]: idle} if scale is None and len(idle) > 1 else {}
    budget = None if scale else 2 * DRAWS * (len(subject.features) - max(len(idle) - 1, 0))
    most = min(options.rows, SAMPLED_ROWS // budget, MOST_SAMPLED) if budget else options.rows
    cases = subject.holdout.weighty.sample(max(most // len(classes), FEWEST_CASES), seed)
    sizes, exact = np.zeros((len(cases), len(subject.features))), True
    for level in classes:
        found = shap_values(
            model,
            subject.inputs(cases),
            subject.inputs(background),
            scale=scale or "prediction",
            budget=budget,
            seed=seed,
            target=level,
            weights=background.weights,
            keys=[str(position) for position in cases.positions],
            groups=groups,
        )
        values = found.values.drop(columns=list(groups)).reindex(columns=subject.features, fill_value=0.0)
        sizes += values.abs().to_numpy() / len(classes)
        exact &= found.exact
    weights = cases.weights_or_ones
    mean = np.average(sizes, axis=0, weights=weights)
    variance = np.average((sizes - mean) ** 2, axis=0, weights=weights)
    units = effective_rows(weights, cases.clusters)
    facts = Shapley(
        rows=len(cases),
        background_rows=len(background),
        background_from=pool.source,
        scale=scale or "prediction",
        classes=len(classes),
        exact=exact,
        standard_errors=_by_name(context, np.sqrt(variance / max(units - 1, 1))),
        unevenness=_by_name(context, np.sqrt(variance + mean**2) / np.where(mean > 0, mean, np.inf)),
    )
    return Measured(_by_name(context, mean), facts)


def _classes(context: Context) -> list[Any]:
    """The loss covers every class, so with more than two the commonest are all explained."""
    subject = context.subject
    if subject.classes is None or len(subject.classes) == 2:
        return [subject.positive_class]
    rows = subject.holdout.labelled
    shares = np.bincount(rows.target.astype(int), rows.weights, len(subject.classes))
    return [subject.classes[position] for position in np.argsort(-shares, kind="stable")[:MOST_CLASSES]]


def _exact_scale(context: Context, background: Rows) -> Scale | None:
    """The scale, if any, on which a formula gives this model's Shapley values."""
    subject, model = context.subject, context.subject.require_model()
    first, players = np.arange(1), np.arange(len(subject.features))
    scales: tuple[Scale, ...] = ("margin", "prediction") if model.output == "probability" else ("prediction",)
    for scale in scales:
        bound = probe(model, background.frame, work=np.inf, scale=scale, target=subject.positive)
        if bound.shapley(first, first, np.ones(1), players) is not None:
            return scale
    return None


def _by_name(context: Context, values: Floats) -> dict[str, float]:
    return dict(zip(context.subject.features, values.tolist(), strict=True))


def readout_rows(context: Context) -> Rows:
    subject = context.subject
    return (subject.train or subject.holdout).weighty.sample(READOUT_ROWS, context.seed("importance"))


def own_measures(context: Context) -> tuple[dict[str, dict[str, float]], dict[str, str]]:
    """Impurity and standardized coefficients where the model has them, and otherwise why not."""
    model, rows = context.subject.require_model(), readout_rows(context)
    found, absent = {}, {}
    readers: dict[str, Callable[[], Floats]] = {
        "impurity": lambda: readouts.impurity(model, rows.frame),
        "coefficient": lambda: readouts.standardized_coefficients(model, rows.frame, rows.weights_or_ones),
    }
    for name, read in readers.items():
        try:
            found[name] = _by_name(context, read())
        except Refused as reason:
            absent[name] = str(reason)
    return found, absent


def training_reliance(context: Context, options: Options, reliance: Reliance) -> Training | None:
    subject = context.subject
    if subject.train is None or len(subject.train.labelled.weighty) < 2:
        return None
    found, rows = shuffle_within(context, subject.require_model(), subject.train.labelled)
    widths, held = (found.high - found.low) / 2, reliance.columns
    gaps = [found.mean[item.name] - item.mean for item in held]
    chances = holm(
        [
            chance_of_gap(context, gap, widths[x.name], half_width(x))
            for gap, x in zip(gaps, held, strict=True)
        ]
    )
    # Rows that merely vary more raise importance too. Overfitting also lowers the training loss.
    fits_closer, total = found.base_loss < reliance.base_loss, found.mean.clip(lower=0).sum()
    columns = {
        item.name: Trained(
            mean=found.mean[item.name],
            low=found.low[item.name],
            high=found.high[item.name],
            overfitted=bool(
                fits_closer
                and chance < ALARM_LEVEL
                and gap >= options.min_share * total
                and found.mean[item.name] >= OVERFIT_RATIO * item.mean
            ),
        )
        for item, gap, chance in zip(held, gaps, chances, strict=True)
    }
    return Training(columns=columns, rows=rows, repeats=found.repeats, base_loss=found.base_loss)
