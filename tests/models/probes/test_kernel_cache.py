"""Compiled kernels are kept on disk wherever there is room for them."""

import runpy

import numba
import pytest

SOURCE = """
from audit.models.trees.kernels.machine import kernel

@kernel
def double(number):
    return 2 * number
"""


@pytest.mark.parametrize(
    ("closed", "kept_in"),
    [([], "package"), (["package/__pycache__"], "home"), (["package/__pycache__", "home"], None)],
)
def test_a_kernel_is_compiled_once_if_any_folder_can_be_written(closed, kept_in, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for variable in ("XDG_CACHE_HOME", "HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    module = tmp_path / "package" / "doubling.py"
    module.parent.mkdir()
    module.write_text(SOURCE)
    for name in closed:  # a file in a folder's place stops root too, which permissions do not
        (tmp_path / name).touch()
    for _ in range(2):
        double = runpy.run_path(str(module), run_name=__name__)["double"]
        assert double(21) == 42
    assert len(double.stats.cache_hits) == (kept_in is not None)
    assert {path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.nbc")} == {kept_in} - {None}
