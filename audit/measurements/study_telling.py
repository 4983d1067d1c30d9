"""A study's answer in sentences, with its reference and its limits."""

from collections.abc import Iterator
from dataclasses import dataclass

from audit.measurements.study_findings import findings, refusal
from audit.measurements.study_phrases import Phrases
from audit.measurements.study_records import Bar, Estimate, StudyFacts, Told
from audit.results import Plain
from audit.words import capital, join

FEW_CLUSTERS = 20


@dataclass
class Teller:
    say: Phrases
    facts: StudyFacts
    estimates: list[Estimate]

    @property
    def given(self) -> list[Estimate]:
        return [found for found in self.estimates if not found.refused]

    def told(self) -> Told:
        say, facts, study = self.say, self.facts, self.say.study
        found = list(findings(say, facts, self.estimates))
        faults = [f.message for f in found if f.severity == "review" and f.code != "effect-refused"]
        summary = list(dict.fromkeys(map(self._answer, self.estimates)))
        plain = Plain(
            headline=self._headline() + (", but it has faults" if faults else ""),
            summary=" ".join(summary + faults),
            reference=self._reference(),
            limits=list(self._limits()),
        )
        unit = "percentage points" if say.is_share else say.words.unit(study.outcome)
        return Told(
            facts=facts,
            design=study.design,
            plain=plain,
            covers=self._covers(),
            assumptions=study.assumptions,
            versus_model=self._versus_model(),
            method=self._method(),
            caption=f"Change in {say.outcome}{f', in {unit}' if unit else ''}. A line is a likely range.",
            bars=list(self._bars()),
            labels={b.column: say.words.label(b.column) for e in self.estimates for b in e.balance},
            groups={arm.value: say.arm(arm.value) for arm in facts.arms},
            findings=found,
            answered=bool(self.given),
        )

    def _headline(self) -> str:
        say, first = self.say, self.estimates[0]
        if not self.given:
            return f"The {say.kind} of {say.treatment} cannot say what it does to {say.outcome}"
        lead = "A trial found" if say.is_trial else "A study that rests on assumptions found"
        clear = sum(found.detected for found in self.given)
        if len(self.estimates) > 1:
            count = f"{clear or 'none'} of {len(self.given)} {'alternatives' if self.given[1:] else 'alternative'}"
            return f"{lead} a detectable effect on {say.outcome} for {count} to “{say.arm(say.control)}”"
        if not clear:
            return f"{lead} no detectable effect of {say.change(first)} on {say.outcome}"
        size = first.estimate or 0
        return f"{lead} that {say.change(first)} {say.moved(size)} {say.outcome} by {say.amount(abs(size))}"

    def _answer(self, found: Estimate) -> str:
        say = self.say
        lead = f"For “{say.arm(found.arm)}”, " if len(self.estimates) > 1 else ""
        if found.estimate is None or found.control_mean is None:
            reason = refusal(say, self.facts, found)[0]
            return f"{lead}there is no estimate. {reason}" if self.given else reason
        low, high = say.ends(found)
        treated, control = say.means(found.control_mean, found.estimate)
        level = f"the {'share' if say.is_share else 'average'} was"
        if self.facts.adjust:
            level = f"like for like, {level}"
        against = f"{treated} against {control}"
        text = capital(
            f"{lead}{level} {f'{treated} with it and {control} without' if say.on_or_off else against}."
        )
        if found.detected:
            near, far = sorted((abs(low), abs(high)))
            rise = say.moved(found.estimate, past=False)
            least = say.number(near) if say.is_share else say.amount(near)
            return f"{text} The likely effect is {rise} of between {least} and {say.amount(far)}."
        rules = "That rules out" if say.is_trial else "If the assumptions hold, that rules out"
        return (
            f"{text} {rules}, beyond reasonable chance, a fall of more than {say.amount(-low)} and a rise of "
            f"more than {say.amount(high)}; a smaller effect is still possible."
        )

    def _covers(self) -> str:
        words, study, facts = self.say.words, self.say.study, self.facts
        text = f"It covers {words.cases(facts.rows)}"
        if study.estimand == "treated":
            treated = sum(arm.rows for arm in facts.arms[1:])
            text = f"It covers only the {words.cases(treated)} that had the treatment"
        return f"{text}. {study.population}" if study.population else f"{text} in {facts.file}."

    def _versus_model(self) -> str | None:
        say = self.say
        if not (parted := [found for found in self.given if found.model_disagrees]):
            return None
        test = "The trial handed it out by chance, which breaks that link."
        if not say.is_trial:
            test = "The study tries to remove that link, and may itself fall short."
        return (
            f"{say.in_the_model(parted[0])}. Both can be right. The model learns what goes with the outcome, "
            f"so {say.treatment} can predict well just by marking which {say.words.many} tend to get it. {test} "
            f"The model also holds its other inputs still, and may describe other {say.words.many}."
        )

    def _bars(self) -> Iterator[Bar]:
        say = self.say
        for found in self.given:
            low, high = say.ends(found)
            name = f", {say.arm(found.arm)}" if len(self.estimates) > 1 else ""
            yield Bar(
                label=f"Effect in the {say.kind}{name}",
                value=say.scale * (found.estimate or 0),
                low=say.scale * low,
                high=say.scale * high,
                text=say.number(found.estimate or 0, signed=True),
                range=f"{say.number(low, signed=True)} to {say.number(high, signed=True)}",
            )
            if found.model_disagrees and found.model_difference is not None:
                change = found.model_difference
                label = f"The model's estimates (not an effect){name}"
                yield Bar(label=label, value=say.scale * change, text=say.number(change, True), tone="grey")

    def _reference(self) -> str:
        say, facts, words = self.say, self.facts, self.say.words
        control, *others = facts.arms
        if say.on_or_off:
            text = (
                f"{words.cases(others[0].rows)} with {say.treatment} and {words.count(control.rows)} without"
            )
        else:
            text = join((f"{words.cases(arm.rows)} with “{say.arm(arm.value)}”" for arm in facts.arms), 9)
        text += ", stated to have been assigned at random" if say.is_trial else ", as they occurred"
        text += f", allowing for {words.names(facts.adjust, 12)}." if facts.adjust else "."
        if facts.cluster and facts.clusters:
            text += (
                f" They are grouped by {words.name(facts.cluster)} ({words.count(facts.clusters, 'value')})."
            )
        if facts.weight:
            text += f" They are weighted by {words.name(facts.weight)}."
        left_out = {
            "no outcome": sum(arm.missing for arm in facts.arms),
            "no treatment recorded": facts.unassigned,
        }
        if counts := [f"{words.count(count)} with {why}" for why, count in left_out.items() if count]:
            text += f" Left out: {join(counts)}."
        if self.given:
            together = ", all at once" if len(others) > 1 else ""
            text += f" Likely ranges hold the true effect 19 times in 20{together}."
        return text

    def _limits(self) -> Iterator[str]:
        say, facts, words = self.say, self.facts, self.say.words
        if not self.given:
            yield "Whether there is an effect. A refusal is no evidence either way."
            return
        yield f"The effect on any one {words.one}, on other outcomes, or in another place, time or population."
        if say.is_trial:
            unchecked = (
                "" if self.given[0].balance else " No column was given to check that the groups were alike."
            )
            yield f"That chance alone chose the groups, and that they did not affect each other.{unchecked}"
        else:
            yield self._hidden_factor()
        if any(arm.missing for arm in facts.arms):
            cases = [end for found in self.given for end in found.worst_case or ()]
            text = "What happened to those with no outcome."
            if cases:
                span = f"{say.number(min(cases), signed=True)} to {say.amount(max(cases), signed=True)}"
                text += f" At the extremes, the groups' plain difference would be {span}."
            yield text
        if thin := max((found.overlap.thin_rows for found in self.given if found.overlap), default=0):
            yield f"A fair comparison for {words.cases(thin)} with few counterparts: kept in, by extrapolation."
        if facts.clusters and facts.clusters < FEW_CLUSTERS:
            yield f"A dependable range, from only {facts.clusters} values of {words.name(str(facts.cluster))}."
        if facts.pooled:
            yield f"Differences among the rare values of {words.names(facts.pooled)}, which were taken as one."

    def _hidden_factor(self) -> str:
        words, text = self.say.words, "That the assumptions hold: no data can show that."
        clear = [found for found in self.given if found.detected]
        if not clear:
            return f"{text} Something left out could be hiding an effect."
        weakest = min(clear, key=lambda found: found.robustness or 0)
        return (
            f"{text} A hidden factor could erase the {'weakest effect' if clear[1:] else 'effect'} if it "
            f"explained {words.percent(weakest.robustness or 0)} of what is left unexplained, both in who was "
            f"treated and in the outcome. At {words.percent(weakest.robustness_of_interval or 0)} the effect "
            "would no longer be clear."
        )

    def _method(self) -> str:
        facts, level = self.facts, self.say.words.percent(self.estimates[0].level, 1)
        if not self.given:
            return "No estimate was made."
        if self.say.is_trial:
            name = "Regression with slopes for each arm" if facts.adjust else "Difference in means"
            error = f"{'CR2' if facts.cluster else 'HC2'} standard errors"
        else:
            name = (
                f"Cross-fitted augmented inverse-probability weighting (estimand: {self.say.study.estimand})"
            )
            error = f"{'clustered ' if facts.cluster else ''}influence-function standard errors"
        return " ".join([f"{name}, with {error} and {level} intervals.", *facts.notes])
