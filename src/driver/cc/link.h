/* Adding the runtime to a link. */
#pragma once

#include "driver/cc/job.h"

/* Runs the user's link command, with whatever of gpupp's it needs. Gives the exit status. */
int link_with_runtime(const Job *job, Command *command);
