"""The house style of the reports."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, model_validator

from audit.spec.fields import AnyCase, File, Keys, Text

DATE_PARTS = re.compile("YYYY|M{1,4}|DD?")


def _colour(text: str) -> str:
    digits = text.strip().removeprefix("#").lower()
    if not re.fullmatch("([0-9a-f]{3}){1,2}", digits):
        raise ValueError(f"'{text}' is not a colour. Write its hex code in quotes, such as \"#1d4f91\".")
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


def _date_pattern(text: str) -> str:
    pattern = text.upper()
    parts = sorted(part[0] for part in DATE_PARTS.findall(pattern))
    if parts != ["D", "M", "Y"] or DATE_PARTS.sub("", pattern).strip(" ,./-"):
        raise ValueError(f"'{text}' is not a date format. Write it like DD.MM.YYYY, or MMMM D, YYYY.")
    return pattern


class Style(Keys):
    organisation: Text | None = None
    contact: Text | None = None
    """Whom the reader of a letter can ask."""
    logo: File | None = None
    """A PNG, JPEG or SVG file."""
    accent: Annotated[Text, AfterValidator(_colour)] = "#1d4f91"
    paper: AnyCase[Literal["a4", "letter"]] = "a4"
    numbers: Literal["1,234.5", "1.234,5", "1 234,5", "1 234.5", "1'234.5"] = "1,234.5"
    """How reports write a number."""
    dates: Annotated[Text, AfterValidator(_date_pattern)] = "D MMMM YYYY"
    """How reports write a date, from D or DD; M, MM, MMM or MMMM; and YYYY."""
    templates: File | dict[Text, File] | None = None
    """A folder of templates that replace ours, or a file for each name. Needs --trust-code."""

    @model_validator(mode="before")
    @classmethod
    def _accent_is_quoted(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("accent", "") is None:
            raise ValueError('Its accent is blank, for YAML reads # as a comment. Write "#1d4f91".')
        return given
