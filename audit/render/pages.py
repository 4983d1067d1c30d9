"""Fill the templates: one page for each reader, and a letter for each case."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from audit import words as wording
from audit.errors import InputError, suggest
from audit.metric_names import METRICS
from audit.render.bars import axis_for
from audit.render.charts import chart
from audit.render.names import file_stems
from audit.render.waterfall import Waterfall
from audit.results import NOT_ASKED, Reader, Results
from audit.spec.style import Style

TEMPLATES = Path(__file__).parents[1] / "templates"
_STYLES = "<!--styles-->"


@dataclass(frozen=True)
class Page:
    """A report without its style sheet, which the PDF writer parses once for many pages."""

    stem: str
    body: str

    def html(self, style: Style) -> str:
        sheets = (font_faces(), style_sheet(style), _template("screen.css", style))
        return self.body.replace(_STYLES, f"<style>{''.join(sheets)}</style>", 1)


def _text_stays_text(value: Any) -> Any:
    return wording.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_text_stays_text,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.do"],
    )
    helpers = (
        wording.capital,
        wording.decimals_for,
        wording.join,
        wording.plural,
        wording.round_to_sum,
        axis_for,
    )
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {"METRICS": METRICS, "NOT_ASKED": NOT_ASKED, "zip": zip}
    return environment


@cache
def font_faces() -> str:
    return "".join(
        f'@font-face{{font-family:"Audit Sans";font-weight:{weight};src:url(data:font/otf;base64,'
        f"{base64.b64encode((TEMPLATES / 'fonts' / f'Inter-{name}.otf').read_bytes()).decode()})}}\n"
        for name, weight in (("Regular", 400), ("SemiBold", 600))
    )


def _template(name: str, style: Style) -> str:
    return _environment().get_template(name).render(style=style)


def style_sheet(style: Style) -> str:
    return _template("report.css", style)


class Renderer:
    def __init__(self, results: Results) -> None:
        words = wording.Words(results.about)
        performance = results.checks["performance"].result or {}
        self.results = results
        self.variables: dict[str, Any] = {
            "results": results,
            "about": results.about,
            "words": words,
            "chart": partial(chart, words),
            "performance": performance,
            "waterfall": partial(Waterfall, words, calibrated=bool(performance.get("calibrated"))),
            "partial": self._partial,
        }
        self._partials: dict[str, Any] = {}

    def _partial(self, name: str) -> Any:
        """The macros of a check's own template, or of the one that prints its exhibits."""
        if name not in self._partials:
            template = _environment().select_template([f"checks/{name}.html", "exhibits.html"])
            self._partials[name] = template.make_module(self.variables | {"check": self.results.checks[name]})
        return self._partials[name]

    def _fill(self, reader: Reader, **variables: Any) -> str:
        checks = {name: self.results.checks[name] for name in reader.checks}
        template = _environment().get_template(f"{reader.like}.html")
        return template.render(self.variables, reader=reader, checks=checks, **variables)

    def letter(self, reader: Reader, case: Mapping[str, Any]) -> str:
        return self._fill(reader, case=case)

    def pages(self, reader: Reader) -> Iterator[Page]:
        if reader.like != "customer":
            yield Page(reader.name, self._fill(reader))
            return
        cases = (self.results.checks["local_shap"].result or {}).get("cases", [])
        for case, stem in zip(cases, file_stems([case["id"] for case in cases]), strict=True):
            yield Page(f"{reader.name}/{stem}", self.letter(reader, case))


def first_page(results: Results, audience: str | None) -> str:
    readers = {reader.name: reader for reader in results.readers}
    if audience is not None and audience not in readers:
        raise InputError("audience", f"This audit has no audience '{audience}'.", suggest(audience, readers))
    renderer = Renderer(results)
    for reader in [readers[audience]] if audience else readers.values():
        for page in renderer.pages(reader):
            return page.html(results.about.style)
    letters = results.checks["local_shap"]
    raise InputError("audience", f"There is no letter. {letters.reason}", letters.remedy or "")
