#!/usr/bin/env python3
"""Makes random loops of scans, filters, searches and inductions, and compares them with the serial program.

A loop mixes up to four of them. Some are only nearly idioms: those may be refused, but never be wrong.
"""

import re
import sys
from random import Random

from seeded import block, compare, main, run

PROLOGUE = r"""
#include <stdio.h>
#include <stdlib.h>

static unsigned long hash;
static void mix(unsigned long value) { hash = (hash ^ value) * 1099511628211ul + (hash >> 29); }

/* Each array has a margin on both sides, and room for eight items an iteration. */
#define CALL(T, loop, n, k, overlap)                                                               \
    do {                                                                                           \
        T *all[5];                                                                                 \
        unsigned seed = n + k;                                                                     \
        for (int array = 0; array < 5; array++) {                                                  \
            all[array] = malloc((8 * n + 256) * sizeof(T));                                        \
            for (int at = 0; at < 8 * n + 256; at++)                                               \
                all[array][at] = (T)((seed = seed * 1664525u + 1013904223u) >> 16 & 8191) / 64;    \
        }                                                                                          \
        if (k > 1)                                                                                 \
            all[0][8 + n / k] = all[0][8 + n - n / 7] = 200;                                       \
        struct loop##_state state = {3, 5};                                                        \
        hash = 0;                                                                                  \
        mix(loop(n, k, all[overlap == 1] + 8, all[1] + 8, all[overlap == 2 ? 1 : 2] + 8 + (overlap == 2), \
                 all[3] + 8, all[overlap == 3 ? 0 : 4] + 8, &state));                              \
        mix((long)state.total), mix(state.count);                                                  \
        for (int array = 0; array < 5; free(all[array++]))                                         \
            for (int at = 0; at < 8 * n + 256; at++)                                               \
                mix((long)all[array][at]);                                                         \
        printf("%s(%d, %d, %d) %lx\n", #loop, n, k, overlap, hash);                                \
    } while (0)
"""
SIZES = [0, 1, 2, 37, 257, 2049, 9001]
LARGE_SIZES = [70001, 300007]

# In these, VALUE and TEST are drawn afresh each time. All numbers are whole, so sums are exact.
IDIOMS = [
    "s += VALUE;", "if (TEST) s -= VALUE;", "*work += VALUE;", "state->total += VALUE;", "work[1] = work[1] + VALUE;",
    "if (x[i] > best) { best = x[i]; where = i; payload = b[i]; }",
    "if (x[i] >= best) { best = x[i]; where = i; }", "if (x[i] < x[where]) where = i;",
    "if (TEST) flag = 1;", "if (TEST) last = VALUE;", "if (TEST) where = i;",
    "s += VALUE; a[i] = s;", "a[i] = s; s += x[i];", "b[i] = s += VALUE;", "a[i] = a[i - 1] + x[i];",
    "{ T here = b[i]; b[i] = s; s += here; }", "if (x[i] > best) best = x[i]; b[i] = best;",
    "b[i] = b[i - 1] > x[i] ? b[i - 1] : x[i];", "if (TEST) s = 0; else s += x[i]; a[i] = s;",
    "h = h * 31 + (unsigned)x[i];", "h = h * 1664525u + 1013904223u; b[i] = h >> 25;",
    "h ^= (unsigned)x[i]; a[i] = h & 255;", "if (TEST) last = x[i]; a[i] = last;",
    "run = TEST ? run + 1 : 0; if (run > longest) longest = run;",
    "run += (int)x[i] - 64; if (run < 0) run = 0; b[i] = run;",
    "if (TEST) out[count++] = VALUE;", "if (TEST) { out[count] = x[i]; count++; }",
    "if (TEST) out[state->count++] = x[i];", "if (TEST) *p++ = x[i];",
    "if (TEST) { out[count++] = i % 9; out[count++] = x[i]; }", "if (TEST) a[i] = b[taken++];",
    "for (int j = 0; j < (int)x[i] % 3; j++) out[count++] = j;",
    "if (x[i] == 200) break;", "if (x[i] == 200) { where = i; break; }", "if (x[i] == 200) return i;",
    "if (x[i] == 200) goto done;", "s += x[i]; if (s > 9000 * k) break;",
    "a[i] = index % 100; index += 3;", "out[index++] = x[i];", "*p = x[i]; p += 2;", "index += k; b[i] = index % 50;",
    "a[i] = x[i] + last; last = x[i];", "b[i] = older; older = last; last = x[i];", "b[i] = x[where]; where = i;",
    "a[i] = a[i + 1] + x[i];", "b[i] = b[i + 2] + b[i + 1];", "a[i] = a[i + k] + 1;",
    "a[i] = b[i - 1] + 1; b[i] = x[i] * 2;", "b[i] = x[i] + 1; a[i] = b[i - 1] + b[i];",
    "for (int j = 0; j < 4; j++) work[j + 2] = x[i] + j; a[i] = work[2] * work[5];",
    "for (int j = 0; j <= k; j++) work[j + 2] = x[i + j % 2]; for (int j = 0; j <= k; j++) b[i] += work[k - j + 2];",
    "if (TEST) continue;", "a[i] = VALUE;", "b[i] += x[i];", "add(&s, x[i]); a[i] = s;",
]
NEARLY = [
    "s = s / 2 + x[i];", "a[i] = a[i - 1] / 2 + x[i];", "a[i] = a[i - 2] + x[i];", "if (s > 500) s = 0; s += x[i];",
    "if (x[i] > last) last = x[i] - 9;", "if (TEST) out[count++] = x[i]; else if (count) count--;",
    "if (TEST) { out[count] = out[count - 1] / 2 + x[i]; count++; }", "out[count] = x[i]; count += TEST;",
    "out[count + 1] = x[i]; out[count] = 1; count += TEST;", "h = h * h + (unsigned)x[i];", "h = h * 3 ^ (unsigned)x[i];",
    "a[i] = 7; if (a[i + 1] == 7) break;", "a[i + 1] = x[i]; if (a[i] == 200) break;",
    "if (TEST) work[2] = x[i]; a[i] = work[2];", "for (int j = 1; j <= k; j++) work[j] = x[i]; a[i] = work[2];",
    "a[i] = a[i - k] / 2 + 1;", "a[i] = b[i - 1] / 2; b[i] = a[i] + x[i];", "out[(int)x[i]] = s; s += 1;",
    "if (count < 40 && TEST) out[count++] = x[i];", "small += (unsigned char)x[i]; a[i] = small;",
    "small += (unsigned char)x[i]; if (small > 99) small = 99; a[i] = small;", "flag = !flag; a[i] = flag;",
    "b[i] = b[n / 2] / 2 + 1;", "if (TEST) a[taken++] = a[i];", "last = best; best = x[i] > last ? x[i] : last - 1;",
]
HEADERS = ["for (int i = 0; i < n; i++)"] * 8 + [
    "for (i = 0; i < n; i++)", "for (i = 1; i + 1 < n; i++)", "for (i = n; i-- > 0;)",
    "for (int i = 0; i < n; i += 2)", "for (int i = n - 1; i >= 0; i--)", "for (i = 0, index = 2; i < n; i++, index++)",
    "for (i = 0; i < n && x[i] != 200; i++)", "for (int i = 0, end = n - 1; i < end; i++, end--)"]
TESTS = ["x[i] > 70", "(int)x[i] % 3 == 0", "i % 5 < 2", "x[i] > x[i + 1]", "x[i] == 127", "x[i] > b[i]"]
VALUES = ["x[i]", "x[i]", "x[i] * 2", "x[i + 1]", "(T)(i % 7)", "b[i]", "1"]


class Loop:
    def __init__(self, random, name):
        self.name, self.has_pragma = name, True
        count = random.choice([1, 1, 1, 2, 2, 3, 4])
        is_near = random.random() < 0.25
        self.parts = random.sample(IDIOMS, count - is_near) + random.sample(NEARLY, is_near)
        random.shuffle(self.parts)
        self.header = random.choice(HEADERS)
        self.type = random.choice(["unsigned", "unsigned long"] + ["long", "double"] * (count < 3 and not is_near))
        self.must_launch = count == 1 and not is_near and self.header == HEADERS[0]
        self.body = [re.sub("TEST|VALUE", lambda word: random.choice(TESTS if word[0] == "TEST" else VALUES), part)
                     for part in self.parts]

    def lines(self):
        scalars = "s best payload last older h i where run longest count taken index flag small".split()
        return [f"#define T {self.type}", f"#define add {self.name}_add",
                f"struct {self.name}_state {{ T total; int count; }};",
                "static inline void add(T *to, T amount) { *to += amount; }", *block(
                    f"static long {self.name}(int n, int k, const T *x, T *a, T *b, T *work, T *out, "
                    f"struct {self.name}_state *state)", [
                        "T s = 4, best = 9, payload = 0, last = 1, older = 2, *p = out;", "unsigned h = 7;",
                        "int i = -1, where = 0, run = 0, longest = 0, count = 0, taken = 0, index = 0, flag = 0;",
                        "unsigned char small = 0;", *[f"#pragma gpu_launch // {self.name}"] * self.has_pragma,
                        *block(self.header, self.body), "mix(1);", "done:",
                        *[f"mix((long){name});" for name in scalars], "return p - out;"]),
                "#undef T", "#undef add"]

    def calls(self, random, sizes):
        may_overlap = self.type.startswith("unsigned") and not any("(int)x" in line for line in self.body)
        return [f"CALL({self.type}, {self.name}, {n}, {random.choice([0, 1, 2, 3])}, "
                f"{random.choice([0] * 12 + [1, 2, 3]) * may_overlap});" for n in sizes]


def program_text(loops, calls):
    lines = PROLOGUE.splitlines() + [line for loop in loops for line in loop.lines()]
    return "\n".join(lines + block("int main(void)", calls + ["return 0;"])) + "\n"


def drop_refused(source, loops, calls):
    """A loop that is one idiom may not be refused. Returns the faults."""
    source.write_text(program_text(loops, calls))
    lines, faults = source.read_text().splitlines(), []
    for line, message in re.findall(r":(\d+):\d+: error: (.*)", run(["gpupp", "--check", source]).stderr):
        loop = loops[int(next(found[1] for text in reversed(lines[:int(line)])
                              if (found := re.match(r"#define add loop(\d+)", text))))]
        loop.has_pragma = False
        if loop.must_launch or "a fault in gpupp" in message:
            faults.append(f"{loop.name} is refused: {message}: {loop.header} {loop.body}")
    source.write_text(program_text(loops, calls))
    return faults


def check(seed, folder, options, counts):
    random = Random(seed)
    loops = [Loop(random, f"loop{k}") for k in range(options.loops)]
    calls = [call for loop in loops for call in loop.calls(random, SIZES + LARGE_SIZES * (options.backend != "emu"))]
    source = folder / f"idioms{seed}.c"
    faults = drop_refused(source, loops, calls)
    counts.update("launched" if loop.has_pragma else "refused" for loop in loops)
    differences, said = compare(source, options)
    counts.update("on the host in some call" for _ in re.findall("ran on the host", said))
    return faults + differences


if __name__ == "__main__":
    sys.exit(main(__doc__, check, 30))
