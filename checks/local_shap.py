"""Why this estimate?"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field, StrictBool

from audit import limits
from audit.checks.permutation import Reliance
from audit.contract import (
    Check,
    Column,
    File,
    Finding,
    InputError,
    Judgement,
    Keys,
    Many,
    NotAssessed,
    Plain,
    Reference,
    Text,
)
from audit.errors import suggest
from audit.measurements.reason_records import Explanations, Method, Rule
from audit.spec.background import Background, flag
from audit.spec.fields import AnyCase
from audit.spec.model import Spec
from audit.words import plural

if TYPE_CHECKING:
    from audit.subject import Rows


class CasesFile(Keys):
    file: File


class Options(Keys):
    cases: Annotated[Many[Text], Field(min_length=1, max_length=limits.CASES)] | CasesFile | None = None
    """Ids of held-out rows, or {file: FILE}. The default is a low, a typical and a high estimate."""
    background: Background = Background()
    other_background: Background | None = None
    """The one against which the reasons are tested. By default it is chosen to differ from `background`."""
    rule: AnyCase[Rule] = "marginal"
    """How unknown inputs are filled in: from any background row, or as the known ones imply."""
    reasons: int = Field(4, ge=1, le=8)
    """How many reasons a letter names; the rest become one bar."""
    together: Annotated[StrictBool | Many[Text], BeforeValidator(flag)] = False
    """Give each of these `groups` as one reason. With true: every group, the measured ones too."""


class LocalShapCheck(Check[Options, Explanations]):
    name = "local_shap"
    title = "Reasons for single estimates"
    question = "Why this estimate?"
    audiences = ("developer", "customer")
    needs = ("performance", "permutation")
    explains = True

    @classmethod
    def columns(cls, options: Options, spec: Spec) -> Iterable[Column]:
        names = (*options.background.same, *options.background.where)
        names += tuple(options.other_background.where) if options.other_background else ()
        return [Column(name, wanted_by="checks.local_shap.background") for name in names]

    def prepare(self) -> None:
        from audit.measurements.backgrounds import Backgrounds

        self.subject.require_model()
        for name in () if isinstance(self.options.together, bool) else self.options.together:
            if name not in self.spec.groups:
                remedy = suggest(name, self.spec.groups) if self.spec.groups else "Define it under groups."
                raise InputError(self.place("together"), f"There is no group '{name}'.", remedy)
        self.backgrounds = Backgrounds(self.context, self.options.background, self.place("background"))
        self.roles: dict[int, str] = {}
        self.cases = self._cases()
        for case, key in zip(self.cases.ids, self.backgrounds.keys(self.cases.frame), strict=True):
            if shortage := self.backgrounds.shortage(key):
                raise self._too_few(f"The case '{case}' can have no letter: {shortage}.")
        if (other := self.options.other_background) and other.same:
            cause = "It is one set of rows for every case, so it takes no `same`."
            raise InputError(self.place("other_background", "same"), cause, "Use `where`.")
        self.other = self.backgrounds.other(other)

    def _too_few(self, cause: str) -> InputError:
        from audit.measurements.backgrounds import WIDEN

        return InputError(self.place("background"), cause, WIDEN)

    def _cases(self) -> "Rows":
        import numpy as np

        from audit.measurements.cases import default_cases, named_cases, read_cases, require_own_ids

        subject, chosen, place = self.subject, self.options.cases, self.place("cases")
        if isinstance(chosen, list):
            return named_cases(subject.holdout, chosen, place)
        if isinstance(chosen, CasesFile):
            cases = read_cases(self.context, chosen.file, place, self.options.background.same)
            if len(cases) > limits.CASES:
                cause = f"{cases.table.name} has {len(cases):,} cases, and one audit takes {limits.CASES:,}."
                raise InputError(place, cause, "Audit with a few, then write the rest with `audit letters`.")
            require_own_ids(cases)
            return cases
        self.roles = default_cases(self.context, self.backgrounds)
        if self.roles:
            return subject.holdout.take(np.array(list(self.roles)))
        if shortage := self.backgrounds.shortage(self.backgrounds.keys(subject.holdout.frame.head(1))[0]):
            error = self._too_few(f"No case can have a letter. For the first, {shortage}.")
            raise error if self.options.background != Background() else NotAssessed(error.cause, error.remedy)
        raise NotAssessed("No held-out row has an id of its own.", "Name a column of unique ids as data.id.")

    def _groups(self) -> dict[str, list[str]]:
        together, reliance = self.options.together, self.context.result("permutation", Reliance)
        if not isinstance(together, bool):
            return {name: self.spec.groups[name] for name in together}
        if together and reliance:
            return {item.name: item.features for item in reliance.importances if item.kind == "group"}
        return self.spec.groups if together else {}

    def measure(self) -> Explanations:
        from audit.measurements.reasons import Explainer, explain_cases, off_data_share, well_tested

        options, background = self.options, self.options.background
        method = Method(
            rule=options.rule,
            reasons=options.reasons,
            groups=self._groups(),
            same=background.same,
            synthetic=background.synthetic,
        )
        explainer = Explainer.of(self.context, method, self.other)
        cases = explain_cases(self.cases, self.backgrounds, explainer)
        return Explanations(
            **dict(method),
            cases=[
                case.model_copy(update={"role": self.roles.get(position)})
                for case, position in zip(cases, self.cases.positions, strict=True)
            ],
            background_from=self.backgrounds.source,
            description=background.description,
            other_background=explainer.other and explainer.other.description,
            well_tested=well_tested(self.context),
            off_data_share=off_data_share(self.cases, self.backgrounds, method),
        )

    def judge(self, result: Explanations) -> Judgement:
        words, first, background = self.words, result.cases[0], self.backgrounds.describe_all()
        headline, plain = self._headlines(result)
        findings = []
        if fragile := sum(case.survives is False for case in result.cases):
            action = (
                f"{plural(fragile, 'The letter says', 'The letters say')} so. Check whom cases are compared "
                "with, and consider giving related inputs as one reason (local_shap.together)."
            )
            findings = [Finding(code="reasons-unstable", severity="note", message=f"{plain}.", action=action)]
        shared = [
            "What caused the outcome, or what anyone should do: these are reasons for the estimate.",
            f"Whether the reasons hold for other {words.many}: each letter has its own test.",
        ]
        return Judgement(
            headline=headline,
            findings=findings,
            reference=Reference(
                text=f"{background}. {self._method(result)}",
                rows=first.background_rows,
                table=result.background_from,
                scale=first.scale,
                rule=result.rule,
                seed=self.seed,
                path=first.path,
            ),
            limits=[*self._measured_limits(result), *shared],
            plain=Plain(
                headline=plain,
                summary="A letter gives the main reasons for one estimate in everyday words.",
                reference=f"{background}.",
                limits=shared,
            ),
        )

    def _headlines(self, result: Explanations) -> tuple[str, str]:
        """For a developer, and for a manager."""
        answers, total = [case.survives for case in result.cases], self.words.cases(len(result.cases))
        tried = ["another rule", "another background"][: 1 + bool(result.other_background)]
        if all(answers):
            plain = f"The main reasons for {total} hold when they are worked out in other ways"
            return f"The leading reasons for {total} survive {' and '.join(tried)}", plain
        sure = False in answers
        some = total if len(answers) == 1 else f"{answers.count(False if sure else None)} of {total}"
        change, gives = ("change", "gives") if sure else ("may change", "may give")
        plain = f"For {some}, another fair way of working out the main reasons {gives} different ones"
        return f"For {some}, the leading reasons {change} under {' or '.join(tried)}", plain

    def _method(self, result: Explanations) -> str:
        words, cases = self.words, result.cases
        fills = {"marginal": "from those rows", "conditional": "with what the known ones imply"}[result.rule]
        worst = words.number(max(max(case.standard_errors.values()) for case in cases), 2)
        how = {"matching": "exact by matching", "additive regression": "estimated by additive regression"}
        precision = " or ".join(dict.fromkeys(how.get(case.estimator, case.estimator) for case in cases))
        if not all(case.exact for case in cases):
            precision += f", with standard errors of at most {worst}"
        text = (
            f"Shapley values of the predicted {words.scale()} under the {result.rule} rule, which fills "
            f"unknown inputs {fills}. They are {precision}, and computed {cases[0].path_text}."
        )
        return f"{text} The other background: {result.other_background}." if result.other_background else text

    def _measured_limits(self, result: Explanations) -> Iterable[str]:
        from audit.explain.shapley_conditional_regression import NAME as REGRESSION
        from audit.measurements.realism import realism, yardstick

        if result.off_data_share is not None:
            share = self.words.percent(result.off_data_share)
            yield (
                f"How the model treats real {self.words.many} alone: {share} of the rows that the marginal "
                "rule constructs are unlike any real row. "
                + yardstick(self.words, realism(self.context).usual)
            )
        if errors := [
            c.other_rule.largest_error for c in result.cases if c.other_rule.estimator == REGRESSION
        ]:
            yield (
                f"Exact conditional values: those in the table are estimated by {REGRESSION}, with "
                f"standard errors up to {self.words.number(max(errors), 2)}. "
                "A change within that doubt is marked unclear."
            )
        elif any(case.estimator == REGRESSION for case in result.cases):
            yield "Their whole error: the regression is also biased where related inputs interact."
