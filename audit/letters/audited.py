"""Take up a finished audit's model, background and wording again."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from audit.checks.local_shap import LocalShapCheck
from audit.context import Context
from audit.errors import InputError
from audit.letters.work import Explaining
from audit.measurements.backgrounds import Backgrounds
from audit.measurements.reason_records import Explanations, Method
from audit.measurements.reasons import Explainer
from audit.measurements.what_if_records import Options as WhatIfOptions
from audit.measurements.what_ifs import what_ifs
from audit.plan import Plan
from audit.results import Reader, Results
from audit.subject import Rows, load_subject
from audit.words import Words

SAME = 1e-5  # of the largest estimate: boosters compute in single precision


@dataclass(frozen=True)
class Audited:
    backgrounds: Backgrounds
    explaining: Explaining
    portable: bool
    """Whether the model can be sent to another process."""


def letter_reader(results: Results, folder: Path) -> Reader:
    """The audit's first audience that gets letters; without one, the built-in customer."""
    explained = results.checks.get("local_shap")
    if explained is None:
        remedy = "Add the audience customer to the spec, and audit again."
        raise InputError(str(folder), "This audit explained no case, so it has no background.", remedy)
    if not explained.ran:
        raise InputError(
            str(folder), f"This audit can give no letter. {explained.reason}", explained.remedy or ""
        )
    checks = [name for name in ("performance", "local_shap", "what_if") if name in results.checks]
    readers = (reader for reader in results.readers if reader.like == "customer")
    return next(readers, Reader(name="customer", like="customer", checks=checks))


def take_up(results: Results, plan: Plan, reader: Reader, trust_code: bool) -> Audited:
    subject = load_subject(plan, {}, trust_code)
    context = Context(plan.spec, plan.source, subject, Words(results.about))
    options = {step.check.name: step.options for step in plan.steps}
    check = LocalShapCheck(options["local_shap"], context)  # type: ignore[arg-type]
    check.prepare()
    saved = Explanations.model_validate(results.checks["local_shap"].result)
    _require_same_estimates(check, saved)
    what_if = options.get("what_if") if "what_if" in reader.checks and results.checks["what_if"].ran else None
    assert what_if is None or isinstance(what_if, WhatIfOptions)
    if what_if:
        # This leaves in the context's memo all that it learns from the tables.
        what_ifs(context, check.cases.frame.head(1), what_if)
    method = Method(**{key: getattr(saved, key) for key in Method.model_fields})
    explainer = Explainer.of(context, method, check.other)
    explaining = Explaining(replace(explainer, context=_without_tables(context)), what_if)
    return Audited(check.backgrounds, explaining, not plan.spec.model.import_ and _can_pickle(explaining))


def _require_same_estimates(check: LocalShapCheck, saved: Explanations) -> None:
    """An imported model has no hash, and another version of its library can change any model."""
    subject, backgrounds = check.subject, check.backgrounds
    first = backgrounds.comparison(backgrounds.keys(check.cases.frame.head(1))[0]).rows
    own, peers = (subject.require_model().predict(r.frame)[:, subject.positive] for r in (check.cases, first))
    now = np.append(own, np.average(peers, weights=first.weights))
    then = np.array([*(case.prediction for case in saved.cases), saved.cases[0].base_value])
    if now.shape != then.shape or np.abs(now - then).max() > SAME * np.abs(then).max():
        remedy = "Restore the audited model and the library versions in results.json, or audit again."
        raise InputError(
            check.context.source.place("model"), "It no longer gives the audited estimates.", remedy
        )


def _without_tables(context: Context) -> Context:
    subject = replace(context.subject, tables={}, predictions=context.subject.predictions[:0].copy())
    memo = {key: value for key, value in context.memo.items() if not isinstance(value, Rows)}
    return replace(context, subject=subject, memo=memo)


def _can_pickle(work: object) -> bool:
    try:
        pickle.dumps(work)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True
