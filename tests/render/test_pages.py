"""What holds on every page of every report. One file, so that the audits are written once."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pypdf
import pytest
from playwright.sync_api import sync_playwright

import audit
from audit.output import listed_files
from audit.render import PdfUnavailable
from tests.helpers import run
from tests.render.samples import HOSTILE

AXE = Path(sys.prefix) / "axe" / "node_modules" / "axe-core" / "axe.min.js"
MARGIN = 18 / 25.4 * 72  # points


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(pdf).pages).split())


@pytest.fixture(scope="module")
def words_on(needs):
    """For each page: its width, its height, and each word's box, as poppler finds them."""
    needs(shutil.which("pdftotext"), "Install poppler-utils.")

    def pages(pdf):
        root = ElementTree.fromstring(subprocess.check_output(["pdftotext", "-bbox", pdf, "-"]))
        for page in root.findall(".//{*}page"):
            boxes = [(word.text, *map(float, word.attrib.values())) for word in page]
            yield float(page.get("width")), float(page.get("height")), boxes

    return pages


def test_no_text_is_clipped_or_overprinted(written, words_on):
    for pdf in written.rglob("*.pdf"):
        for width, height, boxes in words_on(pdf):
            for at, (text, left, top, right, bottom) in enumerate(boxes):
                assert MARGIN - 2 <= left < right <= width - MARGIN + 2, (pdf.name, text)
                assert 0 < top < bottom < height, (pdf.name, text)
                for other, *box in boxes[:at]:
                    across, down = (
                        min(right, box[2]) - max(left, box[0]),
                        min(bottom, box[3]) - max(top, box[1]),
                    )
                    assert across < 1.5 or down < 0.6 * (bottom - top), (pdf.name, text, other)


def test_no_page_but_the_last_is_half_empty(written, words_on):
    for pdf in written.rglob("*.pdf"):
        pages = list(words_on(pdf))
        for number, (_, height, boxes) in enumerate(pages, 1):
            filled = max(box[4] for box in boxes if box[4] < height - MARGIN) / height
            assert filled > (0.15 if number == len(pages) else 0.5), (pdf.name, number)


def test_reports_stay_short_with_200_columns(wide):
    lengths = {pdf.stem: len(pypdf.PdfReader(pdf).pages) for pdf in wide.glob("*.pdf")}
    assert lengths["developer"] <= 10
    assert lengths["manager"] <= 4
    assert max(len(pypdf.PdfReader(pdf).pages) for pdf in wide.glob("customer/*.pdf")) <= 2


def test_no_programmers_value_reaches_a_page(written):
    for pdf in written.rglob("*.pdf"):
        text = re.sub(r"\b[0-9a-f]{10,}\b", "", text_of(pdf))
        assert not re.findall(
            r"\b(?:nan|inf|None\b(?! [a-z])|sklearn\.|\de-\d+)\b|[-−]0(?:\.0+)?(?![\d.])", text
        ), pdf


def test_pdfs_declare_pdfa_and_are_tagged_with_fonts_embedded(written):
    for pdf in written.rglob("*.pdf"):
        reader = pypdf.PdfReader(pdf)
        assert (reader.xmp_metadata.pdfaid_part, reader.xmp_metadata.pdfaid_conformance) == ("3", "A")
        assert {"/StructTreeRoot", "/OutputIntents", "/Lang"} <= set(reader.root_object)
        assert not reader.attachments
        assert f"Page 1 of {len(reader.pages)}" in reader.pages[0].extract_text()
        for font in reader.pages[0]["/Resources"]["/Font"].values():
            descriptor = font.get_object()["/DescendantFonts"][0]["/FontDescriptor"]
            assert {"/FontFile2", "/FontFile3"} & set(descriptor)


def test_pdfs_are_valid_pdfa(awkward, needs):
    home = Path(sys.prefix) / "verapdf"
    needs(home.exists(), f"Run: micromamba create -p {home} -c conda-forge verapdf")
    pdfs, java = list(awkward.rglob("*.pdf")), {"JAVA_HOME": str(home / "lib" / "jvm")}
    command = [home / "bin" / "verapdf", "--flavour", "3a", "--format", "text", *pdfs]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | java)
    assert [line.split()[0] for line in ran.stdout.splitlines()] == ["PASS"] * len(pdfs), ran.stdout


def test_another_process_writes_the_same_bytes(awkward, tmp_path):
    command = [
        sys.executable,
        "-m",
        "audit",
        "render",
        awkward,
        "--out",
        tmp_path,
        "--format",
        "html,pdf,junit,markdown",
    ]
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7", "TZ": "JST-9"}
    )
    assert listed_files(tmp_path) == listed_files(awkward)


def test_users_text_is_printed_as_typed(awkward):
    for name in ("developer", "manager", "governance"):
        text = text_of(awkward / f"{name}.pdf").replace(" ", "")
        assert [part for part in HOSTILE if part.replace(" ", "") not in text] == []
        assert not re.search(
            r'<b>bold|<img src="file', (awkward / f"{name}.html").read_text(encoding="utf-8")
        )
    assert ElementTree.parse(awkward / "junit.xml").find("testsuite").get("name") == " ".join(HOSTILE)
    assert r"\<b\>bold\</b\> \{\{x\}\}" in (awkward / "summary.md").read_text(encoding="utf-8")


def test_each_id_gets_its_own_file_and_only_its_own_letter_names_it(awkward):
    assert len({path.name.casefold() for path in awkward.glob("customer/*.pdf")}) == 4
    naming = [pdf for pdf in awkward.rglob("*.pdf") if "../up" in text_of(pdf) and pdf.stem != "developer"]
    assert [pdf.parent.name for pdf in naming] == ["customer"]


def test_junit_follows_the_findings(awkward):
    suite, checks = ElementTree.parse(awkward / "junit.xml").find("testsuite"), audit.load(awkward).checks
    failed = {case.get("name"): case[0].get("type") for case in suite.findall("testcase[failure]")}
    assert failed == {name: check.status for name, check in checks.items() if check.status != "pass"}
    assert (failed["leakage"], suite.get("failures"), suite.get("tests")) == (
        "fail",
        str(len(failed)),
        str(len(checks)),
    )


def test_the_governance_contents_point_to_the_right_pages(awkward):
    pages = [
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(awkward / "governance.pdf").pages
    ]
    for title, check in ((check.title, check) for check in audit.load(awkward).checks.values()):
        listed = re.search(
            rf"{title} Measured (?:Further evidence|\D.*?(?:IV \d|\d\.\d+|Art\. 86)) (\d+) [A-Z]",
            " ".join(pages),
        )
        assert check.question in pages[int(listed[1]) - 1], title
    assert "Of 8 kinds of leakage, 4 were tested, 1 rests on the owner's word" in " ".join(pages)


def test_a_character_that_no_font_has_is_an_error_that_names_it(tmp_path, pango):
    with pytest.raises(PdfUnavailable, match=r"U\+10FFF0.*install"):
        run({"title": "\U0010fff0", "audiences": ["manager"]}).write(tmp_path)
    assert not list(tmp_path.glob("*.pdf"))


@pytest.fixture(scope="module")
def browser(needs):
    path = needs(shutil.which("chromium") or shutil.which("google-chrome"), "Install Chromium.")
    needs(AXE.exists(), f"Run: npm install --prefix {AXE.parents[2]} axe-core")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.mark.parametrize("width", [360, 1280])
def test_in_a_browser(written, browser, width):
    page, requests = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    for file in [*written.glob("*.html"), min(written.glob("customer/*.html"))]:
        requests.clear()
        page.goto(file.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= width, file.name
        page.evaluate(AXE.read_text(encoding="utf-8"))
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
        assert not serious, file.name
    page.close()
