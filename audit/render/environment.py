"""Our templates, and a house's own laid over them."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from audit import words as wording
from audit.errors import InputError, suggest
from audit.metric_names import METRICS
from audit.points import open_points, why_not
from audit.render.bars import axis_for
from audit.render.colours import WASH, readable
from audit.results import NOT_ASKED

TEMPLATES = Path(__file__).parents[1] / "templates"
EXTRA_STYLES = "extra.css"


def _text_stays_text(value: Any) -> Any:
    return wording.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@lru_cache(maxsize=4)
def environment(overrides: tuple[tuple[str, str], ...] = ()) -> jinja2.Environment:
    """An override finds the template that it replaces under builtin/."""
    ours = jinja2.FileSystemLoader(TEMPLATES)
    loaders = [jinja2.DictLoader(dict(overrides)), ours, jinja2.PrefixLoader({"builtin": ours})]
    made = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_text_stays_text,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.do"],
    )
    words = wording.capital, wording.decimals_for, wording.join, wording.plural, wording.round_to_sum
    made.globals |= {helper.__name__: helper for helper in (*words, axis_for, readable, why_not)}
    made.globals |= {
        "METRICS": METRICS,
        "NOT_ASKED": NOT_ASKED,
        "WASH": WASH,
        "zip": zip,
        "points_of": open_points,
    }
    return made


def check_overrides(overrides: Mapping[str, str], place: str) -> None:
    """Refuse a template that would never be used, or that does not parse."""
    known = [EXTRA_STYLES, *sorted(path.name for path in TEMPLATES.glob("*.html"))]
    for name, text in overrides.items():
        if name not in known and not name.startswith("checks/"):
            raise InputError(place, f"There is no template '{name}' to replace.", suggest(name, known))
        try:
            environment().parse(text)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{name}, line {error.lineno}", f"{error.message}.", "Correct it.") from None
