/* A compiled kernel, as a back end needs it. */
#ifndef GPUPP_ABI_KERNEL_H
#define GPUPP_ABI_KERNEL_H

typedef struct gpupp_kernel {
    const void *entry; /* the __global__ function */
    /* Calls it with its typed arguments, for a back end that cannot launch from an address. */
    void (*invoke)(void *context, void **arguments);
} gpupp_kernel;

#endif
