"""The commands that examine finished audits."""

from pathlib import Path

import click

from audit.cli.auditing import PATH, jobs_option
from audit.cli.guard import Exit, debug_option, trust_option

MOST_DIFFERENCES = 20


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--spec", type=PATH, metavar="FILE", help="The audit's spec, if it has moved.")
@click.option(
    "--policy", type=PATH, metavar="FILE", help="Also check that the audit was made under this policy."
)
@trust_option
@jobs_option
@debug_option
def verify(folder: Path, spec: Path | None, policy: Path | None, trust_code: bool, jobs: int | None) -> None:
    """Check an audit's hashes, run it again, and name what differs.

    Exit codes: 0 reproduced, 1 differs, 2 bad input, 4 cannot be verified.
    """
    from audit import verification
    from audit.cli.terminal import progress_bar
    from audit.words import printable

    with progress_bar(None) as progress:
        found = verification.verify(
            folder, spec=spec, policy=policy, trust_code=trust_code, jobs=jobs, progress=progress
        )
    more = len(found.differences) - MOST_DIFFERENCES
    lines = [
        f"{found.outcome.capitalize()}: {folder}",
        *(f"  differs  {line}" for line in found.differences[:MOST_DIFFERENCES]),
        *([f"  differs  And {more:,} more."] if more > 0 else []),
        *([f"  stopped  {found.obstacle}"] if found.obstacle else []),
        *(f"  same     {line}" for line in found.confirmed),
        *(f"  note     {line}" for line in found.notes),
    ]
    click.echo(printable("\n".join(lines)))
    raise click.exceptions.Exit(
        Exit.FAIL if found.differences else Exit.INCOMPLETE if found.obstacle else Exit.PASS
    )


@click.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="Also write the comparison there, as a report.")
@click.option(
    "--format",
    "formats",
    type=click.Choice(["html,pdf", "html", "pdf"]),
    default="html,pdf",
    show_default=True,
)
@debug_option
def diff(old: Path, new: Path, out: Path | None, formats: str) -> None:
    """Say what changed between two audits, each given as its folder or its results.json.

    Exit codes: 0 nothing got worse, 1 something did, 2 bad input.
    """
    from audit import api
    from audit.cli.terminal import print_changes, print_files
    from audit.render.comparison import write_comparison

    changes = api.diff(old, new)
    print_changes(changes)
    if out:
        print_files(out, write_comparison(changes, out, formats.split(",")))
    else:
        click.echo("\nAdd --out DIR for this as an HTML and PDF report.")
    raise click.exceptions.Exit(Exit.FAIL if changes.worse else Exit.PASS)
