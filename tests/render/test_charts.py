import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.about import About
from audit.render.charts import chart
from audit.render.layers import FONT_POINTS
from audit.words import Words

WORDS = Words(
    About(title="t", model="m", task="regression", output="value", target="y", inputs=[], tables={})
)


def drawn(*layers, **options):
    return ElementTree.fromstring(base64.b64decode(chart(WORDS, layers, **options).split(",")[1]))


def labels(svg, anchor):
    return {text.text: text for text in svg.findall(".//{*}text") if text.get("text-anchor") == anchor}


def line(svg):
    return next(path.get("d") for path in svg.findall(".//{*}path") if path.get("stroke-width") == "1.6")


def test_a_line_passes_through_its_ticks_and_breaks_at_a_gap():
    svg = drawn({"kind": "line", "x": [0, 5, 7, 10], "y": [0, 0.5, None, 1]}, percent="y")
    x, y = float(labels(svg, "middle")["10"].get("x")), float(labels(svg, "end")["100%"].get("y"))
    _, _, last = line(svg).split("M")
    assert [float(part) for part in last.split()] == pytest.approx([x, y - 2.8], abs=0.11)


def test_labels_stay_text():
    svg = drawn({"kind": "points", "x": [0], "y": [0]}, y_ticks={0: "<b>$5 & 年齢"})
    assert list(labels(svg, "end")) == ["<b>$5 & 年齢"]


def test_an_unknown_layer_is_an_error():
    with pytest.raises(ValueError, match="pie"):
        drawn({"kind": "pie"})


@given(st.lists(st.floats(-1e12, 1e12).map(lambda value: round(value, 6)), min_size=1, max_size=8))
def test_any_values_are_drawn_inside_the_chart_with_ticks(values):
    svg = drawn({"kind": "line", "x": values, "y": values}, size="third")
    assert labels(svg, "middle") and labels(svg, "end")
    for x, y in re.findall(r"[ML](\S+) ([^ML]+)", line(svg)):
        assert 0 <= float(x) <= 153 and 0 <= float(y) <= 118


@given(st.floats(1, 9), st.floats(0.05, 1), st.integers(0, 5))
def test_tick_labels_do_not_touch(low, share, power):
    ends = [low * 10**power, (low + 9 * share) * 10**power]
    ticks = labels(drawn({"kind": "line", "x": ends, "y": [0, 50_000]}, size="third"), "middle")
    places = [float(text.get("x")) for text in ticks.values()]
    assert min(np.diff(places), default=99) > 0.55 * FONT_POINTS * max(map(len, ticks))


def test_years_have_no_separator():
    assert "1950" in labels(drawn({"kind": "line", "x": [1900, 2020], "y": [0, 1]}, size="third"), "middle")
