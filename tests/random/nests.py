#!/usr/bin/env python3
"""Makes random nests under one bare pragma, and compares their bits with the serial program's.

The nests are imperfect, triangular and partly serial, with sums, searches and callees. Some count in
odd ways. Each is called with sizes, empty and odd ones among them, that lead to each kind of team.
"""

import re
import sys
from random import Random

from seeded import block, compare, main, run

PROLOGUE = r"""
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MATRICES = 4, VECTORS = 2 };
static float *matrix[MATRICES], *vector[VECTORS], *cube;
static unsigned *tally;
static size_t cells;

static float *filled(size_t count, unsigned seed) {
    float *values = malloc(count * sizeof *values);
    for (size_t k = 0; k < count; k++) {
        seed = seed * 1664525u + 1013904223u;
        values[k] = seed >> 28 ? (int)seed / 2147483648.0f : (seed >> 27 & 1) - 0.5f;
    }
    return values;
}

static unsigned digest(unsigned hash, float *values, size_t count) {
    for (size_t k = 0; k < count; k++) {
        unsigned bits = 1;
        if (!isnan(values[k]))
            memcpy(&bits, &values[k], sizeof bits);
        hash = (hash ^ bits) * 16777619u + (hash >> 15);
    }
    free(values);
    return hash;
}

typedef unsigned Nest(int, int, int, float *, float *, float *, const float *, const float *, float *,
                      float *, unsigned *);

static void call(const char *name, Nest *nest, int m, int n, int p, int overlaps) {
    cells = (size_t)(m + 2) * (n + 4);
    for (int k = 0; k < MATRICES; k++)
        matrix[k] = filled(cells, k);
    for (int k = 0; k < VECTORS; k++)
        vector[k] = filled(m + n + 4, 7 + k);
    cube = filled(cells * p + 1, 9);
    tally = calloc(m + 2, sizeof *tally);
    unsigned hash = nest(m, n, p, matrix[0], matrix[!overlaps], matrix[2], matrix[3], vector[0],
                         vector[1], cube, tally);
    for (int k = 0; k < MATRICES; k++)
        hash = digest(hash, matrix[k], cells);
    for (int k = 0; k < VECTORS; k++)
        hash = digest(hash, vector[k], m + n + 4);
    for (int k = 0; k < m + 2; k++)
        hash = hash * 31 + tally[k];
    free(tally);
    printf("%s(%d, %d, %d, %d) %08x\n", name, m, n, p, overlaps, digest(hash, cube, cells * p + 1));
}
"""
PARAMETERS = ("int m, int n, int p, float *a, float *b, float *c, const float *w, const float *v, "
              "float *r, float *cube, unsigned *tally")
ARGUMENTS = "m, n, p, a, b, c, w, v, r, cube, tally"
# Ways for an iteration to have an array of its own: before the loop, at its start, at its end.
OWN_ROWS = [("", "float row[n + 4];", ""), ("", "float row[LONGEST + 4];", ""), ("float row[n + 4];", "", ""),
            ("", "float *row = malloc((n + 4) * sizeof *row);", "free(row);"),
            ("", "float rows[2][n + 4], *row = rows[i & 1];", "")]
SIZES = [(0, 5), (3, 0), (1, 1), (5, 9), (37, 21), (3, 70), (150, 33), (2, 300), (11, 530), (1, 2700)]
LARGE_SIZES = [(1, 70001), (3, 20011), (40, 9001), (5000, 257), (300000, 17), (20001, 130)]


class Nest:
    """Iteration i owns row i + 1 of a, b and c, unless the marked loop is serial."""

    def __init__(self, random, name):
        self.random, self.name, self.callees = random, name, []
        self.is_by_columns = random.random() < 0.3
        self.is_serial = random.random() < 0.2
        self.declares_counter = random.random() < 0.8
        self.element = self.pick("cube[(i * n + j) * p + q]", "cube[(q * m + i) * n + j]")
        self.has_pragma = True
        self.is_oddly_spelt = random.random() < 0.4
        self.own_row = self.pick(*[None] * 5, *OWN_ROWS)
        self.is_by_columns &= not self.own_row
        self.in_callee = False
        count = random.choice([1, 1, 2, 3, 4, 6])
        self.body = [line for _ in range(count) for line in self.statement(0, False)]
        if self.is_serial:
            self.body += self.over("j", [f"{self.at('a', 'j')} += 0.5f * {self.at('a', 'j + 1', 'i')};"], False)
        self.keeps_scalars = count > 1 or random.random() < 0.5

    def pick(self, *choices):
        return self.random.choice(choices)

    def at(self, array, column, row="i + 1"):
        if array == "c" and self.own_row and not self.in_callee:
            return f"row[{column} + 1]"
        if self.is_by_columns:
            return f"{array}[({column} + 1) * (m + 2) + {row}]"
        return f"{array}[({row}) * (n + 4) + {column} + 1]"

    def value(self, written=None):
        array = self.pick(*(name for name in "abc" if name != written))
        load = self.at(array, self.pick("j", "j", "j", "j - 1", "j + 1", "n - j", "0"))
        other = self.pick("v[j]", "v[i]", "0.75f", "x", self.at("w", "j", self.pick("i", "i + 1")),
                          self.at(written or array, "j"))
        return self.pick(f"{load} * {other}", f"0.5f * ({load} - {other})", load)

    def over(self, counter, lines, in_steps):
        declared = f"int {counter}" if self.declares_counter else counter
        start = self.pick("0", "0", "0", "1", "i % 4", "i", "t" if in_steps else "0")
        end = self.pick("n", "n", "n", "n - 1", "n - i", "n - (int)(k % 3)")
        if self.is_oddly_spelt and self.random.random() < 0.7:
            return self.oddly_over(start, end, lines)
        return block(self.pick(*[f"for ({declared} = {start}; {counter} < {end}; {counter}++)"] * 4,
                               f"for ({declared} = {end} - 1; {counter} >= {start}; {counter}--)",
                               f"for ({declared} = {start}; {counter} <= {end}; {counter} += 3)"), lines)

    def oddly_over(self, start, end, lines):
        """`j` and `at` go together, in a loop that may count with either, or with neither."""
        uses_pointer = self.random.random() < 0.6
        body = [line.replace("v[j]", self.pick("*at", "at[0]")) if uses_pointer else line for line in lines]
        kind = self.pick("int", "long", "unsigned", "size_t")
        count = f"{kind} left = stop > j ? stop - j : 0;"
        steps = self.pick(["j++", "at++"], ["++at", "j += 1"], ["at = at + 1", "j = j + 1"])
        step, last_steps = ", ".join(steps), [f"{each};" for each in steps]
        down = f"j = stop > j ? stop : j, at = v + j; int first = {start};"
        loop = self.pick(
            block(f"while ({self.pick('j < stop', 'stop > j', 'at < v + stop', 'j + 1 <= stop')})",
                  [line.replace("continue;", f"{{ {step}; continue; }}") for line in body] + last_steps),
            block(f"for (; {self.pick('j < stop', 'at < v + stop', 'j - 2 < stop - 2')}; {step})", body),
            block(f"for (; {self.pick('j + 1 < stop', 'at + 2 <= v + stop')}; j += 2, at += 2)", body),
            [count, *block(f"for (; {self.pick('left--', 'left-- > 0', 'left-- != 0')}; {step})", body),
             self.pick("", "k += left % 7;")],
            [count, *block(f"for (; {self.pick('left', 'left > 0', 'left >= 1')}; --left, {step})", body)],
            [count, *block(f"for (const float *past = at + left; at != past; {step})", body)],
            [down, *block(f"while ({self.pick('j-- > first', '--j >= first')})", ["at--;", *body])])
        return block("", [f"{'int ' * self.declares_counter}j = {start};", f"int stop = {end};",
                          "stop = stop < 0 ? 0 : stop;", "const float *at = v + j;", *loop,
                          self.pick("", "", "k += j;", "k += at - v;")])

    def bulk(self):
        if self.is_by_columns:
            return self.scalar()
        to, length = self.at(self.pick(*"abc"), "0"), self.pick("n", "n / 2", "(size_t)(n + 1)")
        return [self.pick(f"memset(&{to}, 0, {length} * sizeof(float));",
                          f"memcpy(&{to}, {self.pick('v', '&' + self.at('w', '0'))}, sizeof *v * {length});")]

    def components(self):
        term = self.value()
        return [self.pick(f"pair.x += {term};", f"pair.y -= {term};", f"pair.y = pair.x + {term};",
                          f"three[{self.pick('0', '2', 'j & 1')}] += {term};", f"if ({term} > 0.9f) seen = 3;",
                          f"if ({term} < -0.9f) seen = {self.pick('3', '3', '0')};",
                          f"for (int e = 0; e < 3; e++) three[e] += v[j + e] * {term};")]

    def temporaries(self):
        """A struct or short array that is set in full before it is used, or not quite."""
        term, cell = self.value(), self.at(self.pick(*"abc"), "j")
        if self.random.random() < 0.5:
            return [f"near.x = {term};", self.pick(*["near.y = v[j];"] * 4, "if (v[j] > 0) near.y = x;", "near.y += 1;"),
                    self.pick(f"{cell} = 0.5f * (near.x - near.y);", "s += near.x * near.y;", "pair = near;")]
        fill = self.pick(*["for (int e = 0; e < 3; e++) gap[e] ="] * 4, "for (int e = 1; e < 3; e++) gap[e] =",
                         "for (int e = 0; e < 3; e++) gap[e] = 0.5f * gap[2] +", "for (int e = 0; e < 3; e++) gap[j % 3] =")
        return [f"{fill} v[j + e] * {term};", self.pick(f"{cell} = 0.5f * (gap[0] - gap[2]);", "s += gap[j & 1];")]

    def store(self):
        array = self.pick(*"abc")
        return [f"{self.at(array, 'j')} {self.pick('=', '=', '+=')} {self.value(array)};"]

    def recurrence(self):
        array = self.pick(*"abc")
        return [f"{self.at(array, 'j')} = 0.5f * {self.at(array, 'j - 1')} + v[j];"]

    def sum(self):
        term = self.value()
        return [self.pick(
            f"s += {term};", f"s += {term};", f"s -= {term};", f"s = {term} + s;", f"wide += {term};",
            f"if (v[j] > 0) s += {term};", f"r[i] += {term};", f"s *= 1 + 0.001f * ({term});",
            f"s = s + v[j] + {term};", f"hits += {term} > 0;", f"tally[i + 1] += {term} < 0.25f;",
            f"hits ^= j * 2654435761u * ({term} > 0);", f"tally[0] += {term} > 0.5f;", f"last = {term};")]

    def search(self):
        test = self.pick("<", ">", "<=", ">=")
        return ["{", f"    float e = {self.value()};", "    " + self.pick(
            f"if (e {test} best) best = e;", f"if (e {test} best) {{ best = e; where = j; }}",
            f"best = best {test} e ? best : e;", "best = fmaxf(best, fabsf(e));",
            f"if (e {test} 0.9f) where = j > where ? j : where;"), "}"]

    def planes(self):
        step = self.pick(f"{self.element} += v[j] * q;", f"s += {self.element};", f"hits += {self.element} > 0;")
        bound = self.pick("p", "p", "j % 2 * p", "p - i % 2")
        inner = block(f"for (int q = 0; q < {bound}; q++)", [step])
        if self.random.random() < 0.6:
            cell = self.at(self.pick(*"abc"), "j")
            deep_sum = self.pick(f"own += {self.element};", f"{cell} -= {self.element};",
                                 f"if ({self.element} > own) own = {self.element};")
            inner = ["float own = v[j];", *block(f"for (int q = 0; q < {bound}; q++)", [deep_sum]),
                     f"{cell} += 0.01f * own;",
                     *self.pick([], block("for (int q = 1; q < p; q++)", [f"{self.element} -= 0.01f * {cell};"]))]
        return block("for (int j = 0; j < n; j++)", inner)

    def scalar(self):
        cell = self.at(self.pick(*"abc"), self.pick("0", "n / 2", "n"))
        return [self.pick("x = 0.01f * s;", f"x = {cell};", f"{cell} = 0.01f * s;", f"{cell} += x;",
                          "x = 0.001f * r[i];", "r[i] = x;", "k = hits;", "k = where + 1;", "x = best;",
                          "k = tally[i + 1]++;", f"x = {cell} = 0.5f * x;", "x = last;", "tally[0] += k;",
                          f"assert({cell} != 12345);", f'if ({cell} == 12345) {{ puts("odd"); exit(1); }}')]

    def callee(self):
        name = f"{self.name}_part{len(self.callees)}"
        self.callees.append([])
        slot = len(self.callees) - 1
        self.in_callee = True
        lines = self.statement(2, False) + self.statement(2, False)
        self.in_callee = False
        self.callees[slot] = block(f"static float {name}({PARAMETERS}, int i, float x)", [
            *self.scalars(), *self.pick([], [], ["if (i % 5 == 3)", "    return 0;"]), *lines,
            *self.component_results(),
            "return 0.01f * (s + (float)wide + best + last) + 1e-4f * (hits % 7 + where + k % 5);"])
        return [f"x {self.pick('=', '-=')} {name}({ARGUMENTS}, i, x);"]

    def statement(self, depth, in_steps):
        kind = self.pick(*["loop"] * 8, "scalar", "scalar", "planes", "planes", "if", "steps", "callee",
                         *["bulk"] * self.is_oddly_spelt)
        if kind == "bulk":
            return self.bulk()
        if kind == "scalar":
            return self.scalar()
        if kind == "planes":
            return self.planes()
        if kind == "loop" or depth > 1:
            parts = [self.pick(*[self.store] * 5, *[self.sum] * 4, self.search, self.search, self.recurrence,
                               *[self.components, self.temporaries] * 3 * self.is_oddly_spelt)
                     for _ in range(self.pick(1, 1, 1, 2, 3))]
            skip = self.pick(*[[]] * 8, ["if (v[j] < -0.5f)", "    continue;"])
            return self.over("j", skip + [line for part in parts for line in part()], in_steps)
        if kind == "callee":
            return self.callee()
        is_steps = kind == "steps" and not in_steps
        lines = [line for _ in range(self.pick(1, 2, 3))
                 for line in self.statement(depth + 1, in_steps or is_steps) + self.jump(is_steps)]
        if is_steps:
            return block("for (int t = 0; t < p % 4; t++)", lines)
        return block(f"if ({self.pick('i % 3', 'x > 0', 'p > 1', 'r[i] < 0.5f')})", lines)

    def jump(self, is_possible):
        return [f"if ({self.pick('x > 0.3f', 't == 1', 'r[i] > 0.6f')})", f"    {self.pick('break', 'continue')};"
                ] if is_possible and self.random.random() < 0.2 else []

    def scalars(self):
        return ["float s = 0, best = 0.125f, last = 0;", "double wide = 1;", "unsigned hits = 0, k = 0;",
                "int where = -1, seen = 0, j;", "struct { float x, y; } pair = {0, 1}, near = {0, 0};",
                "float three[3] = {0}, gap[3] = {0};"]

    def component_results(self):
        return ["s += pair.x + pair.y + three[0] - three[1] + three[2] + seen;"] * self.is_oddly_spelt

    def lines(self):
        results = [*self.component_results(), "r[i] += s + (float)wide + best + last + x;",
                   "tally[i + 1] += hits + where + k;", "total += hits;"]
        body = ["float x = 0.25f;", *self.scalars(), *self.body, *results * self.keeps_scalars]
        before, start, end = self.own_row or ("", "", "")
        if self.own_row:
            body = [start, "for (int e = 0; e < n + 4; e++)", "    row[e] = v[e] * i;", *body,
                    "for (int e = 0; e < n + 4; e++)", "    c[(i + 1) * (n + 4) + e] += row[n + 3 - e];", end]
        return [line for callee in reversed(self.callees) for line in callee] + block(
            f"static unsigned {self.name}({PARAMETERS})",
            ["unsigned total = 0;", before, *[f"#pragma gpu_launch // {self.name}"] * self.has_pragma,
             *block("for (int i = 0; i < m; i++)", body), "return total;"])


def program_text(nests, calls, longest):
    lines = [f"enum {{ LONGEST = {longest} }};", *PROLOGUE.splitlines()] + [line for nest in nests for line in nest.lines()]
    return "\n".join(lines + block("int main(void)", calls + ["return 0;"])) + "\n"


def drop_refused(source, nests, calls, longest):
    """Only a serial loop may be refused. Returns the faults."""
    source.write_text(program_text(nests, calls, longest))
    lines, faults = source.read_text().splitlines(), []
    for line, message in re.findall(r":(\d+):\d+: error: (.*)", run(["gpupp", "--check", source]).stderr):
        number = next(found[1] for text in reversed(lines[:int(line)])
                      if (found := re.match(r"static \w+ nest(\d+)", text)))
        nest = next(nest for nest in nests if nest.name == f"nest{number}")
        nest.has_pragma = False
        faults += [] if nest.is_serial else [f"{nest.name} is refused: {message}"]
    source.write_text(program_text(nests, calls, longest))
    return faults


def depth_for(random, cells):
    return random.choice([0, 1, 2, 3] + [37, 300] * (cells < 1000) + [41] * (cells < 400000 and cells > 50000))


def check(seed, folder, options, counts):
    random = Random(seed)
    nests = [Nest(random, f"nest{k}") for k in range(options.loops)]
    sizes = SIZES + LARGE_SIZES * (options.backend != "emu")
    calls = [f'call("{nest.name}", {nest.name}, {m}, {n}, {depth_for(random, m * n)}, {int(random.random() < 0.15)});'
             for nest in nests for m, n in sizes if not (nest.is_serial and m > 5000)]
    source = folder / f"nests{seed}.c"
    faults = drop_refused(source, nests, calls, max(n for _, n in sizes))
    counts.update("launched" if nest.has_pragma else "refused" for nest in nests)
    differences, said = compare(source, options)
    counts.update("teams " + kind for kind in re.findall(r"teams \S+ threads=\d+ (.*)", said))
    return faults + differences


if __name__ == "__main__":
    sys.exit(main(__doc__, check, 12))
