"""The columns that a spec names, and the type that each role gives them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.columns import Column, Kind
from audit.errors import InputError
from audit.spec.model import Spec

if TYPE_CHECKING:
    from audit.plan import Plan

_ROLES: dict[str, Kind] = {"weight": "number", "time": "time", "id": "id", "entity": "id"}


def score_columns(spec: Spec) -> list[str]:
    scores = spec.model.scores
    return list(scores.values()) if isinstance(scores, dict) else [scores] if scores else []


def wanted_columns(plan: "Plan", inputs: Iterable[Column] = ()) -> dict[str, Column]:
    """Every column to read from the held-out table. Where two ask for one, the first sets its type."""
    spec, source = plan.spec, plan.source

    def named(name: str, *location: str, kind: Kind = "unknown") -> Column:
        return Column(name, kind, wanted_by=".".join(location[:2]), place=source.place(*location))

    roles = {role: name for role in ("target", *_ROLES) if (name := getattr(spec.data, role))}
    for role, name in roles.items():
        if role != "target" and name == spec.data.target:
            raise InputError(
                source.place("data", role), f"'{name}' is also the target.", "Name another column."
            )
    described = [named(name, "features", name) for name in spec.features]
    if "effect" in spec.checks:
        hint = " (if only a study's file has it, describe it under that study's own `features`)"
        described = [replace(column, wanted_by=column.wanted_by + hint) for column in described]
    columns: dict[str, Column] = {}
    for column in (
        *inputs,
        *(named(name, "data", role, kind=_ROLES.get(role, "unknown")) for role, name in roles.items()),
        *(named(name, "model", "scores") for name in score_columns(spec)),
        *(named(name, "model", "inputs") for name in spec.model.inputs or ()),
        *described,
        *(named(name, "groups", group) for group, names in spec.groups.items() for name in names),
        *(replace(column, place=column.place or source.place("checks")) for column in plan.columns()),
    ):
        columns.setdefault(column.name, column)
    return columns
