"""Put an example's files in a folder, without overwriting anything that a user changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import skops.io

from audit.demo.example import Example
from audit.demo.flights import flights
from audit.demo.trial import trial
from audit.demo.workload import workload
from audit.errors import InputError
from audit.output import listed_files, publishing
from audit.provenance import sha256

BUILDERS: dict[str, Callable[[], Example]] = {
    "flights": partial(flights, leak=True),
    "flights-fixed": partial(flights, leak=False),
    "workload": workload,
    "trial": trial,
}


def write_demo(name: str, folder: Path) -> Path:
    """Gives the path of the spec."""
    for file, digest in listed_files(folder).items():
        if file == "results.json":
            raise InputError(str(folder), "It holds an audit's reports.", "Choose another folder with --out.")
        if (folder / file).is_file() and sha256(folder / file) != digest:
            cause = "It was edited after the example was written, and would be overwritten."
            raise InputError(str(folder / file), cause, "Audit it with `audit run`, or choose another --out.")
    example = BUILDERS[name]()
    with publishing(folder) as stage:
        (stage / "audit.yaml").write_text(example.spec, encoding="utf-8")
        skops.io.dump(example.model, stage / "model.skops")
        for file, table in example.tables.items():
            table.to_csv(stage / file, index=False)
    return folder / "audit.yaml"
