"""Read a spec's tables, and the values typed in it, as the columns that the model and the spec expect."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from audit.columns import Column
from audit.data.table import Table, read_table
from audit.errors import InputError
from audit.spec.model import DataSpec


@dataclass(frozen=True)
class TableReader:
    keys: DataSpec
    folder: Path
    columns: Mapping[str, Column]

    def read(
        self,
        source: str | pd.DataFrame,
        place: str,
        required: Iterable[str],
        outcomes: bool = True,
        **options: Any,
    ) -> Table:
        """Read every known column that the table has. It must have those in `required`.

        New cases are read without `outcomes`, so that the columns which they do not need may hold anything.
        """
        needed = set(required)
        skipped = set() if outcomes else self.columns.keys() - needed - {self.keys.entity}
        return read_table(
            source if isinstance(source, pd.DataFrame) else self.folder / source,
            [
                replace(column, required=name in needed)
                for name, column in self.columns.items()
                if name not in skipped
            ],
            missing=self.keys.missing,
            sheet=self.keys.sheet,
            decimal=self.keys.decimal,
            dates=self.keys.dates,
            place=place,
            **options,
        )

    def settled_by(self, table: Table) -> "TableReader":
        """A reader that gives columns of unknown type the type that they have in this table."""
        columns = {
            name: _settled(column, table.frame[name]) if name in table.frame else column
            for name, column in self.columns.items()
        }
        return replace(self, columns=columns)


def _settled(column: Column, values: pd.Series) -> Column:
    if column.kind != "unknown" or values.isna().all():
        return column
    if pd.api.types.infer_dtype(values) == "boolean":
        return replace(column, kind="boolean")
    if pd.api.types.is_numeric_dtype(values):
        return replace(column, kind="number")
    if pd.api.types.is_datetime64_dtype(values):  # dates with a zone keep it, in every table
        return replace(column, kind="date")
    return replace(column, kind="category") if pd.api.types.infer_dtype(values) == "string" else column


def parse_value(text: str, column: Column, place: str) -> Any:
    """A value typed in the spec, read as a cell of this column would be."""
    try:
        table = read_table(pd.DataFrame({column.name: [text]}), [column], place=place, decimal=".")
    except InputError as error:
        raise InputError(place, error.cause, f"Write a value of the column '{column.name}'.") from None
    return table.frame[column.name].tolist()[0]
