"""Record what an audit was made from, and name it by a fingerprint of that."""

import datetime
import hashlib
import json
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING

import audit
from audit.results import Provenance

if TYPE_CHECKING:
    from audit.plan import Plan
    from audit.subject import Subject

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "statsmodels", "numba", "weasyprint")


def sha256(content: Path | bytes) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_key(location: tuple[str | int, ...]) -> str:
    """The name under which the hash of a file that the spec names is recorded."""
    return "model" if location[0] == "model" else ".".join(map(str, location)).removeprefix("data.")


def provenance(plan: "Plan", subject: "Subject", date: datetime.date) -> Provenance:
    source, spec = plan.source, plan.spec
    resolved = json.dumps(plan.resolved(), sort_keys=True).encode()
    tables = {role: rows.table.sha256 for role, rows in subject.tables.items()}
    for location, name in plan.files():
        if location[0] not in ("model", "data"):
            tables[file_key(location)] = sha256(source.folder / name)
    from_file = spec.model.path and "model" not in subject.live
    facts = {
        "date": date,
        "seed": spec.seed,
        "spec": sha256(source.path or resolved),
        "model": sha256(source.folder / str(spec.model.path)) if from_file else None,
        "tables": tables,
        "cases": _cases(subject),
        "versions": _versions(subject),
        "live": bool(subject.live) or source.path is None,
    }
    # A model with no file is told from another by what it predicts.
    behaviour = b"" if from_file else subject.predictions.tobytes()
    policy = plan.enforcer.sha256.encode() if plan.enforcer else b""
    fingerprint = sha256(
        json.dumps(facts, sort_keys=True, default=str).encode() + resolved + policy + behaviour
    )
    return Provenance.model_validate(
        {**facts, "fingerprint": fingerprint, "spec_name": source.path.name if source.path else None}
    )


def _cases(subject: "Subject") -> str:
    import numpy as np
    import pandas as pd

    rows = subject.holdout
    ids = rows.ids if rows.keys.id else rows.positions
    frame = pd.DataFrame({"id": ids, "outcome": rows.target, "weight": rows.weights_or_ones})
    return sha256(np.sort(pd.util.hash_pandas_object(frame, index=False)).astype("<u8").tobytes())


def _versions(subject: "Subject") -> dict[str, str]:
    versions = {"model-audit-reports": audit.__version__, "python": platform.python_version()}
    library = subject.model.library if subject.model else None
    for name in (*_LIBRARIES, *([library, f"{library}-cpu"] if library else [])):
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue
    return versions
