"""Validate part of a spec, and turn pydantic's complaints into a place, a cause and a remedy."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from audit.errors import InputError, suggest
from audit.spec.fields import FileName, Keys
from audit.spec.source import Location, Source

K = TypeVar("K", bound=Keys)

_EXPECTED = {
    "dict_type": "keys and values",
    "model_type": "keys and values",
    "list_type": "a list, such as [a, b]",
    "string_type": "text; put quotes around text that holds a colon",
    "int_parsing": "a whole number, with no separators",
    "float_parsing": "a number, with a point for decimals",
    "bool_parsing": "true or false",
}


def validate(model: type[K], content: Any, source: Source, at: Location = ()) -> K:
    try:
        return model.model_validate(content)
    except ValidationError as failure:
        # A mistyped key also shows up as a missing one, and a union complains once for each branch:
        # the unknown key, then the deepest complaint, is the one that names the cause.
        errors = failure.errors()
        error = max(errors, key=lambda e: (e["type"] == "extra_forbidden", len(_given(e["loc"], content))))
        location = _given(error["loc"], content)
        raise InputError(source.place(*at, *location), *_explain(error, model, location)) from None


def files_named(value: Any, at: Location = ()) -> Iterator[tuple[Location, str]]:
    """Every path inside a validated spec or options, with its location."""
    if isinstance(value, FileName):
        yield at, value
    elif isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            yield from files_named(getattr(value, name), (*at, field.alias or name))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from files_named(item, (*at, key))


def _given(location: Location, content: Any) -> Location:
    """The parts of a location that the user wrote: pydantic adds the names of a union's branches."""
    parts = []
    for part in location:
        in_list = isinstance(content, list) and isinstance(part, int)
        if in_list or (isinstance(content, dict) and part in content):
            parts.append(part)
            content = content[part]
    return tuple(parts)


def _models_in(annotation: Any) -> Iterator[type[Keys]]:
    if isinstance(annotation, type) and issubclass(annotation, Keys):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _keys_at(model: type[Keys], location: Location) -> list[str]:
    for part in location:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        if part in fields:
            model = next(_models_in(fields[str(part)].annotation), model)
    return model.keys()


def _explain(error: ErrorDetails, model: type[Keys], location: Location) -> tuple[str, str]:
    kind, key = error["type"], error["loc"][-1] if error["loc"] else None
    if kind == "extra_forbidden":
        known = _keys_at(model, location[:-1])
        return f"'{key}' is not a key here.", suggest(key, known, most=20) if known else "Remove it."
    if kind == "missing":
        return f"The key '{key}' is missing.", "Add it."
    if kind == "value_error":
        cause, _, remedy = str(error["ctx"]["error"]).partition(". ")
        return f"{cause}.", remedy
    if kind == "too_long":
        found, most = error["ctx"]["actual_length"], error["ctx"]["max_length"]
        if isinstance(error["input"], str):
            return f"It is longer than the limit of {most:,} characters.", "Shorten it."
        return f"It lists {found or 'more'} values, and the limit is {most:,}.", "Shorten the list."
    value = error["input"]
    if value is None and kind == "string_type":
        return "It is blank, or a word that YAML reads as blank.", 'Fill it in, or use quotes, as in "NULL".'
    shown = f"'{value}'"[:80] if isinstance(value, str | int | float) else "This value"
    if kind in _EXPECTED:
        return f"{shown} does not fit here.", f"Write {_EXPECTED[kind]}."
    return f"{shown} does not fit here.", error["msg"].replace("Input", "It", 1) + "."
