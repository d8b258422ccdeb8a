#!/usr/bin/env python3
"""Checks that `gpupp --check` gives the diagnostics that files expect, and no others.

Usage: diagnostics.py GPUPP FILE.c...
"""

import re
import sys
from pathlib import Path

from common import Notes, run

MARKER = re.compile(r"expected-(error|warning|note)(?:@([+-]\d+))?\s*\{\{(.*?)\}\}(?!\})")
DIAGNOSTIC = re.compile(r"^(?:(\S[^\n]*?):(\d+):\d+|gpupp): (error|warning|note): (.*)$", re.M)


def markers(path):
    """Those of the file, and of the files beside it that it includes or that its flags name."""
    notes = Notes(path)
    names = re.findall(r'^#\s*include "(.*)"', notes.text, re.M) + notes.words("flags")
    others = {path.parent / name for name in names if name.endswith((".c", ".h"))}
    for file in sorted({path} | {other for other in others if other.is_file()}):
        for number, line in enumerate(file.read_text(errors="replace").split("\n"), 1):
            for severity, offset, text in MARKER.findall(line):
                yield file.name, number + int(offset or 0), severity, text


def problems(gpupp, path):
    result = run([gpupp, "--check", path.name, *Notes(path).words("flags")], path.parent)
    given = [(Path(file).name, int(line or 0), severity, text)
             for file, line, severity, text in DIAGNOSTIC.findall(result.stderr)]
    expected = list(markers(path))
    found = []
    # Longest first, so that a vague marker cannot take the message of a precise one.
    for *place, text in sorted(expected, key=lambda marker: -len(marker[3])):
        match = next((one for one in given if list(one[:3]) == place and text in one[3]), None)
        if match:
            given.remove(match)
        else:
            found.append("missing: {}:{}: {}: {}".format(*place, text))
    found += ["unexpected: {}:{}: {}: {}".format(*one) for one in given]
    status = int(any(severity == "error" for _, _, severity, _ in expected))
    if result.returncode != status or re.search("Sanitizer|runtime error:", result.stderr):
        found.append(f"{path.name}: status {result.returncode}, wanted {status}\n{result.stderr}")
    return found


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    gpupp, *paths = (Path(argument).resolve() for argument in sys.argv[1:])
    found = [problem for path in paths for problem in problems(gpupp, path)]
    print("\n".join(found) or "as expected")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
