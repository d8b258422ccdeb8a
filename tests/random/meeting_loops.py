"""Small nests whose iterations may well meet. Each is both C and something that Python can run, so
that what really meets is known by brute force."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Callable

WORDS = 640  # of each allocation; pointers start in the middle
INDICES = 48
MASK = 0xFFFFFFFF

PROLOGUE = f"""\
#include <stdio.h>
#include <stdlib.h>

enum {{ WORDS = {WORDS}, INDICES = {INDICES} }};
static unsigned *first, *second, *singles[INDICES], *rows[INDICES];
static int *keys;

static void fill(void) {{
    for (unsigned w = 0; w < WORDS; w++) {{
        first[w] = w * 7 % 23;
        second[w] = w * 11 % 19;
    }}
    for (unsigned r = 0; r < INDICES; r++)
        for (unsigned w = 0; w < INDICES; w++)
            singles[r][w] = r + w;
}}

static void show(const char *name, unsigned sum) {{
    for (int w = 0; w < WORDS; w++)
        sum = (sum * 31 + first[w]) * 31 + second[w];
    for (int r = 0; r < INDICES; r++)
        for (int w = 0; w < INDICES; w++)
            sum = sum * 31 + singles[r][w];
    printf("%s %x\\n", name, sum);
    fputs("call\\n", stderr);
}}

static void add_to(unsigned *place, unsigned amount) {{ *place += amount; }}
static void put(unsigned *array, long at, unsigned value) {{ array[at] = value; }}
static unsigned get(const unsigned *array, long at) {{ return array[at]; }}
"""

SETUP = """\
    first = malloc(WORDS * sizeof *first);
    second = malloc(WORDS * sizeof *second);
    keys = malloc(INDICES * sizeof *keys);
    for (int r = 0; r < INDICES; r++)
        singles[r] = malloc(INDICES * sizeof **singles);"""


class OutOfBounds(Exception):
    pass


@dataclass
class Code:
    text: str
    run: Callable


@dataclass
class State:
    """A call's memory, and who has used each word of it, and how."""
    values: dict
    memory: dict = field(default_factory=dict)
    uses: dict = field(default_factory=lambda: defaultdict(set))

    def __post_init__(self):
        self.memory = {"first": [w * 7 % 23 for w in range(WORDS)],
                       "second": [w * 11 % 19 for w in range(WORDS)],
                       **{r: [r + w for w in range(INDICES)] for r in range(INDICES)}}

    def __getitem__(self, name):
        return self.values[name]

    def use(self, address, how, value=None):
        block, word = address
        if not 0 <= word < len(self.memory[block]):
            raise OutOfBounds
        self.uses[address].add((self.values["iteration"], how))
        if value is not None:
            self.memory[block][word] = value & MASK
        return self.memory[block][word]

    def reads_back(self):
        """A check gives up if what steers it is what an iteration has written by a second name."""
        return any(len({how for _, how in uses}) > 1 or "max" in str(uses) for uses in self.uses.values())

    def meetings(self):
        """For each word that is written, and used by several iterations: the ways of its uses."""
        for uses in self.uses.values():
            outer = {iteration[0] for iteration, _ in uses}
            inner = {iteration for iteration, _ in uses if iteration[1] is not None}
            if len(outer) == 1:
                uses = {use for use in uses if use[0] in inner} if len(inner) > 1 else set()
            ways = {how for _, how in uses}
            if ways - {"read"}:
                yield ways


def quotient(a, b):
    return abs(a) // b * (1 if a >= 0 else -1)


def element(table, index):
    if not 0 <= index < len(table):
        raise OutOfBounds
    return table[index]


class Loop:
    def __init__(self, random, name):
        self.random, self.name = random, name
        self.shape = random.choice(["single"] * 4 + ["inner"] * 2 + ["collapse", "gpu_loop"])
        self.is_triangular = random.random() < 0.2
        self.counter_type = random.choice(["int", "int", "long"])
        self.first, self.step = random.choice([(0, 1)] * 4 + [(1, 1), (2, 1), (0, 2), (1, 3), (0, -1)])
        self.arrays = random.choice([["a"], ["a", "b"], ["a", "b"], ["a", "b"], ["t"], ["t", "a"]])
        self.sum = random.choice([None] * 6 + ["sum", "*s"])
        self.has_bound_in_memory = random.random() < 0.05
        self.statements = [self.statement() for _ in range(random.choice([1, 1, 1, 2, 2, 3]))]
        if self.sum:
            self.statements.append(self.summing())

    def counters(self):
        return ["i"] if self.shape == "single" else ["i", "j"]

    def number(self, *choices):
        name = self.random.choice(choices)
        return Code(str(name), lambda s: s[name] if isinstance(name, str) else name)

    def subscript(self):
        random = self.random
        c, d = random.choice(self.counters()), self.counters()[-1]
        stride, shift = self.number(1, 1, 1, 2, 3, -1, "m", "k"), self.number(0, 0, 0, 1, -1, 2, 9, "k", "n")
        width, period = self.number("m", "m", "n", 4, 8), self.number("n", "m", 4, 5)
        across = [Code(f"i * {width.text} + j + {shift.text}", lambda s: s["i"] * width.run(s) + s["j"] + shift.run(s)),
                  Code(f"i * {width.text} + j", lambda s: s["i"] * width.run(s) + s["j"]),
                  Code(f"j * {width.text} + i", lambda s: s["j"] * width.run(s) + s["i"]),
                  Code(f"key[i] * {width.text} + j", lambda s: element(s["key"], s["i"]) * width.run(s) + s["j"]),
                  Code("i * (i + 1) / 2 + j", lambda s: s["i"] * (s["i"] + 1) // 2 + s["j"]),
                  Code("i + j", lambda s: s["i"] + s["j"])]
        if d == "j" and random.random() < 0.7:
            return random.choice(across)
        return random.choice([
            *[Code(c, lambda s: s[c])] * 4,
            *[Code(f"{c} * {stride.text} + {shift.text}", lambda s: s[c] * stride.run(s) + shift.run(s))] * 5,
            *[Code(f"key[{c}]", lambda s: element(s["key"], s[c]))] * 3,
            Code(f"key[{c}] + {shift.text}", lambda s: element(s["key"], s[c]) + shift.run(s)),
            Code(f"n - 1 - {c}", lambda s: s["n"] - 1 - s[c]),
            Code(f"({c} + 1) % {period.text}", lambda s: (s[c] + 1) % period.run(s)),
            Code(f"{c} / 2", lambda s: quotient(s[c], 2)),
            Code(f"({c} ^ 1)", lambda s: s[c] ^ 1),
            Code(f"({c} > 0 ? {c} - 1 : 0)", lambda s: max(s[c] - 1, 0)),
            Code(f"{c} / 4 * 8 + {c} % 4", lambda s: s[c] // 4 * 8 + s[c] % 4),
            Code(f"a[{c}] % 16", lambda s: s.use((s["a"][0], s["a"][1] + s[c]), "read") % 16),
            shift])

    def place(self):
        """The name of an array, a pointer, and a subscript; with a function that gives the address."""
        name, subscript = self.random.choice(self.arrays), self.subscript()
        if name != "t":
            return name, name, subscript.text, lambda s: (s[name][0], s[name][1] + subscript.run(s))
        row = self.random.choice([self.number("i")] * 5 + [self.number(0), Code("i + 1", lambda s: s["i"] + 1),
                                                           Code("key[i]", lambda s: element(s["key"], s["i"]))])
        column = self.number(self.counters()[-1], self.counters()[-1], 0, 1)

        def address(s):
            block, start = element(s["t"], row.run(s))
            return block, start + column.run(s)
        return name, f"t[{row.text}]", column.text, address

    def load(self):
        _, pointer, subscript, address = self.place()
        text = self.random.choice([f"{pointer}[{subscript}]"] * 5 + [f"get({pointer}, {subscript})"])
        return Code(text, lambda s: s.use(address(s), "read"))

    def value(self):
        counter = self.counters()[-1]
        own = Code(f"(unsigned)(i * 5 + {counter})", lambda s: s["i"] * 5 + s[counter])
        loads = [self.load() for _ in range(self.random.choice([0, 0, 1, 1, 1, 2]))]
        return Code(" + ".join([*(f"{load.text} * 3" for load in loads), own.text]),
                    lambda s: (sum(load.run(s) * 3 for load in loads) + own.run(s)) & MASK)

    def change(self):
        random, value = self.random, self.value()
        name, pointer, subscript, address = self.place()
        target = f"{pointer}[{subscript}]"
        kind = random.choice(["="] * 5 + ["+"] * 3 + ["^", "max", "flag", "mix"])
        operations = {"=": lambda old, new: new, "+": lambda old, new: old + new, "^": lambda old, new: old ^ new,
                      "max": max, "flag": lambda old, new: 7, "mix": lambda old, new: old * 3 + new}
        value = Code("7", lambda s: 7) if kind == "flag" else value
        text = random.choice({
            "=": [f"{target} = {value.text};"] * 3 + [f"put({pointer}, {subscript}, {value.text});"],
            "+": [f"{target} += {value.text};"] * 2 + [f"add_to(&{target}, {value.text});",
                  f"{{ unsigned *at = {pointer} + ({subscript}); *at = *at + ({value.text}); }}"],
            "^": [f"{target} ^= {value.text};"],
            "max": [f"{{ unsigned v = {value.text}; if (v > {target}) {target} = v; }}"],
            "flag": [f"{target} = 7;"],
            "mix": [f"{target} = {target} * 3 + ({value.text});"]}[kind])

        def run(s):
            new, at = value.run(s), address(s)
            how = f"{kind} {name}"
            s.use(at, how, operations[kind](s.use(at, how), new))
        return Code(text, run)

    def statement(self):
        change, load = self.change(), self.load()
        edge = self.number(1, 3, "k", "m")
        condition = self.random.choice([None] * 9 + [
            Code("i % 2 == 0", lambda s: s["i"] % 2 == 0), Code(f"i > {edge.text}", lambda s: s["i"] > edge.run(s)),
            Code(f"i == {edge.text}", lambda s: s["i"] == edge.run(s)),
            Code(f"{load.text} % 3 == 0", lambda s: load.run(s) % 3 == 0)])
        if not condition:
            return change
        return Code(f"if ({condition.text}) {change.text}", lambda s: condition.run(s) and change.run(s))

    def summing(self):
        value = self.value()

        def run(s):
            amount = value.run(s)
            if self.sum == "*s":
                s.use(s["s"], "+ s", s.use(s["s"], "+ s") + amount)
        return Code(f"{self.sum} += {value.text};", run)

    def lines(self, is_marked=True):
        clauses = ["collapse = 2"] * (self.shape == "collapse")
        clauses += ["reduce(+ : *s)"] * (self.sum == "*s" and self.first == 0)
        bound = "(int)*limit" if self.has_bound_in_memory else "n"
        header = (f"i = {self.first}; i < {bound}; i += {self.step}" if self.step > 0 else "i = n - 1; i >= 0; i--")
        inner = [f"    for (int j = 0; j < {'i' if self.is_triangular else 'm'}; j++)"] * (self.shape != "single")
        return [f"static unsigned {self.name}(unsigned *a, unsigned *b, unsigned **t, const int *key,",
                "        unsigned *s, const unsigned *limit, int n, int m, int k) {",
                "    unsigned sum = 1;",
                f"#pragma gpu_launch({', '.join(clauses)})".replace("()", "") * is_marked,
                f"    for ({self.counter_type} {header})",
                "#pragma gpu_loop" * (self.shape == "gpu_loop" and is_marked), *inner, "    {",
                *(f"        {statement.text}" for statement in self.statements),
                "    }", "    return sum;", "}"]

    def simulate(self, values):
        """Raises OutOfBounds for arguments that the loop must not be given."""
        s = State(dict(values))
        s.memory[s["limit"][0]][s["limit"][1]] = s["n"]
        i = self.first if self.step > 0 else s["n"] - 1
        while True:
            s.values.update(i=i, iteration=(("bound", i), None))
            reads_bound = self.has_bound_in_memory and self.step > 0
            if not 0 <= i < (s.use(s["limit"], "read") if reads_bound else s["n"]):
                return s
            if i >= INDICES or (reads_bound and s.memory[s["limit"][0]][s["limit"][1]] >= 1 << 31):
                raise OutOfBounds
            for j in range(1 if self.shape == "single" else i if self.is_triangular else s["m"]):
                iteration = {"collapse": ((i, j), None), "gpu_loop": (i, j)}.get(self.shape, (i, None))
                s.values.update(j=j, iteration=iteration)
                for statement in self.statements:
                    statement.run(s)
            i += self.step


def arguments(random, is_large=False):
    """With `is_large`, the loops are long and no two pointers lead to the same memory."""
    n, m = (random.randint(14, 16), random.randint(12, 14)) if is_large else (random.randint(1, 11), random.randint(1, 6))
    middle = WORDS // 2
    near = [("first", middle + distance) for distance in (0, 0, 1, -1, 2, n, -n, n * m, 150)]
    stride = random.choice([3, 5, 7, 11])
    keys = random.choice([(stride, INDICES), (1, INDICES), (stride, max(n // 2, 1)), (0, 1)])
    width = random.choice([0, 1, 2, m, m + 1, 13])
    rows = random.choice(["singles", "singles", "repeats", "first", "second"])
    values = {"n": n, "m": m, "k": random.choice([0, 1, 1, 2, -1, 5, n, -n]), "a": ("first", middle),
              "b": random.choice(near + [("second", middle)] * 9), "s": random.choice(near[:6] + [("second", 1)] * 6),
              "limit": random.choice(near[:5] + [("second", 0)] * 5), "keys": keys, "rows": (rows, width)}
    if is_large:
        values.update(b=("second", middle), s=("second", 1), limit=("second", 0), rows=("singles", 0))
    return with_tables(values)


def with_tables(values):
    (stride, period), (rows, width) = values["keys"], values["rows"]
    table = {"singles": lambda r: (r, 0), "repeats": lambda r: (r // 2, 0)}.get(rows, lambda r: (rows, r * width))
    return {**values, "key": [e * stride % period for e in range(INDICES)], "t": [table(r) for r in range(INDICES)]}


def call_lines(loop, values, earlier):
    """Tables that are as in the call before are left alone, so that a verdict may be remembered."""
    (stride, period), (rows, width) = values["keys"], values["rows"]
    row = {"singles": "singles[e]", "repeats": "singles[e / 2]"}.get(rows, f"{rows} + e * {width}")
    pointer = {name: f"{values[name][0]} + {values[name][1]}" for name in ("a", "b", "s", "limit")}
    lines = ["fill();", f"*({pointer['limit']}) = {values['n']};"]
    for name, store in (("keys", f"keys[e] = e * {stride} % {period};"), ("rows", f"rows[e] = {row};")):
        lines += [f"for (int e = 0; e < INDICES; e++) {store}"] * (not earlier or earlier[name] != values[name])
    return [*lines, f'show("{loop.name}", {loop.name}({pointer["a"]}, {pointer["b"]}, rows, keys, {pointer["s"]}, '
                    f'{pointer["limit"]}, {values["n"]}, {values["m"]}, {values["k"]}));']
