/* Rewrites a loop that is not parallel as written into one that is, or whose parts are. Each pass
 * does nothing unless the launch has `idioms`, and leaves alone what it does not understand, so
 * that the later stages say what is wrong with that. */
#pragma once

#include "facts/compiler.h"

/* For a launch as it was parsed. `request` has only its first group of members. */
const Nest *with_idioms(Arena *arena, const Nest *parsed, Idioms request);

/* How many loops could be collapsed for the sake of idioms that run through a whole nest. */
int depth_of_perfect_nest(Compiler *compiler, const Nest *parsed);

/* The loop has a plain header and no way out. Whatever passes a value from one iteration to the
 * next, if that can be arranged, is a variable that holds no pointer. */
const Nest *name_carried_values(Compiler *compiler, const Nest *given);

/* Each such variable that is no reduction is set at the start of every iteration: from the
 * counters, or by a scan. */
const Nest *start_carried_values(Compiler *compiler, const Nest *given);

/* Each iteration has its own copy of the arrays that it writes before it reads them. */
const Nest *privatise_scratch(Compiler *compiler, const Nest *given);

/* The body is a series of phases, such that earlier iterations need only be one phase ahead. */
const Nest *split_into_phases(Compiler *compiler, const Nest *given);

/* For a wavefront, the body ends in one loop, whose steps the rows take in a staggered order. */
const Nest *line_up_steps(Compiler *compiler, const Nest *given);
