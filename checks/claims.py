"""Are the team's statements supported?"""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from audit.contract import Check, Finding, InputError, Judgement, Keys, Many, Plain, Record, Reference
from audit.errors import suggest
from audit.language.claims_forms import Kind
from audit.results import Severity
from audit.spec.statement import Statement
from audit.words import join, plural

MOST_STATEMENTS = 30
Verdict = Literal["supported", "model_only", "unsupported", "contradicted", "not_assessed"]

REWORD = "Do not publish {it} as worded: the section on statements gives what can be said."
FINDINGS: dict[Verdict, tuple[Severity, str, str]] = {
    "contradicted": ("review", "contradicted by the evidence", REWORD),
    "unsupported": ("review", "not supported by the evidence", REWORD),
    "not_assessed": ("review", "not assessed", "Reword {it}, or write the meaning out in the spec."),
    "model_only": ("note", "true of this model only", REWORD),
}


class Options(Keys):
    statements: Many[Statement] = Field(default_factory=list, max_length=MOST_STATEMENTS)


class Ruling(Record):
    verdict: Verdict
    evidence: str
    wording: str | None = None
    """A statement that the evidence supports."""
    assumed: bool = False
    """Whether it rests on the assumptions of an observational study."""


class Judged(Ruling):
    text: str
    kind: Kind | None
    features: list[str]
    read_as: str | None
    """The meaning that was judged."""
    sentence: str | None
    """The team's own words, where only the keys beside them were judged. `text` is then what the keys say."""


class Claims(Record):
    claims: list[Judged]


class ClaimsCheck(Check[Options, Claims]):
    name = "claims"
    title = "Statements"
    question = "Are the team's statements supported?"
    audiences = ("developer", "manager")
    enabled_by = "List what the team wants to publish under checks.claims.statements."
    needs = ("performance", "split", "permutation", "leakage", "importance", "effect")
    explains = True

    def prepare(self) -> None:
        from audit.measurements.claims.measure import names_in

        if not self.options.statements:
            raise InputError(self.place(), "It lists no statement.", "Add them under statements.")
        known = names_in(self.context)
        for position, statement in enumerate(self.options.statements):
            for key in ("feature", "than"):
                name, place = getattr(statement, key), self.place("statements", position, key)
                if name == self.spec.data.target:
                    raise InputError(place, f"'{name}' is what the model predicts.", "Name an input.")
                if name and name not in known:
                    raise InputError(place, f"There is no column or group '{name}'.", suggest(name, known))

    def measure(self) -> Claims:
        from audit.measurements.claims.measure import Judge

        return Claims(claims=list(map(Judge(self.context).judged, self.options.statements)))

    def judge(self, result: Claims) -> Judgement:
        claims, rows = result.claims, len(self.subject.holdout.labelled)
        good = sum(claim.verdict == "supported" for claim in claims)
        if len(claims) == 1:
            headline = "The statement is " + ("supported" if good else FINDINGS[claims[0].verdict][1])
        elif not good and len(claims) == 2:
            headline = "Neither statement is supported as worded"
        elif good == len(claims):
            headline = f"{'Both' if good == 2 else f'All {good}'} statements are supported"
        else:
            verb = "are" if good > 1 else "is"
            headline = f"{good or 'None'} of the {len(claims)} statements {verb} supported as worded"
        reference = (
            f"This audit's measurements of the model on {self.words.cases(rows)} set aside for testing. "
            "Only a trial or study listed in the spec can support a statement about causes."
        )
        limits = [
            "Whether a statement holds for other data or another model. Sentences are read by fixed rules "
            "for English, so check that the evidence answers what was meant."
        ]
        summary = "Each statement that the team wants to publish, against the evidence."
        return Judgement(
            headline=headline,
            findings=list(self._findings(claims)),
            reference=Reference(text=reference, rows=rows),
            limits=limits,
            plain=Plain(headline=headline, summary=summary, reference=reference, limits=limits),
        )

    def _findings(self, claims: list[Judged]) -> Iterator[Finding]:
        # A statement may name a case, so a finding refers to it by its number.
        def finding(code: str, chosen: list[Judged], severity: Severity, state: str, action: str) -> Finding:
            numbers = [str(number) for number, claim in enumerate(claims, 1) if claim in chosen]
            return Finding(
                code=f"claim-{code.replace('_', '-')}",
                severity=severity,
                features=list(dict.fromkeys(name for claim in chosen for name in claim.features)),
                message=f"The team's {plural(numbers, 'statement', 'statements')} {join(numbers, 10)} "
                f"{plural(numbers, 'is', 'are')} {state}.",
                action=action.format(it=plural(numbers, "it", "them")),
                prominent=severity == "note",
            )

        for verdict, text in FINDINGS.items():
            if chosen := [claim for claim in claims if claim.verdict == verdict]:
                yield finding(verdict, chosen, *text)
        if chosen := [claim for claim in claims if claim.verdict == "supported" and claim.assumed]:
            yield finding("assumed", chosen, "note", "supported only if a study's assumptions hold", REWORD)
