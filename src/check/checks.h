/* What a launch may not hold. These report errors, and change no code.
 * They err towards an error. None has a budget, but one may show only its first errors. */
#pragma once

#include "facts/compiler.h"

/* The unit's launches, but for those with a misplaced directive or a jump into them. */
LaunchVec find_launches(Compiler *compiler);

/* Any jump into a directive's statement, or out of a gpu_loop. Adds the directives that have one to
 * `faulty`.
 */
void check_jumps(Compiler *compiler, const Function *function, Map *faulty);

/* The jumps out of its loop that no pass has replaced. */
void check_exits(Compiler *compiler, Launch *launch);

/* Whatever the launch or its callees hold that no kernel can. */
void check_reachable_code(Compiler *compiler, Launch *launch);

/* Whether it reaches something that the other files of a link may define. This reports nothing. */
bool needs_other_files(Compiler *compiler, const Nest *launch);
/* Code that reads the errno or the exception flags which the serial loop would have left. */
void check_side_effects(Compiler *compiler, Launch *launch);

/* In the launch and its callees, once updates are lowered. */
void check_lowered_code(Compiler *compiler, Launch *launch);

/* Each kind of thing that the launch or its callees need and the back end lacks. */
void check_backend_support(Compiler *compiler, Launch *launch);

/* Pointers that cannot be followed, and pointers that are stored where they outlive the kernel. */
void check_pointers(Compiler *compiler, Launch *launch);
