/* C text to IR, for the tests that start from a program. */
#pragma once

#include "ir/ir.h"

/* Fails the test if the text has an error. */
const Unit *parse_source(Arena *arena, const char *source);

const Function *function_named(const Unit *unit, const char *name);
