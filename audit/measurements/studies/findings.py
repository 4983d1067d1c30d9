"""What is wrong with a study, and where it parts from the model."""

from collections.abc import Iterator

from audit.measurements.studies.phrases import Phrases
from audit.measurements.studies.records import FEWEST_OBSERVED, Estimate, StudyFacts
from audit.results import Finding, Severity

SIZES_BY_CHANCE = 0.001  # the usual bar for a mismatch of arm sizes
MISSING_BY_CHANCE = 0.01
MOST_MISSING = 0.2  # of an arm's outcomes; past it, even equal losses can hide a bias
THIN_TO_REVIEW = 0.01


def refusal(say: Phrases, facts: StudyFacts, found: Estimate) -> tuple[str, str]:
    """Why there is no estimate, and what to do."""
    words = say.words
    if found.refused == "after":
        return (
            f"It adjusts for {words.names(facts.after)}, declared to come after the treatment. That can hide "
            "an effect or invent one.",
            "Adjust only for what was settled before the treatment.",
        )
    if found.refused == "constant":
        reason = f"Within its groups, {say.outcome} does not vary beyond what is adjusted for."
        return reason, "Check that the outcome was measured, and not derived from the other columns."
    if found.overlap is None:
        need = "two in each, and three for each number or level adjusted for"
        need = need if say.is_trial else f"{FEWEST_OBSERVED} in each"
        units = f"values of {words.name(facts.cluster)}" if facts.cluster else words.many
        return f"Its groups have too few {units} with an outcome: it needs {need}.", "Collect more."
    covered = f"treated {words.many}" if found.estimand == "treated" else words.many
    reason = f"{words.percent(found.overlap.thin_share)} of the {covered} have next to no counterpart"
    if min(found.overlap.effective_treated, found.overlap.effective_control) < FEWEST_OBSERVED / 2:
        reason = f"only a handful of {words.many} have counterparts"
    narrower = "see whether the treated alone have counterparts (estimand: treated)"
    if found.estimand == "treated":
        narrower = f"study only the kinds of {words.one} found in both groups"
    return f"The groups do not overlap: {reason} in the other group.", f"Run a trial, or {narrower}."


def findings(say: Phrases, facts: StudyFacts, estimates: list[Estimate]) -> Iterator[Finding]:
    words, subject = say.words, f"The {say.kind} of {say.treatment}"

    def finding(code: str, severity: Severity, message: str, action: str) -> Finding:
        return Finding(
            code=code,
            severity=severity,
            features=[say.study.treatment],
            message=message,
            action=action,
            prominent=code == "effect-differs-from-model",
        )

    given = [found for found in estimates if not found.refused]
    for reason, action in dict.fromkeys(refusal(say, facts, e) for e in estimates if e.refused):
        which = " for some of its groups" if given else ""
        yield finding("effect-refused", "review", f"{subject} gives no estimate{which}. {reason}", action)
    if not given:
        return
    if uneven := dict.fromkeys(b.column for found in given for b in found.balance if b.uneven):
        how = "by more than chance would give" if say.is_trial else "even after weighting"
        action = "Check how they were assigned, and that this was recorded beforehand."
        action = action if say.is_trial else "Study a population in which the groups are more alike."
        message = f"{subject} has groups that differ in {words.names(uneven)}, {how}."
        yield finding("effect-imbalance", "review", message, action)
    if facts.sizes_p is not None and facts.sizes_p < SIZES_BY_CHANCE:
        sizes = ", ".join(words.count(arm.assigned) for arm in facts.arms)
        if say.study.allocation:
            message = f"{subject} has groups too far from their planned sizes for chance ({sizes})."
            yield finding("effect-arm-sizes", "review", message, "Find out who was lost or added, and why.")
        else:
            message = f"{subject} has groups of unequal size ({sizes}), and no plan to check them against."
            yield finding("effect-arm-sizes", "note", message, "State the planned sizes under `allocation`.")
    lost = [arm.missing / (arm.rows + arm.missing) for arm in facts.arms]
    if max(lost) > MOST_MISSING or (facts.missing_p is not None and facts.missing_p < MISSING_BY_CHANCE):
        message = (
            f"{subject} lacks the outcome for {words.percent(max(lost))} of one group and "
            f"{words.percent(min(lost))} of another, which can bias its result."
        )
        yield finding(
            "effect-missing-outcomes", "review", message, "Recover them, or find out why they are missing."
        )
    if (thin := max((e.overlap.thin_share for e in given if e.overlap), default=0)) > THIN_TO_REVIEW:
        message = (
            f"{subject} extrapolates for {words.percent(thin)} of those it covers, who have few counterparts."
        )
        yield finding(
            "effect-thin-overlap", "review", message, "Study a population in which the groups overlap."
        )
    for found in [found for found in given if found.model_disagrees][:1]:
        study = f"an effect of {say.amount(found.estimate or 0, signed=True)}"
        leans = f"The model leans on {say.treatment} more than on anything else. " * found.model_relies_most
        message = (
            f"{leans}{say.in_the_model(found)}, but the {say.kind} found "
            f"{study if found.detected else 'no detectable effect'}."
        )
        action = f"Do not use the model to decide whether to change {say.treatment}."
        yield finding("effect-differs-from-model", "note", message, action)
