/* What sort.c asks of sort_passes.kernels.cu. */
#pragma once

#include <gpupp/abi/host.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void *keys, *values;
    long count;
    size_t key_size, value_size;
    bool is_signed, is_real;
} Sorted;

/* As a loop's stub does, it returns whether the host must do the work. */
bool gpupp_sort_on_device(gpupp_launch *launch, const Sorted *sorted);

#ifdef __cplusplus
}
#endif
