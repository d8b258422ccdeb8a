/* Declares a kernel's shared variables, arrays of run-time size and private sections. */
#pragma once

#include "emit/device/generator.h"

void emit_storage(Generator *generator, Text *out);

/* What is left to do where the user declared a Placed variable. */
void emit_placed_declaration(Generator *generator, Text *out, const Stmt *declaration);

/* Copies a private section of constant size, and returns the pointer to use in its place. */
const char *emit_fixed_section(Generator *generator, Text *out, const Variable *variable);
