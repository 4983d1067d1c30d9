"""The errors that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input: where it is, what is wrong with it, and what to do."""

    def __init__(self, place: str, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place, self.cause, self.remedy = place, cause, remedy

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} {self.remedy}"


class NotAssessed(Exception):
    """A measurement cannot be made on these inputs: why not, and what would enable it."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason, remedy)
        self.reason, self.remedy = reason, remedy

    def __str__(self) -> str:
        return f"{self.reason} {self.remedy}"


def suggest(name: object, choices: Iterable[object], *, most: int = 12) -> str:
    """A remedy for a name that is not among the choices: the nearest one, or the list."""
    names = [str(choice) for choice in choices]
    folded = {choice.casefold(): choice for choice in names}
    if near := get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.7):
        return f"Did you mean '{folded[near[0]]}'?"
    more = f", and {len(names) - most:,} more" if len(names) > most else ""
    return f"Choose from: {', '.join(names[:most])}{more}."


def no_such_input(place: str, name: object, inputs: Iterable[object]) -> InputError:
    return InputError(place, f"The model has no input '{name}'.", suggest(name, inputs))
