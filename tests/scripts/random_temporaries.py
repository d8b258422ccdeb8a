#!/usr/bin/env python3
"""Loops with random control flow over outer variables: each must be refused or give the serial
program's result.

Usage: random_temporaries.py [SEED]
"""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

LOOPS = 110
VARIABLES = ["t", "u", "h", "p.x", "p.y", "g"]
HELPERS = """\
#include <stdio.h>
#include <stdlib.h>
typedef struct { unsigned x, y; } Pair;
static unsigned g, out[13];
static void set(unsigned *to, int i) { *to = i + 1; }
static void maybe_set(unsigned *to, int i) { if (i % 3 == 1) *to = i; }
static void set_pair(Pair *to, int i) { set(&to->x, i); to->y = to->x + 1; }
static void set_global(int i) { g = 2 * i; }
static unsigned get(unsigned *from) { return *from; }
static unsigned get_pair(Pair *from) { return from->x + from->y; }
static unsigned get_global(void) { return g; }
""".splitlines()
LINES_PER_FUNCTION = 4


class Code:
    """Statements that add what they read to `sink`, and read with the given probability."""

    def __init__(self, rng, sink, reads):
        self.rng, self.sink, self.reads = rng, sink, reads

    def pick(self, *choices):
        return self.rng.choice(choices)

    def variable(self):
        return self.pick(*VARIABLES)

    def value(self, reads):
        if self.rng.random() >= reads:
            return f"i * {self.rng.randint(1, 9)} + 1"
        return self.pick(f"{self.variable()} + i", f"get(&{self.variable()})", "get_pair(&p)",
                         "get_global()")

    def condition(self):
        plain = self.pick("i % 2", "i % 3 == 0", "i > 5", "i % 5", "1", "0")
        store = f"({self.variable()} = {self.value(0.1)})"
        return self.pick(*[plain] * 9, f"{plain} && {store}", f"{plain} || {store}",
                         f"!({plain} ? {store} : ({self.variable()} = i % 2))")

    def simple(self):
        if self.rng.random() < self.reads:
            return f"{self.sink} += {self.value(1)};"
        return self.pick(*[f"{self.variable()} = {self.value(self.reads)};"] * 5,
                         f"set(&{self.variable()}, i);", f"maybe_set(&{self.variable()}, i);",
                         "set_pair(&p, i);", "set_global(i);", "p = (Pair){i, 2};")

    def statement(self, depth):
        if depth > 2 or self.rng.random() < 0.4:
            return self.simple()
        a, b, c = (self.statements(depth + 1) for _ in range(3))
        test, label = self.condition(), f"label{self.rng.getrandbits(48)}"
        jump = self.pick("", "if (i % 4 == 1) break;", "if (i % 4 == 2) continue;")
        return self.pick(
            f"if ({test}) {{ {a} }}",
            f"if ({test}) {{ {a} }} else {{ {b} }}",
            f"if ({test}) {{ {a} }} else {{ {b} }}",
            f"for (int k = 0; k < {self.pick('2', 'i % 3')}; k++) {{ {a} {jump} {b} }}",
            f"do {{ {a} {jump} {b} }} while (0);",
            f"switch (i % 3) {{ case 0: {a} {self.pick('', 'break;')} case 1: {b} break; "
            f"{self.pick('case 2', 'default')}: {c} }}",
            f"if ({test}) goto {label}; {a} if (i % 2) {{ {b} {label}: {c} }}",
            f"if (i < 1000) {{ {a} }} else {{ {b} exit(1); }}",
            "if (i % 7 == 3) continue;")

    def statements(self, depth, most=3):
        return " ".join(self.statement(depth) for _ in range(self.rng.randint(1, most)))


def function(rng, name):
    body, host = Code(rng, "out[i]", 0.04), Code(rng, "hash", 0.15)
    return [
        f"static unsigned {name}(int n) {{ unsigned hash = 0, t = 1, u = 2, h = 3; "
        f"Pair p = {{4, 5}}; g = 6; for (int pass = 0; pass < 2; pass++) {{ "
        f"{{ int i = pass + 4; {host.statement(1)} }}",
        "#pragma gpu_launch(block_size = 4)",
        f"for (int i = 0; i < n; i++) {{ {body.statements(0, 7)} out[i] += {body.value(0.8)}; }}",
        f"{{ int i = pass + 1; {host.statements(0, 4)} }} }} "
        "for (int i = 0; i < n; i++) { hash = 3 * hash + out[i]; out[i] = 0; } "
        f"return hash + {host.pick('0', '0', host.variable())}; }}"]


def write(functions):
    calls = "".join(f'printf("{name} %u\\n", {name}(13));' for name in functions)
    lines = HELPERS + [line for text in functions.values() for line in text]
    Path("loops.c").write_text("\n".join([*lines, f"int main(void) {{ {calls} }}", ""]))


def output_with(compiler):
    subprocess.run([compiler, "-w", "loops.c", "-o", "loops"], check=True)
    return subprocess.run(["./loops"], check=True, capture_output=True, text=True,
                          env={**os.environ, "GPUPP_OFFLOAD": "auto"}).stdout.splitlines()


def main():
    rng = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    names = [f"loop{number}" for number in range(LOOPS)]
    functions = {name: function(rng, name) for name in names}
    write(functions)
    check = subprocess.run(["gpupp", "--check", "loops.c"], capture_output=True, text=True,
                           check=False)
    for line in re.findall(r"^loops\.c:(\d+):\d+: (?:error|note)", check.stderr, re.M):
        if int(line) > len(HELPERS):
            functions.pop(names[(int(line) - len(HELPERS) - 1) // LINES_PER_FUNCTION], None)
    if len(functions) < LOOPS // 10:
        sys.exit(f"only {len(functions)} of {LOOPS} loops were accepted")
    write(functions)
    wrong = set(output_with("gpupp-cc")) ^ set(output_with("cc"))
    print(f"{len(functions)} loops accepted; differences: {sorted(wrong)}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
