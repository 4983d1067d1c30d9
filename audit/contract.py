"""What a check is. Built-in and third-party checks use the same contract.

Listing and validating checks must stay quick, so a check's module imports NumPy, pandas and the
numerical methods inside the functions that use them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, get_args

from audit.about import Record
from audit.columns import Column
from audit.context import Context
from audit.errors import InputError, NotAssessed
from audit.results import Exhibit, Finding, Limits, Page, Plain, Reference, Sentence
from audit.spec.fields import File, Keys, Looser, Many, Text

if TYPE_CHECKING:
    from audit.spec.model import Spec

__all__ = [
    "Check", "Column", "Context", "Exhibit", "File", "Finding", "InputError", "Judgement", "Keys",
    "Looser", "Many", "NotAssessed", "Plain", "Record", "Reference", "Text",
]  # fmt: skip

OptionsT = TypeVar("OptionsT", bound=Keys)
ResultT = TypeVar("ResultT", bound=Record)


class Judgement(Record):
    """A check's conclusion. It cannot be built without a reference and a limit."""

    headline: Sentence
    reference: Reference
    limits: Limits
    findings: list[Finding] = []
    plain: Plain | None = None
    """What a manager reads. Without it, a manager gets the developer's wording."""
    exhibits: list[Exhibit] = []
    not_assessed: list[str] = []


class Check(ABC, Generic[OptionsT, ResultT]):
    """Subclass as `Check[Options, Result]`. An instance holds its options and the audit's context."""

    name: ClassVar[str]
    title: ClassVar[str]
    question: ClassVar[str]
    audiences: ClassVar[tuple[Page, ...]] = ("developer",)
    always: ClassVar[bool] = False
    """Runs, and decides, in every audit."""
    enabled_by: ClassVar[str | None] = None
    """Set where the check runs only when configured: the sentence that says how."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Checks that run first; `context.result` gives what they measured."""
    explains: ClassVar[bool] = False
    """Describes the model's behaviour, so it is marked when the model is unreliable."""

    def __init__(self, options: OptionsT, context: Context) -> None:
        self.options, self.context = options, context
        self.spec, self.subject, self.words = context.spec, context.subject, context.words
        self.seed = context.seed(self.name)

    @classmethod
    def types(cls) -> tuple[type[Keys], type[Record]]:
        """The models of the options and of the result."""
        bases: tuple[Any, ...] = cls.__orig_bases__  # type: ignore[attr-defined]
        options, result = get_args(bases[0])
        return options, result

    @classmethod
    def configured_by(cls, spec: "Spec") -> bool:
        """Whether something outside the check's own key asks for it."""
        return False

    @classmethod
    def columns(cls, options: OptionsT, spec: "Spec") -> Iterable[Column]:
        """Columns of the audited tables that the check reads, besides the model's inputs."""
        return ()

    def place(self, *location: str | int) -> str:
        """Where an option of this check stands in the spec, for an `InputError`."""
        return self.context.source.place("checks", self.name, *location)

    def prepare(self) -> None:
        """Raise `InputError` for options that do not fit the data. Runs before any check measures."""

    @abstractmethod
    def measure(self) -> ResultT:
        """Compute the numbers, or raise `NotAssessed`."""

    @abstractmethod
    def judge(self, result: ResultT) -> Judgement:
        """Say what the numbers mean."""
