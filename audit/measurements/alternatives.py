"""Refit without one column; where that is as good, see what the refit relies on instead."""

from typing import Literal

import numpy as np

from audit.checks.alternatives import Alternative, Alternatives, Options
from audit.checks.permutation import Reliance
from audit.context import Context, once
from audit.errors import NotAssessed
from audit.measurements.leakage import records as leak_records
from audit.measurements.refits import refit, scores_without
from audit.measurements.reliance import reliance, shuffle_within
from audit.measurements.scoring import metrics_for
from audit.stats.bootstrap import value_of

ROUNDING = 1e-9  # of the outcome's spread: two exact fits differ by less
LEADING_SHARE = 0.05  # of the summed importance, for a column to be worth a refit of its own
HEIR_SHARE = 0.25  # of the removed column's importance


def alternatives(context: Context) -> Alternatives:
    held, options = reliance(context), _options(context)
    if len(context.subject.features) < 2:
        raise NotAssessed("The model has only one input.", "Give it another, to compare the two.")
    whole = refit(context, frozenset(), _train_rows(context))
    found, failed = [], {}
    for name in dict.fromkeys(options.columns or _leading(held)):
        try:
            found.append(alternative(context, name))
        except NotAssessed as gap:
            failed[name] = gap.reason
    if not found:
        raise NotAssessed(next(iter(failed.values())), "Refit it yourself and audit that.")
    own = metrics_for(context, whole.rows, context.subject.predictions[whole.rows.positions])
    score = value_of(own[found[0].score.metric], whole.rows.weights_or_ones)
    return Alternatives(alternatives=found, audited_score=score, loss=held.loss, failed=failed)


def _options(context: Context) -> Options:
    return context.options("alternatives", Options)


def _train_rows(context: Context) -> int:
    """The `leakage` check's own limit where that shares its refits, or comes to the same rows."""
    own, train = _options(context).rows, context.subject.train
    theirs = context.options("leakage", leak_records.Options).refit_rows
    leakage, leader = context.result("leakage", leak_records.Leakage), reliance(context).columns[0].name
    made = leakage is not None and any(x.score and x.removed == [leader] for x in leakage.removals)
    return theirs if (made and theirs >= own) or (train and len(train.labelled) <= min(own, theirs)) else own


def _leading(held: Reliance) -> list[str]:
    twinned = [item.name for item in held.columns if item.group and item.share >= LEADING_SHARE]
    return [held.columns[0].name, *twinned[:1]]


@once
def alternative(context: Context, name: str) -> Alternative:
    held, without, train_rows = reliance(context), frozenset([name]), _train_rows(context)
    (scored,) = scores_without(context, [without], train_rows, context.seed("leakage"))
    if "score" not in scored:
        raise NotAssessed(scored["reason"], "Refit it yourself and audit that.")
    score, fit = leak_records.Score(**scored["score"]), refit(context, without, train_rows)
    tolerance = _options(context).tolerance
    if context.subject.classes:
        margin, least, most = tolerance * max(score.with_all - 0.5, 0), -score.high, -score.low
    else:
        margin, least, most = tolerance * score.with_all, score.low, score.high
    margin += ROUNDING * (1 if context.subject.classes else float(np.std(fit.rows.target)))
    standing: Literal["as_good", "unclear", "worse"]
    standing = "as_good" if most <= margin else "worse" if least > margin else "unclear"
    item = next(item for item in held.columns if item.name == name)
    found = Alternative(
        removed=name,
        score=score,
        margin=margin,
        standing=standing,
        relied_on=item.relied_on,
    )
    if standing == "worse":
        return found
    shuffled, rows = shuffle_within(context, fit.model, fit.rows)
    # On the same rows in the same orders, so that a gain is no accident of the sample.
    own, _ = shuffle_within(context, context.subject.require_model(), fit.rows)
    audited, importances = ({x.name: float(of.mean[x.name]) for x in held.columns} for of in (own, shuffled))
    heir = max(audited, key=lambda column: importances[column] - audited[column])
    inherits = importances[heir] - audited[heir] >= HEIR_SHARE * audited[name] > 0
    return found.model_copy(
        update={
            "audited": audited,
            "importances": importances,
            "rows": rows,
            "heir": heir if inherits else None,
        }
    )
