"""Run the rows and print a Markdown table."""

import importlib
import pkgutil
import warnings

import click

import benchmarks
from benchmarks.harness import HEADER, Row, Size

MODULES = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "__main__"]
ROWS: dict[str, Row] = {
    name: row
    for module in MODULES
    for name, row in getattr(importlib.import_module(f"benchmarks.{module}"), "ROWS", {}).items()
}


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--quick", is_flag=True, help="A tenth of the rows and trees, to see that everything runs.")
@click.option("--skewed", is_flag=True, help="Tables with long tails, ties and one-hot columns.")
def main(rows: tuple[str, ...], quick: bool, skewed: bool) -> None:
    """Compare answers, then times, for the given ROWS or for all."""
    warnings.simplefilter("ignore")
    click.echo(HEADER)
    for name in rows or ROWS:
        click.echo(ROWS[name](Size(quick, skewed)).line())


if __name__ == "__main__":
    main()
