import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_runs_a_demo_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.partition("/")[0].partition("-")[0] for name in wheel.namelist()} == {
            "audit",
            "model_audit_reports",
        }
        wheel.extractall(tmp_path / "site")
    script = "from audit import cli; print(cli.__file__); cli.main(['demo', 'workload', '--format=html'])"
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "site", capture_output=True, text=True
    )
    assert (ran.returncode, ran.stdout.startswith(str(tmp_path))) == (0, True), ran.stderr
    assert (tmp_path / "site" / "audit-demo" / "workload" / "reports" / "developer.html").exists()
