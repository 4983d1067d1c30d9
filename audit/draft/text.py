"""Write a survey as a commented spec."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from audit.draft.survey import Survey
from audit.spec.model import DataSpec, ModelSpec

SCHEMA = "audit.schema.json"
_COMMENT_AT = 34


def spec_text(keys: ModelSpec, data: DataSpec, found: Survey) -> str:
    return "\n".join(_lines(keys, data, found)) + "\n"


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_typed, value))}]"
    text = str(value)
    if re.fullmatch(r"[A-Za-z_][\w./-]*", text, re.ASCII) and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def _line(key: str, value: Any = None, comment: str = "", depth: int = 1) -> str:
    line = f"{'  ' * depth}{key}:" + ("" if value is None else f" {_typed(value)}")
    return f"{line:<{_COMMENT_AT - 2}}  # {comment}" if comment else line


def _lines(keys: ModelSpec, data: DataSpec, found: Survey) -> Iterator[str]:
    yield f"# yaml-language-server: $schema={SCHEMA}"
    yield "# This spec runs as it is. A key left blank takes its default. Paths are relative to this file."
    yield _line("title", comment="the reports' heading", depth=0)
    yield "\nmodel:"
    for key, value in keys.model_dump(include={"path", "import_", "scores"}, exclude_none=True).items():
        yield _line(key, value)
    for key, value in found.model.items():
        if key in found.guesses:
            yield f"  # GUESSED. {found.guesses[key]}"
        yield _line(key, value)
    yield _line("purpose", comment="one sentence: what it is used for, and when")
    yield "  # If a score becomes a decision, say how. No threshold is ever assumed."
    yield "  # decision: {threshold: 0.5, adverse: above, labels: {favourable: accepted, adverse: declined}}"
    yield "\ndata:"
    yield _line("holdout", data.holdout)
    yield _line(
        "train", data.train, "" if data.train else "without the training rows, the audit needs review"
    )
    yield _line("target", data.target)
    if found.classes:
        yield _line("positive", data.positive or found.classes[-1], "the class to explain")
    yield _line("id", found.id, "a likely id: check it" if found.id else "without one, cases are row numbers")
    yield _line(
        "time", found.time, "a likely date of each row: check it" if found.time else "each row's date, if any"
    )
    hint = f"; perhaps {_typed(found.entity)}" if found.entity else ""
    yield _line("entity", comment=f"a column that ties rows to one person or account{hint}")
    for key, value in data.model_dump(
        include={"missing", "sheet", "decimal", "dates"}, exclude_defaults=True
    ).items():
        yield _line(key, value)
    yield _line("noun", comment="what one row is, such as customer")
    yield _line("population", comment="one sentence: whom or what the rows cover")
    yield "\n# For the owner: is each input known `before` the moment of prediction, or only `after`?"
    yield "# No table shows that, and a model that uses an input known only afterwards fails the audit."
    yield "# A column can also be `protected: true` or `changeable: true`."
    yield "features:"
    yield f"  {_typed(data.target)}: {{label: , unit: }}  # the target"
    for name in found.inputs or [n for n in found.kinds if n not in (data.target, found.id)]:
        yield f"  {_typed(name)}: {{available: , label: , unit: }}  # {found.kinds.get(name, 'absent')}"
    yield "\n# Columns that move together, and so are shuffled together. Give each group a plain name."
    yield "groups:"
    for columns in found.groups:
        more = f" and {len(columns) - 2} more" if len(columns) > 3 else ""
        yield _line(_typed(" + ".join(columns[:2] if more else columns) + more), columns)
    readers = ["developer", "manager"] if keys.scores else ["developer", "customer", "manager"]
    yield "\n" + _line("audiences", readers, "also: governance", depth=0)
    yield "\n# `audit checks` lists every check and its options."
    yield "checks:"
    yield "  # causal_question: {questions: [What does the model rely on most?]}"
