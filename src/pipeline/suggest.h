/* Which unmarked loops are worth a launch. Sizes are not known here, so it goes by what a loop
 * does. */
#pragma once

#include "pipeline/stages.h"

/* It is not known to be short, does no input or output, and holds no launch. */
bool loop_is_likely(Arena *arena, Stmt *loop);
/* Whether a line above it may hold a gpu_launch. */
bool has_room_for_pragma(const Unit *unit, const Stmt *loop);
/* For one that has been translated. If not, the loops inside it are tried. */
bool launch_is_worth_suggesting(Compiler *compiler, const Nest *launch, const Attempt *made);
/* Leaves in `unwritten` the suggestions that no launch reaches through a call. */
void drop_inner_suggestions(Arena *arena, const TranslatedVec *units);
