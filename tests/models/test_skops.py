import subprocess
import sys
import zipfile

import numpy as np
import pytest
import sklearn
import skops.io
from numpy.testing import assert_allclose
from sklearn import (
    calibration,
    compose,
    decomposition,
    discriminant_analysis,
    dummy,
    ensemble,
    feature_selection,
    impute,
    linear_model,
    model_selection,
    multiclass,
    naive_bayes,
    neighbors,
    neural_network,
    preprocessing,
    svm,
    tree,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline, make_union

from audit import limits
from audit.errors import InputError
from audit.models import VersionGap, load_model
from tests.models.tables import AMOUNT, BINARY, CODED, MIXED, NUMBERS, THREE, VALUE, encoded

pytestmark = pytest.mark.filterwarnings("ignore")
Logistic, Ridge = linear_model.LogisticRegression, linear_model.Ridge


def columns(*pairs):
    return make_pipeline(compose.make_column_transformer(*pairs), Ridge())


def stack():
    return ensemble.StackingClassifier([("a", Logistic()), ("b", naive_bayes.GaussianNB())], cv=2)


ON_NUMBERS = [
    (linear_model.LinearRegression(), VALUE),
    (linear_model.RidgeCV(), VALUE),
    (linear_model.ElasticNetCV(cv=2, alphas=3), VALUE),
    (linear_model.PoissonRegressor(), AMOUNT),
    (linear_model.TweedieRegressor(power=1.5), AMOUNT),
    (linear_model.HuberRegressor(), VALUE),
    (linear_model.SGDClassifier(loss="log_loss"), BINARY),
    (linear_model.SGDClassifier(), THREE),
    (linear_model.RidgeClassifier(), THREE),
    (linear_model.LogisticRegressionCV(Cs=2, cv=2), BINARY),
    (tree.DecisionTreeClassifier(class_weight={0: 1, 1: 2}), BINARY),
    (ensemble.RandomForestClassifier(2), THREE),
    (ensemble.ExtraTreesRegressor(2), VALUE),
    (ensemble.GradientBoostingClassifier(n_estimators=2), THREE),
    (ensemble.GradientBoostingRegressor(n_estimators=3, loss="huber", n_iter_no_change=1), VALUE),
    (ensemble.HistGradientBoostingRegressor(max_iter=3, early_stopping=True), VALUE),
    (ensemble.AdaBoostClassifier(n_estimators=2), BINARY),
    (ensemble.BaggingRegressor(n_estimators=2, max_features=2), VALUE),
    (
        ensemble.VotingClassifier([("a", Logistic()), ("b", tree.DecisionTreeClassifier())], voting="soft"),
        THREE,
    ),
    (stack(), BINARY),
    (svm.SVC(probability=True), THREE),
    (svm.SVR(), VALUE),
    (neighbors.KNeighborsClassifier(), THREE),
    (neighbors.KNeighborsRegressor(algorithm="ball_tree", p=1), VALUE),
    (neural_network.MLPClassifier((4,), max_iter=3), BINARY),
    (discriminant_analysis.LinearDiscriminantAnalysis(), THREE),
    (dummy.DummyRegressor(), VALUE),
    (multiclass.OneVsRestClassifier(Logistic()), THREE),
    (calibration.CalibratedClassifierCV(svm.LinearSVC(), cv=2), BINARY),
    (
        calibration.CalibratedClassifierCV(
            FrozenEstimator(Logistic().fit(NUMBERS, BINARY)), method="isotonic"
        ),
        BINARY,
    ),
    (model_selection.GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=2), VALUE),
    (
        model_selection.GridSearchCV(Logistic(), {"C": [1]}, scoring="roc_auc", cv=model_selection.KFold(2)),
        BINARY,
    ),
    (model_selection.TunedThresholdClassifierCV(Logistic(), cv=2), BINARY),
    (compose.TransformedTargetRegressor(Ridge(), func=np.log1p, inverse_func=np.expm1), AMOUNT),
    (
        make_pipeline(preprocessing.PolynomialFeatures(), feature_selection.SelectKBest(k=3), Logistic()),
        BINARY,
    ),
    (make_pipeline(make_union(decomposition.PCA(2), preprocessing.KBinsDiscretizer(3)), Ridge()), VALUE),
    (make_pipeline(impute.KNNImputer(), preprocessing.PowerTransformer(), Ridge()), VALUE),
]
ORDINARY = [
    *((estimator, NUMBERS, target) for estimator, target in ON_NUMBERS),
    (encoded(Logistic()), MIXED, np.array(["no", "yes"])[BINARY]),
    (ensemble.HistGradientBoostingClassifier(max_iter=3), CODED, BINARY),
    (
        columns(
            (preprocessing.TargetEncoder(), ["city"]), (impute.SimpleImputer(add_indicator=True), ["age"])
        ),
        MIXED,
        VALUE,
    ),
    (
        columns((preprocessing.OrdinalEncoder(), compose.make_column_selector(dtype_include=np.integer))),
        MIXED,
        VALUE,
    ),
    (columns((preprocessing.OneHotEncoder(), np.array(["city", "zone"], dtype=object))), MIXED, VALUE),
    (columns((TfidfVectorizer(), "city")), MIXED.fillna({"city": "far away"}), VALUE),
]


@pytest.fixture
def saved(tmp_path):
    def save(estimator):
        skops.io.dump(estimator, tmp_path / "model.skops")
        return tmp_path / "model.skops"

    return save


@pytest.mark.parametrize(("estimator", "table", "target"), ORDINARY, ids=lambda value: type(value).__name__)
def test_ordinary_models_load_without_trust_and_predict_the_same(saved, estimator, table, target):
    model = load_model(saved(estimator.fit(table, target)))
    method = next(
        name for name in ("predict_proba", "decision_function", "predict") if hasattr(estimator, name)
    )
    expected = getattr(estimator, method)(table).reshape(len(table), -1)
    assert_allclose(model.predict(table), expected, rtol=1e-12)
    assert model.version_gap is None
    assert model.description != "a statistical model"


def with_function(function):
    estimator = make_pipeline(preprocessing.FunctionTransformer(), Ridge()).fit(NUMBERS, VALUE)
    return estimator.set_params(functiontransformer__func=function)


def changed(estimator, **values):
    vars(estimator).update(values)
    return estimator


@pytest.mark.parametrize(
    ("build", "named"),
    [
        (lambda: with_function(np.load), "numpy.load"),
        (lambda: with_function(with_function), "with_function"),
        (lambda: with_function(Ridge), "Ridge"),
        (lambda: with_function(Ridge().set_params), "Ridge"),
        (lambda: make_pipeline(TfidfVectorizer(input="filename"), Ridge()), "file names"),
        (lambda: changed(stack().fit(NUMBERS, BINARY), stack_method_=["fit", "fit"]), "does not predict"),
        (lambda: changed(Ridge().fit(NUMBERS, VALUE), predict=np.exp), "replacement for the method predict"),
        (lambda: model_selection.GridSearchCV(encoded(Ridge()), {"memory": ["cache"]}), "a search over"),
    ],
)
def test_what_could_run_code_or_open_files_needs_trust(saved, build, named):
    with pytest.raises(InputError, match=f"{named}.*--trust-code"):
        load_model(saved(build()))


def halved(table):
    return table / 2


def test_trust_admits_the_owners_function(saved):
    estimator = with_function(halved)
    assert_allclose(
        load_model(saved(estimator), trust_code=True).predict(NUMBERS)[:, 0], estimator.predict(NUMBERS)
    )


def test_a_pipelines_cache_is_turned_off(saved, tmp_path):
    estimator = encoded(Ridge()).fit(MIXED, VALUE).set_params(memory=str(tmp_path / "cache"))
    assert load_model(saved(estimator)).native.memory is None


@pytest.mark.parametrize(
    ("field", "value"),
    [("left_child", 10**6), ("right_child", -1), ("left_child", 0), ("feature", 3), ("feature", -2)],
)
@pytest.mark.parametrize("kind", [ensemble.RandomForestRegressor, ensemble.GradientBoostingRegressor])
def test_a_tree_with_a_wrong_index_is_refused(saved, kind, field, value):
    estimator = kind(n_estimators=2, max_depth=2).fit(NUMBERS, VALUE)
    np.ravel(estimator.estimators_)[1].tree_.__getstate__()["nodes"][field][0] = value
    with pytest.raises(InputError, match="a tree"):
        load_model(saved(estimator))


@pytest.mark.parametrize(
    ("field", "value"), [("left", 999), ("right", 0), ("feature_idx", 5), ("bitset_idx", 99)]
)
def test_histogram_boosting_with_a_wrong_index_is_refused(saved, field, value):
    estimator = ensemble.HistGradientBoostingRegressor(max_iter=1).fit(CODED, VALUE)
    nodes = estimator._predictors[0][0].nodes
    nodes[field][np.flatnonzero(nodes["is_categorical"])[0]] = value
    with pytest.raises(InputError, match=r"a tree|a split"):
        load_model(saved(estimator))


@pytest.mark.parametrize(
    ("estimator", "attribute", "damage"),
    [
        (svm.SVC(), "_dual_coef_", lambda values: values[:, :2]),
        (svm.SVC(), "_n_support", lambda values: values * 9),
        (neighbors.KNeighborsClassifier(), "_y", lambda values: values + 9),
        (
            ensemble.GradientBoostingClassifier(n_estimators=1),
            "estimators_",
            lambda values: np.tile(values, 2),
        ),
    ],
)
def test_arrays_that_do_not_fit_each_other_are_refused(saved, estimator, attribute, damage):
    estimator.fit(NUMBERS, THREE)
    setattr(estimator, attribute, damage(getattr(estimator, attribute)))
    with pytest.raises(InputError, match="do not fit"):
        load_model(saved(estimator))


def test_a_neighbour_trees_indices_are_never_taken_from_the_file(saved):
    estimator = neighbors.KNeighborsRegressor(algorithm="kd_tree").fit(NUMBERS, VALUE)
    expected = estimator.predict(NUMBERS)
    estimator._tree.get_arrays()[1][:] = 0
    assert_allclose(load_model(saved(estimator)).predict(NUMBERS)[:, 0], expected)


def test_another_version_of_scikit_learn_is_reported(saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sklearn.base.__version__", "1.2.3")
        path = saved(Ridge().fit(NUMBERS, VALUE))
    assert load_model(path).version_gap == VersionGap("scikit-learn", "1.2.3", sklearn.__version__)


def test_the_size_limit_counts_unpacked_bytes(saved, monkeypatch):
    path = saved(Ridge().fit(NUMBERS, VALUE))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2_000_000))
    monkeypatch.setattr(limits, "MODEL_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        load_model(path)


def test_importing_skops_leaves_dask_alone_and_the_bridge_to_it_usable():
    pytest.importorskip("dask.array")
    script = """
import sys
from audit.models.skops_file import _skops
_skops()
assert "dask.array" not in sys.modules
import sklearn.externals.array_api_compat.dask.array
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
