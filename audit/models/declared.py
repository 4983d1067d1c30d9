"""What the caller says about a model, reconciled with what the model says about itself."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit import limits
from audit.columns import Level
from audit.errors import InputError, suggest
from audit.models.base import Task

_MADE_UP_PREFIXES = ("", "f", "Column_")


@dataclass(frozen=True)
class Declared:
    """The spec's `model.inputs`, `model.task` and `model.classes`, and the caller's table if there is one."""

    inputs: Sequence[str] | None = None
    sample: pd.DataFrame | None = None
    task: Task | None = None
    classes: Sequence[Level] | None = None
    place: str = "model"

    def __post_init__(self) -> None:
        for key, values in (("inputs", self.inputs), ("classes", self.classes)):
            if repeated := [value for value, count in Counter(values or ()).items() if count > 1]:
                raise InputError(f"model.{key}", f"'{repeated[0]}' is listed twice.", "List each once.")
        if self.classes is not None and self.task == "regression":
            raise InputError("model.classes", "A regression has no classes.", "Remove classes or task.")
        if self.classes is not None and len(self.classes) < 2:
            raise InputError("model.classes", "A classifier has at least two classes.", "List them all.")

    @property
    def classifies(self) -> bool:
        return self.task == "classification" or self.classes is not None

    def names(
        self, stored: Iterable[Any] | None, count: int | None, *, underscores: bool = False
    ) -> list[str]:
        """The table's name for each of the model's inputs, in the model's order.

        `underscores` is for a library that stores "a b" as "a_b".
        """
        own = [] if stored is None else [str(name) for name in stored]
        offered = list(self.inputs or (() if self.sample is None else map(str, self.sample.columns)))
        if own and (not _made_up(own) or set(own) <= set(offered)):
            if underscores:
                spelled = {underscored(name): name for name in offered}
                own = [name if name in offered else spelled.get(name, name) for name in own]
            self._check_same_names(own)
            return self._within_limit(own)
        count = len(own) or count
        wanted = f"its {count:,} input columns" if count else "its input columns"
        remedy = f"List {wanted} under model.inputs, in the order that it was fitted on."
        if not offered:
            raise InputError(self.place, "The model does not store the names of its inputs.", remedy)
        if count is not None and len(offered) != count:
            cause = f"The model takes {count:,} inputs, but {len(offered):,} columns were given."
            raise InputError("model.inputs" if self.inputs else self.place, cause, remedy)
        return self._within_limit(offered)

    def _check_same_names(self, own: list[str]) -> None:
        if not self.inputs:
            return
        known, listed = set(own), set(self.inputs)
        if strangers := [name for name in self.inputs if name not in known]:
            cause = f"The model stores the names of its inputs, and '{strangers[0]}' is not one of them."
            raise InputError("model.inputs", cause, suggest(strangers[0], own))
        if absent := [name for name in own if name not in listed]:
            cause = f"The model also takes '{absent[0]}'."
            raise InputError("model.inputs", cause, "Remove model.inputs: this model stores its own.")

    def _within_limit(self, names: list[str]) -> list[str]:
        if len(names) > limits.COLUMNS:
            cause = f"The model takes {len(names):,} columns, and the limit is {limits.COLUMNS:,}."
            raise InputError(
                self.place, cause, "Audit a pipeline that starts from the columns before encoding."
            )
        return names

    def regression(self) -> None:
        """Refuse a spec that takes this regression for a classifier."""
        if self.classifies:
            key = "model.task" if self.task else "model.classes"
            raise InputError(key, "The model is a regression, not a classifier.", f"Remove {key}.")

    def class_labels(self, stored: Iterable[Any]) -> tuple[Level, ...]:
        """A classifier's classes. The spec may name those of a model that knows only 0 to k - 1."""
        own = plain(stored)
        if self.task == "regression":
            raise InputError(
                "model.task", "The model is a classifier, not a regression.", "Remove model.task."
            )
        if not 2 <= len(own) <= limits.CLASSES:
            cause = f"An audit takes 2 to {limits.CLASSES} classes, and the model has {len(own):,}."
            raise InputError(self.place, cause, "Check the target that it was fitted on.")
        if self.classes is None or tuple(self.classes) == own:
            return own
        reordered = set(self.classes) == set(own)
        if len(self.classes) == len(own) and own == tuple(range(len(own))) and not reordered:
            return tuple(self.classes)
        cause = f"The model's {len(own)} classes are, in order: {', '.join(map(repr, own))}."
        raise InputError("model.classes", cause, "List as many, in that order, or remove model.classes.")

    def several_targets(self, count: int) -> InputError:
        return InputError(
            self.place,
            f"The model predicts {count:,} values for each row, and an audit covers one target.",
            "Wrap it in a function that returns one of them, and name that under model.import.",
        )


def plain(values: Iterable[Any]) -> tuple[Level, ...]:
    """Python's own scalars in place of numpy's, which JSON and type checks do not take."""
    return tuple(value.item() if isinstance(value, np.generic) else value for value in values)


def underscored(name: str) -> str:
    return name.replace(" ", "_")


def _made_up(names: list[str]) -> bool:
    return any(
        all(name == f"{prefix}{position}" for position, name in enumerate(names))
        for prefix in _MADE_UP_PREFIXES
    )
