"""Write the results and each reader's reports into a folder."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from audit.render import PIPELINE_FILES, PdfUnavailable
from audit.render.pipelines import junit, markdown
from audit.results import Reader, Results
from audit.spec.style import Style

if TYPE_CHECKING:
    from audit.render.pages import Page

RESULTS, RESOLVED_SPEC = "results.json", "spec.resolved.yaml"


@dataclass
class Written:
    names: list[str] = field(default_factory=list)
    failure: PdfUnavailable | None = None

    def add(self, folder: Path, name: str, content: bytes) -> None:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
        self.names.append(name)

    def add_page(self, folder: Path, page: "Page", style: Style, formats: Collection[str]) -> None:
        """A PDF that cannot be made stops no other file: its HTML is written, and the first failure kept."""
        from audit.render.pages import style_sheet
        from audit.render.pdf import to_pdf

        made = False
        try:
            if "pdf" in formats:
                self.add(folder, f"{page.stem}.pdf", to_pdf(page.body, style_sheet(style)))
                made = True
        except PdfUnavailable as failure:
            self.failure = self.failure or failure
        if "html" in formats or not made:
            self.add(folder, f"{page.stem}.html", page.html(style).encode())

    def raise_if_incomplete(self) -> None:
        if self.failure:
            raise self.failure


def fixed_names(readers: list[Reader], formats: Collection[str]) -> list[str]:
    """The files whose names are known before an audit runs."""
    pages = [reader.name for reader in readers if reader.like != "customer"]
    return [
        RESULTS,
        RESOLVED_SPEC,
        *(name for form, name in PIPELINE_FILES.items() if form in formats),
        *(f"{page}.{form}" for page in pages for form in ("html", "pdf") if form in formats),
    ]


def write_results(results: Results, folder: Path) -> list[str]:
    written = Written()
    written.add(folder, RESULTS, results.model_dump_json(indent=1).encode() + b"\n")
    note = "# The spec with every default filled in. Paths are relative to the original spec.\n"
    written.add(
        folder,
        RESOLVED_SPEC,
        (note + yaml.safe_dump(results.spec, sort_keys=False, allow_unicode=True)).encode(),
    )
    return written.names


def write_reports(
    results: Results,
    folder: Path,
    formats: Collection[str],
    progress: Callable[[str], None],
    trust_code: bool,
) -> Written:
    written = Written()
    for form, write in (("junit", junit), ("markdown", markdown)):
        if form in formats:
            written.add(folder, PIPELINE_FILES[form], write(results))
    if "html" in formats or "pdf" in formats:
        from audit.render.pages import Renderer

        renderer = Renderer(results, trust_code)
        for reader in results.readers:
            progress(f"Writing for the {reader.name}")
            for page in renderer.pages(reader):
                written.add_page(folder, page, results.about.style, formats)
    return written
