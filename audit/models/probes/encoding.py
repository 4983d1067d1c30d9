"""Split a model into an encoding of each column by itself, and the rest.

Such an encoding is applied to the table once. Replacing a column then replaces its block of encoded ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy import sparse
from sklearn.pipeline import Pipeline

from audit.arrays import Floats, Ints
from audit.models.anatomy import is_a, package, steps
from audit.models.base import Model, Output
from audit.models.frames import matrix, numbers
from audit.models.probes.base import spans
from audit.models.probes.tables import mixed
from audit.models.quiet import quiet
from audit.models.scikit import ScikitModel
from audit.models.trees.matrices import dense, is_sparse

_METHODS = {"value": "predict", "probability": "predict_proba", "score": "decision_function"}
# Each output of these depends on one input alone. The exact class counts, since a subclass may do anything.
_COLUMN_BY_COLUMN = {
    *("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "PowerTransformer"),
    *("QuantileTransformer", "Binarizer", "KBinsDiscretizer", "SplineTransformer"),
    *("OneHotEncoder", "OrdinalEncoder", "TargetEncoder", "SimpleImputer", "MissingIndicator"),
    *("CountVectorizer", "TfidfVectorizer", "HashingVectorizer"),  # these take one column
}


@dataclass(frozen=True)
class Parts:
    encode: Callable[[pd.DataFrame], Any]  # gives a frame, an array or a sparse matrix
    encoders: int  # with none, encoded column i is input column i
    between: list[Any]  # the steps from the first one that mixes columns
    last: Any
    whole: bool = False  # whether, by scikit-learn's definition, the model is nothing but these steps

    def finish(self, encoded: Any, output: Output) -> Floats:
        """What the steps after the encoding make of it, on the scale of the prediction."""
        with quiet, parallel_config(backend="sequential"):
            answer = getattr(self.last, _METHODS[output])(_through(self.between, encoded))
        return np.asarray(answer, dtype=float).reshape(encoded.shape[0], -1)


def take_apart(model: Model) -> Parts | None:
    """None for a model whose inside we cannot see. This is the one place that looks into the adapters."""
    if isinstance(model, ScikitModel):
        *before, last = (step for step in steps(model.native) if not hasattr(step, "fit_resample"))
        encoders = list(takewhile(_column_by_column, before))
        whole = type(model.native) is Pipeline and [*model.native.named_steps.values()] == [*before, last]
        encode = partial(_transform, model._table, encoders)
        return Parts(encode, len(encoders), before[len(encoders) :], last, whole)
    adapter: Any = model
    if is_a(model, "XGBoostModel", "LightGBMModel"):
        return Parts(partial(matrix, forms=adapter._forms), 0, [], model.native)
    if is_a(model, "CatBoostModel"):
        return Parts(partial(_for_catboost, adapter), 0, [], model.native)
    return None


def _for_catboost(adapter: Any, table: pd.DataFrame) -> pd.DataFrame:
    spellings = adapter._spellings
    columns = {
        name: spellings[position].spell(column) if position in spellings else numbers(column)
        for position, (name, (_, column)) in enumerate(
            zip(adapter.native.feature_names_, table.items(), strict=True)
        )
    }
    return pd.DataFrame(columns, copy=False)


def _transform(prepare: Callable[[pd.DataFrame], Any], transformers: list[Any], table: pd.DataFrame) -> Any:
    with parallel_config(backend="sequential"):
        return _through(transformers, prepare(table))


def _through(transformers: list[Any], inputs: Any) -> Any:
    for transformer in transformers:
        inputs = transformer.transform(inputs)
    return inputs


def _column_by_column(step: Any) -> bool:
    if step is None or isinstance(step, str):  # "drop" or "passthrough"
        return True
    if package(step) != "sklearn":
        return False
    if is_a(step, "Pipeline"):
        return all(_column_by_column(inner) for _, inner in step.steps)
    if is_a(step, "FeatureUnion"):
        return all(_column_by_column(inner) for _, inner in step.transformer_list)
    if is_a(step, "ColumnTransformer"):
        return all(_column_by_column(inner) for _, inner, _ in step.transformers_)
    if is_a(step, "FunctionTransformer"):
        return step.func is None or (isinstance(step.func, np.ufunc) and not step.kw_args)
    return type(step).__name__ in _COLUMN_BY_COLUMN or is_a(step, "SelectorMixin")


def owners(parts: Parts, table: pd.DataFrame, encoded: Any) -> Ints:
    """The input column behind each encoded one, found by trial.

    Take a row on which an encoded column differs from the first row's, and keep only those of its
    inputs whose position has a given bit. The difference stays exactly if its owner has that bit.
    An encoded column that never differs may go to any owner.
    """
    if not parts.encoders:
        return np.arange(table.shape[1])
    bits = np.arange((table.shape[1] - 1).bit_length())
    kept = (np.arange(table.shape[1]) >> bits[:, None] & 1).astype(bool)
    varied, witnesses = witness_rows(encoded)
    found = np.zeros(encoded.shape[1], dtype=np.intp)
    for span in spans(len(varied) if len(bits) else 0, len(bits) * (table.shape[1] + encoded.shape[1])):
        donors, which = np.unique(witnesses[span], return_inverse=True)
        # The last trial is the first row itself.
        masks = np.vstack([kept, np.zeros_like(kept[:1])])
        rows = np.zeros(len(donors) * len(masks), dtype=np.intp)
        trials = parts.encode(mixed(table, rows, donors.repeat(len(masks)), np.tile(masks, (len(donors), 1))))
        cells = dense(trials)
        seen = cells.reshape(len(donors), len(masks), -1)[which, :, varied[span]]
        found[varied[span]] = _unequal(seen[:, :-1], seen[:, -1:]) @ (1 << bits)
    return found


def witness_rows(encoded: Any) -> tuple[Ints, Ints]:
    """The encoded columns that vary, and for each a row where it differs from the first row."""
    if is_sparse(encoded):
        rows: Any = sparse.csr_array(encoded)
        different = sparse.csc_array(rows != rows[np.zeros(rows.shape[0], dtype=np.intp)])
        varied = np.flatnonzero(np.diff(different.indptr))
        return varied, different.indices[different.indptr[varied]].astype(np.intp)
    cells = np.asarray(encoded)
    unequal = _unequal(cells, cells[:1])
    varied = np.flatnonzero(unequal.any(axis=0))
    return varied, unequal.argmax(axis=0)[varied]


def _unequal(first: Any, second: Any) -> Any:
    gaps, other_gaps = pd.isna(first), pd.isna(second)
    return (gaps != other_gaps) | np.not_equal(
        first, second, out=np.zeros_like(gaps), where=~(gaps | other_gaps)
    )
