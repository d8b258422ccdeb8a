#!/usr/bin/env python3
"""Builds programs with gcc and with gpupp-cc, and compares what they print.

With no path, takes all of tests/programs. To test on a GPU in another machine:

    programs.py --backend cuda --build-only FOLDER     here
    programs.py --backend cuda --prebuilt FOLDER       there, with the same source tree

tests/README.md lists the comment lines that a program may have.
"""

import argparse
import difflib
import os
import re
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import ROOT, SKIPPED, Failure, Notes, require, run, run_to_success

# Unoptimised, they build in a third of the time, and keep every access.
SANITIZERS = ["-O0", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
              "-ftrivial-auto-var-init=pattern"]


def settings_of(words):
    return dict(word.split("=", 1) for word in words)


class Program:
    def __init__(self, source, folder, options):
        self.source = source
        self.options = options
        self.notes = Notes(source)
        self.name = f"{source.parent.name}/{source.stem}"
        self.binary = folder / self.name.replace("/", "-")
        self.expected = Path(f"{self.binary}.expected")
        self.status = int((self.notes.values("status") or [0])[0])
        self.builds = {self.binary: ["-O2"]}
        if self.notes.has("sanitize") and options.backend == "emu":
            self.builds[Path(f"{self.binary}.sanitized")] = SANITIZERS

    def is_skipped(self):
        backends = self.notes.words("backends") or [self.options.backend]
        return self.options.backend not in backends

    def compile(self, compiler, output):
        run_to_success([*compiler, self.source.name, *self.notes.words("flags"), "-o", output, "-lm"],
                       self.source.parent)

    def serial_output(self):
        if self.notes.has("stdout"):
            return "".join(line + "\n" for line in self.notes.values("stdout"))
        serial = Path(f"{self.binary}.serial")
        self.compile(["gcc", "-O2", "-ffp-contract=off", "-w", f"-I{ROOT}/include"], serial)
        output = run_to_success([serial], serial.parent).stdout
        serial.unlink()
        require(output, "the serial program prints nothing, so there is nothing to compare")
        return output

    def build(self):
        if self.status == 0 or self.notes.has("stdout"):
            self.expected.write_text(self.serial_output())
        compiler = [self.options.bin / "gpupp-cc", f"--backend={self.options.backend}"]
        for binary, flags in self.builds.items():
            self.compile(compiler + flags + shlex.split(self.options.flags), binary)

    def check_run(self, binary, settings):
        result = run([*shlex.split(self.options.wrapper), binary], binary.parent, **settings)
        context = f"{binary.name} with {settings}"
        require(result.returncode == self.status,
                f"{context} ended with status {result.returncode}\n{result.stderr[-4000:]}")
        if self.expected.exists():
            difference = list(difflib.unified_diff(self.expected.read_text().splitlines(),
                                                   result.stdout.splitlines(), "serial", "gpupp",
                                                   lineterm="", n=1))
            require(not difference, "\n".join([f"{context} prints something else", *difference[:60]]))
        return result.stderr

    def check_trace(self, trace):
        for pattern in self.notes.values("stderr"):
            require(re.search(pattern, trace, re.M), f"no /{pattern}/ in\n{trace[-4000:]}")
        if self.status == 0:
            require("gpupp: launch " in trace, "it launches no kernel")
        moved = sum(map(int, re.findall(r"^gpupp: (?:up|down)load .*? bytes=(\d+)", trace, re.M)))
        for limit in self.notes.values("max-bytes"):
            require(0 < moved <= int(limit), f"it copies {moved} bytes; the limit is {limit}")

    def check(self):
        settings = {"GPUPP_OFFLOAD": "require", "GPUPP_TRACE": "1",
                    **settings_of(self.notes.words("env"))}
        for binary in self.builds:
            self.check_trace(self.check_run(binary, settings))
        for line in self.notes.values("again"):
            self.check_run(self.binary, {**settings, **settings_of(shlex.split(line))})

    def verdict(self):
        if self.is_skipped():
            return "skipped"
        try:
            if not self.options.prebuilt:
                self.build()
            if not self.options.build_only:
                self.check()
        except (Failure, OSError) as failure:
            print(f"FAILED {self.name}: {failure}", flush=True)
            return "failed"
        return "passed"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="programs, or folders of them")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="where gpupp-cc is")
    parser.add_argument("--backend", default="emu")
    parser.add_argument("--flags", default="", help="more flags for gpupp-cc")
    parser.add_argument("--wrapper", default="", help="a command to run each program under")
    half = parser.add_mutually_exclusive_group()
    half.add_argument("--build-only", type=Path, metavar="FOLDER")
    half.add_argument("--prebuilt", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    options.bin = options.bin.resolve()
    return options


def main():
    options = parse_options()
    sources = [source.resolve() for path in options.paths or sorted(ROOT.glob("tests/programs/*/"))
               for source in (sorted(path.glob("*.c")) if path.is_dir() else [path])]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(options.build_only or options.prebuilt or scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        verdicts = list(pool.map(lambda source: Program(source, folder, options).verdict(), sources))
    print(", ".join(f"{verdicts.count(word)} {word}" for word in ("passed", "failed", "skipped")))
    if "failed" in verdicts or not verdicts:
        return 1
    return 0 if "passed" in verdicts else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
