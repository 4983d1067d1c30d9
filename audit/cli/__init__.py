"""The `audit` command. Each subcommand imports what it needs when it runs, so `--help` is quick."""

import click

import audit
from audit.cli.auditing import demo, render, run
from audit.cli.guard import Guarded
from audit.cli.specs import checks, schema, validate


@click.group(cls=Guarded, commands=[demo, run, validate, render, checks, schema])
@click.version_option(audit.__version__, message="%(version)s")
def main() -> None:
    """Audit a predictive model from a short spec, and write a report for each of its readers.

    \b
    Exit codes: 0 pass, 1 fail, 2 bad input, 3 needs review, 4 incomplete.
    New here? Try `audit demo`.
    """
