#!/usr/bin/env python3
"""Every level, order of axes and fit, over one to three loops, under every schedule and several
shapes: each iteration must run exactly once.

Given a file name, this only writes the program there, so that it can be built for a GPU.
"""

import itertools
import math
import os
import subprocess
import sys
from pathlib import Path

ORDERS = ["".join(axes) for count in (1, 2, 3) for axes in itertools.permutations("xyz", count)]
BLOCK = {"x": 4, "y": 3, "z": 2}
GRID = {"x": 3, "y": 2, "z": 2}
COUNTERS = "kij"  # the innermost first

HEAD = """#include <gpupp.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 1 << 16, INNER_ROWS = 2 };
static int visits[CELLS];
#define VISIT(outer, i, j, k) visits[(((outer) * nj + (j)) * ni + (i)) * nk + (k)]++
"""

TAIL = """
static int check(const Trial *trial, gpupp_config config) {
    const int *n = trial->trips;
    int cells = n[0] * n[1] * n[2] * (trial->is_inner ? INNER_ROWS : 1);
    memset(visits, 0, 2 * cells * sizeof *visits);
    trial->run(config, n[0], n[1], n[2]);
    for (int cell = 0; cell < 2 * cells; cell++)
        if (visits[cell] != (cell < cells)) {
            printf("%s over %d,%d,%d with block %ld, grid %ld, iters_per_thread %ld, schedule %d: "
                   "iteration %d ran %d times\\n", trial->clauses, n[0], n[1], n[2], config.block.x,
                   config.grid.x, config.iters_per_thread, config.schedule, cell, visits[cell]);
            return 1;
        }
    return 0;
}

int main(void) {
    int launches = 0, failures = 0;
    for (const Trial *trial = trials; trial < trials + sizeof trials / sizeof *trials; trial++)
        for (int schedule = 0; schedule <= GPUPP_BLOCKED; schedule++)
            for (int shape = 0; shape < 4; shape++) {
                gpupp_config config = {.schedule = schedule};
                if (shape > 0 || trial->is_inner)
                    config.block = gpupp_block(4, 3, 2);
                if (shape == 2 && trial->has_grid)
                    config.grid = gpupp_grid(3, 2, 2);
                if (shape == 3)
                    config.iters_per_thread = trial->has_grid ? 5 : CELLS;
                failures += check(trial, config);
                launches++;
            }
    printf("%d launches, %d wrong\\n", launches, failures);
    return failures > 0;
}
"""


def factors(count, how_many):
    """That many trip counts with this product, as few of them 1 as can be."""
    if how_many == 1:
        return [count]
    first = next((f for f in range(2, count) if count % f == 0), 1)
    return [first, *factors(count // first, how_many - 1)]


def trip_counts(level, axes, fit, depth):
    """Of the loops, the innermost first: what BLOCK and GRID cover exactly, less, or more."""
    positions = [(BLOCK[a] if level != "block" else 1) * (GRID[a] if level != "thread" else 1)
                 for a in axes]
    last = min(depth, len(axes)) - 1
    exact = positions[:last] + factors(math.prod(positions[last:]), depth - last)
    change = {"exact": lambda n: n, "direct": lambda n: max(1, n - 1), "loop": lambda n: 2 * n + 1}
    return [change[fit](n) for n in exact] + [1] * (3 - depth)


def function(name, clauses, depth, is_inner):
    loops = "".join(f"    for (int {c} = 0; {c} < n{c}; {c}++)\n" for c in reversed(COUNTERS[:depth]))
    point = ", ".join(c if c in COUNTERS[:depth] else "0" for c in "ijk")
    if is_inner:
        launch = ("#pragma gpu_launch(config=config)\n    for (int row = 0; row < INNER_ROWS; row++) {\n"
                  f"#pragma gpu_loop({clauses})\n{loops}        VISIT(row, {point});\n    }}\n")
    else:
        launch = f"#pragma gpu_launch({clauses}, config=config)\n{loops}        VISIT(0, {point});\n"
    return f"\nstatic void {name}(gpupp_config config, int nk, int ni, int nj) {{\n{launch}}}\n"


def program(kind):
    level = "thread" if kind == "inner" else kind
    functions, trials = [], []
    for axes, fit, depth in itertools.product(ORDERS, ("loop", "direct", "exact"), (1, 2, 3)):
        name = f"{kind}_{axes}_{fit}_{depth}"
        clauses = f"collapse={depth}, mapping={level}.{axes}.{fit}"
        trips = ", ".join(map(str, trip_counts(level, axes, fit, depth)))
        functions.append(function(name, clauses, depth, kind == "inner"))
        trials.append(f'    {{{name}, "{clauses}", {{{trips}}}, {int(kind == "inner")}, '
                      f'{int(kind != "thread")}}},\n')
    return functions, trials


def source():
    parts = [program(kind) for kind in ("global", "block", "thread", "inner")]
    return (HEAD + "".join(text for functions, _ in parts for text in functions) + """
typedef struct {
    void (*run)(gpupp_config config, int nk, int ni, int nj);
    const char *clauses;
    int trips[3], is_inner, has_grid;
} Trial;

static const Trial trials[] = {
""" + "".join(text for _, trials in parts for text in trials) + "};\n" + TAIL)


def main():
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_text(source())
        return
    Path("sweep.c").write_text(source())
    subprocess.run(["gpupp-cc", "-O0", "sweep.c", "-o", "sweep"], check=True)
    subprocess.run(["./sweep"], check=True, env={**os.environ, "GPUPP_OFFLOAD": "require"})


if __name__ == "__main__":
    main()
