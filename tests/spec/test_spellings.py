"""A spec as people type it means what the clean one means."""

import pytest
from sklearn.linear_model import LogisticRegression

import audit
from audit.plan import make_plan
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
        ("features:", "data:", "line 7.*given twice"),
        ("audiences: [manager]", "style:\n  accent: #ff0000", "reads # as a comment"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, old, new, message):
    (tmp_path / "typed.yaml").write_text(CLEAN.replace(old, new), encoding="utf-8")
    with pytest.raises(audit.InputError, match=message):
        make_plan(tmp_path / "typed.yaml")
