"""A quick way to the PDF of a one-page letter.

WeasyPrint makes the stationery once: masthead, footer, embedded fonts and PDF/A metadata. It also
computes the styles. Each letter's own text and bars are then set on a copy. This knows only what a
plain letter needs; for anything else it raises `Unsupported`, and WeasyPrint lays out the whole page.
"""

import html
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from audit.render.typeset.faces import COMMON, repertoire
from audit.render.typeset.layout import Layout
from audit.render.typeset.stationery import Stationery
from audit.render.typeset.styles import Styles, Unsupported

__all__ = ["Typesetter", "Unsupported"]

_LATER_PAGES = re.compile(r' data-kind="[^"]*"')  # the running header names the case
_IMAGE = re.compile(r' src="[^"]*"')


class Typesetter:
    """`parse` gives WeasyPrint's `HTML` of a text, and `settings` are the options of its `render`."""

    def __init__(self, parse: Callable[[str], Any], settings: dict[str, Any]) -> None:
        self._parse, self._styles = parse, Styles(settings)
        self._stationery = lru_cache(maxsize=4)(
            lambda top, characters: Stationery(parse, settings, top, characters)
        )

    def __call__(self, body: str) -> bytes:
        if '<main class="letter' not in body or "<h1" not in body or "<style" in body:
            raise Unsupported
        used = set(html.unescape(body)) - set("\n\t")
        if not used <= repertoire():
            raise Unsupported
        top = _LATER_PAGES.sub("", body[: body.index("<h1")])
        stationery = self._stationery(top, COMMON if used <= COMMON else repertoire())
        page = self._styles.tree(self._parse(_IMAGE.sub("", body)))
        return stationery.filled(Layout(page, stationery.area, stationery.fonts).tags)
