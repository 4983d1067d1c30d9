"""A reviewer's policy, which a spec can tighten and never loosen."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from audit.errors import InputError
from audit.provenance import sha256
from audit.results import PolicyUse
from audit.spec.fields import AnyCase, Keys, Many, Text, looser
from audit.spec.governance import Requirement, Waiver
from audit.spec.model import Decision, Feature, Spec
from audit.spec.source import Source, read_source
from audit.spec.validate import files_named, validate

Digest = AnyCase[Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]]
RecordKey = Literal[
    "purpose", "population", "owner", "version", "excluded_uses", "assumptions", "data_origin", "monitoring",
    "approvers", "leakage",
]  # fmt: skip


class Roles(Keys):
    target: Text | None = None
    positive: Text | None = None
    entity: Text | None = None
    time: Text | None = None
    weight: Text | None = None


class Policy(Keys):
    """What a reviewer demands of an audit."""

    title: Text | None = None
    require: Many[str] = Field(default_factory=list)
    """Checks that must run, and that decide."""
    checks: dict[str, Any] = Field(default_factory=dict)
    """Options for checks, which are then required too."""
    requirements: list[Requirement] = Field(default_factory=list)
    waivers: list[Waiver] = Field(default_factory=list)
    record: Many[AnyCase[RecordKey]] = Field(default_factory=list)
    """What the owner must state."""
    data: Roles = Roles()
    """Roles that the spec may leave out but not contradict."""
    sha256: dict[AnyCase[Literal["model", "holdout", "train", "current"]], Digest] = Field(
        default_factory=dict
    )
    """The files that must be audited, so that the spec cannot pick kinder rows."""
    decision: Decision | None = None
    features: dict[Text, Feature] = Field(default_factory=dict)
    """What the reviewer knows of columns, such as their timing. It outranks the spec."""
    allow: Many[AnyCase[Literal["weight", "missing", "scores"]]] = Field(default_factory=list)
    """How the spec may choose what is measured: by weights, marks for a missing outcome, or scores."""


@dataclass
class Enforcer:
    """Lays a policy over a spec, and keeps a sentence for each thing that it overrules."""

    policy: Policy
    source: Source
    sha256: str
    name: str
    overruled: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "Enforcer":
        source = read_source(path)
        if not source.content:
            raise InputError(source.place(), "It holds no keys.", "Write at least `title: ...`.")
        return cls(validate(Policy, source.content, source), source, sha256(path), path.name)

    @classmethod
    def stored(cls, used: PolicyUse) -> "Enforcer":
        source = Source(used.content, Path(used.name))
        return cls(validate(Policy, used.content, source), source, used.sha256, used.name)

    def use(self) -> PolicyUse:
        content = self.policy.model_dump(mode="json", exclude_defaults=True)
        return PolicyUse(name=self.name, sha256=self.sha256, content=content, overruled=self.overruled)

    def requires(self, check: str) -> bool:
        if check == "requirements" and self.policy.record:
            return True
        return check in self.policy.require or check in self.policy.checks

    def spec(self, spec: Spec, source: Source) -> Spec:
        policy = self.policy
        roles = policy.data.model_dump(exclude_none=True)
        for role, wanted in roles.items():
            if (given := getattr(spec.data, role)) is not None and given.casefold() != wanted.casefold():
                cause = f"It is '{given}', and the policy says '{wanted}'."
                raise InputError(source.place("data", role), cause, "Follow the policy, or have it changed.")
        ours, theirs = spec.model.decision, policy.decision
        if ours and theirs and (ours.threshold, ours.adverse) != (theirs.threshold, theirs.adverse):
            remedy = f"Use the threshold {theirs.threshold:g}, adverse {theirs.adverse}."
            raise InputError(source.place("model", "decision"), "It is not the policy's decision.", remedy)
        if spec.data.weight and "weight" not in roles:
            self.permit("weight", source.place("data", "weight"), "Weights change every figure")
        if spec.model.scores:
            self.permit("scores", source.place("model", "scores"), "Scores alone leave the model unexamined")
        features = dict(spec.features)
        for name, stated in policy.features.items():
            own = features.get(name, Feature())
            facts = stated.model_dump(exclude_defaults=True)
            if own.available == "after":  # the stricter word
                facts.pop("available", None)
            elif own.available and stated.available == "after":
                self.overruled.append(f"The spec says that '{name}' is known before the prediction.")
            features[name] = own.model_copy(update=facts)
        return spec.model_copy(
            update={
                "data": spec.data.model_copy(update=roles),
                "model": spec.model.model_copy(update={"decision": ours or theirs}),
                "features": features,
                "requirements": [
                    *policy.requirements,
                    *(r for r in spec.requirements if r not in policy.requirements),
                ],
            }
        )

    def check_files(self, files: dict[str, Path]) -> None:
        for role, digest in self.policy.sha256.items():
            if role not in files or sha256(files[role]) != digest:
                cause = f"The spec's {role} is not the file that the policy names: its SHA-256 differs."
                raise InputError(self.source.place("sha256", role), cause, "Audit that file.")

    def permit(self, freedom: str, place: str, reason: str) -> None:
        if freedom not in self.policy.allow:
            remedy = f"Remove it, or have the reviewer add `allow: [{freedom}]` to {self.name}."
            raise InputError(place, f"{reason}, and the policy does not allow that.", remedy)

    def options(self, check: str, model: type[Keys], given: Any, source: Source) -> Keys:
        """A bar takes the stricter of the spec's value and the policy's, or else the default.

        Other options that the policy sets are joined with the spec's if they are lists or mappings, and
        otherwise replace them.
        """
        at = ("checks", check)
        demanded = validate(model, self.policy.checks.get(check), self.source, at)
        for location, _ in files_named(demanded, at):
            raise InputError(self.source.place(*location), "A policy names no files.", "Move it to the spec.")
        if given is None:
            return demanded
        own, merged = validate(model, given, source, at), {}
        for name, info in model.model_fields.items():
            ours, theirs = getattr(own, name), getattr(demanded, name)
            if name not in own.model_fields_set:
                merged[name] = theirs
            elif (is_looser := looser(info, ours, theirs)) is False or (
                is_looser is None and name not in demanded.model_fields_set
            ):
                continue
            elif isinstance(ours, list) and isinstance(theirs, list):
                merged[name] = [*theirs, *(item for item in ours if item not in theirs)]
            else:
                merged[name] = ours | theirs if isinstance(ours, dict) else theirs
                if ours != theirs and not isinstance(ours, dict):
                    self.overruled.append(f"The spec sets its own {check}.{info.alias or name}.")
        return own.model_copy(update=merged)
