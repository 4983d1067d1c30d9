"""Lay out horizontal bars. They are drawn in HTML, where labels wrap and stay real text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

SMALLEST_WIDTH = 0.4  # percent; keeps a small bar visible


@dataclass(frozen=True)
class Axis:
    """Positions along a track, as percentages of its width."""

    low: float
    high: float

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / ((self.high - self.low) or 1), 2)

    def span(self, start: float, end: float) -> str:
        """The style of a box that runs between two values."""
        width = max(abs(self.at(end) - self.at(start)), SMALLEST_WIDTH if end != start else 0)
        return f"left:{min(self.at(min(start, end)), 100 - width):.2f}%;width:{width:.2f}%"


def axis_for(rows: Iterable[Mapping[str, Any]], also: Iterable[float | None] = (0,)) -> Axis:
    """An axis that holds each row's `value`, `low`, `high` and `mark`, and the values in `also`."""
    ends = [*also, *(row.get(key) for row in rows for key in ("value", "low", "high", "mark"))]
    known = [end for end in ends if end is not None] or [0]
    return Axis(min(known), max(known))
