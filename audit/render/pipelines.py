"""Results for a CI pipeline: JUnit XML, and a summary in Markdown."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from audit.points import open_points, why_not
from audit.results import CheckResult, Results
from audit.words import Words, printable


def junit(results: Results) -> bytes:
    """A test for each check. One that needs review is a failure too, of the type `review`."""
    suite = Element("testsuite", name=printable(results.about.title))
    properties = SubElement(suite, "properties")
    for name, value in (("verdict", results.verdict), ("fingerprint", results.provenance.fingerprint)):
        SubElement(properties, "property", name=name, value=value)
    for name, check in results.checks.items():
        case = SubElement(suite, "testcase", classname="audit", name=name)
        lines = printable(
            "\n".join(f"{f.severity}: {f.message} Next: {f.action} [{f.code}]" for f in check.findings)
        )
        if not check.ran:
            SubElement(case, "error" if check.is_gap else "skipped", message=printable(_why_not(check)))
        elif check.status != "pass":
            first = next(f.message for f in check.findings if f.severity == check.status)
            SubElement(case, "failure", type=check.status, message=printable(first)).text = lines
        else:
            SubElement(case, "system-out").text = f"{printable(check.headline or '')}\n{lines}".strip()
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {key: str(len(suite.findall(path))) for key, path in counted.items()}
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def markdown(results: Results) -> bytes:
    words, provenance = Words(results.about), results.provenance
    lines = [
        f"## {results.verdict.capitalize()}: {_text(results.about.title)}",
        "",
        f"Audit `{provenance.fingerprint[:10]}` of {words.date(provenance.date)}"
        + (f", under the policy {_text(results.policy.name)}" if results.policy else "")
        + ". The reports state what each figure is compared with, and what it does not show.",
    ]
    if points := open_points(results, lay=True):
        lines += ["", "| Status | Finding | Next |", "|---|---|---|"]
        lines += [f"| **{p.label}** | {_text(p.message)} | {_text(p.action)} |" for p in points]
    lines += ["", "| Check | Status | Conclusion |", "|---|---|---|"]
    for check in results.checks.values():
        status = ("information" if not check.deciding else check.status) if check.ran else "not assessed"
        lines.append(f"| {_text(check.title)} | {status} | {_text(check.headline or _why_not(check))} |")
    return "\n".join([*lines, ""]).encode()


def _why_not(check: CheckResult) -> str:
    return f"{why_not(check)} {check.remedy or ''}".strip()


def _text(text: str) -> str:
    """Users' words make no markup, link, mention or formula."""
    escaped = re.sub(r"[\\`*_{}\[\]<>|#$&~!]", r"\\\g<0>", " ".join(printable(text).split()))
    return re.sub(r"(@|:(?=//)|www(?=\.))", "\\1\N{WORD JOINER}", escaped)
