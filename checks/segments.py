"""Where is the model weak?"""

from collections.abc import Iterable, Iterator

from audit.contract import (
    Check,
    Column,
    Finding,
    InputError,
    Judgement,
    Plain,
    Reference,
)
from audit.measurements.segments.records import Options, Segment, Segments
from audit.scans import LARGEST_SLICE, LEVEL
from audit.spec.model import Spec
from audit.words import join

NONE_WEAKER = "No slice was shown to be weaker than the rest"


class SegmentsCheck(Check[Options, Segments]):
    name = "segments"
    title = "Weak slices"
    question = "Where is it weak?"
    audiences = ("developer", "manager")

    @classmethod
    def columns(cls, options: Options, spec: Spec) -> Iterable[Column]:
        names = (*options.columns, *(name for conditions in options.named.values() for name in conditions))
        return [Column(name, wanted_by="checks.segments") for name in names]

    def prepare(self) -> None:
        from audit.measurements.conditions import matching

        if self.spec.data.target in self.options.columns:
            raise InputError(
                self.place("columns"), "It lists the target.", "Remove it: a slice must be known in advance."
            )
        self.named = {}
        for name, conditions in self.options.named.items():
            place = self.place("named", name)
            if not conditions:
                raise InputError(place, "It has no condition.", "Write {COLUMN: VALUE}, or remove it.")
            inside, phrases = matching(self.context, self.subject.holdout.frame, conditions, place)
            if not inside.any():
                raise InputError(place, f"In no held-out row {join(phrases)}.", "Correct the conditions.")
            self.named[name] = inside, join(phrases)

    def measure(self) -> Segments:
        from audit.measurements.partition import describing_columns
        from audit.measurements.segments.measure import find_segments

        options, time = self.options, self.spec.data.time
        columns = [*describing_columns(self.context), *options.columns, *([time] if time else [])]
        return find_segments(self.context, options, list(dict.fromkeys(columns)), self.named, self.seed)

    def judge(self, result: Segments) -> Judgement:
        words, options = self.words, self.options
        available, headline = len(self.subject.holdout.labelled), self._headline(result)
        rows = words.count(result.rows, "held-out row")
        rows = f"a random {rows} of {words.count(available)}" if options.rows < available else rows
        searched = (
            f"Slices of one or two of {words.count(result.columns, 'column')} were sought in half of {rows}"
        )
        searched += (
            f", and {words.count(result.tried)} tested on the other half, which gives their figures. "
            if result.tried
            else "; none stood out. "
        )
        limits = ["Why a slice is weak, or slices that need three columns or one that is not here."]
        if result.columns:
            small = words.percent(min(options.min_rows / result.confirming_rows, 1))
            limits[0] += (
                f" None under {small} or over {words.percent(LARGEST_SLICE)} of the {words.many} is sought, "
                "and small ones are easily missed."
            )
        plain_limit = f"Weak spots that are rare, hard to describe or cover most {words.many}"
        if any(segment.kind in ("weak", "hard") for segment in result.segments):
            plain_limit += ", or why errors are larger"
        if any(segment.kind == "hard" for segment in result.segments):
            limits.append("Whether any model could do better where errors are only larger.")
        about = self.subject.about
        chances = about.output == "probability" or (about.output, about.task) == ("score", "binary")
        promised = ", or they are twice what its chances promise" if chances else ""
        return Judgement(
            headline=headline,
            findings=list(self._findings(result)),
            reference=Reference(
                text=f"The rows outside each slice. {searched if result.columns else ''}Errors count as "
                f"larger from {words.number(options.min_ratio)} times, and as avoidable when a straight-line "
                f"correction removes {words.percent(options.min_gain)} of their square{promised}. Each must "
                f"be "
                f"beyond chance ({words.percent(LEVEL)}, by Holm's method).",
                rows=result.rows,
                loss=result.metric,
                seed=self.seed,
            ),
            limits=limits,
            plain=Plain(
                headline="No clear weak spot was found" if headline == NONE_WEAKER else headline,
                summary=self._summary(result),
                reference=f"Each kind of {words.one} against the rest, among {words.count(result.rows)} set "
                "aside for testing.",
                limits=[f"{plain_limit}."],
            ),
            not_assessed=list(self._not_assessed(result)),
        )

    def _claim(self, segment: Segment) -> str:
        where = f"for “{segment.name}”" if segment.name else f"where {segment.description}"
        opening = " does worse than it could" if segment.kind == "weak" else "'s errors are larger"
        return f"The model{opening} {where}"

    def _headline(self, result: Segments) -> str:
        kind = result.segments[0].kind if result.segments else None
        if kind in ("weak", "hard"):
            return self._claim(result.segments[0])
        if result.columns:
            return NONE_WEAKER
        return (
            "The named slices are too small to judge"
            if kind == "too_small"
            else "No named slice was shown to be weaker than the rest"
        )

    def _summary(self, result: Segments) -> str:
        if not result.segments or result.segments[0].kind not in ("weak", "hard"):
            return f"No kind of {self.words.one} that was examined had clearly larger errors than the others."
        return self._evidence(result, result.segments[0])

    def _evidence(self, result: Segments, segment: Segment) -> str:
        words, about = self.words, self.subject.about
        error, elsewhere, lean = (
            segment.error or 0,
            segment.elsewhere or 0,
            (segment.estimate or 0) - (segment.outcome or 0),
        )
        said = [f"That is {words.percent(segment.share or 0)} of the {words.many}."]
        if segment.larger and result.metric == "mae":
            here, there = (words.metric("mae", value, [error]) for value in (error, elsewhere))
            said.append(f"It is off by {here} on average there, against {there} elsewhere.")
        elif segment.larger and result.metric == "error_rate":
            who = f"Its decision on {words.outcome()}" if about.decision else "It"
            said.append(
                f"{who} is wrong for {words.percent(error)} of them, against {words.percent(elsewhere)} "
                f"elsewhere."
            )
        elif segment.larger and segment.ratio:
            said.append(f"Its errors there are {words.number(segment.ratio, 2)} times those elsewhere.")
        if segment.kind == "hard":
            if (spread := segment.spread_ratio or 0) >= self.options.min_ratio:
                if result.metric == "mae":
                    said.append(f"The outcomes there also vary {words.number(spread, 2)} times as much.")
                elif about.task == "binary":
                    said.append("The outcomes there are also more mixed.")
            said.append("They may just be harder to predict: a simple correction was not shown to help much.")
            return " ".join(said)
        if result.metric == "mae" and abs(lean) > error / 4:
            said.append(
                f"Its estimates there run {words.amount(abs(lean), digits=2)} too "
                f"{'high' if lean > 0 else 'low'}."
            )
        elif about.classes and abs(lean) > (segment.outcome or 0) / 5:
            expected, real = (words.percent(share or 0) for share in (segment.estimate, segment.outcome))
            said.append(f"It expects {words.outcome()} for {expected} of them, and the real share is {real}.")
        return " ".join([*said, "A simple correction for them alone does better."])

    def _findings(self, result: Segments) -> Iterator[Finding]:
        for kind in ("weak", "hard"):
            found = [segment for segment in result.segments if segment.kind == kind]
            if not found:
                continue
            more = f" {self.words.count(len(found) - 1, 'more group is', 'more groups are')} like this."
            these = f"these {self.words.many}"
            yield Finding(
                code=f"segment-{kind}",
                severity="review" if kind == "weak" else "note",
                prominent=kind == "hard" and self.name in self.spec.checks,
                # A waiver of one slice must not cover the others, so all their columns are named.
                features=list(dict.fromkeys(name for segment in found for name in segment.features)),
                message=f"{self._claim(found[0])}. "
                f"{self._evidence(result, found[0])}{more if found[1:] else ''}",
                action=f"Check the data for {these} and refit, or do not use the model for them."
                if kind == "weak"
                else f"Do not quote the overall accuracy for {these}.",
            )

    def _not_assessed(self, result: Segments) -> Iterator[str]:
        if result.unsearched:
            yield f"No search for weak slices was made. {result.unsearched}"
        if small := [f"“{segment.name}”" for segment in result.segments if segment.kind == "too_small"]:
            yield f"{join(small)}: too few rows inside, or outside, to judge. Hold out more rows."
