"""A page's elements with their styles. WeasyPrint computes each style once, from the same style sheet."""

from dataclasses import dataclass
from typing import Any, Self

from audit.render.typeset.faces import WEIGHTS

SIDES = ("top", "right", "bottom", "left")
Place = tuple[Any, ...]  # an element's tag, its class, whether it is first or last, and its parent's place


class Unsupported(Exception):
    """The page needs more than the quick way knows."""


@dataclass(frozen=True)
class Length:
    pixels: float = 0
    percent: float = 0

    @classmethod
    def of(cls, value: Any) -> Self | None:
        if value == "auto":
            return None
        return cls(percent=value.value) if value.unit == "%" else cls(value.value)

    def within(self, whole: float) -> float:
        return self.pixels + self.percent * whole / 100


class Style:
    """Lengths are in CSS pixels, and colours are operands of PDF's rg."""

    def __init__(self, computed: Any) -> None:
        self.size, self.weight = computed["font_size"], computed["font_weight"]
        leading, spacing = computed["line_height"], computed["letter_spacing"]
        self.line = leading * self.size if isinstance(leading, float) else leading.value
        self.spacing = 0 if spacing == "normal" else spacing
        self.right_aligned = computed["text_align_all"] == "right"
        self.colour, self.fill = _colour(computed, "color"), _colour(computed, "background_color")
        self.margin, self.padding = (
            {side: (Length.of(computed[f"{kind}_{side}"]) or Length()).pixels for side in SIDES}
            for kind in ("margin", "padding")
        )
        self.border = {side: computed[f"border_{side}_width"] for side in SIDES}
        self.border_colour = {side: _colour(computed, f"border_{side}_color") for side in SIDES}
        self.inset = {side: self.border[side] + self.padding[side] for side in SIDES}
        self.width, self.height, self.top = (Length.of(computed[name]) for name in ("width", "height", "top"))
        self.display = " ".join(computed["display"])
        self.plain = computed["float"] == "none" and computed["opacity"] == 1
        self.plain &= computed["text_align_all"] in ("start", "left", "right")
        self.bundled = computed["font_style"] == "normal" and self.weight in WEIGHTS


def _colour(computed: Any, name: str) -> str | None:
    colour = computed["color"] if computed[name] == "currentcolor" else computed[name]
    return " ".join(f"{part:.4f}" for part in colour.to("srgb").coordinates) if colour.alpha else None


@dataclass(frozen=True)
class Node:
    tag: str
    style: Style
    inline_style: str
    text: str
    tail: str
    children: list["Node"]


class Styles:
    """An element's style is taken to depend on its `Place` alone."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._known: dict[Place, Style] = {}

    def tree(self, html: Any) -> Node:
        """The page's `main`."""
        from weasyprint.css import get_all_computed_styles

        main, computed = html.etree_element.find("body/main"), None
        inline = {element: element.attrib.pop("style", "") for element in main.iter()}

        def node(element: Any, parent: Place, first: bool, last: bool) -> Node:
            nonlocal computed
            place = (element.tag, element.get("class"), first, last, parent)
            if place not in self._known:
                sheets, fonts = self._settings["stylesheets"], self._settings["font_config"]
                computed = computed or get_all_computed_styles(html, sheets, font_config=fonts)
                self._known[place] = Style(computed(element))
            children = [
                node(child, place, at == 0, at == len(element) - 1) for at, child in enumerate(element)
            ]
            return Node(
                element.tag,
                self._known[place],
                inline[element],
                element.text or "",
                element.tail or "",
                children,
            )

        return node(main, (), True, True)
