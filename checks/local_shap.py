"""Why this estimate?"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import ConfigDict, Field

from audit import limits
from audit.contract import (
    Check,
    Column,
    File,
    InputError,
    Judgement,
    Keys,
    Many,
    NotAssessed,
    Plain,
    Record,
    Reference,
    Text,
)
from audit.spec.background import Background
from audit.spec.fields import AnyCase
from audit.spec.model import Spec

if TYPE_CHECKING:
    from audit.subject import Rows


class CasesFile(Keys):
    file: File


class Options(Keys):
    cases: Annotated[Many[Text], Field(min_length=1, max_length=limits.CASES)] | CasesFile | None = None
    """Ids of held-out rows, or {file: FILE}. The default is a low, a typical and a high estimate."""
    background: Background = Background()
    rule: AnyCase[Literal["marginal"]] = "marginal"
    reasons: int = Field(4, ge=1, le=8)
    """How many reasons a letter names; the rest become one bar."""


class Case(Record):
    model_config = ConfigDict(serialize_by_alias=True)

    id: str
    scale: str
    class_: str | None = Field(alias="class")
    base_value: float
    prediction: float
    contributions: dict[str, float]
    standard_errors: dict[str, float]
    values: dict[str, bool | int | float | str | None]
    exact: bool
    background_rows: int
    background: str
    path: str
    path_text: str
    role: str | None = None
    """For a default case: low, typical or high."""


class Explanations(Record):
    cases: list[Case]
    rule: str
    reasons: int
    background_from: str
    description: str | None
    """The owner's words for the background."""


class LocalShapCheck(Check[Options, Explanations]):
    name = "local_shap"
    title = "Reasons for single estimates"
    question = "Why this estimate?"
    audiences = ("customer",)
    needs = ("performance",)
    explains = True

    @classmethod
    def columns(cls, options: Options, spec: Spec) -> Iterable[Column]:
        names = (*options.background.same, *options.background.where)
        return [Column(name, wanted_by="checks.local_shap.background") for name in names]

    def prepare(self) -> None:
        from audit.measurements.backgrounds import Backgrounds

        self.subject.require_model()
        self.backgrounds = Backgrounds(self.context, self.options.background, self.place("background"))
        self.roles: dict[int, str] = {}
        self.cases = self._cases()
        for case, key in zip(self.cases.ids, self.backgrounds.keys(self.cases.frame), strict=True):
            if shortage := self.backgrounds.shortage(key):
                raise self._too_few(f"The case '{case}' can have no letter: {shortage}.")

    def _too_few(self, cause: str) -> InputError:
        remedy = "Widen the background, or set synthetic: true if its rows are made up."
        return InputError(self.place("background"), cause, remedy)

    def _cases(self) -> "Rows":
        import numpy as np

        from audit.measurements.cases import default_cases, named_cases, require_own_ids
        from audit.subject.rows import rows_of

        subject, chosen, place = self.subject, self.options.cases, self.place("cases")
        if isinstance(chosen, list):
            return named_cases(subject.holdout, chosen, place)
        if isinstance(chosen, CasesFile):
            required = [*subject.features, *self.options.background.same, *filter(None, [self.spec.data.id])]
            table = subject.reader.read(chosen.file, place, required, outcomes=False)
            if len(table.frame) > limits.CASES:
                cause = f"{table.name} has {len(table.frame):,} cases, and one audit takes {limits.CASES:,}."
                raise InputError(place, cause, "Audit with a few, then write the rest with `audit letters`.")
            require_own_ids(cases := rows_of(table, self.spec.data, subject.classes))
            return cases
        self.roles = default_cases(self.context, self.backgrounds)
        if self.roles:
            return subject.holdout.take(np.array(list(self.roles)))
        if shortage := self.backgrounds.shortage(self.backgrounds.keys(subject.holdout.frame.head(1))[0]):
            error = self._too_few(f"No case can have a letter. For the first, {shortage}.")
            raise error if self.options.background != Background() else NotAssessed(error.cause, error.remedy)
        raise NotAssessed("No held-out row has an id of its own.", "Name a column of unique ids as data.id.")

    def measure(self) -> Explanations:
        from audit.measurements.cases import explain_cases

        options = self.options
        records = explain_cases(
            self.context, self.cases, self.backgrounds, options.rule, options.reasons, self.seed
        )
        return Explanations(
            cases=[
                Case.model_validate({**record, "role": self.roles.get(position)})
                for record, position in zip(records, self.cases.positions, strict=True)
            ],
            rule=options.rule,
            reasons=options.reasons,
            background_from=self.backgrounds.source,
            description=options.background.description,
        )

    def judge(self, result: Explanations) -> Judgement:
        words, first, same = self.words, result.cases[0], self.options.background.same
        background = first.background
        if same:
            background = f"For each case, up to {words.cases(self.options.background.rows)} with its own "
            background += words.names(same)
        worst = max(max(case.standard_errors.values()) for case in result.cases)
        precision = f"sampled, with standard errors of at most {words.number(worst, 2)}"
        text = (
            f"{background}. Shapley values of the predicted {words.scale()} under the marginal rule, which fills unknown inputs "
            f"from those rows. They are {'exact' if all(c.exact for c in result.cases) else precision}, and "
            f"computed {first.path_text}."
        )
        headline = f"{words.count(len(result.cases), 'estimate is', 'estimates are')} traced to the inputs"
        shared = [
            "What caused the outcome, or what anyone should do: these are reasons for the estimate.",
            "The only true split: other rows to compare with give other figures, for another question.",
        ]
        return Judgement(
            headline=headline,
            reference=Reference(
                text=text,
                rows=first.background_rows,
                table=result.background_from,
                scale=first.scale,
                rule=result.rule,
                seed=self.seed,
                path=first.path,
            ),
            limits=shared,
            plain=Plain(
                headline=headline,
                summary="Each has its own letter, which gives the main reasons in everyday words.",
                reference=f"{background}.",
                limits=shared,
            ),
        )
