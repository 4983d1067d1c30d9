"""Is today's data like the audited data?"""

from typing import TYPE_CHECKING

from audit.checks.permutation import Reliance
from audit.contract import Check, Judgement, NotAssessed
from audit.measurements.drift.records import Change, ColumnShift, Drift, Options
from audit.measurements.performance_records import Performance
from audit.scans import FEWEST_JUDGED
from audit.spec.model import Spec

if TYPE_CHECKING:
    from audit.arrays import Floats
    from audit.measurements.drift.measure import Tables


class DriftCheck(Check[Options, Drift]):
    name = "drift"
    title = "Drift"
    question = "Is today's data like the audited data?"
    audiences = ("developer", "manager")
    enabled_by = "Name a table of recent rows under data.current."
    needs = ("performance", "permutation")

    @classmethod
    def configured_by(cls, spec: Spec) -> bool:
        return spec.data.current is not None

    def prepare(self) -> None:
        from audit.measurements.drift.current import current_scores

        if "current" not in self.subject.tables:
            raise NotAssessed("There is no table of current rows.", str(self.enabled_by))
        self.scores = None if self.subject.model else current_scores(self.context)

    def measure(self) -> Drift:
        from audit.measurements.drift.current import outcome_shift, prediction_shift
        from audit.measurements.drift.measure import COLUMNS_LEVEL, detectable, shifts, tables_of
        from audit.measurements.partition import describing_columns

        subject, options = self.subject, self.options
        tables = tables_of(self.context, options.rows, self.seed)
        before, after = tables.before, tables.after
        if min(len(before), len(after)) < FEWEST_JUDGED:
            raise NotAssessed(
                "A table has too few rows to compare.", f"Give each at least {FEWEST_JUDGED} rows."
            )
        names = [name for name in describing_columns(self.context) if name in after.frame]
        if subject.model:
            predictions: Floats | None = subject.model.predict(after.frame)
        else:
            predictions = None if self.scores is None else self.scores[after.positions]
        if not names and predictions is None:
            raise NotAssessed(
                "The current table has neither scores nor inputs.", "Add the column of scores to it."
            )
        reliance = self._reliance()
        columns = [
            ColumnShift(
                **shift, input=shift["name"] in subject.features, reliance=reliance.get(shift["name"])
            )
            for shift in shifts(
                self.context,
                tables,
                before.frame[names],
                after.frame[names],
                options.min_distance,
                COLUMNS_LEVEL,
            )
        ]
        columns.sort(key=lambda c: (not c.drifted, not c.input, -c.distance * (c.reliance or 0), -c.distance))
        return Drift(
            rows=len(before),
            current_rows=len(after),
            independent_rows=min(tables.sizes),
            detectable=detectable(tables, len(names)),
            weighted=after.weights is not None,
            columns=columns,
            weighted_distance=sum(c.distance * (c.reliance or 0) for c in columns) if reliance else None,
            drifted_reliance=sum(c.reliance or 0 for c in columns if c.drifted) if reliance else None,
            prediction=None
            if predictions is None
            else prediction_shift(self.context, tables, predictions, options),
            outcome=outcome_shift(self.context, tables.labelled, options),
            labelled_rows=len(after.labelled),
            performance=[] if predictions is None else self._performance(tables, predictions),
        )

    def _reliance(self) -> dict[str, float]:
        """Shares that add up to 1, a group's divided among its members. Empty if nothing is relied on."""
        found = self.context.result("permutation", Reliance)
        if found is None or not any(unit.relied_on for unit in found.units):
            return {}
        own = {column.name: column.share + 1e-12 for column in found.columns}
        shares: dict[str, float] = {}
        for unit in found.units:
            total = sum(own[name] for name in unit.features)
            shares |= {name: unit.share * own[name] / total for name in unit.features}
        return shares

    def _performance(self, tables: "Tables", predictions: "Floats") -> list[Change]:
        import numpy as np

        from audit.measurements.drift.measure import performance_changes
        from audit.stats.bootstrap import Estimate

        audited = self.context.result("performance", Performance)
        alike = audited and (tables.after.weights is None) == (self.subject.holdout.weights is None)
        known = (
            {m.name: Estimate(m.value, m.low, m.high) for m in audited.metrics} if audited and alike else {}
        )
        predictions = predictions[~np.isnan(tables.after.target)]
        return performance_changes(self.context, tables.labelled, predictions, self.options.min_loss, known)

    def judge(self, result: Drift) -> Judgement:
        from audit.measurements.drift.words import Wording

        return Wording(self.words, result, self.options).judgement(self.seed)
