/* Reductions and atomic updates in a kernel. */
#pragma once

#include "emit/device/generator.h"

const char *reduction_op(const Reduction *reduction); /* "gpupp::op::add" */

/* What holds a thread's best value so far, in the launch or in one of its gpu_loops. */
const char *best_name(Generator *generator, const NestPlan *plan, const Symbol *value);

/* Before the current nest's iterations, for a reduction that is not a section. `counts_start` is
 * the test for the one thread that keeps the value before the loop. */
void emit_reduction_start(Generator *generator, Text *out, const Reduction *reduction,
                          const char *counts_start);
/* After them: a thread's partial result. */
const char *reduction_partial(Generator *generator, const Reduction *reduction);
void emit_nan_checks(Generator *generator, Text *out);

void emit_candidate(Generator *generator, Text *out, const Stmt *stmt);
void emit_atomic(Generator *generator, Text *out, const Stmt *stmt);

/* Its name in gpupp::op. */
const char *atomic_op(AtomicOp op);
