import os
from pathlib import Path

# Test workers share the cores; spinning OpenMP threads would starve each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def needs():
    """Skip without a tool. CI installs every tool and sets AUDIT_NO_SKIPS, which makes that a failure."""

    def need(found, remedy):
        if not found:
            (pytest.fail if os.environ.get("AUDIT_NO_SKIPS") else pytest.skip)(remedy)
        return found

    return need


@pytest.fixture(scope="session")
def pango(needs):
    from audit.render import PdfUnavailable
    from audit.render.pdf import load_weasyprint

    try:
        load_weasyprint()
    except PdfUnavailable as missing:
        needs(False, str(missing))


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not shipped. AUDIT_PUBLIC_DATA names it."""
    folder = Path(os.environ.get("AUDIT_PUBLIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set AUDIT_PUBLIC_DATA to their folder")
    return folder
