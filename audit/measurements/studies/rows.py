"""Read a study's file, and refuse what does not fit its keys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from audit import limits
from audit.arrays import Floats, Ints
from audit.columns import Column, Kind
from audit.context import Context
from audit.data.reading import as_text
from audit.data.table import Table
from audit.errors import InputError, suggest
from audit.measurements.studies.values import NO, YES, same_value
from audit.spec.study import Study
from audit.stats.covariates import Terms, terms_of
from audit.subject.reading import TableReader
from audit.subject.rows import rows_of

_CONTROLS = NO | {"control", "placebo", "none", "untreated", "holdout", "baseline"}


@dataclass(frozen=True)
class StudyRows:
    """The rows that have a treatment and some weight."""

    table: Table
    levels: list[str]
    """The arms, with the control first."""
    arms: Ints
    outcome: Floats
    """NaN where it is missing."""
    positive: str | None
    weights: Floats
    clusters: Ints
    """Without a cluster column, each row is its own."""
    cluster: str | None
    weight: str | None
    adjusted: Terms
    compared: Terms
    """The terms on which the arms should be alike."""
    after: list[str]
    planned: Floats | None


def read_study(context: Context, study: Study, position: int) -> StudyRows:
    return _Reader(context, study, position).rows()


class _Reader:
    def __init__(self, context: Context, study: Study, position: int) -> None:
        self.context, self.study, self.position = context, study, position

    def place(self, *key: str) -> str:
        return self.context.source.place("checks", "effect", "studies", self.position, *key)

    def timing(self, column: str) -> str | None:
        own = self.study.features.get(column)
        return (own and own.available) or self.context.spec.timing(column)

    def rows(self) -> StudyRows:
        study, data = self.study, self.context.spec.data
        table = self.table()
        roles = (study.treatment, study.outcome)
        cluster, weight = (
            name if name in table.frame and name not in roles else None
            for name in (study.cluster or data.entity, study.weight or data.weight)
        )
        # Only the weights and the entities are wanted of these rows, so no column is their target.
        rows = rows_of(
            table, data.model_copy(update={"target": "", "entity": cluster, "weight": weight}), None
        )
        rows = rows.take(table.frame[study.treatment].notna().to_numpy() & (rows.weights_or_ones > 0))
        codes, found = pd.factorize(rows.frame[study.treatment])
        values = [as_text(value) for value in found]
        levels = self.levels(values, pd.api.types.is_numeric_dtype(found))
        outcome, positive = self.outcome(rows.frame[study.outcome])
        adjusted = terms_of(rows.frame[study.adjust])
        if adjusted.values.size > limits.STUDY_CELLS:
            cause = f"{len(rows):,} rows of {len(adjusted.columns):,} numbers and levels are too many."
            raise InputError(
                self.place("adjust"), cause, "Adjust for fewer columns, or give a random sample."
            )
        others = [name for name in self.balance() if name in table.frame and name not in (cluster, weight)]
        return StudyRows(
            table=table,
            levels=levels,
            arms=np.array([levels.index(value) for value in values])[codes],
            outcome=outcome,
            positive=positive,
            weights=rows.weights_or_ones,
            clusters=rows.units,
            cluster=cluster,
            weight=weight,
            adjusted=adjusted,
            compared=terms_of(rows.frame[[*study.adjust, *others]]) if others else adjusted,
            after=[name for name in study.adjust if self.timing(name) == "after"],
            planned=self.planned(levels),
        )

    def balance(self) -> list[str]:
        study = self.study
        if study.balance is not None or study.design == "observational":
            return study.balance or []
        taken = {study.treatment, study.outcome, *study.adjust}
        return [n for n in self.context.subject.features if self.timing(n) == "before" and n not in taken]

    def table(self) -> Table:
        study, data, known = self.study, self.context.spec.data, self.context.subject.reader.columns
        columns: dict[str, Column] = {}
        named = study.model_dump(include={"treatment", "outcome", "adjust", "balance", "cluster", "weight"})
        for key, names in (named | {"features": list(study.features)}).items():
            for name in [names] if isinstance(names, str) else names or ():
                columns.setdefault(
                    name, Column(name, wanted_by=f"the study's `{key}`", place=self.place(key))
                )
        required = list(columns)
        for name in filter(None, (*self.balance(), data.entity, data.weight)):
            columns.setdefault(name, Column(name))
        kinds: dict[str | None, Kind] = {study.cluster or data.entity: "id"}
        kinds |= {n: "category" for n in (*study.adjust, *self.balance()) if n in known and known[n].levels}
        kinds[study.weight or data.weight] = "number"

        def read() -> Table:
            typed = {name: replace(c, kind=kinds.get(name, "unknown")) for name, c in columns.items()}
            reader = TableReader(
                data.model_copy(update={"sheet": study.sheet}), self.context.source.folder, typed
            )
            return reader.read(study.file, self.place("file"), required)

        table = read()
        # One stray word must not turn a quantity into hundreds of levels: as a number, its cell is refused.
        if spoilt := [
            n for n in (study.outcome, *study.adjust) if n not in kinds and _spoilt(table.frame[n])
        ]:
            kinds |= dict.fromkeys(spoilt, "number")
            return read()
        return table

    def find(self, typed: str, values: Sequence[str], key: str, column: str) -> str:
        exact = [value for value in values if value == typed]
        if len(found := exact or [value for value in values if same_value(typed, value)]) != 1:
            raise InputError(
                self.place(key), f"'{typed}' is not a value of '{column}'.", suggest(typed, values)
            )
        return found[0]

    def levels(self, values: list[str], numeric: bool) -> list[str]:
        study = self.study
        if not 2 <= len(values) <= limits.STUDY_ARMS:
            cause = (
                f"A study has 2 to {limits.STUDY_ARMS} arms, and '{study.treatment}' gives {len(values):,}."
            )
            remedy = "Name the column that says which arm each row was in. Group a dose into a few levels."
            raise InputError(self.place("treatment"), cause, remedy)
        ordered = sorted(values, key=lambda v: float(v) if numeric and v not in ("True", "False") else v)
        usual = [value for value in ordered if value.casefold() in _CONTROLS]
        if study.control is not None:
            control = self.find(study.control, ordered, "control", study.treatment)
        elif len(usual) == 1 or numeric:
            control = (usual or ordered)[0]
        else:
            cause = f"It is not clear which value of '{study.treatment}' the others are compared with."
            raise InputError(self.place("treatment"), cause, "Add `control`. " + suggest("", ordered))
        return [control, *(value for value in ordered if value != control)]

    def outcome(self, cells: pd.Series) -> tuple[Floats, str | None]:
        study, about = self.study, self.context.subject.about
        codes, found = pd.factorize(cells)
        if not len(found):
            cause = f"No row with a treatment has a value of '{study.outcome}'."
            raise InputError(self.place("outcome"), cause, "Give the file once its outcomes are in.")
        explained = about.positive if study.outcome == about.target else None
        is_quantity = pd.api.types.is_numeric_dtype(cells) and not set(found[:3]) <= {0, 1}
        if is_quantity and study.positive is None and explained is None:
            return cells.to_numpy(dtype=float, na_value=np.nan), None
        values = [as_text(value) for value in found]
        yes_or_no = len(values) <= 2 and all(value.casefold() in YES | NO for value in values)
        typed = study.positive or explained or ("1" if yes_or_no else None)
        if typed is None:
            cause = f"'{study.outcome}' is neither a quantity nor yes and no."
            remedy = "Add `positive`, the value whose share is compared. " + suggest("", values)
            raise InputError(self.place("outcome"), cause, remedy)
        # An event that never happened is still an outcome.
        never = len(values) == 1 and not same_value(typed, values[0])
        if never and (typed == explained or (yes_or_no and typed.casefold() in YES | NO)):
            positive = typed
        else:
            positive = self.find(typed, values, "positive" if study.positive else "outcome", study.outcome)
        return np.array([*(float(value == positive) for value in values), np.nan])[codes], positive

    def planned(self, levels: list[str]) -> Floats | None:
        study = self.study
        if not study.allocation:
            return None
        sizes = {
            self.find(key, levels, "allocation", study.treatment): n for key, n in study.allocation.items()
        }
        if absent := [level for level in levels if level not in sizes]:
            raise InputError(self.place("allocation"), f"It lacks the arm '{absent[0]}'.", "Give every arm.")
        return np.array([sizes[level] / sum(sizes.values()) for level in levels])


def _spoilt(cells: "pd.Series[Any]") -> bool:
    """Whether a text column is mostly, but not wholly, numbers of many values."""
    if not pd.api.types.is_string_dtype(cells) or cells.nunique() <= limits.STUDY_ARMS:
        return False
    return bool(0.75 < pd.to_numeric(cells.dropna(), errors="coerce").notna().mean() < 1)
