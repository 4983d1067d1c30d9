"""Judge a statement of how well the model predicts."""

from audit.checks import performance
from audit.checks.claims import Ruling, Verdict
from audit.checks.leakage import LeakageCheck
from audit.checks.split import SplitCheck
from audit.context import Context, once
from audit.errors import NotAssessed
from audit.language.claims_forms import Claim
from audit.measurements.performance_records import Metric, Performance
from audit.metric_names import METRICS
from audit.results import UNSTATED

ROUNDING = 0.02  # a round figure may flatter by this share of itself; twice that after "about"
WIDEST = 0.1  # a figure with no bound needs an interval within this share of it
ROUND_ONLY = "It holds only as a round figure: it lies just outside the measured one's likely range."
BOUNDS = {"at_least": "at least ", "at_most": "at most ", "about": "about ", "equal": ""}


def meaning(context: Context, claim: Claim) -> str:
    words, named, value = context.words, METRICS[str(claim.metric)], claim.value or 0
    figure = words.number(100 * value, 6) + "%" if named.form == "share" else words.number(value, 6)
    figure = words.with_unit(figure) if named.form == "amount" else figure
    return f"{named.label} is {BOUNDS[str(claim.bound)]}{figure}."


def rule(context: Context, claim: Claim) -> Ruling:
    words, result = context.words, context.result("performance", Performance)
    if result is None:
        raise NotAssessed("How well the model predicts could not be measured.", "See that check.")
    tested = f"On {words.cases(result.rows)} set aside for testing"
    if claim.kind == "baseline":
        verdict: Verdict = "supported" if result.beats_baseline else "unsupported"
        shown = "predicted" if result.beats_baseline else "was not shown to predict"
        evidence = wording = f"{tested}, the model {shown} better than a constant."
    else:
        if (found := next((x for x in result.metrics if x.name == claim.metric), None)) is None:
            remedy = f"It has: {', '.join(metric.name for metric in result.metrics)}."
            if context.subject.about.task == "binary" and METRICS[str(claim.metric)].form == "share":
                remedy = "It depends on a cut-off: state one under model.decision."
            raise NotAssessed(f"{METRICS[str(claim.metric)].label} is not measured for this model.", remedy)
        verdict, wording = _verdict(claim, found), f"{tested}, {_figure(context, found)}."
        evidence = {
            "supported": "The measured figure and its likely range bear it out.",
            "unsupported": "The measured figure's likely range neither confirms it nor rules it out.",
            "contradicted": "The stated figure lies outside the measured one's likely range.",
        }[verdict]
        inside = found.low <= (claim.value or 0) <= found.high
        if verdict == "supported" and claim.bound in ("about", "equal") and not inside:
            evidence = ROUND_ONLY
    if verdict == "supported" and (doubt := _doubt(context, result.rows)):
        return Ruling(verdict="unsupported", evidence=doubt, wording=f"{wording} It may do worse in use.")
    if context.subject.train is None:
        evidence += " With no training table, it is unverified that the model never saw these rows."
    return Ruling(verdict=verdict, evidence=evidence, wording=wording)


def _figure(context: Context, found: Metric) -> str:
    def shown(value: float, unit: bool = True) -> str:
        return context.words.metric(found.name, value, [found.low, found.high], unit)

    about, named = context.subject.about, METRICS[found.name]
    label = named.label if found.name in ("r2", "brier") else named.label[0].lower() + named.label[1:]
    if about.task == "binary" and named.form == "share" and "accuracy" not in found.name:
        label += f" for {context.words.outcome()}"
    ends = shown(found.low, False), shown(found.high, False)
    likely = context.words.span(*ends) if named.form == "amount" else " to ".join(ends)
    text = f"the model's {label} was {shown(found.value)} (likely {likely})"
    return text + (
        "" if found.baseline is None else f", against {shown(found.baseline)} for a constant guess"
    )


def _verdict(claim: Claim, found: Metric) -> Verdict:
    value = claim.value or 0
    if claim.bound == "at_least":
        return "supported" if found.low > value else "contradicted" if found.high < value else "unsupported"
    if claim.bound == "at_most":
        return "supported" if found.high < value else "contradicted" if found.low > value else "unsupported"
    # Near a perfect score, what matters is the error that is left: 99.6% is not 100%.
    size = min(abs(value), abs(1 - value)) if METRICS[found.name].better == "higher" else abs(value)
    slack = min(claim.step / 2, ROUNDING * abs(value), size / 2)
    if claim.bound == "about":
        slack = min(2 * ROUNDING * abs(value), size / 4)
    narrow = max(value - found.low, found.high - value) <= WIDEST * abs(value)
    if abs(found.value - value) <= slack and narrow:
        return "supported"
    reach = max(slack, claim.step / 2 if size else 0)
    return "contradicted" if value + reach < found.low or value - reach > found.high else "unsupported"


@once
def _doubt(context: Context, rows: int) -> str | None:
    """Why a figure that holds on the held-out rows should still not be published."""
    if rows < context.options("performance", performance.Options).min_rows:
        return f"It holds on these {context.words.cases(rows)}, but they are too few to establish it."
    for kind in (SplitCheck, LeakageCheck):
        options, record = kind.types()
        result = context.result(kind.name, record)
        check = kind(context.options(kind.name, options), context)  # type: ignore[arg-type]
        findings = check.judge(result).findings if result else []  # type: ignore[arg-type]
        if any(f.severity != "note" and f.code not in UNSTATED for f in findings):
            return (
                f"The measured figure agrees, but the findings under “{kind.title}” mean that it may flatter."
            )
    return None
