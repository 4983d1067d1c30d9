"""ICE curves of every column."""

from functools import partial

import numpy as np
from sklearn import inspection

from audit.explain import partial_dependence
from audit.parallel import jobs, thread_map
from benchmarks import subjects
from benchmarks.harness import Peer, Result, Size, agrees_with, race

POINTS = 30


def boosted(size: Size) -> Result:
    model, frame, _ = subjects.boosted(size)
    rows = frame[: size.of(2000)]
    # Every column gets all its points, even a flag, for which the default grid would hold two.
    grids = {name: np.linspace(*np.quantile(column, [0.01, 0.99]), POINTS) for name, column in rows.items()}
    ours = partial(partial_dependence, model, rows, list(rows), grids)
    curves, table = list(ours().values()), rows.to_numpy()

    def scikit_curve(column: int) -> np.ndarray:
        grid = {column: curves[column].grid}
        return inspection.partial_dependence(
            model, table, [column], custom_values=grid, kind="both"
        ).individual[0]

    def scikit(across_columns: bool) -> np.ndarray:
        subjects.with_threads(model, 1 if across_columns else jobs())
        found = list((thread_map if across_columns else map)(scikit_curve, range(len(curves))))
        subjects.with_threads(model, jobs())
        return np.hstack(found)

    check = agrees_with(np.hstack([curve.individual for curve in curves]), 1e-5)
    peers = {
        "scikit-learn on the model's threads": Peer(partial(scikit, False), check),
        "scikit-learn on threads": Peer(partial(scikit, True), check),
    }
    return race(
        f"ICE curves: boosted trees, {len(curves)} columns, {POINTS} points, {len(rows):,} rows",
        20,
        ours,
        peers,
    )


ROWS = {"curves": boosted}
