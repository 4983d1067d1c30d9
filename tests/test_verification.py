import datetime
import json
import shutil

import pytest

import audit
from audit.api import execute
from audit.plan import make_plan
from audit.provenance import sha256
from audit.verification import differences
from tests.helpers import cli, project, run, write_yaml

WAIVER = {"finding": "leak-declared", "reason": "Pilot", "approver": "Model risk", "expires": "2020-12-31"}


@pytest.fixture(scope="module")
def filed(tmp_path_factory, pango):
    """An audit of long ago, under a policy whose waiver has since expired."""
    folder = tmp_path_factory.mktemp("filed")
    spec = project(folder, {"features": {"a": {"available": "after"}}})
    policy = write_yaml(
        folder / "policy.yaml", {"waivers": [WAIVER], "checks": {"permutation": {"repeats": 3}}}
    )
    found = execute(make_plan(spec, policy=policy), date=datetime.date(2020, 1, 1))
    found.write(folder / "out", "html,pdf,junit,markdown")
    assert found.verdict == "pass"
    return folder


@pytest.fixture
def moved(filed, tmp_path):
    return shutil.copytree(filed, tmp_path / "moved")


def edit(folder, name, change, cover_up=False):
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    if cover_up:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        manifest["files"][name] = sha256(folder / name)
        (folder / "manifest.json").write_text(json.dumps(manifest))


def nudge(content):
    results = json.loads(content)
    results["checks"]["performance"]["result"]["metrics"][0]["value"] *= 1.0001
    return json.dumps(results).encode()


def test_an_audit_is_reproduced_as_of_its_date_wherever_it_was_moved(moved):
    result = cli("verify", moved / "out", "--policy", moved / "policy.yaml")
    assert (result.exit_code, result.text.count("same to the byte")) == (0, 1), result.text
    assert audit.verify(moved / "out").outcome == "reproduced"


@pytest.mark.parametrize("cover_up", [False, True])
@pytest.mark.parametrize(
    ("name", "change", "named"),
    [
        ("results.json", nudge, "checks.performance.result.metrics[0].value"),
        ("manager.pdf", lambda pdf: pdf[:900] + bytes([pdf[900] ^ 1]) + pdf[901:], "manager.pdf"),
        ("summary.md", lambda text: text.replace(b"Waived", b"Solved"), "summary.md"),
    ],
)
def test_one_changed_number_or_byte_is_named(moved, name, change, named, cover_up):
    edit(moved / "out", name, change, cover_up)
    result = cli("verify", moved / "out")
    assert (result.exit_code, named in result.text) == (1, True), result.text


@pytest.mark.parametrize("name", ["holdout.csv", "train.csv", "audit.yaml", "policy.yaml"])
def test_a_changed_input_is_named(moved, name):
    edit(moved, name, lambda text: text.replace(b"red", b"blue", 1) + b"\n")
    result = cli("verify", moved / "out", "--policy", moved / "policy.yaml")
    assert (result.exit_code, name in result.text) == (1, True)


def test_what_cannot_be_verified_says_so(moved, tmp_path):
    (moved / "audit.yaml").rename(moved / "renamed.yaml")
    assert (result := cli("verify", moved / "out")).exit_code == 4
    assert "--spec" in result.text
    assert cli("verify", moved / "out", "--spec", moved / "renamed.yaml").exit_code == 0

    run({"audiences": ["manager"]}).write(tmp_path / "live", "json")
    assert (result := cli("verify", tmp_path / "live")).exit_code == 4
    assert "Python objects" in result.text
    assert cli("verify", tmp_path).exit_code == 2


def test_the_tolerance_is_relative():
    assert not list(differences({"x": [2e10]}, {"x": [2e10 + 1]}))
    assert len(list(differences({"x": [2e-5], "y": "a", "z": 1}, {"x": [2.1e-5], "y": "b"}))) == 3


def test_a_report_that_the_manifest_does_not_list_is_named(moved):
    for name in ("governance.pdf", "minutes.pdf"):
        (moved / "out" / name).write_bytes(b"Approved")
    assert [text.split()[0] for text in audit.verify(moved / "out").differences] == ["governance.pdf"]
