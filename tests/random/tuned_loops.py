#!/usr/bin/env python3
"""Makes random nests that are blocked and unrolled by hand, and compares their bits with the serial program's.

Some have a slip, or a dependence, that makes them other than the plain loops that they resemble.
"""

import sys
from random import Random

from seeded import block, compare, main

PROLOGUE = r"""
#include <stdio.h>
#include <stdlib.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
static inline int least(int a, int b) { return a > b ? b : a; }

static void call(void (*nest)(int, int, int, int, const double *, const double *, double *), int m, int n, int depth, int size) {
    const int room = (m + n + depth + 40) * (m + n + depth + 40);
    double *a = malloc(room * sizeof *a), *b = malloc(room * sizeof *b), *c = malloc(room * sizeof *c);
    unsigned hash = 0;
    for (int at = 0; at < room; at++)
        a[at] = (at % 37 - 18) / 7.0, b[at] = (at % 23 - 9) / 3.0, c[at] = at % 5 / 9.0;
    nest(m, n, depth, size, a, b, c);
    for (size_t at = 0; at < room * sizeof *c; at++)
        hash = hash * 33 + ((unsigned char *)c)[at];
    printf("%d %d %d %d %08x\n", m, n, depth, size, hash);
    free(a), free(b), free(c);
}
"""
ENDS = {"i": "m", "j": "n", "k": "depth"}


class Nest:
    def __init__(self, random, name):
        self.random, self.name = random, name
        self.pick = lambda *choices: random.choice(choices)
        self.step = self.pick(*["{c} += {a} * {b};"] * 5, "{c} = {c} / 2 + {a} * {b};", "{c} = {next} / 2 + {a};", "{c} = {a} + {b};")
        self.tuning = {axis: self.pick("plain", "blocked", "blocked", "unrolled") for axis in ENDS}

    def blocked(self, axis):
        """The outer header, the inner one, and the value of the axis."""
        end, size, outer = ENDS[axis], self.pick("size", "size", "8"), axis * 2
        length = self.pick(*[size] * 9, f"{size} - 1")
        first, header = self.pick(*[(outer, f"for (int {outer} = 0; {outer} < {end}; {outer} += {size})")] * 3,
                                  (f"{outer} * {size}", f"for (int {outer} = 0; {outer} < {end} / {size} + {self.pick(0, 1)}; {outer}++)"))
        if self.pick(0, 0, 1):
            trips = self.pick(length, f"least({length}, {end} - {first})")
            return header, f"for (int {axis} = 0; {axis} < {trips}; {axis}++)", f"({first} + {axis})"
        test = self.pick(f"< MIN({first} + {length}, {end})", f"< {first} + {length} && {axis} < {end}", f"<= least({end} - 1, {first} + {length} - 1)",
                         f"< {first} + {length}")
        return header, f"for (int {axis} = {first}; {axis} {test}; {axis}++)", axis

    def body(self, values):
        i, j, k = (values[axis] for axis in "ijk")
        return self.step.format(c=f"c[{i} * (n + 20) + {j}]", next=f"c[{i} * (n + 20) + {j} + 1]", a=f"a[{i} * depth + {k}]", b=f"b[{k} * n + {j}]")

    def loops(self, headers, copies):
        if not headers:
            return [self.body(values) for values in copies]
        (axis, header), rest = headers[0], headers[1:]
        if header:
            return block(header, self.loops(rest, copies))
        end, count = ENDS[axis], self.pick(2, 3)
        offsets = self.pick(*[range(count)] * 8, range(count)[::-1], [0] * count)
        pairs = self.pick([(values, by) for values in copies for by in offsets], [(values, by) for by in offsets for values in copies])
        test = self.pick(f"{axis} + {count - 1} < {end}", f"{axis} <= {end} - {count}", f"{axis} < {end} / {count} * {count}", f"{axis} < {end}")
        unrolled = block(f"for ({axis} = 0; {test}; {axis} += {count})", self.loops(rest, [{**values, axis: f"({axis} + {by})"} for values, by in pairs]))
        if len(headers) == self.depth:
            return unrolled
        start = self.pick("", "", f"{axis} = {end} - {end} % {count}")
        return unrolled + block(f"for ({start}; {axis} < {end}; {axis}++)", self.loops(rest, copies)) * self.pick(0, 1, 1)

    def lines(self):
        outer, inner, values = [], [], {axis: axis for axis in ENDS}
        for axis, end in ENDS.items():
            header = f"for (int {axis} = 0; {axis} < {end}; {axis}++)" if self.tuning[axis] == "plain" else None
            if self.tuning[axis] == "blocked":
                around, header, values[axis] = self.blocked(axis)
                outer.append((axis, around))
            inner.append((axis, header))
        self.random.shuffle(outer)
        self.random.shuffle(inner)
        headers = outer + inner
        # Sums keep their bits unless the marked loop is theirs.
        headers.insert(0, headers.pop(next(at for at, (axis, _) in enumerate(headers) if axis == "i")))
        self.depth = len(headers)
        counters = [f"int {axis};" for axis in ENDS if self.tuning[axis] == "unrolled"]
        return block(f"static void {self.name}(int m, int n, int depth, int size, const double *a, const double *b, double *c)",
                     [*counters, "#pragma gpu_launch", *self.loops(headers, [values])])

    def calls(self):
        sizes = [(144, 168, 24, 4), (131, 137, 19, 7), (self.pick(0, 1, 5), self.pick(0, 2, 9), self.pick(0, 1, 8), 3)]
        return [f"call({self.name}, {m}, {n}, {depth}, {size});" for m, n, depth, size in sizes]


def check(seed, folder, options, counts):
    random = Random(seed)
    nests = [Nest(random, f"nest{k}") for k in range(options.loops)]
    source = folder / f"tuned{seed}.c"
    source.write_text("\n".join([PROLOGUE, *(line for nest in nests for line in nest.lines()),
                                 *block("int main(void)", [line for nest in nests for line in nest.calls()])]) + "\n")
    faults, said = compare(source, options)
    counts.update(nests=len(nests), offered=said.count("_quick\n"), tiled=said.count("schedule: tiled"))
    return faults


if __name__ == "__main__":
    sys.exit(main(__doc__, check, 6))
