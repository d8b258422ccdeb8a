/* At a link, gpupp sees all the program's sources at once. Kernels can then call any of them, and
 * those with no directive get guards. Each whose generated files change is compiled again. */
#pragma once

#include "driver/cc/job.h"

/* Puts the new objects in the job's items, and in `objects_before`. False after an error. */
bool rebuild_for_link(Job *job, const Command *link);
