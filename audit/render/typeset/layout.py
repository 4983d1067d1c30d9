"""Place a letter's headings, paragraphs, lists and table of bars down the page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from audit.render.typeset.lines import Line, lines_of, operators, piece
from audit.render.typeset.styles import Node, Style, Unsupported

_TEXTS = {"h1": "H1", "h2": "H2", "p": "P", "figcaption": "Caption", "li": "LBody"}
_GROUPS = {"figure": "Div", "ol": "L"}
_BAR = re.compile(r"left:([\d.]+)%(?:;width:([\d.]+)%)?")


@dataclass(frozen=True)
class Area:
    """What the stationery leaves free, in CSS pixels from the top left corner."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass
class Tag:
    """An element of the PDF's structure. `art` is drawn but not read out."""

    role: str
    children: list["Tag"] = field(default_factory=list)
    text: str = ""
    art: str = ""
    bookmark: tuple[str, float] | None = None


class Layout:
    """`tags` is the letter from its heading on. Margins between blocks collapse, as in CSS."""

    def __init__(self, main: Node, area: Area, fonts: Mapping[int, str]) -> None:
        self._fonts, self._y, self._gap = fonts, area.top, 0.0
        masthead, *content = main.children
        *above, heading = masthead.children
        if heading.tag != "h1" or main.text.strip():
            raise Unsupported
        self._gap = above[-1].style.margin["bottom"] if above else 0
        self.tags = [self._block(heading, area.left, area.right)]
        self._gap = max(self._gap, masthead.style.margin["bottom"])
        self.tags += [self._block(node, area.left, area.right) for node in content]
        if self._y > area.bottom:
            raise Unsupported

    def _block(self, node: Node, left: float, right: float) -> Tag:
        style = node.style
        if not style.plain or style.fill or node.inline_style or node.tail.strip():
            raise Unsupported
        left, right = left + style.margin["left"], right - style.margin["right"]
        inside = left + style.inset["left"], right - style.inset["right"]
        self._gap = max(self._gap, style.margin["top"])
        if node.tag in _GROUPS and not node.text.strip() and not any(style.border.values()):
            tag = Tag(_GROUPS[node.tag])
            for number, child in enumerate(node.children, 1):
                top, block = self._y + self._gap, self._block(child, *inside)
                tag.children.append(
                    self._item(number, block, child.style, inside[0], top) if child.tag == "li" else block
                )
        elif node.tag in _TEXTS or node.tag == "table":
            top = self._y = self._y + self._gap
            self._y, self._gap = top + style.inset["top"], 0
            tag = self._table(node, *inside) if node.tag == "table" else self._paragraph(node, *inside)
            self._y += style.inset["bottom"]
            tag.art += _borders(style, left, top, right, self._y)
        else:
            raise Unsupported
        self._gap = max(self._gap, style.margin["bottom"])
        return tag

    def _paragraph(self, node: Node, left: float, right: float) -> Tag:
        lines = lines_of(node, right - left)
        tag = Tag(_TEXTS[node.tag], text=self._text(lines, node.style, left, right, self._y))
        if node.tag in ("h1", "h2"):
            tag.bookmark = " ".join("".join(part.text for part in line) for line in lines), self._y
        self._y += len(lines) * node.style.line
        return tag

    def _item(self, number: int, body: Tag, style: Style, left: float, top: float) -> Tag:
        marker = piece(f"{number}. ", style)
        label = Tag("Lbl", text=operators([marker], style, left - marker.width, top, self._fonts))
        return Tag("LI", [label, body])

    def _text(self, lines: list[Line], style: Style, left: float, right: float, top: float) -> str:
        starts = (right - sum(part.width for part in line) if style.right_aligned else left for line in lines)
        return "\n".join(
            operators(line, style, x, top + number * style.line, self._fonts)
            for number, (line, x) in enumerate(zip(lines, starts, strict=True))
        )

    def _table(self, node: Node, left: float, right: float) -> Tag:
        """A fixed layout: the first row gives the widths, and the one column with none takes the rest."""
        if [child.tag for child in node.children] != ["tbody"]:
            raise Unsupported
        rows = node.children[0].children
        styles = [cell.style for cell in rows[0].children]
        widths = [
            s.width.within(right - left) + s.inset["left"] + s.inset["right"] if s.width else 0
            for s in styles
        ]
        if widths.count(0) != 1 or any(len(row.children) != len(widths) for row in rows):
            raise Unsupported
        widths[widths.index(0)] = right - left - sum(widths)
        edges = [left + sum(widths[:count]) for count in range(len(widths) + 1)]
        return Tag("Table", [self._row(row.children, edges) for row in rows])

    def _row(self, cells: list[Node], edges: list[float]) -> Tag:
        """Each cell holds text or a track of bars, in the middle of the row."""
        styles = [cell.style for cell in cells]
        spans = [
            (edges[at] + s.inset["left"], edges[at + 1] - s.inset["right"]) for at, s in enumerate(styles)
        ]
        texts = [
            None if _track(cell) else lines_of(cell, b - a) for cell, (a, b) in zip(cells, spans, strict=True)
        ]
        heights = [
            (_track(cell) or len(lines or ()) * cell.style.line)
            + cell.style.inset["top"]
            + cell.style.inset["bottom"]
            for cell, lines in zip(cells, texts, strict=True)
        ]
        row, bottom = Tag("TR"), self._y + max(heights)
        for at, (cell, lines) in enumerate(zip(cells, texts, strict=True)):
            top = (self._y + bottom - heights[at]) / 2 + cell.style.inset["top"]
            tag = Tag(cell.tag.upper(), art=_borders(cell.style, edges[at], self._y, edges[at + 1], bottom))
            if lines is None:
                tag.art += "".join(
                    _bar(bar, *spans[at], top, _track(cell)) for bar in cell.children[0].children
                )
            else:
                tag.text = self._text(lines, cell.style, *spans[at], top)
            row.children.append(tag)
        self._y = bottom
        return row


def _track(cell: Node) -> float:
    """The height of the cell's track, or 0 if it holds none."""
    track = cell.children[0] if len(cell.children) == 1 and not cell.text.strip() else None
    return track.style.height.pixels if track and track.tag == "div" and track.style.height else 0


def _bar(bar: Node, left: float, right: float, top: float, height: float) -> str:
    style, found = bar.style, _BAR.fullmatch(bar.inline_style)
    if not (found and style.plain and style.top and style.height) or bar.text or bar.children:
        raise Unsupported
    x = left + float(found[1]) * (right - left) / 100 + style.margin["left"]
    width = float(found[2]) * (right - left) / 100 if found[2] else style.width.pixels if style.width else 0
    return _box(style.fill, x, top + style.top.within(height), width, style.height.within(height))


def _borders(style: Style, left: float, top: float, right: float, bottom: float) -> str:
    thick, width, height = style.border, right - left, bottom - top
    boxes = {
        "top": (left, top, width, thick["top"]),
        "bottom": (left, bottom - thick["bottom"], width, thick["bottom"]),
        "left": (left, top, thick["left"], height),
        "right": (right - thick["right"], top, thick["right"], height),
    }
    return "".join(_box(style.border_colour[side], *box) for side, box in boxes.items())


def _box(colour: str | None, x: float, y: float, width: float, height: float) -> str:
    return (
        f"{colour} rg {x:.2f} {y:.2f} {width:.2f} {height:.2f} re f\n" if colour and width and height else ""
    )
