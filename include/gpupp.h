/* The run-time interface of gpupp, for C99, C++ and CUDA. See gpupp(3). */
#ifndef GPUPP_H
#define GPUPP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void gpupp_error_handler(const char *message, void *context);
void gpupp_set_error_handler(gpupp_error_handler *handler, void *context);

typedef enum gpupp_data_kind {
    GPUPP_CREATE = 1,
    GPUPP_IN = 3,
    GPUPP_OUT = 5,
    GPUPP_INOUT = 7
} gpupp_data_kind;

void gpupp_data_begin(const void *host, size_t bytes, gpupp_data_kind kind);
void gpupp_data_end(const void *host);
void gpupp_update_host(void *host, size_t bytes);
void gpupp_update_device(const void *host, size_t bytes);
void *gpupp_device_address(const void *host);
void *gpupp_device_alloc(size_t bytes);
void gpupp_device_free(void *device);

#ifdef __cplusplus
}
#endif

#endif
