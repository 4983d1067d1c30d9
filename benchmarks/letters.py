"""Letters as PDF: a whole `write_letters`, against the loop that people write today."""

import base64
import io
import re
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shap
import weasyprint
import yaml
from matplotlib import pyplot  # noqa: TID251  (shap draws on it)

import audit
from audit.letters import write_letters
from benchmarks.harness import Result, Row, Size, agrees_with, note
from benchmarks.subjects import boosted

BACKGROUND, LETTERS, PEER_LETTERS = 1_000, 2_000, 12
TARGET = 10


def audited(folder: Path, size: Size) -> tuple[Any, pd.DataFrame, pd.DataFrame]:
    """Leave a finished audit and its cases in the folder. Gives the model, background and cases."""
    model, rows, y = boosted(size)
    count = size.of(BACKGROUND)
    background, cases = rows[:count], rows[count : count + size.of(LETTERS)]
    model.save_model(folder / "model.ubj")
    background.assign(y=y[:count]).to_parquet(folder / "holdout.parquet")
    cases.to_parquet(folder / "cases.parquet", index=False)
    spec = {
        "model": {"path": "model.ubj", "inputs": list(rows)},
        "data": {"holdout": "holdout.parquet", "target": "y", "available": "before"},
        "audiences": ["customer"],
    }
    (folder / "audit.yaml").write_text(yaml.safe_dump(spec))
    audit.run(folder / "audit.yaml").write(folder / "audit", "html")
    return model, background, cases


def usual_letter(explainer: Any, case: pd.DataFrame, page: str, path: Path) -> Any:
    """Our text, around shap's picture. It is neither tagged nor PDF/A, and its reasons are not tested."""
    explanation = explainer(case, check_additivity=False)[0]
    shap.plots.waterfall(explanation, max_display=5, show=False)
    pyplot.savefig(picture := io.BytesIO(), format="png", bbox_inches="tight")
    pyplot.close()
    image = f'<img width="500" src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
    weasyprint.HTML(string=re.sub(r"(?s)<figure>.*</figure>", image, page)).write_pdf(path)
    return explanation.values


def letters(size: Size) -> Result:
    pyplot.switch_backend("agg")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model, background, cases = audited(folder, size)
        start = time.perf_counter()
        done = write_letters(folder / "audit", folder / "cases.parquet", formats="pdf")
        ours = (time.perf_counter() - start) / len(cases)
        if done.written != len(cases):
            raise RuntimeError(f"Only {done.written} letters were written: {done.problems[:1]}")

        page = re.sub(r"(?s)<style>.*</style>", "", next(folder.glob("audit/customer/*.html")).read_text())
        masker = shap.maskers.Independent(background, max_samples=len(background))
        explainer = shap.TreeExplainer(model, masker)
        usual_letter(explainer, cases[:1], page, folder / "usual.pdf")  # the peer's set-up is not timed
        start = time.perf_counter()
        values = [
            usual_letter(explainer, cases[n : n + 1], page, folder / "usual.pdf") for n in range(PEER_LETTERS)
        ]
        theirs = (time.perf_counter() - start) / PEER_LETTERS
        largest = [row[np.abs(row).argmax()] for row in values]
        agrees_with(pd.read_csv(done.folder / "reasons.csv").contribution_1[:PEER_LETTERS], 0.01)(largest)
    note(f"letters a second: ours {1 / ours:.0f} on every core, start-up included; the loop {1 / theirs:.1f}")
    job = f"One of {len(cases):,} letters as PDF, boosted trees, {len(background):,} background rows"
    return Result(job, 1000 * ours, "shap, matplotlib and WeasyPrint in a loop", 1000 * theirs, TARGET, " ms")


ROWS: dict[str, Row] = {"letters": letters}
