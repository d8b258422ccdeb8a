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

/* The context on CUDA and HIP, which `invoke` only fills in. Each shared library may have its own
 * copy of the CUDA runtime, and only that copy knows the library's kernels. So these are the calls
 * to make about `function`, named without the vendor's prefix; null where any copy will do. */
typedef struct gpupp_kernel_origin {
    const void *function;
    void (*FuncGetAttributes)(void), (*FuncSetAttribute)(void), (*GetFuncBySymbol)(void);
    void (*OccupancyMaxActiveBlocksPerMultiprocessor)(void), (*LaunchKernel)(void);
} gpupp_kernel_origin;

#endif
