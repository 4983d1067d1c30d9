"""Apply waivers to findings. A waived finding becomes a note that stays on page 1."""

import datetime
from collections.abc import Sequence

from audit.results import CheckResult, Finding, Waived, WaiverUse, worst
from audit.spec.governance import Waiver


def apply_waivers(
    checks: dict[str, CheckResult], waivers: Sequence[Waiver], ignored: Sequence[Waiver], date: datetime.date
) -> tuple[dict[str, CheckResult], list[WaiverUse]]:
    """`ignored` are the spec's own waivers under a policy, which are reported and never applied."""
    current, used = [waiver for waiver in waivers if waiver.expires >= date], []

    def waive(finding: Finding) -> Finding:
        waiver = next((waiver for waiver in current if _covers(waiver, finding)), None)
        if waiver is None or finding.severity == "note":
            return finding
        used.append(waiver)
        waived = Waived(
            severity=finding.severity, **waiver.model_dump(include={"reason", "approver", "expires"})
        )
        return finding.model_copy(update={"severity": "note", "prominent": True, "waived": waived})

    judged = dict(checks)
    for name, check in checks.items():
        if check.ran:
            findings = [waive(finding) for finding in check.findings]
            judged[name] = check.model_copy(
                update={"findings": findings, "status": worst(f.severity for f in findings)}
            )
    uses = [
        WaiverUse(waiver=w, state="applied" if w in used else "unused" if w in current else "expired")
        for w in waivers
    ]
    return judged, uses + [
        WaiverUse(waiver=waiver, state="ignored") for waiver in ignored if waiver not in waivers
    ]


def _covers(waiver: Waiver, finding: Finding) -> bool:
    columns_match = not waiver.features or (
        bool(finding.features) and set(finding.features) <= set(waiver.features)
    )
    return (
        waiver.finding == finding.code and columns_match and waiver.requirement in (None, finding.requirement)
    )
