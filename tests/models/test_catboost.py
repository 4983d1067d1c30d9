import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

from audit.errors import InputError
from audit.models import as_model, load_model
from tests.models.tables import AMOUNT, BINARY, MIXED, NUMBERS, THREE, VALUE, WEIGHTS, disguised, encoded

catboost = pytest.importorskip("catboost")
SMALL = {"iterations": 6, "depth": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
LEVELLED = SMALL | {"cat_features": ["city", "zone", "lift"]}
FILLED = MIXED.fillna({"city": "nan"})


@pytest.mark.parametrize(
    ("kind", "options", "target"),
    [
        (
            "CatBoostClassifier",
            {"class_names": ["yes", "no"], "class_weights": [1, 3]},
            np.array(["no", "yes"])[BINARY],
        ),
        ("CatBoostClassifier", {}, THREE * 5),
        ("CatBoostRegressor", {"loss_function": "Quantile:alpha=0.8"}, VALUE),
        ("CatBoostRegressor", {"loss_function": "Poisson", "learning_rate": 0.1}, AMOUNT),
    ],
)
def test_predictions_and_refits_equal_the_library(kind, options, target):
    wrapper = getattr(catboost, kind)(**LEVELLED, **options).fit(FILLED, target)
    method = "predict_proba" if kind == "CatBoostClassifier" else "predict"
    model = as_model(wrapper)
    for frame in (MIXED, disguised(MIXED), MIXED.astype({"zone": float})):
        assert_array_equal(model.predict(frame), getattr(wrapper, method)(FILLED).reshape(len(MIXED), -1))
    margin = wrapper.predict(FILLED, prediction_type="RawFormulaVal").reshape(len(MIXED), -1)
    assert_array_equal(model.predict(MIXED, "margin")[:, -margin.shape[1] :], margin)
    positions = np.array([model.classes.index(label) for label in target], float) if model.classes else target
    by_hand = getattr(catboost, kind)(**LEVELLED, **options).fit(FILLED, target, sample_weight=WEIGHTS)
    expected = getattr(by_hand, method)(FILLED).reshape(len(MIXED), -1)
    assert_allclose(model.refit(MIXED, positions, WEIGHTS, 0).predict(MIXED), expected, atol=1e-5)


def test_a_file_predicts_and_refits_without_leaving_a_trace(tmp_path, monkeypatch, capfd):
    wrapper = catboost.CatBoostClassifier(**LEVELLED).fit(FILLED, np.array(["no", "yes"])[BINARY])
    wrapper.save_model(str(path := tmp_path / "model.cbm"))
    monkeypatch.chdir(tmp_path)
    model = load_model(path)
    assert model.classes == ("no", "yes")
    assert_array_equal(model.predict(MIXED), wrapper.predict_proba(FILLED))
    assert_allclose(
        model.refit(MIXED, BINARY, None, 0).predict(MIXED), wrapper.predict_proba(FILLED), atol=1e-5
    )
    assert (list(tmp_path.iterdir()), capfd.readouterr()) == ([path], ("", ""))
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(InputError, match="cannot be read as a CatBoost model"):
        load_model(path)


@pytest.mark.parametrize("trained", [{}, {"lift": "str", "zone": "str"}])
def test_levels_are_spelled_as_in_training_however_the_table_spells_them(trained):
    table = (FILLED.astype({"zone": float}) if trained else FILLED).astype(trained)
    wrapper = catboost.CatBoostRegressor(**LEVELLED | {"iterations": 30}).fit(table, VALUE)
    for frame in (MIXED, MIXED.assign(lift=MIXED.lift.map({True: "TRUE", False: "FALSE"}))):
        assert_array_equal(as_model(wrapper).predict(frame)[:, 0], wrapper.predict(table))


def test_a_pipeline_predicts_and_refits_as_the_library_does():
    piped = encoded(catboost.CatBoostClassifier(**SMALL)).fit(MIXED, BINARY)
    model = as_model(piped)
    assert_array_equal(model.predict(disguised(MIXED)), piped.predict_proba(MIXED))
    assert_array_equal(
        model.predict(MIXED, "margin")[:, 1], piped.predict(MIXED, prediction_type="RawFormulaVal")
    )
    assert_allclose(model.refit(MIXED, BINARY, None, 0).predict(MIXED), piped.predict_proba(MIXED), atol=1e-5)


def test_a_model_of_an_array_or_of_two_targets_is_refused():
    with pytest.raises(InputError, match="its 3 input columns"):
        as_model(catboost.CatBoostRegressor(**SMALL).fit(NUMBERS.to_numpy(), VALUE))
    with pytest.raises(InputError, match="one target"):
        as_model(
            catboost.CatBoostRegressor(**SMALL, loss_function="MultiRMSE").fit(NUMBERS, np.c_[VALUE, AMOUNT])
        )


@pytest.mark.public_data
def test_a_third_partys_model_equals_the_library(public_data):
    path = public_data / "models" / "catboost_adult.cbm"
    table = pd.read_csv(public_data / "adult.csv.gz", na_values="?", skipinitialspace=True)
    model = load_model(path)
    found = model.predict(table)
    library = catboost.CatBoostClassifier().load_model(str(path))
    assert_array_equal(found, library.predict_proba(table[model.features].fillna("nan")))
    assert roc_auc_score(table.income.str.contains(">"), found[:, 1]) == pytest.approx(0.93, abs=0.01)
