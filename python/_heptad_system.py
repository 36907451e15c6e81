"""Starts the `heptad` command of the Python package, and explains a missing system library.

This module lies outside the package, so that the command starts without importing it.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).with_name("heptad")
MACHINE_FAILED = 4


def advice_on_libraries(binary: Path) -> str | None:
    """Name the shared libraries that the binary lacks, with the command that installs them."""
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=False).stdout
    missing = dict.fromkeys(re.findall(r"(\S+) => not found", listing))
    if not missing:
        return None
    packages = (PACKAGE / "system_packages.txt").read_text().strip()
    return (
        f"heptad needs system libraries that were not found: {', '.join(missing)}. On the release of "
        "Debian or "
        f"Ubuntu that built it, install them with\n  sudo apt-get install {packages}\n"
        "On any other system, build heptad there."
    )


def run_command() -> None:
    program = PACKAGE / "bin" / "heptad"
    if advice := advice_on_libraries(program):
        print(f"error: {advice}", file=sys.stderr)
        sys.exit(MACHINE_FAILED)
    os.execv(program, ["heptad", *sys.argv[1:]])
