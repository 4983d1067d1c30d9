import pytest

import audit
from tests.helpers import cli, codes


@pytest.fixture(scope="module")
def demos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demos")
    for name in ("flights", "flights-fixed"):
        assert cli("demo", name, "--out", folder / name, "--format", "json").exit_code == 0
    return audit.load(folder / "flights" / "reports"), audit.load(folder / "flights-fixed" / "reports")


def test_the_leak_fails_the_audit_though_it_flatters_the_error_only_a_little(demos):
    leaky, fixed = demos
    assert (leaky.verdict, fixed.verdict) == ("fail", "pass")
    assert (leaky.findings[0].code, leaky.findings[0].features) == ("leak-declared", ["air_time"])
    before, after = (
        next(m["value"] for m in one.checks["performance"].result["metrics"] if m["name"] == "rmse")
        for one in demos
    )
    assert 1 < after - before < 4
    assert codes(fixed.checks["leakage"]) == {"leak-suspected": "note"}


def test_letters_are_drafts_until_the_audit_passes(demos):
    assert ["Draft: not for release" in one.html("customer") for one in demos] == [True, False]


def test_a_demo_never_overwrites_an_edited_spec(tmp_path):
    cli("demo", "workload", "--out", tmp_path, "--format", "json")
    (tmp_path / "audit.yaml").write_text("mine")
    assert cli("demo", "workload", "--out", tmp_path).exit_code == 2
    assert (tmp_path / "audit.yaml").read_text() == "mine"
