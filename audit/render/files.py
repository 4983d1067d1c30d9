"""Write the results and each reader's reports into a folder."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from audit.render import PdfUnavailable
from audit.results import Reader, Results

RESULTS, RESOLVED_SPEC = "results.json", "spec.resolved.yaml"


@dataclass
class Written:
    names: list[str] = field(default_factory=list)
    failure: PdfUnavailable | None = None

    def add(self, folder: Path, name: str, content: bytes) -> None:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
        self.names.append(name)

    def raise_if_incomplete(self) -> None:
        if self.failure:
            raise self.failure


def fixed_names(readers: list[Reader], formats: Collection[str]) -> list[str]:
    """The files whose names are known before an audit runs."""
    pages = [reader.name for reader in readers if reader.like != "customer"]
    return [
        RESULTS,
        RESOLVED_SPEC,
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
    results: Results, folder: Path, formats: Collection[str], progress: Callable[[str], None]
) -> Written:
    """A PDF that cannot be made stops no other file; the answer holds the first such failure."""
    written = Written()
    if "html" not in formats and "pdf" not in formats:
        return written
    from audit.render.pages import Renderer, style_sheet
    from audit.render.pdf import to_pdf

    renderer, style = Renderer(results), results.about.style
    for reader in results.readers:
        progress(f"Writing for the {reader.name}")
        for page in renderer.pages(reader):
            made = False
            try:
                if "pdf" in formats:
                    written.add(folder, f"{page.stem}.pdf", to_pdf(page.body, style_sheet(style)))
                    made = True
            except PdfUnavailable as failure:
                written.failure = written.failure or failure
            if "html" in formats or not made:
                written.add(folder, f"{page.stem}.html", page.html(style).encode())
    return written
