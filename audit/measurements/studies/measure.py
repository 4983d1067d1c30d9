"""Estimate a study's effects and test its design. Nothing here sees the audited model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

from audit.arrays import Bools, Floats, Ints
from audit.measurements.studies.records import (
    FEWEST_OBSERVED,
    LEVEL,
    MOST_THIN,
    Arm,
    Balance,
    Estimate,
    Overlap,
    StudyFacts,
)
from audit.measurements.studies.rows import StudyRows
from audit.spec.study import Study
from audit.stats import doubly_robust
from audit.stats.arms import Comparison, Difference, share_interval
from audit.stats.covariates import pooled_spread, standardized_gaps
from audit.stats.cross_fit import CrossFit
from audit.stats.holm import holm
from audit.stats.weighted import effective_rows

UNEVEN = 0.1  # standard deviations: the usual bar for a difference between groups that matters
UNEVEN_BY_CHANCE = 0.01  # after Holm's correction, so that one sound trial in 100 is doubted for it
ROWS_PER_TERM = 3  # in each arm of a trial; with fewer, the adjustment fits noise
_BINS = 20
Fields = dict[str, Any]


@dataclass
class Analysis:
    study: Study
    rows: StudyRows
    position: int
    seed: int

    @cached_property
    def known(self) -> Bools:
        return ~np.isnan(self.rows.outcome)

    @property
    def others(self) -> range:
        return range(1, len(self.rows.levels))

    @property
    def level(self) -> float:
        return 1 - (1 - LEVEL) / len(self.others)

    def units(self, chosen: Bools) -> int:
        return len(np.unique(self.rows.clusters[chosen]))

    def facts(self) -> StudyFacts:
        rows, known = self.rows, self.known
        members = [rows.arms == arm for arm in range(len(rows.levels))]
        clusters = len(np.unique(rows.clusters))
        whole = sum(map(self.units, members)) == clusters
        arms = [
            Arm(
                value=value,
                rows=int((member & known).sum()),
                missing=int((member & ~known).sum()),
                assigned=self.units(member) if whole else int(member.sum()),
            )
            for value, member in zip(rows.levels, members, strict=True)
        ]
        sizes = np.array([arm.assigned for arm in arms])
        planned = None if rows.planned is None else rows.planned * sizes.sum()
        missing_p = None
        if not known.all():
            gaps = (self._chances_of(arm, ~known[:, None], rows.weights)[0] for arm in self.others)
            missing_p = float(holm(list(gaps)).min())
        return StudyFacts(
            file=rows.table.name,
            arms=arms,
            unassigned=int(rows.table.frame[self.study.treatment].isna().sum()),
            adjust=self.study.adjust,
            after=rows.after,
            pooled=rows.adjusted.pooled,
            cluster=rows.cluster,
            clusters=self.units(known) if rows.cluster else None,
            weight=rows.weight,
            sizes_p=stats.chisquare(sizes, planned).pvalue if self.study.design == "randomized" else None,
            missing_p=missing_p,
            notes=rows.table.notes,
        )

    def estimates(self) -> Iterator[Estimate]:
        study, rows = self.study, self.rows
        for arm in self.others:
            if rows.after:
                found: Fields = {"refused": "after"}
            else:
                found = self._trial(arm) if study.design == "randomized" else self._observed(arm)
            yield Estimate(
                **study.model_dump(include={"treatment", "outcome", "design", "estimand"}),
                study=self.position,
                arm=rows.levels[arm],
                control=rows.levels[0],
                positive=rows.positive,
                level=self.level,
                **found,
            )

    def _groups(self, arm: int, among: Bools | bool = True) -> tuple[Floats, Floats]:
        """The rows' weights in this arm, and in the control arm."""
        rows = self.rows
        return rows.weights * (rows.arms == arm) * among, rows.weights * (rows.arms == 0) * among

    def _chances_of(self, arm: int, terms: Floats | Bools, weights: Floats) -> Floats:
        """For each term, the p-value of its difference between this arm and the control."""
        rows = self.rows
        pair = np.isin(rows.arms, (0, arm)) & (weights > 0)
        if min(self.units(pair & (rows.arms == each)) for each in (0, arm)) < 2:
            return np.ones(terms.shape[1])
        comparison = Comparison(rows.arms[pair] == arm, weights[pair], rows.clusters[pair])
        return np.array([comparison.of(term[pair].astype(float)).p_value for term in terms.T])

    def _balance(self, arm: int, groups: tuple[Floats, Floats], weighted: bool = False) -> list[Balance]:
        """The most uneven columns come first."""
        terms, plain = self.rows.compared, self._groups(arm, self.known)
        if not terms.columns:
            return []
        scale = pooled_spread(terms.values, *plain)
        before, now = (abs(standardized_gaps(terms.values, *pair, scale)) for pair in (plain, groups))
        chances = holm(self._chances_of(arm, terms.values, groups[0] + groups[1])) * len(self.others)
        uneven, owners = (now > UNEVEN) & (chances < UNEVEN_BY_CHANCE), np.array(terms.columns)
        found = [
            Balance(
                column=name,
                before=before[owners == name].max(),
                after=now[owners == name].max() if weighted else None,
                uneven=bool(uneven[owners == name].any()),
            )
            for name in dict.fromkeys(terms.columns)
        ]
        return sorted(found, key=lambda column: (not column.uneven, -(column.after or column.before)))

    def _figures(self, found: Difference, groups: tuple[Floats, Floats]) -> Fields:
        """`groups` weigh the rows that have an outcome."""
        outcome = self.rows.outcome[self.known]
        if self.rows.positive is not None:
            low, high = share_interval(found, self.level, outcome, groups, self.rows.clusters[self.known])
        elif found.standard_error <= 1e-12 * abs(outcome).max():
            return {"refused": "constant"}
        else:
            low, high = found.interval(self.level)
        figures = {"estimate": found.estimate, "standard_error": found.standard_error}
        return figures | {"low": low, "high": high, "control_mean": found.control_mean}

    def _trial(self, arm: int) -> Fields:
        rows, known = self.rows, self.known
        groups, terms = self._groups(arm, known), rows.adjusted.values
        for group in groups:
            if self.units(group > 0) < 2 or np.count_nonzero(group) < ROWS_PER_TERM * terms.shape[1]:
                return {"refused": "few"}
        pair = groups[0] + groups[1] > 0
        centred = terms[pair] - rows.weights @ terms / rows.weights.sum()
        comparison = Comparison(rows.arms[pair] == arm, rows.weights[pair], rows.clusters[pair], centred)
        found = self._figures(comparison.of(rows.outcome[pair]), (groups[0][known], groups[1][known]))
        if rows.positive is not None and not known.all():
            treated, control = (group / group.sum() for group in self._groups(arm))
            least, most = (np.where(known, rows.outcome, filler) for filler in (0, 1))
            found["worst_case"] = (treated @ least - control @ most, treated @ most - control @ least)
        return found | {"balance": self._balance(arm, groups)}

    @cached_property
    def _clusters(self) -> Ints:
        return np.unique(self.rows.clusters[self.known], return_inverse=True)[1]

    @cached_property
    def _fit(self) -> CrossFit:
        rows, known = self.rows, self.known
        return CrossFit(
            rows.adjusted.values[known], rows.arms[known], rows.weights[known], self._clusters, self.seed
        )

    @cached_property
    def _chances(self) -> Floats:
        return self._fit.chances()

    @cached_property
    def _if_control(self) -> Floats:
        return self._fit.outcomes(self.rows.outcome[self.known], 0)

    def _observed(self, arm: int) -> Fields:
        rows, known = self.rows, self.known
        if min(self.units(known & (rows.arms == each)) for each in (0, *self.others)) < FEWEST_OBSERVED:
            return {"refused": "few"}
        fit, outcome = self._fit, rows.outcome[known]
        by = doubly_robust.weighting(
            self._chances, fit.arms, fit.weights, arm, self.study.estimand == "treated"
        )
        weighted = np.zeros((2, len(known)))
        weighted[:, known] = by.treated, by.control
        overlap = self._overlap(arm, by)
        checks = {
            "overlap": overlap,
            "balance": self._balance(arm, (weighted[0], weighted[1]), weighted=True),
        }
        counterparts = min(overlap.effective_treated, overlap.effective_control)
        if overlap.thin_share > MOST_THIN or counterparts < FEWEST_OBSERVED / 2:
            return checks | {"refused": "overlap"}
        if_treated = fit.outcomes(outcome, arm)
        effect = doubly_robust.difference(outcome, if_treated, self._if_control, by, self._clusters)
        found = self._figures(effect, (by.treated, by.control))
        if "estimate" in found:
            residuals = outcome - np.where(fit.arms == arm, if_treated, self._if_control)
            scale = doubly_robust.bias_scale(residuals, fit.weights, by)
            nearest = float(np.clip(0, found["low"], found["high"]))
            found["robustness"] = doubly_robust.robustness(effect.estimate, scale)
            found["robustness_of_interval"] = doubly_robust.robustness(nearest, scale)
        return checks | found

    def _overlap(self, arm: int, by: doubly_robust.Weighting) -> Overlap:
        chances = self._chances
        chance = chances[:, arm] / np.maximum(chances[:, arm] + chances[:, 0], 1e-300)
        edges = np.linspace(0, min(1.05 * chance.max(), 1), _BINS + 1)
        treated, control = (
            np.histogram(chance, edges, weights=group[self.known] / group.sum())[0].tolist()
            for group in self._groups(arm, self.known)
        )
        return Overlap(
            edges=edges.tolist(),
            treated=treated,
            control=control,
            thin_rows=int(by.thin.sum()),
            thin_share=by.thin_share,
            effective_treated=effective_rows(by.treated, self._clusters),
            effective_control=effective_rows(by.control, self._clusters),
        )
