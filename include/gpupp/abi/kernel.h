/* A compiled kernel, as a back end needs it. */
#ifndef GPUPP_ABI_KERNEL_H
#define GPUPP_ABI_KERNEL_H

typedef struct gpupp_kernel {
    /* Tells it from other kernels. Without `invoke` it is the __global__ function itself. */
    const void *entry;
    /* Knows the kernel's type. What it does with `context` is agreed between a dialect's header
     * and its back end. */
    void (*invoke)(void *context, void **arguments);
} gpupp_kernel;

/* The context on CUDA and HIP, which `invoke` only fills in. */
typedef struct gpupp_kernel_origin {
    const void *function;
    /* cudaGetKernel in the copy of the CUDA runtime that knows the function, as each shared library
     * may have its own; or null. */
    void (*get_kernel)(void);
} gpupp_kernel_origin;

#endif
