#!/usr/bin/env python3
"""Makes random products and their kin, and compares their bits with the serial program's.

Each is spelt in one of many ways, and called with sizes that are 0, 1, prime, or one off a tile's. Every
array is an allocation of its exact size, so that AddressSanitizer sees a load too many.
"""

import re
import sys
from random import Random

from seeded import block, compare, main

PROLOGUE = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, T, count, m, n, depth, overlaps)                                               \
    do {                                                                                          \
        const size_t sizes[] = {count * (m + 1) * (depth + 1), count * (n + 1) * (depth + 1),     \
                                count * (m + 1) * (n + 2), m + n + depth + 1};                    \
        T *arrays[4];                                                                             \
        unsigned hash = 0;                                                                        \
        for (int which = 0; which < 4; which++) {                                                 \
            arrays[which] = malloc(sizes[which] * sizeof(T));                                     \
            for (size_t at = 0; at < sizes[which]; at++)                                          \
                arrays[which][at] = (T)((int)((at + which) * 2654435761u % 41) - 20) / (T)7;      \
        }                                                                                         \
        name(count, m, n, depth, arrays[0], arrays[1], arrays[2], arrays[overlaps ? 2 : 3]);      \
        for (size_t at = 0; at < sizes[2] * sizeof(T); at++)                                      \
            hash = hash * 33 + ((unsigned char *)arrays[2])[at];                                  \
        for (int which = 0; which < 4; which++)                                                   \
            free(arrays[which]);                                                                  \
        printf(#name "(%d, %d, %d, %d) %08x\n", count, m, n, depth, hash);                        \
    } while (0)
"""
EDGES = [0, 1, 15, 17, 63, 64, 65, 127, 129, 131, 193, 257]
DEPTHS = [0, 1, 7, 8, 9, 15, 16, 17, 33, 37]


class Product:
    def __init__(self, random, name):
        self.pick = lambda *choices: random.choice(choices)
        self.name, self.callees = name, []
        self.type = self.pick("float", "float", "double", "int")
        self.form = self.pick("scalar", "scalar", "element", "ikj", "kij", "callee", "search", "pair", "chain", "own_row")
        self.is_batched = self.pick(False, False, True)
        if self.form == "kij":  # the marked loop may be the sum's, whose order is then free
            self.type = "int"
        self.a = "a[" + self.batch("(m + 1) * (depth + 1)") + self.pick("i * depth + k", "i * (depth + 1) + k + 1", "k * m + i") + "]"
        self.b = "b[" + self.pick(self.batch("n * depth"), "") + self.pick("j * depth + k", "k * n + j", "k * (n + 1) + j") + "]"
        self.c = "c[" + self.batch("(m + 1) * (n + 2)") + self.pick("i * n + j", "i * (n + 2) + j", "j * m + i") + "]"
        self.columns = self.pick(*["j = 0; j < n; j++"] * 4, "j = n - 1; j >= 0; j--", "j = 1; j < n; j += 2", "j = i; j < n; j++",
                                 "j = 0; j < i - m + n; j++", "j = i + 1; j <= n - 1; ++j")

    def batch(self, stride):
        return f"h * {stride} + " * self.is_batched

    def step(self, sum):
        a, b = self.a, self.b
        return self.pick([f"{sum} += {a} * {b};"], [f"{sum} = {sum} + 2 * {a} * {b};"], [f"{sum} -= {b} * {a} * v[k];"],
                         [f"{self.type} gap = {a} - {b};", f"{sum} += gap * gap;"],
                         [f"if ({a} + {b} < {sum})", f"    {sum} = {a} + {b};"])

    def over_depth(self, lines):
        return block("for (int " + self.pick("k = 0; k < depth; k++", "k = 0; k < depth; k++", "k = depth - 1; k > 0; k--") + ")", lines)

    def row(self):
        over_columns = f"for (int {self.columns})"
        start = self.pick("0", "v[j]", f"2 * {self.c}")
        if self.form == "ikj":
            return (block(over_columns, [f"{self.c} = {start};"]) * self.pick(0, 1, 1) +
                    self.over_depth(block(over_columns, self.step(self.c))) +
                    block(over_columns, [f"{self.c} *= 3;"]) * self.pick(0, 1))
        if self.form == "kij":
            return block(over_columns, self.step(self.c))
        if self.form == "element":
            return block(over_columns, [f"{self.c} = {start};"] * self.pick(0, 1) + self.over_depth(self.step(self.c)))
        summed = [f"{self.type} sum = {'1' if self.form == 'search' else start};", *self.over_depth(self.step("sum"))]
        if self.form == "search":
            return [f"{self.type} best = 9;", "int where = -1;",
                    *block(over_columns, summed + ["if (sum <= best) {", "    best = sum;", "    where = j;", "}"]),
                    f"c[{self.batch('m')}i] = best + where;"]
        if self.form == "pair":
            return block(over_columns, [f"{self.type} sum = {start}, other = 1;",
                                        *self.over_depth(block("", self.step("sum")) + block("", self.step("other"))), f"{self.c} = sum - other;"])
        if self.form == "chain":
            return block(over_columns, summed + [f"{self.c} = sum;"]) + self.pick(
                block(over_columns, [f"{self.c} += v[j];"]), self.over_depth(block(over_columns, self.step(self.c))))
        if self.form == "own_row":
            return [f"{self.type} row[n + 1];", *block(over_columns, summed + ["row[j] = sum;"]), *block(over_columns, [f"{self.c} += row[j];"])]
        if self.form == "callee":
            self.callees = block(f"static {self.type} {self.name}_sum({self.parameters()}, int h, int i, int j)", summed + ["return sum;"])
            return block(over_columns, [f"{self.c} = {self.name}_sum(count, m, n, depth, a, b, c, v, {'h' if self.is_batched else 0}, i, j);"])
        return block(over_columns, summed + [f"{self.c} = {self.pick('sum', 'sum > 0 ? sum : 0', 'sum + v[i]')};"])

    def parameters(self):
        return "int count, int m, int n, int depth, const {0} *a, const {0} *b, {0} *c, const {0} *v".format(self.type)

    def lines(self):
        beside = ["c[i * (n + 2) + n + 1] = v[i];"] * (self.c == "c[i * (n + 2) + j]" and self.form == "scalar")
        nest = block("for (int i = 0; i < m; i++)", beside + self.row())
        nest = self.over_depth(nest) if self.form == "kij" else nest
        nest = block("for (int h = 0; h < count; h++)", nest) if self.is_batched else nest
        return self.callees + block(f"static void {self.name}({self.parameters()})", ["#pragma gpu_launch", *nest])

    def calls(self):
        sizes = [(self.pick(*EDGES), self.pick(*EDGES), self.pick(*DEPTHS)) for _ in range(5)] + [(129, 193, 19)]
        sizes += [(17001, 35, 17) if self.form == "search" else (1537, 1411, 9)] * self.pick(0, 0, 1)
        return [f"CALL({self.name}, {self.type}, {self.pick(1, 3) if m < 1000 else 1}, {m}, {n}, {depth}, {int(16 < m < n < 130 and depth == 9)});"
                for m, n, depth in sizes]


def check(seed, folder, options, counts):
    random = Random(seed)
    products = [Product(random, f"product{k}") for k in range(options.loops)]
    source = folder / f"contractions{seed}.c"
    source.write_text("\n".join([PROLOGUE, *(line for product in products for line in product.lines()),
                                 *block("int main(void)", [line for product in products for line in product.calls()])]) + "\n")
    faults, said = compare(source, options)
    counts.update(products=len(products), tiled=said.count("schedule: tiled"))
    counts.update(f"launches with tiles of {rows} rows" for rows in re.findall(r"tiles \S+ rows=(\d+)", said))
    return faults if faults or "schedule: tiled" in said else ["nothing was tiled"]


if __name__ == "__main__":
    sys.exit(main(__doc__, check, 6))
