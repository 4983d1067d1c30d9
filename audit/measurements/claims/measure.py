"""Settle what each statement means, and hand it to the evidence that bears on it."""

from dataclasses import replace

from audit.checks.claims import Judged, Ruling
from audit.context import Context
from audit.errors import NotAssessed
from audit.language.claims import read_claim, sounds_causal
from audit.language.claims_forms import Claim
from audit.language.claims_text import Glossary
from audit.measurements.claims import accuracy, causal
from audit.measurements.claims.reliance import RelianceJudge
from audit.measurements.studies.phrases import words_for
from audit.measurements.studies.questions import studies_of
from audit.spec.statement import Statement

UNREAD = (
    "The rules cannot account for every word of it: it may hold a hedge, a denial, a condition, a second "
    "clause or a name that is no column's. It was not judged."
)
AT_ODDS = "Its sentence does not read as what the spec says it means, so neither was judged."
EFFECTS = {"up": "raises", "down": "lowers", "any": "affects", "none": "does not affect"}


def names_in(context: Context) -> dict[str, list[str]]:
    """Every column, the model's or not, and every group of the spec, with the names that it goes by."""
    subject = context.subject
    things = (*subject.features, *subject.holdout.table.header, *context.spec.groups)
    names = {thing: [thing, context.words.label(thing)] for thing in things}
    for study in studies_of(context):
        for column in (study.treatment, study.outcome):
            names.setdefault(column, [column]).append(words_for(subject.about, study).label(column))
    return names


class Judge:
    def __init__(self, context: Context) -> None:
        self.context, self.words, self.names = context, context.words, names_in(context)
        self.glossary = Glossary(self.names)

    def judged(self, statement: Statement) -> Judged:
        stated, text = statement.claim(), statement.text or ""
        read = (
            read_claim(text, self.glossary, self.context.spec.data.target, self.words.unit())
            if text
            else None
        )
        claim = None if stated and _at_odds(stated, read, text) else _fuller(stated, read)
        try:
            ruling = self._rule(claim, text) if claim else _unjudged(AT_ODDS if stated else UNREAD)
        except NotAssessed as gap:
            ruling = _unjudged(str(gap))
        meaning = self._meaning(claim) if claim else None
        return Judged(
            **ruling.model_dump(),
            text=meaning if meaning and claim is stated else text,
            sentence=text if text and stated and claim is stated else None,
            kind=claim.kind if claim else None,
            features=list(claim.features) if claim else [],
            read_as=meaning,
        )

    def _rule(self, claim: Claim, text: str) -> Ruling:
        if claim.kind == "causal":
            return causal.rule(self.context, claim, text, self.names)
        if claim.kind in ("accuracy", "baseline"):
            return accuracy.rule(self.context, claim)
        return RelianceJudge(self.context, claim).rule()

    def _meaning(self, claim: Claim) -> str:
        words = self.words
        if claim.kind == "accuracy":
            return accuracy.meaning(self.context, claim)
        if claim.kind == "baseline":
            return "The model predicts better than a constant."
        if not claim.features:
            return "A change in the world has an effect."
        first, last, every = (
            words.name(claim.features[0]),
            words.name(claim.features[-1]),
            words.names(claim.features),
        )
        if claim.direction:
            return f"{first} {EFFECTS[claim.direction]} {last}."
        if claim.listed:
            return f"The model is {'not ' * (claim.kind == 'unused')}given {every}."
        if claim.times:
            return f"The model relies {words.number(claim.times)} times as much on {first} as on {last}."
        return {
            "comparison": f"The model relies more on {first} than on {last}.",
            "top": f"The model relies most on {first}.",
            "unused": f"The model does not {'rely on' if claim.helps else 'use'} {every}.",
            "uses": f"The model {'relies on' if claim.helps else 'uses'} {every}.",
        }[claim.kind]


def _unjudged(why: str) -> Ruling:
    return Ruling(verdict="not_assessed", evidence=why)


def _fuller(stated: Claim | None, read: Claim | None) -> Claim | None:
    """Where both agree, the sentence also tells whether it is worded about the model."""
    return read if read and (read.features or not stated) else stated


def _at_odds(stated: Claim, read: Claim | None, text: str) -> bool:
    """Keys must not lend their verdict to a sentence that says something else."""
    if read is None:
        return stated.kind != "causal" and sounds_causal(text)
    if read.kind == "causal" and not read.features:
        return stated.kind != "causal"
    bound = "about" if read.bound == "equal" else read.bound
    return (
        replace(read, of_model=stated.of_model, helps=False, listed=False, step=stated.step, bound=bound)
        != stated
    )
