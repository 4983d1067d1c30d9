"""What a bundle of ICE curves shows beyond its average. Curves are (rows, points); all weights sum to one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from audit.arrays import Floats, Ints
from audit.stats.weighted import effective_rows

ROUNDING = 1e-6  # of the largest prediction: single precision moves a curve this much
CLEAR_SHAPE = 0.25  # of the typical curve's size: a smaller one takes no side


@dataclass(frozen=True)
class Shapes:
    movement: float
    """The root mean square distance of a curve from its own mean."""
    non_parallel: float
    """The share of that squared movement which the average does not show: 0 if parallel, 1 if it is flat."""
    opposed: float
    """The share of rows whose curves run clearly against the others' main shape."""
    departures: Floats
    """How each curve's shape differs from the average's, weighted by point."""
    scores: Floats
    """How much of the main shape each curve has."""


def shapes(curves: Floats, by_row: Floats, by_point: Floats) -> Shapes:
    centred = (curves - (curves @ by_point)[:, None]) * np.sqrt(by_point)
    departures = centred - by_row @ centred
    total, apart = (float(by_row @ np.square(part).sum(axis=1)) for part in (centred, departures))
    noise = (ROUNDING * np.abs(curves - curves.mean()).max() + 1e-13 * np.abs(curves).max()) ** 2
    if total <= noise:
        return Shapes(0, 0, 0, departures, np.zeros(len(curves)))
    scores = centred @ np.linalg.eigh(centred.T @ (centred * by_row[:, None]))[1][:, -1]
    clear = CLEAR_SHAPE * np.sqrt(by_row @ scores**2)
    opposed = min(by_row[scores > clear].sum(), by_row[scores < -clear].sum())
    return Shapes(
        total**0.5, min(apart / total, 1) if apart > noise else 0, float(opposed), departures, scores
    )


def explained_shares(departures: Floats, by_row: Floats, bins: Mapping[str, Ints]) -> dict[str, float]:
    """For each binned column, the share of the curves' differences that it accounts for, beyond chance."""
    total, rows = by_row @ np.square(departures).sum(axis=1), effective_rows(by_row)
    shares = {}
    for name, codes in bins.items():
        members = (codes == np.unique(codes)[:, None]) * by_row
        between = (np.square(members @ departures).sum(axis=1) / members.sum(axis=1)).sum()
        chance = (len(members) - 1) / max(rows - 1, 1)
        shares[name] = float(np.clip((between / total - chance) / (1 - chance), 0, 1)) if chance < 1 else 0.0
    return shares


def accumulated_effects(curves: Floats, by_row: Floats, own: Floats, line: Floats) -> Floats:
    """Accumulated local effects, from 0: each step is taken only by the rows whose `own` value lies on it.

    A step that no row lies on is taken by the nearest rows.
    """
    away = np.maximum(np.maximum(line[:-1] - own[:, None], own[:, None] - line[1:]), 0)
    away[np.isnan(away)] = np.inf
    on_step = (away == away.min(axis=0)) * by_row[:, None]
    steps = (np.diff(curves, axis=1) * on_step).sum(axis=0) / on_step.sum(axis=0)
    return np.concatenate([[0], steps.cumsum()])
