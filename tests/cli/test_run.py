import json
import os
import subprocess
import sys

import jsonschema
import pytest
import yaml

from audit import output
from audit.provenance import sha256
from audit.render import pdf
from tests.helpers import cli, fitted, project, table

LEAK = {"features": {"a": {"available": "after"}}}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("spec", "flags", "code"),
    [
        ({}, [], 0),
        (LEAK, [], 1),
        (LEAK, ["--fail-on", "fail"], 1),
        ({"data": {"train": None}}, [], 3),
        ({"data": {"train": None}}, ["--fail-on", "fail"], 0),
        ({"model": {"path": None, "scores": "a"}, "checks": {"permutation": {}}}, ["--fail-on", "fail"], 4),
    ],
)
def test_exit_codes(tmp_path, spec, flags, code):
    assert cli("run", project(tmp_path, spec), "--format", "json", *flags).exit_code == code


def test_the_folder_is_named_by_its_fingerprint_and_lists_its_files(tmp_path, pango):
    spec = project(
        tmp_path, {"audiences": ["developer", "customer"], "checks": {"local_shap": {"cases": [7]}}}
    )
    result = cli("run", spec)
    (folder,) = (tmp_path / "reports").iterdir()
    results = json.loads((folder / "results.json").read_bytes())
    assert folder.name == "audit-" + results["provenance"]["fingerprint"][:10]
    pages = [f"{page}.{form}" for page in ("developer", "customer/7") for form in ("html", "pdf")]
    names = ["results.json", "spec.resolved.yaml", *pages]
    assert output.listed_files(folder) == {name: sha256(folder / name) for name in names}
    assert results["provenance"]["model"] == sha256(tmp_path / "model.skops")
    assert "Verdict: PASS" in result.text
    jsonschema.validate(results, json.loads(cli("schema", "results").output))
    for written in (spec, folder / "spec.resolved.yaml"):
        jsonschema.validate(yaml.safe_load(written.read_bytes()), json.loads(cli("schema").output))
    cli("run", spec, "--audience", "manager", "--format", "json")
    assert len(list((tmp_path / "reports").iterdir())) == 2


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"data": {"tagret": "y"}}, ["line 8", "'tagret' is not a key", "Did you mean 'target'?"]),
        ({"data": {"id": "nowhere"}}, ["data.id", "nowhere"]),
        ({"data": {"holdout": "holdot.csv"}}, ["data.holdout", "no file", "Did you mean 'holdout.csv'?"]),
        ({"checks": {"local_shap": {"cases": [9999]}}}, ["checks.local_shap.cases", "9999"]),
        (
            {"checks": {"local_shap": {"background": {"where": {"colour": "pink"}}}}},
            ["local_shap.background"],
        ),
        ({"data": {"target": "a"}}, ["data.target", "one of the model's inputs", "Refit"]),
        ({"checks": {"permutaton": {}}}, ["no check 'permutaton'", "Did you mean 'permutation'?"]),
        ({"audiences": ["auditor"]}, ["no built-in audience", "like: manager"]),
    ],
)
def test_bad_input_is_named_before_any_check_and_leaves_earlier_reports(tmp_path, spec, expected):
    out = tmp_path / "out"
    cli("run", project(tmp_path), "--out", out, "--format", "json")
    earlier = contents(out)
    result = cli("run", project(tmp_path, spec), "--out", out)
    assert result.exit_code == 2
    assert all(part in result.text for part in expected), result.text
    assert "Performance…" not in result.text
    assert contents(out) == earlier


def test_without_pango_the_html_is_still_written(tmp_path, monkeypatch):
    def absent(*_arguments, **_keywords):
        raise pdf.PdfUnavailable(pdf.PANGO)

    monkeypatch.setattr(pdf, "load_weasyprint", absent)
    result = cli("run", project(tmp_path), "--out", tmp_path / "out", "--format", "pdf")
    assert result.exit_code == 4
    assert "apt-get install libpango" in result.text
    assert "manager.html" in output.listed_files(tmp_path / "out")


def test_reports_are_rendered_from_the_results_alone(tmp_path):
    cli("run", project(tmp_path / "inputs"), "--out", tmp_path / "first", "--format", "html")
    for file in (tmp_path / "inputs").iterdir():
        file.unlink()
    assert cli("render", tmp_path / "first", "--out", tmp_path / "second", "--format", "html").exit_code == 0
    assert output.listed_files(tmp_path / "first") == output.listed_files(tmp_path / "second")


def test_a_pickle_needs_trust(tmp_path):
    import joblib

    spec = project(tmp_path, {"model": {"path": "model.joblib"}})
    joblib.dump(fitted(table(300, 1)), tmp_path / "model.joblib")
    refused = cli("run", spec, "--format", "json")
    assert (refused.exit_code, "--trust-code" in refused.text) == (2, True)
    assert cli("run", spec, "--format", "json", "--trust-code").exit_code == 0


@pytest.mark.parametrize("command", [["--help"], ["validate", "audit.yaml"], ["checks"]])
def test_quick_commands_import_nothing_heavy(tmp_path, command):
    project(tmp_path)
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "audit", *command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}
    assert (ran.returncode, "click" in imported) == (0, True)
    assert not imported & {"numpy", "pandas", "scipy", "sklearn", "numba", "matplotlib", "weasyprint"}


def test_a_terminal_that_cannot_show_the_title_still_gets_the_verdict(tmp_path):
    spec = project(tmp_path, {"title": "Größe 年齢"})
    command = [sys.executable, "-m", "audit", "run", spec, "--format", "json"]
    ran = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert ran.returncode == 0, ran.stderr
    assert b"Verdict: PASS" in ran.stdout
