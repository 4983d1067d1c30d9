"""The versions on which the bytes of a report depend."""

from contextlib import suppress
from importlib.metadata import version

import audit
from audit.render import PdfUnavailable


def toolchain(pdf: bool) -> dict[str, str]:
    tools = {"model-audit-reports": audit.__version__, "jinja2": version("jinja2")}
    if pdf:
        from audit.render.pdf import load_weasyprint

        with suppress(PdfUnavailable):
            text = load_weasyprint().text.ffi
            tools |= {name: version(name) for name in ("weasyprint", "pydyf", "fonttools", "pillow")}
            tools["pango"] = str(text.pango.pango_version())
            tools["font subsetter"] = "harfbuzz" if text.harfbuzz_subset else "fonttools"
    return tools
