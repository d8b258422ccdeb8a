/* The kernel of one launch. */
#pragma once

#include "emit/device/generator.h"

void emit_kernel(Generator *generator, Text *out, const LaunchPlan *launch);

/* The printer's StmtHook; its context is the Generator. */
bool emit_special_stmt(void *context, Text *out, Stmt *stmt);
