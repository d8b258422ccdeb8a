#!/usr/bin/env python3
"""Makes steps that store under a condition, into an array of which they read a row or a column.

Their data lets some probes pass, some fail ahead of a check that passes, and some steps really meet.
"""

import re
import sys
from random import Random

from seeded import compare, main

PROLOGUE = r"""
#include <stdio.h>
#include <stdlib.h>

static void call(const char *name, int (*step)(int, int, int, int, int *, int *), int m, int n,
                 int gap, unsigned seed, unsigned rarity) {
    const int w = n + gap, cells = 2 * (m + 2) * w + 8;
    int *d = malloc(cells * sizeof *d), *e = calloc(cells, sizeof *e);
    unsigned hash = 0;
    for (int at = 0; at < cells; at++) {
        seed = seed * 1664525u + 1013904223u;
        d[at] = (seed >> 8) % rarity ? 1 + (seed >> 20) % 60 : -(int)((seed >> 20) % 3);
    }
    for (int k = 0; k < m && k < n; k += 3)
        hash += step(m, n, w, k, d, e);
    for (int at = 0; at < cells; at++)
        hash = (hash * 33 + d[at]) * 33 + e[at];
    printf("%s %d %d %08x\n", name, m, n, hash);
    free(d);
    free(e);
}
"""
SIZES = [(1, 1), (2, 9), (9, 8), (17, 13), (12, 31)]


def header(random, name, end):
    return random.choice([f"for (int {name} = 0; {name} < {end}; {name}++)"] * 3 + [
        f"for (int {name} = {end} - 1; {name} >= 0; {name}--)",
        f"for (int {name} = 1; {name} < {end}; {name} += 2)"])


def step(random, name):
    place = random.choice(["({}) * w + {}"] * 3 + ["2 * (({}) * w + {})", "(m - ({})) * w + {}"]).format
    pivots = [place("i", "k"), place("k", "j"), place("k", "k"), place("k + 1", "j"), place("i", "k + 1")]
    own, first, second = (f"d[{at}]" for at in [place("i", "j")] + random.sample(pivots, 2))
    value = f"({first} + {second}) % 64"
    body = random.choice([
        f"if ({value} < {own}) {own} = {value};",
        f"{own} = {own} < {value} ? {own} : {value};",
        f"{own} |= {first} & {second};",
        f"{own} = {own} && ({first} || {second});",
        f"if ({value} < {own}) {{ {own} = {value}; e[{place('i', 'j')}] = e[{pivots[0]}] + k; count++; }}",
        f"if ({own} <= 0) {own} = j % 2 ? {value} : 5;",
        f"if ({own} < 0) {{ {own} = 7; {own} += {first}; }}"])
    loops = [header(random, "i", "m"), header(random, "j", "n")]
    random.shuffle(loops)
    return "\n".join([f"static int {name}(int m, int n, int w, int k, int *d, int *e) {{", "    int count = 0;",
                      "#pragma gpu_launch" + random.choice(["", "(collapse = 2)"]), *loops, body,
                      "    return count;", "}", ""])


def check(seed, folder, options, counts):
    random = Random(seed)
    names = [f"step{k}" for k in range(options.loops)]
    calls = [f'    call("{name}", {name}, {m}, {n}, {random.choice([0, 0, 3])}, {random.randrange(999)}, '
             f"{random.choice([20, 200, 99999])});" for name in names for m, n in SIZES]
    source = folder / f"pivots{seed}.c"
    source.write_text("\n".join([PROLOGUE, *(step(random, name) for name in names), "int main(void) {", *calls, "}"]))
    differences, said = compare(source, options)
    counts.update(re.findall(r"gpupp: (probe|check|launch|warning)", said))
    return differences


if __name__ == "__main__":
    sys.exit(main(__doc__, check, 8))
