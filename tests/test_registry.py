"""A third party's check, found through the entry point that its pyproject.toml declares."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from audit import InputError
from audit.registry import known_checks
from tests.helpers import cli, codes, run, table

EXAMPLE = Path(__file__).parents[1] / "examples" / "third_party_check"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay down the metadata that pip would."""

    def installed(entries):
        (info := tmp_path / "audit_gaps-1.0.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: audit-gaps\nVersion: 1.0\n")
        lines = "".join(f"{name} = {target}\n" for name, target in entries.items())
        (info / "entry_points.txt").write_text(f"[audit.checks]\n{lines}")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.syspath_prepend(EXAMPLE)
        known_checks.cache_clear()

    yield installed
    known_checks.cache_clear()


@pytest.fixture
def example(install):
    declared = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())
    install(declared["project"]["entry-points"]["audit.checks"])


def gappy():
    holdout = table(seed=2)
    holdout.loc[:179, "noise"] = np.nan
    return holdout


def test_it_is_listed_configured_judged_and_printed(example):
    assert "gaps: Are its inputs often missing?" in cli("checks").text
    audit = run({"checks": {"gaps": {"most": 0.25}}}, holdout=gappy())
    assert audit.checks["gaps"].result["shares"]["noise"] == pytest.approx(180 / 600)
    assert codes(audit.checks["gaps"]) == {"many-gaps": "review"}
    assert audit.results.loosened == ["gaps.most is 0.25; the default is 0.2."]
    assert "Why a value is missing" in audit.html()
    assert ">30%</td>" in audit.html()


def test_a_check_that_is_only_read_raises_notes(example):
    assert codes(run(holdout=gappy()).checks["gaps"]) == {"many-gaps": "note"}


def test_a_crash_is_never_a_pass(example, monkeypatch):
    monkeypatch.setattr(known_checks()["gaps"], "measure", lambda self: 1 / 0)
    audit = run()
    assert (audit.checks["gaps"].status, audit.verdict, audit.results.incomplete) == ("error", "review", True)
    assert audit.checks["permutation"].ran


def test_an_entry_point_that_does_not_load_is_named(install):
    install({"broken": "audit_gaps:Absent"})
    with pytest.raises(InputError, match="audit_gaps:Absent"):
        known_checks()
