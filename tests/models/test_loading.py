import subprocess
import sys

import joblib
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from audit.errors import InputError
from audit.models import import_model, load_model
from tests.models.tables import NUMBERS, VALUE


@pytest.mark.parametrize("name", ["model.joblib", "model.PKL", "model.pkl.gz"])
def test_a_pickle_loads_only_with_trust(tmp_path, name):
    estimator = Ridge().fit(NUMBERS, VALUE)
    joblib.dump(estimator, tmp_path / name)
    with pytest.raises(InputError, match="--trust-code"):
        load_model(tmp_path / name)
    assert_allclose(
        load_model(tmp_path / name, trust_code=True).predict(NUMBERS)[:, 0], estimator.predict(NUMBERS)
    )


@pytest.mark.parametrize("suffix", ["skops", "json", "ubj", "txt", "onnx", "joblib", "docx"])
@pytest.mark.parametrize(
    "content", [b"", b"tree\n\xff", b"{}", b"[" * 5000], ids=["empty", "text", "braces", "deep"]
)
def test_a_file_that_is_no_model_is_bad_input(tmp_path, suffix, content):
    path = tmp_path / f"model.{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError, match=rf"model\.path: 'model\.{suffix}'"):
        load_model(path, trust_code=suffix == "joblib")


def test_a_missing_file_and_a_folder_are_bad_input(tmp_path):
    for path in (tmp_path / "absent.skops", tmp_path):
        with pytest.raises(InputError, match="There is no file"):
            load_model(path)


def test_a_missing_extra_names_its_install_line(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    (tmp_path / "model.onnx").touch()
    with pytest.raises(InputError, match="pip install onnx onnxruntime"):
        load_model(tmp_path / "model.onnx")


def test_no_optional_library_is_imported_before_it_is_needed():
    code = "import sys, audit.models.scikit; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"xgboost", "lightgbm", "catboost", "onnx", "onnxruntime", "skops", "numba"} & set(loaded)


def test_an_import_runs_only_with_trust(tmp_path):
    (tmp_path / "scoring.py").write_text("open(__file__ + '.ran', 'w').close()")
    with pytest.raises(InputError, match="--trust-code"):
        import_model("scoring:predict", trust_code=False, base=tmp_path)
    assert not (tmp_path / "scoring.py.ran").exists()


def test_two_folders_with_the_same_module_names_give_their_own_models(tmp_path):
    path = list(sys.path)
    for factor in (2, 3):
        base = tmp_path / str(factor)
        (base / "team").mkdir(parents=True)
        (base / "factors.py").write_text(f"FACTOR = {factor}")
        (base / "team" / "scoring.py").write_text(
            "from factors import FACTOR\npredict = lambda rows: rows.age * FACTOR"
        )
        model = import_model("team.scoring:predict", trust_code=True, base=base, inputs=["age"])
        assert_allclose(model.predict(NUMBERS)[:, 0], NUMBERS.age * factor)
    assert sys.path == path


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("scoring", "", "package.module:name"),
        ("absent:predict", "", "No module named 'absent'"),
        ("scoring:predict", "raise SystemExit('no licence')", "no licence"),
        ("scoring:predikt", "predict = len", "Did you mean 'predict'"),
        ("scoring:predict", "predict = len", "model.inputs"),
    ],
)
def test_an_import_that_fails_says_why(tmp_path, name, source, message):
    (tmp_path / "scoring.py").write_text(source)
    with pytest.raises(InputError, match=message):
        import_model(name, trust_code=True, base=tmp_path)
