"""Which different inputs would change the estimate?"""

from collections import Counter
from typing import TYPE_CHECKING

from audit.contract import Check, InputError, Judgement, NotAssessed, Plain, Record, Reference
from audit.measurements.reason_records import Explanations
from audit.measurements.what_if_records import Options, WhatIf
from audit.words import plural

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Options", "WhatIfCheck", "WhatIfs"]


class WhatIfs(Record):
    cases: list[WhatIf]
    left_out: list[str]
    """Changeable inputs that were not tried: protected ones, and those with no usual value."""
    rows: int
    table: str


class WhatIfCheck(Check[Options, WhatIfs]):
    name = "what_if"
    title = "Changes that would alter an estimate"
    question = "Which different inputs would change the estimate?"
    audiences = ("customer",)
    needs = ("local_shap",)
    explains = True

    def prepare(self) -> None:
        options = self.options
        if self.spec.model.decision and (options.change or options.direction != "either"):
            cause = "With model.decision, the goal is always the other decision."
            raise InputError(
                self.place("change" if options.change else "direction"), cause, "Remove this key."
            )
        if options.change and options.change > 1 and self.subject.about.output in ("probability", "label"):
            cause = f"It is {options.change:g}, and a probability cannot move by more than 1."
            raise InputError(self.place("change"), cause, "Give a share, such as 0.05 for 5 points.")

    def measure(self) -> WhatIfs:
        from audit.measurements.what_ifs import changeable, pool, what_ifs

        tried = changeable(self.context)
        if (explained := self.context.result("local_shap", Explanations)) is None:
            raise NotAssessed("No case was explained.", "Put right what keeps local_shap from running.")
        entries = what_ifs(self.context, self._inputs(explained), self.options)
        return WhatIfs(
            cases=[
                entry.model_copy(update={"id": case.id})
                for entry, case in zip(entries, explained.cases, strict=True)
            ],
            left_out=[
                n for n in self.subject.features if self.words.feature(n).changeable and n not in tried
            ],
            rows=len(pool(self.context)),
            table="train" if self.subject.train else "holdout",
        )

    def _inputs(self, explained: Explanations) -> "pd.DataFrame":
        """The explained cases, in the types of the held-out table."""
        import pandas as pd

        from audit.explain.grids import given_grid
        from audit.models.probes import stack

        like = self.subject.inputs(self.subject.holdout).head(1)
        cells = pd.DataFrame([case.values for case in explained.cases]).fillna(float("nan"))
        typed = pd.DataFrame({name: given_grid(like[name], cells[name]) for name in like})
        return stack(like, typed).iloc[1:]

    def judge(self, result: WhatIfs) -> Judgement:
        words, first = self.words, result.cases[0]
        found = [case.alternatives[0] for case in result.cases if case.alternatives]
        goal, total = self._goal(first), words.cases(len(result.cases))
        headline = f"A plausible change would {goal} for {words.count(len(found))} of the {total} explained"
        if not found:
            headline = f"No plausible change was found that would {goal} for the {total} explained"
        used = Counter(change.feature for alternative in found for change in alternative.changes)
        summary = f"We tried other values of {words.names(first.searched)}."
        if len(first.searched) > 1 and used:
            summary += f" The smallest changes are to {words.names((n for n, _ in used.most_common()), 3)}."
        most = min(self.options.columns, len(first.searched))
        source = words.count(result.rows, "training row" if result.table == "train" else "held-out row")
        text = (
            f"Each case as it is. {words.names(first.searched)} {plural(first.searched, 'was', 'were')} set "
            f"to values that are usual among {source}{f', up to {most} at once' if most > 1 else ''}. "
            "Smallest means the fewest columns, then the fewest standard deviations. The model itself "
            "confirmed each change, and one that made a mix of values unlike any real row was refused."
        )
        limits = [
            "What anyone should do, or what would really happen: these are neither advice nor a promise.",
            "That no smaller change exists, or none at all: only a grid of usual values was tried.",
            "That a change is possible: it is only compared with real rows, and all other inputs stay put.",
        ]
        if result.left_out:
            limits.append(f"Changes to {words.names(result.left_out)}: protected, or with no usual value.")
        return Judgement(
            headline=headline,
            reference=Reference(text=text, rows=result.rows, table=result.table, seed=self.seed),
            limits=limits,
            plain=Plain(
                headline=headline,
                summary=summary,
                reference=f"Each {words.one} as it is, with changeable details set to usual values.",
                limits=limits,
            ),
        )

    def _goal(self, entry: WhatIf) -> str:
        words, output = self.words, self.subject.about.output
        if entry.change is None or output == "label":
            return "alter the result"
        size = words.amount(entry.change) if output == "value" else words.number(entry.change)
        if output == "probability":
            size = f"{words.number(100 * entry.change)} {plural(100 * entry.change, 'point', 'points')}"
        verb = {"up": "raise", "down": "lower", "either": "move"}[entry.direction]
        return f"{verb} the estimate by {size} or more"
