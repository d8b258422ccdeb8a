/* A nest's loops as gpupp::loop values, and its body as a lambda. */
#pragma once

#include "emit/device/generator.h"

/* "gpupp::mapping<...>", or NULL for the default of its directive. */
const char *mapping_type(Generator *generator, const NestPlan *plan);

/* For a stub or a gpu_loop: counts each loop's trips into `i_loop`, measures a ragged nest into
 * `box`, and works out the plan's finals into `i_final`. */
void emit_counting(Generator *generator, Text *out);

/* For a kernel, which is told the trips: declares each `i_loop`. */
void emit_counted_loops(Generator *generator, Text *out);
void emit_counted_loop(Generator *generator, Text *out, const LoopForm *loop);

/* The trips of one loop, or of its side of the box, after emit_counting. */
const char *loop_trips(Generator *generator, const LoopForm *loop);
/* "gpupp::nest(i_loop, j_loop)" */
const char *nest_value(Generator *generator);
const char *rank_name(Generator *generator, const NestPlan *plan);

const char *lambda_parameters(Generator *generator);

/* Has those statements run when the body is left, by any way, if the test holds. */
void emit_at_end(Generator *generator, Text *out, const char *test, const StringVec *statements);

/* What one iteration does once its counters are declared. `leave` is a statement that ends it. */
void emit_iteration(Generator *generator, Text *out, const char *leave, const StringVec *at_last);

/* What is added to the counter, as a number that is negative if it falls. */
const char *signed_step(Generator *generator, const LoopForm *loop);

/* Prints `call`, which ends in an open argument list, with the body as its last argument.
 * `at_last` holds the statements that end the serial loop's last iteration. */
void emit_iterations(Generator *generator, Text *out, const char *call, const StringVec *at_last);

/* `OWNERloop_of<...>(CHECK start, bound, step)`, which counts a loop's trips. */
const char *loop_of_call(Generator *generator, const LoopForm *loop, const char *owner,
                         const char *check);
