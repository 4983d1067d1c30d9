import pypdf
import pytest
from PIL import Image

import audit
from audit.render.colours import readable
from tests.helpers import cli, project

EXTENDS = '{% extends "builtin/manager.html" %}'
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><image href="%s" width="9"/></svg>'


def test_the_style_reaches_the_page_and_travels_with_the_results(tmp_path, pango):
    Image.new("CMYK", (3000, 600), "red").save(tmp_path / "logo.jpg")
    style = {"organisation": "Harbour Bank", "logo": "logo.jpg", "paper": "Letter", "accent": "C00"}
    found = audit.run(project(tmp_path, {"style": style | {"numbers": "1.234,5", "dates": "DD.MM.YYYY"}}))
    found.write(tmp_path / "out", "json")
    (tmp_path / "logo.jpg").unlink()
    assert cli("render", tmp_path / "out").exit_code == 0
    page = pypdf.PdfReader(tmp_path / "out" / "manager.pdf").pages[0]
    assert (page.mediabox.width, page.images[0].image.size) == (612, (900, 180))
    assert "Harbour Bank" in page.extract_text()
    assert f"{found.results.provenance.date:%d.%m.%Y}" in page.extract_text()
    assert "within 0,6" in found.html() or "within 0,7" in found.html()
    assert "#cc0000" in found.html()


def test_a_logo_opens_no_other_file(tmp_path, pango):
    Image.new("RGB", (9, 9)).save(tmp_path / "private.png")
    (tmp_path / "logo.svg").write_text(SVG % (tmp_path / "private.png").as_uri())
    audit.run(project(tmp_path, {"style": {"logo": "logo.svg"}})).write(tmp_path / "out", "pdf")
    assert not pypdf.PdfReader(tmp_path / "out" / "manager.pdf").pages[0].images


def test_a_logo_that_is_no_picture_is_refused(tmp_path):
    with pytest.raises(audit.InputError, match=r"style\.logo.*PNG, JPEG or SVG"):
        audit.run(project(tmp_path, {"style": {"logo": "train.csv"}}))


def test_only_a_pale_accent_is_darkened_for_text():
    assert (readable("#1d4f91"), readable("#ffffff") <= "#717171") == ("#1d4f91", True)


def with_templates(folder, files, reader="manager"):
    (folder / "house").mkdir()
    for name, text in files.items():
        (folder / "house" / name).write_text(text)
    return project(folder, {"style": {"templates": "house"}, "audiences": [reader]})


def test_an_override_needs_trust_on_every_command(tmp_path):
    files = {
        "manager.html": EXTENDS + "{% block content %}<p>Our own words</p>{{ super() }}{% endblock %}",
        "extra.css": ".eyebrow { display: none } h1 { opacity: 0.9 }",
    }
    run = ["run", with_templates(tmp_path, files), "--out", tmp_path / "out", "--format", "html"]
    for command in (run, ["render", tmp_path / "out", "--format", "html"], ["verify", tmp_path / "out"]):
        refused = cli(*command)
        assert (refused.exit_code, "--trust-code" in refused.text) == (2, True)
        assert cli(*command, "--trust-code").exit_code == 0
    page = (tmp_path / "out" / "manager.html").read_text(encoding="utf-8")
    assert ("Our own words" in page, files["extra.css"] in page) == (True, True)


@pytest.mark.parametrize(
    ("reader", "files", "message"),
    [
        ("manager", {"manager.html": "<p>All is well.</p>"}, "leave out or hide"),
        (
            "manager",
            {"extra.css": "@media print { .notes > div + div { display:none } }"},
            "leave out or hide",
        ),
        (
            "manager",
            {"manager.html": EXTENDS + "{% block content %}<div hidden>{{ super() }}</div>{% endblock %}"},
            "hide",
        ),
        ("customer", {"extra.css": "h2 + p { font-size: 0 }"}, "leave out or hide"),
        ("manager", {"manger.html": EXTENDS}, "Did you mean 'manager.html'"),
        ("manager", {"manager.html": "\n{% if %}"}, "manager.html, line 2"),
        ("manager", {"manager.html": "{{ nothing }}"}, "'nothing' is undefined"),
    ],
)
def test_an_override_cannot_drop_a_reference_or_its_limits(tmp_path, reader, files, message):
    result = cli("run", with_templates(tmp_path, files, reader), "--out", tmp_path / "out", "--trust-code")
    assert (result.exit_code, message in result.text) == (2, True), result.text
    assert not (tmp_path / "out").exists()
