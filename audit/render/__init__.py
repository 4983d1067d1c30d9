"""From saved results to charts, HTML and PDF. Nothing here sees a model or a table."""

from collections.abc import Iterable

from audit.errors import InputError, suggest

FORMATS = ("html", "pdf", "json")
DEFAULT_FORMATS = ("html", "pdf")


class PdfUnavailable(RuntimeError):
    """A PDF could not be written. The message says why, and what to install."""


def check_formats(formats: str | Iterable[str]) -> frozenset[str]:
    names = formats.split(",") if isinstance(formats, str) else formats
    wanted = frozenset(name.strip().lower() for name in names)
    for name in sorted(wanted - set(FORMATS)):
        raise InputError("--format", f"There is no format '{name}'.", suggest(name, FORMATS))
    return wanted
