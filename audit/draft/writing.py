"""Check a drafted spec as a run would, then write it without overwriting anything."""

import json
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.draft.survey import Survey, survey
from audit.draft.text import SCHEMA, spec_text
from audit.errors import InputError
from audit.plan import plan_from
from audit.runner import prepare_checks
from audit.schema import keys_schema
from audit.spec.model import DataSpec, ModelSpec
from audit.spec.source import Source, read_source
from audit.spec.validate import validate
from audit.subject import load_subject

_FLAGS = re.compile(
    r"\b(?:data\.(missing|sheet|decimal|dates|target|positive)|model\.(inputs|classes|task))\b"
)


def write_draft(path: Path, model: dict[str, Any], data: dict[str, Any], trust_code: bool) -> Survey:
    """`model` and `data` are keys of the spec, with files given as `Path`s from the working folder."""
    if os.path.lexists(path):
        raise InputError(
            str(path), "It exists already, and is never overwritten.", "Name another with --out."
        )
    if not path.parent.is_dir():
        raise InputError("--out", f"There is no folder '{path.parent}'.", "Create it first.")
    try:
        keys, tables = (_beside(path, given) for given in (model, data))
        model_keys = validate(ModelSpec, keys, Source(keys), ("model",))
        data_keys = validate(DataSpec, tables, Source(tables), ("data",))
        found = survey(model_keys, data_keys, path.parent, trust_code)
        text = spec_text(model_keys, data_keys, found)
        _rehearse(text, path, trust_code)
    except InputError as error:  # there is no spec yet to put a key in
        parts = (_FLAGS.sub(r"--\1\2", part) for part in (error.place, error.cause, error.remedy))
        raise InputError(*parts) from None
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    with suppress(FileExistsError), (path.parent / SCHEMA).open("x", encoding="utf-8") as file:
        json.dump(keys_schema("spec"), file, indent=1)
    return found


def _beside(spec: Path, keys: dict[str, Any]) -> dict[str, Any]:
    def way(file: Path) -> str:
        if not file.is_file():
            raise InputError(str(file), "There is no such file.", "Check the path.")
        whole, folder = file.parent.resolve() / file.name, spec.parent.resolve()
        return os.path.relpath(whole, folder) if whole.drive == folder.drive else str(whole)

    return {key: way(value) if isinstance(value, Path) else value for key, value in keys.items() if value}


def _rehearse(text: str, path: Path, trust_code: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch) / path.name).write_text(text, encoding="utf-8")
        plan = plan_from(replace(read_source(copy), path=path, lines={}))
    prepare_checks(plan, load_subject(plan, {}, trust_code))
