"""What the checks examine."""

from dataclasses import dataclass

import pandas as pd

from audit.about import About
from audit.arrays import Floats
from audit.columns import Level
from audit.errors import NotAssessed
from audit.models import Model
from audit.subject.reading import TableReader
from audit.subject.rows import Rows


@dataclass(frozen=True)
class Subject:
    about: About
    model: Model | None
    """None where the spec gives a column of scores."""
    classes: tuple[Level, ...] | None
    positive: int
    """The column of `predictions` that the reports explain; 0 for a regression."""
    tables: dict[str, Rows]
    predictions: Floats
    """For every held-out row. Index it with `rows.positions`."""
    reader: TableReader
    live: frozenset[str]
    """The inputs that were given as Python objects."""

    @property
    def features(self) -> list[str]:
        return self.about.inputs

    @property
    def holdout(self) -> Rows:
        return self.tables["holdout"]

    @property
    def train(self) -> Rows | None:
        return self.tables.get("train")

    @property
    def positive_class(self) -> Level | None:
        return self.classes[self.positive] if self.classes else None

    def inputs(self, rows: Rows) -> pd.DataFrame:
        return rows.frame[self.features]

    def labels(self, rows: Rows) -> pd.Series:
        """The outcomes of labelled rows, as the model's own classes."""
        if self.classes is None:
            return pd.Series(rows.target)
        return pd.Series(self.classes).take(rows.target.astype(int)).reset_index(drop=True)

    def require_model(self) -> Model:
        if self.model is None:
            raise NotAssessed(
                "Only the model's scores were given, and this needs the model itself.",
                "Name the model under model.path or model.import.",
            )
        return self.model
