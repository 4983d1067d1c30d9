import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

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

xgboost = pytest.importorskip("xgboost")
SMALL = {"n_estimators": 4, "max_depth": 3, "enable_categorical": True, "n_jobs": 1}


@pytest.mark.parametrize("suffix", ["json", "ubj"])
@pytest.mark.parametrize(
    ("kind", "options", "target"),
    [
        ("XGBClassifier", {}, BINARY),
        ("XGBClassifier", {"booster": "dart"}, THREE),
        ("XGBClassifier", {"objective": "multi:softmax"}, THREE),
        ("XGBRegressor", {"objective": "count:poisson"}, AMOUNT),
        ("XGBRegressor", {"num_parallel_tree": 2}, VALUE * 2e10),
    ],
)
def test_wrapper_booster_and_file_equal_the_library(tmp_path, suffix, kind, options, target):
    wrapper = getattr(xgboost, kind)(**SMALL, **options).fit(CODED, target)
    wrapper.save_model(path := tmp_path / f"model.{suffix}")
    expected = getattr(wrapper, "predict_proba", wrapper.predict)(CODED).reshape(len(CODED), -1)
    margin = wrapper.predict(CODED, output_margin=True).reshape(len(CODED), -1)
    piped = make_pipeline(FunctionTransformer().fit(CODED), wrapper)
    for model in (as_model(wrapper), as_model(piped), as_model(wrapper.get_booster()), load_model(path)):
        assert kinds(model)["city"] == ("category", ("Oslo", "Bern", "NA"))
        for frame in (MIXED, disguised(MIXED)):
            assert_allclose(model.predict(frame), expected, rtol=1e-6, atol=1e-7)
        assert_array_equal(model.predict(MIXED, "margin")[:, -margin.shape[1] :], margin)
        assert_array_equal(model.predict(MIXED.assign(city="new")), model.predict(MIXED.assign(city=np.nan)))


def test_a_linear_booster_and_a_pipeline_equal_the_library(tmp_path):
    linear = xgboost.XGBRegressor(booster="gblinear", n_estimators=3).fit(NUMBERS, VALUE)
    linear.save_model(tmp_path / "linear.json")
    assert_allclose(load_model(tmp_path / "linear.json").predict(NUMBERS)[:, 0], linear.predict(NUMBERS))
    piped = encoded(xgboost.XGBClassifier(**SMALL)).fit(MIXED, BINARY)
    assert_array_equal(as_model(piped).predict(disguised(MIXED)), piped.predict_proba(MIXED))


@pytest.mark.parametrize(("objective", "output"), [("binary:logitraw", "score"), ("binary:hinge", "label")])
def test_objectives_without_probabilities_say_so(objective, output):
    wrapper = xgboost.XGBClassifier(**SMALL, objective=objective).fit(NUMBERS, BINARY)
    for model in (as_model(wrapper), as_model(wrapper.get_booster())):
        assert model.output == output
        assert_array_equal(model.predict(NUMBERS)[:, 1], wrapper.get_booster().inplace_predict(NUMBERS))


def test_zero_as_the_mark_of_a_gap_is_honoured():
    wrapper = xgboost.XGBRegressor(**SMALL, missing=0).fit(NUMBERS, (NUMBERS.age % 3 == 0) * 1.0)
    assert not np.allclose(wrapper.predict(NUMBERS), wrapper.get_booster().inplace_predict(NUMBERS))
    assert_array_equal(as_model(wrapper).predict(NUMBERS)[:, 0], wrapper.predict(NUMBERS))


def test_after_an_early_stop_each_form_uses_the_trees_of_its_own_predict(tmp_path):
    wrapper = xgboost.XGBRegressor(**SMALL, early_stopping_rounds=2)
    wrapper.fit(CODED, VALUE, eval_set=[(CODED, -VALUE)], verbose=False).save_model(tmp_path / "wrapper.json")
    booster = wrapper.get_booster()
    booster.save_model(tmp_path / "booster.json")
    best, every = wrapper.predict(CODED), booster.inplace_predict(CODED)
    assert not np.allclose(best, every)
    for model in (
        as_model(wrapper),
        load_model(tmp_path / "wrapper.json"),
        as_model(wrapper).refit(MIXED, VALUE, None, 0),
    ):
        assert_array_equal(model.predict(MIXED)[:, 0], best)
    for model in (as_model(booster), load_model(tmp_path / "booster.json")):
        assert_array_equal(model.predict(MIXED)[:, 0], every)


@pytest.mark.parametrize("options", [{"num_parallel_tree": 2}, {"booster": "dart"}])
def test_a_binary_file_of_several_classes_keeps_its_best_rounds(tmp_path, options):
    wrapper = xgboost.XGBClassifier(**SMALL, **options, early_stopping_rounds=2)
    wrapper.fit(CODED, THREE, eval_set=[(CODED, 2 - THREE)], verbose=False).save_model(tmp_path / "model.ubj")
    assert wrapper.best_iteration == 0
    assert_array_equal(load_model(tmp_path / "model.ubj").predict(MIXED), wrapper.predict_proba(CODED))


def test_only_a_wrapper_that_was_fitted_has_a_recipe(tmp_path):
    wrapper = xgboost.XGBClassifier(**SMALL).fit(CODED, BINARY)
    wrapper.save_model(path := tmp_path / "model.json")
    refitted = as_model(wrapper, classes=["no", "yes"]).refit(MIXED, BINARY, WEIGHTS, 0)
    assert refitted.classes == ("no", "yes")
    assert_array_equal(
        refitted.predict(MIXED), wrapper.fit(CODED, BINARY, sample_weight=WEIGHTS).predict_proba(CODED)
    )
    (loaded := xgboost.XGBClassifier()).load_model(path)
    for model in (load_model(path), as_model(loaded)):
        with pytest.raises(NotAssessed, match="does not"):
            model.refit(MIXED, BINARY, None, 0)


def test_levels_beyond_ascii_are_right_or_refused():
    table = pd.DataFrame({"town": pd.Categorical(["Zürich", "年齢", "Bern"] * 9)})
    wrapper = xgboost.XGBRegressor(**SMALL).fit(table, [1, 5, 9] * 9)
    booster = wrapper.get_booster()
    assert_array_equal(
        as_model(booster, sample=table).predict(table.astype("str"))[:, 0], wrapper.predict(table)
    )
    with pytest.raises(InputError, match="levels of 'town'"):
        as_model(booster)


def test_a_model_of_an_array_or_of_two_targets_is_refused():
    with pytest.raises(InputError, match="its 3 input columns"):
        as_model(xgboost.XGBRegressor(**SMALL).fit(NUMBERS.to_numpy(), VALUE).get_booster())
    with pytest.raises(InputError, match="one target"):
        as_model(xgboost.XGBRegressor(**SMALL).fit(NUMBERS, np.column_stack([VALUE, VALUE])).get_booster())


@pytest.mark.parametrize(
    ("key", "value"),
    [("left_children", 999), ("right_children", 0), ("split_indices", 5), ("categories_sizes", 99)],
)
def test_a_wrong_index_in_a_file_is_refused(tmp_path, key, value):
    document = json.loads(xgboost.XGBRegressor(**SMALL).fit(CODED, VALUE).get_booster().save_raw("json"))
    document["learner"]["gradient_booster"]["model"]["trees"][0][key][0] = value
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=r"a tree|a split"):
        load_model(tmp_path / "model.json")
