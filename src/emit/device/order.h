/* Kernels whose blocks take the iterations in order: phases with their scans, and wavefronts. */
#pragma once

#include "emit/device/generator.h"

#include <gpupp/abi/order.h>

gpupp_order_size order_size(const Idioms *idioms);

/* `at_last` holds the statements that end the serial loop's last iteration. */
void emit_ordered_iterations(Generator *generator, Text *out, const StringVec *at_last);

void emit_stepped_loop(Generator *generator, Text *out, Stmt *loop);
