"""Straight-line links between columns and the target."""

import numpy as np

from audit.arrays import Floats
from audit.stats.skill import Outcome, correlations, ranking_skill
from audit.stats.weighted import effective_rows

MOST_TERMS = 4  # a longer sum is an ordinary linear model, unless it is exact
IDENTITY = 0.9999  # an R² that leaves room for rounding alone


def _best_pair(links: Floats) -> list[int] | None:
    """Every pair is tried, since neither end of a difference need be related to the target alone."""
    between, own = links[:-1, :-1], links[-1, :-1]
    room = 1 - between**2
    pairs = own[:, None] ** 2 + own**2 - 2 * np.outer(own, own) * between
    pairs = np.divide(pairs, room, out=np.zeros_like(room), where=room > 1e-10)
    return [int(i) for i in np.unravel_index(pairs.argmax(), pairs.shape)] if pairs.any() else None


def _slopes(links: Floats, columns: list[int]) -> Floats:
    return np.asarray(np.linalg.lstsq(links[np.ix_(columns, columns)], links[-1, columns])[0])


def shortest_sum(
    table: Floats, target: Floats, weights: Floats, bar: float
) -> tuple[list[int], float] | None:
    """Columns whose weighted sum is the target; or else two to four that reach an R² of `bar`."""
    links, every = correlations(table, target, weights), list(range(table.shape[1]))

    def explained(columns: list[int]) -> float:
        return min(float(_slopes(links, columns) @ links[-1, columns]), 1)

    chosen = _best_pair(links)
    if chosen is None:
        return None
    # With too few rows for its columns, any sum is exact.
    if effective_rows(weights) > 3 * len(every) and explained(every) >= IDENTITY:
        bar, most = max(bar, IDENTITY), len(every)
    else:
        most = min(MOST_TERMS, len(every))
    while explained(chosen) < bar:
        if len(chosen) == most:
            return None
        # The column that adds most: its link to what is left, over its own part that is new.
        through = np.linalg.lstsq(links[np.ix_(chosen, chosen)], links[chosen])[0]
        left, new = links[-1] - links[-1, chosen] @ through, 1 - (links[chosen] * through).sum(axis=0)
        gains = np.divide(left**2, new, out=np.zeros_like(new), where=new > 1e-10)[:-1]
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
    for column in list(chosen):  # an early choice may have stood in for later ones
        if len(chosen) > 2 and explained(rest := [i for i in chosen if i != column]) >= bar:
            chosen = rest
    return sorted(chosen), explained(chosen)


def dividing_pair(table: Floats, outcome: Outcome) -> tuple[list[int], float] | None:
    """The two columns whose weighted sum best divides two classes, such as a date and its deadline."""
    links = correlations(table, outcome.values, outcome.weights)
    if (pair := _best_pair(links)) is None:
        return None
    centred = table[:, pair] - np.average(table[:, pair], axis=0, weights=outcome.weights)
    spreads = np.sqrt(np.average(centred**2, axis=0, weights=outcome.weights))
    scores = centred @ (_slopes(links, pair) / np.where(spreads > 0, spreads, 1))
    skill = ranking_skill(scores, outcome.weights * outcome.columns[:, 1], outcome.weights)
    return sorted(pair), min(max(skill or 0, 0), 1)


def links_around(column: Floats, others: Floats, target: Floats, weights: Floats) -> tuple[float, float]:
    """How much of a column the others explain: plainly, and once the target is known. Both are adjusted R².

    The second is raised by two standard errors of an R² of 0, so that few rows cannot make it small.
    """
    links, rows = correlations(np.column_stack([target, others]), column, weights), effective_rows(weights)
    count = others.shape[1]
    if rows <= 2 * count + 2:
        return 0.0, 1.0

    def left(columns: list[int]) -> float:
        return (
            float(1 - _slopes(links, columns) @ links[-1, columns]) * (rows - 1) / (rows - 1 - len(columns))
        )

    given_target = 1 - left(list(range(count + 1))) / max(left([0]), 1e-12)
    return 1 - left(list(range(1, count + 1))), max(given_target, 0) + 2 * np.sqrt(2 * count) / rows
