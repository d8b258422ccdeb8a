#!/usr/bin/env python3
"""Compares what gpupp writes for tests/golden/NAME.c with the files in tests/golden/expected."""

import argparse
import difflib
import sys
import tempfile
from pathlib import Path

from common import ROOT, Failure, Notes, run_to_success


def outputs(gpupp, source):
    with tempfile.TemporaryDirectory() as scratch:
        command = [gpupp, "--report", "-o", scratch, source.name, *Notes(source).words("flags")]
        report = run_to_success(command, source.parent).stdout
        return {f"{source.stem}.report": report,
                **{path.name: path.read_text() for path in Path(scratch).iterdir()}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="all of them by default")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="where gpupp is")
    parser.add_argument("--update", action="store_true", help="accept what gpupp writes now")
    options = parser.parse_args()
    differs = False
    for source in options.sources or sorted(ROOT.glob("tests/golden/*.c")):
        for name, text in outputs(options.bin.resolve() / "gpupp", source.resolve()).items():
            path = source.parent / "expected" / name
            if options.update:
                path.parent.mkdir(exist_ok=True)
                path.write_text(text)
            old = path.read_text() if path.exists() else ""
            differs |= old != text
            sys.stdout.writelines(difflib.unified_diff(old.splitlines(True), text.splitlines(True),
                                                       f"expected/{name}", name))
    return "If the change is meant, run tests/harness/golden.py --update" if differs else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(str(failure))
