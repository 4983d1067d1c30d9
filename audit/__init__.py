"""Audit a predictive model from a short spec, and write a report for each of its readers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from audit.errors import InputError

if TYPE_CHECKING:
    from audit.api import Audit, diff, load, run
    from audit.letters import write_letters
    from audit.verification import verify

__version__ = "0.1.0"
__all__ = ["Audit", "InputError", "diff", "load", "run", "verify", "write_letters"]
_HOMES = {"verify": "audit.verification", "write_letters": "audit.letters"}


def __getattr__(name: str) -> Any:
    # Importing on first use keeps `audit --help` quick.
    if name in __all__:
        return getattr(import_module(_HOMES.get(name, "audit.api")), name)
    if name == "explain":
        return import_module("audit.explain")
    raise AttributeError(f"module 'audit' has no attribute {name!r}")
