import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from audit.errors import InputError, NotAssessed
from audit.models import as_model, load_model
from tests.models.tables import (
    AMOUNT,
    BINARY,
    CODED,
    MIXED,
    NUMBERS,
    THREE,
    VALUE,
    WEIGHTS,
    disguised,
    encoded,
    kinds,
)

lightgbm = pytest.importorskip("lightgbm")
SMALL = {"n_estimators": 4, "min_child_samples": 5, "num_leaves": 6, "verbose": -1, "n_jobs": 1}
TEXT = lightgbm.LGBMRegressor(**SMALL).fit(CODED, VALUE).booster_.model_to_string()


@pytest.mark.parametrize(
    ("kind", "options", "target", "output"),
    [
        ("LGBMClassifier", {"zero_as_missing": True}, BINARY, "probability"),
        ("LGBMClassifier", {"boosting_type": "dart"}, THREE, "probability"),
        ("LGBMClassifier", {"objective": "multiclassova"}, THREE, "score"),
        ("LGBMRegressor", {"objective": "poisson"}, AMOUNT, "value"),
        ("LGBMRegressor", {"linear_tree": True}, VALUE, "value"),
        ("LGBMRegressor", {"boosting_type": "rf", "subsample": 0.8, "subsample_freq": 1}, VALUE, "value"),
    ],
)
def test_wrapper_booster_and_file_equal_the_library(tmp_path, kind, options, target, output):
    wrapper = getattr(lightgbm, kind)(**SMALL, **options).fit(CODED, target)
    wrapper.booster_.save_model(path := tmp_path / "model.txt")
    expected = getattr(wrapper, "predict_proba", wrapper.predict)(CODED).reshape(len(CODED), -1)
    margin = wrapper.predict(CODED, raw_score=True).reshape(len(CODED), -1)
    if options.get("boosting_type") == "rf":
        margin = expected
    for model in (as_model(wrapper), as_model(wrapper.booster_), load_model(path)):
        assert (kinds(model)["zone"], model.output) == (("category", (30, 10, 20)), output)
        for frame in (MIXED, disguised(MIXED)):
            assert_allclose(model.predict(frame), expected, rtol=1e-12)
        assert_allclose(model.predict(MIXED, "margin")[:, -margin.shape[1] :], margin, rtol=1e-12)


def test_names_keep_their_spaces_when_the_caller_gives_them():
    booster = lightgbm.Booster(model_str=TEXT)
    assert as_model(booster).features[0] == "floor_area"
    assert as_model(booster, sample=disguised(MIXED)).features == list(MIXED)
    assert as_model(booster, inputs=list(MIXED)).features == list(MIXED)


def test_a_pipeline_equals_the_library():
    piped = encoded(lightgbm.LGBMClassifier(**SMALL)).fit(MIXED, BINARY)
    assert_array_equal(as_model(piped).predict(disguised(MIXED)), piped.predict_proba(MIXED))


def test_levels_find_their_columns_among_ordered_and_whole_number_categories():
    table = CODED.assign(city=CODED.city.cat.as_ordered(), age=CODED.age.fillna(0) + 5)
    booster = lightgbm.LGBMRegressor(**SMALL).fit(table, VALUE, categorical_feature=["age", "zone"]).booster_
    assert_array_equal(as_model(booster).predict(MIXED.assign(age=table.age))[:, 0], booster.predict(table))


def test_levels_that_fit_several_columns_are_refused_unless_the_table_shows_which():
    table = pd.DataFrame(
        {"count": THREE, "size": pd.Categorical.from_codes(THREE[::-1], [9, 5, 1], ordered=True)}
    )
    booster = lightgbm.LGBMRegressor(**SMALL).fit(table, VALUE).booster_
    with pytest.raises(InputError, match="which columns"):
        as_model(booster)
    assert_array_equal(as_model(booster, sample=table).predict(table)[:, 0], booster.predict(table))


def test_an_early_stop_counts_in_predictions_and_refits():
    rows = lightgbm.Dataset(NUMBERS, VALUE)
    stop = [lightgbm.early_stopping(2, verbose=False)]
    opposite = [lightgbm.Dataset(NUMBERS, -VALUE)]
    booster = lightgbm.train({"verbose": -1}, rows, 9, opposite, callbacks=stop, keep_training_booster=True)
    assert booster.best_iteration < booster.current_iteration()
    for model in (as_model(booster), as_model(booster).refit(NUMBERS, VALUE, None, 0)):
        assert_allclose(
            model.predict(NUMBERS)[:, 0], booster.predict(NUMBERS, num_iteration=booster.best_iteration)
        )


@pytest.mark.parametrize("target", [BINARY, THREE])
def test_a_refit_follows_the_recorded_settings(tmp_path, capfd, target):
    options = SMALL | {"learning_rate": 0.37, "reg_lambda": 2, "monotone_constraints": [-1, 0, 0, 0, 0]}
    table, levelled = CODED.fillna({"age": 0}), ["city", "age", "zone"]
    wrapper = lightgbm.LGBMClassifier(**options).fit(table, target, categorical_feature=levelled)
    wrapper.booster_.save_model(tmp_path / "model.txt")
    by_hand = lightgbm.LGBMClassifier(**options).fit(table, target, WEIGHTS, categorical_feature=levelled)
    for model in (load_model(tmp_path / "model.txt"), as_model(wrapper)):
        refitted = model.refit(disguised(table), target, WEIGHTS, 0)
        assert_allclose(refitted.predict(table), by_hand.predict_proba(table))
        assert_allclose(model.predict(table), wrapper.predict_proba(table))
    assert capfd.readouterr() == ("", "")


def test_a_file_without_settings_has_no_recipe(tmp_path):
    (tmp_path / "model").write_text(re.sub(r"(?s)\nparameters:.*end of parameters", "", TEXT))
    with pytest.raises(NotAssessed, match="does not record"):
        load_model(tmp_path / "model").refit(MIXED, VALUE, None, 0)


def test_windows_line_ends_change_nothing(tmp_path):
    (tmp_path / "model.txt").write_text(TEXT, newline="\r\n")
    expected = lightgbm.Booster(model_str=TEXT).predict(CODED)
    assert_array_equal(load_model(tmp_path / "model.txt").predict(MIXED)[:, 0], expected)


@pytest.mark.parametrize(
    "key", ["left_child", "right_child", "split_feature", "num_leaves", "cat_boundaries"]
)
@pytest.mark.parametrize("value", [99, -99])
def test_a_wrong_index_in_a_file_is_refused(tmp_path, key, value):
    (tmp_path / "model.txt").write_text(re.sub(rf"\n{key}=-?\d+", f"\n{key}={value}", TEXT, count=1))
    with pytest.raises(InputError, match=r"a tree|a split"):
        load_model(tmp_path / "model.txt")


@given(st.integers(4, TEXT.index("end of parameters")))
def test_a_file_that_was_cut_short_gets_an_error(tmp_path_factory, size):
    (path := tmp_path_factory.getbasetemp() / "cut.txt").write_text(TEXT[:size])
    with pytest.raises(InputError):
        load_model(path).predict(MIXED)


@pytest.mark.public_data
def test_a_third_partys_model_gives_its_published_predictions(public_data):
    folder = public_data / "models"
    table = pd.read_csv(folder / "breast_cancer_test.tsv", sep="\t", header=None).add_prefix("cell ")
    with pytest.raises(InputError, match="its 30 input columns"):
        load_model(folder / "lg_dart_breast_cancer.model")
    model = load_model(folder / "lg_dart_breast_cancer.model", inputs=list(table))
    assert_allclose(
        model.predict(table)[:, 1], np.loadtxt(folder / "lg_dart_breast_cancer_true_predictions.txt")
    )
