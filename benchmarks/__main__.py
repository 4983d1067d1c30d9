"""Run the rows and print a Markdown table."""

import importlib
import pkgutil
import warnings

import click

import benchmarks
from benchmarks.harness import HEADER, Row, Size
from benchmarks.scale import LISTINGS

MODULES = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "__main__"]
ROWS: dict[str, Row] = {
    name: row
    for module in MODULES
    if isinstance(rows := getattr(importlib.import_module(f"benchmarks.{module}"), "ROWS", None), dict)
    for name, row in rows.items()
}


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice([*ROWS, *LISTINGS]))
@click.option("--quick", is_flag=True, help="A tenth of the rows and trees, to see that everything runs.")
@click.option("--skewed", is_flag=True, help="Tables with long tails, ties and one-hot columns.")
def main(rows: tuple[str, ...], quick: bool, skewed: bool) -> None:
    """Compare answers, then times, for the given ROWS or for all."""
    warnings.simplefilter("ignore")
    if not rows or ROWS.keys() & rows:
        click.echo(HEADER)
    for name, row in (*ROWS.items(), *LISTINGS.items()):
        if name in rows or not rows:
            click.echo(row(Size(quick, skewed)).line())


if __name__ == "__main__":
    main()
