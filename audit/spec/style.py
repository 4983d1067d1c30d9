"""The house style of the reports."""

from typing import Literal

from audit.spec.fields import AnyCase, Keys, Text


class Style(Keys):
    organisation: Text | None = None
    contact: Text | None = None
    """Whom the reader of a letter can ask."""
    paper: AnyCase[Literal["a4", "letter"]] = "a4"
