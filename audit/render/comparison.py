"""Two audits side by side, as tables of text that the terminal and the report share."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.changes import Changes, FigureChange
from audit.metric_names import METRICS
from audit.results import Exhibit
from audit.words import Words

MOST_INPUTS, MOST_SETTINGS = 5, 12
WAYS = {"better": "Better", "worse": "Worse", "unclear": "No clear change", "same": "The same"}


@dataclass(frozen=True)
class Tables:
    metrics: Exhibit
    reliance: Exhibit
    settings: Exhibit


def tables(changes: Changes, whole: bool = False) -> Tables:
    """With `whole`, no changed setting is left out."""
    words, earlier = Words(changes.new.about), Words(changes.old.about)

    def metric(change: FigureChange, entry: Any) -> str:
        beside = [side[key] for side in (change.old, change.new) if side for key in ("low", "high")]
        value, low, high = (
            words.metric(change.name, entry[k], beside, unit=False) for k in ("value", "low", "high")
        )
        return f"{value} ({low} to {high})"

    def label(change: FigureChange) -> str:
        name = METRICS[change.name]
        return name.label + (f" ({words.unit()})" if name.form == "amount" and words.unit() else "")

    def share(entry: dict[str, Any] | None) -> str:
        return words.percent(entry["share"]) if entry else "not an input"

    inputs = changes.reliance[:MOST_INPUTS]
    settings = changes.spec if whole else changes.spec[:MOST_SETTINGS]
    return Tables(
        Exhibit(
            caption="Held-out metrics, with 95% intervals.",
            header=["Metric", "Before", "After", "Change"],
            rows=[[label(c), metric(c, c.old), metric(c, c.new), WAYS[c.way]] for c in changes.metrics],
        ),
        Exhibit(
            caption="Each input's share of the loss added when inputs are shuffled one at a time"
            + (f": the {MOST_INPUTS} that changed most." if len(changes.reliance) > MOST_INPUTS else "."),
            header=["Input", "Before", "After"],
            rows=[[(words if c.new else earlier).label(c.name), share(c.old), share(c.new)] for c in inputs],
        ),
        Exhibit(
            caption="Changed files and settings"
            + (
                f": the first {len(settings)} of {len(changes.spec)}."
                if len(settings) < len(changes.spec)
                else "."
            ),
            header=["Setting", "Before", "After"],
            rows=[
                [key, *(text if whole or len(text) < 90 else text[:88] + "…" for text in pair)]
                for key, *pair in settings
            ],
        ),
    )


def write_comparison(changes: Changes, folder: Path, formats: Collection[str]) -> list[str]:
    """The report has the later audit's style, without its templates: nothing here needs trust."""
    from audit.errors import InputError
    from audit.output import listed_files, publishing
    from audit.render.files import Written
    from audit.render.pages import Page, Renderer

    if any(Path(name).stem != "diff" for name in listed_files(folder)):
        raise InputError(str(folder), "It holds an audit's files.", "Choose another folder with --out.")
    written, renderer = Written(), Renderer(changes.new.without_templates())
    page = Page("diff", renderer.fill("diff.html", changes=changes, tables=tables(changes)))
    with publishing(folder) as stage:
        written.add_page(stage, page, changes.new.about.style, formats)
    written.raise_if_incomplete()
    return written.names
