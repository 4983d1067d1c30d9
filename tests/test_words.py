import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.about import About
from audit.words import Words, round_to_sum


def words(unit=None, **style):
    facts = {"title": "t", "model": "m", "task": "regression", "output": "value", "inputs": [], "tables": {}}
    return Words(About(**facts, target="y", features={"y": {"unit": unit}}, style=style))


@given(st.floats(-1e15, 1e15))
def test_a_number_is_plain_and_within_three_digits_of_its_value(value):
    text = words().number(value)
    assert re.fullmatch(r"−?[\d,]+(\.\d+)?", text)
    assert not re.fullmatch(r"−[0.]+", text)
    assert float(text.replace(",", "").replace("−", "-")) == pytest.approx(value, rel=0.0051, abs=1e-12)


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=12))
def test_shown_parts_add_up_to_the_shown_total(parts):
    shown = round_to_sum(parts, sum(parts), 1)
    assert sum(shown) == pytest.approx(sum(parts), abs=0.0500001)
    assert shown == pytest.approx(parts, abs=0.1000001)


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (1e-5, "under 0.1%"), (0.052, "5.2%"), (0.9999, "over 99.9%"), (1, "100%")]
)
def test_a_share_reads_all_or_nothing_only_when_it_is(share, text):
    assert words().percent(share) == text


def test_units():
    assert [words("$").amount(-1234), words("minutes").amount(1)] == ["−$1,230", "1.0 minutes"]


@pytest.mark.parametrize(
    ("style", "number", "date"),
    [
        ({}, "1,234,567.5", "5 March 2031"),
        ({"numbers": "1.234,5", "dates": "dd.mm.yyyy"}, "1.234.567,5", "05.03.2031"),
        ({"numbers": "1 234,5", "dates": "MMM D, YYYY"}, "1\xa0234\xa0567,5", "Mar 5, 2031"),
    ],
)
def test_house_formats(style, number, date):
    house = words(**style)
    assert (house.number(1234567.5, decimals=1), house.date(datetime.date(2031, 3, 5))) == (number, date)
