"""Partial dependence and ICE curves: predictions as one feature moves and the rest stay."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from audit.arrays import Floats, Ints
from audit.columns import Level
from audit.errors import InputError
from audit.explain.arguments import Table, at_least, model_and_rows, output_for, positions, shares
from audit.explain.grids import default_grid, given_grid
from audit.models.base import Scale
from audit.models.probes import Path, probe, stack

PIECE_CELLS = 1 << 18
SHORT = (
    4  # grids this many times shorter than the longest, such as flags', are traced apart, to spare padding
)


@dataclass(frozen=True)
class Dependence:
    grid: NDArray[Any]  # (points,); a gap, if the column has any, comes last
    average: Floats  # (points,)
    individual: Floats  # (rows, points)
    path: Path


@overload
def partial_dependence(
    model: object,
    X: Table,
    feature: str,
    grid: ArrayLike | None = None,
    *,
    target: Level | None = None,
    scale: Scale = "prediction",
    weights: ArrayLike | None = None,
    points: int = 30,
) -> Dependence: ...
@overload
def partial_dependence(
    model: object,
    X: Table,
    feature: list[str],
    grid: Mapping[str, ArrayLike] | None = None,
    *,
    target: Level | None = None,
    scale: Scale = "prediction",
    weights: ArrayLike | None = None,
    points: int = 30,
) -> dict[str, Dependence]: ...
def partial_dependence(
    model: object,
    X: Table,
    feature: str | list[str],
    grid: Any = None,
    *,
    target: Level | None = None,
    scale: Scale = "prediction",
    weights: ArrayLike | None = None,
    points: int = 30,
) -> Dependence | dict[str, Dependence]:
    """Each row's prediction with the feature set to each value of a grid, and their weighted average.

    A list of features gives a dict by feature, and takes a dict of grids. The default grid holds at
    most `points` of the column's own values, and then the gap if it has any. `target` is the class
    to follow, by default the last.
    """
    fitted, frame = model_and_rows(model, X)
    at_least(points, 2, "points")
    single = isinstance(feature, str)
    columns = positions(fitted, feature, "feature")
    names = list(frame.columns[columns])
    given = {} if grid is None else {names[0]: grid} if single and not isinstance(grid, Mapping) else grid
    if not isinstance(given, Mapping) or not set(given) <= set(names):
        raise InputError("grid", "It does not match the features.", "Give a dict of grids by feature.")
    share = shares(weights, len(frame))
    grids = {
        name: given_grid(frame[name], given[name]) if name in given else default_grid(frame[name], points)
        for name in names
    }

    # Donor r holds point r of every grid; a shorter grid repeats its last point, which is then not used.
    counts = np.array([len(values) for values in grids.values()])
    turns = np.arange(counts.max())
    sources = {name: grids.get(str(name), column) for name, column in frame.items()}
    donors = pd.DataFrame(
        {
            name: pd.Series(values.array.take(turns.clip(max=len(values) - 1)), dtype=values.dtype)
            for name, values in sources.items()
        }
    )
    output = output_for(fitted, target, scale)
    bound = probe(fitted, stack(frame, donors), work=len(frame) * counts.sum(), scale=scale, target=output)
    curves = [np.empty((count, len(frame))) for count in counts]

    def trace(chosen: Ints, span: slice) -> None:
        rows, longest = np.arange(span.start, span.stop), counts[chosen].max()
        picks = np.broadcast_to(len(frame) + turns[:longest, None], (longest, len(rows)))
        answers = bound.replace(rows, picks, [[columns[index]] for index in chosen], counts[chosen])
        for index, answer in zip(chosen, answers, strict=True):
            curves[index][:, span] = answer[: counts[index], :, 0]

    short = counts * SHORT <= len(turns)
    for chosen in filter(len, map(np.flatnonzero, (short, ~short))):
        bound.map(
            partial(trace, chosen), bound.pieces(len(frame), len(chosen) * counts[chosen].max(), PIECE_CELLS)
        )
    results = {
        name: Dependence(grids[name].to_numpy(), np.einsum("pr,r->p", curve, share), curve.T, bound.path)
        for name, curve in zip(names, curves, strict=True)
    }
    return results[names[0]] if single else results
