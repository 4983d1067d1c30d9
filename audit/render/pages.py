"""Fill the templates: one page for each reader, and a letter for each case."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import jinja2

from audit.errors import InputError, suggest
from audit.house import require_trust
from audit.render.charts import chart
from audit.render.environment import TEMPLATES, environment
from audit.render.names import file_stems
from audit.render.waterfall import Waterfall
from audit.results import Reader, Results
from audit.spec.style import Style
from audit.words import Words

_STYLES = "<!--styles-->"


@dataclass(frozen=True)
class Page:
    """A report without its style sheet, which the PDF writer parses once for many pages."""

    stem: str
    body: str

    def html(self, style: Style) -> str:
        sheets = (font_faces(), style_sheet(style), _template("screen.css", style))
        return self.body.replace(_STYLES, f"<style>{''.join(sheets)}</style>", 1)


@cache
def font_faces() -> str:
    return "".join(
        f'@font-face{{font-family:"Audit Sans";font-weight:{weight};src:url(data:font/otf;base64,'
        f"{base64.b64encode((TEMPLATES / 'fonts' / f'Inter-{name}.otf').read_bytes()).decode()})}}\n"
        for name, weight in (("Regular", 400), ("SemiBold", 600))
    )


def _template(name: str, style: Style) -> str:
    return environment().get_template(name).render(style=style)


def style_sheet(style: Style) -> str:
    return _template("report.css", style)


class Renderer:
    def __init__(self, results: Results, trust_code: bool = False) -> None:
        words, overrides = Words(results.about), results.about.templates
        performance = results.checks["performance"].result or {}
        self.results, self.environment = results, environment(tuple(overrides.items()))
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
        self._ours = None
        if overrides:
            require_trust(trust_code, "style.templates")
            self._ours = Renderer(results.without_templates())

    def _partial(self, name: str) -> Any:
        """The macros of a check's own template, or of the one that prints its exhibits."""
        if name not in self._partials:
            template = self.environment.select_template([f"checks/{name}.html", "exhibits.html"])
            self._partials[name] = template.make_module(
                self.variables | {"check": self.results.checks.get(name)}
            )
        return self._partials[name]

    def fill(self, template: str, **variables: Any) -> str:
        if self._ours is None:
            return self.environment.get_template(template).render(self.variables, **variables)
        from audit.render.kept import require_kept

        try:
            page = self.environment.get_template(template).render(self.variables, **variables)
        except (jinja2.TemplateError, RecursionError) as error:
            remedy = 'Correct it. To build on ours, write {% extends "builtin/NAME.html" %}.'
            raise InputError("style.templates", f"{template} cannot be filled: {error}.", remedy) from None
        require_kept(self._ours.fill(template, **variables), page, template.removesuffix(".html"))
        return page

    def _fill(self, reader: Reader, **variables: Any) -> str:
        checks = {name: self.results.checks[name] for name in reader.checks}
        return self.fill(f"{reader.like}.html", reader=reader, checks=checks, **variables)

    def letter(self, reader: Reader, case: Mapping[str, Any]) -> str:
        return self._fill(reader, case=case)

    def pages(self, reader: Reader) -> Iterator[Page]:
        if reader.like != "customer":
            yield Page(reader.name, self._fill(reader))
            return
        cases = (self.results.checks["local_shap"].result or {}).get("cases", [])
        for case, stem in zip(cases, file_stems([case["id"] for case in cases]), strict=True):
            yield Page(f"{reader.name}/{stem}", self.letter(reader, case))


def first_page(results: Results, audience: str | None, trust_code: bool = False) -> str:
    readers = {reader.name: reader for reader in results.readers}
    if audience is not None and audience not in readers:
        raise InputError("audience", f"This audit has no audience '{audience}'.", suggest(audience, readers))
    renderer = Renderer(results, trust_code)
    for reader in [readers[audience]] if audience else readers.values():
        for page in renderer.pages(reader):
            return page.html(results.about.style)
    letters = results.checks["local_shap"]
    raise InputError("audience", f"There is no letter. {letters.reason}", letters.remedy or "")
