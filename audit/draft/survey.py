"""Work out what a first spec can say. Whatever is a guess is marked as one."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from audit.checks.permutation import ASSOCIATION_ROWS, Options
from audit.columns import Column
from audit.data.table import Table, read_table
from audit.errors import InputError
from audit.models import Model, import_model, load_model
from audit.spec.model import DataSpec, ModelSpec
from audit.stats.association import association, linked_groups
from audit.stats.weighted import sample_positions
from audit.subject.outcomes import classes_of

_ID_WORDS = {"id", "uid", "uuid", "guid", "key", "identifier", "ref", "reference", "index", "unnamed"}


@dataclass
class Survey:
    model: dict[str, Any]
    """Keys of the spec's `model`, besides the one that names it."""
    inputs: list[str]
    classes: list[str]
    kinds: dict[str, str]
    id: str | None
    time: str | None
    entity: str | None
    groups: list[list[str]]
    guesses: dict[str, str] = field(default_factory=dict)
    """For a key of the spec, why its value must be confirmed."""


def survey(keys: ModelSpec, data: DataSpec, folder: Path, trust_code: bool) -> Survey:
    def read(*columns: Column) -> Table:
        options = data.model_dump(include={"missing", "sheet", "decimal", "dates"})
        return read_table(folder / str(data.holdout), columns, place="HOLDOUT", others=True, **options)

    def load(**declared: Any) -> Model:
        declared = keys.model_dump(include={"inputs", "task", "classes"}) | declared
        if keys.import_:
            return import_model(keys.import_, trust_code=trust_code, base=folder, **declared)
        return load_model(folder / str(keys.path), trust_code=trust_code, place="MODEL", **declared)

    target = Column(data.target, wanted_by="--target")
    guessed: dict[str, Any] = {}
    guesses: dict[str, str] = {}
    model = None
    if keys.scores:
        frame = read(target, Column(str(keys.scores), wanted_by="--scores")).frame
    else:
        try:
            model = load()
        except InputError as error:
            if keys.inputs or "model.inputs" not in error.remedy:
                raise
            plain = read(target).frame
            others = [name for name in plain.columns if name != data.target]
            guessed["inputs"] = _fitting_inputs(
                load, [others, [n for n in others if not _is_id(plain[n])]], error
            )
            guesses["inputs"] = "The model stores no column names. This is the table's order: confirm it."
            if keys.import_ and not keys.task and (found := classes_of(plain[data.target])):
                guessed["classes"] = found
            model = load(**guessed)
        frame = read(*model.inputs, target).frame
    values = classes_of(frame[data.target], keys.task == "classification")
    if model and model.classes and not keys.classes and _only_numbered(model, values):
        guessed["classes"] = values
    if "classes" in guessed:
        guesses["classes"] = "The model stores no class names. This is their sorted order: confirm it."
    classes = guessed.get("classes") or (model.classes if model else values) or ()
    if keys.task == "regression":
        classes = ()
    inputs = model.features if model else list(keys.inputs or ())
    rest = [name for name in frame.columns if name not in (data.target, keys.scores)]
    unused_first = sorted(rest, key=lambda name: (name in inputs, not _words(name) & _ID_WORDS))
    time = next((name for name in rest if pd.api.types.is_datetime64_any_dtype(frame[name])), None)
    identifier = next((name for name in unused_first if name != time and _is_id(frame[name])), None)
    entities = (n for n in rest if n != identifier and _words(n) & _ID_WORDS and frame[n].duplicated().any())
    sample = frame.iloc[sample_positions(len(frame), min(len(frame), ASSOCIATION_ROWS), 0)]
    read_by_model = [name for name in inputs if model and name not in model.unread]
    return Survey(
        model=keys.model_dump(include={"inputs", "classes"}, exclude_none=True)
        | {"task": keys.task or ("classification" if classes else "regression")}
        | guessed,
        inputs=inputs,
        classes=[str(level) for level in classes],
        kinds={name: _kind(frame[name]) for name in frame.columns if name != keys.scores},
        id=identifier,
        time=time,
        entity=next(entities, None),
        groups=linked_groups(association(sample[read_by_model]), Options().group_above)
        if read_by_model
        else [],
        guesses=guesses,
    )


def _fitting_inputs(load: Any, candidates: list[list[str]], error: InputError) -> list[str]:
    """The first list of columns that is as long as the model needs. A function takes any, so ids go first."""
    for inputs in reversed(candidates):
        try:
            load(inputs=inputs)
        except InputError:
            continue
        return inputs
    raise error


def _only_numbered(model: Model, values: list[Any]) -> bool:
    numbers = list(range(len(values)))
    return list(model.classes or ()) == numbers and values != numbers


def _words(name: object) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))}


def _is_id(column: pd.Series) -> bool:
    """Distinct in every row, and named like an id, a code or a row number."""
    if column.isna().any() or not column.is_unique:
        return False
    if pd.api.types.is_numeric_dtype(column):
        whole = bool((column % 1 == 0).all())
        return whole and (bool(_words(column.name) & _ID_WORDS) or bool((column.diff()[1:] == 1).all()))
    return bool(_words(column.name) & _ID_WORDS or column.astype(str).str.fullmatch(r"\S*\d\S*").all())


def _kind(column: pd.Series) -> str:
    if pd.api.types.is_datetime64_any_dtype(column):
        return "dates"
    count = column.nunique()
    numbers = pd.api.types.is_numeric_dtype(column) and count > 2
    return ("numbers" if numbers else f"{count:,} value{'s' * (count != 1)}") + ", with gaps" * bool(
        column.isna().any()
    )
