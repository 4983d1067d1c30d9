"""HTML to PDF, with no file or address opened on the way."""

import atexit
import gc
import io
import logging
import re
import threading
import unicodedata
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from typing import Any

from audit.render import PdfUnavailable
from audit.render.archival import conform
from audit.render.pages import font_faces
from audit.render.typeset import Typesetter, Unsupported

PANGO = (
    "PDFs need the Pango library. Install it, then run `audit render` on the folder, "
    "or `audit letters` again.\n"
    "  Debian, Ubuntu: sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0\n"
    "  Fedora: sudo dnf install pango    macOS: brew install pango\n"
    "  conda: conda install -c conda-forge pango"
)
_one_at_a_time = threading.Lock()  # Pango's fonts are shared, and a cluster's worker has threads


def load_weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # its banner, without Pango
            import weasyprint
    except OSError as error:
        raise PdfUnavailable(PANGO) from error
    return weasyprint


class _MissingGlyphs(logging.Handler):
    """WeasyPrint draws an empty box for a character that no font has, and only logs it."""

    def __init__(self) -> None:
        super().__init__()
        self.characters: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if ".notdef" in message and (found := re.search(r"U\+([0-9A-F]+)", message)):
            self.characters.append(chr(int(found[1], 16)))


@cache
def _settings(style_sheet: str) -> dict[str, Any]:
    """Parsing the style sheet and loading the fonts cost more than a letter does, so they are kept."""
    weasyprint = load_weasyprint()
    fonts = weasyprint.text.fonts.FontConfiguration()
    sheet = weasyprint.CSS(string=font_faces() + style_sheet, font_config=fonts, url_fetcher=_fetcher())
    return {"stylesheets": [sheet], "font_config": fonts, "pdf_variant": "pdf/a-3a"}


@cache
def _fetcher() -> Any:
    return load_weasyprint().URLFetcher(allowed_protocols={"data"})


def _parse(body: str) -> Any:
    return load_weasyprint().HTML(string=body, url_fetcher=_fetcher())


@cache
def _typesetter(style_sheet: str) -> Typesetter:
    return Typesetter(_parse, _settings(style_sheet))


@atexit.register
def _release_fonts() -> None:
    """WeasyPrint deletes its copies of the fonts on collection, which fails once Python is closing."""
    if _settings.cache_info().currsize:
        _typesetter.cache_clear()
        _settings.cache_clear()
        gc.collect()


def to_pdf(body: str, style_sheet: str) -> bytes:
    """A plain one-page letter is set on stationery, which is several times quicker."""
    with _one_at_a_time:
        try:
            return _typesetter(style_sheet)(body)
        except Unsupported:
            pass
        except (AttributeError, ImportError, KeyError, TypeError, ValueError):
            # Typesetting reads parts of WeasyPrint that another version may lay out differently.
            logging.getLogger("audit").debug("A letter could not be typeset.", exc_info=True)
        return laid_out(body, style_sheet)


def _without_final_spaces(body: str) -> str:
    """WeasyPrint leaves a word alone on its line when a run of text fits but for the space at its end."""
    body = re.sub(r"""[ \n]+(?=</(?:p|td|th|h\d|li|figcaption)>|<span class="next">)""", "", body)
    return re.sub(r"""[ \n]+(<(?:b|small|span class="muted")>)""", r"\1 ", body)


def laid_out(body: str, style_sheet: str) -> bytes:
    """Any page, wholly by WeasyPrint."""
    settings, missing, log = _settings(style_sheet), _MissingGlyphs(), logging.getLogger("weasyprint")
    log.addHandler(missing)
    try:
        pdf: bytes = _parse(_without_final_spaces(body)).write_pdf(finisher=conform, **settings)
    finally:
        log.removeHandler(missing)
    for character in missing.characters:
        name = unicodedata.name(character, "unnamed")
        package = "fonts-noto-cjk" if unicodedata.east_asian_width(character) in "WF" else "fonts-noto-core"
        package = "fonts-symbola" if unicodedata.category(character) == "So" else package
        raise PdfUnavailable(
            f"No installed font has the character {character} (U+{ord(character):04X}, {name}). Install "
            f"a font that does (Debian, Ubuntu: sudo apt-get install {package}), then run `audit render` on "
            "the folder, or `audit letters` again."
        )
    return pdf
