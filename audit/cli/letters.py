"""The command that writes letters for new cases."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from audit.cli.auditing import PATH, jobs_option, scheduler_option
from audit.cli.guard import Exit, complain, debug_option, trust_option
from audit.render import DEFAULT_FORMATS

_MOST_PROBLEMS = 10


@contextmanager
def _counter() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Letters", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--cases", type=PATH, required=True, metavar="FILE", help="A table with the model's inputs.")
@click.option("--out", type=PATH, metavar="DIR", help="The default is letters/<cases>-<fingerprint> in DIR.")
@click.option("--spec", type=PATH, metavar="FILE", help="Where the audit's spec is now, if it was moved.")
@click.option(
    "--format",
    "formats",
    default=",".join(DEFAULT_FORMATS),
    show_default=True,
    help="Any of html, pdf and json.",
)
@trust_option
@jobs_option
@scheduler_option
@debug_option
def letters(
    folder: Path,
    cases: Path,
    out: Path | None,
    spec: Path | None,
    formats: str,
    trust_code: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Write letters for new cases, from the finished audit in DIR. Run it again to resume."""
    from audit.letters import write_letters
    from audit.words import plural, printable

    with _counter() as progress:
        done = write_letters(
            folder,
            cases,
            out,
            spec=spec,
            formats=formats,
            trust_code=trust_code,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    kept = f", and kept {done.kept:,} from an earlier run" if done.kept else ""
    lines = [f"Wrote {done.written:,} {plural(done.written, 'letter', 'letters')}{kept}.", *done.notes]
    if done.draft:
        lines.append("The audit did not pass, so each is marked “Draft: not for release”.")
    click.echo(printable("\n".join([*lines, f"They and reasons.csv are in {done.folder}"])))
    if done.problems:
        complain(f"\nproblems.csv lists {len(done.problems):,} {plural(done.problems, 'row', 'rows')}:")
        for problem in done.problems[:_MOST_PROBLEMS]:
            complain(f"  {problem.place}: {problem.cause}")
        raise click.exceptions.Exit(Exit.INCOMPLETE)
