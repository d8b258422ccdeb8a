/* The runtime and the tracker serve the whole process only if their names are exported. */
#pragma once

#include "driver/cc/job.h"

/* One of gpupp's archives; or, where the link's own options would hide its names, an object in the
 * scratch folder that they do not apply to. NULL after an error.
 *
 * Past a version script, a program exports only what the libraries on its command line refer to.
 * That suits the tracker, but a library that got only a part of the runtime would mix two. */
const char *exported_runtime(const Job *job, const char *archive);
const char *exported_tracker(const Job *job, const char *archive);
