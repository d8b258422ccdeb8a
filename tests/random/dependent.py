#!/usr/bin/env python3
"""Makes random loops that need not be independent, and checks gpupp's verdicts by brute force.

A program must print what the serial one does. Besides, a loop may be refused only if its iterations
meet, a proof must hold for any sizes, and a call whose iterations keep apart, or that a repair
covers, must run on the device.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from compare import SANITIZERS
from meeting_loops import PROLOGUE, SETUP, Loop, OutOfBounds, arguments, call_lines, with_tables

CALLS, PROBES = 5, 12


def simulated(loop, values):
    try:
        return list(loop.simulate(values).meetings())
    except OutOfBounds:
        return None


def calls_of(loop, random):
    """Each differs from the one before in everything, or in one argument, or in nothing."""
    calls = []
    for _ in range(4 * CALLS):
        values = arguments(random)
        if calls and random.random() < 0.6:
            name = random.choice(["keys", "keys", "rows", "b", "n", "k", "m", "s"])
            values = with_tables({**calls[-1][0], name: values[name]})
        meetings = simulated(loop, values)
        if meetings is not None and len(calls) < CALLS:
            calls.append((values, meetings))
    return calls


class Program:
    def __init__(self, seed, count, source):
        self.random, self.source = Random(seed), source
        self.loops = [Loop(self.random, f"loop{k}") for k in range(count)]
        self.calls = {loop: calls_of(loop, self.random) for loop in self.loops}
        self.refused, self.in_order, self.pragma_lines = set(), set(), {}

    def write(self):
        lines = PROLOGUE.splitlines()
        for loop in self.loops:
            self.pragma_lines[loop] = len(lines) + 4
            lines += loop.lines(loop not in self.refused)
        lines += ["int main(void) {", *SETUP.splitlines()]
        for loop in self.loops:
            earlier = None
            for values, _ in self.calls[loop]:
                lines += call_lines(loop, values, earlier)
                earlier = values
        self.source.write_text("\n".join([*lines, "return 0;", "}", ""]))

    def loop_at(self, line):
        return next((loop for loop in self.loops[::-1] if self.pragma_lines[loop] - 3 <= line), None)


def run(*command, **settings):
    return subprocess.run([str(word) for word in command], env={**os.environ, **settings},
                          capture_output=True, text=True, check=False)


def probes(loop, random):
    found = (simulated(loop, arguments(random, is_large=True)) for _ in range(PROBES))
    return [meetings for meetings in found if meetings is not None]


def refusals(program):
    program.write()
    result = run("gpupp", "--check", program.source)
    for error in re.split(r"\n(?=\S*: error: )", result.stderr):
        if ": error: " not in error:
            continue
        loops = [program.loop_at(int(line)) for line in re.findall(r"\.c:(\d+):\d+: ", error)]
        loop = next(loop for loop in loops if loop)
        program.refused.add(loop)
        tried = probes(loop, program.random)
        if "depend on each other" not in error or (tried and not any(tried)):
            yield loop, f"is refused: {error}"


def false_proofs(program, report):
    for loop in program.loops:
        lines = [program.pragma_lines[loop] + offset for offset in (1, 3)]
        verdicts = [text for line in lines for text in re.findall(rf"loop over \w at \S*:{line}: (.*)", report)]
        own = "".join(re.findall(rf":{lines[0] - 1}: gpu_launch.*\n((?: .*\n)*)", report))
        has_moved = any(f":{line}: loop inside a serial gpu_launch" in report for line in lines)
        if has_moved or re.search(rf":{lines[0]}, run in order|take the iterations in order|scratch space", own):
            program.in_order.add(loop)  # it has been rewritten, so its iterations may meet
            continue
        has_second_name = loop.sum == "*s" or "t[0]" in "".join(loop.lines())
        # Iterations may meet in each fixed element that has become a reduction or a last value.
        named = len(re.findall(r"\S:[ab]\[|\b[ab]_\w+ \(keeps its last", own))
        if verdicts and set(verdicts) == {"parallel, proved"} and not has_second_name:
            if any(sum(any(not way.startswith("flag") for way in ways) for ways in meetings) > named
                   for meetings in probes(loop, program.random)):
                yield loop, "is called parallel, but its iterations meet"


def is_covered(loop, ways):
    """Whether the iterations meet only in a way that gpupp repairs."""
    kinds = {way.split()[0] for way in ways}
    stores = kinds <= {"=", "flag"} and loop.shape != "gpu_loop"
    return len({way.split()[-1] for way in ways}) == 1 and (stores or kinds in ({"+"}, {"^"}, {"max"}))


def wrong_runs(program, trace, kernels, tally):
    """The trace has a line "call" after each call."""
    traces = iter(trace.split("call\n"))
    for loop in program.loops:
        kernel = re.search(rf" {loop.name}_\d+\(gpupp_work.*?\n}}\n", kernels, re.S)
        for values, meetings in program.calls[loop]:
            seen = next(traces)
            is_launched = "gpupp: launch " in seen
            if loop in program.refused | program.in_order or "j" not in loop.simulate(values).values:
                continue
            tally["launched" if is_launched else "on the host"] += 1
            tally["checked"] += "gpupp: check " in seen
            tally["repaired"] += is_launched and bool(meetings)
            # A maximum that others read may be launched only if it changes nothing.
            updates = [ways for ways in meetings if not any(way.split()[0] in ("=", "flag", "read") or way == "+ s" for way in ways)]
            if is_launched and any("mix" in str(ways) or ("read" in ways and "max" not in str(ways))
                                   for ways in meetings):
                yield loop, f"is launched with {values}, although it has {meetings}"
            elif is_launched and updates and 0 < kernel[0].count("atomic<") == kernel[0].count("updates_meet()") \
                    and "add_to" not in kernel[0] and "updates meet" not in seen:
                yield loop, f"loses updates with {values}"
            elif not is_launched and all(is_covered(loop, ways) for ways in meetings):
                tally["needlessly on the host"] += 1
                if not meetings and not ("gpupp: check " in seen and loop.simulate(values).reads_back()):
                    yield loop, f"runs on the host with {values}, although no iterations meet"


def faults(program, options, tally):
    yield from refusals(program)
    tally["refused"] += len(program.refused)
    program.write()
    source, folder = program.source, program.source.parent
    yield from false_proofs(program, run("gpupp", "--report", source, "-o", folder).stdout)
    flags = [source, "-w", *options.flags.split(), *(SANITIZERS if options.sanitize else [])]
    serial, parallel = source.with_suffix(".serial"), source.with_suffix(".gpupp")
    for command in (["gcc", *flags, "-o", serial], ["gpupp-cc", f"--backend={options.backend}", *flags, "-o", parallel]):
        built = run(*command)
        if built.returncode != 0:
            yield None, built.stderr[:2000]
            return
    if options.build_only:
        return
    expected = run(serial).stdout.splitlines()
    result = run(parallel, GPUPP_OFFLOAD="auto", GPUPP_TRACE="1", ASAN_OPTIONS="detect_leaks=0")
    if result.returncode != 0:
        yield None, result.stderr[-2000:]
        return
    for wanted, line in zip(expected, result.stdout.splitlines(), strict=True):
        if line != wanted:
            yield program.loops[int(line.split()[0][4:])], "gives another result"
    yield from wrong_runs(program, result.stderr, source.with_suffix(".kernels.cu").read_text(), tally)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    parser.add_argument("--programs", type=int, default=1)
    parser.add_argument("--loops", type=int, default=40, help="in each program")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the programs there")
    parser.add_argument("--backend", default="emu")
    parser.add_argument("--flags", default="-O0", help="for both compilers")
    parser.add_argument("--sanitize", action="store_true")
    parser.add_argument("--build-only", action="store_true")
    return parser.parse_args()


def main():
    options, tally = parse_options(), Counter()
    for seed in range(options.seed, options.seed + options.programs):
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)).resolve()
            folder.mkdir(parents=True, exist_ok=True)
            program = Program(seed, options.loops, folder / f"dependent{seed}.c")
            tally["loops"] += options.loops
            for loop, fault in faults(program, options, tally):
                tally["faults"] += 1
                text = "\n".join(filter(None, loop.lines()[3:-2])) if loop else ""
                fault = re.sub(r", 'key': .*?\]}", "}", fault)
                print(f"seed {seed}: {loop.name if loop else 'the program'} {fault}\n{text}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in tally.items()))
    return 1 if tally["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
