"""The house style of the reports."""

from typing import Literal

from pydantic import Field

from audit.spec.fields import AnyCase, Keys, Text


class Style(Keys):
    organisation: Text | None = None
    contact: Text | None = None
    """Whom the reader of a letter can ask."""
    accent: str = Field("#1d4f91", pattern=r"^#[0-9a-fA-F]{6}$")
    paper: AnyCase[Literal["a4", "letter"]] = "a4"
