"""The commands that write reports."""

from collections.abc import Sequence
from pathlib import Path

import click

from audit.cli.guard import Exit, complain, debug_option, trust_option
from audit.demo import DEMOS
from audit.render import DEFAULT_FORMATS, PdfUnavailable, check_formats

PATH = click.Path(path_type=Path)
format_option = click.option(
    "--format",
    "formats",
    default=",".join(DEFAULT_FORMATS),
    show_default=True,
    help="Any of html, pdf, json, junit and markdown.",
)
policy_option = click.option(
    "--policy", type=PATH, metavar="FILE", help="A reviewer's demands, which outrank the spec."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Cores to use; all by default."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on an existing Dask cluster, such as tcp://HOST:8786."
)


def run_audit(
    spec: Path,
    out: Path | None,
    formats: str,
    jobs: int | None,
    audiences: Sequence[str] = (),
    trust_code: bool = False,
    policy: Path | None = None,
    scheduler: str | None = None,
) -> Exit:
    from audit.api import execute
    from audit.cli.terminal import print_summary, progress_bar
    from audit.output import check_destination, listed_files
    from audit.plan import make_plan
    from audit.render.files import fixed_names

    plan, wanted = make_plan(spec, audiences, policy=policy), check_formats(formats)
    check_destination(out or spec.parent / "reports", fixed_names(plan.readers, wanted) if out else ())
    missing = None
    with progress_bar(1 + len(plan.steps) + len(plan.readers)) as progress:
        audit = execute(plan, trust_code=trust_code, jobs=jobs, scheduler=scheduler, progress=progress)
        results = audit.results
        folder = out or spec.parent / "reports" / f"{spec.stem}-{results.provenance.fingerprint[:10]}"
        try:
            audit.write(folder, wanted, jobs=jobs, progress=progress)
        except PdfUnavailable as error:
            missing = error
    print_summary(results, folder, list(listed_files(folder)))
    if missing:
        complain(f"\nThe HTML was written, but not every PDF. {missing}")
    return Exit.INCOMPLETE if missing or results.incomplete else Exit[results.verdict.upper()]


@click.command()
@click.argument("spec", type=PATH)
@click.option(
    "--out", type=PATH, metavar="DIR", help="The default is reports/<spec>-<fingerprint> beside the spec."
)
@click.option(
    "--audience", "audiences", multiple=True, metavar="NAME", help="Write for this reader; repeatable."
)
@format_option
@policy_option
@trust_option
@click.option(
    "--fail-on", type=click.Choice(["review", "fail"]), default="review", help="With fail, review exits 0."
)
@jobs_option
@scheduler_option
@debug_option
def run(
    spec: Path,
    out: Path | None,
    audiences: tuple[str, ...],
    formats: str,
    policy: Path | None,
    trust_code: bool,
    fail_on: str,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Audit the model that SPEC names, and write the reports."""
    code = run_audit(spec, out, formats, jobs, audiences, trust_code, policy, scheduler)
    raise click.exceptions.Exit(Exit.PASS if code == Exit.REVIEW and fail_on == "fail" else code)


@click.command()
@click.argument("name", type=click.Choice(DEMOS), default=DEMOS[0])
@click.option("--out", type=PATH, metavar="DIR", help="The default is audit-demo/<name>.")
@format_option
@jobs_option
@debug_option
def demo(name: str, out: Path | None, formats: str, jobs: int | None) -> None:
    """Write an example's spec, data and model, then audit it."""
    from audit.demo.write import write_demo

    check_formats(formats)
    folder = out or Path("audit-demo") / name
    click.echo(f"Fitting the example's model in {folder}…", err=True)
    if run_audit(write_demo(name, folder), folder / "reports", formats, jobs) == Exit.INCOMPLETE:
        raise click.exceptions.Exit(Exit.INCOMPLETE)


@click.command()
@click.argument("results", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="The default is the results' own folder.")
@format_option
@trust_option
@jobs_option
@debug_option
def render(results: Path, out: Path | None, formats: str, trust_code: bool, jobs: int | None) -> None:
    """Write the reports again from a results.json, with no model or table."""
    from audit.api import render_saved
    from audit.cli.terminal import print_files

    folder, names = render_saved(results, out, formats, jobs, trust_code)
    print_files(folder, names)
