"""Host code between launches, which automatic residency must follow without changing a result.

The pointers a, b and c always lead to three different arrays of n unsigned numbers, and `view`
into one of them.
"""

from statements import block

HELPERS = """\
struct pair { unsigned *from, *to; int n; };
static unsigned board[64];
static unsigned *remembered;

static unsigned *fresh(int n) {
    unsigned *p = malloc(n * sizeof *p);
    for (int e = 0; e < n; e++)
        p[e] = noise();
    return p;
}
static unsigned peek(const unsigned *p, int k) { return p[k]; }
static void poke(unsigned *p, int k) { p[k] = p[k] * 3 + 1; }
static void (*volatile poke_unseen)(unsigned *, int) = poke;
static void touch_remembered(int k) { remembered[k] += 7; }
static void exchange(unsigned **p, unsigned **q) { unsigned *t = *p; *p = *q; *q = t; }
static unsigned fold(const unsigned *p, int n) { return n ? fold(p + 1, n - 1) * 3 + *p : 0; }
static int by_value(const void *p, const void *q) {
    return (*(const unsigned *)p > *(const unsigned *)q) - (*(const unsigned *)p < *(const unsigned *)q);
}
static void show_all(const unsigned *p, int n) {
    while (n--)
        show(*p++);
}

static void blend(unsigned *to, const unsigned *from, int low, int high) {
#pragma gpu_launch
    for (int i = low; i < high; i++)
        to[i] = to[i] * 3 + from[i];
}
static void smooth(struct pair *pair) {
#pragma gpu_launch(block_size=32)
    for (int i = 1; i < pair->n - 1; i++)
        pair->to[i] = pair->from[i - 1] + 2 * pair->from[i + 1] + board[i % 64];
}
static void fill(unsigned *to, int n, int stride, unsigned value) {
#pragma gpu_launch
    for (int i = 0; i < n; i += stride)
        to[i] = value + i;
}
static void scatter(unsigned *to, const unsigned *from, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (from[i] % 3)
            to[i] ^= from[from[i] % n];
}
static unsigned sum(const unsigned *p, int n) {
    unsigned total = 0;
#pragma gpu_launch(reduce(+:total))
    for (int i = 0; i < n; i++)
        total += p[i];
    return total;
}
static void (*volatile fill_unseen)(unsigned *, int, int, unsigned) = fill;
"""

# x, y and z are the three pointers in some order; k is an index, and low <= high <= n.
LAUNCHES = [
    "blend({x}, {y}, 0, n);", "blend({x}, {y}, {low}, {high});", "blend({x} + {low}, {y}, 0, n - {low});",
    "blend({x}, {x}, {low}, n);", "blend(board, {x}, 0, 8);", "blend({x}, local, 0, 8);",
    "blend(local, {x} + {low} / 2, 0, 4);", "smooth(&(struct pair){{{x}, {y}, n}});",
    "pair.from = {x}, pair.to = {y};\nsmooth(&pair);", "fill({x}, n, 1, {k});", "fill({x}, {high}, 3, {y}[{k}]);",
    "fill_unseen({x}, n, 2, 9);", "scatter({x}, {y}, n);", "show(sum({x}, n));",
    "{x}[{k}] += sum({y} + {low}, {high} - {low});", "show(sum({x}, n) + {x}[{k}]);",
    "fill({x}, {y}[{k}] % n, 1, 4);",
]
INLINE_LAUNCHES = [
    "#pragma gpu_launch\nfor (int i = {low}; i < {high}; i++)\n    {x}[i] += {y}[n - 1 - i] ^ {z}[{k}];",
    "#pragma gpu_launch(if({y}[{k}] & 1))\nfor (int i = 0; i < n; i++)\n    {x}[i] = {x}[i] * 7 + {y}[i];",
    "#pragma gpu_launch\nfor (unsigned i = 0; i < {y}[{k}] % n; i++)\n    {x}[i] = {z}[i] + 1;",
    "#pragma gpu_launch(reduce(^:{x}[{low}:1]))\nfor (int i = 0; i < n; i++)\n    {x}[{low}] ^= {y}[i];",
    "#pragma gpu_launch\nfor (int i = 0; i < 64; i++)\n    board[i] += {x}[i % n];",
]
HOST = [
    "show({x}[{k}]);", "{x}[{k}] = {y}[{low}] + 1;", "{x}[{k}]++;", "show(*view);", "*view += 3;",
    "view = {x} + {k};", "show({x}[{y}[{k}] % n]);", "show({x}[0] > {y}[0] ? {x}[{k}] : {z}[{k}]);",
    "show(peek({x}, {k}));", "poke({x}, {k});", "poke_unseen({x}, {k});", "show(fold({x} + {low}, {high} - {low}));",
    "remembered = {x};\ntouch_remembered({k});", "show_all({x}, {high});", "board[{k} % 64] ^= {x}[{k}];",
    "show(board[{k} % 8] + local[{k} % 8]);", "local[{k} % 8] = {x}[{k}];", "show(((unsigned char *){x})[{k}]);",
    "for (int e = {low}; e < {high}; e++)\n    {x}[e] += {y}[e];",
    "for (int e = {high}; e > {low}; e -= 2)\n    show({x}[e - 1]);",
    "for (unsigned *p = {x}; p < {x} + {high} && *p % 7; p++)\n    *p /= 2;",
    "{{ unsigned *t = {x}; {x} = {y}; {y} = t; }}", "{{ unsigned *t = {x}; {x} = {y}; {y} = t; }}",
    "exchange(&{x}, &{y});", "memcpy({x}, {y}, n * sizeof *{x});", "memset({x} + {low}, 1, ({high} - {low}) * 4);",
    "memmove({x} + 1, {x}, {k} * sizeof *{x});", "show(memcmp({x}, {y}, 4 * {high}) > 0);",
    "qsort({x}, {high}, sizeof *{x}, by_value);", 'printf("%u\\n", {x}[{k}]);', 'sscanf("42", "%u", &{x}[{k}]);',
    "free({x});\nview = {x} = fresh(n);", "free({x});\nview = {x} = calloc(n, sizeof *{x});",
    "view = {x} = realloc({x}, (n + {k} * 50) * sizeof *{x});", "if ({x}[{k}] == 0xDEADBEEF)\n    exit(3);",
    "#pragma gpu_data(inout({x}[0:n]), in({y}[0:n]))\n{{\n    blend({x}, {y}, 0, n);\n"
    "#pragma gpu_update(host({x}[{k}:1]))\n    {x}[{k}] += 11;\n#pragma gpu_update(device({x}[{k}:1]))\n"
    "    scatter({x}, {y}, n);\n}}",
]


class Scenario:
    def __init__(self, program, name):
        self.program, self.random, self.name = program, program.random, name
        self.length = self.random.choice([9, 40, 300, 1500])

    def filled(self, pattern):
        random = self.random
        x, y, z = random.sample("abc", 3)
        low, high = sorted(random.choice([0, self.length - 1, random.randrange(self.length)]) for _ in range(2))
        return pattern.format(x=x, y=y, z=z, k=random.randrange(self.length), low=low, high=high).split("\n")

    def condition(self):
        return self.filled(self.random.choice(["{x}[{k}] & 2", "sum({x}, n) & 4", "noise() & 1",
                                               "*view % 3 && peek({y}, {k}) & 1"]))[0]

    def control(self, depth):
        inner, counter = self.statements(depth, 3), self.program.unique("round")
        return self.random.choice([
            lambda: block(f"if ({self.condition()})", inner) + block("else", self.statements(depth, 2)),
            lambda: block(f"for (int {counter} = 0; {counter} < 3; {counter}++)",
                          inner + [f"if ({self.condition()})", "    continue;"] + self.statements(depth, 1)),
            lambda: [f"int {counter} = 0;", *block(f"while (({self.condition()}) && {counter}++ < 3)", inner)],
            lambda: [f"if ({self.condition()})", f"    goto {counter};", *block("", inner), f"{counter}:;"],
            lambda: [f"int {counter} = 0;", f"{counter}:", *block("", inner),
                     f"if ({counter}++ < 2 && ({self.condition()}))", f"    goto {counter};"],
            lambda: block(f"switch ({self.condition()})", ["case 0:", *block("", inner), "default:",
                                                            *block("", self.statements(depth, 2))]),
            lambda: [f"if (({self.condition()}) && noise() % 4 == 0)", "    goto done;"],
        ])()

    def statements(self, depth, count):
        lines = []
        for _ in range(count):
            roll = self.random.random()
            if roll < 0.15 and depth:
                lines += self.control(depth - 1)
            else:
                patterns = INLINE_LAUNCHES if roll < 0.18 else LAUNCHES if roll < 0.55 else HOST
                lines += self.filled(self.random.choice(patterns))
        return lines

    def lines(self):
        return block(f"static void {self.name}(int n)", [
            "unsigned *a = fresh(n), *b = fresh(n), *c = fresh(n), *view = a, local[8] = {1, 2};",
            "struct pair pair = {a, b, n};",
            *block("", self.statements(2, 14)),
            "done:",
            *[f"show_all({name}, n);" for name in self.random.sample("abc", 2)],
            "show_all(board, 64);", "show_all(local, 8);", "free(a), free(b), free(c);"])

    def call(self):
        return f"{self.name}({self.length});"
