"""Numbers, names and lists as a report prints them. Checks and templates share it."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence

from audit.about import About
from audit.metric_names import METRICS
from audit.spec.model import Feature
from audit.spec.style import DATE_PARTS

_PREFIX_UNITS = frozenset("$€£¥₹")
_MOST_DECIMALS = 12
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decimals_for(values: Iterable[float | None], digits: int = 3) -> int:
    """The decimals that give the largest value so many significant digits; negative for tens and up."""
    largest = max((abs(value) for value in values if value is not None), default=0.0)
    if largest < 10.0**-_MOST_DECIMALS:
        return 0
    rounded = float(f"{largest:.{digits}g}")
    return min(digits - 1 - math.floor(math.log10(rounded)), _MOST_DECIMALS)


def round_to_sum(parts: Sequence[float], total: float, decimals: int) -> list[float]:
    """Round the parts so that they add up to the rounded total, moving those nearest to half-way."""
    step = 10.0**-decimals
    units = [round(part / step) for part in parts]
    short = round(total / step) - sum(units)
    sign = 1 if short > 0 else -1
    for _ in range(abs(short) if parts else 0):
        nearest = max(range(len(parts)), key=lambda i: sign * (parts[i] / step - units[i]))
        units[nearest] += sign
    return [unit * step for unit in units]


def join(items: Iterable[str], most: int = 5, last: str = "and") -> str:
    """ "a, b and c", or "a, b and 7 more"."""
    shown = list(items)
    if len(shown) > most + 1:
        shown = [*shown[:most], f"{len(shown) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def plural(count: float | Sequence[object], one: str, many: str) -> str:
    return one if (len(count) if isinstance(count, Sequence) else count) == 1 else many


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


class Words:
    """The spec's own labels and units."""

    def __init__(self, about: About) -> None:
        self.about = about
        self.one, self.many = about.noun.one, about.noun.many
        example = about.style.numbers.replace(" ", "\N{NO-BREAK SPACE}").replace("'", "’")
        self._separators = str.maketrans(",.", example[1] + example[5])

    def number(self, value: float, digits: int = 3, decimals: int | None = None, signed: bool = False) -> str:
        """So many significant digits, with no trailing zeros; or exactly so many decimals."""
        places = decimals_for([value], digits) if decimals is None else decimals
        rounded = round(float(value), places)
        text = f"{abs(rounded):,.{max(places, 0)}f}"
        if decimals is None and "." in text:
            text = text.rstrip("0").rstrip(".")
        return ("−" if rounded < 0 else "+" if signed and rounded > 0 else "") + text.translate(
            self._separators
        )

    def count(self, value: float, one: str | None = None, many: str | None = None) -> str:
        """ "1,204", or with a noun "1,204 rows"."""
        text = self.number(value, decimals=0)
        return f"{text} {plural(value, one, many or one + 's')}" if one else text

    def cases(self, value: float) -> str:
        """ "1,204 flights"."""
        return self.count(value, self.one, self.many)

    def percent(self, share: float, decimals: int | None = None) -> str:
        """A share. Unless the decimals are given, it reads 0% or 100% only when it is exactly that."""
        points = 100 * share
        if decimals is None:
            if 1e-9 < points < 0.05:
                return f"under {self.number(0.1)}%"
            if 99.95 <= points < 100 - 1e-9:
                return f"over {self.number(99.9)}%"
            return self.number(round(points, 1 if abs(points) < 10 or 99 < points < 100 else 0), 6) + "%"
        return self.number(points, decimals=decimals) + "%"

    def interval(self, low: float, high: float, decimals: int | None = None) -> str:
        places = decimals_for([low, high]) if decimals is None else decimals
        return f"{self.number(low, decimals=places)} to {self.number(high, decimals=places)}"

    def date(self, day: datetime.date) -> str:
        parts = {"D": day.day, "DD": f"{day:%d}", "M": day.month, "MM": f"{day:%m}", "YYYY": day.year}
        parts |= {"MMM": f"{day:%b}", "MMMM": f"{day:%B}"}
        return DATE_PARTS.sub(lambda part: str(parts[part[0]]), self.about.style.dates)

    def feature(self, column: str) -> Feature:
        return self.about.features.get(column) or Feature()

    def label(self, column: str) -> str:
        return self.feature(column).label or column

    def labels(self, columns: Iterable[str], most: int = 5) -> str:
        return join(map(self.label, columns), most)

    def name(self, column: str) -> str:
        """A column's label as it stands in a sentence."""
        return f"“{self.label(column)}”"

    def names(self, columns: Iterable[str], most: int = 5) -> str:
        return join(map(self.name, columns), most)

    def unit(self, column: str | None = None) -> str | None:
        """A column's unit; the target's by default."""
        return self.feature(column or self.about.target).unit

    def with_unit(self, number: str, column: str | None = None) -> str:
        unit = self.unit(column)
        if unit in _PREFIX_UNITS:
            digits = number.lstrip("+−")
            return f"{number.removesuffix(digits)}{unit}{digits}"
        if unit and unit.endswith("s") and number.lstrip("+−") == "1":
            number = number[:-1] + self.number(1, decimals=1)  # "1.0 minutes" needs no singular
        return number + ("" if not unit else unit if unit == "%" else f" {unit}")

    def span(self, low: str, high: str, column: str | None = None, link: str = "to") -> str:
        """Two printed numbers as a range: "3 to 5 minutes", but "€3 to €5"."""
        start = self.with_unit(low, column) if self.unit(column) in _PREFIX_UNITS else low
        return f"{start} {link} {self.with_unit(high, column)}"

    def amount(self, value: float, column: str | None = None, digits: int = 3, signed: bool = False) -> str:
        """A quantity in a column's unit; the target's by default."""
        return self.with_unit(self.number(value, digits, signed=signed), column)

    def metric(self, name: str, value: float, beside: Iterable[float | None] = (), unit: bool = True) -> str:
        """A metric's value, to the same decimals as the values `beside` it."""
        form = METRICS[name].form
        if form == "share":
            return self.percent(value, decimals=None if 0 < min(value, 1 - value) < 0.0005 else 1)
        if form == "number":
            return self.number(value, decimals=3 if abs(value) < 10 else 1)
        text = self.number(value, decimals=decimals_for([value, *beside]))
        return self.with_unit(text) if unit else text

    def value(self, column: str, value: object) -> str:
        """One cell, in the spec's words. A person's own number is given in full."""
        if value is None or value != value:
            return "not recorded"
        for raw, words in self.feature(column).values.items():
            if _same_value(raw, value):
                return words
        if isinstance(value, bool) or (column in self.about.flags and value in (0, 1)):
            return "yes" if value else "no"
        if not isinstance(value, int | float):
            return str(value)
        if value == int(value) and 1000 <= value < 100_000 and not self.unit(column):
            return str(int(value))  # it may be a year or a code
        return self.with_unit(self.number(value, max(6, len(str(int(abs(value)))) + 2)), column)

    def outcome(self, level: str | None = None) -> str:
        """What is predicted: “Arrival delay”, or with a class “Churn: Yes”."""
        about = self.about
        level = level or about.positive
        if level is None:
            return self.name(about.target)
        return f"“{self.label(about.target)}: {self.value(about.target, level)}”"

    def scale(self) -> str:
        """What a prediction is, such as "Arrival delay (minutes)" or "probability of “Churn: Yes”"."""
        about = self.about
        if about.output == "value":
            return self.axis(about.target)
        kind = {"probability": "probability of", "score": "score for", "label": "prediction of"}
        return f"{kind[about.output]} {self.outcome()}"

    def axis(self, column: str) -> str:
        unit = self.unit(column)
        return self.label(column) + (f" ({unit})" if unit else "")


def _same_value(typed: str, value: object) -> bool:
    try:
        return float(typed) == float(str(value))
    except ValueError:
        is_flag = str(value) in ("True", "False")
        return typed.casefold() == str(value).casefold() if is_flag else typed == str(value)


def printable(text: str) -> str:
    """Spell out control characters, which would act on a terminal or reorder a page."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
