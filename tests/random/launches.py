"""One annotated loop nest, in a function that sets it up and prints a checksum of its results."""

import arrays
import values as v
from spaces import Index, Loop, shape_clauses
from statements import Body, block, indented

WRAPPING = [v.BYTE, v.USHORT, v.UNSIGNED, v.SIZE, v.ULLONG]
NUMBERS = [type for type in v.SCALARS if type not in (v.BOOL, v.ENUM)]


class Case:
    def __init__(self, program, name):
        self.program, self.random, self.name = program, program.random, name
        self.parameters, self.clauses = [], []
        self.may_skip = False  # whether an iteration may end before what is added next
        self.file_scope, self.before, self.after, self.cleanup = [], [], [], []

    def parameter(self, value, type=v.INT):
        """A value that the translator cannot know."""
        name = f"n{len(self.parameters)}"
        self.parameters.append((f"{type.name} {name}", value))
        return Index(name, lambda scope: value)

    def number(self, value, may_be_signed=True):
        if self.random.random() < 0.5:
            return Index(str(value), lambda scope: value)
        return self.parameter(value, v.INT if may_be_signed else self.random.choice([v.INT, v.SIZE]))

    @staticmethod
    def shown(value):
        return f"{'show_real' if value.type.is_real else 'show'}({value.text});"

    def variable(self, type, name, first, is_shown=True):
        self.before.append(f"{type.name} {name} = {first};")
        self.after += [self.shown(v.place(name, type))] * is_shown
        return name

    def target(self, type, first):
        """A reduction's variable or member."""
        name = self.program.unique("r")
        if self.random.random() < 0.8:
            return self.variable(type, name, first)
        self.before.append(f"struct {{ char before; {type.name} total; }} {name} = {{1, {first}}};")
        self.after.append(self.shown(v.place(f"{name}.total", type)))
        return f"{name}.total"

    def accumulation(self, expressions):
        """An operator, a type, and an operand with which the order of updates cannot show."""
        operator = self.random.choice("+++*&|^")
        operand = v.whole(expressions.make())
        if operator == "+":
            type = self.random.choice(WRAPPING + [v.INT, v.LONG, v.FLOAT, v.DOUBLE])
            return operator, type, v.cast(v.shrunk(operand, 100), v.INT)
        if operator == "*":
            return operator, self.random.choice(WRAPPING[2:]), v.bitwise(operand, "|", v.constant(1))
        return operator, self.random.choice(WRAPPING + [v.SHORT, v.INT, v.LONG]), operand

    def update_text(self, target, operator, operand):
        forms = [f"{target} {operator}= {operand.within(v.ASSIGN)};"] * 2
        forms += [f"{target} = {target} {operator} {operand.within(v.PREFIX)};"]
        if operator == "+":
            forms += [f"{target} -= {operand.within(v.ASSIGN)};", f"{target}++;"]
        return self.random.choice(forms)

    def accumulate(self, expressions, counters):
        operator, type, operand = self.accumulation(expressions)
        target = self.target(type, self.random.randint(1, 99))
        self.clauses.append(f"reduce({operator}:{target})")
        return [self.update_text(target, operator, operand)]

    def logical(self, expressions, counters):
        operator = self.random.choice(["&&", "||"])
        target = self.target(self.random.choice([v.BOOL, v.INT, v.BYTE]), int(operator == "&&"))
        self.clauses.append(f"reduce({operator}:{target})")
        expressions.functions = []  # a call that stores anything may not be short-circuited
        return [f"{target} = {target} {operator} {expressions.condition().within(v.PREFIX)};"]

    def extreme(self, expressions, counters):
        random, type = self.random, self.random.choice(NUMBERS)
        target, candidate = self.target(type, random.randint(0, 60)), self.program.unique("e")
        name, test = random.choice([("min", "<"), ("max", ">")])
        test += random.choice(["", "", "="])
        lines = [f"{type.name} {candidate} = {expressions.for_type(type)};"]
        if random.random() < 0.4:
            where = self.variable(v.LONG, self.program.unique("where"), -1)
            self.clauses.append(f"reduce({name}loc:{target},{where})")
            position = " * 1000L + ".join(f"(long){counter.text}" for counter in counters[-2:])
            return lines + block(f"if ({candidate} {test} {target})",
                                 [f"{target} = {candidate};", f"{where} = {position};"])
        self.clauses.append(f"reduce({name}:{target})")
        forms = [[f"if ({candidate} {test} {target})", f"    {target} = {candidate};"],
                 [f"{target} = {candidate} {test} {target} ? {candidate} : {target};"]]
        forms += [[f"{target} = f{name}({target}, {candidate});"]] * type.is_real
        return lines + random.choice(forms)

    def bins(self, expressions, counters):
        operator, type, operand = self.accumulation(expressions)
        name, count = self.program.unique("bins"), self.random.choice([1, 3, 16, 300])
        size = self.number(count).text
        head = f"for (int e = 0; e < {count}; e++)"
        self.before += [f"{type.name} *{name} = malloc({count} * sizeof *{name});",
                        head, f"    {name}[e] = e % 50 + 1;"]
        self.after += [head, "    " + self.shown(v.place(f"{name}[e]", type))]
        self.cleanup.append(f"free({name});")
        slot = self.program.unique("slot")
        lines = [f"unsigned {slot} = {v.cast(expressions.make(), v.UNSIGNED).text} % {size};"]
        if self.random.random() < 0.5:
            lines.append("#pragma gpu_atomic")
        else:
            self.clauses.append(f"reduce({operator}:{name}[0:{size}])")
        return lines + [self.update_text(f"{name}[{slot}]", operator, operand)]

    def atomic(self, expressions, counters):
        operator, type, operand = self.accumulation(expressions)
        target = self.variable(type, self.program.unique("shared"), 5)
        return ["#pragma gpu_atomic", self.update_text(target, operator, operand)]

    def reduction(self, body, counters):
        make = self.random.choice([self.accumulate] * 3 + [self.extreme] * 3 +
                                  [self.logical, self.bins, self.bins, self.atomic])
        lines = make(body.expressions, counters)
        if self.random.random() < 0.3:
            return block(f"if ({body.expressions.condition().text})", lines)
        return lines

    def temporary(self, body):
        """A variable from outside that every iteration assigns first."""
        type, name = self.random.choice(v.SCALARS), self.program.unique("kept")
        is_private = self.random.random() < 0.2
        self.variable(type, name, 1, is_shown=not is_private and self.random.random() < 0.6)
        self.clauses += [f"private({name})"] * is_private
        line = f"{name} = {body.expressions.for_type(type)};"
        body.add([v.place(name, type)])
        return [line]

    def scratch(self, body):
        """A private section, whose first element keeps its value from before the loop."""
        name, size = self.program.unique("scratch"), self.parameter(self.random.randint(2, 20)).text
        self.before += [f"unsigned *{name} = calloc({size}, sizeof *{name});", f"{name}[0] = 9;"]
        self.cleanup.append(f"free({name});")
        self.clauses.append(f"private({name}[0:{size}])")
        step = v.cast(body.expressions.make(), v.UNSIGNED).text
        return [f"for (int e = 1; e < {size}; e++)", f"    {name}[e] = {name}[e - 1] * 3 + {step};",
                f"total += {name}[{size} - 1];"]

    def inner_loop(self, body, scopes, indices, total):
        loop = Loop(self, self.program.unique("lane"), 12)
        scopes = [inner for scope in scopes for inner in loop.scopes(scope)]
        indices = [*indices, loop.index()]
        inner, part = Body(self.program, [*body.readable, loop.value()]), self.program.unique("part")
        lines = [f"unsigned {part} = 1;", *arrays.read(self, inner, scopes, indices, part),
                 *inner.statements(1), *arrays.write(self, inner, scopes, indices, part),
                 f"{total} += {part} + {inner.digest().text};"]
        return [f"#pragma gpu_loop(reduce(+:{total}))", *block(loop.header, lines)]

    def body(self, loops, scopes, inputs, has_inner_loop):
        random = self.random
        indices, counters = [loop.index() for loop in loops], [loop.value() for loop in loops]
        body = Body(self.program, [*self.program.globals, *inputs, *counters, *counters])
        lines = ["unsigned total = 1;"]
        for _ in range(random.choice([0, 0, 1, 2])):
            lines += self.temporary(body)
        if random.random() < 0.15:
            wanted, self.may_skip = arrays.guard(self, indices), True
            lines += [f"if (!({wanted.text}))", "    continue;"]
            scopes = [scope for scope in scopes if wanted.evaluate(scope)]
        if random.random() < 0.1 and not has_inner_loop:
            lines += self.scratch(body)
        for _ in range(random.randint(1, 3)):
            lines += arrays.read(self, body, scopes, indices, "total")
        lines += body.statements(2, random.randint(1, 4))
        if has_inner_loop:
            lines += self.inner_loop(body, scopes, indices, "total")
        lines.append(f"total += {body.digest().text};")
        body.readable.append(v.place("total", v.UNSIGNED))
        lines += arrays.write(self, body, scopes, indices, "total")
        if random.random() < 0.2:
            lines += [f"if ({body.expressions.condition().text})", "    continue;"]
        for _ in range(random.choice([0, 0, 1, 1, 3])):
            lines += self.reduction(body, counters)
        if random.random() < 0.3:
            lines += arrays.write(self, body, scopes, indices, "total")
        return lines

    def lines(self):
        random = self.random
        depth, has_inner_loop = random.choice([1, 1, 1, 1, 2, 2, 3]), random.random() < 0.15
        depth = min(depth, 2) if has_inner_loop else depth
        self.program.shares_variables = has_inner_loop
        loops, scopes = [], [{}]
        for name in "ijk"[:depth]:
            longest = (12 if has_inner_loop else 300, 12, 5)[depth - 1]
            loops.append(Loop(self, name, longest, loops[-1] if loops else None))
            scopes = [inner for scope in scopes for inner in loops[-1].scopes(scope)]
        inputs = [v.place(self.parameter(random.randint(0, 99), type).text, type)
                  for type in random.sample(v.SCALARS, 2)]
        nest = block(loops[-1].header, self.body(loops, scopes, inputs, has_inner_loop))
        for outer, inner in list(zip(loops, loops[1:]))[::-1]:
            nest = block(outer.header, inner.prelude + nest) if inner.prelude else [outer.header, *indented(nest)]

        self.clauses += shape_clauses(self, depth, len(scopes), has_inner_loop)
        if random.random() < 0.06:
            self.clauses.append(f"if({self.parameter(random.randint(0, 1)).text})")
        random.shuffle(self.clauses)
        head = f"static void {self.name}({', '.join(declared for declared, _ in self.parameters)})"
        return [*self.file_scope,
                *block(head, [*self.before, f"#pragma gpu_launch({', '.join(self.clauses)})", *nest,
                              *self.after, *self.cleanup])]

    def call(self):
        return f"{self.name}({', '.join(str(value) for _, value in self.parameters)});"
