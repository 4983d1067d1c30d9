"""Break an element's text into lines, and write them as PDF operators."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from audit.render.typeset.faces import face
from audit.render.typeset.styles import Node, Style, Unsupported

_PIECES = re.compile(r"[ \t\n]+|[^ \t\n]+")


class Piece(NamedTuple):
    """A space, or the part of a word that has one style."""

    text: str
    style: Style
    glyphs: str
    width: float


Line = list[Piece]


def piece(text: str, style: Style) -> Piece:
    if not style.bundled:
        raise Unsupported
    glyphs, width = face(style.weight).shaped(text)
    return Piece(text, style, glyphs, width * style.size / 1000 + style.spacing * len(text))


def _pieces(node: Node) -> Iterator[Piece]:
    def split(text: str) -> Iterator[Piece]:
        return (piece(part.strip(" \t\n") or " ", node.style) for part in _PIECES.findall(text))

    yield from split(node.text)
    for child in node.children:
        style = child.style
        if child.tag not in ("b", "span") or style.display != "inline flow" or style.size != node.style.size:
            raise Unsupported
        if not style.plain or style.fill or any(style.inset.values()) or child.inline_style:
            raise Unsupported
        yield from _pieces(child)
        yield from split(child.tail)


def lines_of(node: Node, width: float) -> list[Line]:
    """Lines break at spaces alone."""
    lines: list[Line] = []
    space, used = None, 0.0
    for blank, run in groupby(_pieces(node), lambda part: part.text == " "):
        word = list(run)
        if blank:
            space = word[0]
        elif (needed := sum(part.width for part in word)) > width:
            raise Unsupported
        elif lines and space and used + space.width + needed <= width:
            lines[-1] += [space, *word]
            used += space.width + needed
        else:
            lines.append(word)
            used = needed
    return lines


def operators(line: Line, style: Style, x: float, top: float, fonts: Mapping[int, str]) -> str:
    """The page's y axis points down."""
    baseline = top + style.line / 2 + face(style.weight).rise * style.size / 1000
    runs = (
        f"/{fonts[own.weight]} {own.size:.3f} Tf {own.spacing:.3f} Tc {own.colour} rg "
        f"[{''.join(part.glyphs for part in run)}] TJ"
        for own, run in groupby(line, lambda part: part.style)
    )
    return f"BT 1 0 0 -1 {x:.2f} {baseline:.2f} Tm {' '.join(runs)} ET"
