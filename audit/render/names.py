"""File names for users' ids."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_SAFE = re.compile(r"\w([\w .-]*\w)?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\w|lpt\w) *(\.|$)", re.IGNORECASE)
_LONGEST = 100  # bytes


def file_stems(ids: Sequence[str]) -> list[str]:
    """A name for each id: the id itself where that is safe, else its safe part, a tilde and a hash.

    No two are the same, even to a file system that ignores case and Unicode's spellings.
    """
    folded = [unicodedata.normalize("NFKC", case).upper().casefold() for case in ids]
    counts = Counter(folded)
    return [
        case if counts[key] == 1 and _is_safe(case) else _hashed(case)
        for case, key in zip(ids, folded, strict=True)
    ]


def _is_safe(case: str) -> bool:
    return bool(_SAFE.fullmatch(case)) and not _WINDOWS_DEVICE.match(case) and len(case.encode()) <= _LONGEST


def _hashed(case: str) -> str:
    digest = hashlib.sha256(case.encode(errors="surrogatepass")).hexdigest()[:16]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', case).strip('-')[:40]}~{digest}"
