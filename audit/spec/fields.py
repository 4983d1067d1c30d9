"""Building blocks for the spec and for checks' options."""

import datetime
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, WithJsonSchema, model_validator
from pydantic.fields import FieldInfo

T = TypeVar("T")


def _as_text(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value  # a NumPy scalar
    return str(value) if isinstance(value, bool | int | float | datetime.date) else value


def _as_path(value: Any) -> Any:
    if isinstance(value, str) and any(character < " " for character in value):
        raise ValueError(
            "Double quotes made a control character of a backslash and a letter. "
            "Write a Windows path without quotes, or in single quotes."
        )
    return str(value).replace("\\", "/") if isinstance(value, str) or hasattr(value, "__fspath__") else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("It is blank. Fill it in, or remove the key.")
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


@dataclass(frozen=True)
class Looser:
    """Marks an option as a bar, and says which way makes it easier to pass."""

    way: Literal["higher", "lower", "changed"]


def looser(field: FieldInfo, value: Any, than: Any) -> bool | None:
    """Whether a value of this option is easier to pass than another. None if the option is not a bar."""
    for mark in field.metadata:
        if isinstance(mark, Looser):
            if mark.way == "changed" or value is None or than is None:
                return bool(value != than)
            return bool(value > than if mark.way == "higher" else value < than)
    return None


class FileName(str):
    """A path relative to the spec. The type lets the loader find every file that a spec names."""


Text = Annotated[
    str,
    BeforeValidator(_as_text),
    AfterValidator(_not_blank),
    WithJsonSchema({"type": ["string", "number", "boolean"]}),
]
File = Annotated[str, BeforeValidator(_as_path), AfterValidator(_not_blank), AfterValidator(FileName)]
Many = Annotated[list[T], BeforeValidator(_as_list)]
AnyCase = Annotated[T, BeforeValidator(_lower)]


class Keys(BaseModel):
    """A mapping in the spec. Unknown keys are errors, and a key left blank takes its default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        if given is None:
            return {}
        if not isinstance(given, dict):
            return cls.shorthand(given)
        known = cls.keys()
        return {key: value for key, value in given.items() if value is not None or key not in known}

    @classmethod
    def keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        """The mapping that a bare value stands for. Override it to accept one."""
        return value
