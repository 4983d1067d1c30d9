"""Judge a statement about causes. Only a study can bear on one; nothing measured on the model does."""

from collections.abc import Iterator

from audit.checks.claims import Ruling, Verdict
from audit.context import Context
from audit.language.claims_forms import Claim
from audit.language.mentions import Names, mentioned
from audit.measurements.claims.reliance import describe_use
from audit.measurements.studies.phrases import Phrases
from audit.measurements.studies.questions import studies_of
from audit.measurements.studies.records import Effects, Estimate

NO_STUDY = (
    "It says what a change would do. Nothing measured on a model shows that, and the spec lists no trial or "
    "study of it."
)
UNMATCHED = (
    "A study bears on it, but only a plain statement that its one treatment raises or lowers its outcome "
    "can be set against that."
)


def rule(context: Context, claim: Claim, text: str, names: Names) -> Ruling:
    named = list(claim.features) or mentioned(text, names)
    related = [
        (found, phrases)
        for found, phrases in _estimates(context)
        if (
            (found.treatment, found.outcome) == claim.features if claim.features else found.treatment in named
        )
    ]
    if not related:
        uses = describe_use(context, named[:1] if claim.features else named)
        wording = f"{uses} " if uses else ""
        return Ruling(
            verdict="unsupported",
            evidence=NO_STUDY,
            wording=f"{wording}What a change would do has not been tested.",
        )
    answered = [(found, phrases) for found, phrases in related if found.estimate is not None]
    if not answered:
        return Ruling(
            verdict="unsupported",
            evidence="The study of it could give no estimate.",
            wording="The effect is not known.",
        )
    wording = " ".join(_wording(found, phrases) for found, phrases in answered[:3])
    if why := next(filter(None, (_unmatched(claim, found, phrases) for found, phrases in answered)), None):
        return Ruling(verdict="not_assessed", evidence=why, wording=wording)
    verdicts = {_verdict(claim, found) for found, _ in answered}
    assumed = all(found.design == "observational" for found, _ in answered)
    if any(found.doubted for found, _ in answered):
        return Ruling(
            verdict="unsupported", evidence="The study of it has a fault that needs review.", wording=wording
        )
    if len(verdicts) > 1:
        return Ruling(verdict="unsupported", evidence="Its studies do not all show it.", wording=wording)
    verdict, source = verdicts.pop(), "An observational study" if assumed else "A randomized trial"
    evidence = {
        "supported": f"{source} shows it, on average and for those whom it covers.",
        "contradicted": f"{source} shows otherwise.",
        "unsupported": f"{source} found no clear effect, which does not show that there is none.",
    }[verdict]
    if assumed:
        evidence += " That rests on the study's assumptions, which no data can confirm."
    return Ruling(verdict=verdict, evidence=evidence, wording=wording, assumed=assumed)


def _estimates(context: Context) -> Iterator[tuple[Estimate, Phrases]]:
    result = context.result("effect", Effects)
    for position, study in enumerate(studies_of(context) if result else ()):
        own = [found for found in (result.estimates if result else ()) if found.study == position]
        phrases = Phrases(context.subject.about, study, own)
        yield from ((found, phrases) for found in own)


def _unmatched(claim: Claim, found: Estimate, phrases: Phrases) -> str | None:
    """Why the columns' names alone do not say which way is up, as for "arm B" or "status: left"."""
    if not claim.features:
        return UNMATCHED
    if not phrases.on_or_off:
        return f"Its study compares values of {phrases.treatment}, and it does not say which ones it means."
    bare = f"“{phrases.words.label(found.outcome)}”"
    if claim.direction in ("up", "down") and not phrases.outcome.endswith(bare):
        return f"Its study measures {phrases.outcome}, and it does not say which value of {bare} it means."
    return None


def _verdict(claim: Claim, found: Estimate) -> Verdict:
    if not found.detected:
        return "unsupported"
    return (
        "supported"
        if claim.direction in ("any", "up" if (found.estimate or 0) > 0 else "down")
        else "contradicted"
    )


def _wording(found: Estimate, phrases: Phrases) -> str:
    low, high = phrases.ends(found)
    who = f" ({phrases.study.population.rstrip('.')})" if phrases.study.population else ""
    setting = f"In a randomized trial{who}"
    if not phrases.is_trial:
        among = ", among those treated" if found.estimand == "treated" else ""
        setting = f"If the assumptions of an observational study{who} hold{among}"
    value = found.estimate or 0
    moved = f"{phrases.moved(value)} {phrases.outcome} by {phrases.amount(abs(value))} on average"
    moved = moved if found.detected else f"did not clearly change {phrases.outcome}"
    return f"{setting}, {phrases.change(found)} {moved} (likely change: {phrases.span(low, high)})."
