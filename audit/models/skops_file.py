"""Read a skops file: its size and its types are checked before anything in it is built."""

import json
import sys
from collections.abc import Iterator
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from audit import limits
from audit.errors import InputError
from audit.models.declared import Declared
from audit.models.nodes import require
from audit.models.skops_guards import Unreviewed, guard
from audit.models.skops_types import is_reviewed

_JSON_GROWTH = 8  # parsed JSON takes several times the memory of its text
_ARRAY_BRIDGES = [f"sklearn.externals.array_api_compat.{name}" for name in ("cupy", "dask", "torch")]


def _skops() -> Any:
    """`skops.io` imports every package inside scikit-learn, to list the estimators. Some are bridges that
    hold none and import Dask or PyTorch, which is slow, so they are marked as absent for that moment.
    """
    hidden = [name for name in _ARRAY_BRIDGES if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        return import_module("skops.io")
    finally:
        for name in hidden:
            sys.modules.pop(name, None)


def read(path: Path, declared: Declared, *, trust_code: bool) -> Any:
    with path.open("rb") as file:
        with ZipFile(file) as archive:
            size = archive.getinfo("schema.json").file_size * _JSON_GROWTH
            _refuse_large(size + sum(entry.file_size for entry in archive.infolist()), path, declared)
            schema = json.loads(archive.read("schema.json"))
            nodes = list(_nodes(schema))
            _refuse_large(size + _unpacked_size(archive, nodes), path, declared)
        skops = _skops()
        if trust_code:
            return skops.load(file, trusted=skops.get_untrusted_types(file=file))
        try:
            # The first protocol names a function elsewhere than the review looks.
            require(schema["protocol"] >= 1, "it was written by a version of skops that is too old")
            obj = skops.load(file, trusted=_reviewed(nodes, declared))
            guard(obj)
        except Unreviewed as error:
            raise InputError(
                declared.place,
                f"'{path.name}' holds {error}, which could run code or open files.",
                "Pass --trust-code if you trust its author.",
            ) from error
    return obj


def _nodes(schema: Any) -> Iterator[dict[str, Any]]:
    pending = [schema]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            if "__loader__" in value:
                yield value
            pending.extend(value.values())
        elif isinstance(value, list):
            pending.extend(value)


def _unpacked_size(archive: ZipFile, nodes: list[dict[str, Any]]) -> int:
    """Each distinct node reads its own copy of a member, and a sparse matrix is an archive itself."""
    total = 0
    stored = {
        (node.get("__id__") or id(node), node["file"], node["__loader__"]) for node in nodes if "file" in node
    }
    for _, name, loader in stored:
        total += archive.getinfo(name).file_size
        if total <= limits.MODEL_BYTES and loader == "SparseMatrixNode":
            with ZipFile(BytesIO(archive.read(name))) as inner:
                total += sum(entry.file_size for entry in inner.infolist())
    return total


def _refuse_large(size: int, path: Path, declared: Declared) -> None:
    if size > limits.MODEL_BYTES:
        cause = f"'{path.name}' unpacks to more than the limit of {limits.MODEL_BYTES:,} bytes."
        raise InputError(declared.place, cause, "Load it in Python and pass it to audit.run.")


def _reviewed(nodes: list[dict[str, Any]], declared: Declared) -> list[str]:
    """The names of the file's types, if all are on the list."""
    kinds = {(node["__loader__"], node["__module__"], node["__class__"]) for node in nodes}
    # A cached node builds nothing: it points to another.
    kinds = {kind for kind in kinds if kind[0] != "CachedNode"}
    if others := sorted({f"{kind[1]}.{kind[2]}" for kind in kinds if not is_reviewed(*kind)}):
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        raise Unreviewed(f"types outside the reviewed list ({', '.join(others[:5])}{more})")
    for node in nodes:
        # A tree reads as many class counts as it is told that it has outputs, while it is being built.
        if node["__loader__"] == "TreeNode":
            outputs = json.loads(node["__reduce__"]["args"]["content"][2]["content"])
            if outputs != 1:
                raise declared.several_targets(outputs)
    return [f"{module}.{name}" for _, module, name in kinds]
