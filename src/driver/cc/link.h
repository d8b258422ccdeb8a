/* Adding the runtime to a link. */
#pragma once

#include "driver/cc/needs.h"
#include "driver/process.h"

/* Runs the user's link command, with whatever of gpupp's it needs. Gives the exit status. */
int link_with_runtime(const Invocation *run, Command *command, const Needs *needs);
