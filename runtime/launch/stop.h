/* exit, abort and assert in a kernel, carried out on the host. */
#pragma once

#include "launch/kernel.h"

/* Ends the program as the kernel's report asks. `status` is what waiting for the kernel gave. */
void gpupp_obey_stop(const KernelRun *run, BackendStatus status) __attribute__((noreturn));
