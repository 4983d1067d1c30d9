"""WeasyPrint's PDF of a letter's masthead and footer, and copies of it with a letter's content added."""

import io
import pickle
from collections.abc import Callable, Collection
from typing import Any

import pydyf

from audit.render.archival import conform
from audit.render.typeset.faces import WEIGHTS, face
from audit.render.typeset.layout import Area, Tag
from audit.render.typeset.styles import Unsupported

POINTS = 0.75  # in a CSS pixel
_CORNERS = '<div id="content"></div><div id="end" style="position:absolute;right:0;bottom:0"></div>'


class _Compressed(pydyf.Stream):  # type: ignore[misc]
    """pydyf compresses a stream again each time that it is read."""

    data = b""

    def __init__(self, stream: Any) -> None:
        super().__init__()
        self.number, self.data = stream.number, stream.data


class Stationery:
    def __init__(
        self, parse: Callable[[str], Any], settings: dict[str, Any], top: str, characters: Collection[str]
    ) -> None:
        """`top` is a letter's HTML up to its heading. The fonts are embedded with these characters."""
        document, variant = parse(top + _CORNERS).render(**settings), settings["pdf_variant"]
        page = document.pages[0]
        self._height = page.height * POINTS
        self.area = Area(*page.anchors["content"][:2], *page.anchors["end"][:2])
        page.anchors.clear()
        document.write_pdf(pdf_variant=variant)  # painting finds the fonts
        fonts = [font for font in document.fonts.values() if font.family == "Audit Sans"]
        self.fonts = {font.weight: font.hash for font in fonts}
        if len(document.pages) > 1 or self.fonts.keys() != WEIGHTS.keys():
            raise Unsupported
        for font in fonts:
            own = face(font.weight)
            for character in sorted(characters):
                font.to_unicode.setdefault(own.glyphs[character], character)
                font.widths[own.glyphs[character]] = own.widths[character]
        document.write_pdf(pdf_variant=variant, finisher=self._keep)

    def _keep(self, document: Any, pdf: Any) -> None:
        """Unpickling is the quickest deep copy."""
        conform(document, pdf)
        pdf.objects = [_Compressed(part) if isinstance(part, pydyf.Stream) else part for part in pdf.objects]
        self._pdf = pickle.dumps(pdf)

    def filled(self, tags: list[Tag]) -> bytes:
        from weasyprint.pdf.anchors import add_outlines

        pdf = pickle.loads(self._pdf)
        page, root = _at(pdf, pdf.page_references[0]), _at(pdf, pdf.catalog["StructTreeRoot"])
        document, marked = _at(pdf, root["K"][0]), _at(pdf, root["ParentTree"])["Nums"][1]
        content = [f"Q {POINTS} 0 0 {-POINTS} 0 {self._height:.4f} cm"]

        def add(tag: Tag, parent: Any) -> None:
            element = pydyf.Dictionary(
                {"Type": "/StructElem", "S": f"/{tag.role}", "P": parent.reference, "Pg": page.reference}
            )
            element["K"] = pydyf.Array()
            if tag.role == "TH":
                element["A"] = pydyf.Dictionary({"O": "/Table", "Scope": "/Row"})
            pdf.add_object(element)
            parent["K"].append(element.reference)
            if tag.art:
                content.append(f"/Artifact BMC\n{tag.art}EMC")
            if tag.text:
                content.append(f"/{tag.role} <</MCID {len(marked)}>> BDC\n{tag.text}\nEMC")
                element["K"].append(len(marked))
                marked.append(element.reference)
            for child in tag.children:
                add(child, element)

        for tag in tags:
            add(tag, document)
        # The stationery's own stream leaves its axes flipped, so its state is saved first and restored after.
        before, after = pydyf.Stream(["q"]), _Compressed(pydyf.Stream(content, compress=True))
        for stream in (before, after):
            pdf.add_object(stream)
        page["Contents"] = pydyf.Array([before.reference, page["Contents"], after.reference])
        add_outlines(pdf, [self._outline(*[tag.bookmark for tag in tags if tag.bookmark])])
        output = io.BytesIO()
        pdf.write(output, version="1.7", identifier=True, compress=True)
        return output.getvalue()

    def _outline(self, heading: tuple[str, float], *sections: tuple[str, float]) -> tuple[Any, ...]:
        title, top = heading
        place = 0, self.area.left * POINTS, self._height - top * POINTS
        return title, place, [self._outline(section) for section in sections], "open"


def _at(pdf: Any, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]
