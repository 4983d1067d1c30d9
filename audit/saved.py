"""Find a finished audit's inputs again."""

from pathlib import Path

from audit.errors import InputError
from audit.output import spec_path
from audit.plan import Plan, plan_from
from audit.provenance import file_key, sha256
from audit.results import Results, read_results
from audit.spec.source import Source


def locate_spec(folder: Path, results: Results, spec: Path | None) -> Path:
    """The spec's path: as given, or as the manifest recorded it."""
    if results.provenance.live:
        cause = "This audit was made from Python objects, which were not saved."
        raise InputError(
            str(folder), cause, "Save the model, the tables and the spec, and audit those files."
        )
    path = spec or spec_path(folder)
    if path is None or not path.is_file():
        cause = f"The audit's spec, {results.provenance.spec_name}, is not where it was."
        raise InputError(str(folder), cause, "Name it with --spec.")
    return path


def changed_inputs(plan: Plan, results: Results) -> list[str]:
    """The files that no longer have the hashes that the audit recorded."""
    recorded = {"model": results.provenance.model, **results.provenance.tables}
    folder = plan.source.folder
    return [
        name for location, name in plan.files() if sha256(folder / name) != recorded.get(file_key(location))
    ]


def open_saved(folder: Path, spec: Path | None = None) -> tuple[Results, Plan]:
    """A finished audit's results and plan, if its model and tables are still the audited ones."""
    results = read_results(folder)
    path = locate_spec(folder if folder.is_dir() else folder.parent, results, spec)
    plan = plan_from(Source(results.spec, path))
    for name in changed_inputs(plan, results):
        remedy = "Restore the audited file, or audit the new one first."
        raise InputError(name, "It has changed since the audit: its SHA-256 is not the recorded one.", remedy)
    return results, plan
