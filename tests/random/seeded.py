"""What the generators of nests and of contractions share: options, building, and comparing."""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from compare import SANITIZERS


def block(head, lines):
    return [head + " {", *("    " + line for line in lines), "}"]


def run(command, **settings):
    return subprocess.run(command, env={**os.environ, **settings}, capture_output=True, text=True, check=False)


def compare(source, options):
    """Returns the faults, and the report followed by the trace."""
    flags = [source, "-w", "-lm", "-ffp-contract=off", *options.flags.split(), *SANITIZERS * options.sanitize]
    serial, parallel = source.with_suffix(".serial"), source.with_suffix(".gpupp")
    for command in (["gcc", *flags, "-o", serial],
                    ["gpupp-cc", f"--backend={options.backend}", "--report", *flags, "-o", parallel]):
        if (built := run(command)).returncode:
            return ["\n".join(line for line in built.stderr.splitlines() if "error" in line)[:2000]], ""
    if options.build_only:
        return [], built.stdout + built.stderr
    expected, result = run([serial]), run([parallel], GPUPP_TRACE="1")
    faults = [expected.stderr[-2000:] + result.stderr[-2000:]] if expected.returncode or result.returncode else []
    faults += [f"{want.rpartition(' ')[0]} differs"
               for want, got in zip(expected.stdout.splitlines(), result.stdout.splitlines()) if want != got]
    return faults, built.stdout + built.stderr + result.stderr


def main(description, check, loops):
    """`check(seed, folder, options, counts)` returns the faults of one program."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    parser.add_argument("--programs", type=int, default=1)
    parser.add_argument("--loops", type=int, default=loops, help="in each program")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the programs there")
    parser.add_argument("--backend", default="emu")
    parser.add_argument("--flags", default="-O0", help="for both compilers")
    parser.add_argument("--sanitize", action="store_true")
    parser.add_argument("--build-only", action="store_true")
    options = parser.parse_args()
    counts, failures = Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(options.seed, options.seed + options.programs):
            faults = check(seed, folder, options, counts)
            failures += bool(faults)
            for fault in faults[:6]:
                print(f"seed {seed}: {fault}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())) + f"; {failures} programs failed")
    return 1 if failures else 0
