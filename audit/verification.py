"""Prove what was audited: check a folder's hashes, run its audit again, and compare."""

import math
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from audit.api import Audit, execute
from audit.errors import InputError
from audit.output import MANIFEST, listed_files, rendered_with
from audit.plan import PAGES, Plan, plan_from
from audit.policy import Enforcer
from audit.provenance import sha256
from audit.render import PIPELINE_FILES, formats_of
from audit.render.toolchain import toolchain
from audit.results import Results, read_results
from audit.saved import changed_inputs, locate_spec
from audit.spec.source import read_source

# Another processor may add in another order. Any figure that a report prints is far coarser than this.
RELATIVE, ABSOLUTE = 1e-6, 1e-12


@dataclass
class Verification:
    confirmed: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    obstacle: str | None = None
    """Why the audit could not be run again."""

    @property
    def outcome(self) -> str:
        return "differs" if self.differences else "cannot be verified" if self.obstacle else "reproduced"

    def record(self, differences: list[str], otherwise: str) -> None:
        self.differences += differences
        self.confirmed += [] if differences else [otherwise]


def verify(
    folder: str | Path,
    *,
    spec: str | Path | None = None,
    policy: str | Path | None = None,
    trust_code: bool = False,
    jobs: int | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Verification:
    """`spec` says where the spec is now. `policy` is the one that the audit must have been made under."""
    folder, found = Path(folder), Verification()
    files = listed_files(folder)
    if "results.json" not in files:
        remedy = "Give a folder that `audit run` wrote."
        raise InputError(str(folder), f"It holds no {MANIFEST} that lists a results.json.", remedy)
    found.record(list(_altered(folder, files)), f"The {len(files):,} files have the manifest's hashes.")
    enforcer = Enforcer.read(Path(policy)) if policy else None
    try:
        results = read_results(folder)
        found.differences += _unlisted(folder, files, results)
        plan = _plan(folder, results, Path(spec) if spec else None, enforcer, found)
    except InputError as error:
        found.obstacle = str(error)
        return found
    if plan:
        again = execute(
            plan, trust_code=trust_code, jobs=jobs, date=results.provenance.date, progress=progress
        )
        _compare(results, again.results, found)
    if not found.differences:
        progress("Writing the reports again")
        _compare_reports(Audit(results, trust_code=trust_code), folder, files, jobs, found)
    return found


def _altered(folder: Path, files: dict[str, str]) -> Iterator[str]:
    for name, digest in files.items():
        if not (folder / name).is_file():
            yield f"{name} is missing."
        elif sha256(folder / name) != digest:
            yield f"{name} has changed: its SHA-256 is not the manifest's."


def _unlisted(folder: Path, files: dict[str, str], results: Results) -> list[str]:
    """Files that a reader would take for this audit's reports. Any others may lie beside them."""
    readers = {*PAGES, *(reader.name for reader in results.readers)}
    patterns = [f"{name}{stem}.{form}" for name in readers for stem in ("", "/*") for form in ("html", "pdf")]
    names = {
        path.relative_to(folder).as_posix()
        for pattern in (*patterns, *PIPELINE_FILES.values())
        for path in folder.glob(pattern)
    }
    return [
        f"{name} is not in the manifest, so it is no part of this audit." for name in sorted(names - {*files})
    ]


def _plan(
    folder: Path, results: Results, spec: Path | None, enforcer: Enforcer | None, found: Verification
) -> Plan | None:
    """None if the inputs are not the audited ones, for then a new run would prove nothing."""
    path, used = locate_spec(folder, results, spec), results.policy
    if enforcer and (used is None or enforcer.sha256 != used.sha256):
        found.differences.append(f"The audit was not made under this {enforcer.name}.")
        return None
    if sha256(path) != results.provenance.spec:
        found.differences.append(f"{path.name} has changed since the audit.")
        return None
    if used and enforcer:
        enforcer.name = used.name
    elif used:
        enforcer = Enforcer.stored(used)
        found.notes.append("The policy is the copy in results.json. Give --policy to check it against yours.")
    plan = plan_from(read_source(path), [reader.name for reader in results.readers], enforcer=enforcer)
    changed = [f"{name} has changed since the audit." for name in changed_inputs(plan, results)]
    found.record(changed, "The spec, the model and the tables have the recorded hashes.")
    return None if changed else plan


def _compare(saved: Results, again: Results, found: Verification) -> None:
    then, now = saved.provenance.versions, again.provenance.versions
    moved = [
        f"{name} {then.get(name)} is now {now.get(name)}" for name in then if then[name] != now.get(name)
    ]
    if moved:
        found.notes.append(f"Libraries have changed, which can move figures: {', '.join(moved)}.")
    skip = {"provenance": {"spec_name", *(("versions", "fingerprint") if moved else ())}}
    before, after = (results.model_dump(mode="json", exclude=skip) for results in (saved, again))
    found.record(
        list(differences(before, after)),
        f"A new run as of {saved.provenance.date} gives the same verdict and text, and every number to "
        f"within {RELATIVE:g} of its size.",
    )


def differences(saved: Any, again: Any, at: str = "") -> Iterator[str]:
    if isinstance(saved, dict) and isinstance(again, dict):
        for key in dict.fromkeys([*saved, *again]):
            yield from differences(saved.get(key), again.get(key), f"{at}.{key}".lstrip("."))
    elif isinstance(saved, list) and isinstance(again, list) and len(saved) == len(again):
        for position, pair in enumerate(zip(saved, again, strict=True)):
            yield from differences(*pair, f"{at}[{position}]")
    elif isinstance(saved, float) and isinstance(again, float):
        if not math.isclose(saved, again, rel_tol=RELATIVE, abs_tol=ABSOLUTE):
            yield f"{at} is {saved:.9g} in results.json, and {again:.9g} in the new run."
    elif saved != again:
        yield f"{at} is {_brief(saved)} in results.json, and {_brief(again)} in the new run."


def _brief(value: Any) -> str:
    if isinstance(value, dict | list):
        return f"{len(value)} long"
    return "absent" if value is None else f"“{value[:200]}”" if isinstance(value, str) else str(value)


def _compare_reports(
    audit: Audit, folder: Path, files: dict[str, str], jobs: int | None, found: Verification
) -> None:
    """This catches a report that was changed together with its hash in the manifest."""
    formats = formats_of(files)
    if rendered_with(folder) != toolchain("pdf" in formats):
        found.notes.append(
            "The reports were made with other library versions, so only their hashes were checked."
        )
        return
    with tempfile.TemporaryDirectory() as scratch:
        audit.write(scratch, formats, jobs=jobs)
        again = listed_files(Path(scratch))
    unlike = [
        f"{name} is not what results.json renders to." for name in files if files[name] != again.get(name)
    ]
    found.record(unlike, "The reports, written again from results.json, are the same to the byte.")
