/* Running gpupp for gpupp-cc. As a program of its own it keeps libclang, which is slow to load,
 * away from files that have no directive. */
#pragma once

#include "driver/cc/job.h"

/* Gives each annotated item its host_source and kernel_source, and finds the plain ones that gain
 * by a host_source. Returns the exit status. */
int generate_sources(Job *job);
