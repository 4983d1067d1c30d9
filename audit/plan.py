"""From a spec to the checks that will run, without opening the model or the tables."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from audit.columns import Column
from audit.errors import InputError, suggest
from audit.house import with_templates_listed
from audit.policy import Enforcer
from audit.provenance import file_key
from audit.registry import CheckType, known_checks
from audit.results import Page, Reader
from audit.spec.fields import Keys, looser
from audit.spec.model import Audience, Spec
from audit.spec.source import Location, Source, read_source
from audit.spec.validate import files_named, validate

PAGES: tuple[Page, ...] = get_args(Page)


@dataclass(frozen=True)
class Step:
    check: CheckType
    options: Keys
    configured: bool

    @property
    def deciding(self) -> bool:
        return self.check.always or self.configured

    @property
    def enabled(self) -> bool:
        return self.configured or self.check.enabled_by is None


@dataclass(frozen=True)
class Plan:
    spec: Spec
    source: Source
    readers: list[Reader]
    steps: list[Step]
    enforcer: Enforcer | None

    def files(self) -> Iterator[tuple[Location, str]]:
        """Every file that the spec names, with where it names it."""
        yield from files_named(self.spec)
        for step in self.steps:
            yield from files_named(step.options, ("checks", step.check.name))

    def lacks(self, section: str, key: str) -> InputError:
        """For a key that only a live Python object can stand in for."""
        return InputError(self.source.place(section), f"The key '{key}' is missing.", f"Add `{key}: FILE`.")

    def columns(self) -> list[Column]:
        """The columns that checks read besides the model's inputs."""
        return [c for step in self.steps if step.enabled for c in step.check.columns(step.options, self.spec)]

    def loosened(self) -> list[str]:
        """A sentence for each bar that is easier to pass than its default."""
        return [
            f"{step.check.name}.{name} is {_shown(value)}; the default is {_shown(field.default)}."
            for step in self.steps
            for name, field in type(step.options).model_fields.items()
            if looser(field, value := getattr(step.options, name), field.default)
        ]

    def resolved(self) -> dict[str, Any]:
        """The spec with its defaults and the policy's demands filled in."""
        return self.spec.model_dump(mode="json", exclude_none=True)


def _shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def make_plan(
    spec: str | Path | Mapping[str, Any],
    audiences: Sequence[str] = (),
    live: Collection[str] = (),
    policy: str | Path | None = None,
) -> Plan:
    """`audiences`, if given, stand in for the spec's own. `live` names the inputs given as objects."""
    source = Source(dict(spec)) if isinstance(spec, Mapping) else read_source(Path(spec))
    return plan_from(source, audiences, live, Enforcer.read(Path(policy)) if policy else None)


def plan_from(
    source: Source,
    audiences: Sequence[str] = (),
    live: Collection[str] = (),
    enforcer: Enforcer | None = None,
) -> Plan:
    if not source.content or not isinstance(source.content, dict):
        remedy = "A spec needs at least `model: {path: FILE}` and `data: {holdout: FILE, target: COLUMN}`."
        raise InputError(source.place(), "It holds no keys.", remedy)
    spec = validate(Spec, source.content, source)
    _check_names(spec.checks, source, ("checks",), by_key=True)
    if enforcer:
        _check_names(enforcer.policy.checks, enforcer.source, ("checks",), by_key=True)
        _check_names(enforcer.policy.require, enforcer.source, ("require",), by_key=False)
        spec = enforcer.spec(spec, source)
    if "current" in live:  # it asks for drift, as data.current does
        spec = spec.model_copy(update={"checks": {"drift": None} | spec.checks})
    spec = spec.model_copy(update={"style": with_templates_listed(spec.style, source)})
    if audiences:
        spec = spec.model_copy(update={"audiences": _chosen(spec, audiences)})
    readers = _readers(spec, source)
    steps = _steps(spec, source, readers, enforcer)
    options = {
        s.check.name: s.options.model_dump(mode="json", exclude_none=True) for s in steps if s.configured
    }
    plan = Plan(spec.model_copy(update={"checks": options}), source, readers, steps, enforcer)
    files = {}
    for location, name in plan.files():
        if file_key(location) not in live:
            files[file_key(location)] = source.folder / name
            _check_file(source.folder / name, name, source.place(*location))
    if enforcer:
        enforcer.check_files(files)
    return plan


def _check_file(path: Path, name: str, place: str) -> None:
    try:
        if path.is_file():
            return
        near = suggest(path.name, sorted(p.name for p in path.parent.iterdir()))
    except (OSError, ValueError):
        near = ""
    remedy = near if near.startswith("Did") else "Check the path: it is relative to the spec's folder."
    raise InputError(place, f"There is no file '{name}'.", remedy)


def _check_names(
    names: Sequence[str] | Mapping[str, Any], source: Source, at: Location, by_key: bool
) -> None:
    for position, name in enumerate(names):
        if name not in known_checks():
            place = source.place(*at, name if by_key else position)
            raise InputError(place, f"There is no check '{name}'.", suggest(name, known_checks(), most=30))


def _chosen(spec: Spec, names: Sequence[str]) -> list[Audience]:
    defined: dict[str, Audience] = {page: Audience(name=page) for page in PAGES}
    defined |= {audience.name: audience for audience in spec.audiences}
    listed = names if isinstance(names, str) else ",".join(names)
    wanted = dict.fromkeys(name.strip().lower() for name in listed.split(","))
    for name in wanted:
        if name not in defined:
            raise InputError("--audience", f"There is no audience '{name}'.", suggest(name, defined))
    return [defined[name] for name in wanted]


def _readers(spec: Spec, source: Source) -> list[Reader]:
    readers: dict[str, Reader] = {}
    for position, audience in enumerate(spec.audiences):
        at = ("audiences", position)
        like = audience.like or audience.name
        if like not in PAGES:
            remedy = suggest(like, PAGES) + " Define your own as {name: NAME, like: manager}."
            raise InputError(source.place(*at), f"There is no built-in audience '{like}'.", remedy)
        if audience.name in readers:
            raise InputError(source.place(*at), f"'{audience.name}' is listed twice.", "Remove one.")
        _check_names(audience.add, source, (*at, "add"), by_key=False)
        _check_names(audience.drop, source, (*at, "drop"), by_key=False)
        checks = [
            name
            for name, check in known_checks().items()
            if (like in (*check.audiences, "governance") or name in audience.add)
            and name not in audience.drop
        ]
        if like == "customer" and "local_shap" not in checks:
            raise InputError(source.place(*at, "drop"), "A letter is made of local_shap.", "Keep that check.")
        readers[audience.name] = Reader(name=audience.name, like=like, checks=checks)
    return list(readers.values())


def _steps(spec: Spec, source: Source, readers: list[Reader], enforcer: Enforcer | None) -> list[Step]:
    """The checks to run, each after those it needs."""
    steps: dict[str, Step] = {}

    def step_for(check: CheckType) -> Step:
        name, model, given = check.name, check.types()[0], spec.checks.get(check.name)
        if enforcer:
            options = enforcer.options(name, model, given, source)
        else:
            options = validate(model, given, source, ("checks", name))
        required = enforcer is not None and enforcer.requires(name)
        return Step(check, options, required or name in spec.checks or check.configured_by(spec))

    def add(step: Step) -> None:
        for need in step.check.needs if step.enabled else ():
            add(candidates[need])
        steps.setdefault(step.check.name, step)

    candidates = {name: step_for(check) for name, check in known_checks().items()}
    for name, step in candidates.items():
        if step.deciding or any(name in reader.checks for reader in readers):
            add(step)
    return list(steps.values())
