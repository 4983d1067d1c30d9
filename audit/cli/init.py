"""The command that drafts a spec."""

import re
from pathlib import Path
from typing import Any

import click

from audit.cli.auditing import PATH
from audit.cli.guard import debug_option, trust_option


@click.command()
@click.argument("model")
@click.argument("holdout", type=PATH)
@click.option("--target", required=True, metavar="COLUMN", help="The column that the model predicts.")
@click.option("--positive", metavar="CLASS", help="The class to explain, and that a high score means.")
@click.option("--train", type=PATH, metavar="FILE", help="The rows that it was fitted on.")
@click.option("--out", type=PATH, default="audit.yaml", show_default=True, metavar="FILE")
@click.option("--scores", is_flag=True, help="MODEL is a column of predictions in HOLDOUT.")
@click.option("--inputs", metavar="A,B,…", help="The model's columns in order, where it stores no names.")
@click.option("--classes", metavar="A,B,…", help="Its classes in order, where it stores no names.")
@click.option("--task", type=click.Choice(["regression", "classification"]))
@click.option("--missing", multiple=True, metavar="MARK", help="A further mark for a gap; repeatable.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--decimal", type=click.Choice([".", ","]))
@click.option("--dates", type=click.Choice(["day-first", "month-first"]))
@trust_option
@debug_option
def init(model: str, out: Path, scores: bool, task: str | None, trust_code: bool, **data: Any) -> None:
    """Write a commented spec that runs as it is.

    MODEL is a file, or package.module:name. HOLDOUT is a table of rows that it was not fitted on.
    """
    from audit.draft.writing import write_draft
    from audit.words import printable

    imported = re.fullmatch(r"[\w.]{2,}:[\w.]+", model) and not Path(model).exists()
    keys: dict[str, Any] = (
        {"scores": model} if scores else {"import": model} if imported else {"path": Path(model)}
    )
    for key in ("inputs", "classes"):
        keys[key] = (listed := data.pop(key)) and [name.strip() for name in listed.split(",")]
    found = write_draft(out, keys | {"task": task}, data | {"missing": list(data["missing"])}, trust_code)
    lines = [
        f"Wrote {out}.",
        *(f"Check model.{key}. {reason}" for key, reason in found.guesses.items()),
        "Ask the model's owner when each input becomes known, and fill that in under `features`.",
        f"Then: audit run {out}{' --trust-code' * trust_code}",
    ]
    click.echo(printable("\n".join(lines)))
