"""The question that a Shapley rule answers, and the form of its answer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.base import Model, Scale
from audit.models.probes import Probe


@dataclass(frozen=True)
class Game:
    model: Model
    table: pd.DataFrame  # the cases, then the background
    cases: Ints  # positions in the table
    background: Ints
    weights: Floats  # the background's; they sum to one
    players: Ints  # the player that each column belongs to
    scale: Scale
    target: int  # which of the model's outputs
    budget: int | None
    leading: int | None
    random: Callable[[int], np.random.Generator]  # a case's own stream

    @property
    def size(self) -> int:
        """How many players there are."""
        return int(self.players.max()) + 1


@dataclass(frozen=True)
class Estimate:
    probe: Probe  # bound to the game's table, scale and target
    values: Floats  # (cases, players)
    errors: Floats
    model_rows: Ints
    exact: bool
