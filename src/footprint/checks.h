/* What a launch's trace shows to be wrong, or slow. */
#pragma once

#include "facts/trace/trace.h"
#include "footprint/footprint.h"

/* Pointers that cannot be followed, and pointers that are stored where they outlive the kernel. */
void check_pointers(Diags *diags, const Nest *launch, const Trace *trace);

/* In the launch and in its gpu_loops. */
void check_dependences(Diags *diags, const Trace *trace);

/* Fills in footprint->fastest_loop and the sizes of the elements. */
void measure_strides(const Nest *launch, const Trace *trace, Footprint *footprint);
