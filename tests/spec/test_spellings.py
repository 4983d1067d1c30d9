"""A spec as people type it means what the clean one means."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import audit
from audit.columns import Column
from audit.plan import make_plan
from audit.spec.model import DataSpec, Spec
from audit.spec.source import read_source
from audit.spec.validate import validate
from audit.subject import load_subject
from audit.subject.reading import TableReader
from tests.helpers import fitted, project, table

CLEAN = """\
title: Café
model: {path: files/model.skops}
data:
  holdout: files/holdout.csv
  target: y
  positive: "yes"
features:
  a: {available: before}
audiences: [manager]
"""


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("/", "\\").encode(),
        CLEAN.replace('"yes"', "yes").encode(),
        CLEAN.replace("before", "Before").replace("[manager]", "Manager").encode(),
        CLEAN.replace("{path: files/model.skops}", "files/model.skops").encode(),
        CLEAN.replace("  ", "\xa0\xa0").replace("title: ", "title:\xa0").encode(),
        CLEAN.replace("target: y", "target:\ty\t# the outcome").encode(),
        f"---\n{CLEAN}groups:\nchecks:\n\n".encode(),
    ],
)
def test_spellings(tmp_path, saved):
    project(tmp_path / "files", task="binary")
    (tmp_path / "clean.yaml").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "typed.yaml").write_bytes(saved)
    assert make_plan(tmp_path / "typed.yaml").resolved() == make_plan(tmp_path / "clean.yaml").resolved()


@pytest.mark.parametrize(("classes", "typed"), [((0.0, 1.0), "0"), ((0, 1), "0.0"), ((False, True), "false")])
def test_a_class_can_be_typed_another_way(classes, typed):
    frame = table(task="binary")
    frame["y"] = [classes[outcome == "yes"] for outcome in frame.y]
    spec = {"data": {"target": "y", "positive": typed}, "audiences": ["manager"]}
    assert audit.run(
        spec, model=fitted(frame, LogisticRegression()), holdout=frame
    ).results.about.positive == str(classes[0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("files/holdout.csv", r'"files\holdout.csv"', "line 4.*single quotes"),
        ("  target", "\ttarget", "line 5.*spaces in place of tabs"),
        ("files/holdout.csv", r'"files\train.csv"', "line 4.*single quotes"),
        ("files/holdout.csv", r'"C:\Users\me.csv"', "line 4.*single quotes"),
        ("title", "```yaml\ntitle", "line 1.*backticks"),
        ("  target", "  decimal: ,\n  target", "line 5.*only a sign"),
        ("  target", "  missing: [NULL]\n  target", "line 5.*use quotes"),
        ("skops}", f"skops, classes: {list(range(201))}}}", "line 2.*limit is 200"),
        ("features:", "data:", "line 7.*given twice"),
        ("audiences: [manager]", "style:\n  accent: #ff0000", "reads # as a comment"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, old, new, message):
    (tmp_path / "typed.yaml").write_text(CLEAN.replace(old, new), encoding="utf-8")
    with pytest.raises(audit.InputError, match=message):
        make_plan(tmp_path / "typed.yaml")


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "typed.yaml").write_text(text, encoding=encoding)
    source = read_source(tmp_path / "typed.yaml")
    return validate(Spec, source.content, source)


@pytest.mark.parametrize(
    ("title", "encoding"), [("€", "utf-8"), ("CO₂", "utf-8"), ("€", "cp1252"), ("ÄÖÜ", "cp1252")]
)
def test_a_few_signs_keep_their_encoding(tmp_path, title, encoding):
    assert read(tmp_path, f"title: {title}\ndata: {{target: y}}\n", encoding).title == title


def test_no_break_spaces_in_a_value_stay(tmp_path):
    assert read(tmp_path, "title:\xa0Note:\xa05\xa0€\ndata: {target: y}").title == "Note:\xa05\xa0€"


WAIVED = "data: {{target: y}}\nwaivers: [{{finding: a, reason: b, approver: c, expires: '{}'}}]"


@pytest.mark.parametrize(
    "typed", ["2030-6-30", "2030/06/30", "30.06.2030", "6/30/2030", "30 Jun 2030", "June 30, 2030"]
)
def test_a_date_with_one_reading(tmp_path, typed):
    assert read(tmp_path, WAIVED.format(typed)).waivers[0].expires == datetime.date(2030, 6, 30)


@pytest.mark.parametrize(
    ("typed", "message"), [("01/02/2030", "two readings"), ("30/06/30", "not a date"), ("0", "not a date")]
)
def test_a_date_without_one_reading(tmp_path, typed, message):
    with pytest.raises(audit.InputError, match=f"line 2.*{message}"):
        read(tmp_path, WAIVED.format(typed))


def test_a_mark_that_makes_no_gap_is_named():
    frame = table(task="binary")
    model = fitted(frame, LogisticRegression())
    frame["unused"] = np.resize([-999.0, 1.0], len(frame))
    missing = ["-999.0", "-1, unknown"]
    spec = {"data": {"target": "y", "missing": missing}, "features": {"unused": None}}
    live = {"model": model, "holdout": frame}
    assert load_subject(make_plan(spec, live=live), live, trust_code=False).about.notes == [
        "data.missing lists '-1, unknown', which made no cell of the audited tables a gap."
    ]


def test_new_cases_may_hold_anything_in_columns_that_they_do_not_need():
    columns = {"a": Column("a", "number"), "day": Column("day", "time")}
    reader = TableReader(DataSpec(target="y", time="day"), Path(), columns)
    cases = pd.DataFrame({"a": ["1"], "day": ["01/02/2024"]})
    assert reader.read(cases, "--cases", ["a"], outcomes=False).frame.to_dict("list") == {"a": [1.0]}
