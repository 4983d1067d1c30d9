"""Rows of one table, with their outcomes, weights and ids kept beside them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.columns import Level
from audit.data.table import Table
from audit.errors import InputError, suggest
from audit.spec.model import DataSpec
from audit.stats.weighted import or_ones, sample_positions


@dataclass(frozen=True)
class Rows:
    table: Table
    keys: DataSpec
    frame: pd.DataFrame
    positions: Ints
    """Each row's position in the whole table."""
    target: Floats
    """The outcome, or its position among the classes. NaN where there is none yet."""
    weights: Floats | None

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, chosen: Ints | Bools) -> "Rows":
        weights = None if self.weights is None else self.weights[chosen]
        frame = self.frame.iloc[chosen].reset_index(drop=True)
        return Rows(self.table, self.keys, frame, self.positions[chosen], self.target[chosen], weights)

    def sample(self, most: int, seed: int) -> "Rows":
        return self if len(self) <= most else self.take(sample_positions(len(self), most, seed))

    @cached_property
    def labelled(self) -> "Rows":
        known = ~np.isnan(self.target)
        return self if known.all() else self.take(known)

    @property
    def weighty(self) -> "Rows":
        """Without the rows of weight zero."""
        return self if self.weights is None or self.weights.all() else self.take(self.weights > 0)

    @property
    def weights_or_ones(self) -> Floats:
        return or_ones(self.weights, len(self))

    @cached_property
    def clusters(self) -> Ints | None:
        """Each row's entity, numbered from 0. A row with none stands alone."""
        if self.keys.entity is None:
            return None
        codes, entities = pd.factorize(self.frame[self.keys.entity])
        return np.where(codes >= 0, codes, len(entities) + np.cumsum(codes < 0) - 1)

    @property
    def units(self) -> Ints:
        """`clusters`; with no entities, each row is its own."""
        return np.arange(len(self)) if self.clusters is None else self.clusters

    @cached_property
    def ids(self) -> list[str]:
        """Each row's id as text; without an id column, its number from 1. A missing id is empty."""
        if self.keys.id is None:
            return [str(position + 1) for position in self.positions]
        column = self.frame[self.keys.id]
        if pd.api.types.is_float_dtype(column):  # an id that the model also reads, as a number
            return [f"{value:.0f}" if value % 1 == 0 else str(value).replace("nan", "") for value in column]
        return column.astype("str").fillna("").tolist()

    def where(self, row: int) -> str:
        return self.table.where(int(self.positions[row]))


def rows_of(table: Table, keys: DataSpec, classes: tuple[Level, ...] | None) -> Rows:
    frame = table.frame
    return Rows(
        table, keys, frame, np.arange(len(frame)), _target(table, keys, classes), _weights(table, keys)
    )


def _target(table: Table, keys: DataSpec, classes: tuple[Level, ...] | None) -> Floats:
    if keys.target not in table.frame:
        return np.full(len(table.frame), np.nan)
    column = table.frame[keys.target]
    if classes is None:
        return column.to_numpy(dtype=float, na_value=np.nan)
    codes, labels = pd.factorize(column)
    for code, label in enumerate(labels):
        if label not in classes:
            remedy = (
                f"{suggest(label, classes)} If the table names the classes differently, list its names in "
                "the model's order under model.classes. If this marks an unknown outcome, add it to "
                "data.missing."
            )
            place = f"{table.where(int(np.argmax(codes == code)))}, column '{keys.target}'"
            raise InputError(place, f"'{label}' is not one of the model's classes.", remedy)
    return np.array([*(classes.index(label) for label in labels), np.nan])[codes]


def _weights(table: Table, keys: DataSpec) -> Floats | None:
    if keys.weight not in table.frame:
        return None
    weights = table.frame[str(keys.weight)].to_numpy(dtype=float, na_value=np.nan)
    remedy = "Give every row a weight of 0 or more, or remove data.weight."
    if (bad := ~(weights >= 0)).any():
        place = f"{table.where(int(bad.argmax()))}, column '{keys.weight}'"
        raise InputError(place, "The weight is missing or negative.", remedy)
    if not weights.any():
        raise InputError(f"{table.name}, column '{keys.weight}'", "Every weight is 0.", remedy)
    return weights
