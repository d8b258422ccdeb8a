/* Stands in for CUDA's header of this name, so that simple hand-written CUDA runs on the emulator.
 * From C it offers memory and errors; from C++ also kernels. A host compiler cannot parse <<<>>> or
 * `extern __shared__`: use cudaLaunchKernel() and gpupp::dynamic_shared(). */
#ifndef GPUPP_EMU_CUDA_RUNTIME_H
#define GPUPP_EMU_CUDA_RUNTIME_H

#include "../abi/emulator.h"

#include <stddef.h>

typedef enum cudaError {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorLaunchFailure = 719
} cudaError_t;

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};

/* Work is done before its call returns, so streams need not be told apart. */
typedef struct CUstream_st *cudaStream_t;

static __inline__ cudaError_t cudaMalloc(void **device, size_t bytes) {
    return (cudaError_t)gpupp_emu_allocate(device, bytes);
}
static __inline__ cudaError_t cudaFree(void *device) {
    return (cudaError_t)gpupp_emu_release(device);
}
static __inline__ cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes,
                                         enum cudaMemcpyKind kind) {
    return (cudaError_t)gpupp_emu_copy(to, from, bytes, (int)kind);
}
static __inline__ cudaError_t cudaMemset(void *device, int byte, size_t bytes) {
    return (cudaError_t)gpupp_emu_fill(device, byte, bytes);
}
static __inline__ cudaError_t cudaDeviceSynchronize(void) { return (cudaError_t)gpupp_emu_wait(); }
static __inline__ cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    (void)stream;
    return cudaDeviceSynchronize();
}
static __inline__ cudaError_t cudaGetLastError(void) { return (cudaError_t)gpupp_emu_take_error(); }
static __inline__ const char *cudaGetErrorString(cudaError_t error) {
    return gpupp_emu_error_text((int)error);
}

#ifdef __cplusplus
#include "kernels.cuh"
#endif

#endif
