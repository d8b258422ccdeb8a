#!/usr/bin/env python3
"""Checks the inferred ranges and the proved dependences of random loops.

Each loop is run on the host with many inputs, and what it touches is held against the lines of its
stub that describe the arrays. Usage: range_inference.py [SEED [LOOPS]]
"""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

PARAMETERS = "int n, int m, int s, int flag, unsigned u, size_t z, int *a, int *b, const unsigned char *d"

C_MACROS = """#include <stddef.h>
#include <stdlib.h>
#define READ(pointer, index) (pointer)[index]
#define WRITE(pointer, index, value) ((pointer)[index] = (value))
#define STEP
#define ITERATION
"""

HELPERS = """
struct view { int *at; int step; };
static int clamp(int x, int low, int high) {
    if (x < low) return low;
    if (x > high) return high;
    return x;
}
static int periodic(int x, int n) { return x < 0 ? x + n : x >= n ? x - n : x; }
static int total(const int *p, int count) {
    int sum = 0;
    while (count-- > 0) { STEP sum += READ(p++, 0); }
    return sum;
}
static void bounds(int x, int *low, int *high) {
    *low = x - 1;
    *high = x;
    if (x > 3) return;
    *high = x + 2;
}
static int through(struct view v, int k) { return READ(v.at, k * v.step); }
static int descend(const int *p, int k) { STEP return k <= 0 ? READ(p, 1) : READ(p, k) + descend(p, k - 2); }
static int *either(int first, int *p, int *q) { if (first) return p; return q + 1; }
"""


class Loop:
    """One random function, with one launch in it."""

    def __init__(self, rng):
        self.rng = rng
        self.names = 0
        self.numbers, self.variables, self.pointers = [], [], ["a", "b"]
        self.is_plain = rng.random() < 0.5
        self.headers = []

    def pick(self, *options):
        option = self.rng.choice(options)
        return option() if callable(option) else option

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def invariant(self):
        if self.is_plain:
            return self.pick("n", "n", "m", "s", "1", "2", "5")
        return self.pick("n", "m", "s", "u", "z", "1", "2", "3", "8", "d[1]")

    def leaf(self):
        return self.rng.choice(self.numbers) if self.numbers and self.rng.random() < 0.7 else self.invariant()

    def number(self, depth=2):
        if depth == 0 or self.rng.random() < 0.25:
            return self.leaf()
        x, y, k = self.number(depth - 1), self.number(depth - 1), self.rng.randint(1, 4)
        forms = [f"({x} + {y})", f"({x} - {y})", f"({x} * {self.invariant()} + {y})", f"({x} + {k})", f"({x} - {k})"]
        if not self.is_plain or self.rng.random() < 0.15:
            narrow = self.pick("unsigned", "int", "size_t", "unsigned char", "short", "long")
            forms = forms[:3] + [
                f"({x} * {y})", f"({x} / {k})", f"({x} / {y})", f"({x} % {y})", f"({x} % {k})",
                f"({x} >> {k})", f"({x} & {y})", f"({x} ^ {y})", f"({x} | {k})", f"(({narrow}){x})",
                f"({x} < {y} ? {x} : {y})", f"({x} >= {y} ? {x} : {y})", f"(-{x})", f"(~{x})",
                f"({self.condition(0)} ? {x} : {y})", f"clamp({x}, 0, {y})", f"periodic({x}, n)",
                f"abs((int){x})", f"d[{x} & 255]", f"({x} / m * m + {x} % m)", f"({x} > {y})",
                f"(1 << ({x} & 3))",
            ]  # fmt: skip
        return self.rng.choice(forms)

    def condition(self, depth=1):
        if depth and self.rng.random() < 0.35:
            x, y = self.condition(depth - 1), self.condition(depth - 1)
            return self.pick(f"({x} && {y})", f"({x} || {y})", f"!{x}")
        if self.rng.random() < 0.15:
            return self.pick("flag", self.leaf)
        return f"({self.number(depth)} {self.pick('<', '<=', '>', '>=', '==', '!=')} {self.number(depth)})"

    def access(self):
        pointer, index = self.rng.choice(self.pointers), self.number()
        if self.rng.random() < 0.5:
            return f"WRITE({pointer}, {index}, sum + {self.leaf()});"
        return f"sum ^= READ({pointer}, {index});"

    def header(self, name, number):
        kind = "int" if self.is_plain else self.pick("int", "int", "long", "unsigned", "size_t")
        low, high = self.pick("0", "0", "1", number), self.pick("n", "m", number)
        step = self.pick("1", "1", "1", "2", "3", "s")
        # A launch stops the program if its counter would wrap, so its ranges need not allow for that.
        safe_kind = "long" if name in ("i", "k") and kind in ("unsigned", "size_t") else kind
        kind = safe_kind if step == "s" else kind
        return self.pick(
            f"for ({kind} {name} = {low}; {name} < {high}; {name}++)",
            f"for ({kind} {name} = {low}; {name} {self.pick('<', '<=')} {high}; {name} += {step})",
            f"for ({kind} {name} = {high}; {name} {self.pick('>', '>=')} {low}; {name} -= {step})",
            f"for ({safe_kind} {name} = {low}; {name} != {high}; {name} += {step})",
        )

    def block(self, depth, in_loop, added=()):
        kept = list(self.numbers), list(self.variables), list(self.pointers)
        self.numbers += added
        text = " ".join(self.statement(depth, in_loop) for _ in range(self.rng.randint(1, 2)))
        text += " " + self.access()
        self.numbers, self.variables, self.pointers = kept
        return text

    def inner_loop(self, depth):
        j, bound = self.fresh("j"), self.number(1)
        header = self.header(j, lambda: self.number(1))
        if not self.is_plain:
            header = self.pick(
                header,
                header,
                f"for (size_t {j} = {bound}; {j}-- > 0;)",
                f"for (int {j} = 0; {j} < {bound} && {self.condition(0)}; {j}++)",
                f"for (unsigned {j} = 0; {j} + 1 < {bound}; {j} += 2)",
                f"for (int {j} = 1; {j} < {bound}; {j} *= 2)",
            )
        return f"{header} {{ STEP {self.block(depth - 1, True, [j, j])} }}"

    def declaration(self):
        name = self.fresh("t")
        kind = "int" if self.is_plain else self.pick("int", "int", "unsigned", "size_t", "long", "signed char")
        text = f"{kind} {name} = {self.number()};"
        self.numbers.append(name)
        self.variables.append(name)
        return text

    def pointer_declaration(self):
        name, p, q = self.fresh("p"), self.rng.choice(self.pointers), self.rng.choice(self.pointers)
        value = self.pick(f"{p} + {self.number(1)}", f"{self.condition()} ? {p} : {q} + 2", f"either({self.condition(0)}, {p}, {q})")
        self.pointers.append(name)
        return f"int *{name} = {value};"

    def change(self):
        targets = self.variables + self.pointers[2:]
        if not targets:
            return self.declaration()
        name = self.rng.choice(targets)
        value = self.number(1) if name in self.variables else self.rng.choice(self.pointers)
        return self.pick(f"{name}++;", f"{name} += {self.invariant()};", f"{name} -= {self.leaf()};", f"{name} = {value};")

    def oddity(self, depth, in_loop):
        name, pointer = self.fresh("w"), self.rng.choice(self.pointers)
        inner = lambda: self.block(depth - 1, in_loop)
        return self.pick(
            lambda: f"sum ^= total({pointer} + {self.number(1)}, {self.number(1)});",
            lambda: f"sum ^= descend({pointer}, {self.leaf()} & 7);",
            lambda: f"{{ struct view {name} = {{{pointer}, (int){self.invariant()}}}; sum ^= through({name}, {self.leaf()}); }}",
            lambda: f"{{ int {name}, {name}_end; bounds({self.leaf()}, &{name}, &{name}_end); "
            f"for (; {name} < {name}_end; {name}++) {{ STEP WRITE({pointer}, {name}, 1); }} WRITE(b, {name}, 1); }}",
            lambda: f"for (int *{name} = {pointer}; {name} < {pointer} + {self.invariant()}; {name}++) {{ STEP WRITE({name}, 0, 1); }}",
            lambda: f"switch ((int){self.leaf()}) {{ case 0: {{ {inner()} }} break; case 1: {{ {inner()} }} default: {{ {inner()} }} }}",
            lambda: f"if ({self.condition()}) goto {name}; {{ {inner()} }} {name}:;",
            lambda: f"{{ int {name} = 0; again_{name}: {{ STEP {inner()} }} if (++{name} < {self.invariant()}) goto again_{name}; }}",
            lambda: f"{{ int {name} = 0; do {{ STEP {self.block(depth - 1, True, [name])} }} while (++{name} < {self.pick('0', 'm')}); }}",
            lambda: f"do {{ {self.block(depth - 1, True)} }} while (0);",
        )

    def statement(self, depth, in_loop):
        options = [self.access, self.declaration, self.change]
        if depth:
            options += [
                lambda: self.inner_loop(depth),
                lambda: self.inner_loop(depth),
                lambda: f"if ({self.condition()}) {{ {self.block(depth - 1, in_loop)} }}",
                lambda: f"if ({self.condition()}) {{ {self.block(depth - 1, in_loop)} }} else {{ {self.block(0, in_loop)} }}",
            ]
        if not self.is_plain:
            options += [self.pointer_declaration, lambda: f"if ({self.condition()}) {self.change_only()}"]
            options += [lambda: self.oddity(depth, in_loop)] * 2 if depth else []
        options.append(lambda: f"if ({self.condition()}) {self.pick('continue', 'break') if in_loop else 'continue'};")
        return self.pick(*options)

    def change_only(self):
        return self.change() if self.variables else self.access()

    def text(self):
        bound = lambda: self.pick(self.invariant, f"({self.invariant()} - 1)", f"({self.invariant()} + {self.invariant()})")
        self.headers = [("i", self.header("i", bound))]
        if self.rng.random() < 0.3:
            self.headers.append(("k", self.header("k", self.pick(lambda: bound, lambda: lambda: "i"))))
        self.numbers = [name for name, _ in self.headers] * 2
        nest = " ".join(f"{header} {{ STEP" for _, header in self.headers)
        body = self.block(self.rng.randint(0, 2), False)
        return f"{nest} ITERATION int sum = 0; {body} {'}' * len(self.headers)}"


def write_source(bodies, loops, clause):
    """Returns the line of each pragma."""
    lines, places = (C_MACROS + HELPERS).split("\n"), []
    for number, (body, loop) in enumerate(zip(bodies, loops)):
        lines += [f"void loop_{number}({PARAMETERS}) {{", f"#pragma gpu_launch(collapse = {len(loop.headers)}{clause})"]
        places.append(len(lines))
        lines += [body, "}"]
    Path("loops.c").write_text("\n".join(lines) + "\n")
    return places


def trip_counts(loop, described):
    """A stub knows the trips of each rectangular loop."""
    return "".join(
        f"Trips {name}_loop = {{0}}; {header} {name}_loop.trips++;\n"
        for name, header in loop.headers
        if f"{name}_loop." in described
    )


def write_oracle_input(bodies, loops, places, refused_lines):
    stubs = re.split(r'extern "C" int ', Path("loops.kernels.cu").read_text())[1:]
    text, cases = HELPERS, []
    for number, (body, loop, place, stub) in enumerate(zip(bodies, loops, places, stubs)):
        found = re.search(r"gpupp_array gpupp_arrays\[\d+\];(.*?)\w+\.uses\(", stub, re.DOTALL)
        loaded = re.findall(r"^ +\w[\w ]* \w+_(?:start|step) = .*?;\n", stub.split(".covers")[0], re.M | re.S)
        windows = re.findall(r"^ +gpupp::windows<\d+> gpupp_windows = \{\};\n", stub, re.M)
        described = "".join(loaded + windows) + (found.group(1) if found else "")
        text += f"void run_{number}({PARAMETERS}) {{ {body} }}\n"
        text += f"void describe_{number}({PARAMETERS}, gpupp_array *gpupp_arrays) {{\n"
        text += f"{trip_counts(loop, described)}{described}}}\n"
        cases.append(f"{{{place}, {int(place + 1 in refused_lines)}, run_{number}, describe_{number}}}")
    Path("loops.inc").write_text(text + "const Case cases[] = {" + ",\n".join(cases) + "};\n")


def main():
    seed, count = (int(value) for value in sys.argv[1:] + ["1", "150"][len(sys.argv) - 1 :])
    rng = random.Random(seed)
    loops = [Loop(rng) for _ in range(count)]
    bodies = [loop.text() for loop in loops]

    write_source(bodies, loops, "")
    checked = subprocess.run(["gpupp", "--check", "loops.c"], capture_output=True, text=True, check=False)
    refused_lines = {int(line) for line in re.findall(r"loops\.c:(\d+):\d+: error: iterations", checked.stderr)}
    places = write_source(bodies, loops, ", independent")
    translated = subprocess.run(["gpupp", "loops.c"], capture_output=True, text=True, check=False)
    if translated.returncode != 0:
        sys.exit(translated.stderr)

    write_oracle_input(bodies, loops, places, refused_lines)
    root = Path(os.environ["GPUPP_SOURCE_DIR"])
    subprocess.run(
        ["c++", "-std=c++17", "-w", "-I.", f"-I{root / 'include'}",
         "-fsanitize=signed-integer-overflow,shift", "-fsanitize-undefined-trap-on-error",
         root / "tests/scripts/support/range_oracle.cpp", "-o", "oracle"],
        check=True,
    )  # fmt: skip
    print(f"seed {seed}: {count} loops, {len(refused_lines)} with a proved dependence", flush=True)
    sys.exit(subprocess.run(["./oracle"], check=False).returncode)


if __name__ == "__main__":
    main()
