"""The smallest plausible changes that would alter a case's decision, or move its estimate materially."""

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.context import Context, once
from audit.errors import NotAssessed
from audit.explain.changes import KEEP, SCANNED, Search, distinct_rows
from audit.measurements.backgrounds import FEWEST_ROWS
from audit.measurements.conditions import plain_value
from audit.measurements.realism import realism
from audit.measurements.what_if_records import Alternative, Change, Options, WhatIf
from audit.models.probes import mixed, probe, spans, stack
from audit.stats.offers import Offers, offers
from audit.subject import Rows

ALTERNATIVES = 3
MATERIAL = 0.25  # standard deviations of the estimates: less is lost among ordinary differences between cases
POOL_ROWS = 20_000
BATCH_CELLS = 2_000_000
JOINT_MOVES = 800  # about so many pairs are tried for a case


@once
def pool(context: Context) -> Rows:
    """The real rows whose usual values are offered."""
    subject = context.subject
    return (subject.train or subject.holdout).weighty.sample(POOL_ROWS, context.seed("what_if"))


@once
def changeable(context: Context) -> dict[str, Offers]:
    """The inputs that may be changed, with the values to try. Raises `NotAssessed` if there are none."""
    words, rows = context.words, pool(context)
    context.subject.require_model()
    features = {name: words.feature(name) for name in context.subject.features}
    names = [name for name, feature in features.items() if feature.changeable and not feature.protected]
    if not names:
        remedy = "Under features, set changeable: true for those that are, unless they are protected."
        raise NotAssessed("No input of the model is marked as changeable.", remedy)
    owners = rows.units
    found = {
        name: offers(rows.frame[name], rows.weights_or_ones, owners, FEWEST_ROWS, bool(features[name].values))
        for name in names
    }
    if usable := {name: offer for name, offer in found.items() if len(offer.values)}:
        return usable
    raise NotAssessed(
        f"Too few rows show which values of {words.names(names)} are usual.",
        f"Give more rows: {FEWEST_ROWS} rows or entities must share a value, or lie on each side of one.",
    )


@once
def material_change(context: Context) -> float:
    subject = context.subject
    if subject.about.output == "label":
        return 1.0
    estimates = subject.predictions[:, subject.positive]
    spread = np.sqrt(np.cov(estimates, aweights=subject.holdout.weights, ddof=0))
    return float(f"{MATERIAL * spread:.1g}") or 1.0


def what_ifs(context: Context, frame: pd.DataFrame, options: Options) -> list[WhatIf]:
    """An entry for each row of a frame that holds the model's inputs, the same alone or in any batch."""
    columns, inputs = changeable(context), frame[context.subject.features].reset_index(drop=True)
    moves = max(JOINT_MOVES, SCANNED * len(columns))
    batches = spans(len(inputs), moves * (len(columns) + 1), BATCH_CELLS)
    return [entry for span in batches for entry in _Batch(context, inputs.iloc[span], options).entries()]


class _Batch:
    def __init__(self, context: Context, cases: pd.DataFrame, options: Options) -> None:
        self.cases, self.options, self.offers = cases, options, changeable(context)
        self.model, self.output = context.subject.require_model(), context.subject.positive
        self.decision, self.realism = context.spec.model.decision, realism(context)
        self.change = options.change or material_change(context)
        self.places = [context.subject.features.index(name) for name in self.offers]
        self.own = self.model.predict(cases)[:, self.output]

    def entries(self) -> list[WhatIf]:
        search = Search(
            [offer.costs(self.cases[name]) for name, offer in self.offers.items()],
            [offer.line is not None for offer in self.offers.values()],
            self._trial,
        )
        found = search.run(self.options.columns)
        alternatives = self._confirmed(found.cases, found.moves) if len(found.cases) else {}
        decision = self.decision
        return [
            WhatIf(
                prediction=own,
                adverse=decision and (own >= decision.threshold) == (decision.adverse == "above"),
                change=None if decision else self.change,
                direction="either" if decision else self.options.direction,
                searched=list(self.offers),
                alternatives=alternatives.get(case, [])[:ALTERNATIVES],
            )
            for case, own in enumerate(self.own.tolist())
        ]

    def _confirmed(self, cases: Ints, moves: Ints) -> dict[int, list[Alternative]]:
        """By case, the moves that still reach the goal when the model itself is given the changed rows."""
        table, donors, taken = self._laid_out(moves)
        changed = mixed(table, cases, donors, taken)
        predictions = self.model.predict(changed)[:, self.output]
        was = {name: [plain_value(cell) for cell in self.cases[name].array] for name in self.offers}
        now = {name: [plain_value(cell) for cell in o.values.array] for name, o in self.offers.items()}
        confirmed: dict[int, list[Alternative]] = {}
        for at in np.flatnonzero(self._reached(cases, predictions)[1]):
            changes = [
                Change(feature=name, was=was[name][cases[at]], value=now[name][offer])
                for name, offer in zip(self.offers, moves[at], strict=True)
                if offer != KEEP
            ]
            alternative = Alternative(changes=changes, prediction=predictions[at])
            confirmed.setdefault(int(cases[at]), []).append(alternative)
        return confirmed

    def _laid_out(self, moves: Ints) -> tuple[pd.DataFrame, Ints, Bools]:
        """The cases and then a donor for each distinct move; each move's donor; and the columns it takes."""
        firsts, kinds = distinct_rows(moves)
        donors = self.cases.iloc[np.zeros_like(firsts)].reset_index(drop=True)
        for (name, offer), chosen in zip(self.offers.items(), moves[firsts].T, strict=True):
            donors[name] = offer.values.iloc[chosen].reset_index(drop=True)
        taken = np.zeros((len(moves), self.cases.shape[1]), dtype=bool)
        taken[:, self.places] = moves != KEEP
        return stack(self.cases, donors), len(self.cases) + kinds, taken

    def _trial(self, cases: Ints, moves: Ints) -> tuple[Floats, Bools]:
        table, donors, taken = self._laid_out(moves)
        bound = probe(self.model, table, work=len(cases), target=self.output)
        progress, enough = self._reached(cases, bound.mix(cases, donors, taken)[:, 0])
        encoded, reached = self.realism.encode(table), np.flatnonzero(enough)
        for span in spans(len(reached), table.shape[1]):
            firsts, kinds = distinct_rows(np.sign(moves[reached[span]] - KEEP))
            for kind, columns in enumerate(taken[reached[span][firsts]]):
                at = reached[span][kinds == kind]
                rows = encoded.take(cases[at]).mixed(encoded.take(donors[at]), columns[:, None])
                enough[at] = ~self.realism.unlike_encoded(rows, np.flatnonzero(columns).tolist())
        return progress, enough

    def _reached(self, cases: Ints, predictions: Floats) -> tuple[Floats, Bools]:
        """How far each prediction moved towards its case's goal, and whether it got there."""
        own = self.own[cases]
        moved = predictions - own
        if self.decision:
            above = own >= self.decision.threshold
            return np.where(above, -moved, moved), (predictions >= self.decision.threshold) != above
        progress = {"up": moved, "down": -moved, "either": np.abs(moved)}[self.options.direction]
        return progress, progress >= self.change * (1 - 1e-9)
