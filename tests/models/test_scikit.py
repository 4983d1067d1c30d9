import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
    TargetEncoder,
)
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeRegressor

from audit.errors import InputError
from audit.models import as_model
from audit.parallel import thread_map, workers
from tests.models.tables import AMOUNT, BINARY, CODED, MIXED, NUMBERS, THREE, VALUE, disguised, encoded, kinds

PIPELINE = encoded(LogisticRegression()).fit(MIXED, BINARY)
TOLD = {
    "floor area": ("number", None),
    "city": ("category", ("Bern", "NA", "Oslo")),
    "age": ("number", None),
    "zone": ("category", (10, 20, 30)),
    "lift": ("number", None),
}


@given(
    st.permutations(list(MIXED)),
    st.lists(st.integers(0, len(MIXED) - 1), min_size=1, max_size=9),
    st.booleans(),
)
def test_any_rows_in_any_column_order_get_the_librarys_predictions(order, rows, categorical):
    frame = (disguised(MIXED) if categorical else MIXED)[order].iloc[rows]
    assert_allclose(as_model(PIPELINE).predict(frame), PIPELINE.predict_proba(MIXED.iloc[rows]), rtol=1e-12)


@pytest.mark.parametrize(
    ("estimator", "description"),
    [
        (encoded(LogisticRegression()), "a logistic regression in a pipeline"),
        (
            CalibratedClassifierCV(encoded(LinearSVC()), cv=2),
            "a support vector machine in a pipeline, with calibrated probabilities",
        ),
        (
            encoded(CalibratedClassifierCV(LinearSVC(), cv=2)),
            "a support vector machine in a pipeline, with calibrated probabilities",
        ),
        (
            GridSearchCV(encoded(LogisticRegression()), {"logisticregression__C": [0.1, 1]}, cv=2),
            "a logistic regression in a pipeline, tuned by a parameter search",
        ),
        (
            TunedThresholdClassifierCV(encoded(LogisticRegression()), cv=2),
            "a logistic regression in a pipeline, with a decision threshold of its own",
        ),
        (
            FixedThresholdClassifier(encoded(LogisticRegression()), threshold=0.9),
            "a logistic regression in a pipeline, with a decision threshold of its own",
        ),
        (
            Pipeline([("nothing", "passthrough"), ("rest", encoded(LogisticRegression()))]),
            "a logistic regression in a pipeline",
        ),
    ],
)
def test_a_wrapper_gives_its_outer_prediction_and_its_inner_levels(estimator, description):
    model = as_model(estimator.fit(MIXED, BINARY))
    expected = estimator.predict_proba(MIXED)
    assert_array_equal(model.predict(disguised(MIXED)), expected)
    assert_allclose(model.predict(MIXED, "margin"), np.log(expected / expected[:, ::-1]), atol=1e-8)
    assert (kinds(model), model.description, model.unread) == (TOLD, description, frozenset())


@pytest.mark.parametrize(
    "estimator",
    [
        TransformedTargetRegressor(encoded(Ridge()), func=np.log, inverse_func=np.exp),
        VotingRegressor([("a", encoded(Ridge())), ("b", encoded(DecisionTreeRegressor()))]),
    ],
)
def test_a_wrapped_regression_predicts_in_the_targets_unit(estimator):
    model = as_model(estimator.fit(MIXED, AMOUNT * 2e10))
    assert_array_equal(model.predict(MIXED)[:, 0], estimator.predict(MIXED))
    assert_array_equal(model.predict(MIXED, "margin"), model.predict(MIXED))
    assert kinds(model) == TOLD


def test_kinds_and_unread_columns_follow_selectors_imputers_and_encoders():
    table = MIXED.assign(name="x", empty=np.nan, day=pd.Timestamp("2020-01-01"))
    estimator = make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(), OrdinalEncoder()), ["empty", "age"]),
            (TargetEncoder(), [1]),
            (OneHotEncoder(), make_column_selector(dtype_include=bool)),
            (FunctionTransformer(lambda days: days.day.dt.year.to_frame()), ["day"]),
            ("drop", ["zone"]),
            ("passthrough", slice(0, 1)),
        ),
        Ridge(),
    )
    with pytest.warns(UserWarning, match="Skipping features"):
        expected = estimator.fit(table, VALUE).predict(table)
    model = as_model(estimator)
    assert model.unread == {"zone", "name", "empty"}
    assert [column.kind for column in model.inputs] == [
        *("number", "category", "category", "unknown", "boolean", "unknown", "number", "unknown")
    ]
    with warnings.catch_warnings(action="error"):
        assert_array_equal(model.predict(table)[:, 0], expected)


def test_a_column_that_a_later_step_drops_is_unread():
    first = make_column_transformer((OneHotEncoder(sparse_output=False), ["city"]), remainder="passthrough")
    second = make_column_transformer(("drop", ["remainder__age"]), remainder="passthrough")
    estimator = make_pipeline(first.set_output(transform="pandas"), second, Ridge()).fit(MIXED, VALUE)
    assert as_model(estimator).unread == {"age"}


def test_histogram_boosting_uses_its_training_levels():
    estimator = HistGradientBoostingClassifier(max_iter=5, min_samples_leaf=5).fit(CODED, THREE)
    model = as_model(estimator)
    assert kinds(model) == TOLD
    for frame in (MIXED, disguised(MIXED)):
        assert_array_equal(model.predict(frame), estimator.predict_proba(CODED))
    assert_array_equal(model.predict(MIXED, "margin"), estimator.decision_function(CODED))


@pytest.mark.parametrize("values", [["a", None, "b"], [True, np.nan, False]])
def test_a_gap_reaches_an_encoder_as_it_did_in_training(values):
    table = pd.DataFrame({"c": pd.Series(values, dtype=object)})
    estimator = make_pipeline(OneHotEncoder(handle_unknown="ignore"), DecisionTreeRegressor()).fit(
        table, [1, 2, 3]
    )
    model = as_model(estimator)
    assert model.predict(table.astype("category"))[:, 0].tolist() == [1, 2, 3]
    assert model.predict(pd.DataFrame({"c": [np.nan]})).item() == 2


def test_values_at_and_beside_a_threshold_go_where_the_tree_sends_them():
    tree = DecisionTreeRegressor().fit(pd.DataFrame({"x": [0.1, 0.3]}), [0, 1])
    cut = tree.tree_.threshold[0]
    table = pd.DataFrame({"x": [cut, np.nextafter(cut, 1), cut + 1e-8, cut + 1e-7, cut - 1e-7, np.nan]})
    assert_array_equal(as_model(tree).predict(table)[:, 0], tree.predict(table))


@pytest.mark.parametrize("labels", [["bad", "good"], [str(n) for n in range(12)], [False, True]])
def test_classes_keep_the_models_order_and_types(labels):
    estimator = LogisticRegression().fit(NUMBERS, np.resize(labels, len(NUMBERS)))
    model = as_model(estimator)
    assert model.classes == tuple(sorted(labels))
    assert type(model.classes[0]) is type(labels[0])
    assert_array_equal(model.predict(NUMBERS), estimator.predict_proba(NUMBERS))


def test_a_classifier_without_probabilities_gives_scores():
    estimator = LinearSVC().fit(NUMBERS, BINARY)
    model, score = as_model(estimator), estimator.decision_function(NUMBERS)
    assert model.output == "score"
    assert_array_equal(model.predict(NUMBERS), np.column_stack([-score, score]))


class Rule(ClassifierMixin, BaseEstimator):
    classes_ = np.array(["low", "high"])

    def predict(self, table):
        return np.where(table[:, 0] > 0, "high", "low")


def test_a_classifier_without_a_score_for_each_class_gives_labels():
    for estimator in (Rule(), SVC(decision_function_shape="ovo").fit(NUMBERS.to_numpy(), THREE)):
        model = as_model(estimator, inputs=list(NUMBERS))
        assert model.output == "label"
        assert_array_equal(
            model.predict(NUMBERS), estimator.predict(NUMBERS.to_numpy())[:, None] == estimator.classes_
        )


@pytest.mark.parametrize(
    "estimator", [PoissonRegressor(), HistGradientBoostingRegressor(loss="poisson", max_iter=3)]
)
def test_the_margin_of_a_log_link_is_the_logarithm(estimator):
    model = as_model(estimator.fit(NUMBERS, AMOUNT))
    assert_allclose(model.predict(NUMBERS, "margin")[:, 0], np.log(estimator.predict(NUMBERS)))


def test_a_certain_prediction_has_a_finite_margin():
    model = as_model(RandomForestClassifier(3, random_state=0).fit(NUMBERS, BINARY))
    assert model.predict(NUMBERS, "margin").max() == pytest.approx(np.log(999_999))


def test_a_parallel_forest_sums_in_one_order_and_stays_as_it_was():
    forest = RandomForestRegressor(30, random_state=0).fit(NUMBERS, VALUE)
    expected = forest.predict(NUMBERS)
    before, filters = pickle.dumps(forest.set_params(n_jobs=4)), list(warnings.filters)
    model = as_model(forest)
    with workers(3):
        for found in thread_map(model.predict, [NUMBERS] * 9):
            assert_array_equal(found[:, 0], expected)
    assert (pickle.dumps(forest), warnings.filters) == (before, filters)


@pytest.mark.parametrize("named", [True, False])
def test_steps_that_work_in_place_leave_the_table_alone(named):
    table = pd.DataFrame(NUMBERS.to_numpy(copy=True), columns=NUMBERS.columns)
    estimator = make_pipeline(StandardScaler(copy=False), Ridge())
    estimator.fit(table.copy() if named else table.to_numpy(copy=True), VALUE)
    model = as_model(estimator, sample=table)
    assert_array_equal(model.predict(table), model.predict(table))
    model.refit(table, VALUE, None, 0)
    pd.testing.assert_frame_equal(table, NUMBERS)


def test_a_model_without_names_takes_them_from_the_caller_and_never_guesses():
    estimator = Ridge().fit(NUMBERS.to_numpy(), VALUE)
    for model in (as_model(estimator, inputs=list(NUMBERS)), as_model(estimator, sample=NUMBERS)):
        assert_allclose(model.predict(NUMBERS.iloc[:, ::-1])[:, 0], estimator.predict(NUMBERS.to_numpy()))
    with pytest.raises(InputError, match="its 3 input columns"):
        as_model(estimator)
    with pytest.raises(InputError, match="takes 3 inputs, but 2"):
        as_model(estimator, inputs=["a", "b"])


def test_made_up_names_count_only_when_the_table_has_them():
    table = NUMBERS.set_axis(["f0", "f1", "f2"], axis=1)
    estimator = Ridge().fit(table, VALUE)
    shuffled = table[["f2", "f0", "f1"]]
    assert_allclose(as_model(estimator, sample=shuffled).predict(shuffled)[:, 0], estimator.predict(table))
    assert_allclose(
        as_model(estimator, inputs=list(NUMBERS)).predict(NUMBERS)[:, 0], estimator.predict(table)
    )
    with pytest.raises(InputError, match="does not store the names"):
        as_model(estimator)


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"task": "regression"}, "is a classifier"),
        ({"classes": ["a", "b", "c"]}, "2 classes are"),
        ({"classes": ["a", "a"]}, "listed twice"),
        ({"inputs": ["cty"]}, "Did you mean 'city'"),
        ({"inputs": ["city"]}, "also takes 'floor area'"),
    ],
)
def test_a_spec_that_contradicts_the_model_is_refused(declared, message):
    with pytest.raises(InputError, match=message):
        as_model(PIPELINE, **declared)


def test_classes_cannot_be_reordered_by_the_spec():
    assert as_model(PIPELINE, classes=["no", "yes"]).classes == ("no", "yes")
    with pytest.raises(InputError, match="in order: 0, 1"):
        as_model(PIPELINE, classes=[1, 0])


@pytest.mark.parametrize(
    "estimator",
    [
        LinearRegression(),
        RandomForestRegressor(2),
        RandomForestClassifier(2),
        MultiOutputRegressor(Ridge()),
        KNeighborsRegressor(),
    ],
)
def test_several_targets_are_refused(estimator):
    with pytest.raises(InputError, match="one target"):
        as_model(estimator.fit(NUMBERS, np.column_stack([BINARY, THREE]))).predict(NUMBERS)


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        (Ridge(), "not been fitted"),
        (encoded(Ridge()), "not been fitted"),
        (Ridge, "is a class"),
        (StandardScaler().fit(NUMBERS), "cannot predict"),
        (KMeans(2).fit(NUMBERS), "clusters"),
    ],
)
def test_what_is_no_fitted_predictor_is_refused(thing, message):
    with pytest.raises(InputError, match=message):
        as_model(thing)


def test_a_table_that_does_not_fit_names_the_column():
    model = as_model(PIPELINE)
    with pytest.raises(InputError, match="needs the column 'age'"):
        model.predict(MIXED.drop(columns="age"))
    with pytest.raises(InputError, match="numbers in the column 'age'"):
        model.predict(MIXED.assign(age="old"))
    assert model.predict(MIXED.head(0)).shape == (0, 2)
    assert as_model(model) is model
