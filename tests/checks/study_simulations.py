"""Simulated studies with a known effect. `python -m tests.checks.study_simulations` measures them in full."""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from audit.measurements.studies.measure import Analysis
from audit.measurements.studies.rows import StudyRows
from audit.spec.study import Study
from audit.stats.covariates import terms_of
from tests.helpers import run

X = ["x1", "x2", "x3"]


def confounded(rng, rows, curved=False, binary=False, sites=None, weighted=False):
    """The same columns drive the treatment t and the outcome y. `gain` is each row's own effect."""
    x1, x2, x3 = rng.normal(size=(3, rows))
    site = np.arange(rows) if sites is None else rng.integers(sites, size=rows)
    pull, base = 0.6 * x1 - 0.4 * x2, 2 * x1 - x2 + x3
    if curved:
        pull, base = 0.5 * x1 + 0.8 * abs(x2) + 0.5 * np.tanh(x1 * x3) - 0.7, 2 * np.sin(x1) + x2**2 + x1 * x3
    t = rng.random(rows) < expit(pull)
    gain = 1 + 0.5 * x1
    if sites:
        gain = gain + rng.normal(size=sites)[site]
    y = base + gain * t + rng.normal(size=rows)
    if binary:
        without, with_it = expit(base / 2 - 1), expit(base / 2 - 0.4)
        gain, y = with_it - without, rng.random(rows) < np.where(t, with_it, without)
    w = np.where(x1 > 0, 3.0, 1.0) if weighted else 1.0
    return pd.DataFrame(
        {"x1": x1, "x2": x2, "x3": x3, "t": 1 * t, "y": 1 * y, "gain": gain, "site": site, "w": w}
    )


def randomized(rng, rows, share=0.5, rate=None, sites=None):
    """Skewed outcomes that vary more when treated. With `sites`, whole sites of unequal size are assigned."""
    x1, x2, x3 = rng.normal(size=(3, rows))
    units = sites or rows
    site = np.arange(rows)
    if sites:
        site = np.r_[np.arange(sites), rng.choice(sites, rows - sites, p=rng.dirichlet(np.full(sites, 2)))]
    t = (rng.permutation(units) < share * units)[site]
    gain = 1 + 0.5 * x1
    y = x1 + x2 + gain * t + (1 + t) * (rng.exponential(size=rows) - 1) + rng.normal(size=units)[site]
    if rate:
        gain, y = rate, rng.random(rows) < rate * (1 + t)
    return pd.DataFrame(
        {"x1": x1, "x2": x2, "x3": x3, "t": 1 * t, "y": 1 * y, "gain": gain, "site": site, "w": 1.0}
    )


def estimate(frame, design="randomized", adjust=(), estimand="all", seed=0):
    """The check's own analysis, without the file."""
    keys = {"design": design, "adjust": list(adjust), "estimand": estimand, "assumptions": "Simulated."}
    terms = terms_of(frame[list(adjust)])
    rows = StudyRows(
        table=None,
        levels=["0", "1"],
        arms=frame.t.to_numpy(),
        outcome=frame.y.to_numpy(dtype=float),
        positive="1" if frame.y.dtype.kind == "i" else None,
        weights=frame.w.to_numpy(),
        clusters=frame.site.to_numpy(),
        cluster=None,
        weight=None,
        adjusted=terms,
        compared=terms,
        after=[],
        planned=None,
    )
    [found] = Analysis(Study(file="none", treatment="t", outcome="y", **keys), rows, 0, seed).estimates()
    return found


OBSERVED = {"design": "observational", "adjust": X}
STUDIES = {
    "trial": (randomized, {"rows": 200}, {}),
    "trial, one in five treated, adjusted": (randomized, {"rows": 300, "share": 0.2}, {"adjust": X}),
    "trial, 12 unequal clusters": (randomized, {"rows": 600, "sites": 12}, {}),
    "trial, yes/no at 2%": (randomized, {"rows": 600, "rate": 0.02}, {}),
    "confounded": (confounded, {"rows": 800}, OBSERVED),
    "confounded, curved": (confounded, {"rows": 1_000, "curved": True}, OBSERVED),
    "confounded, treated": (confounded, {"rows": 800}, OBSERVED | {"estimand": "treated"}),
    "confounded, yes/no": (confounded, {"rows": 800, "binary": True}, OBSERVED),
    "confounded, 40 clusters, weights": (confounded, {"rows": 800, "sites": 40, "weighted": True}, OBSERVED),
    "confounded, curved, large": (confounded, {"rows": 4_500, "curved": True}, OBSERVED),
}


def coverage(name, runs):
    """The shares of intervals that hold the truth, of runs refused, and of runs called uneven."""
    draw, shape, keys = STUDIES[name]
    rng = np.random.default_rng(0)
    everyone = draw(rng, **shape | {"rows": 400_000, "sites": None})
    covered = everyone.w * (everyone.t if keys.get("estimand") == "treated" else 1)
    truth = np.average(everyone.gain, weights=covered)
    found = [estimate(draw(rng, **shape), **keys, seed=seed) for seed in range(runs)]
    given = [one for one in found if not one.refused]
    uneven = np.mean([any(column.uneven for column in one.balance) for one in given])
    return np.mean([one.low <= truth <= one.high for one in given]), 1 - len(given) / runs, uneven


def _outcomes(rng, kind, units, change=0.0):
    if kind == "yes/no at 10%":
        return np.arange(units), 1 * (rng.random(units) < 0.1 + change)
    if kind == "skewed":
        return np.arange(units), rng.exponential(size=units) + change
    site = np.repeat(np.arange(units), 5)
    return site, (rng.normal(size=units)[site] + rng.normal(size=len(site))) / np.sqrt(2) + change


CHANGES = {"skewed": 0.25, "yes/no at 10%": 0.05, "entities of 5 rows": 0.4}


def power(kind, runs):
    """The size that `causal_question` proposes, and how often `effect` finds the change in such a trial."""
    rng, change = np.random.default_rng(0), CHANGES[kind]
    site, y = _outcomes(rng, kind, 4_000 if "entities" in kind else 20_000)
    holdout = pd.DataFrame({"y": y, "site": site, "guess": rng.random(len(y))})
    question = {"text": "Would a change raise y?", "detectable_change": change}
    spec = {"model": {"scores": "guess"}, "checks": {"causal_question": {"questions": [question]}}}
    spec["data"] = {"entity": "site"} if "entities" in kind else {}
    trial = run(spec, holdout=holdout, train=False).checks["causal_question"].result["questions"][0]["trial"]
    units, found = trial["entities_per_group"] or trial["rows_per_group"], []
    for _ in range(runs):
        (site, without), (_, with_it) = _outcomes(rng, kind, units), _outcomes(rng, kind, units, change)
        columns = {
            "t": np.repeat([0, 1], len(site)),
            "y": np.r_[without, with_it],
            "site": np.r_[site, site + units],
        }
        found.append(estimate(pd.DataFrame(columns).assign(w=1.0)).low > 0)
    return trial["rows_per_group"], np.mean(found)


if __name__ == "__main__":
    for name in sys.argv[1:] or [*CHANGES, *STUDIES]:
        runs = 2_000 if name in CHANGES or "trial" in name else 100 if "large" in name else 500
        figures = (power if name in CHANGES else coverage)(name, runs)
        print(name, runs, *(f"{figure:.3f}" for figure in figures), sep="\t", flush=True)
