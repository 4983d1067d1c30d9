"""The marks of a chart.

A layer has a `kind`, perhaps a `tone` (accent, grey or warn), and its data. None in the data leaves a gap.

    line     x, y; dashed              lines    x, ys; or xs, y
    band     x, low, high              points   x, y; low, high; marker (o, s, D, x or |); hollow
    columns  edges, y; alpha           rug      edges, y: columns along the foot, on a scale of their own
    level    y; dashed                 upright  x; dashed
    stretch  start, end                strip    start, end: a stretch of the y axis

Any layer may have a `label`, at the point `label_at`, moved by `label_offset` points.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise
from typing import Any

from audit.words import printable

Layer = Mapping[str, Any]

GREY, WARN = "#5b6675", "#b4530a"
FONT_POINTS = 8
RUG_POINTS = 12
_DATA = {
    "line": (["x"], ["y"]),
    "lines": (["x", "xs"], ["y", "ys"]),
    "band": (["x"], ["low", "high"]),
    "points": (["x"], ["y", "low", "high"]),
    "columns": (["edges"], ["y"]),
    "rug": (["edges"], []),
    "level": ([], ["y"]),
    "upright": (["x"], []),
    "stretch": (["start", "end"], []),
    "strip": ([], ["start", "end"]),
}
_MARKERS = {
    "o": "m-1.7 0a1.7 1.7 0 1 0 3.4 0a1.7 1.7 0 1 0 -3.4 0z",
    "s": "m-1.6 -1.6h3.2v3.2h-3.2z",
    "D": "m0 -2.3l2.3 2.3l-2.3 2.3l-2.3 -2.3z",
    "x": "m-1.8 -1.8l3.6 3.6m0 -3.6l-3.6 3.6",
    "|": "m0 -2.5v5",
}


def extent(layer: Layer, axis: str) -> list[float]:
    """The values of a layer that an axis, "x" or "y", must hold."""
    if (kind := layer["kind"]) not in _DATA:
        raise ValueError(f"no layer is of the kind {kind!r}")
    values = _flat([layer.get(key) for key in _DATA[kind][axis == "y"]])
    return [*values, 0] if (kind, axis) == ("columns", "y") else values


def _flat(values: Any) -> list[float]:
    if isinstance(values, Iterable):
        return [value for item in values for value in _flat(item)]
    return [] if values is None else [values]


def text(label: str, x: float, y: float, anchor: str, colour: str = GREY) -> str:
    shown = escape(printable(str(label)))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{shown}</text>'


def _colour(layer: Layer, colours: Mapping[str, str]) -> str:
    tone = layer.get("tone", "grey" if layer["kind"] in ("level", "upright", "rug") else "accent")
    return {"grey": GREY, "warn": WARN, **colours}[tone]


@dataclass(frozen=True)
class Plot:
    """The box in which data are drawn, in points from the top left, and the values at its edges."""

    left: float
    right: float
    top: float
    bottom: float
    xs: tuple[float, float]
    ys: tuple[float, float]

    def x(self, value: float) -> float:
        return self.left + (self.right - self.left) * (value - self.xs[0]) / (self.xs[1] - self.xs[0])

    def y(self, value: float) -> float:
        return self.bottom - (self.bottom - self.top) * (value - self.ys[0]) / (self.ys[1] - self.ys[0])

    def label(self, layer: Layer, colours: Mapping[str, str]) -> str:
        (x, y), (right, up) = layer["label_at"], layer.get("label_offset", (3, -9))
        anchor = "start" if right >= 0 else "end"
        return text(layer["label"], self.x(x) + right, self.y(y) - up, anchor, _colour(layer, colours))

    def draw(self, layer: Layer, colours: Mapping[str, str]) -> str:
        kind, colour = layer["kind"], _colour(layer, colours)
        if kind == "points":
            return self._points(layer, colour)
        if kind == "lines":
            pairs = [(x, y) for x in layer.get("xs") or [layer["x"]] for y in layer.get("ys") or [layer["y"]]]
            return _stroke(
                "".join(self._through(x, y) for x, y in pairs), colour, 0.45, ' stroke-opacity=".4"'
            )
        if kind in ("line", "level", "upright"):
            xs = [layer["x"]] * 2 if kind == "upright" else layer.get("x", self.xs)
            ys = [layer["y"]] * 2 if kind == "level" else layer.get("y", self.ys)
            path = self._through(xs, ys)
            dashes = ' stroke-dasharray="4 2.5"' * layer.get("dashed", kind != "line")
            return _stroke(path, colour, 1.6 if kind == "line" and colour != GREY else 0.9, dashes)
        opacity = layer.get("alpha", {"band": 0.16, "columns": 0.85, "rug": 0.3}.get(kind, 0.12))
        return f'<path d="{self._area(layer)}" fill="{colour}" fill-opacity="{opacity}"/>'

    def _through(self, xs: Sequence[float | None], ys: Sequence[float | None]) -> str:
        points = (None if x is None or y is None else self._at(x, y) for x, y in zip(xs, ys, strict=True))
        return "".join("M" + "L".join(filter(None, run)) for known, run in groupby(points, bool) if known)

    def _at(self, x: float, y: float) -> str:
        return f"{self.x(x):.1f} {self.y(y):.1f}"

    def _box(self, xs: Sequence[float], ys: Sequence[float]) -> str:
        return self._through([xs[0], xs[1], xs[1], xs[0]], [ys[0], ys[0], ys[1], ys[1]]) + "z"

    def _area(self, layer: Layer) -> str:
        kind = layer["kind"]
        if kind == "band":
            rows = [
                row for row in zip(layer["x"], layer["low"], layer["high"], strict=True) if None not in row
            ]
            outline = [(x, low) for x, low, _ in rows] + [(x, high) for x, _, high in reversed(rows)]
            return self._through([x for x, _ in outline], [y for _, y in outline])
        if kind in ("stretch", "strip"):
            ends = layer["start"], layer["end"]
            return self._box(ends, self.ys) if kind == "stretch" else self._box(self.xs, ends)
        foot, scale = 0.0, 1.0
        if kind == "rug":
            per_point = (self.ys[1] - self.ys[0]) / (self.bottom - self.top)
            foot, scale = self.ys[0], RUG_POINTS * per_point / (max(layer["y"]) or 1)
        columns = zip(pairwise(layer["edges"]), layer["y"], strict=True)
        return "".join(self._box(edges, (foot, foot + scale * y)) for edges, y in columns if y)

    def _points(self, layer: Layer, colour: str) -> str:
        ranges = zip(layer["x"], layer.get("low", ()), layer.get("high", ()), strict=False)
        whiskers = "".join(self._through([x, x], [low, high]) for x, low, high in ranges)
        marker = _MARKERS[layer.get("marker", "o")]
        points = [point for point in zip(layer["x"], layer["y"], strict=True) if None not in point]
        marks = "".join(f"M{self._at(*point)}{marker}" for point in points)
        fill = "#fff" if layer.get("hollow") else colour
        return _stroke(whiskers, colour, 0.9) + _stroke(marks, colour, 0.7, fill=fill)


def _stroke(path: str, colour: str, width: float, extra: str = "", fill: str = "none") -> str:
    style = f'fill="{fill}" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"'
    return f'<path d="{path}" {style}{extra}/>' if path else ""
