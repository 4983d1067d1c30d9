"""What a running check can see: the spec, the subject, earlier results and shared measurements."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from audit.about import Record
from audit.spec.fields import Keys
from audit.spec.model import Spec
from audit.spec.source import Source
from audit.words import Words

if TYPE_CHECKING:
    from audit.policy import Enforcer
    from audit.subject import Subject

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound=Record)
K = TypeVar("K", bound=Keys)


@dataclass
class Context:
    spec: Spec
    source: Source
    subject: "Subject"
    words: Words
    policy: "Enforcer | None" = None
    measured: dict[str, Record] = field(default_factory=dict)
    memo: dict[Hashable, Any] = field(default_factory=dict)

    def seed(self, name: str) -> int:
        """A seed for one purpose, so that no check's numbers depend on which others ran."""
        return int.from_bytes(hashlib.sha256(f"{self.spec.seed}/{name}".encode()).digest()[:4])

    def requirement_place(self, position: int) -> str:
        """Where one of `spec.requirements` was written: the policy's come first."""
        theirs = len(self.policy.policy.requirements) if self.policy else 0
        if self.policy and position < theirs:
            return self.policy.source.place("requirements", position)
        return self.source.place("requirements", position - theirs)

    def options(self, name: str, kind: type[K]) -> K:
        """A check's options, as the spec and the policy settled them."""
        return kind.model_validate(self.spec.checks.get(name) or {})

    def result(self, name: str, kind: type[R]) -> R | None:
        """What a check in `needs` measured, or None if it could not run."""
        result = self.measured.get(name)
        return result if isinstance(result, kind) else None


def once(measure: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
    """Make a measurement once per audit and per (hashable) arguments, however many checks ask."""

    @wraps(measure)
    def shared(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (measure.__module__, measure.__name__, args, tuple(sorted(kwargs.items())))
        if key not in context.memo:
            context.memo[key] = measure(context, *args, **kwargs)
        return context.memo[key]  # type: ignore[no-any-return]

    return shared
