/* What a test may do to the stand-in for CUDA's runtime, beyond CUDA's own calls. */
#pragma once

#include <cuda_runtime_api.h>

/* A kernel is a host function, which gets its second argument: a pointer. */
typedef void Kernel(int *data);

extern int stand_in_version, stand_in_kernels_run;
extern size_t stand_in_local_bytes;
extern cudaError_t stand_in_fault; /* a kernel may set it */
