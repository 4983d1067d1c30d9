"""A check in a package of its own: are the model's inputs often missing?"""

from typing import Annotated

from pydantic import Field

from audit.contract import Check, Exhibit, Finding, Judgement, Keys, Looser, Record, Reference


class Options(Keys):
    most: Annotated[float, Field(ge=0, le=1), Looser("higher")] = 0.2
    """The largest share of rows in which an input may be missing."""


class Gaps(Record):
    shares: dict[str, float]


class GapsCheck(Check[Options, Gaps]):
    name = "gaps"
    title = "Missing values"
    question = "Are its inputs often missing?"
    audiences = ("developer",)

    def measure(self) -> Gaps:
        rows = self.subject.holdout
        weights = rows.weights_or_ones
        shares = self.subject.inputs(rows).isna().T @ weights / weights.sum()
        return Gaps(shares={str(name): share for name, share in shares.items()})

    def judge(self, result: Gaps) -> Judgement:
        words, rows = self.words, len(self.subject.holdout)
        bar = words.percent(self.options.most)
        often = [name for name, share in result.shares.items() if share > self.options.most]
        headline = f"Missing in over {bar} of rows: {words.names(often) or 'no input'}"
        finding = Finding(
            code="many-gaps",
            severity="review",
            features=often,
            message=f"{headline}.",
            action="Find out why the values are missing.",
        )
        shown = [[words.label(name), words.percent(share)] for name, share in result.shares.items() if share]
        return Judgement(
            headline=headline,
            findings=[finding] if often else [],
            reference=Reference(text=f"A bar of {bar}, on {words.count(rows, 'held-out row')}.", rows=rows),
            limits=["Why a value is missing, or whether the model copes with that."],
            exhibits=[Exhibit(caption="Inputs with gaps.", header=["Input", "Missing"], rows=shown)],
        )
