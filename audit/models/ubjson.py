"""Decode the Universal Binary JSON that XGBoost writes, so that it can be checked before XGBoost reads it."""

from io import BytesIO
from typing import Any

import numpy as np

from audit.models.nodes import require

_NUMBERS = {b"i": "i1", b"U": "u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def loads(content: bytes) -> Any:
    stream = BytesIO(content)
    return _value(stream, stream.read(1))


def _take(stream: BytesIO, size: int) -> bytes:
    data = stream.read(size)
    require(len(data) == size, "it ends too soon")
    return data


def _numbers(stream: BytesIO, marker: bytes, count: int) -> list[Any]:
    require(marker in _NUMBERS, "it is not valid binary JSON")
    dtype = np.dtype(_NUMBERS[marker])
    values: list[Any] = np.frombuffer(_take(stream, count * dtype.itemsize), dtype).tolist()
    return values


def _text(stream: BytesIO, marker: bytes) -> str:
    return _take(stream, _numbers(stream, marker, 1)[0]).decode()


def _value(stream: BytesIO, marker: bytes) -> Any:
    if marker == b"{":
        entries = {}
        while (marker := stream.read(1)) != b"}":
            key = _text(stream, marker)
            entries[key] = _value(stream, stream.read(1))
        return entries
    if marker == b"[":
        return _array(stream)
    if marker == b"S":
        return _text(stream, stream.read(1))
    return _CONSTANTS[marker] if marker in _CONSTANTS else _numbers(stream, marker, 1)[0]


def _array(stream: BytesIO) -> list[Any]:
    """XGBoost gives every array a count, and arrays of numbers a type as well."""
    marker = stream.read(1)
    kind = stream.read(1) if marker == b"$" else None
    require((stream.read(1) if kind else marker) == b"#", "it is not valid binary JSON")
    count = _numbers(stream, stream.read(1), 1)[0]
    return _numbers(stream, kind, count) if kind else [_value(stream, stream.read(1)) for _ in range(count)]
