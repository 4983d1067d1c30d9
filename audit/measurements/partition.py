"""Divide rows by one column, into its levels or into bands, and name each part."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.context import Context
from audit.measurements.conditions import plain_value
from audit.stats.association import is_ordered
from audit.stats.cuts import round_cuts

FEW_VALUES = 12  # a number with no more values than a year has months is not banded
GROUP_BANDS = 4
_EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class Parts:
    column: str
    codes: Ints
    """Each row's part. Rows with a gap are the last part."""
    values: list[str]
    """Each part as the table spells it; for a band, its label."""
    labels: list[str]
    ordered: int = 0
    """How many of the parts, from the first, lie in order."""
    lower: Sequence[str] = ()
    upper: Sequence[str] = ()
    """For each ordered part, the words for its start, and for its end after a "to"."""
    dated: bool = False

    def span(self, first: int, last: int) -> str:
        """The words for a run of parts."""
        if first == last and first < len(self.labels):
            return self.labels[first]
        if last == self.ordered - 1:
            return f"{self.lower[first]} or {'later' if self.dated else 'more'}" if first else "recorded"
        if first == 0:
            return self.upper[last] if self.upper[last].startswith("under ") else f"up to {self.upper[last]}"
        start, end = self.lower[first], self.upper[last]
        return start if start == end else f"{start} to {end}"


def partition(
    context: Context,
    cells: pd.Series,
    weights: Floats,
    bands: int = GROUP_BANDS,
    cuts: Sequence[float] | None = None,
) -> Parts:
    """Quantities are cut at `cuts`, or else into about so many bands. With no cuts, each value is a part."""
    name = str(cells.name)
    kind = context.subject.reader.columns[name].kind
    quantity = is_ordered(cells) and not pd.api.types.is_bool_dtype(cells) and kind not in ("category", "id")
    if quantity and cuts:
        return banded(context, cells, weights, bands, cuts)
    if quantity and cuts is None:
        # Under a policy, naming every value must not make the groups too small to judge.
        most = max(FEW_VALUES, 0 if context.policy else len(context.words.feature(name).values))
        if cells.iloc[:200].nunique() > most or cells.nunique() > most:
            return banded(context, cells, weights, bands)
    return _levels(context, cells, quantity)


def _levels(context: Context, cells: pd.Series, ordered: bool) -> Parts:
    name = str(cells.name)
    codes, levels = pd.factorize(cells, sort=ordered)
    plain = [int(v) if isinstance(v, float) and v.is_integer() else v for v in map(plain_value, levels)]
    labels = [context.words.value(name, value) for value in plain]
    dated = pd.api.types.is_datetime64_any_dtype(cells)
    parts = Parts(name, codes, list(map(str, plain)), labels, len(labels) * ordered, labels, labels, dated)
    return _with_gaps(context, parts)


def banded(
    context: Context, cells: pd.Series, weights: Floats, bands: int, given: Sequence[float] = ()
) -> Parts:
    """Numbers or dates, cut where given or else at round values."""
    name, words = str(cells.name), context.words
    if dated := pd.api.types.is_datetime64_any_dtype(cells):
        cells = (cells.dt.tz_localize(None).dt.normalize() - pd.Timestamp(_EPOCH)).dt.days
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    whole = bool((np.isnan(values) | (values == np.floor(values))).all())
    cuts = np.array(given or round_cuts(values, weights, bands), dtype=float)
    cuts = np.unique(np.ceil(cuts) if whole else cuts)

    def text(value: float) -> str:
        if dated:
            return words.date(_EPOCH + datetime.timedelta(days=value))
        return words.value(name, value) if whole else words.amount(value, name, digits=12)

    lower = ["", *map(text, cuts.tolist())]
    upper = [text(cut - 1) if whole else f"under {text(cut)}" for cut in cuts.tolist()]
    edges = cuts.astype(np.float32) if cells.dtype == np.float32 else cuts  # so that 0.7 is not under 0.7
    codes = np.where(np.isnan(values), -1, np.searchsorted(edges, values, side="right"))
    parts = Parts(name, codes, [], [], len(lower), lower, upper, dated)
    labels = [parts.span(band, band) for band in range(parts.ordered)]
    return _with_gaps(context, replace(parts, values=labels, labels=labels))


def _with_gaps(context: Context, parts: Parts) -> Parts:
    gaps, text = parts.codes < 0, context.words.value(parts.column, None)
    if not gaps.any():
        return parts
    codes = np.where(gaps, len(parts.labels), parts.codes)
    return replace(parts, codes=codes, values=[*parts.values, text], labels=[*parts.labels, text])


def describing_columns(context: Context) -> list[str]:
    """The model's inputs, then the other columns that the spec describes and that have no role."""
    spec, scores = context.spec, context.spec.model.scores
    roles = {spec.data.target, spec.data.id, spec.data.entity, spec.data.weight, spec.data.time}
    roles |= set(scores.values()) if isinstance(scores, dict) else {scores}
    others = [name for name in spec.features if name not in roles and spec.timing(name) != "after"]
    return list(dict.fromkeys([*context.subject.features, *others]))
