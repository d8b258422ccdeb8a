/* The statements that only a block's body has. */
#pragma once

#include "emit/device/generator.h"

void emit_gpu_loop(Generator *generator, Text *out, const Stmt *directive);
void emit_barrier(Generator *generator, Text *out, const Stmt *stmt);
