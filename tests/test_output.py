"""An audit's files are replaced all at once, or not at all."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from audit import InputError, output
from tests.helpers import cli, project

OLD, NEW = {"a": "old", "gone/b": "old"}, {"a": "new", "more/c": "new"}


def publish(folder, files):
    with output.publishing(folder) as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)


def held(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != output.MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_only_the_earlier_audits_files_are_replaced(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "notes").write_text("mine")
    publish(tmp_path, NEW)
    assert held(tmp_path) == NEW | {"notes": "mine"}
    with pytest.raises(InputError, match="would be overwritten"):
        publish(tmp_path, {"a": "newer", "notes": "ours"})
    assert held(tmp_path) == NEW | {"notes": "mine"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    (tmp_path / "precious").write_text("mine")
    (out := tmp_path / "out").mkdir()
    (out / output.MANIFEST).write_text('{"files": {"../precious": ""}}')
    with pytest.raises(InputError, match="not an audit's manifest"):
        publish(out, NEW)
    assert (tmp_path / "precious").exists()


@pytest.mark.parametrize("moves", range(6))
def test_a_hard_kill_in_mid_swap_is_undone_by_the_next_run(tmp_path, moves):
    publish(tmp_path, OLD)
    script = f"""
import os, pathlib
from audit import output
real, left = output._move, iter(range({moves}))
output._move = lambda *paths: os._exit(9) if next(left, None) is None else real(*paths)
with output.publishing(pathlib.Path({str(tmp_path)!r})) as stage:
    (stage / "more").mkdir()
    for name in ("a", "more/c"):
        (stage / name).write_text("new")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    output.check_destination(tmp_path, ())
    assert set(output.listed_files(tmp_path)) == set(OLD)
    assert {name: text for name, text in held(tmp_path).items() if name[0] != "."} == OLD


@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 4, "No space"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_full_disk_or_ctrl_c_leaves_the_earlier_audit(tmp_path, monkeypatch, failure, code, message):
    out = tmp_path / "out"
    cli("run", project(tmp_path), "--out", out, "--format", "html")
    earlier, write = held(out), Path.write_bytes
    spec = project(tmp_path, {"seed": 5})

    def fail_on_reports(path, content):
        write(path, content[:100])
        if path.suffix == ".html":
            raise failure

    monkeypatch.setattr(Path, "write_bytes", fail_on_reports)
    result = cli("run", spec, "--out", out, "--format", "html")
    assert (result.exit_code, message in result.text, held(out)) == (code, True, earlier)


def test_a_killed_runs_scratch_is_cleared_and_a_live_ones_is_not(tmp_path):
    (tmp_path / ".audit-writing-killed" / "files").mkdir(parents=True)
    with output.publishing(tmp_path / "slow") as slow:
        (slow / "a").write_text("1")
        with output.publishing(tmp_path / "quick") as quick:
            (quick / "b").write_text("2")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["quick", "slow"]
    assert (tmp_path / "slow" / "a").read_text() == "1"
