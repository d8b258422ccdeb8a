"""Host code between launches, which automatic residency must follow without changing a result.

The pointers a, b and c always lead to three different arrays of n unsigned numbers, and `view`
into one of them. `own` is an array on the stack that is only ever subscripted.
"""

from statements import block

HELPERS = """\
struct pair { unsigned *from, *to; int n; };
static unsigned board[64];
static unsigned *remembered;
static int cursor;
static jmp_buf escape;
struct quad { unsigned part[4]; };
#define AT(p, k) p[k]
#define EXCHANGE(p, q) do { __typeof__(p) t = p; p = q; q = t; } while (0)

static unsigned *fresh(int n) {
    unsigned *p = malloc(n * sizeof *p);
    for (int e = 0; e < n; e++)
        p[e] = noise();
    return p;
}
static unsigned peek(const unsigned *p, int k) { return p[k]; }
static void poke(unsigned *p, int k) { p[k] = p[k] * 3 + 1; }
static void (*volatile poke_unseen)(unsigned *, int) = poke;
static unsigned *slot(unsigned *p, int k) { return &p[k]; }
static const char *as_text(const unsigned *p) { return p ? (const char *)p : ""; }
static int advance(int n) { return cursor = (cursor + 5) % n; }
static unsigned first_of(struct quad quad) { return quad.part[0] + quad.part[3]; }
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

static unsigned *refilled(unsigned *p, int n) {
    fill(p, n, 1, p[n / 2]);
    return p;
}
static void halve(unsigned *to, unsigned *from, int n) {
    if (n < 3)
        return;
    blend(to, from, 0, n);
    to[n / 2] += from[n - 1];
    halve(from, to, n / 3);
    show(from[0]);
}
static unsigned through_own_array(const unsigned *p) {
    static unsigned kept[8];
    memset(kept, 0, sizeof kept);
    blend(kept, p, 0, 8);
    return kept[3]++ + sum(kept, 8);
}
static void fill_and_leave(unsigned *p, int n) {
    fill(p, n, 2, 77);
    longjmp(escape, 1);
}
static void fill_and_return(unsigned *p, int n) {
    if (!setjmp(escape))
        fill_and_leave(p, n);
}
#define FILL_AND_SHOW(p, k) do { fill(p, n, 1, k); show(p[k]); p[0]++; } while (0)
"""

# x, y and z are the three pointers in some order; k is an index, and low <= high <= n.
LAUNCHES = [
    "blend({x}, {y}, 0, n);", "blend({x}, {y}, {low}, {high});", "blend({x} + {low}, {y}, 0, n - {low});",
    "blend({x}, {x}, {low}, n);", "blend(board, {x}, 0, 8);", "blend({x}, local, 0, 8);",
    "blend(local, {x} + {low} / 2, 0, 4);", "smooth(&(struct pair){{{x}, {y}, n}});",
    "pair.from = {x}, pair.to = {y};\nsmooth(&pair);", "fill({x}, n, 1, {k});", "fill({x}, {high}, 3, {y}[{k}]);",
    "fill_unseen({x}, n, 2, 9);", "scatter({x}, {y}, n);", "show(sum({x}, n));",
    "{x}[{k}] += sum({y} + {low}, {high} - {low});", "show(sum({x}, n) + {x}[{k}]);",
    "fill({x}, {y}[{k}] % n, 1, 4);", "show(refilled({x}, n)[{k}]);", "refilled({x}, n)[{k}] += 2;",
    "show((blend({x}, {y}, 0, n), {x}[{k}]));", "{x}[{k}]++, blend({y}, {x}, 0, n), {y}[{low}]--;",
    "show({x}[{k}] & 1 && refilled({x}, n) && {x}[{k}] & 2);", "halve({x}, {y}, n);",
    "show(through_own_array({x}));", "FILL_AND_SHOW({x}, {k});", "fill_and_return({x}, n);",
    "show(({{ {x}[{k}] = 5; scatter({y}, {x}, n); {y}[{low}]; }}));",
    "{{ unsigned before = {x}[{k}], total = sum(refilled({x}, n), n), after = {x}[{k}]; show(before ^ total ^ after * 3); }}",
    "for (int e = 0; e < 3 && {x}[e] % 5; e++, {x}[e]++)\n    blend({x}, {y}, 0, n);",
    "for (int e = 0; e < 4; blend({x}, {y}, e++, n))\n    {y}[e + 1] = {x}[e];",
    "{{ unsigned *t = fresh(n); blend(t, {x}, 0, n); blend({y}, t, 0, n); show(t[{k}]); free(t); }}",
    "{{ unsigned t[n]; fill(t, n, 1, 3); blend({x}, t, 0, n); show(t[{k}]); }}",
]
INLINE_LAUNCHES = [
    "#pragma gpu_launch\nfor (int i = {low}; i < {high}; i++)\n    {x}[i] += {y}[n - 1 - i] ^ {z}[{k}];",
    "#pragma gpu_launch(if({y}[{k}] & 1))\nfor (int i = 0; i < n; i++)\n    {x}[i] = {x}[i] * 7 + {y}[i];",
    "#pragma gpu_launch\nfor (unsigned i = 0; i < {y}[{k}] % n; i++)\n    {x}[i] = {z}[i] + 1;",
    "#pragma gpu_launch(reduce(^:{x}[{low}:1]))\nfor (int i = 0; i < n; i++)\n    {x}[{low}] ^= {y}[i];",
    "#pragma gpu_launch\nfor (int i = 0; i < 64; i++)\n    board[i] += {x}[i % n];",
    "#pragma gpu_launch\nfor (int i = {low}; i < n; i++)\n    own[i] = own[i] * 5 + {x}[i];",
    "#pragma gpu_launch\nfor (int i = 0; i < {high}; i++)\n    {x}[i] ^= own[{y}[i] % n];",
    "for (int e = 1; e < n; e += 1 + n / 30) {{\n#pragma gpu_launch\n    for (int i = e / 2; i < e; i++)\n"
    "        {x}[i] += {y}[n - 1 - i];\n    if (e % 7 == 0)\n        {y}[(e + {k}) % n]++;\n}}",
]
HOST = [
    "own[{k}] += {x}[{low}];", "show(own[{x}[{k}] % n]);", '{x}[{k}] = 0;\nshow(strlen(as_text({x})));', "for (int e = {low}; e < {high}; e++)\n    own[e] ^= own[own[e] % n];",
    "AT({x}, {k}) ^= AT({y}, {low});", "EXCHANGE({x}, {y});", "*slot({x}, {k}) += 9;",
    "*({y}[{k}] & 1 ? {x} + {low} : {z} + {high}) = 6;", "show(*(unsigned *)((uintptr_t){x} + 4 * {k}));",
    "*(struct quad *){x} = *(struct quad *)({y} + 2);", "show(first_of(*(struct quad *)({x} + 1)));",
    "pair.to = {x};\npair.to[{k}] *= 3;", "cursor = {k};\nshow({x}[advance(n)]), show({x}[cursor]);",
    "cursor = 0;\nfor (int e = 0; e < 4; e++) {{ advance(n); {x}[cursor] += 1; }}",
    "{{ int e = {low}; {x}[e++] = 1; {x}[e % n] += 2; }}",
    "{{ unsigned *p = {x}, *q = {y}; for (int e = 0; e < {high}; e++) *p++ += *q++; }}",
    "{{ unsigned two[] = {{{x}[{k}], {y}[{low}]}}; show(two[0] - two[1]); }}",
    "{{ char sized[{x}[{k}] % 7 + 1]; show(sizeof sized); }}",
    "{{ unsigned *table[] = {{{x}, {y}}}; for (int e = 0; e < 4; e++) table[e % 2][e] += 4; }}",
    "for (int e = 0, end = 2; e < end; e++)\n    if ({x}[e] % 2 && end < 9)\n        end++;\n    else\n        {y}[e]++;",
    "for (int e = 0; e < {high}; e++) {{ show({x}[e]); e += {y}[e] % 3; }}",
    "for (unsigned char e = 250; e != 3; e++)\n    {x}[e % n] += e;",
    "for (int r = 0; r < 3; r++)\n    for (int e = r; e < 3; e++)\n        {x}[r * 3 + e] -= {y}[8 - e];",
    "{x}[{k}] = 0;\nshow(strlen((char *){x}));", 'snprintf((char *){x}, 8, "%u", {y}[{k}]);',
    "{{ int exponent; frexp({x}[{k}], (int *)&{y}[{low}]); frexp(3, &exponent); show(exponent); }}",
    "show(__atomic_add_fetch(&{x}[{k}], 1, __ATOMIC_RELAXED));", "show(*(volatile unsigned *)&{x}[{k}]);",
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
        # A few patterns each, or nearly every function would have one that sends all data back.
        self.launches, self.accesses = self.random.sample(LAUNCHES, 5), self.random.sample(HOST, 6)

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
                patterns = INLINE_LAUNCHES if roll < 0.22 else self.launches if roll < 0.55 else self.accesses
                lines += self.filled(self.random.choice(patterns))
        return lines

    def lines(self):
        return block(f"static void {self.name}(int n)", [
            "unsigned *a = fresh(n), *b = fresh(n), *c = fresh(n), *view = a, local[8] = {1, 2};",
            "struct pair pair = {a, b, n};",
            *block("", ["unsigned own[n];", "for (int e = 0; e < n; e++)", "    own[e] = e;",
                        *self.statements(2, 14), "for (int e = 0; e < n; e++)", "    show(own[e]);"]),
            "done:",
            *[f"show_all({name}, n);" for name in self.random.sample("abc", 2)],
            "show_all(board, 64);", "show_all(local, 8);", "free(a), free(b), free(c);"])

    def call(self):
        return f"{self.name}({self.length});"
