"""Permutation importance, 10 repeats."""

from functools import partial
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn import inspection
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from audit.explain import permutation_importance
from audit.parallel import jobs
from benchmarks import subjects
from benchmarks.harness import Peer, Result, Size, agrees_with, race

REPEATS = 10


def scikit_orders(rows: int, repeats: int, seed: int = 0) -> np.ndarray:
    """The orders that scikit-learn draws. It shuffles a shuffled index, and the shuffled column by that."""
    random = np.random.RandomState(np.random.RandomState(seed).randint(np.iinfo(np.int32).max + 1))
    index, orders = np.arange(rows), [np.arange(rows)]
    for _ in range(repeats):
        random.shuffle(index)
        orders.append(orders[-1][index])
    return np.array(orders[1:])


def _scikit(subject: subjects.Subject, backends: tuple[str, ...], repeats: int = REPEATS) -> dict[str, Peer]:
    model, frame, y = subject
    table = frame if hasattr(model, "feature_names_in_") else frame.to_numpy()
    scoring = "neg_log_loss" if hasattr(model, "classes_") else "neg_mean_squared_error"
    ours = permutation_importance(model, frame, y, orders=scikit_orders(len(frame), repeats))

    def run(backend: str) -> Any:
        inside, across = (jobs(), 1) if backend == "the model's threads" else (1, jobs())
        subjects.with_threads(model, inside)
        with parallel_config(backend="loky" if backend == "processes" else "threading"):
            found = inspection.permutation_importance(
                model, table, y, scoring=scoring, n_repeats=repeats, n_jobs=across, random_state=0
            )
        subjects.with_threads(model, jobs())
        return found.importances_mean

    part = "" if repeats == REPEATS else f", timed on {repeats} of the {REPEATS} repeats"
    return {
        f"scikit-learn on {backend}{part}": Peer(
            partial(run, backend), agrees_with(ours.mean, 1e-4), repeats / REPEATS
        )
        for backend in backends
    }


def _dalex(subject: subjects.Subject) -> Peer:
    import dalex

    model, frame, y = subject

    def run() -> Any:
        explainer = dalex.Explainer(
            model,
            frame,
            y,
            lambda model, rows: model.predict(rows.to_numpy()),
            precalculate=False,
            verbose=False,
        )
        parts = explainer.model_parts("mse", type="difference", N=None, B=REPEATS, random_state=0)
        return parts.result.set_index("variable").dropout_loss[frame.columns]

    # It draws orders of its own, so the two agree only to within the noise of the repeats.
    return Peer(run, agrees_with(permutation_importance(*subject).mean, 10 / len(frame) ** 0.5))


def _race(name: str, target: float, subject: subjects.Subject, peers: dict[str, Peer]) -> Result:
    rows, columns = subject[1].shape
    job = f"Permutation, {REPEATS} repeats: {name}, {columns} columns, {rows:,} rows"
    return race(job, target, lambda: permutation_importance(*subject, repeats=REPEATS), peers)


def boosted(size: Size) -> Result:
    subject = subjects.boosted(size)
    peers = _scikit(subject, ("the model's threads", "threads")) | {"dalex": _dalex(subject)}
    return _race("boosted trees", 10, subject, peers)


def forest(size: Size) -> Result:
    subject = subjects.forest(size)
    return _race("full-depth forest", 4, subject, _scikit(subject, ("the model's threads", "threads"), 2))


def pipeline(name: str, target: float, last: Any, size: Size) -> Result:
    subject = subjects.one_hot_pipeline(size, last)
    return _race(
        f"one-hot pipeline, {name}", target, subject, _scikit(subject, ("the model's threads", "processes"))
    )


ROWS = {
    "permutation-boosted": boosted,
    "permutation-forest": forest,
    "permutation-logistic": partial(pipeline, "logistic", 20, LogisticRegression()),
    "permutation-net": partial(pipeline, "neural net", 2.5, MLPClassifier(max_iter=10, random_state=0)),
}
