"""What does a trial or a causal study say?"""

from typing import TYPE_CHECKING

from pydantic import Field

from audit import limits
from audit.checks.permutation import Reliance
from audit.contract import Check, Judgement, Keys, NotAssessed, Plain, Reference
from audit.measurements.studies.phrases import Phrases
from audit.measurements.studies.records import Effects, Estimate, Told
from audit.measurements.studies.telling import Teller
from audit.spec.study import Study

if TYPE_CHECKING:
    from audit.measurements.studies.rows import StudyRows

__all__ = ["EffectCheck", "Effects", "Estimate", "Options"]

HOW = "List a trial or an observational study under checks.effect.studies."


class Options(Keys):
    studies: list[Study] = Field(default_factory=list, max_length=limits.STUDIES)


class EffectCheck(Check[Options, Effects]):
    name = "effect"
    title = "Trials and studies"
    question = "What does a trial or a causal study say?"
    audiences = ("manager",)
    enabled_by = HOW
    needs = ("permutation",)

    def prepare(self) -> None:
        from audit.measurements.studies.questions import stated_ties
        from audit.measurements.studies.rows import read_study

        stated_ties(self.context)
        self._rows: list[StudyRows] = [
            read_study(self.context, study, position) for position, study in enumerate(self.options.studies)
        ]

    def measure(self) -> Effects:
        from audit.measurements.studies.curves import beside_the_model
        from audit.measurements.studies.measure import Analysis

        if not self.options.studies:
            raise NotAssessed("No study is listed.", HOW)
        estimates: list[Estimate] = []
        studies: list[Told] = []
        for position, (study, rows) in enumerate(zip(self.options.studies, self._rows, strict=True)):
            analysis = Analysis(study, rows, position, self.seed)
            found = [beside_the_model(self.context, one, self._leading()) for one in analysis.estimates()]
            told = Teller(Phrases(self.subject.about, study, found), analysis.facts(), found).told()
            estimates += [estimate.model_copy(update={"doubted": told.doubted}) for estimate in found]
            studies.append(told)
        return Effects(estimates=estimates, studies=studies)

    def _leading(self) -> list[str]:
        """The columns of the input or group that the model relies on most, if its lead is clear."""
        reliance = self.context.result("permutation", Reliance)
        if reliance is None or len(reliance.units) < 2:
            return []
        first, *others = reliance.units
        return first.features if first.relied_on and all(unit.high < first.low for unit in others) else []

    def judge(self, result: Effects) -> Judgement:
        studies = result.studies
        headline = studies[0].plain.headline
        if len(studies) > 1:
            count = sum(told.answered for told in studies)
            headline = f"{count or 'None'} of the {len(studies)} studies gave an estimate"
        plain = Plain(
            headline=headline,
            summary=" ".join(told.account for told in studies) if studies[1:] else studies[0].answer,
            reference=" ".join(f"{told.facts.file}: {told.plain.reference}" for told in studies),
            limits=list(dict.fromkeys(limit for told in studies for limit in told.plain.limits)),
        )
        return Judgement(
            headline=headline,
            findings=[finding for told in studies for finding in told.findings],
            reference=Reference(
                text=" ".join(f"{told.facts.file}: {told.plain.reference} {told.method}" for told in studies),
                rows=sum(told.facts.rows for told in studies),
                table="studies",
                seed=self.seed,
            ),
            limits=plain.limits,
            plain=plain,
        )
