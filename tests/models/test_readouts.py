import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from audit.models import as_model
from audit.models.links import Refused
from audit.models.readouts import impurity, standardized_coefficients
from tests.helpers import fitted, table

ROWS = table()
INPUTS = ROWS.drop(columns="y")


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestRegressor(5, random_state=0),
        xgboost.XGBRegressor(n_estimators=5, importance_type="total_gain"),
        lightgbm.LGBMRegressor(n_estimators=5, importance_type="gain", verbose=-1),
    ],
)
def test_impurity_is_the_librarys_own_with_one_hot_columns_summed(estimator):
    pipeline = fitted(ROWS, estimator)
    own = pipeline[-1].feature_importances_ / pipeline[-1].feature_importances_.sum()
    assert impurity(as_model(pipeline), INPUTS) == pytest.approx([*own[:3], own[3:].sum()], abs=1e-6)


def test_histogram_boosting_is_credited_in_the_tables_own_order():
    inputs = INPUTS.astype({"colour": "category"})
    model = HistGradientBoostingRegressor(max_iter=3).fit(inputs, inputs.colour == "red")
    assert impurity(as_model(model), inputs) == pytest.approx([0, 0, 0, 1], abs=1e-6)


def test_splits_on_levels_that_the_rows_lack_are_not_credited_to_another_column():
    pipeline = fitted(ROWS, RandomForestRegressor(5, random_state=0))
    with pytest.raises(Refused, match="levels"):
        impurity(as_model(pipeline), INPUTS[INPUTS.colour == "red"])


def test_a_coefficient_is_standardized_by_the_weighted_spread_of_its_term():
    pipeline, weights = fitted(ROWS), np.arange(len(ROWS)) % 3
    repeated, slopes = INPUTS.loc[INPUTS.index.repeat(weights)], pipeline[-1].coef_
    colours = repeated.colour.map(dict(zip(["blue", "green", "red"], slopes[3:], strict=True)))
    wanted = [*(abs(slopes[:3]) * repeated[["a", "b", "noise"]].std(ddof=0)), colours.std(ddof=0)]
    assert standardized_coefficients(as_model(pipeline), INPUTS, weights) == pytest.approx(wanted)


def test_a_step_that_mixes_columns_leaves_no_coefficient_of_an_input():
    numbers = INPUTS[["a", "b"]]
    model = as_model(make_pipeline(PCA(), LinearRegression()).fit(numbers, ROWS.y))
    with pytest.raises(Refused, match="PCA"):
        standardized_coefficients(model, numbers, np.ones(len(numbers)))
