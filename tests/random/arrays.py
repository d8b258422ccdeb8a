"""Subscripts and guards. Each array is just as large as the accesses that really happen need."""

import values as v
from spaces import Index, c_quotient, c_remainder
from statements import block, indented


def affine(case, indices):
    """A sum with constant or run-time strides of either sign."""
    random = case.random
    strides, span = [], 1
    for _ in indices:
        strides.append(span * random.choice([1, 1, 1, 1, 2, 3, -1, -2]))
        span = abs(strides[-1]) * random.choice([40, 100, 128])
    terms = [(index, stride, case.number(stride).text) for index, stride in zip(indices[::-1], strides)]
    text = " + ".join(index.text if stride == 1 else f"{index.text} * {spelt}"
                      for index, stride, spelt in terms[::-1])
    return Index(text, lambda scope: sum(index.evaluate(scope) * stride for index, stride, _ in terms))


def irregular(case, indices):
    random = case.random
    index, size = random.choice(indices), random.randint(2, 9)
    at, text, spelt = index.evaluate, index.text, case.number(size).text
    return random.choice([
        Index(f"{text} / {spelt}", lambda s: c_quotient(at(s), size)),
        Index(f"({text} + 1) % {spelt}", lambda s: c_remainder(at(s) + 1, size)),
        Index(f"({text} & 7)", lambda s: at(s) & 7),
        Index(f"({text} >> 1)", lambda s: at(s) >> 1),
        Index(f"({text} > 0 ? {text} - 1 : 0)", lambda s: max(at(s) - 1, 0)),
        Index(f"({text} < {spelt} ? {text} : {spelt})", lambda s: min(at(s), size)),
        Index(f"abs({text} - {spelt})", lambda s: abs(at(s) - size)),
        Index(f"{text} * ({text} + 1) / 2", lambda s: at(s) * (at(s) + 1) // 2),
        Index(f"primes[{text} & 3]", lambda s: (2, 3, 5, 7)[at(s) & 3]),
        Index(spelt, lambda s: size),
    ])


def guard(case, indices):
    random = case.random
    index, edge = random.choice(indices), random.randint(0, 12)
    at, text, spelt = index.evaluate, index.text, case.number(edge).text
    is_on = random.random() < 0.5
    return random.choice([
        Index(f"{text} > {spelt}", lambda s: at(s) > edge),
        Index(f"{text} + 1 < {spelt}", lambda s: at(s) + 1 < edge),
        Index(f"{text} != {spelt}", lambda s: at(s) != edge),
        Index(f"{text} == {spelt}", lambda s: at(s) == edge),
        Index(f"{text} % 3 == 0", lambda s: at(s) % 3 == 0),
        Index(f"({text} >= 2 && {text} <= {spelt})", lambda s: 2 <= at(s) <= edge),
        Index(f"({text} < 1 || !({text} < {spelt}))", lambda s: at(s) < 1 or at(s) >= edge),
        Index(case.parameter(int(is_on)).text, lambda s: is_on),
    ])


class Array:
    """An array whose element `subscript` is touched in the scopes where `condition` holds."""

    def __init__(self, case, scopes, subscript, condition, reach=0):
        random = case.random
        self.case, self.name = case, case.program.unique("a")
        self.record = random.choice(case.program.records) if random.random() < 0.2 else None
        self.type = random.choice(v.SCALARS)
        touched = [subscript.evaluate(scope) for scope in scopes
                   if not condition or condition.evaluate(scope)]
        low = min(touched, default=0)
        self.length = max(touched) + reach - low + 1 if touched else 0
        # Either the pointer is in the middle of the array, or the subscript is moved to its start.
        self.origin = -low if low < 0 < low + self.length and random.random() < 0.5 else 0
        shift = -low - self.origin
        self.subscript = subscript.text + (f" + {case.number(shift).text}" if shift else "")
        self.pointer = self.allocate(may_be_absent=bool(condition) or not scopes)

    @property
    def element(self):
        return self.record.name if self.record else self.type.name

    def members(self, element):
        return self.record.places(element + ".") if self.record else [v.place(element, self.type)]

    def allocate(self, may_be_absent):
        case, name, storage = self.case, self.name, self.name + "_storage"
        kind = case.random.choice(["heap"] * 5 + ["static", "stack", "member"])
        self.is_on_heap = False
        if self.length == 0 and may_be_absent:
            case.before.append(f"{self.element} *{name} = NULL;")
            return name
        if kind in ("static", "stack") and 0 < self.length < 5000 and not self.origin:
            line = f"{self.element} {name}[{self.length}];"
            storage = name
            if kind == "static":
                case.file_scope.append("static " + line)
            else:
                case.before.append(line)
        else:
            case.before.append(f"{self.element} *{storage} = malloc({self.length} * sizeof *{storage});")
            case.cleanup.append(f"free({storage});")
            self.is_on_heap = True
            if kind == "member":
                case.before += [f"struct {{ int unused; {self.element} *data; }} {name}_box = "
                                f"{{0, {storage} + {self.origin}}}, *{name} = &{name}_box;"]
                name += "->data"
            else:
                case.before.append(f"{self.element} *{name} = {storage} + {self.origin};")
        members, head = self.members(f"{storage}[e]"), f"for (int e = 0; e < {self.length}; e++)"
        case.before += block(head, [f"{m.text} = {'noise() / 8.0' if m.type.is_real else 'noise()'};"
                                    for m in members])
        case.after += block(head, [case.shown(member) for member in members])
        return name

    def through_rows(self, subscript):
        """The element, in the array seen as rows of a run-time length."""
        case, name = self.case, self.case.program.unique("rows")
        width = case.parameter(case.random.randint(1, 9)).text
        if case.random.random() < 0.5:
            case.before.append(f"{self.element} (*{name})[{width}] = (void *){self.pointer};")
        else:
            case.before += [f"{self.element} **{name} = calloc({self.length} / {width} + 1, sizeof *{name});",
                            f"for (int e = 0; e < {self.length}; e += {width})",
                            f"    {name}[e / {width}] = {self.pointer} + e;"]
            case.cleanup.append(f"free({name});")
        return f"{name}[({subscript}) / {width}][({subscript}) % {width}]"

    def through_callee(self, subscript):
        name = self.case.program.unique("element")
        self.case.file_scope.append(
            f"static {self.element} *{name}({self.element} *p, long k) {{ return p + k; }}")
        return f"(*{name}({self.pointer}, {subscript}))"

    def through_alias(self, subscript):
        name, offset = self.case.program.unique("alias"), self.case.random.randrange(self.length)
        self.case.before.append(f"{self.element} *{name} = {self.pointer} + {offset - self.origin};")
        return f"{name}[{subscript} - {offset - self.origin}]"

    def access(self):
        """Lines that prepare it, and the places in the element."""
        pointer, subscript, name = self.pointer, self.subscript, self.case.program.unique("at")
        can_be_viewed = self.length and self.is_on_heap
        forms = [
            (8, lambda: ([], f"{pointer}[{subscript}]")),
            (2, lambda: ([f"long {name} = {subscript};"], f"{pointer}[{name}]")),
            (1, lambda: ([f"unsigned {name} = {subscript} + 5000000;", f"{name} -= 5000000;"],
                         f"{pointer}[(int){name}]")),
            (2, lambda: ([f"{self.element} *{name} = &{pointer}[{subscript}];"], f"{name}[0]")),
            (1, lambda: ([], f"(*({pointer} + ({subscript})))")),
            (1, lambda: ([], self.through_callee(subscript))),
            (1.5 if can_be_viewed else 0, lambda: ([], self.through_alias(subscript))),
            (1.5 if can_be_viewed and not self.origin else 0, lambda: ([], self.through_rows(subscript))),
        ]
        weights, makers = zip(*forms)
        lines, element = self.case.random.choices(makers, weights)[0]()
        return lines, element


def guarded(case, condition, lines):
    if not condition:
        return lines
    label = case.program.unique("past")
    return case.random.choice([
        block(f"if ({condition.text})", lines), block(f"if ({condition.text})", lines),
        [f"if (!({condition.text}))", "    ;", *block("else", lines)],
        [f"if (!({condition.text}))", f"    goto {label};", *block("", lines), f"{label}:;"],
        ["do {", f"    if (!({condition.text}))", "        break;", *indented(lines), "} while (0);"],
    ])


def added(total, value):
    return f"{total} = {total} * 5 + {v.cast(v.whole(value), v.UNSIGNED).text};"


def read_run(case, array, reach, total):
    """Statements that read the element and the `reach` after it."""
    random, name, last = case.random, case.program.unique("k"), case.number(reach).text
    first = f"{array.pointer} + ({array.subscript})"
    roll = random.random()
    if roll < 0.2:
        return block(f"for ({array.element} *{name} = {first}, *{name}_end = {name} + {last} + 1; "
                     f"{name} != {name}_end; {name}++)", [added(total, random.choice(array.members(f"{name}[0]")))])
    if roll < 0.3:
        return block("", [f"{array.element} {name}[{reach + 1}];", f"memcpy({name}, {first}, sizeof {name});",
                          added(total, random.choice(array.members(f"{name}[{reach}]")))])
    array.subscript += f" + {name}"
    lines, element = array.access()
    lines.append(added(total, random.choice(array.members(element))))
    return random.choice([
        block(f"for (int {name} = 0; {name} <= {last}; {name}++)", lines),
        block(f"for (int {name} = {last}; {name} >= 0; {name}--)", lines),
        block("", [f"int {name} = {last} + 1;", *block(f"while ({name}--)", lines)]),
    ])


def read(case, body, scopes, indices, total):
    """Statements that add elements of a new array to the unsigned variable `total`."""
    random = case.random
    subscript = (irregular if random.random() < 0.35 else affine)(case, indices)
    condition = guard(case, indices) if random.random() < 0.35 else None
    reach = random.choice([0, 0, 0, 1, 3])
    array = Array(case, scopes, subscript, condition, reach)
    if reach:
        return guarded(case, condition, read_run(case, array, reach, total))
    lines, element = array.access()
    places = array.members(element)
    value = random.choice(places)
    if not condition:
        body.readable += places
    elif not lines and random.random() < 0.4:
        test = v.Value(condition.text, v.INT, 0, 1, v.EQUAL)
        return [added(total, random.choice([v.choice(test, value, v.constant(3)), v.truth(test, "&&", value)]))]
    return guarded(case, condition, lines + [added(total, value)])


def write(case, body, scopes, indices, total):
    """Statements that change an element of a new array that is this iteration's own."""
    random = case.random
    for _ in range(20):
        subscript = affine(case, indices)
        if len({subscript.evaluate(scope) for scope in scopes}) == len(scopes):
            break
    else:
        return []
    condition = guard(case, indices) if random.random() < 0.35 else None
    array = Array(case, scopes, subscript, condition)
    lines, element = array.access()
    places = array.members(element)
    target = random.choice(places)
    if random.random() < 0.6:
        value = v.bitwise(v.place(total, v.UNSIGNED), "^", body.expressions.make())
        lines.append(f"{target.text} = {v.convertible(value, target.type).text};")
    else:
        lines.append(body.inner(*places).update(target))
    if random.random() < 0.3:  # read it back, perhaps through another pointer
        more, element = array.access()
        lines += more + [added(total, random.choice(array.members(element)))]
    elif array.length and not array.origin and array.pointer in element and random.random() < 0.3:
        case.clauses.append(f"inout({array.pointer}[0:{case.number(array.length).text}])")
    return guarded(case, condition, lines)
