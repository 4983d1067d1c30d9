"""Read the files of a house style into the results, so that reports need nothing else."""

import base64
import io
from pathlib import Path
from xml.etree import ElementTree

from audit import limits
from audit.errors import InputError
from audit.spec.fields import FileName
from audit.spec.source import Source
from audit.spec.style import Style

LOGO_PIXELS = (900, 180)  # over 300 dots an inch as printed


def with_templates_listed(style: Style, source: Source) -> Style:
    """Name each file of a folder of templates, so that each is hashed like any other input."""
    if not isinstance(style.templates, str):
        return style
    folder = source.folder / style.templates
    paths = sorted(path for pattern in ("*.html", "*.css", "checks/*.html") for path in folder.glob(pattern))
    if not paths:
        cause = f"'{style.templates}' is not a folder that holds templates."
        raise InputError(source.place("style", "templates"), cause, "Its path is relative to the spec.")
    names = [path.relative_to(folder).as_posix() for path in paths]
    listed = {name: FileName(f"{style.templates.rstrip('/')}/{name}") for name in names}
    return style.model_copy(update={"templates": listed})


def require_trust(trust_code: bool, place: str) -> None:
    if not trust_code:
        remedy = "If you trust whoever wrote them, add --trust-code."
        raise InputError(place, "The style has its own templates, and a template can run code.", remedy)


def read_templates(style: Style, source: Source, trust_code: bool) -> dict[str, str]:
    if not isinstance(style.templates, dict):
        return {}
    place = source.place("style", "templates")
    require_trust(trust_code, place)
    texts = {}
    for name, file in style.templates.items():
        try:
            texts[name] = _read(source.folder / file, place).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(place, f"'{file}' is not UTF-8 text.", "Save it as UTF-8.") from None
    return texts


def read_logo(style: Style, source: Source) -> str | None:
    """A data URI. A picture is drawn again, which bounds its size and drops its metadata."""
    if style.logo is None:
        return None
    from PIL import Image, ImageOps

    place = source.place("style", "logo")
    content, kind = _read(source.folder / style.logo, place), "svg+xml"
    try:
        if not style.logo.lower().endswith(".svg"):
            picture = ImageOps.exif_transpose(Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]))
            picture = picture.convert("RGBA")
            picture.thumbnail(LOGO_PIXELS)
            picture.info.clear()
            picture.save(drawn := io.BytesIO(), "PNG")
            content, kind = drawn.getvalue(), "png"
        elif ElementTree.fromstring(content).tag != "{http://www.w3.org/2000/svg}svg":
            raise ValueError("its root is not svg")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        cause = f"'{style.logo}' cannot be read as a picture."
        raise InputError(place, cause, "Save it as PNG, JPEG or SVG.") from None
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _read(path: Path, place: str) -> bytes:
    if path.stat().st_size > limits.STYLE_BYTES:
        cause = f"'{path.name}' is larger than {limits.STYLE_BYTES:,} bytes."
        raise InputError(place, cause, "Save a smaller one.")
    return path.read_bytes()
