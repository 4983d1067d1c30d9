"""What page 1 lists: everything that bears on the verdict, whichever checks a reader's sections show."""

from collections.abc import Iterator
from dataclasses import dataclass

from audit.results import CheckResult, Results, WaiverUse
from audit.words import Words


@dataclass(frozen=True)
class Point:
    severity: str
    message: str
    action: str
    waived: bool = False

    @property
    def label(self) -> str:
        return "Waived" if self.waived else self.severity.capitalize()


def why_not(check: CheckResult, lay: bool = False) -> str:
    """A crash's own words may hold paths or values, so only developers get them."""
    return "The check stopped with an error." if lay and check.status == "error" else str(check.reason)


def open_points(results: Results, lay: bool = False) -> list[Point]:
    return list(_points(results, Words(results.about), lay))


def _points(results: Results, words: Words, lay: bool) -> Iterator[Point]:
    findings = results.findings
    yield from (Point(f.severity, f.message, f.action) for f in findings if f.severity == "fail")
    for finding in findings:  # early, so that a long list does not push them off the page
        if waiver := finding.waived:
            effect = "fail the audit" if waiver.severity == "fail" else "need review"
            action = (
                f"Settle it by {words.date(waiver.expires)}. Waived by {waiver.approver}: {waiver.reason}"
            )
            yield Point("review", f"{finding.message} Without its waiver, this would {effect}.", action, True)
    yield from (Point(f.severity, f.message, f.action) for f in findings if f.severity == "review")
    for check in results.gaps:
        yield Point("review", f"{check.title} was not assessed. {why_not(check, lay)}", check.remedy or "")
    for finding in findings:
        if finding.severity == "note" and finding.prominent and not finding.waived:
            yield Point("note", finding.message, finding.action)
    yield from (_idle_waiver(use, words) for use in results.waivers if use.state != "applied")
    if results.policy and results.policy.overruled:
        overruled = " ".join(results.policy.overruled)
        yield Point("note", f"The policy overruled the spec. {overruled}", "Bring the spec into line.")
    if results.loosened:
        message = f"The audit's settings are more lenient than the defaults: {' '.join(results.loosened)}"
        yield Point("note", message, "Check that you accept these settings.")


def _idle_waiver(use: WaiverUse, words: Words) -> Point:
    state, action = {
        "expired": (f"expired on {words.date(use.waiver.expires)}", "Renew or remove it."),
        "unused": ("matches no open finding", "Correct or remove it."),
        "ignored": (
            "does not count: under a policy, only the policy's waivers do",
            "Ask the reviewer to add it to the policy.",
        ),
    }[use.state]
    return Point("note", f"The waiver of “{use.waiver.finding}” by {use.waiver.approver} {state}.", action)
