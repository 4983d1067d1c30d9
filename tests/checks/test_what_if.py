import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.checks.what_if import Options, WhatIfCheck
from audit.errors import InputError
from audit.measurements.what_ifs import what_ifs
from audit.stats.offers import offers
from tests.checks.awkward import (
    every_kind,
    normals,
    of_function,
    only,
    uses_every_kind,
    worked_f,
    worked_rows,
)
from tests.helpers import fitted, merged, run, table


def changing(*names, threshold=None, **more):
    spec = {"features": {name: {"changeable": True} for name in names}}
    if threshold is not None:
        spec["model"] = {"decision": {"threshold": threshold, "adverse": "above"}}
    return merged(spec, more)


@pytest.fixture
def searched(monkeypatch):
    """Audit a function, and give the search for further cases."""

    def audit(function, rows, spec):
        contexts = []
        monkeypatch.setattr(WhatIfCheck, "prepare", lambda self: contexts.append(self.context))
        check = of_function("what_if", function, rows, spec).checks["what_if"]
        assert check.ran, check.reason
        return lambda cases, **options: what_ifs(contexts[0], cases, Options(**options))

    return audit


def applied(case, alternative):
    return case.assign(**{change.feature: change.value for change in alternative.changes})


def test_the_change_is_the_smallest_that_crosses_the_threshold(searched):
    rows = normals("a", "b", "fixed", rows=1000)
    search = searched(lambda x: 2 * x.a + x.b + x.fixed, rows, changing("a", "b", threshold=0.5))
    cases = rows.head(200)
    needed = cases.a + (0.5 - (2 * cases.a + cases.b + cases.fixed)) / 2
    within = needed.abs() < 1.7
    assert within.sum() > 150
    for entry, exact, own in zip(search(cases[within]), needed[within], cases.a[within], strict=True):
        (change,) = next(a.changes for a in entry.alternatives if a.changes[0].feature == "a")
        assert 0 <= (change.value - exact) * np.sign(exact - own) <= 0.05  # one rung
        assert abs(exact - own) < 0.1 or entry.alternatives[0].changes == [change]
        assert entry.adverse == (exact < own)
        assert all((a.prediction >= 0.5) != entry.adverse for a in entry.alternatives)


@pytest.mark.parametrize("count", [2, 3])
def test_columns_change_together_only_where_fewer_will_not_do(searched, count):
    names = ["a", "b", "c"][:count]
    rows = normals("a", "b", "c", "d")
    search = searched(
        lambda x: (x[names] > 0.5).all(axis=1) + 0.01 * x.d, rows, changing(*rows, threshold=0.5)
    )
    case = pd.DataFrame({"a": [-1.0], "b": -1.0, "c": -1.0, "d": 0.0})
    changes = search(case)[0].alternatives[0].changes
    assert [change.feature for change in changes] == names
    assert all(0.5 < change.value <= 0.55 for change in changes)
    assert search(case, columns=count - 1)[0].alternatives == []


def test_a_column_cannot_leave_its_twin_behind(searched):
    rows = normals("a", "twin", rows=1500)
    rows["twin"] = rows.a + 0.2 * rows.twin
    case = pd.DataFrame({"a": [-1.0], "twin": [-1.0]})
    assert searched(lambda x: x.a, rows, changing("a", threshold=1))(case)[0].alternatives == []
    a, twin = searched(lambda x: x.a, rows, changing(*rows, threshold=1))(case)[0].alternatives[0].changes
    assert a.value == 1 and abs(twin.value - 1) < 0.6


def test_every_kind_of_column_alone_or_in_a_batch(searched):
    rows = every_kind()
    search = searched(uses_every_kind, rows, changing(*rows, threshold=6))
    entries, used = search(rows.head(80)), set()
    for position, entry in enumerate(entries):
        for alternative in entry.alternatives:
            changed = applied(rows.iloc[[position]], alternative)
            assert uses_every_kind(changed).item() == pytest.approx(alternative.prediction, abs=1e-6)
            assert all(change.value not in (None, change.was) for change in alternative.changes)
            used |= {change.feature for change in alternative.changes}
    assert used == set(rows) - {"constant"}
    assert search(rows.head(80)[::-1]) == entries[::-1]
    assert [search(rows.iloc[[position]])[0] for position in range(4)] == entries[:4]
    assert search(rows.head(0)) == []


def test_without_a_decision_the_estimate_must_move_as_asked(searched):
    search = searched(lambda x: 10 * x.a + x.b, normals("a", "b"), changing("a"))
    case = pd.DataFrame({"a": [0.0], "b": [0.0]})
    assert search(case, change=3, direction="down")[0].alternatives[0].changes[0].value == -0.3
    assert search(case, change=3, direction="up")[0].alternatives[0].changes[0].value == 0.3
    assert search(case)[0].change in (2, 3)
    assert search(case, change=100)[0].alternatives == []


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=60), st.integers(1, 3))
def test_no_offer_lies_among_the_extreme_rows(values, copies):
    column = pd.Series(values * copies)
    offered = offers(column, np.ones(len(column)), np.arange(len(column)), 20, coded=False).values
    slack = 1e-9 * column.abs().max()
    assert all(min((column <= v + slack).sum(), (column >= v - slack).sum()) >= 20 for v in offered)


def test_no_level_is_offered_that_few_people_have():
    column = pd.Series(["usual"] * 30 + ["one person's"] * 30 + ["rare"] * 5)
    owners = np.array([*range(30), *[30] * 30, *range(31, 36)])
    assert offers(column, np.ones(65), owners, 20, coded=False).values.tolist() == ["usual"]


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_the_cases_are_those_of_local_shap(task):
    result = only("what_if", changing("a", "colour"), task=task)
    entries, explained = (result.checks[name].result["cases"] for name in ("what_if", "local_shap"))
    assert [e["id"] for e in entries] == [case["id"] for case in explained]
    assert [e["prediction"] for e in entries] == pytest.approx([case["prediction"] for case in explained])
    assert any(e["alternatives"] for e in entries) and "Smallest change found" in result.html()


def test_explained_cases_keep_their_types():
    rows = every_kind()
    spec = changing(*rows, checks={"local_shap": {"cases": list(range(1, 11))}})
    entries = of_function("what_if", uses_every_kind, rows, spec).checks["what_if"].result["cases"]
    assert [entry["prediction"] for entry in entries] == pytest.approx(
        uses_every_kind(rows.head(10)).tolist()
    )


@pytest.mark.parametrize(("name", "said"), [("a", "If “<i>” were"), ("noise", "found no realistic change")])
def test_the_letter_says_what_was_found_and_promises_nothing(name, said):
    spec = changing(name, threshold=0, audiences=["customer"], features={name: {"label": "<i>"}})
    letter = re.sub(r"\s+", " ", run(spec, model=fitted(table(seed=1))).html())
    assert said.replace("<i>", "&lt;i&gt;") in letter and "neither advice nor a promise" in letter


def test_input_that_it_does_not_apply_to():
    protected = changing("a", features={"a": {"protected": True}})
    for result in (only("what_if"), only("what_if", protected)):
        assert "marked as changeable" in result.checks["what_if"].reason
    assert only("what_if", changing("a", model={"scores": "b"})).checks["what_if"].status == "not_run"
    assert (
        "Too few rows"
        in of_function("what_if", worked_f, worked_rows(), changing("x1")).checks["what_if"].reason
    )


def test_options_that_contradict_the_model_are_refused():
    with pytest.raises(InputError, match="other decision"):
        only("what_if", changing("a", threshold=0, checks={"what_if": {"direction": "up"}}))
    with pytest.raises(InputError, match="probability"):
        only("what_if", changing("a", checks={"what_if": {"change": 5}}), task="binary")
