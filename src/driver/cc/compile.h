/* Compiling the items that gpupp-cc does not leave to the host compiler. */
#pragma once

#include "driver/cc/job.h"

/* Gives them their host_object and kernel_object, and writes their dependency files. Unless the
 * job links, it also writes their outputs. Returns the exit status. */
int compile_items(Job *job);

/* The first and the last step of that, for one item. */
bool add_compilations(const Job *job, Item *item, CommandVec *commands);
bool register_kernels_early(const Invocation *run, const Item *item);
