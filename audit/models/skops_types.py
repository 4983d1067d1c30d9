"""The types that a skops file may hold without `--trust-code`.

A type is listed when it runs no code from the file, opens nothing, and gives compiled code no index
that `skops_guards` leaves unchecked. Each is tied to the way in which skops rebuilds it, since a name
that is harmless as a value may not be as something to call.
"""

import numpy as np

# By scikit-learn's subpackage, because the private modules within one move between versions.
_SCIKIT_LEARN = {
    "_loss": """AbsoluteError ExponentialLoss HalfBinomialLoss HalfGammaLoss HalfMultinomialLoss
        HalfPoissonLoss HalfSquaredError HalfTweedieLoss HalfTweedieLossIdentity HuberLoss PinballLoss
        HalfLogitLink IdentityLink Interval LogitLink LogLink MultinomialLogit""",
    "calibration": "CalibratedClassifierCV _CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "compose": "ColumnTransformer TransformedTargetRegressor make_column_selector _RemainderColsList",
    "cross_decomposition": "PLSRegression",
    "decomposition": "PCA TruncatedSVD",
    "discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "dummy": "DummyClassifier DummyRegressor",
    "ensemble": """AdaBoostClassifier AdaBoostRegressor BaggingClassifier BaggingRegressor
        ExtraTreesClassifier ExtraTreesRegressor GradientBoostingClassifier GradientBoostingRegressor
        HistGradientBoostingClassifier HistGradientBoostingRegressor RandomForestClassifier
        RandomForestRegressor StackingClassifier StackingRegressor VotingClassifier VotingRegressor
        TreePredictor _BinMapper""",
    "feature_extraction": "CountVectorizer TfidfTransformer TfidfVectorizer",
    "feature_selection": "RFE RFECV SelectFromModel SelectKBest SelectPercentile VarianceThreshold",
    "frozen": "FrozenEstimator",
    "impute": "IterativeImputer KNNImputer MissingIndicator SimpleImputer",
    "isotonic": "IsotonicRegression",
    "kernel_approximation": "Nystroem RBFSampler",
    "kernel_ridge": "KernelRidge",
    "linear_model": """ARDRegression BayesianRidge ElasticNet ElasticNetCV GammaRegressor HuberRegressor
        Lars Lasso LassoCV LassoLars LinearRegression LogisticRegression LogisticRegressionCV Perceptron
        PoissonRegressor QuantileRegressor RANSACRegressor Ridge RidgeCV RidgeClassifier RidgeClassifierCV
        SGDClassifier SGDRegressor TheilSenRegressor TweedieRegressor""",
    "metrics": """_CurveScorer _MultimetricScorer _PassthroughScorer _Scorer ChebyshevDistance64
        EuclideanDistance64 ManhattanDistance64""",
    "model_selection": """FixedThresholdClassifier GridSearchCV GroupKFold KFold RandomizedSearchCV
        RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedKFold StratifiedShuffleSplit
        TimeSeriesSplit TunedThresholdClassifierCV""",
    "multiclass": "OneVsOneClassifier OneVsRestClassifier",
    "multioutput": "MultiOutputClassifier MultiOutputRegressor",
    "naive_bayes": "BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB",
    "neighbors": "BallTree KDTree KNeighborsClassifier KNeighborsRegressor",
    "neural_network": "AdamOptimizer MLPClassifier MLPRegressor SGDOptimizer",
    "pipeline": "FeatureUnion Pipeline",
    "preprocessing": """Binarizer FunctionTransformer KBinsDiscretizer LabelBinarizer LabelEncoder
        MaxAbsScaler MinMaxScaler Normalizer OneHotEncoder OrdinalEncoder PolynomialFeatures
        PowerTransformer QuantileTransformer RobustScaler StandardScaler TargetEncoder""",
    "svm": "LinearSVC LinearSVR NuSVC NuSVR SVC SVR",
    "tree": "DecisionTreeClassifier DecisionTreeRegressor ExtraTreeClassifier ExtraTreeRegressor",
    "utils": "MetadataRequest MethodMetadataRequest",
}
_SCIKIT_LEARN_FUNCTIONS = {
    "feature_selection": """chi2 f_classif f_regression mutual_info_classif mutual_info_regression
        r_regression""",
    "metrics": """accuracy_score average_precision_score balanced_accuracy_score brier_score_loss f1_score
        fbeta_score log_loss matthews_corrcoef mean_absolute_error mean_absolute_percentage_error
        mean_squared_error median_absolute_error precision_score r2_score recall_score roc_auc_score
        root_mean_squared_error""",
    "utils": "check_array",
}
_FUNCTIONS = {
    "numpy": """absolute arcsinh cbrt clip cos exp exp2 expm1 log log10 log1p log2 nan_to_num negative
        reciprocal sign sin sinh sqrt square tanh""",
    "scipy": "expit logit",
}
_SCALARS = {f"numpy.{kind.__name__}" for kind in np.sctypeDict.values()}
_BUILTINS = {f"builtins.{name}" for name in ("bool", "float", "int", "object", "str")}
_SPARSE = {f"scipy.sparse._{form}.{form}_{kind}" for form in ("csr", "csc") for kind in ("matrix", "array")}
_BY_LOADER = {
    "DTypeNode": {"numpy.dtype"},
    "DefaultDictNode": {"collections.defaultdict"},
    "DictNode": {"builtins.dict", "collections.OrderedDict", "sklearn.utils._bunch.Bunch"},
    "JsonNode": {"builtins.str"},
    "ListNode": {"builtins.list"},
    "MaskedArrayNode": {"numpy.ma.MaskedArray", "numpy.ma.core.MaskedArray"},
    "NdArrayNode": {"numpy.ndarray", *_SCALARS},
    "PartialNode": {"functools.partial"},
    "RandomGeneratorNode": {"numpy.random.Generator", "numpy.random._generator.Generator"},
    "RandomStateNode": {"numpy.random.RandomState", "numpy.random.mtrand.RandomState"},
    "SetNode": {"builtins.set"},
    "SliceNode": {"builtins.slice"},
    "SparseMatrixNode": _SPARSE,
    "TreeNode": {"sklearn.tree._tree.Tree"},
    "TupleNode": {"builtins.tuple", "sklearn.impute._iterative._ImputerTriplet"},
    "TypeNode": {*_BUILTINS, *_SCALARS, "numpy.number", "numpy.integer", "numpy.floating"},
}
_LOSSES = """CyAbsoluteError CyExponentialLoss CyHalfBinomialLoss CyHalfGammaLoss CyHalfMultinomialLoss
    CyHalfPoissonLoss CyHalfSquaredError CyHalfTweedieLoss CyHalfTweedieLossIdentity CyHuberLoss CyPinballLoss
    EpsilonInsensitive Hinge ModifiedHuber SquaredEpsilonInsensitive SquaredHinge"""


def is_reviewed(loader: str, module: str, name: str) -> bool:
    top, _, rest = module.partition(".")
    part = rest.partition(".")[0] if top == "sklearn" and "test" not in rest else ""
    if loader == "ObjectNode":
        return name in _SCIKIT_LEARN.get(part, "").split()
    if loader == "FunctionNode":
        own = module in ("numpy", "numpy._core._multiarray_umath", "scipy.special", "scipy.special._ufuncs")
        return name in (_FUNCTIONS[top] if own else _SCIKIT_LEARN_FUNCTIONS.get(part, "")).split()
    if loader == "LossNode":
        return (
            module in ("_loss", "sklearn._loss._loss", "sklearn.linear_model._sgd_fast")
            and name in _LOSSES.split()
        )
    return f"{module}.{name}" in _BY_LOADER.get(loader, ())
