#!/usr/bin/env python3
"""Runs a test script in an empty folder, with the build's programs first on PATH.

Usage: script.py BUILD_FOLDER SCRIPT [ARGUMENT...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import ROOT, environment


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build, script = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    if script.suffix == ".py":
        interpreter = sys.executable
    else:
        interpreter = "bash" if "bash" in script.read_text().partition("\n")[0] else "sh"
    settings = environment(PATH=f"{build}/bin{os.pathsep}{os.environ['PATH']}", GPUPP_BACKEND="emu",
                           GPUPP_SOURCE_DIR=str(ROOT), GPUPP_BUILD_DIR=str(build),
                           PYTHONPATH=str(ROOT / "tests/harness"), PYTHONDONTWRITEBYTECODE="1")
    for name in ("MAKEFLAGS", "MAKELEVEL", "CC", "CFLAGS", "LDFLAGS"):
        settings.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run([interpreter, script, *sys.argv[3:]], cwd=scratch, env=settings,
                              stdin=subprocess.DEVNULL, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
