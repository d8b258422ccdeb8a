"""Loop headers of every form, with the iterations that they run, and launch shapes that fit them."""

import values as v

COUNTERS = [v.INT] * 5 + [v.LONG, v.LONG, v.SIZE, v.UNSIGNED, v.SHORT, v.BYTE, v.CHAR, v.LLONG]


class Index:
    """An int expression, as C text and as a function of the variables in scope."""

    def __init__(self, text, evaluate):
        self.text, self.evaluate = text, evaluate


class Loop:
    """`case` provides run-time parameters and variables declared before the launch."""

    def __init__(self, case, name, longest, outer=None):
        random = case.random
        self.name, self.type = name, random.choice(COUNTERS)
        step = random.choice([1, 1, 1, 1, 2, 3, 7])
        trips = random.choice([0, 1, 2]) if random.random() < 0.1 else random.randint(3, longest)
        trips = min(trips, 100 // step) if self.type.bits == 8 else trips
        first = random.choice([0, 0, 0, 1, 2] + [-5] * self.type.is_signed)
        self.prelude = []  # what stands between this loop and the one around it
        self.is_ragged = outer is not None and self.type.bits > 8 and random.random() < 0.3
        if self.is_ragged:
            self.type = random.choice([v.INT, v.LONG])
            start, test, bound = self.ragged_limits(case, outer, trips)
            step = 1
        else:
            start, test, bound, step = self.limits(case, first, step, trips)
        self.start, self.test, self.bound, self.step = start, test, bound, step
        self.ruler = None  # the array that a pointer counter runs along
        if not self.is_ragged and self.type.is_signed and random.random() < 0.12:
            self.type, self.ruler = v.LONG, f"{name}_ruler"
            case.before.append(f"static short {name}_marks[2200], *{self.ruler} = {name}_marks + 20;")
        self.header = self.spell(case)

    def limits(self, case, first, step, trips):
        random = case.random
        slack = random.randrange(step)
        if random.random() < 0.75:
            test, bound = random.choice([("<", first + trips * step - slack)] * 3 + [
                ("<=", first + trips * step - 1 - slack), ("!=", first + trips * step)])
        else:
            last = max(first, 0) if not self.type.is_signed else first  # the counter's final value
            first, step = last + trips * step, -step
            test, bound = random.choice([(">", last + slack), (">=", last + 1 + slack), ("!=", last)])
        if bound < 0 and not self.type.is_signed:
            test, bound = "<", 0
        return case.number(first), test, case.number(bound, self.type.is_signed), step

    def ragged_limits(self, case, outer, trips):
        edge = Index(f"(int){outer.index().text} % 9", lambda scope: c_remainder(scope[outer.name], 9))
        if case.random.random() < 0.5:
            self.prelude = [f"int {self.name}_edge = {edge.text};"]
            edge.text = f"{self.name}_edge"
        if case.random.random() < 0.5:
            return case.number(0), case.random.choice(["<", "<="]), edge
        return edge, "<", case.number(trips)

    def spell(self, case):
        random, name = case.random, self.name
        is_declared_earlier = not self.ruler and random.random() < 0.35
        if is_declared_earlier:
            case.variable(self.type, name, 77, is_shown=random.random() < 0.6 and not case.may_skip)
        start, bound = (f"{self.ruler} + {limit.text}" if self.ruler else limit.text
                        for limit in (self.start, self.bound))
        mirror = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "!=": "!="}
        test = random.choice([f"{name} {self.test} {bound}"] * 4 +
                             [f"{bound} {mirror[self.test]} {name}"])
        sign, size = "+-"[self.step < 0], case.number(abs(self.step)).text
        steps = [f"{name} {sign}= {size}", f"{name} = {name} {sign} {size}"]
        if abs(self.step) == 1:
            steps += [name + sign * 2] * 6 + [sign * 2 + name] * 2
        declared = name if is_declared_earlier else f"{'short *' if self.ruler else self.type.name} {name}"
        return f"for ({declared} = {start}; {test}; {random.choice(steps)})"

    def scopes(self, scope):
        bound = self.bound.evaluate(scope) + {"<=": 1, ">=": -1}.get(self.test, 0)
        return [{**scope, self.name: value}
                for value in range(self.start.evaluate(scope), bound, self.step)]

    def index(self):
        text = self.value().text if self.type.is_signed else f"(int){self.name}"
        return Index(text, lambda scope: scope[self.name])

    def value(self):
        text = f"({self.name} - {self.ruler})" if self.ruler else self.name
        return v.Value(text, self.type, max(self.type.low, -20), min(self.type.high, 3000))


def c_quotient(a, b):
    return a // b if a >= 0 else -(-a // b)


def c_remainder(a, b):
    return a - b * c_quotient(a, b)


def shape_clauses(case, depth, iterations, has_inner_loop):
    """Clauses that the device can meet, whatever else the launch has."""
    random = case.random
    block = random.choice([1, 7, 32, 48, 64, 100, 128])
    clauses = [f"collapse={depth}"] * (depth > 1)
    if random.random() < 0.25:
        return clauses + mapping_clauses(case, depth, has_inner_loop)
    if random.random() < 0.7:
        clauses.append(f"block_size={case.number(block).text}")
    if has_inner_loop:
        return clauses + [f"grid_size={random.randint(1, 5)}"] * (random.random() < 0.3)
    roll, each = random.random(), random.randint(1, 5)
    if roll < 0.25:
        clauses.append(f"grid_size={case.number(random.randint(1, 5)).text}")
    elif roll < 0.5:
        clauses.append(f"iters_per_thread={case.number(each).text}")
    elif roll < 0.6 and depth == 1 and "block_size" in "".join(clauses):
        clauses += [f"iters_per_thread={each}", f"grid_size={iterations // (block * each) + 1}"]
    if random.random() < 0.3:
        clauses.append(f"schedule={random.choice(['cyclic', 'blocked'])}")
    return clauses


def mapping_clauses(case, depth, has_inner_loop):
    random = case.random
    level = "block" if has_inner_loop else random.choice(["global", "global", "block", "thread"])
    axes = random.sample("xyz", random.choice([1, depth] if depth > 1 else [1, 1, 2, 3]))
    may_be_direct = level != "thread" and (depth > 1 or len(axes) == 1)
    fit = random.choice(["", ".loop"] + [".direct"] * may_be_direct)
    clauses = [f"mapping={level}.{''.join(axes)}{fit}"]
    sizes = ",".join(str(random.randint(1, 5) if axis in axes else 1) for axis in "xyz")
    if level != "block" and random.random() < 0.6:
        clauses.append(f"block_size=({sizes})")
    if level != "thread" and fit != ".direct" and random.random() < 0.4:
        clauses.append(f"grid_size=({sizes})")
    return clauses
