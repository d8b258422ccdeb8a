"""Random statements, structs and functions, for the bodies of loops."""

from dataclasses import replace

import values as v

# Some are keywords of C++ or names of CUDA.
NAMES = ["t", "u", "acc", "value", "weight", "delta", "class", "new", "this", "dim3", "min", "norm",
         "y1", "exp", "threadIdx", "gpupp", "Variant", "work", "launch", "unix_time", "site"]


def indented(lines):
    return [line if line.startswith("#") else "    " + line for line in lines]


def block(head, lines):
    return [f"{head} {{".lstrip(), *indented(lines), "}"]


class Record:
    """A struct with plain, array, bit-field and anonymous members."""

    def __init__(self, random, tag):
        self.name = f"struct {tag}"
        self.members, lines = [], []
        for number in range(random.randint(2, 6)):
            name, type, roll = f"m{number}", random.choice(v.SCALARS), random.random()
            if roll < 0.3:
                is_signed, width = random.random() < 0.5, random.randint(2, 19)
                lines.append(f"{'signed' if is_signed else 'unsigned'} {name} : {width};")
                self.members.append((name, v.integer("int", 3, width, is_signed)))
            elif roll < 0.45:
                lines.append(f"{type.name} {name}[2];")
                self.members += [(f"{name}[{k}]", type) for k in range(2)]
            else:
                line = f"{type.name} {name};"
                lines.append(f"{random.choice(['struct', 'union'])} {{ {line} }};" if roll < 0.6 else line)
                self.members.append((name, type))
        attribute = random.choice(["", "", "", " __attribute__((packed))", " __attribute__((aligned(16)))"])
        self.definition = [f"{self.name} {{", *indented(lines), f"}}{attribute};"]

    def places(self, prefix):
        return [v.place(prefix + name, type) for name, type in self.members]


class Body:
    """Makes statements that read `readable` and change `writable`, and declares more of both."""

    def __init__(self, program, readable, writable=()):
        self.program, self.random = program, program.random
        self.readable, self.writable = [*readable, *writable], list(writable)

    def inner(self, *readable):
        body = Body(self.program, [*self.readable, *readable])
        body.writable = list(self.writable)
        return body

    @property
    def expressions(self):
        return v.Expressions(self.random, self.readable, self.program.functions)

    def add(self, places):
        self.readable += places
        self.writable += places

    def new_name(self):
        name = self.random.choice(NAMES)
        is_taken = any(name in value.text for value in self.readable)
        return self.program.unique(name) if is_taken else name

    def declare_scalar(self):
        type, name = self.random.choice(v.SCALARS), self.new_name()
        line = f"{type.name} {name} = {self.expressions.for_type(type)};"
        if self.random.random() < 0.2:
            self.readable.append(v.place(name, type))
            return ["const " + line]
        self.add([v.place(name, type)])
        return [line]

    def declare_array(self):
        type, name = self.random.choice(v.SCALARS), self.new_name()
        items = ", ".join(f"[{k}] = {self.expressions.for_type(type, 1)}"
                          for k in self.random.sample(range(4), 2))
        index = v.whole(self.expressions.leaf()).within(v.BIT_AND)
        self.add([v.place(f"{name}[{k}]", type) for k in (1, f"{index} & 3")])
        return [f"{type.name} {name}[4] = {{{items}}};"]

    def declare_record(self):
        record, name = self.random.choice(self.program.records), self.new_name()
        items = ", ".join(f".{member} = {self.expressions.for_type(type, 1)}"
                          for member, type in self.random.sample(record.members, 2))
        if self.random.random() < 0.3 and not self.program.shares_variables:
            self.add(record.places(name + "->"))
            return [f"{record.name} *{name} = &({record.name}){{{items}}};"]
        self.add(record.places(name + "."))
        return [f"{record.name} {name} = {{{items}}};"]

    def update(self, target):
        """An assignment of any form that keeps `target` defined."""
        random, type = self.random, target.type
        operand = self.expressions.make()
        operator = random.choice(["", "", "+", "-", "*", "/", "%", "^", "|", ">>", "++"])
        wraps = not type.is_real and (type.bits < 32 or not type.is_signed)
        if operator == "++" and wraps:
            return random.choice(["{}++;", "{}--;", "++{};", "--{};"]).format(target.text)
        if operator in ("+", "-", "*") and wraps:
            operand = v.shrunk(v.whole(operand))
            if operator == "*" and v.common(type, operand.type).is_signed and type.bits >= 32:
                operator = "^"
        elif operator == "/" and (type.is_real or type.bits < 24 or not operand.type.is_real):
            operand = v.divisor(operand)
        elif operator in ("%", "^", "|", ">>") and not type.is_real:
            operand = v.whole(operand)
            if operator in ("%", ">>"):
                operand = v.divisor(operand) if operator == "%" else v.constant(random.randint(0, 7))
        elif operator == "*" and (type.is_real or type.bits < 24):
            operand = v.Value("0.75", v.DOUBLE, 0.75, 0.75)
        else:
            operator, operand = "", v.convertible(operand, type)
        return f"{target.text} {operator}= {operand.within(v.ASSIGN)};"

    def branch(self, depth):
        lines = block(f"if ({self.expressions.condition().text})", self.inner().statements(depth))
        for head in ("else if ({})", "else"):
            if self.random.random() < 0.4:
                head = head.format(self.expressions.condition().text)
                lines[-1:] = block("} " + head, self.inner().statements(depth))
        return lines

    def loop(self, depth):
        name, trips = self.program.unique("k"), self.random.randint(0, 4)
        inner = self.inner(v.Value(name, v.INT, 0, trips + 1))
        jump = self.random.choice(["break", "continue"])
        lines = [f"if ({inner.expressions.condition().text})", f"    {jump};", *inner.statements(depth)]
        return self.random.choice([
            block(f"for (int {name} = 0; {name} < {trips}; {name}++)", lines),
            [f"int {name} = 0;", *block(f"while ({name}++ < {trips})", lines)],
            [f"int {name} = 0;", "do {", *indented(lines), f"}} while (++{name} < {trips});"],
        ])

    def switch(self, depth):
        lines = []
        for label in self.random.sample(["case 0", "case 1", "case 2 ... 3", "case -1", "default"], 3):
            lines += [f"{label}:;", *self.inner().statements(depth, renames=True)]
            lines += ["break;"] * (self.random.random() < 0.7)
        return block(f"switch ({v.whole(self.expressions.make()).within(v.PRODUCT)} % 5)", lines)

    def jump(self, depth):
        label = self.program.unique("skip")
        return [f"if ({self.expressions.condition().text})", f"    goto {label};",
                *self.inner().statements(depth, renames=True), f"{label}:;"]

    def statements(self, depth=2, count=None, renames=False):
        """With `renames`, they share a block with others that do not know of their names."""
        if renames:
            self.new_name = lambda: self.program.unique(self.random.choice(NAMES))
        lines = []
        for _ in range(count or self.random.randint(1, 3)):
            forms = [(3, self.declare_scalar), (0.7, self.declare_array), (0.7, self.declare_record)]
            if self.writable:
                forms.append((6, lambda: [self.update(self.random.choice(self.writable))]))
            if self.writable and depth > 0:
                forms += [(1, lambda form=form: self.nested(form, depth - 1, renames))
                          for form in (self.branch, self.branch, self.loop, self.switch, self.jump)]
            weights, makers = zip(*forms)
            lines += self.random.choices(makers, weights)[0]()
        return lines

    def nested(self, form, depth, renames):
        lines = form(depth)
        return block("", lines) if renames and form == self.jump else lines

    def digest(self):
        """An unsigned expression that depends on most of what the body can change."""
        places = self.writable[-6:] or [v.constant(1)]
        terms = [v.cast(v.arithmetic(p, "*", v.constant(64)), v.INT) if p.type.is_real else p for p in places]
        text = " + ".join(f"{2 * k + 3}u * (unsigned){term.within(v.PREFIX)}" for k, term in enumerate(terms))
        return replace(v.place(text, v.UNSIGNED), precedence=v.SUM)


def function(program, name):
    """Defines a function without side effects, and returns its lines and its signature."""
    random = program.random
    result = random.choice(v.SCALARS)
    types = [random.choice(v.SCALARS) for _ in range(random.randint(1, 3))]
    parameters = [v.place(f"p{k}", type) for k, type in enumerate(types)]
    body = Body(program, program.globals, parameters)
    lines = body.statements(1)
    lines += [f"if ({body.expressions.condition().text})",
              f"    return {body.expressions.for_type(result)};",
              f"return {v.convertible(body.digest(), result).text};"]
    head = f"static {result.name} {name}({', '.join(f'{p.type.name} {p.text}' for p in parameters)})"
    return block(head, lines), (name, result, types)
