"""Open the model and the tables that a plan names, and refuse what does not fit before any long work."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit.about import About, TableFacts
from audit.columns import Column, Level
from audit.data.names import fold
from audit.errors import InputError, no_such_input, suggest
from audit.house import read_logo, read_templates
from audit.models import Model, as_model, import_model, load_model
from audit.models.function import FunctionModel
from audit.plan import Plan
from audit.subject.outcomes import Source, classes_in_table, read_scores
from audit.subject.reading import TableReader, parse_value
from audit.subject.rows import Rows, rows_of
from audit.subject.subject import Subject
from audit.wanted import score_columns, wanted_columns

ROLES = ("holdout", "train", "current")


def load_subject(plan: Plan, live: Mapping[str, Any], trust_code: bool) -> Subject:
    """`live` holds the Python objects that stand in for the spec's model and tables, by key."""
    spec, sources = plan.spec, _sources(plan, live)
    logo, templates = read_logo(spec.style, plan.source), read_templates(spec.style, plan.source, trust_code)
    notes: list[str] = []
    model = _model(plan, live.get("model"), sources["holdout"], trust_code, notes)
    classes = model.classes if model else classes_in_table(plan, sources["holdout"])
    features = model.features if model else _declared_inputs(plan)
    _check_inputs(plan, features)

    columns = wanted_columns(plan, model.inputs if model else ())
    target = spec.data.target
    columns[target] = replace(columns[target], kind="category" if classes else "number", levels=classes)
    positive = _positive(plan, columns[target], notes)
    reader = TableReader(spec.data, plan.source.folder, columns)
    holdout = reader.read(sources["holdout"], plan.source.place("data", "holdout"), columns)
    reader = reader.settled_by(holdout)
    tables = {"holdout": rows_of(holdout, spec.data, classes)}
    for role in sources.keys() - {"holdout"}:
        required = [*features, target] if role == "train" else features
        table = reader.read(sources[role], plan.source.place("data", role), required)
        tables[role] = rows_of(table, spec.data, classes)
    tables = {role: tables[role] for role in ROLES if role in tables}
    _check_outcomes(plan, tables)
    _check_times(plan, tables)
    for mark in spec.data.missing:  # such as "-999, unknown", typed without the brackets of a list
        if all(mark in rows.table.idle_marks for rows in tables.values()):
            notes.append(f"data.missing lists '{mark}', which made no cell of the audited tables a gap.")

    if isinstance(model, FunctionModel):
        model.recognise_labels(holdout.frame)
    if model:
        predictions, output = model.predict(holdout.frame), model.output
    else:
        predictions, output = read_scores(spec, plan.source, holdout, classes, positive)
    _check_decision(plan, output)
    about = About(
        title=spec.title or f"Model of {((f := spec.features.get(target)) and f.label) or target}",
        model=model.description if model else "a column of scores from a model that was not supplied",
        purpose=spec.model.purpose,
        population=spec.data.population,
        task="regression" if not classes else "binary" if len(classes) == 2 else "multiclass",
        output=output,
        target=target,
        classes=[str(level) for level in classes or ()],
        positive=str(classes[positive]) if classes else None,
        decision=spec.model.decision,
        inputs=features,
        features=spec.features,
        flags=sorted(holdout.flags),
        noun=spec.data.noun,
        weight=spec.data.weight,
        entity=spec.data.entity,
        tables={role: _facts(rows) for role, rows in tables.items()},
        notes=notes,
        record=spec.record,
        style=spec.style,
        logo=logo,
        templates=templates,
    )
    return Subject(about, model, classes, positive, tables, predictions, reader, frozenset(live))


def _sources(plan: Plan, live: Mapping[str, Any]) -> dict[str, Source]:
    sources = {role: live.get(role, getattr(plan.spec.data, role)) for role in ROLES}
    if sources["holdout"] is None:
        raise plan.lacks("data", "holdout")
    sources |= {role: _frame(live[role], role) for role in ROLES if role in live}
    return {role: source for role, source in sources.items() if source is not None}


def _frame(table: Any, role: str) -> pd.DataFrame:
    frame = table.to_pandas() if hasattr(type(table), "to_pandas") else table  # polars and Arrow
    if not isinstance(frame, pd.DataFrame):
        remedy = f"Give a DataFrame that holds the inputs and the target, or name a file under data.{role}."
        if isinstance(table, np.ndarray):
            remedy = "Name its columns and add the target: pandas.DataFrame(X, columns=NAMES).assign(y=y)."
        raise InputError(role, f"It is of the type {type(table).__name__}, not a DataFrame.", remedy)
    return frame


def _model(plan: Plan, live: Any, holdout: Source, trust_code: bool, notes: list[str]) -> Model | None:
    keys, folder = plan.spec.model, plan.source.folder
    declared: dict[str, Any] = {"inputs": keys.inputs, "task": keys.task, "classes": keys.classes}
    if live is not None:
        if callable(live) and not hasattr(live, "predict"):
            declared = _declared_for_function(plan, holdout, notes)
        return as_model(live, **declared)
    if keys.path:
        place = plan.source.place("model", "path")
        return load_model(folder / keys.path, trust_code=trust_code, place=place, **declared)
    if keys.import_:
        return import_model(keys.import_, trust_code=trust_code, base=folder, **declared)
    if not keys.scores:
        raise plan.lacks("model", "path")
    return None


def _declared_for_function(plan: Plan, holdout: Source, notes: list[str]) -> dict[str, Any]:
    """A live function was written for the caller's own frame, so that frame can stand for `model.inputs`."""
    keys, data = plan.spec.model, plan.spec.data
    inputs = keys.inputs
    if inputs is None and isinstance(holdout, pd.DataFrame):
        roles = {data.target, data.id, data.entity, data.time, data.weight}
        inputs = [str(name) for name in holdout.columns if name not in roles]
        notes.append("The function was given every column that has no other role, in the table's order.")
    classes = classes_in_table(plan, holdout)
    if classes and not keys.classes:
        notes.append(f"Its classes were taken from the table, in this order: {', '.join(map(str, classes))}.")
    sample = holdout if isinstance(holdout, pd.DataFrame) else None
    return {
        "inputs": inputs,
        "task": keys.task if classes else "regression",
        "classes": classes,
        "sample": sample,
    }


def _declared_inputs(plan: Plan) -> list[str]:
    """With scores alone, the spec says which columns the model reads."""
    spec = plan.spec
    timed = [name for name, feature in spec.features.items() if feature.available]
    return spec.model.inputs or [n for n in timed if n not in (spec.data.target, *score_columns(spec))]


def _check_inputs(plan: Plan, features: list[str]) -> None:
    spec, place = plan.spec, plan.source.place
    target = spec.data.target
    if target in features or (same := [n for n in features if fold(n) == fold(target)]):
        name = target if target in features else same[0]
        raise InputError(
            place("data", "target"),
            f"The target '{name}' is one of the model's inputs.",
            "Refit the model without it, or name the column that the model predicts.",
        )
    if target in score_columns(spec):
        raise InputError(place("model", "scores"), f"'{target}' is also the target.", "Name the predictions.")
    by_fold = {fold(name): name for name in features}
    for name in spec.features:
        if name not in features and fold(name) in by_fold:
            remedy = f"Write it as the model does: '{by_fold[fold(name)]}'."
            raise InputError(place("features", name), f"The model has no input '{name}'.", remedy)
    seen: dict[str, str] = {}
    for group, members in spec.groups.items():
        if group in features:
            raise InputError(place("groups", group), f"'{group}' is a column's name.", "Rename the group.")
        for position, name in enumerate(members):
            at = place("groups", group, position)
            if name not in features and not spec.model.scores:
                raise no_such_input(at, name, features)
            if name in seen:
                raise InputError(at, f"'{name}' is already in '{seen[name]}'.", "Keep it in one group.")
            seen[name] = group


def _positive(plan: Plan, target: Column, notes: list[str]) -> int:
    spec, place = plan.spec, plan.source.place("data", "positive")
    classes: tuple[Level, ...] = target.levels or ()
    if spec.data.positive is None:
        if classes and spec.model.decision:
            remedy = "Add data.positive, the class whose score meets the threshold. " + suggest("", classes)
            raise InputError(
                plan.source.place("model", "decision"), "It does not say for which class.", remedy
            )
        return max(len(classes) - 1, 0)
    if not classes:
        notes.append("data.positive was not used: the model is a regression, which has no classes.")
        return 0
    value = parse_value(spec.data.positive, target, place)
    if value not in classes:
        cause = f"'{spec.data.positive}' is not one of the model's classes."
        raise InputError(place, cause, suggest(spec.data.positive, classes))
    return classes.index(value)


def _check_outcomes(plan: Plan, tables: dict[str, Rows]) -> None:
    for role, rows in tables.items():
        if role in ("holdout", "train") and np.count_nonzero(rows.labelled.weights_or_ones) < 2:
            cause = f"Fewer than 2 rows of {rows.table.name} have a value of '{plan.spec.data.target}'."
            raise InputError(plan.source.place("data", role), cause, "Give a table with known outcomes.")


def _check_times(plan: Plan, tables: dict[str, Rows]) -> None:
    name = str(plan.spec.data.time)
    dated = {
        rows.frame[name].dtype.kind == "M": rows.table.name
        for rows in tables.values()
        if name in rows.frame and rows.frame[name].notna().any()
    }
    if plan.spec.data.time and len(dated) > 1:
        cause = (
            f"'{name}' holds dates in {dated[True]} and not in {dated[False]}, so they cannot be compared."
        )
        remedy = "Write both like 2024-01-31. In Excel, format the cells as dates."
        raise InputError(plan.source.place("data", "time"), cause, remedy)


def _check_decision(plan: Plan, output: str) -> None:
    decision = plan.spec.model.decision
    if decision and output in ("probability", "label") and not 0 < decision.threshold <= 1:
        cause = (
            f"The model's scores run from 0 to 1, so {decision.threshold:g} would decide every case alike."
        )
        raise InputError(plan.source.place("model", "decision", "threshold"), cause, "Write 30% as 0.3.")


def _facts(rows: Rows) -> TableFacts:
    table = rows.table
    unseen = {name: sum(levels.values()) for name, levels in table.unseen.items()}
    return TableFacts(
        name=table.name, rows=len(rows), labelled=len(rows.labelled), notes=table.notes, unseen=unseen
    )
