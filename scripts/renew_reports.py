"""Renew reports/: the examples' PDFs, and the README's pictures of them."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import audit
from audit.demo.write import write_demo
from audit.render.comparison import write_comparison

ROOT = Path(__file__).parents[1]
REPORTS = ROOT / "reports"
PICTURES = ["flights/developer", "flights/manager", "flights/customer", "flights-fixed/governance"]


def write_samples(scratch: Path) -> Path:
    samples, audits = scratch / "samples", {}
    for name, options in {
        "flights": {},
        "flights-fixed": {
            "audiences": ["governance", "manager"],
            "policy": ROOT / "examples" / "policy.yaml",
        },
        "workload": {"audiences": ["developer"]},
        "trial": {"audiences": ["manager"]},
    }.items():
        audits[name] = audit.run(write_demo(name, scratch / name), **options)
        (samples / name).mkdir(parents=True)
        for file in audits[name].write(scratch / name / "out", ["pdf"]):
            if file.suffix == ".pdf":  # of the letters, the last is kept
                shutil.copy(
                    file, samples / name / ("customer.pdf" if file.parent.name == "customer" else file.name)
                )
    fixed = audit.run(scratch / "flights-fixed" / "audit.yaml")
    write_comparison(audit.diff(audits["flights"], fixed), scratch / "diff", ["pdf"])
    shutil.copy(scratch / "diff" / "diff.pdf", samples / "flights-fixed")
    (samples / "pictures").mkdir()
    for page in PICTURES:
        picture = samples / "pictures" / Path(page).name
        subprocess.run(
            ["pdftoppm", "-png", "-r", "60", "-singlefile", samples / f"{page}.pdf", picture], check=True
        )
    return samples


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        written = write_samples(Path(folder))
        shutil.rmtree(REPORTS, ignore_errors=True)
        shutil.copytree(written, REPORTS)
