"""Charts with two axes, as SVG. Their titles and axis names are set in HTML, where they can wrap."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from audit.words import Words, decimals_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Layer = Mapping[str, Any]

GREY, RULE, WARN = "#5b6675", "#dfe3e9", "#b4530a"
FONT_POINTS = 8.0
# Width and height in points, as printed: one, two or three to a row.
SIZES = {"full": (490, 140), "half": (236, 130), "third": (153, 118)}
_SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "audit",
    "text.parse_math": False,
    "font.size": FONT_POINTS,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
}


def chart(
    words: Words,
    layers: Sequence[Layer],
    size: str = "half",
    percent: str = "",
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
    x_ticks: Mapping[float, str] | None = None,
) -> str:
    """A data URI. `percent` names the axes that hold shares, such as "xy".

    A layer has a `kind`, perhaps a `tone` (accent, grey or warn), and its data:
    line (x, y; dashed; label, at the point `label_at`), lines (x, ys), band (x, low, high),
    points (x, y; low, high), columns (edges, y), level (y), upright (x), stretch (start, end).
    """
    import matplotlib
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    width, height = SIZES[size]
    settings: Any = {**matplotlib.rcParamsDefault, **_SETTINGS}  # a notebook's own style must not leak in
    del settings["backend"]
    with matplotlib.rc_context(settings):
        figure = Figure(figsize=(width / 72, height / 72))
        axes = figure.add_axes((0, 0, 1, 1))
        axes.margins(0.03, 0.06)
        for layer in layers:
            _draw(axes, layer, words)
        for limits, setter in ((x_range, axes.set_xlim), (y_range, axes.set_ylim)):
            if limits:
                pad = 0.02 * (limits[1] - limits[0]) or 0.5
                setter(limits[0] - pad, limits[1] + pad)
        left = 6 + _widest(_ticks(axes.yaxis, words, "y" in percent, height - 24, None, upright=True))
        right = 2 + _widest(_ticks(axes.xaxis, words, "x" in percent, width - left, x_ticks)) / 2
        axes.set_position((left / width, 16 / height, 1 - (left + right) / width, 1 - 22 / height))
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(colors=GREY, length=2, width=0.6, pad=2)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y", color=RULE, linewidth=0.5)
        axes.set_axisbelow(True)
        svg = io.StringIO()
        FigureCanvasSVG(figure).print_svg(svg, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))  # type: ignore[no-untyped-call]
    text = svg.getvalue()
    text = re.sub(
        r"'DejaVu Sans'[^;\"]*",
        "'Audit Sans', Inter, Helvetica, Arial, sans-serif",
        text[text.index("<svg") :],
    )
    return "data:image/svg+xml;base64," + base64.b64encode(text.encode()).decode()


def _widest(labels: Sequence[str]) -> float:
    return 0.64 * FONT_POINTS * max(map(len, labels), default=0)


def _ticks(
    axis: "Axis",
    words: Words,
    percent: bool,
    room: float,
    given: Mapping[float, str] | None,
    upright: bool = False,
) -> list[str]:
    """Set as many round ticks as fit in so many points, and give their labels."""
    from matplotlib.ticker import MaxNLocator

    low, high = axis.get_view_interval()
    for bins in (6, 5, 4, 3, 2):
        if given:
            values = list(given)[:: -(-len(given) // bins)]
            labels = [given[value] for value in values]
        else:
            values = [
                v for v in MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= v <= high
            ]
            scale = 100 if percent else 1
            places = decimals_for([scale * (values[1] - values[0])], 1) if len(values) > 1 else 2
            labels = [words.number(scale * v, decimals=max(places, 0)) + "%" * percent for v in values]
        if len(labels) * (22 if upright else _widest(labels) + 8) <= room:
            break
    axis.set_ticks(values, labels)
    return labels


def _draw(axes: "Axes", layer: Layer, words: Words) -> None:
    from matplotlib.collections import LineCollection

    kind = layer["kind"]
    tone = layer.get("tone", "grey" if kind in ("level", "upright") else "accent")
    colour = {"accent": words.about.style.accent, "grey": GREY, "warn": WARN}[tone]
    dashes = (0, (4, 2.5)) if layer.get("dashed", kind in ("level", "upright")) else "-"
    if kind == "line":
        axes.plot(
            layer["x"], layer["y"], color=colour, linestyle=dashes, linewidth=0.9 if tone == "grey" else 1.6
        )
    elif kind == "lines":
        curves = [list(zip(layer["x"], y, strict=True)) for y in layer["ys"]]
        axes.add_collection(LineCollection(curves, colors=colour, linewidths=0.45, alpha=0.35))
        axes.autoscale_view()
    elif kind == "band":
        axes.fill_between(layer["x"], layer["low"], layer["high"], color=colour, alpha=0.16, linewidth=0)
    elif kind == "points":
        if "low" in layer:
            axes.vlines(layer["x"], layer["low"], layer["high"], color=colour, linewidth=0.9)
        axes.plot(layer["x"], layer["y"], layer.get("marker", "o"), color=colour, markersize=3)
    elif kind == "columns":
        axes.stairs(layer["y"], layer["edges"], fill=True, color=colour, alpha=layer.get("alpha", 0.85))
    elif kind == "level":
        axes.axhline(layer["y"], color=colour, linestyle=dashes, linewidth=0.8)
    elif kind == "upright":
        axes.axvline(layer["x"], color=colour, linestyle=dashes, linewidth=0.8)
    elif kind == "stretch":
        axes.axvspan(layer["start"], layer["end"], color=colour, alpha=0.12, linewidth=0)
    else:
        raise ValueError(f"no layer is of the kind {kind!r}")
    if "label" in layer:
        offset = layer.get("label_offset", (3, -9))
        align = "left" if offset[0] >= 0 else "right"
        axes.annotate(
            layer["label"], layer["label_at"], offset, textcoords="offset points", color=colour, ha=align
        )
