"""A letter set on stationery is the letter that WeasyPrint lays out."""

import base64
import io

import pytest
from PIL import Image
from pypdf import PdfReader

from audit.render.pages import Renderer, style_sheet
from audit.render.pdf import _typesetter, laid_out, to_pdf
from audit.render.typeset import Unsupported
from tests.helpers import run

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><rect width="90" height="30"/></svg>'
HOUSES = {
    "plain": {},
    "decision": {
        "model": {"decision": {"threshold": 1, "adverse": "above"}},
        "features": {
            "a": {"changeable": True, "label": "Größe (€) <b>"},
            "b": {"label": "A long label, " * 5},
        },
        "style": {"accent": "#7a1f5c", "organisation": "Société"},
    },
    "draft": {"data": {"available": None}, "style": {"paper": "letter"}},
}


def letter(name):
    results = run({"audiences": ["customer"]} | HOUSES[name]).results
    if name == "draft":
        logo = f"data:image/svg+xml;base64,{base64.b64encode(LOGO).decode()}"
        results = results.model_copy(update={"about": results.about.model_copy(update={"logo": logo})})
    *_, page = Renderer(results).pages(results.readers[0])
    return page.body, style_sheet(results.about.style)


@pytest.fixture(scope="module")
def plain(pango):
    return letter("plain")


def ink(pdf):
    """The page's words, the heights of its lines, and its filled boxes, in points."""
    (page,) = PdfReader(io.BytesIO(pdf)).pages
    heights, boxes = set(), []

    def visit(operator, operands, page_matrix, text_matrix):
        a, _, _, d, e, f = page_matrix
        if operator == b"TJ":
            heights.add(d * text_matrix[5] + f)
        elif operator == b"re":
            x, y, width, height = map(float, operands)
            boxes.append((a * x + e, d * y + f, a * width, d * height))

    words = page.extract_text(visitor_operand_before=visit)
    return sorted("".join(words.split())), heights, boxes


@pytest.mark.parametrize("name", HOUSES)
def test_text_and_bars_stand_where_weasyprint_puts_them(name, pango):
    body, styles = letter(name)
    (words, heights, boxes), theirs = ink(_typesetter(styles)(body)), ink(laid_out(body, styles))
    assert words == theirs[0]
    for ours, others in ((heights, theirs[1]), (theirs[1], heights)):
        assert all(min(abs(height - other) for other in others) < 0.5 for height in ours)
    bars = [box for box in boxes if abs(box[3]) > 5 and 1 < box[2] < 400]
    assert len(bars) >= 4
    assert all(any(bar == pytest.approx(other, abs=0.5) for other in theirs[2]) for bar in bars)


def test_it_is_tagged_pdfa_with_its_fonts(plain):
    pdf = to_pdf(*plain)
    assert pdf == to_pdf(*plain) == _typesetter(plain[1])(plain[0])
    reader = PdfReader(io.BytesIO(pdf), strict=True)
    root, page = reader.root_object, reader.pages[0]
    assert b'pdfaid:conformance="A"' in root["/Metadata"].get_data() and root["/OutputIntents"]
    for font in page["/Resources"]["/Font"].values():
        assert "/FontFile3" in font["/DescendantFonts"][0]["/FontDescriptor"]
    marked = [element.get_object() for element in root["/StructTreeRoot"]["/ParentTree"]["/Nums"][1]]
    drawn = [
        operands[1]["/MCID"] for operands, operator in page.get_contents().operations if operator == b"BDC"
    ]
    assert sorted(drawn) == list(range(len(marked)))
    assert all(number in element["/K"] for number, element in enumerate(marked))
    assert {"/H1", "/H2", "/P", "/TH", "/TD", "/Caption"} <= {element["/S"] for element in marked}
    assert reader.outline[0].title.startswith("Why we estimated")


@pytest.mark.parametrize(
    "addition",
    [
        "<p>Привет</p>",
        "<p>&hearts;</p>",
        "<p><em>so</em></p>",
        "<p>more</p>" * 40,
        f"<p>{'x' * 300}</p>",
        "loose",
    ],
    ids=["script", "entity", "italic", "two pages", "long word", "bare text"],
)
def test_anything_else_is_left_to_weasyprint(plain, addition):
    with pytest.raises(Unsupported):
        _typesetter(plain[1])(plain[0].replace("</main>", f"{addition}</main>"))


@pytest.mark.parametrize("write", [to_pdf, laid_out])
def test_a_picture_is_not_smoothed_which_pdfa_forbids(plain, write):
    Image.new("RGBA", (9, 3), "#c0000080").save(png := io.BytesIO(), "png")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    logo = f'<img class="logo" alt="Logo" src="{source}">'
    pdf = write(plain[0].replace('<p class="eyebrow"', f'{logo}<p class="eyebrow"'), plain[1])
    assert b"/Subtype /Image" in pdf and b"/Interpolate" not in pdf


def test_a_long_letter_gets_its_second_page(plain):
    pdf = to_pdf(plain[0].replace("</main>", "<p>more</p>" * 20 + "</main>"), plain[1])
    assert len(PdfReader(io.BytesIO(pdf)).pages) == 2
