"""Install Pango where that needs no password, or else print the line that does."""

import os
import shutil
import subprocess

from audit.render import PdfUnavailable
from audit.render.pdf import load_weasyprint

PACKAGES = ["libpango-1.0-0", "libpangoft2-1.0-0", "libharfbuzz-subset0"]


def main() -> None:
    try:
        load_weasyprint()
    except PdfUnavailable as missing:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        commands = [["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq", *PACKAGES]]
        if not (is_root and shutil.which("apt-get")) or any(subprocess.call(command) for command in commands):
            print(missing)


if __name__ == "__main__":
    main()
