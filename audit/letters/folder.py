"""A batch's own folder. Each file appears whole, and a journal records the cases that are done."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from audit.errors import InputError
from audit.letters.tables import Cell, write_table
from audit.output import check_destination

REASONS, PROBLEMS = "reasons.csv", "problems.csv"
_BATCH, _JOURNAL = ".batch.json", ".journal.jsonl"  # no letter's name starts with a dot


class BatchFolder:
    def __init__(self, path: Path, identity: Mapping[str, str], names: Iterable[str]) -> None:
        """Claim the folder for this batch, unless that would overwrite what is not its own."""
        self.path, mark = path, json.dumps(identity, indent=1).encode()
        check_destination(path, ())
        if (path / _BATCH).exists():
            if (path / _BATCH).read_bytes() != mark:
                cause = "It holds the letters of another cases file, or of another audit."
                raise InputError(str(path), cause, "Choose another folder, or leave out --out.")
        else:
            for name in (
                name for name in (*names, REASONS, PROBLEMS, _JOURNAL) if os.path.lexists(path / name)
            ):
                cause = "This file is not part of this batch, and would be overwritten."
                raise InputError(str(path / name), cause, "Move it, or choose another folder.")
            path.mkdir(parents=True, exist_ok=True)
            self.write(_BATCH, mark)
        self._lines: dict[int, int] = {}
        """Where each finished case's line starts in the journal."""
        self._read_journal()

    def _read_journal(self) -> None:
        """A line that an interruption cut short is dropped."""
        with (self.path / _JOURNAL).open("a+b") as journal:
            end = journal.seek(0)
            for line in journal:
                try:
                    self._lines[json.loads(line[: line.index(b"\n")])[0]] = end
                except ValueError:
                    break
                end += len(line)
            journal.truncate(end)

    def has(self, position: int, names: Collection[str]) -> bool:
        return position in self._lines and all((self.path / name).is_file() for name in names)

    def write(self, name: str, content: bytes) -> None:
        with self._replacing(name) as scratch:
            scratch.write_bytes(content)

    def record(self, position: int, row: Sequence[Cell]) -> None:
        """Call it once the case's files are written."""
        with (self.path / _JOURNAL).open("ab") as journal:
            self._lines[position] = journal.tell()
            journal.write(json.dumps([position, row]).encode() + b"\n")

    def rows(self) -> Iterator[list[Cell]]:
        """The recorded rows, in the order of the cases."""
        with (self.path / _JOURNAL).open("rb") as journal:
            for position in sorted(self._lines):
                journal.seek(self._lines[position])
                yield json.loads(journal.readline())[1]

    def write_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        with self._replacing(name) as scratch:
            write_table(scratch, header, rows)

    @contextmanager
    def _replacing(self, name: str) -> Iterator[Path]:
        scratch = self.path / f".{name}.part"
        try:
            yield scratch
            scratch.replace(self.path / name)
        finally:
            scratch.unlink(missing_ok=True)
