"""The built-in checks, one file each, in the order of the reports."""

from typing import Any

from audit.checks.causal_question import CausalQuestionCheck
from audit.checks.leakage import LeakageCheck
from audit.checks.local_shap import LocalShapCheck
from audit.checks.performance import PerformanceCheck
from audit.checks.permutation import PermutationCheck
from audit.checks.requirements import RequirementsCheck
from audit.checks.split import SplitCheck
from audit.contract import Check

BUILT_IN: tuple[type[Check[Any, Any]], ...] = (
    PerformanceCheck,
    RequirementsCheck,
    SplitCheck,
    PermutationCheck,
    LeakageCheck,
    LocalShapCheck,
    CausalQuestionCheck,
)
