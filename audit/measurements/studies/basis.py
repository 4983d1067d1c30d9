"""What a study's answer is compared with, and what it does not show. `given` are the estimates made."""

from collections.abc import Iterator

from audit.measurements.studies.phrases import Phrases
from audit.measurements.studies.records import Estimate, StudyFacts
from audit.words import join

FEW_CLUSTERS = 10


def reference(say: Phrases, facts: StudyFacts, given: list[Estimate]) -> str:
    words, (control, *others) = say.words, facts.arms
    if say.on_or_off:
        text = f"{words.cases(others[0].rows)} with {say.treatment} and {words.count(control.rows)} without"
    else:
        text = join((f"{words.cases(arm.rows)} with “{say.arm(arm.value)}”" for arm in facts.arms), 9)
    text += ", stated to have been assigned at random" if say.is_trial else ", as they occurred"
    text += f", allowing for {words.names(facts.adjust, 12)}." if facts.adjust else "."
    if facts.cluster:
        text += (
            f" They are grouped by {words.name(facts.cluster)} ({words.count(facts.clusters or 0, 'value')})."
        )
    if facts.weight:
        text += f" They are weighted by {words.name(facts.weight)}."
    left_out = {
        "no outcome": sum(arm.missing for arm in facts.arms),
        "no treatment recorded": facts.unassigned,
    }
    if counts := [f"{words.count(count)} with {why}" for why, count in left_out.items() if count]:
        text += f" Left out: {join(counts)}."
    if given:
        terms = (", all at once" if others[1:] else "") + (
            "" if say.is_trial else ", if the assumptions hold"
        )
        text += f" Likely ranges hold the true effect 19 times in 20{terms}."
    return text


def method(say: Phrases, facts: StudyFacts, given: list[Estimate]) -> str:
    if not given:
        return " ".join(["No estimate was made.", *facts.notes])
    if say.is_trial:
        name = "Regression with slopes for each arm" if facts.adjust else "Difference in means"
        errors = "CR2" if facts.cluster else "HC2"
    else:
        name = f"Cross-fitted augmented inverse-probability weighting (estimand: {say.study.estimand})"
        errors = f"{'clustered ' if facts.cluster else ''}influence-function"
    level = say.words.number(100 * given[0].level, 4)
    return " ".join([f"{name}, with {errors} standard errors and {level}% intervals.", *facts.notes])


def limits(say: Phrases, facts: StudyFacts, given: list[Estimate]) -> Iterator[str]:
    words = say.words
    if not given:
        yield "Whether there is an effect. A refusal is no evidence either way."
        return
    yield f"The effect on any one {words.one}, on other outcomes, or in another place, time or population."
    if say.is_trial:
        unchecked = "" if given[0].balance else " No column was given to check that they were alike."
        yield f"That chance alone chose the groups, and that they did not affect each other.{unchecked}"
    else:
        yield f"That the assumptions hold: no data can show that. {_hidden_factor(say, given)}"
    if any(arm.missing for arm in facts.arms):
        text = "What happened to those with no outcome."
        if ends := [end for found in given for end in found.worst_case or ()]:
            span = say.span(min(ends), max(ends))
            text += f" Counting them in, the plain difference between groups could be {span}."
        yield text
    if thin := max((found.overlap.thin_rows for found in given if found.overlap), default=0):
        yield f"A fair comparison for {words.cases(thin)} with few counterparts: kept in, by extrapolation."
    if facts.cluster and (facts.clusters or 0) < FEW_CLUSTERS:
        yield f"A dependable range, from only {facts.clusters} values of {words.name(facts.cluster)}."
    if facts.pooled:
        yield f"Differences among the rare values of {words.names(facts.pooled)}, which were taken as one."


def _hidden_factor(say: Phrases, given: list[Estimate]) -> str:
    if not (clear := [found for found in given if found.detected]):
        return "Something that was not recorded could be hiding an effect."
    weakest = min(clear, key=lambda found: found.robustness or 0)
    erased, unclear = (
        say.words.percent(x or 0) for x in (weakest.robustness, weakest.robustness_of_interval)
    )
    return (
        f"A hidden factor could erase the {'weakest effect' if clear[1:] else 'effect'} if it explained "
        f"{erased} of what is left unexplained, both in who was treated and in the outcome. At {unclear} the "
        "effect might no longer be clear."
    )
