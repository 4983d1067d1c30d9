"""Charts with two axes, as SVG. Their titles and axis names are set in HTML, where they can wrap."""

import base64
import math
from collections.abc import Iterator, Mapping, Sequence

from audit.render.layers import FONT_POINTS, GREY, RUG_POINTS, Layer, Plot, extent, text
from audit.words import Words, decimals_for

RULE = "#dfe3e9"
# Width and height in points, as printed: one, two or three to a row.
SIZES = {"full": (490, 140), "half": (236, 130), "third": (153, 118)}
TOP, BOTTOM = 6, 16
FONTS = "'Audit Sans', Inter, Helvetica, Arial, sans-serif"

Ticks = Mapping[float, str]


def chart(
    words: Words,
    layers: Sequence[Layer],
    size: str = "half",
    percent: str = "",
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
    x_ticks: Ticks | None = None,
    y_ticks: Ticks | None = None,
) -> str:
    """A data URI. `percent` names the axes that hold shares, such as "xy".

    `audit.render.layers` lists the kinds of layer. `x_ticks` are thinned until they fit; `y_ticks` are not.
    """
    width, height = SIZES[size]
    xs, ys = _limits(layers, "x", x_range, 0.03), _limits(layers, "y", y_range, 0.06)
    room = height - TOP - BOTTOM
    y_ticks = y_ticks or _fitting(_round_ticks(words, ys, "y" in percent), room, each=19)
    if any(layer["kind"] == "rug" for layer in layers):
        ys = ys[0] - (ys[1] - ys[0]) * RUG_POINTS / (room - RUG_POINTS), ys[1]
    left = 6 + _widest(y_ticks)
    choices = _thinned(x_ticks) if x_ticks else _round_ticks(words, xs, "x" in percent)
    x_ticks = _fitting(choices, width - left)
    half_label = _widest(x_ticks) / 2
    plot = Plot(max(left, half_label), width - 2 - half_label, TOP, height - BOTTOM, xs, ys)

    across = f"M{plot.left:.1f} {{:.1f}}H{plot.right:.1f}".format
    rules = "".join(across(plot.y(value)) for value in y_ticks)
    axis = across(plot.bottom) + "".join(f"M{plot.x(value):.1f} {plot.bottom}v2" for value in x_ticks)
    colours = {"accent": words.about.style.accent}
    shapes = "".join(plot.draw(layer, colours) for layer in layers)
    if (x_range and _overflows(layers, "x", xs)) or (y_range and _overflows(layers, "y", ys)):
        box = f'x="{plot.left:.1f}" y="{TOP}" width="{plot.right - plot.left:.1f}" height="{room}"'
        shapes = (
            f'<defs><clipPath id="plot"><rect {box}/></clipPath></defs><g clip-path="url(#plot)">{shapes}</g>'
        )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" ',
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="{FONT_POINTS}">',
        f'<path d="{rules}" stroke="{RULE}" stroke-width=".5"/>{shapes}',
        f'<path d="{axis}" stroke="{GREY}" stroke-width=".6"/>',
        *(text(label, plot.left - 3, plot.y(value) + 2.8, "end") for value, label in y_ticks.items()),
        *(text(label, plot.x(value), plot.bottom + 11, "middle") for value, label in x_ticks.items()),
        *(plot.label(layer, colours) for layer in layers if "label" in layer),
        "</svg>",
    ]
    return "data:image/svg+xml;base64," + base64.b64encode("".join(parts).encode()).decode()


def _limits(
    layers: Sequence[Layer], axis: str, given: Sequence[float] | None, margin: float
) -> tuple[float, float]:
    values = given or [value for layer in layers for value in extent(layer, axis)] or [0]
    low, high = (given[0], given[1]) if given else (min(values), max(values))
    size = max(abs(low), abs(high))
    if abs(high - low) <= 1e-9 * size:
        return low - (0.05 * size or 0.5), high + (0.05 * size or 0.5)
    pad = (0.02 if given else margin) * (high - low)
    stands = axis == "y" and low == 0 and any(layer["kind"] == "columns" for layer in layers)
    return low - (0 if stands else pad), high + pad


def _overflows(layers: Sequence[Layer], axis: str, limits: tuple[float, float]) -> bool:
    return any(not min(limits) <= value <= max(limits) for layer in layers for value in extent(layer, axis))


def _widest(ticks: Ticks) -> float:
    """In points. East Asian characters are about twice as wide as digits."""
    lengths = (sum(1.7 if character >= "\u2e80" else 1 for character in label) for label in ticks.values())
    return 0.62 * FONT_POINTS * max(lengths, default=0)


def _fitting(choices: Iterator[Ticks], room: float, each: float | None = None) -> Ticks:
    """The first choice that fits in so many points, but never one with a single tick in place of more."""
    ticks = next(choices)
    while len(ticks) > 2 and len(ticks) * (each or _widest(ticks) + 8) > room:
        fewer = next(choices, {})
        ticks = fewer if len(fewer) > 1 else dict(list(ticks.items())[::2])
    return ticks


def _thinned(ticks: Ticks) -> Iterator[Ticks]:
    for most in (6, 5, 4, 3, 2):
        yield dict(list(ticks.items())[:: -(-len(ticks) // most)])


def _round_ticks(words: Words, limits: tuple[float, float], percent: bool) -> Iterator[Ticks]:
    """Multiples of 1, 2 or 5 times a power of ten, from the finest that gives at most seven."""
    (low, high), scale = sorted(limits), 100 if percent else 1
    power = 10.0 ** math.floor(math.log10((high - low) / 7))
    for step in (power * multiple for multiple in (1, 2, 5, 10, 20, 50) if power * multiple * 7 > high - low):
        places = max(decimals_for([scale * step], 1), 0)
        values = (step * turn for turn in range(math.ceil(low / step), math.floor(high / step) + 1))
        if not places and not percent and 1000 <= low < high < 10_000:  # they may be years
            yield {value: str(round(value)) for value in values}
        else:
            yield {value: words.number(scale * value, decimals=places) + "%" * percent for value in values}
