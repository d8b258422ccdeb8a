"""A whole program from a seed. Each part has a seed of its own, so that it can be made alone."""

from random import Random

import host
import statements
import values
from launches import Case

PROLOGUE = """\
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned long long checksum, noise_state;

static int noise(void) {
    noise_state = noise_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)(noise_state >> 53) - 1000;
}
static void show(unsigned long long value) { checksum = (checksum ^ value) * 1099511628211ULL + 1; }
static void show_real(double value) {
    union { double real; unsigned long long bits; } number = {value == 0 ? 0 : value};
    show(number.bits ^ number.bits >> 32);
}
"""


class Program:
    def __init__(self, seed):
        self.seed, self.random, self.names = seed, Random(seed), 0
        self.records = [statements.Record(self.random, f"record{k}") for k in range(3)]
        self.globals = [values.place(f"global{k}", self.random.choice(values.SCALARS)) for k in range(3)]
        self.functions = []
        self.shares_variables = False  # in a block body, which may not keep a compound literal
        self.lines = [PROLOGUE, values.DECLARATIONS]
        for record in self.records:
            self.lines += record.definition
        self.lines += [f"static {variable.type.name} {variable.text};" for variable in self.globals]
        for number in range(3):
            lines, signature = statements.function(self, f"function{number}")
            self.lines += ["", *lines]
            self.functions.append(signature)

    def unique(self, stem):
        self.names += 1
        return f"{stem}_{self.names}"

    def text(self, loops, scenarios, only=None):
        parts = [(Case, f"loop{k}") for k in range(loops)]
        parts += [(host.Scenario, f"host{k}") for k in range(scenarios)]
        parts = [(kind, name) for kind, name in parts if only in (None, name)]
        lines, calls = list(self.lines), []
        if any(kind is host.Scenario for kind, _ in parts):
            lines += ["", host.HELPERS]
        for kind, name in parts:
            self.random.seed(f"{self.seed} {name}")
            part = kind(self, name)
            lines += ["", *part.lines()]
            steps = ["checksum = noise_state = 0;"]
            steps += ["memset(board, 0, sizeof board);"] * (kind is host.Scenario)
            steps += [f"{variable.text} = {self.random.randint(0, 99)};" for variable in self.globals]
            steps += [part.call(), f'printf("{name} %llx\\n", checksum);']
            calls += statements.block(f'if (argc < 2 || strcmp(argv[1], "{name}") == 0)', steps)
        main = statements.block("int main(int argc, char **argv)", [*calls, "return 0;"])
        return "\n".join([*lines, "", *main, ""])
