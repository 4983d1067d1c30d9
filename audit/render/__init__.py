"""From saved results to charts, HTML and PDF. Nothing here sees a model or a table."""

from collections.abc import Collection, Iterable

from audit.errors import InputError, suggest

PIPELINE_FILES = {"junit": "junit.xml", "markdown": "summary.md"}
FORMATS = ("html", "pdf", "json", *PIPELINE_FILES)
DEFAULT_FORMATS = ("html", "pdf")


class PdfUnavailable(RuntimeError):
    """A PDF could not be written. The message says why, and what to install."""


def check_formats(formats: str | Iterable[str]) -> frozenset[str]:
    names = formats.split(",") if isinstance(formats, str) else formats
    wanted = frozenset(name.strip().lower() for name in names)
    for name in sorted(wanted - set(FORMATS)):
        raise InputError("--format", f"There is no format '{name}'.", suggest(name, FORMATS))
    return wanted


def formats_of(names: Collection[str]) -> set[str]:
    """The formats that an audit's files were written in."""
    pages = {form for form in DEFAULT_FORMATS if any(name.endswith(f".{form}") for name in names)}
    return {"json", *pages, *(form for form, name in PIPELINE_FILES.items() if name in names)}
