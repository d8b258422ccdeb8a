/* The steps of planning one launch, in order. */
#pragma once

#include "plan/plan.h"

/* 0 unless it is a constant that no conversion can disturb. */
uint64_t loop_constant_trips(const LoopForm *loop);

/* As in `for (int i = 0, n = *count; i < n; i++)`, whose bound stands for the value at the start.
 */
static inline bool loop_declares_limits(const LoopForm *loop) {
    return loop->stmt->loop.init.count > 1;
}

/* `footprint` is NULL for a gpu_loop. */
NestPlan plan_nest(Arena *arena, Diags *diags, Nest *nest, const Footprint *footprint);

/* Turns a block's arrays into variables of its threads where it can. Needs constant_block. */
void promote_own_elements(Arena *arena, const LaunchPlan *launch);

/* Sorts a block's body into what every thread does and what the leader does. Returns the variables
 * that the threads must share. */
SymbolVec plan_block_body(Arena *arena, Diags *diags, Calls *calls, LaunchPlan *launch);

void plan_storage(Arena *arena, Diags *diags, LaunchPlan *launch, const SymbolVec *shared);
void plan_constant_block(LaunchPlan *launch);
void plan_variants(Calls *calls, LaunchPlan *launch);

/* `resident` holds the variables that a launch or a clause may put on the device by name. */
void plan_interface(Arena *arena, Calls *calls, LaunchPlan *launch, const Map *resident);

/* Needs `passed`. */
void plan_constancy_checks(Arena *arena, LaunchPlan *launch);
