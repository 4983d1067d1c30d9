import pypdf
import pytest

import audit
from tests.helpers import cli, fitted, project, run, table

MANAGER = {"audiences": ["manager"]}


def leaky(seed):
    frame = table(600, seed)
    return frame.assign(later=frame.y + table(600, seed + 10).noise / 2)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder, tables = tmp_path_factory.mktemp("pair"), {"holdout": leaky(2), "train": leaky(1)}
    before = project(folder / "a", {"features": {"later": {"available": "after"}}}, **tables)
    after = project(folder / "b", model=fitted(leaky(1), drop=["later"]), **tables)
    for name, spec in (("before", before), ("after", after)):
        audit.run(spec).write(folder / name, "json")
    return folder / "before", folder / "after"


def test_an_audit_is_no_worse_than_itself(pair):
    result = cli("diff", pair[0], pair[0] / "results.json")
    assert (result.exit_code, "still fail" in result.text, "same table" in result.text) == (0, True, True)


def test_a_fixed_leak_is_told_on_one_page(pair, tmp_path, pango):
    changes = audit.diff(*pair)
    assert [(f.state, f.way) for f in changes.findings] == [("Gone: fail", "better")]
    assert {m.name: m.way for m in changes.metrics}["rmse"] == "worse"
    assert (changes.reliance[0].name, changes.reliance[0].new) == ("later", None)
    assert ("features.later.available", "after", "not set") in changes.spec
    assert cli("diff", *pair, "--out", tmp_path).exit_code == 1
    (page,) = pypdf.PdfReader(tmp_path / "diff.pdf").pages
    text = " ".join(page.extract_text().split())
    assert "from fail to pass" in text
    assert "can flatter a model" in text


def test_a_new_leak_is_worse_though_the_metrics_are_better(pair):
    changes = audit.diff(*reversed(pair))
    assert changes.worse == ["the verdict", "1 finding"]


def test_other_rows_are_pointed_out():
    changes = audit.diff(run(MANAGER), run(MANAGER, holdout=table(seed=3)))
    assert (changes.same_rows, changes.worse) == (False, [])
    assert "different rows" in changes.rows
    assert audit.diff(run(MANAGER), run(MANAGER, holdout=table(seed=2).assign(noise=0.0))).same_rows


@pytest.mark.parametrize(
    ("before", "after", "states"),
    [
        ({"requirements": [{"metric": "r2", "min": 0.1}]}, {}, ["Not assessed", "More lenient"]),
        ({}, {"checks": {"permutation": {"repeats": 2}}}, ["More lenient"]),
    ],
)
def test_asking_less_is_worse(before, after, states):
    changes = audit.diff(run(MANAGER | before), run(MANAGER | after))
    assert [f.state for f in changes.findings if f.way == "worse"] == states


def test_the_report_never_replaces_an_audit(pair):
    assert cli("diff", *pair, "--out", pair[1], "--format", "html").exit_code == 2
    assert (pair[1] / "results.json").exists()


BAR = {"metric": "r2", "min": 0.9}


@pytest.mark.parametrize(
    ("before", "after", "eased"),
    [
        ({"requirements": [BAR]}, {"requirements": [BAR | {"min": 0.1}]}, True),
        ({"requirements": [BAR]}, {"requirements": [BAR | {"min": 0.95}]}, False),
        ({"features": {"a": {"available": "after"}}}, {}, True),
    ],
)
def test_a_finding_that_went_because_the_spec_asks_less_is_no_improvement(before, after, eased):
    changes = audit.diff(*(run(spec | {"audiences": ["manager"]}) for spec in (before, after)))
    assert bool(changes.worse) == eased
    assert [change.state for change in changes.findings if change.way == "worse"] == ["More lenient"] * eased
