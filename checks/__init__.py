"""The built-in checks, one file each, in the order of the reports."""

from typing import Any

from audit.checks.alternatives import AlternativesCheck
from audit.checks.causal_question import CausalQuestionCheck
from audit.checks.claims import ClaimsCheck
from audit.checks.dependence import DependenceCheck
from audit.checks.drift import DriftCheck
from audit.checks.effect import EffectCheck
from audit.checks.fairness import FairnessCheck
from audit.checks.importance import ImportanceCheck
from audit.checks.leakage import LeakageCheck
from audit.checks.local_shap import LocalShapCheck
from audit.checks.performance import PerformanceCheck
from audit.checks.permutation import PermutationCheck
from audit.checks.priors import PriorsCheck
from audit.checks.requirements import RequirementsCheck
from audit.checks.segments import SegmentsCheck
from audit.checks.split import SplitCheck
from audit.checks.what_if import WhatIfCheck
from audit.contract import Check

BUILT_IN: tuple[type[Check[Any, Any]], ...] = (
    PerformanceCheck,
    RequirementsCheck,
    SplitCheck,
    PermutationCheck,
    LeakageCheck,
    DependenceCheck,
    ImportanceCheck,
    AlternativesCheck,
    PriorsCheck,
    ClaimsCheck,
    SegmentsCheck,
    FairnessCheck,
    DriftCheck,
    LocalShapCheck,
    WhatIfCheck,
    CausalQuestionCheck,
    EffectCheck,
)
