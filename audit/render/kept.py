"""Hold a house's template to what ours says of references, limits, findings and the verdict."""

import re
from collections.abc import Iterator

import cssselect2
import tinycss2
import tinyhtml5

from audit.errors import InputError

KEPT = ".notes p, .verdict h2, .findings td, .draft, .kept"
_NEVER_SHOWN = "head, script, style, template, [hidden], details:not([open])"
_HIDES = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent"
    r"|(opacity|font-size)\s*:\s*0[a-z%]*(?![\w.]))",
    re.IGNORECASE,
)


def require_kept(ours: str, theirs: str, report: str) -> None:
    shown = _squeezed("".join(_shown_text(theirs)))
    for element in _parsed(ours).query_all(KEPT):
        text = " ".join("".join(element.etree_element.itertext()).split())
        if _squeezed(text) not in shown:
            cause = f"The {report} report would leave out or hide: “{text[:160]}”."
            remedy = "Keep it. To leave out a whole section, use the audience's `drop`."
            raise InputError("style.templates", cause, remedy)


def _parsed(page: str) -> cssselect2.ElementWrapper:
    return cssselect2.ElementWrapper.from_html_root(tinyhtml5.parse(page))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _hiding_selectors(sheet: object) -> Iterator[str]:
    """Under any medium: what is hidden on screen or on paper counts as hidden."""
    for rule in tinycss2.parse_blocks_contents(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule" and rule.content:
            yield from _hiding_selectors(rule.content)
        elif rule.type == "qualified-rule" and _HIDES.search(tinycss2.serialize(rule.content)):
            yield tinycss2.serialize(rule.prelude)


def _shown_text(page: str) -> Iterator[str]:
    root = _parsed(page)
    sheets = "".join(style.etree_element.text or "" for style in root.query_all("style"))
    try:
        hidden = {e.etree_element for e in root.query_all(_NEVER_SHOWN, *_hiding_selectors(sheets))}
    except cssselect2.SelectorError as error:
        cause = f"A rule that hides something has a selector that cannot be checked ({error})."
        raise InputError("style.templates", cause, "Simplify it.") from None

    def walk(element: cssselect2.ElementWrapper) -> Iterator[str]:
        node = element.etree_element
        if node not in hidden and not _HIDES.search(node.get("style", "")):
            yield node.text or ""
            children = {child.etree_element: child for child in element.iter_children()}
            for child in node:
                yield from walk(children[child]) if child in children else ()
                yield child.tail or ""

    return walk(root)
