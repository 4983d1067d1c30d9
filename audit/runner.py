"""Run a plan's checks on a subject, and gather the results."""

import datetime
import logging
from collections.abc import Callable
from typing import Any

from audit.checks.performance import Performance
from audit.context import Context
from audit.contract import Check
from audit.errors import InputError, NotAssessed
from audit.plan import Plan, Step
from audit.provenance import provenance
from audit.registry import known_checks
from audit.results import NOT_ASKED, UNRELIABLE, CheckResult, Finding, PolicyUse, Results, verdict_of, worst
from audit.subject import Subject
from audit.waivers import apply_waivers
from audit.words import Words

Progress = Callable[[str], None]
log = logging.getLogger("audit")


def prepare_checks(plan: Plan, subject: Subject) -> tuple[dict[str, Check[Any, Any]], dict[str, CheckResult]]:
    """Let every check refuse bad input before any of them measures. Also gives those that cannot run."""
    context = Context(plan.spec, plan.source, subject, Words(subject.about), plan.enforcer)
    checks = {step.check.name: step.check(step.options, context) for step in plan.steps}
    stopped: dict[str, CheckResult] = {}
    for step in (step for step in plan.steps if step.enabled):
        try:
            checks[step.check.name].prepare()
        except InputError:
            raise
        except Exception as error:
            stopped[step.check.name] = _stopped(step, error)
    return checks, stopped


def run_plan(plan: Plan, subject: Subject, date: datetime.date, progress: Progress) -> Results:
    checks, done = prepare_checks(plan, subject)
    for step in plan.steps:
        progress(step.check.title)
        if step.check.name not in done:
            done[step.check.name] = run_step(step, checks[step.check.name])
    policy, waivers, ignored = None, plan.spec.waivers, []
    if enforcer := plan.enforcer:
        content = enforcer.policy.model_dump(mode="json", exclude_defaults=True)
        policy = PolicyUse(
            name=enforcer.name, sha256=enforcer.sha256, content=content, overruled=enforcer.overruled
        )
        waivers, ignored = enforcer.policy.waivers, waivers
    done, uses = apply_waivers(done, waivers, ignored, date)
    return Results(
        verdict=verdict_of(done.values()),
        about=subject.about,
        provenance=provenance(plan, subject, date),
        readers=plan.readers,
        policy=policy,
        waivers=uses,
        loosened=plan.loosened(),
        checks={name: done[name] for name in known_checks() if name in done},
        spec=plan.resolved(),
    )


def run_step(step: Step, check: Check[Any, Any]) -> CheckResult:
    if not step.enabled:
        return _without_result(step, "not_run", NOT_ASKED, check.enabled_by)
    try:
        return _measure_and_judge(step, check)
    except Exception as error:  # one check's crash must not take the others' results with it
        return _stopped(step, error)


def _stopped(step: Step, error: Exception) -> CheckResult:
    if isinstance(error, NotAssessed):
        return _without_result(step, "not_run", error.reason, error.remedy)
    log.debug("The check %s crashed.", step.check.name, exc_info=error)
    reason = f"The check stopped with an error ({type(error).__name__}: {str(error)[:300]})."
    return _without_result(step, "error", reason, "Run the audit with --debug to see where.")


def _measure_and_judge(step: Step, check: Check[Any, Any]) -> CheckResult:
    result = check.measure()
    judgement = check.judge(result)
    findings = judgement.findings if step.deciding else [_as_note(f) for f in judgement.findings]
    limits, plain = judgement.limits, judgement.plain
    performance = check.context.result("performance", Performance)
    if check.explains and performance and not performance.beats_baseline:
        limits = [UNRELIABLE, *limits]
        plain = plain and plain.model_copy(update={"limits": [UNRELIABLE, *plain.limits]})
    check.context.measured[check.name] = result
    return CheckResult(
        **_heading(step),
        status=worst(finding.severity for finding in findings),
        headline=judgement.headline,
        findings=findings,
        reference=judgement.reference,
        limits=limits,
        plain=plain,
        exhibits=judgement.exhibits,
        not_assessed=judgement.not_assessed,
        result=result.model_dump(mode="json", by_alias=True),
    )


def _as_note(finding: Finding) -> Finding:
    """An audience never changes the verdict, but what its check found is not buried."""
    if finding.severity == "note":
        return finding
    return finding.model_copy(update={"severity": "note", "prominent": True})


def _heading(step: Step) -> dict[str, Any]:
    check = step.check
    return {
        "title": check.title,
        "question": check.question,
        "deciding": step.deciding,
        "configured": step.configured,
    }


def _without_result(step: Step, status: Any, reason: str, remedy: str | None) -> CheckResult:
    return CheckResult(**_heading(step), status=status, reason=reason, remedy=remedy)
