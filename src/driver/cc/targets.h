/* The GPUs that kernels are compiled for: those of --gpu-arch, or else the default. */
#pragma once

#include "driver/invocation.h"

/* These append the device compiler's flags. False after reporting a wrong target. */
bool add_cuda_targets(const Invocation *run, const char *nvcc, StringVec *words);
void add_hip_targets(const Invocation *run, StringVec *words);
