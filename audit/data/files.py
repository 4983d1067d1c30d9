"""A table's file as bytes and as text. Imports no numerical library."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from charset_normalizer import from_bytes

from audit import limits
from audit.errors import InputError

Format = Literal["text", "parquet", "excel"]

_BLOCK = 1 << 20
_ENCODINGS = {"utf_8": "utf-8-sig", "utf_16": "utf-16", "cp1252": "cp1252"}
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FORMATS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".zip", *_OPENERS], "text"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], "excel"),
}
# zipfile raises RuntimeError for a password and NotImplementedError, its subclass, for a method.
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def format_of(path: Path, place: str) -> Format:
    """The format that the file's name declares, once the file is known to exist."""
    if not path.is_file():
        cause = f"'{path}' is a folder." if path.is_dir() else f"There is no file '{path}'."
        raise InputError(place, cause, "Give the path of the table's file.")
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            place,
            f"The name '{path.name}' does not end like that of a table.",
            "Use .csv, .tsv or .txt (also as .gz, .bz2, .xz or .zip), .parquet, .xlsx or .xls.",
        )
    check_size(path.name, size=path.stat().st_size)
    return _FORMATS[path.suffix.lower()]


def check_size(name: str, *, size: int = 0, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    """Refuse a table that is past a limit."""
    for found, most, unit, remedy in [
        (size, limits.TABLE_BYTES, "bytes when unpacked", "Audit a random sample of its rows."),
        (rows, limits.ROWS, "rows", "Audit a random sample of its rows."),
        (cells, limits.TABLE_BYTES // 8, "cells", "Audit a random sample of its rows."),  # as float64
        (columns, limits.COLUMNS, "columns", "Keep only the columns that the audit needs."),
    ]:
        if found > most:
            raise InputError(name, f"The table has more than the limit of {most:,} {unit}.", remedy)


def unreadable(name: str, error: BaseException) -> InputError:
    """The error for a file that its format's library refuses."""
    reason = " ".join(str(getattr(error, "strerror", None) or error).split())[:200].rstrip(".")
    return InputError(
        name,
        f"The file cannot be read ({reason}).",
        "Check that it is complete, has no password and is in the format that its name says.",
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked as it is read."""
    suffix = path.suffix.lower()
    try:
        with ExitStack() as stack:
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                yield stack.enter_context(archive.open(_only_table(archive, path.name)))
            else:
                yield stack.enter_context(_OPENERS.get(suffix, open)(path, "rb"))
    except (*DAMAGE, UnicodeError) as error:
        raise unreadable(path.name, error) from error


def _only_table(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    # macOS adds hidden companions, such as __MACOSX/._table.csv, to the archives it makes.
    files = [f for f in archive.infolist() if f.file_size and not Path(f.filename).name.startswith(".")]
    if len(files) > 1:
        files = [f for f in files if f.filename.lower().endswith((".csv", ".tsv"))] or files
    if len(files) != 1:
        raise InputError(
            name, f"The archive holds {len(files):,} tables, not one.", "Unpack it and name the table's file."
        )
    check_size(name, size=files[0].file_size)
    return files[0]


def read_block(stream: IO[bytes], name: str) -> bytes:
    """About a megabyte, ending at the end of a line so that no character is cut in two."""
    block = bytearray(stream.read(_BLOCK) + (rest := stream.readline(_BLOCK)))
    if len(rest) == _BLOCK and b"\r" not in rest:
        raise InputError(name, f"A line is longer than {_BLOCK:,} bytes.", "Check that the file is a table.")
    while 2 * _BLOCK <= len(block) < 3 * _BLOCK and block[-1] > 127 and (byte := stream.read(1)):
        block += byte  # lines end in carriage returns, which readline does not know
    if len(block) % 2 and b"\0" in block:  # a line of UTF-16 ends one byte after its line feed
        block += stream.read(1)
    return bytes(block)


def encoding_of(block: bytes, name: str) -> str:
    """The encoding of a block of text: UTF-8, UTF-16 or cp1252."""
    # The library's ranking can prefer cp1252 to valid UTF-8, so it is asked only which encodings fit.
    matches = from_bytes(block, cp_isolation=list(_ENCODINGS), threshold=100, preemptive_behaviour=False)
    fits = {encoding for m in matches if "\0" not in str(m) for encoding in m.could_be_from_charset}
    for encoding, codec in _ENCODINGS.items():
        if encoding in fits:
            return codec
    cause = "The file holds NUL characters, or is not text in UTF-8, UTF-16 or Windows-1252."
    raise InputError(name, cause, "Save it as CSV in UTF-8.")
