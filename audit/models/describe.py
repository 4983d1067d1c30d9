"""Say what kind of model an estimator is, in words for a reader."""

from typing import Any

from audit.models.anatomy import is_a, members, stand_in, steps

BOOSTED_TREES = "gradient-boosted trees"

# The first match wins, so special cases come before the classes that they inherit from.
_FAMILIES = (
    (
        ("XGBRFClassifier", "XGBRFRegressor", "RandomForestClassifier", "RandomForestRegressor"),
        "a random forest",
    ),
    (("BaseForest",), "a forest of randomized trees"),
    (
        ("BaseGradientBoosting", "BaseHistGradientBoosting", "XGBModel", "LGBMModel", "CatBoost"),
        BOOSTED_TREES,
    ),
    (("BaseDecisionTree",), "a decision tree"),
    (("BaseWeightBoosting",), "a boosted ensemble"),
    (("BaseBagging",), "an average of models fitted on resampled rows"),
    (("_BaseVoting",), "a vote of several models"),
    (("_BaseStacking",), "a stack of several models"),
    (("LogisticRegression",), "a logistic regression"),
    (("BaseLibSVM", "LinearSVC", "LinearSVR"), "a support vector machine"),
    (("LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis"), "a discriminant analysis"),
    (("_GeneralizedLinearRegressor",), "a generalized linear model"),
    (("LinearClassifierMixin",), "a linear classifier"),
    (("LinearModel", "BaseSGDRegressor", "_PLS"), "a linear regression"),
    (("BaseMultilayerPerceptron",), "a neural network"),
    (("NeighborsBase",), "a nearest-neighbours model"),
    (("_BaseNB",), "a naive Bayes classifier"),
    (("GaussianProcessClassifier", "GaussianProcessRegressor"), "a Gaussian process"),
    (("KernelRidge",), "a kernel regression"),
    (("DummyClassifier", "DummyRegressor"), "a baseline that ignores its inputs"),
)
_WRAPPERS = {
    "BaseSearchCV": "tuned by a parameter search",
    "CalibratedClassifierCV": "with calibrated probabilities",
    "TransformedTargetRegressor": "fitted to a transformed target",
    "BaseThresholdClassifier": "with a decision threshold of its own",
    "OneVsRestClassifier": "fitted class by class",
    "OneVsOneClassifier": "fitted for each pair of classes",
}


def describe(estimator: Any) -> str:
    remarks: list[str] = []
    piped = False
    while True:
        remark = [words for name, words in _WRAPPERS.items() if is_a(estimator, name)]
        remarks = remark + remarks
        if is_a(estimator, "Pipeline"):
            piped = piped or len(steps(estimator)) > 1
            estimator = estimator.steps[-1][1]
        elif remark or stand_in(estimator) is not None:
            estimator = members(estimator)[0]
        else:
            return ", ".join([_family(estimator) + (" in a pipeline" if piped else ""), *remarks])


def _family(estimator: Any) -> str:
    if is_a(estimator, "XGBModel") and estimator.booster == "gblinear":
        return "a boosted linear model"
    if is_a(estimator, "LGBMModel") and estimator.boosting_type == "rf":
        return "a random forest"
    return next((words for names, words in _FAMILIES if is_a(estimator, *names)), "a statistical model")
