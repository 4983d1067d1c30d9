"""The built-in checks, one file each, in the order of the reports."""

from typing import Any

from audit.checks.local_shap import LocalShapCheck
from audit.checks.performance import PerformanceCheck
from audit.checks.permutation import PermutationCheck
from audit.contract import Check

BUILT_IN: tuple[type[Check[Any, Any]], ...] = (
    PerformanceCheck,
    PermutationCheck,
    LocalShapCheck,
)
