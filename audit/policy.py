"""A reviewer's policy, which a spec can tighten and never loosen."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from audit.errors import InputError
from audit.provenance import sha256
from audit.results import PolicyUse
from audit.spec.fields import Keys, looser
from audit.spec.model import Feature, Spec
from audit.spec.policy import Policy
from audit.spec.source import Source, read_source
from audit.spec.validate import files_named, validate

Reasons = dict[tuple[str, str], str]

# A spec may set these keys only if the policy states or allows them.
_GUARDED: Reasons = {
    ("data", "weight"): "Weights change every figure",
    ("data", "entity"): "Entities widen every interval, which can put a clear miss in doubt",
    ("data", "missing"): "Marks for a gap can hide outcomes, inputs and groups",
    ("model", "scores"): "Scores alone leave the model unexamined",
}
# These matter once the policy names the files. Until then the team could as well change a file.
_GUARDED_WITH_FILES: Reasons = {
    ("data", "target"): "The target decides what counts as right",
    ("data", "time"): "Rows with different times are not taken for copies",
    ("data", "sheet"): "The sheet decides which rows are audited",
    ("data", "decimal"): "The decimal mark decides how numbers are read",
    ("data", "dates"): "The order of day and month decides how dates are read",
    ("model", "inputs"): "The list of inputs decides which columns the model is given",
    ("model", "classes"): "The list of classes decides what the model's outputs mean",
}
_GUARDED_WITH_CLASS: Reasons = {("data", "positive"): "The class decides what the policy's bars mean"}
_OF_ONE_CLASS = {"average_precision", "precision", "recall", "false_positive_rate", "false_negative_rate"}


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
        stated = {"data": policy.data, "model": policy.model}
        facts = {section: keys.model_dump(exclude_none=True) for section, keys in stated.items()}
        _check_agreement(spec, facts, source)
        self._check_freedoms(spec, facts, source)
        ours, theirs = spec.model.decision, policy.decision
        if ours and theirs and (ours.threshold, ours.adverse) != (theirs.threshold, theirs.adverse):
            remedy = f"Use the threshold {theirs.threshold:g}, adverse {theirs.adverse}."
            raise InputError(source.place("model", "decision"), "It is not the policy's decision.", remedy)
        if spec.seed not in (0, policy.seed):
            self.overruled.append("The spec sets its own seed.")
        return spec.model_copy(
            update={
                "data": spec.data.model_copy(update=facts["data"]),
                "model": spec.model.model_copy(update=facts["model"] | {"decision": ours or theirs}),
                "features": self._features(spec),
                "seed": policy.seed,
                "requirements": [
                    *policy.requirements,
                    *(r for r in spec.requirements if r not in policy.requirements),
                ],
            }
        )

    def _features(self, spec: Spec) -> dict[str, Feature]:
        features = dict(spec.features)
        for name, stated in self.policy.features.items():
            own = features.get(name, Feature())
            facts = stated.model_dump(exclude_defaults=True)
            if own.available == "after":  # the stricter word
                facts.pop("available", None)
            elif own.available and stated.available == "after":
                self.overruled.append(f"The spec says that '{name}' is known before the prediction.")
            features[name] = own.model_copy(update=facts)
        return features

    def _check_freedoms(self, spec: Spec, facts: dict[str, dict[str, Any]], source: Source) -> None:
        policy = self.policy
        guarded = _GUARDED | (_GUARDED_WITH_FILES if policy.sha256 else {})
        if policy.decision or any(bar.metric in _OF_ONE_CLASS for bar in policy.requirements):
            guarded |= _GUARDED_WITH_CLASS
        taken = [
            (section, key)
            for section, key in guarded
            if getattr(getattr(spec, section), key) and key not in (*facts[section], *policy.allow)
        ]
        if taken:
            cause = f"{guarded[taken[0]]}, and the policy does not allow the spec to choose that."
            keys = ", ".join(key for _, key in taken)
            remedy = f"Remove it, or have the reviewer state it in {self.name} or add `allow: [{keys}]`."
            raise InputError(source.place(*taken[0]), cause, remedy)
        if any(spec.data.id in bar.by for bar in policy.requirements):  # ids are never put into bands
            cause = f"The policy sets a bar for each group of '{spec.data.id}'."
            raise InputError(source.place("data", "id"), cause, "Name a column of unique ids, or none.")

    def check_files(self, files: dict[str, Path]) -> None:
        for role, digest in self.policy.sha256.items():
            if role not in files or sha256(files[role]) != digest:
                cause = f"The spec's {role} is not the file that the policy names: its SHA-256 differs."
                raise InputError(self.source.place("sha256", role), cause, "Audit that file.")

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
            elif isinstance(ours, list) and isinstance(theirs, list) and not is_looser:
                merged[name] = [*theirs, *(item for item in ours if item not in theirs)]
            elif isinstance(ours, dict) and not is_looser:
                merged[name] = ours | theirs
            else:
                merged[name] = theirs
                if ours != theirs:
                    self.overruled.append(f"The spec sets its own {check}.{info.alias or name}.")
        return own.model_copy(update=merged)


def _check_agreement(spec: Spec, facts: dict[str, dict[str, Any]], source: Source) -> None:
    for section, stated in facts.items():
        for key, wanted in stated.items():
            given = getattr(getattr(spec, section), key)
            agrees = (
                set(given) <= set(wanted)
                if key == "missing"
                else _shown(given).lower() == _shown(wanted).lower()
            )
            if given and not agrees:
                cause = f"It is {_shown(given)}, and the policy says {_shown(wanted)}."
                raise InputError(source.place(section, key), cause, "Follow the policy, or have it changed.")


def _shown(value: object) -> str:
    return f"[{', '.join(value)}]" if isinstance(value, list) else f"'{value}'"
