import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from audit.errors import InputError
from audit.models import as_model

TABLE = pd.DataFrame({"p": [0.2, 0.5, 0.9], "c": pd.Categorical(["b", "a", "b"], ["b", "a"])})


def test_one_column_is_a_regression_unless_declared_a_probability():
    assert as_model(lambda rows: rows.p, inputs=["p"]).predict(TABLE).tolist() == [[0.2], [0.5], [0.9]]
    model = as_model(lambda rows: rows.p, inputs=["p"], task="classification")
    assert model.classes == (0, 1)
    assert_allclose(model.predict(TABLE), [[0.8, 0.2], [0.5, 0.5], [0.1, 0.9]])
    assert_allclose(model.predict(TABLE, "margin")[:, 1], np.log([1 / 4, 1, 9]))


def test_named_output_columns_are_matched_to_the_classes():
    def predict(rows):
        return pd.DataFrame({"yes": rows.p, "no": 1 - rows.p})

    assert as_model(predict, sample=TABLE).classes == ("yes", "no")
    assert_allclose(as_model(predict, inputs=["p"], classes=["no", "yes"]).predict(TABLE)[:, 1], TABLE.p)


def test_the_function_sees_the_callers_own_levels_and_labels():
    model = as_model(lambda rows: rows.c.cat.codes, sample=TABLE)
    assert model.predict(TABLE.astype({"c": "str"}))[:, 0].tolist() == [0, 1, 0]
    numbered = pd.DataFrame([[1.0, 2.0]])
    assert as_model(lambda rows: rows[1], sample=numbered).predict(numbered).item() == 2


def test_a_function_that_writes_to_its_rows_leaves_the_table_alone():
    def predict(rows):
        rows.loc[:, "p"] *= 2
        return rows.p

    assert_allclose(as_model(predict, sample=TABLE).predict(TABLE)[:, 0], [0.4, 1, 1.8])
    assert TABLE.p.tolist() == [0.2, 0.5, 0.9]


@pytest.mark.parametrize(
    ("function", "task", "message"),
    [
        (lambda rows: rows.p.mask(rows.p > 0.6), None, "infinite value for 1 of 3 rows"),
        (lambda rows: 1.0, None, "shape"),
        (lambda rows: rows.p[:2], None, "shape"),
        (lambda rows: np.ones((3, 3)) / 3, "classification", "model.classes"),
        (lambda rows: rows.p * 2, "classification", "not probabilities"),
        (lambda rows: np.ones((3, 2)), "classification", "not probabilities"),
        (lambda rows: ["yes"] * 3, None, "could not predict"),
        (lambda rows: 1 / 0, None, "division by zero"),
    ],
)
def test_unusable_output_gets_a_clear_error(function, task, message):
    with pytest.raises(InputError, match=message):
        as_model(function, inputs=["p"], task=task).predict(TABLE)
