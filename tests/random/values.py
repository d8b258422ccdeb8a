"""C types and expressions that carry their range, so that none of them can be undefined."""

from dataclasses import dataclass, replace

COMMA, ASSIGN, CHOICE, OR, AND, BIT_OR, BIT_XOR, BIT_AND, EQUAL, ORDER, SHIFT, SUM, PRODUCT, \
    PREFIX, POSTFIX = range(15)
PRECEDENCE = {"||": OR, "&&": AND, "|": BIT_OR, "^": BIT_XOR, "&": BIT_AND, "==": EQUAL,
              "!=": EQUAL, "<": ORDER, ">": ORDER, "<=": ORDER, ">=": ORDER, "<<": SHIFT,
              ">>": SHIFT, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "%": PRODUCT}
LARGEST_REAL = 10**6  # that a floating variable holds


@dataclass(frozen=True)
class Type:
    name: str
    rank: int
    low: int
    high: int

    @property
    def is_real(self):
        return self.rank > 5

    @property
    def is_signed(self):
        return self.low < 0

    @property
    def bits(self):
        return (self.high - self.low).bit_length()


def integer(name, rank, bits, is_signed):
    low = -(1 << bits - 1) if is_signed else 0
    return Type(name, rank, low, low + (1 << bits) - 1)


BOOL = integer("_Bool", 0, 1, False)
CHAR, BYTE = integer("signed char", 1, 8, True), integer("unsigned char", 1, 8, False)
SHORT, USHORT = integer("short", 2, 16, True), integer("uint16_t", 2, 16, False)
INT, UNSIGNED = integer("int", 3, 32, True), integer("unsigned", 3, 32, False)
LONG, SIZE = integer("long", 4, 64, True), integer("size_t", 4, 64, False)
LLONG, ULLONG = integer("long long", 5, 64, True), integer("unsigned long long", 5, 64, False)
ENUM = replace(UNSIGNED, name="enum colour")
FLOAT = Type("float", 6, -LARGEST_REAL, LARGEST_REAL)
DOUBLE = Type("double", 7, -LARGEST_REAL, LARGEST_REAL)
REAL = replace(DOUBLE, name="real")
INTEGERS = [BOOL, CHAR, BYTE, SHORT, USHORT, INT, INT, UNSIGNED, LONG, SIZE, LLONG, ULLONG, ENUM]
SCALARS = INTEGERS + [FLOAT, FLOAT, DOUBLE, REAL]

DECLARATIONS = """\
typedef double real;
enum colour { RED, GREEN = 5, BLUE };
#define SMALL 7
#define MASK (0x3F | 1 << 8)
#define HALF 0.5f
#define DOWN -3
static const short primes[8] = {2, 3, 5, 7, [6] = 17, -19};
"""


@dataclass(frozen=True)
class Value:
    text: str
    type: Type
    low: float
    high: float
    precedence: int = POSTFIX

    def within(self, precedence):
        return self.text if self.precedence >= precedence else f"({self.text})"

    @property
    def size(self):
        return max(-self.low, self.high)


def place(text, type):
    """An lvalue that may hold any value of its type."""
    return Value(text, type, type.low, type.high)


def constant(number):
    return Value(str(number), INT, number, number, PREFIX if number < 0 else POSTFIX)


def promoted(type):
    return INT if not type.is_real and type.bits < 32 else type


def common(a, b):
    higher, lower = sorted((promoted(a), promoted(b)), key=lambda t: (t.rank, not t.is_signed))[::-1]
    if higher.is_real or not higher.is_signed or lower.is_signed or higher.bits > lower.bits:
        return higher
    return ULLONG


def ranged(text, type, low, high, precedence):
    """The result of an operation that wraps or rounds, given its range without that."""
    if type.is_real:
        return Value(text, type, low - abs(low) / 1e6, high + abs(high) / 1e6, precedence)
    if low < type.low or high > type.high:
        low, high = type.low, type.high
    return Value(text, type, int(low), int(high), precedence)


def seen_as(value, type):
    return ranged(value.text, type, value.low, value.high, value.precedence)


def joined(left, operator, right):
    precedence = PRECEDENCE[operator]
    return f"{left.within(precedence)} {operator} {right.within(precedence + 1)}", precedence


def shrunk(value, limit=1000):
    """Something made from `value` whose size is below `limit`."""
    if value.size < limit:
        return value
    low = 1 - limit if value.low < 0 else 0
    if value.type.is_real:
        return Value(f"fmod({value.within(ASSIGN)}, {limit - 1})", DOUBLE, low, limit - 1)
    text, precedence = joined(value, "%", constant(limit))
    return Value(text, promoted(value.type), low, limit - 1, precedence)


def convertible(value, type):
    """Something made from `value` that can be converted to `type`, and stays in its range."""
    if type.is_real:
        return shrunk(value, LARGEST_REAL)
    if not value.type.is_real or type == BOOL:
        return value
    if value.low < 0 and not type.is_signed:
        value = Value(f"fabs({value.within(ASSIGN)})", DOUBLE, 0, value.size)
    return shrunk(value, max(2, min(type.high, LARGEST_REAL)))


def cast(value, type):
    value = convertible(value, type)
    return ranged(f"({type.name}){value.within(PREFIX)}", type, value.low, value.high, PREFIX)


def whole(value):
    return cast(value, LONG) if value.type.is_real else value


def arithmetic(left, operator, right):
    """+, - or *, with smaller operands if a signed result could overflow."""
    type = common(left.type, right.type)
    a, b = seen_as(left, type), seen_as(right, type)
    ends = [{"+": x + y, "-": x - y, "*": x * y}[operator]
            for x in (a.low, a.high) for y in (b.low, b.high)]
    limit = 10**30 if type.is_real else type.high
    if type.is_signed and max(map(abs, ends)) > limit:
        return arithmetic(shrunk(left), operator, shrunk(right))
    text, precedence = joined(left, operator, right)
    return ranged(text, type, min(ends), max(ends), precedence)


def divisor(value):
    """Something made from `value` that is at least 1."""
    if value.low >= 1:
        return value
    if value.type.is_real:
        return Value(f"fabs({value.within(ASSIGN)}) + 1", DOUBLE, 1, value.size * 1.01 + 1, SUM)
    return Value(f"({value.within(BIT_AND)} & 31) + 1", promoted(value.type), 1, 32, SUM)


def quotient(left, operator, right):
    if operator == "%":
        left, right = whole(left), whole(right)
    right = divisor(right)
    type = common(left.type, right.type)
    a = seen_as(left, type)
    text, precedence = joined(left, operator, right)
    return ranged(text, type, min(a.low, 0), max(a.high, 0), precedence)


def bitwise(left, operator, right):
    left, right = whole(left), whole(right)
    type = common(left.type, right.type)
    a, b = seen_as(left, type), seen_as(right, type)
    bound = 1 << int(max(a.size, b.size)).bit_length()
    text, precedence = joined(left, operator, right)
    return ranged(text, type, -bound if min(a.low, b.low) < 0 else 0, bound - 1, precedence)


def shifted(left, operator, right):
    left, right = whole(left), whole(right)
    count = Value(f"{right.within(BIT_AND)} & 7", promoted(right.type), 0, 7, BIT_AND)
    if operator == "<<" and promoted(left.type).is_signed and (left.low < 0 or left.high >> 20):
        left = Value(f"{left.within(BIT_AND)} & 0xFFF", promoted(left.type), 0, 0xFFF, BIT_AND)
    text, precedence = joined(left, operator, count)
    high = max(left.high, 0) << (7 if operator == "<<" else 0)
    return ranged(text, promoted(left.type), min(left.low, 0), high, precedence)


def truth(left, operator, right):
    text, precedence = joined(left, operator, right)
    return Value(text, INT, 0, 1, precedence)


def choice(condition, then, otherwise):
    type = common(then.type, otherwise.type)
    a, b = seen_as(then, type), seen_as(otherwise, type)
    return Value(f"{condition.within(OR)} ? {then.text} : {otherwise.within(CHOICE)}", type,
                 min(a.low, b.low), max(a.high, b.high), CHOICE)


def unary(operator, value):
    if operator == "!":
        return Value(f"!{value.within(PREFIX)}", INT, 0, 1, PREFIX)
    value = whole(value) if operator == "~" else value
    type = promoted(value.type)
    if operator == "-" and type.is_signed and not type.is_real and value.low == type.low:
        value = shrunk(value)
    low, high = {"+": (value.low, value.high), "-": (-value.high, -value.low),
                 "~": (-value.high - 1, -value.low - 1)}[operator]
    return ranged(f"{operator}{value.within(POSTFIX)}", type, low, high, PREFIX)


def library_call(name, first, second):
    """Only functions whose result is exact, so that a real GPU must agree too."""
    if name == "abs":
        first = shrunk(first, 30000)
        return Value(f"abs({first.within(ASSIGN)})", INT, 0, int(first.size) + 1)
    type = FLOAT if name.endswith("f") else DOUBLE
    size = max(first.size, second.size) * 1.01 + 1
    if name.startswith("sqrt"):
        return Value(f"{name}(fabs({first.within(ASSIGN)}))", type, 0, size)
    arguments = [first, second] if name.startswith(("fmin", "fmax", "fdim")) else [first]
    text = f"{name}({', '.join(argument.within(ASSIGN) for argument in arguments)})"
    return Value(text, type, -size, 2 * size)


LITERALS = [
    Value("'a'", INT, 97, 97), Value("0x80000000", UNSIGNED, 2**31, 2**31),
    Value("3u", UNSIGNED, 3, 3), Value("5L", LONG, 5, 5), Value("017", INT, 15, 15),
    Value("4294967297", LONG, 2**32 + 1, 2**32 + 1), Value("9ULL", ULLONG, 9, 9),
    Value("0.1", DOUBLE, 0.09, 0.11), Value("0.3f", FLOAT, 0.29, 0.31), Value("1e3", DOUBLE, 1e3, 1e3),
    Value("0x1.8p1", DOUBLE, 3, 3), Value("SMALL", INT, 7, 7), Value("MASK", INT, 319, 319),
    Value("HALF", FLOAT, 0.5, 0.5), Value("DOWN", INT, -3, -3, PREFIX), Value("GREEN", INT, 5, 5),
    Value("INT_MAX", INT, INT.high, INT.high), Value("INT_MIN", INT, INT.low, INT.low),
    Value("sizeof(long)", SIZE, 8, 8), Value("sizeof 'a'", SIZE, 4, 4, PREFIX),
]
LIBRARY = ["abs", "fabs", "fabsf", "sqrt", "sqrtf", "floor", "ceilf", "round", "rint", "truncf",
           "fmin", "fmaxf", "fdim"]


class Expressions:
    """Makes expressions without side effects from `values`, and from calls to `functions`."""

    def __init__(self, random, values, functions=()):
        self.random, self.values, self.functions = random, list(values), list(functions)

    def leaf(self):
        roll = self.random.random()
        if roll < 0.72 and self.values:
            return self.random.choice(self.values)
        return constant(self.random.randint(-4, 20)) if roll < 0.86 else self.random.choice(LITERALS)

    def make(self, depth=2):
        pick = self.random.choice
        if depth <= 0 or self.random.random() < 0.15:
            return self.leaf()
        a, b = self.make(depth - 1), self.make(depth - 1)
        forms = [
            (6, lambda: arithmetic(a, pick("+-*"), b)),
            (2, lambda: quotient(a, pick("/%"), b)),
            (2, lambda: bitwise(a, pick("&|^"), b)),
            (1, lambda: shifted(a, pick(["<<", ">>"]), b)),
            (2, lambda: truth(a, pick(["<", ">", "<=", ">=", "==", "!=", "&&", "||"]), b)),
            (2, lambda: choice(self.condition(depth - 1), a, b)),
            (2, lambda: unary(pick("+-~!"), a)),
            (2, lambda: cast(a, pick(SCALARS))),
            (1.5, lambda: library_call(pick(LIBRARY), a, b)),
            (0.5, lambda: place(f"primes[{whole(a).within(BIT_AND)} & 7]", SHORT)),
            (0.3, lambda: replace(b, text=f"({a.text}, {b.within(ASSIGN)})", precedence=POSTFIX)),
            (0.3, lambda: self.compound_literal(a, b)),
            (1.5 if self.functions else 0, lambda: self.call(depth - 1)),
        ]
        weights, makers = zip(*forms)
        return self.random.choices(makers, weights)[0]()

    def condition(self, depth=1):
        if self.random.random() < 0.2:
            return self.make(depth)
        return truth(self.make(depth), self.random.choice(["<", ">", "!=", ">="]), self.make(depth))

    def for_type(self, type, depth=2):
        return convertible(self.make(depth), type).within(ASSIGN)

    def compound_literal(self, a, b):
        type = self.random.choice(SCALARS)
        items = ", ".join(convertible(item, type).within(ASSIGN) for item in (a, b))
        index = whole(self.leaf()).within(BIT_AND)
        return place(f"({type.name}[4]){{[1] = {items}}}[{index} & 3]", type)

    def call(self, depth):
        name, result, parameters = self.random.choice(self.functions)
        return place(f"{name}({', '.join(self.for_type(type, depth) for type in parameters)})", result)
