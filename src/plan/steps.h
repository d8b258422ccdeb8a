/* The steps of planning one launch, in order. */
#pragma once

#include "plan/plan.h"

/* `strides` is NULL for a gpu_loop. */
NestPlan plan_nest(Arena *arena, const Nest *nest, const Strides *strides);

void plan_storage(Arena *arena, Diags *diags, LaunchPlan *launch);
void plan_variants(Arena *arena, Calls *calls, LaunchPlan *launch);

void plan_held(Arena *arena, Calls *calls, LaunchPlan *launch);

/* `resident` holds the variables that a launch or a clause may put on the device by name. */
void plan_interface(Arena *arena, Calls *calls, LaunchPlan *launch, const Map *resident);

/* Those that steer it if no arrays overlap come first. */
void plan_check_arguments(Arena *arena, Calls *calls, LaunchPlan *check);
