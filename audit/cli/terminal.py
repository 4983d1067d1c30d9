"""The progress bar and the closing summary."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from audit.changes import Changes
from audit.render.comparison import tables
from audit.results import Exhibit, Results
from audit.words import printable

_COLOURS = {"pass": "bold green", "review": "bold yellow", "fail": "bold red", "note": "dim"}
_MOST_FILES = 14


@contextmanager
def progress_bar(steps: int | None) -> Iterator[Callable[[str], None]]:
    """Yield a function to call as each step starts. Without a terminal, it prints a line for each."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda step: console.print(Text(f"{step}…"))
        return
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=steps and steps + 1)
        yield lambda step: bar.update(task, advance=1, description=step, refresh=True)


def print_summary(results: Results, folder: Path, files: Sequence[str]) -> None:
    console = Console(highlight=False)
    verdict = (results.verdict.upper(), _COLOURS[results.verdict])
    console.print(Text.assemble("\nVerdict: ", verdict, "  ", printable(results.about.title)))
    rows = Table.grid(padding=(0, 2))
    rows.add_column(no_wrap=True)
    rows.add_column(overflow="fold")
    for finding in results.findings:
        text = Text(printable(f"{finding.message} [{finding.code}]"))
        if finding.severity != "note":
            text.append(printable(f"\nNext: {finding.action}"), "dim")
        rows.add_row(Text(f"  {finding.severity}", _COLOURS[finding.severity]), text)
    for check in results.gaps:
        status = Text("  " + check.status.replace("_", " "), _COLOURS["review"])
        rows.add_row(status, Text(printable(f"{check.title}: {check.reason} {check.remedy}")))
    if rows.row_count:
        console.print(rows)
    print_files(folder, files)


def print_changes(changes: Changes) -> None:
    console, found = Console(highlight=False), tables(changes, whole=True)
    console.print(Text(f"{changes.headline}.", _COLOURS[changes.new.verdict]))
    console.print(Text(f"{changes.summary}\n{changes.rows}"))
    findings = Exhibit(
        caption="Findings.",
        header=["Change", "Finding"],
        rows=[[f.state, f.message] for f in changes.findings],
    )
    for exhibit in (findings, found.metrics, found.reliance, found.settings):
        if exhibit.rows:
            table = Table(*(Column(name, overflow="fold") for name in exhibit.header), box=None)
            for row in exhibit.rows:
                table.add_row(*(Text(printable(cell)) for cell in row))
            console.print(Text(f"\n{exhibit.caption}"), table)


def print_files(folder: Path, files: Sequence[str]) -> None:
    ordered = sorted(files, key=lambda name: ("/" in name, name))
    lines = [f"\nFiles in {folder}", *(f"  {name}" for name in ordered[:_MOST_FILES])]
    if len(ordered) > _MOST_FILES:
        lines.append(f"  and {len(ordered) - _MOST_FILES:,} more")
    Console(soft_wrap=True).print(Text(printable("\n".join(lines))))
