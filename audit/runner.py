"""Run a plan's checks on a subject, and gather the results."""

import datetime
import logging
from collections.abc import Callable, Iterator
from typing import Any

from audit.about import Record
from audit.cluster import Cluster
from audit.context import Context
from audit.contract import Check
from audit.errors import InputError, NotAssessed
from audit.measurements.performance_records import Performance
from audit.plan import Plan, Step
from audit.provenance import provenance
from audit.registry import known_checks
from audit.results import NOT_ASKED, UNRELIABLE, CheckResult, Finding, Results, verdict_of, worst
from audit.subject import Subject
from audit.waivers import apply_waivers
from audit.words import Words

Progress = Callable[[str], None]
Checks = dict[str, Check[Any, Any]]
Outcome = tuple[CheckResult, Record | None]
log = logging.getLogger("audit")


def prepare_checks(plan: Plan, subject: Subject) -> tuple[Checks, dict[str, CheckResult]]:
    """Let every check refuse bad input before any of them measures. Also gives those that cannot run."""
    if subject.about.templates:
        from audit.render.environment import check_overrides

        check_overrides(subject.about.templates, plan.source.place("style", "templates"))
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


def run_plan(
    plan: Plan, subject: Subject, date: datetime.date, progress: Progress, remote: Cluster | None = None
) -> Results:
    checks, done = prepare_checks(plan, subject)
    steps = {step.check.name: step for step in plan.steps if step.check.name not in done}
    outcomes = _on_cluster(steps, checks, remote) if remote else _here(steps, checks)
    for name, step in steps.items():
        progress(step.check.title)
        done[name] = next(outcomes)[0]
    enforcer, waivers, ignored = plan.enforcer, plan.spec.waivers, []
    if enforcer:
        waivers, ignored = enforcer.policy.waivers, waivers
    done, uses = apply_waivers(done, waivers, ignored, date)
    return Results(
        verdict=verdict_of(done.values()),
        about=subject.about,
        provenance=provenance(plan, subject, date),
        readers=plan.readers,
        policy=enforcer.use() if enforcer else None,
        waivers=uses,
        loosened=plan.loosened(),
        checks={name: done[name] for name in known_checks() if name in done},
        spec=plan.resolved(),
    )


def _reads(step: Step) -> set[str]:
    """The checks whose results a step sees: no others, so that its own cannot depend on the audiences."""
    return {*step.check.needs, "performance"} - {step.check.name} if step.enabled else set()


def _here(steps: dict[str, Step], checks: Checks) -> Iterator[Outcome]:
    outcomes: dict[str, Outcome] = {}
    for name, step in steps.items():
        outcomes[name] = run_step(checks, step, {n: outcomes[n] for n in _reads(step) if n in outcomes})
        yield outcomes[name]


def _on_cluster(steps: dict[str, Step], checks: Checks, remote: Cluster) -> Iterator[Outcome]:
    """Each check is a task that starts when those it reads are done."""
    shared = remote.share(checks)
    tasks: dict[str, Any] = {}
    for name, step in steps.items():
        earlier = {n: tasks[n] for n in _reads(step) if n in tasks}
        tasks[name] = remote.start(run_step, shared, step, earlier)
    for name, task in tasks.items():
        try:
            yield task.result()
        except Exception as error:  # such as a task that killed every worker it was given to
            yield _stopped(steps[name], error), None


def run_step(checks: Checks, step: Step, earlier: dict[str, Outcome]) -> Outcome:
    check = checks[step.check.name]
    if not step.enabled:
        return _without_result(step, "not_run", NOT_ASKED, check.enabled_by), None
    check.context.measured = {name: found for name, (_, found) in earlier.items() if found is not None}
    try:
        result = check.measure()
        return _judged(step, check, result), result
    except Exception as error:  # one check's crash must not take the others' results with it
        return _stopped(step, error), None


def _stopped(step: Step, error: Exception) -> CheckResult:
    if isinstance(error, NotAssessed):
        return _without_result(step, "not_run", error.reason, error.remedy)
    log.debug("The check %s crashed.", step.check.name, exc_info=error)
    reason = f"The check stopped with an error ({type(error).__name__}: {str(error)[:300]})."
    return _without_result(step, "error", reason, "Run the audit with --debug to see where.")


def _judged(step: Step, check: Check[Any, Any], result: Record) -> CheckResult:
    judgement = check.judge(result)
    findings = judgement.findings if step.deciding else [_as_note(f) for f in judgement.findings]
    limits, plain = judgement.limits, judgement.plain
    performance = check.context.result("performance", Performance)
    if check.explains and performance and not performance.beats_baseline:
        limits = [UNRELIABLE, *limits]
        plain = plain and plain.model_copy(update={"limits": [UNRELIABLE, *plain.limits]})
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
