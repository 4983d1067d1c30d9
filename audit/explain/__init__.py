"""The numerical methods: plain functions of a model and tables."""

from audit.explain.dependence import Dependence, partial_dependence
from audit.explain.permutation import Importance, permutation_importance
from audit.explain.shapley import ShapleyValues, shap_values

__all__ = [
    "Dependence",
    "Importance",
    "ShapleyValues",
    "partial_dependence",
    "permutation_importance",
    "shap_values",
]
