"""Put an audit's files in their folder, all at once, with a manifest of their hashes."""

import json
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from audit.errors import InputError
from audit.provenance import sha256

MANIFEST = "manifest.json"
_STAGE = ".audit-writing-"
_EARLIER = ".audit-earlier"


def listed_files(folder: Path) -> dict[str, str]:
    """The manifest's files and their hashes; none where there is no manifest."""
    path = folder / MANIFEST
    if not path.is_file():
        return {}
    try:
        files = dict(json.loads(path.read_bytes())["files"])
        if all(_inside(folder, name) for name in files):
            return files
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(
        str(path), "This is not an audit's manifest.", "Choose another folder, or move the file."
    )


def _recorded(folder: Path, key: str) -> object:
    return json.loads((folder / MANIFEST).read_bytes()).get(key) if listed_files(folder) else None


def rendered_with(folder: Path) -> object:
    return _recorded(folder, "rendered_with")


def spec_path(folder: Path) -> Path | None:
    way = _recorded(folder, "spec")
    return Path(os.path.normpath(folder.resolve() / way)) if isinstance(way, str) else None


def _way(folder: Path, spec: Path | None) -> str | None:
    if spec is None or spec.resolve().drive != folder.resolve().drive:
        return None
    return Path(os.path.relpath(spec.parent.resolve() / spec.name, folder.resolve())).as_posix()


def _inside(folder: Path, name: str) -> bool:
    return ".." not in PurePosixPath(name).parts and (folder / name).parent.resolve().is_relative_to(
        folder.resolve()
    )


def check_destination(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or where these names would replace files that are not ours."""
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            str(folder), f"'{existing.name}' is not a folder that can be written.", "Choose another."
        )
    _recover(folder)
    ours = listed_files(folder)
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            cause = "This file is not part of an earlier audit here, and would be overwritten."
            raise InputError(str(folder / name), cause, "Move it, or choose another folder.")
        if not _inside(folder, name):
            raise InputError(str(folder / name), "It leads out of the folder.", "Choose another folder.")


@contextmanager
def publishing(
    folder: Path, add: bool = False, spec: Path | None = None, tools: dict[str, str] | None = None
) -> Iterator[Path]:
    """Yield an empty folder to write in. On success, its files replace those of the earlier manifest.

    With `add`, the earlier files that are not written again stay, under their earlier hashes.
    The manifest records the way to `spec`, so that `verify` and `letters` can find the inputs, and the
    `tools` that rendered the reports.
    """
    check_destination(folder, ())
    fresh = not folder.exists()
    home = folder.parent if fresh else folder
    home.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(home)
    with tempfile.TemporaryDirectory(prefix=_STAGE, dir=home) as scratch, _claim(Path(scratch)):
        stage = Path(scratch) / "files"
        stage.mkdir()
        yield stage
        hashes = (listed_files(folder) if add else {}) | {n: sha256(stage / n) for n in _files_in(stage)}
        spec = spec or (spec_path(folder) if add else None)
        if add and isinstance(earlier := rendered_with(folder), dict):
            tools = earlier | (tools or {})
            tools = tools if earlier.items() <= tools.items() else None  # no one set of tools made them all
        elif add:
            tools = None
        facts = {"spec": _way(folder, spec), "rendered_with": tools, "files": dict(sorted(hashes.items()))}
        manifest = json.dumps(facts, indent=1)
        names = _files_in(stage)
        (stage / MANIFEST).write_text(manifest + "\n", encoding="utf-8")
        if fresh:
            stage.rename(folder)
            return
        check_destination(folder, names)
        with _uninterrupted():
            _swap(folder, stage, [*names, MANIFEST], set(listed_files(folder)) - hashes.keys())


@contextmanager
def _claim(scratch: Path) -> Iterator[bool]:
    """Try to lock a scratch folder. The system frees the lock however its process ends."""
    with ExitStack() as stack:
        claimed = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # another run has it, or this file system has no locks
                stack.callback(os.close, handle := os.open(scratch, os.O_RDONLY))
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                claimed = True
        yield claimed


def _clear_abandoned(home: Path) -> None:
    """Remove what killed runs left. A run claims its scratch folder before it puts anything there."""
    for stage in list(home.glob(f"{_STAGE}*/files")):
        with _claim(stage.parent) as abandoned:
            if abandoned:
                shutil.rmtree(stage.parent, ignore_errors=True)


def _files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _swap(folder: Path, stage: Path, names: list[str], stale: set[str]) -> None:
    """Only renames happen here. Until the journal is gone, `_recover` can undo them."""
    earlier = folder / _EARLIER
    added = [name for name in names if not os.path.lexists(folder / name)]
    try:
        earlier.mkdir()
        (stage / "added").write_text(json.dumps(added), encoding="utf-8")
        (stage / "added").rename(earlier / "added")
        for name in (*sorted(stale), *names):
            if (folder / name).is_file():
                _move(folder / name, earlier / "files" / name)
            if name not in stale:
                _move(stage / name, folder / name)
        (earlier / "added").unlink()
    finally:
        _recover(folder)
    for parent in {(folder / name).parent for name in stale} - {folder}:
        with suppress(OSError):  # it still holds other files
            parent.rmdir()


def _recover(folder: Path) -> None:
    """Undo a swap that did not finish, and clear what a finished one left."""
    earlier = folder / _EARLIER
    if (earlier / "added").is_file() and _inside(folder, f"{_EARLIER}/files/any"):
        for name in json.loads((earlier / "added").read_bytes()):
            if _inside(folder, name):
                (folder / name).unlink(missing_ok=True)
        for name in _files_in(earlier / "files"):
            _move(earlier / "files" / name, folder / name)
        (earlier / "added").unlink()
    shutil.rmtree(earlier, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and a polite kill until the block is done."""
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    held: list[int] = []
    handlers = {number: signal.signal(number, lambda caught, _: held.append(caught)) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in held:
            signal.raise_signal(caught)
