"""Simulated audits for the checks that scan many groups: pure noise, and defects of a stated size.

`python -m tests.checks.scan_sets [SEEDS]` prints the rates that the docs give.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.pipeline import make_pipeline

from audit.plan import make_plan
from audit.render.pages import Renderer
from audit.runner import prepare_checks, run_step
from audit.subject import load_subject
from tests.helpers import merged

DESIGNS = ("plain", "entities", "weights")
TASKS = ("regression", "binary")
INPUTS = ["a", "b", "c", "region", "age"]


def only(names, spec, holdout, **live):
    """Run these checks alone, each configured, on a column of scores or a live model."""
    base = {"data": {"target": "y"}, "checks": {name: {} for name in names}}
    base |= {} if "model" in live else {"model": {"scores": "score"}}
    live["holdout"] = holdout
    plan = make_plan(merged(base, spec), live=live)
    checks, stopped = prepare_checks(plan, load_subject(plan, live, False))
    steps = {step.check.name: step for step in plan.steps}
    return [stopped.get(name) or run_step(checks, steps[name], {})[0] for name in names]


def section(audited, name, lay=False):
    """The HTML of one check's figure."""
    own = Renderer(audited.results).variables["partial"](name)
    return str((own.plain if lay else own.figure)(audited.results.checks[name].result))


def people(rng, rows=4000, design="plain"):
    """With entities, each has five rows that share their group, region and age, and half of all else."""
    owner = np.arange(rows) // (5 if design == "entities" else 1)

    def normal():
        return (rng.normal(size=rows)[owner] + rng.normal(size=rows)) / np.sqrt(2)

    return pd.DataFrame(
        {name: normal() for name in ("a", "b", "c", "luck")}
        | {
            "region": rng.choice(list("NESWC"), rows)[owner],
            "age": rng.integers(18, 80, rows)[owner],
            "group": rng.choice(["p", "q", "r"], rows, p=[0.5, 0.3, 0.2])[owner],
            "person": owner,
            "w": rng.lognormal(0, 0.7, rows),
        }
    )


def scored(frame, task="regression", push=0.0, noise=1.0):
    """A model that is right but for `push`, which moves the outcome by so many of its errors' deviations."""
    signal = frame.a + 0.8 * frame.b
    outcome = signal + push + noise * frame.luck
    if task == "regression":
        return frame.assign(score=signal, y=outcome)
    return frame.assign(score=expit(1.7 * signal), y=(outcome > 0).astype(int))


def spec_for(task="regression", design="plain", **extra):
    data = {"entities": {"entity": "person"}, "weights": {"weight": "w"}, "plain": {}}[design]
    spec = {"data": data, "model": {"inputs": INPUTS}, "checks": {"fairness": {"by": ["group", "age"]}}}
    if task == "binary":
        spec = merged(
            spec, {"data": {"positive": 1}, "model": {"decision": {"threshold": 0.5, "adverse": "below"}}}
        )
    return merged(spec, extra)


def on_noise(seed, task, design, rows=1000):
    """Boosted trees fitted to an outcome that is independent of everything. Gives the checks that speak."""
    rng = np.random.default_rng(seed)
    train, holdout, current = (people(rng, rows, design) for _ in range(3))
    for frame in (train, holdout, current):
        frame["y"] = frame.luck if task == "regression" else (frame.luck > 0).astype(int)
    trees = HistGradientBoostingRegressor if task == "regression" else HistGradientBoostingClassifier
    model = make_pipeline(make_column_transformer(("passthrough", ["a", "b", "c"])), trees(max_iter=10))
    model.fit(train[INPUTS], train.y)
    names = ["segments", "fairness", "drift"]
    spec = spec_for(
        task, design, features={"group": {"protected": True}}, checks={"fairness": {"by": ["group"]}}
    )
    found = only(names, spec, holdout, model=model, current=current)
    assert all(check.ran for check in found)
    return {name: bool(check.findings) for name, check in zip(names, found, strict=True)}


def on_defects(seed, task, design):
    """Whether each check raises its own defect, and names the column."""
    rng, spec = np.random.default_rng(seed), spec_for(task, design)
    frame, later = people(rng, design=design), people(rng, design=design)
    weak = scored(frame, task, push=(frame.region == "N") * (1 if task == "regression" else 1.5))
    # A regression's errors are half as large again; a classifier's favourable share falls by 19 points.
    unequal = (
        scored(frame, task, noise=1 + (frame.group == "q") / 2)
        if task == "regression"
        else scored(frame.assign(a=frame.a - 0.65 * (frame.group == "q")), task)
    )
    moved = scored(later.assign(c=later.c + 0.4), task).drop(columns="y")
    found = {
        "segments": (only(["segments"], spec, weak), "region"),
        "fairness": (only(["fairness"], spec, unequal), "group"),
        "drift": (only(["drift"], spec, scored(frame, task), current=moved), "c"),
    }
    return {
        name: any(f.severity == "review" and column in f.features for f in check.findings)
        for name, ([check], column) in found.items()
    }


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
    for trial in (on_noise, on_defects):
        for task in TASKS:
            for design in DESIGNS:
                counts = pd.DataFrame([trial(seed, task, design) for seed in seeds]).sum().to_dict()
                print(trial.__name__, task, design, counts, flush=True)
