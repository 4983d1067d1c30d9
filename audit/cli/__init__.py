"""The `audit` command. Each subcommand imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys

import click

import audit
from audit.cli.auditing import demo, render, run
from audit.cli.guard import Guarded
from audit.cli.init import init
from audit.cli.letters import letters
from audit.cli.records import diff, verify
from audit.cli.specs import checks, schema, validate


@click.group(cls=Guarded, commands=[demo, init, validate, run, render, letters, verify, diff, checks, schema])
@click.version_option(audit.__version__, message="%(version)s")
def main() -> None:
    """Audit a predictive model from a short spec, and write a report for each of its readers.

    \b
    Exit codes: 0 pass, 1 fail, 2 bad input, 3 needs review, 4 incomplete.
    New here? Try `audit demo`.
    """


def start() -> None:
    """The program's entry, with the settings that only a process of our own may change."""
    # Idle OpenMP threads otherwise spin, which on a shared machine makes an audit several times slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Imports make a million objects that live to the end: looking through them is a tenth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a title must not stop a terminal that cannot show it
        sys.stdout.reconfigure(errors="replace")
    main(prog_name="audit")
