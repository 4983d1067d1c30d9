"""A whole `audit run` to PDF, as a process, against a script that gets its main numbers."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import xgboost

from benchmarks import subjects
from benchmarks.harness import Peer, Result, Size, agrees_with, race

SPEC = """\
model: {path: model.ubj}
data: {holdout: holdout.csv, train: train.csv, target: y, available: before}
audiences: [developer, customer, manager]
"""


def write_inputs(folder: Path, size: Size) -> None:
    frame, y = subjects.table(size, 30)
    model, _, _ = subjects.fitted(subjects.boosting(xgboost.XGBRegressor, size), frame, y, named=True)
    model.save_model(folder / "model.ubj")
    table, half = frame.assign(y=y), len(frame) // 2
    table[:half].to_csv(folder / "train.csv", index=False)
    table[half:].to_csv(folder / "holdout.csv", index=False)
    (folder / "audit.yaml").write_text(SPEC)


def run_audit(folder: Path) -> None:
    command = ["-m", "audit", "run", folder / "audit.yaml", "--out", folder / "out", "--fail-on", "fail"]
    subprocess.run([sys.executable, *command], check=True, capture_output=True)


def _sizes(found: dict[str, Any]) -> dict[str, Any]:
    importance, cases = found["importance"], found["local_shap"]["cases"]
    return {
        "resamples": found["performance"]["resamples"],
        "repeats": found["permutation"]["repeats"],
        "training_rows": importance["training"]["rows"],
        "training_repeats": importance["training"]["repeats"],
        "shap_rows": importance["shapley"]["rows"],
        "shap_background": importance["shapley"]["background_rows"],
        "cases": len(cases),
        "case_background": cases[0]["background_rows"],
        "curve_rows": found["dependence"]["rows"],
        "grids": {curve["feature"]: curve["grid"] for curve in found["dependence"]["curves"]},
    }


def whole(size: Size) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder, size)
        run_audit(folder)
        checks = json.loads((folder / "out" / "results.json").read_bytes())["checks"]
        found = {name: check["result"] for name, check in checks.items()}
        (folder / "sizes.json").write_text(json.dumps(_sizes(found)))

        def script() -> Any:
            subprocess.run(
                [sys.executable, "-m", "benchmarks.whole_peer", folder], check=True, capture_output=True
            )
            return json.loads((folder / "answers.json").read_bytes())

        def check(theirs: Any) -> None:
            """The two draw different shuffles and samples, so only the error itself is equal."""
            columns = pd.read_csv(folder / "holdout.csv", nrows=0).columns.drop("y")
            metrics = {metric["name"]: metric["value"] for metric in found["performance"]["metrics"]}
            agrees_with(metrics["rmse"], 1e-5)(theirs["rmse"])
            for method, tolerance in (("permutation", 0.05), ("shap", 0.2)):
                ours = found["importance"]["methods"][method]
                agrees_with([ours[name] for name in columns], tolerance)(theirs[method])

        peers = {"a script on scikit-learn and shap, with no report": Peer(script, check)}
        return race("A whole `audit run` to PDF, as a process", 3, partial(run_audit, folder), peers)


ROWS = {"whole": whole}
