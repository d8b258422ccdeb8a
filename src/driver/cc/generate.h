/* Running gpupp for gpupp-cc. As a program of its own it keeps libclang, which is slow to load,
 * away from files that have no directive. */
#pragma once

#include "driver/cc/job.h"

/* Gives each annotated item its host_source and kernel_source, as far as it needs them. Returns the
 * exit status. */
int generate_sources(Job *job);

/* The steps of that. The command still lacks its sources. `stem` is an output without its suffix.
 */
const char *batch_folder(const Job *job, int batch);
Command gpupp_command(const Job *job, const char *folder);
int run_gpupp(const Invocation *run, const Command *command);
bool take_outputs(Job *job, Item *item, const char *stem, Map *kept_names);
