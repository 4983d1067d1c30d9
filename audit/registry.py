"""Find the checks: the built-in ones, then those that other packages offer through an entry point."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

from audit.checks import BUILT_IN
from audit.contract import Check
from audit.errors import InputError

CheckType = type[Check[Any, Any]]


@cache
def known_checks() -> dict[str, CheckType]:
    """Every check by name, in the order of the reports."""
    checks: dict[str, CheckType] = {check.name: check for check in BUILT_IN}
    for entry in sorted(entry_points(group="audit.checks")):
        place, remedy = f"The installed check {entry.value}", "Repair or uninstall its package."
        try:
            check = entry.load()
        except Exception as error:
            raise InputError(place, f"It cannot be loaded: {error}.", remedy) from error
        if not (isinstance(check, type) and issubclass(check, Check)):
            raise InputError(place, "It is not a subclass of audit.contract.Check.", remedy)
        if check.name in checks:
            raise InputError(place, f"Another check is already named '{check.name}'.", remedy)
        checks[check.name] = check
    return checks
