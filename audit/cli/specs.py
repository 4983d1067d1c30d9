"""The commands that help with writing a spec."""

import json
from pathlib import Path

import click

from audit.cli.auditing import PATH, policy_option
from audit.cli.guard import debug_option, trust_option


@click.command()
@click.argument("spec", type=PATH)
@click.option("--data", is_flag=True, help="Also load the model and read every row, as a run does first.")
@policy_option
@trust_option
@debug_option
def validate(spec: Path, data: bool, policy: Path | None, trust_code: bool) -> None:
    """Check a spec's keys, its files, and the columns that it names."""
    from audit.data.header import check_header
    from audit.plan import make_plan
    from audit.wanted import wanted_columns
    from audit.words import printable

    plan = make_plan(spec, policy=policy)
    keys = plan.spec
    if not (keys.model.path or keys.model.import_ or keys.model.scores):
        raise plan.lacks("model", "path")
    if not keys.data.holdout:
        raise plan.lacks("data", "holdout")
    if data:
        from audit.runner import prepare_checks
        from audit.subject import load_subject

        prepare_checks(plan, load_subject(plan, {}, trust_code))
    else:
        columns = list(wanted_columns(plan).values())
        check_header(spec.parent / keys.data.holdout, columns, place=plan.source.place("data", "holdout"))
    click.echo(printable(f"{spec.name} is valid."))
    click.echo(f"Checks: {', '.join(step.check.name for step in plan.steps if step.enabled)}")
    click.echo(f"Readers: {', '.join(reader.name for reader in plan.readers)}")
    if not data:
        click.echo("The model and the rows were not opened; --data checks them too.")


@click.command()
def checks() -> None:
    """List the checks: who reads each, when it runs, and its options."""
    from audit.registry import known_checks

    for name, check in known_checks().items():
        when = (
            "always" if check.always else "when configured" if check.enabled_by else "when read or configured"
        )
        click.echo(f"{click.style(name, bold=True)}: {check.question}")
        click.echo(f"  for {', '.join(check.audiences)}; runs {when}")
        click.echo(f"  options: {', '.join(check.types()[0].keys()) or 'none'}")


@click.command()
@click.argument("of", type=click.Choice(["spec", "policy", "results"]), default="spec")
def schema(of: str) -> None:
    """Print the JSON schema of a spec, of a policy, or of results.json."""
    from audit.schema import keys_schema, results_schema

    click.echo(json.dumps(results_schema() if of == "results" else keys_schema(of), indent=1))
