#!/usr/bin/env python3
"""Makes random annotated programs, and compares what gpupp-cc and gcc make of them.

Both builds run under AddressSanitizer and UBSan, so a wrong range shows even where the result is
right, and so does undefined behaviour in the program itself.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from program import Program

SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all",
              "-ftrivial-auto-var-init=pattern"]


class Difference(Exception):
    pass


def run(command, **settings):
    result = subprocess.run(command, env={**os.environ, **settings}, capture_output=True, text=True,
                            errors="replace", check=False)
    if result.returncode != 0:
        faults = [line for line in result.stderr.splitlines() if "error" in line.lower()]
        raise Difference("\n".join([f"{Path(command[0]).name}: status {result.returncode}", *faults[:12]]))
    return result.stdout


def differences(serial, parallel, *part):
    expected = run([serial, *part])
    for resident in "10":
        try:
            if run([parallel, *part], GPUPP_OFFLOAD="require", GPUPP_RESIDENT=resident) != expected:
                raise Difference("another result")
        except Difference as difference:
            return [f"{''.join(part) or 'all parts'} with GPUPP_RESIDENT={resident}: {difference}"]
    return []


def compare(source, options):
    flags = [source, "-w", "-lm", "-ffp-contract=off", *options.flags.split()]
    flags += SANITIZERS if options.backend == "emu" and not options.no_sanitizers else []
    serial, parallel = source.with_suffix(".serial"), source.with_suffix(".gpupp")
    run(["gcc", *flags, "-o", serial])
    run([options.compiler, f"--backend={options.backend}", *flags, "-o", parallel])
    whole = [] if options.build_only else differences(serial, parallel)
    if whole:
        parts = re.findall(r"^([a-z]+\d+) ", run([serial]), re.M)
        alone = [text for part in parts for text in differences(serial, parallel, part)]
        raise Difference("\n".join(alone or whole))


def parse_options(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    parser.add_argument("--programs", type=int, default=1)
    parser.add_argument("--loops", type=int, default=20, help="annotated nests in each program")
    parser.add_argument("--scenarios", type=int, default=10, help="host functions that launch often")
    parser.add_argument("--only", metavar="PART", help="keep one part, such as loop7 or host2")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the programs there")
    parser.add_argument("--compiler", default="gpupp-cc")
    parser.add_argument("--backend", default="emu")
    parser.add_argument("--flags", default="-O0", help="for both compilers")
    parser.add_argument("--no-sanitizers", action="store_true")
    parser.add_argument("--build-only", action="store_true")
    return parser.parse_args(arguments)


def main(arguments=None):
    options = parse_options(arguments)
    failures = loops = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(options.seed, options.seed + options.programs):
            text = Program(seed).text(options.loops, options.scenarios, options.only)
            source = folder / f"random{seed}.c"
            source.write_text(text)
            loops += text.count("#pragma gpu_launch")
            try:
                compare(source, options)
            except Difference as difference:
                failures += 1
                print(f"seed {seed}: {difference}", flush=True)
    print(f"{options.programs} programs with {loops} annotated loops: {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
