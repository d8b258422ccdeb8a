/* Under --plain: a nest's loops as loops over blockIdx and threadIdx. */
#pragma once

#include "emit/device/generator.h"

/* Whether no mapping of the launch names an axis, so that it can run along x alone. */
bool has_one_axis(const LaunchPlan *launch);

/* See GPUPP_IGNORES_OTHER_AXES. */
bool ignores_other_axes(const LaunchPlan *launch);

/* Declares what it needs of a start and a step that are not constants. */
void emit_plain_start(Generator *generator, Text *out, const LoopForm *loop);

/* Declares the counter as it is after `index` iterations. */
void emit_plain_counter(Generator *generator, Text *out, const LoopForm *loop, const char *index);

/* Declares `i_trips`, for a loop that is known to end. */
void emit_plain_trips(Generator *generator, Text *out, const LoopForm *loop);

/* Whether the current gpu_loop needs nothing of emit_counting but its trips. */
bool counts_plainly(const Generator *generator);

/* For the current nest. `at_last` is as for emit_iterations. */
void emit_plain_iterations(Generator *generator, Text *out, const StringVec *at_last);
