import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from audit.errors import NotAssessed
from audit.models import as_model
from tests.models.tables import AMOUNT, BINARY, MIXED, NUMBERS, THREE, VALUE, WEIGHTS, encoded


def test_a_refit_equals_a_fit_by_hand_with_the_same_weights_and_labels():
    labels = np.array(["c", "a", "b"])[THREE]
    estimator = encoded(LogisticRegression(C=0.3)).fit(MIXED, labels)
    before, model = pickle.dumps(estimator), as_model(estimator)
    refitted = model.refit(MIXED[:99], np.array([2.0, 0, 1])[THREE[:99]], WEIGHTS[:99], 0)
    by_hand = encoded(LogisticRegression(C=0.3))
    by_hand.fit(MIXED[:99], labels[:99], logisticregression__sample_weight=WEIGHTS[:99])
    assert refitted.classes == model.classes == ("a", "b", "c")
    assert_allclose(refitted.predict(MIXED), by_hand.predict_proba(MIXED))
    assert pickle.dumps(estimator) == before


def test_weights_reach_the_estimator_inside_wrappers_and_a_search_keeps_its_choice():
    search = GridSearchCV(encoded(Ridge()), {"ridge__alpha": [3, 1e6]}, cv=2)
    estimator = TransformedTargetRegressor(search, func=np.log, inverse_func=np.exp).fit(MIXED, AMOUNT)
    by_hand = encoded(Ridge(3)).fit(MIXED, np.log(AMOUNT), ridge__sample_weight=WEIGHTS)
    assert_allclose(
        as_model(estimator).refit(MIXED, AMOUNT, WEIGHTS, 0).predict(MIXED)[:, 0],
        np.exp(by_hand.predict(MIXED)),
    )


def test_weights_reach_both_a_calibrator_and_its_pipeline():
    estimator = CalibratedClassifierCV(encoded(LogisticRegression()), cv=2).fit(MIXED, BINARY)
    found = as_model(estimator).refit(MIXED, BINARY, WEIGHTS, 0).predict(MIXED)
    with pytest.warns(UserWarning, match="sample_weight"):
        estimator.fit(MIXED, BINARY, sample_weight=WEIGHTS, logisticregression__sample_weight=WEIGHTS)
    assert_allclose(found, estimator.predict_proba(MIXED))


@pytest.mark.parametrize("last", [RandomForestRegressor(3), LassoCV(cv=KFold(2, shuffle=True))])
def test_the_seed_decides_what_the_recipe_left_to_chance(last):
    model = as_model(encoded(last).fit(MIXED, VALUE))
    first, again, other = (
        model.refit(MIXED, VALUE + WEIGHTS, None, seed).predict(MIXED) for seed in (2**40, 2**40, 2)
    )
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_refit_writes_no_cache(tmp_path):
    estimator = encoded(Ridge()).fit(MIXED, VALUE).set_params(memory=str(tmp_path))
    as_model(estimator).refit(MIXED, VALUE, None, 0)
    assert not list(tmp_path.iterdir())


FROZEN = FrozenEstimator(LogisticRegression().fit(NUMBERS, BINARY))


@pytest.mark.parametrize(
    ("estimator", "target", "weights", "reason"),
    [
        (KNeighborsClassifier(), BINARY, WEIGHTS, "cannot take row weights"),
        (CalibratedClassifierCV(FROZEN), BINARY, None, "fitted beforehand"),
        (make_pipeline(FROZEN), BINARY, None, "fitted beforehand"),
        (CalibratedClassifierCV(cv=list(KFold(2).split(NUMBERS))), BINARY, None, "folds name rows"),
        (LogisticRegression(), BINARY * 0, None, "lack one of the model's classes"),
        (LogisticRegression(), BINARY, WEIGHTS * np.nan, "failed on these rows"),
    ],
)
def test_a_recipe_that_cannot_be_honoured_is_not_assessed(estimator, target, weights, reason):
    with pytest.raises(NotAssessed, match=reason):
        as_model(estimator.fit(NUMBERS, BINARY)).refit(NUMBERS, target, weights, 0)


def test_a_function_has_no_recipe():
    with pytest.raises(NotAssessed, match="recipe"):
        as_model(lambda rows: rows.age, sample=NUMBERS).refit(NUMBERS, VALUE, None, 0)
