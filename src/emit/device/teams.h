/* What an arrangement adds to a kernel and its stub. */
#pragma once

#include "algebra/notation.h"
#include "emit/device/generator.h"

/* Empty if there are none. */
const char *team_traits_text(Arena *arena, unsigned traits);

/* It may stand in a callee, so it uses nothing of the current launch. */
void emit_shared_loop(Generator *generator, Text *out, const Stmt *directive);

/* Tells the runtime when the chosen loops must run in order, and how long the shared ones are. */
void emit_arrangement_facts(Generator *generator, Text *out, const Notation *notation);
