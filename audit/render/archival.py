"""What PDF/A asks for and WeasyPrint leaves undone."""

from typing import Any


def conform(_document: Any, pdf: Any) -> None:
    """A `finisher` for WeasyPrint. PDF/A forbids asking a viewer to smooth a picture."""
    for part in pdf.objects:
        getattr(part, "extra", {}).pop("Interpolate", None)
