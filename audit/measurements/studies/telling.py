"""A study's answer, in sentences and bars."""

from collections.abc import Iterator
from dataclasses import dataclass

from audit.measurements.studies.basis import limits, method, reference
from audit.measurements.studies.findings import findings, refusal
from audit.measurements.studies.phrases import Phrases
from audit.measurements.studies.records import Bar, Estimate, StudyFacts, Told
from audit.results import Plain
from audit.words import capital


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
        summary = list(dict.fromkeys(self._summary()))
        plain = Plain(
            headline=self._headline() + (", but it has faults" if faults else ""),
            summary=" ".join(summary + faults),
            reference=reference(say, facts, self.given),
            limits=list(limits(say, facts, self.given)),
        )
        unit = "percentage points" if say.is_share else say.words.unit(study.outcome)
        return Told(
            facts=facts,
            design=study.design,
            plain=plain,
            covers=self._covers(),
            assumptions=study.assumptions,
            versus_model=self._versus_model(),
            method=method(say, facts, self.given),
            caption=f"Change in {say.outcome}{f', in {unit}' if unit else ''}. A line is a likely range.",
            bars=list(self._bars()),
            labels={b.column: say.words.label(b.column) for e in self.estimates for b in e.balance},
            groups={arm.value: say.arm(arm.value) for arm in facts.arms},
            findings=found,
            answered=bool(self.given),
            doubted=bool(faults),
        )

    def _headline(self) -> str:
        say, first = self.say, self.estimates[0]
        if not self.given:
            return f"The {say.kind} of {say.treatment} cannot say what it does to {say.outcome}"
        lead = "A trial found" if say.is_trial else "A study that rests on assumptions found"
        outcome = say.outcome + (" among the treated" if first.estimand == "treated" else "")
        clear, size = sum(found.detected for found in self.given), first.estimate or 0
        if not self.estimates[1:]:
            if clear:
                return (
                    f"{lead} that {say.change(first)} {say.moved(size)} {outcome} by {say.amount(abs(size))}"
                )
            return f"{lead} no detectable effect of {say.change(first)} on {outcome}"
        tried = f"{say.words.count(len(self.given), 'alternative')} to “{say.arm(say.control)}”"
        if clear:
            return f"{lead} an effect on {outcome} for {clear} of {tried}"
        return f"{lead} no detectable effect on {outcome} for {tried}"

    def _summary(self) -> Iterator[str]:
        say, several = self.say, len(self.estimates) > 1
        if self.given:
            yield self._levels()
        for found in self.given:
            if found.detected:
                near, far = sorted(map(abs, say.ends(found)))
                span = f"{say.number(near) if say.is_share else say.amount(near)} and {say.amount(far)}"
                of = f" of “{say.arm(found.arm)}”" if several else ""
                way = say.moved(found.estimate or 0, past=False)
                yield f"The likely effect{of} is {way} of between {span}."
        if ends := [say.ends(found) for found in self.given if not found.detected]:
            fall, rise = -min(low for low, _ in ends), max(high for _, high in ends)
            terms = ["for the rest, "] * (len(ends) < len(self.given))
            terms += ["if the assumptions hold, "] * (not say.is_trial)
            yield capital(
                f"{''.join(terms)}that all but rules out a fall of more than {say.amount(fall)}, or a rise "
                f"of more than {say.amount(rise)}. A smaller effect is still possible."
            )
        for found in self.estimates:
            if found.refused:
                which = f"There is no estimate for “{say.arm(found.arm)}”. " if self.given else ""
                yield which + refusal(say, self.facts, found)[0]

    def _levels(self) -> str:
        say, first = self.say, self.given[0]
        treated, control = say.means(first.control_mean or 0, first.estimate or 0)
        if say.on_or_off:
            levels = f"{treated} with it and {control} without"
        elif not self.given[1:]:
            levels = f"{treated} with “{say.arm(first.arm)}” and {control} with “{say.arm(say.control)}”"
        elif first.estimand == "all":
            levels = f"{control} with “{say.arm(say.control)}”"
        else:
            return "Each alternative's effect is for those who had it."
        adjusted = "like for like, " if self.facts.adjust else ""
        return capital(f"{adjusted}the {'share' if say.is_share else 'average'} was {levels}.")

    def _covers(self) -> str:
        words, study, facts = self.say.words, self.say.study, self.facts
        text = f"It covers {words.cases(facts.rows)}"
        if study.estimand == "treated":
            treated = sum(arm.rows for arm in facts.arms[1:])
            text = f"It covers only the {words.cases(treated)} that had the treatment"
        return f"{text}. {study.population}" if study.population else f"{text} in {facts.file}."

    def _versus_model(self) -> str | None:
        say = self.say
        if not any(found.model_disagrees for found in self.given):
            return None
        test = "The trial let chance decide, so that its groups start out alike."
        if not say.is_trial:
            test = "The study tries to allow for that, and may itself fall short."
        return (
            f"The model learns what goes with the outcome, not what causes it: {say.words.many} that differ "
            f"in {say.treatment} may differ in other ways too. {test} The model also keeps other "
            f"inputs fixed, and may cover other {say.words.many}."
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
