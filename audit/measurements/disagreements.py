"""Where an importance measure parts from held-out permutation, and the measured facts that bear on it."""

import math
from collections.abc import Iterator

import pandas as pd

from audit.checks.importance import MEASURES, Disagreement, Method, Reason, Shapley, Training
from audit.checks.permutation import Importance, Reliance
from audit.context import Context, once
from audit.measurements.importance import readout_rows
from audit.stats.association import association

CLEAR_LEAD = 1.25  # a smaller ratio between two importances is a tie
FAR_FURTHER = 4  # where two measures agree on an order, a lead this many times as large still parts them
TIED_FROM = 0.5  # the association from which measures were seen to part
MORE_VALUES = 4  # times as many distinct values
UNEVEN = 1.3  # times the other column's ratio of root mean square to mean absolute effect


@once
def _associations(context: Context) -> pd.DataFrame:
    rows = readout_rows(context)
    return association(context.subject.inputs(rows), rows.weights)


def closest(context: Context, name: str) -> tuple[str, float] | None:
    """The input that is most closely associated with this one, if any is close."""
    others = _associations(context)[name].drop(name)
    return (str(others.idxmax()), float(others.max())) if len(others) and others.max() >= TIED_FROM else None


class Comparer:
    """Effects on the prediction are squared first: that puts them on the scale of an effect on the loss."""

    def __init__(
        self, context: Context, reliance: Reliance, shapley: Shapley, training: Training | None
    ) -> None:
        self.context, self.held, self.shapley, self.training = context, reliance.columns, shapley, training

    def disagreements(
        self, method: Method, values: dict[str, float], min_share: float
    ) -> Iterator[Disagreement]:
        power = 2 if MEASURES[method].of == "prediction" else 1
        errors = self.shapley.standard_errors if method == "shap" else dict.fromkeys(values, 0.0)
        low = {name: max(value - 2 * errors[name], 0) ** power for name, value in values.items()}
        high = {name: (value + 2 * errors[name]) ** power for name, value in values.items()}
        total = sum(value**power for value in values.values())
        held_total = sum(max(item.mean, 0) for item in self.held)
        for item in self.held if total else ():
            if (share := values[item.name] ** power / total) < min_share:
                continue
            passed = (
                x
                for x in self.held
                if _overtakes(item, x, low[item.name], high[x.name], min_share * held_total)
            )
            rival = next(passed, None)
            if rival or (not item.relied_on and item.high <= held_total * low[item.name] / total / 2):
                yield Disagreement(
                    method=method,
                    feature=item.name,
                    rival=rival.name if rival else None,
                    share=share,
                    reasons=list(self._reasons(method, item, rival)),
                )

    def _reasons(self, method: Method, item: Importance, rival: Importance | None) -> Iterator[Reason]:
        name = item.name
        if self.training and (trained := self.training.columns[name]).overfitted:
            yield Reason(kind="overfitted", features=[name], figures=[trained.mean, item.mean])
        if method == "impurity" and rival:
            many, few = readout_rows(self.context).frame[[name, rival.name]].nunique()
            if many >= MORE_VALUES * few:
                yield Reason(kind="many_values", features=[name, rival.name], figures=[many, few])
        if method == "shap" and rival:
            own, other = self.shapley.unevenness[name], self.shapley.unevenness[rival.name]
            if other >= UNEVEN * own:
                yield Reason(kind="uneven", features=[rival.name, name], figures=[other, own])
        for column in filter(None, (rival, item) if rival and item.mean > rival.mean else (item, rival)):
            if twin := closest(self.context, column.name):
                yield Reason(kind="correlated", features=[column.name, twin[0]], figures=[twin[1]])
                break
        if not item.relied_on:
            yield Reason(kind="no_help", features=[name], figures=[item.low, item.high])


def _overtakes(item: Importance, rival: Importance, own: float, other: float, material: float) -> bool:
    """Whether a measure gives the item a lead that permutation leaves no room for."""
    leads_anyway = item.mean >= CLEAR_LEAD * rival.mean
    if rival.low <= 0 or (leads_anyway and rival.low < material):
        return False
    return own > (FAR_FURTHER if leads_anyway else CLEAR_LEAD) * other * max(item.high / rival.low, 1)


def squared_pair(reliance: Reliance, shapley: dict[str, float]) -> Reason | None:
    """The two leading columns, if their ratio in loss is near the square of their ratio in prediction."""
    if len(reliance.columns) < 2:
        return None
    first, second = reliance.columns[:2]
    if min(second.mean, shapley[first.name], shapley[second.name]) <= 0:
        return None
    by_loss, by_prediction = first.mean / second.mean, shapley[first.name] / shapley[second.name]
    if by_prediction < CLEAR_LEAD or abs(math.log(by_loss, by_prediction) - 2) > 0.5:
        return None
    return Reason(kind="square", features=[first.name, second.name], figures=[by_loss, by_prediction])
