"""How time and memory grow: for each check, for a whole audit, and for each method of explanation."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
import xgboost
import yaml

from audit import explain
from audit.api import execute
from audit.plan import make_plan
from benchmarks.harness import Size, timed

COLUMNS, MOST_TRAINING_ROWS = 50, 100_000
DEFAULT = {
    "model": {"path": "model.ubj", "decision": {"threshold": 0.5, "adverse": "above"}},
    "data": {
        "holdout": "holdout.csv",
        "train": "train.csv",
        "target": "y",
        "positive": 1,
        "available": "before",
    },
    "features": {"x0": {"changeable": True}, "x1": {"changeable": True}, "x49": {"protected": True}},
    "audiences": ["developer", "customer", "manager"],
}
EVERYTHING = DEFAULT | {
    "data": DEFAULT["data"] | {"current": "train.csv"},
    "requirements": [{"metric": "roc_auc", "min": 0.6, "by": "x49"}],
    "checks": {
        "priors": {"ranking": ["x0", "x1"], "direction": {"x0": "up"}},
        "claims": {"statements": ["The model does not use x2."]},
        "causal_question": {"questions": ["Should we raise x0?"]},
        "effect": {
            "studies": [
                {"file": "train.csv", "treatment": "x49", "outcome": "y", "design": "randomized"},
                {"file": "train.csv", "treatment": "x49", "outcome": "y", "design": "observational"}
                | {"adjust": ["x0", "x1", "x2"], "assumptions": "Simulated."},
            ]
        },
    },
}


@dataclass(frozen=True)
class Listing:
    """A table of its own, with no peer."""

    rows: list[list[str]]

    def line(self) -> str:
        header, *body = (f"| {' | '.join(row)} |" for row in self.rows)
        return "\n".join(["", header, "|---" * len(self.rows[0]) + "|", *body])


def _table(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, COLUMNS)).round(4)
    values[:, -1] = values[:, -1] > 0
    margin = values @ np.arange(1, COLUMNS + 1) ** -0.7 + values[:, 0] * values[:, 1]
    return pd.DataFrame(values).add_prefix("x").assign(y=(random.logistic(size=rows) < margin).astype(int))


def write_inputs(folder: Path, rows: int) -> Path:
    from pyarrow import Table, csv

    train = _table(min(rows, MOST_TRAINING_ROWS), 0)
    model = xgboost.XGBClassifier(n_estimators=100, max_depth=6, learning_rate=0.1)
    model.fit(train.drop(columns="y"), train.y).save_model(folder / "model.ubj")
    for name, frame in (("train", train), ("holdout", _table(rows, 1))):
        csv.write_csv(Table.from_pandas(frame, preserve_index=False), folder / f"{name}.csv")
    (folder / "audit.yaml").write_text(yaml.safe_dump(EVERYTHING))
    return folder / "audit.yaml"


def _step_times(rows: int) -> dict[str, float]:
    """The second of two runs, so that imports do not count."""
    marks: list[tuple[str, float]] = []

    def mark(step: str) -> None:
        marks.append((step, time.perf_counter()))

    with tempfile.TemporaryDirectory() as scratch:
        plan = make_plan(write_inputs(Path(scratch), rows))
        for _ in range(2):
            marks.clear()
            found = execute(plan, progress=mark)
            found.write(Path(scratch) / "out", progress=mark)
            mark("")
    if found.results.gaps:
        raise click.ClickException(f"A check did not run: {found.results.gaps[0].reason}")
    names = {step.check.title: f"`{step.check.name}`" for step in plan.steps}
    return {names.get(step, step): end - start for (step, start), (_, end) in itertools.pairwise(marks)}


def checks(size: Size) -> Listing:
    sizes = [1000, size.of(100_000)]
    times = [_step_times(rows) for rows in sizes]
    body = [[step, *(f"{one[step]:.2f} s" for one in times)] for step in times[0]]
    return Listing([["Step", *(f"{rows:,} rows" for rows in sizes)], *body])


def _process(spec: Path) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in GB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "audit", "run", spec]
    _, status, usage = os.wait4(
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0
    )
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
        raise click.ClickException("The audit did not finish.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def million(size: Size) -> Listing:
    body = []
    for rows in (size.of(100_000), size.of(1_000_000)):
        with tempfile.TemporaryDirectory() as scratch:
            # A child starts with its parent's peak of memory, so the large table is made in another process.
            make = f"import benchmarks.scale as s; s.write_inputs(s.Path({scratch!r}), {rows})"
            subprocess.run([sys.executable, "-c", make], check=True)
            seconds, memory = _process(Path(scratch) / "audit.yaml")
        body.append([f"{rows:,}", f"{seconds:.0f} s", f"{memory:.2f} GB"])
    return Listing([[f"Held-out rows of {COLUMNS} columns", "Whole audit to PDF", "Peak memory"], *body])


def _cost(call: Callable[[], object]) -> str:
    """The best time, and the peak of what Python and NumPy allocate in a further run."""
    seconds = timed(call)[1]
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} s, {peak / 1e6:.0f} MB"


def growth(size: Size) -> Listing:
    """Ten times the rows, then the columns, then the trees."""
    body = []
    for rows, columns, trees in ((20_000, 5, 100), (200_000, 5, 100), (20_000, 50, 100), (20_000, 5, 1000)):
        table = _table(size.of(rows), 0)
        x, y = table.iloc[:, :columns], table.y
        model = xgboost.XGBRegressor(n_estimators=trees, max_depth=6).fit(x, y)
        calls = (
            partial(explain.permutation_importance, model, x, y),
            partial(explain.shap_values, model, x, x[:500]),
            partial(explain.partial_dependence, model, x, list(x)),
        )
        body.append([f"{len(x):,}, {columns}, {trees}", *map(_cost, calls)])
    header = ["Rows, columns, trees", "Permutation", "Shapley, 500 background rows", "Curves of every column"]
    return Listing([header, *body])


LISTINGS = {"checks": checks, "million": million, "growth": growth}
