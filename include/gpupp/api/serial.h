/* Part of <gpupp.h>: its functions in a serial build, which links no library. */
#ifndef GPUPP_API_SERIAL_H
#define GPUPP_API_SERIAL_H

#include "host_sort.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __ELF__
static void gpupp_runtime_(void) __attribute__((__weakref__("gpupp_offloads")));
#endif

/* Beside files whose loops run on the GPU, doing nothing would give wrong results. */
GPUPP_API void gpupp_check_serial_(void) {
#ifdef __ELF__
    if (gpupp_runtime_) {
        fputs("gpupp: error: " __BASE_FILE__ " was compiled with the serial <gpupp.h>, but the "
              "program has gpupp's runtime; compile it with gpupp-cc, or with -D__GPUPP__\n",
              stderr);
        exit(EXIT_FAILURE);
    }
#endif
}

GPUPP_API gpupp_status gpupp_no_device_(void) {
    gpupp_check_serial_();
    return GPUPP_NO_DEVICE;
}

/* clang-format off */
GPUPP_API void gpupp_set_error_handler(gpupp_error_handler *handler, void *context) {
    (void)handler, (void)context, gpupp_check_serial_();
}
GPUPP_API int gpupp_device_count(void) { return gpupp_check_serial_(), 0; }
GPUPP_API gpupp_status gpupp_set_device(int number) { return (void)number, gpupp_no_device_(); }
GPUPP_API int gpupp_get_device(void) { return gpupp_check_serial_(), -1; }
GPUPP_API gpupp_status gpupp_get_limits(gpupp_limits *limits) {
    return (void)limits, gpupp_no_device_();
}
GPUPP_API void *gpupp_stream(void) { gpupp_check_serial_(); return NULL; }
GPUPP_API void gpupp_wait(void) { gpupp_check_serial_(); }
GPUPP_API long gpupp_thread_id(void) { return 0; }
GPUPP_API long gpupp_thread_count(void) { return 1; }

GPUPP_API gpupp_status gpupp_resolve(gpupp_config *config, const void *kernel, char *message,
                                     size_t message_size) {
    (void)config, (void)kernel;
    snprintf(message, message_size, "there is no usable GPU");
    return gpupp_no_device_();
}
GPUPP_API void gpupp_set_defaults(const gpupp_config *defaults) {
    (void)defaults, gpupp_check_serial_();
}

GPUPP_API void gpupp_data_begin(const void *host, size_t bytes, gpupp_data_kind kind) {
    (void)host, (void)bytes, (void)kind, gpupp_check_serial_();
}
GPUPP_API void gpupp_data_end(const void *host) { (void)host, gpupp_check_serial_(); }
GPUPP_API void gpupp_update_host(void *host, size_t bytes) {
    (void)host, (void)bytes, gpupp_check_serial_();
}
GPUPP_API void gpupp_update_device(const void *host, size_t bytes) {
    (void)host, (void)bytes, gpupp_check_serial_();
}
GPUPP_API void *gpupp_device_address(const void *host) {
    return gpupp_check_serial_(), (void *)(size_t)host;
}
GPUPP_API void *gpupp_device_alloc(size_t bytes) {
    void *memory = (gpupp_check_serial_(), malloc(bytes));
    if (bytes && !memory) {
        fputs("gpupp: error: gpupp_device_alloc: the host is out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}
GPUPP_API void gpupp_device_free(void *device) { gpupp_check_serial_(), free(device); }
/* clang-format on */

#define GPUPP_DEFINE_(api, name, type, sum, smallest, largest)                                     \
    api sum gpupp_sum_of_##name(const type *a, long n) {                                           \
        sum total = 0;                                                                             \
        long i;                                                                                    \
        gpupp_check_serial_();                                                                     \
        for (i = 0; i < n; i++)                                                                    \
            total += (sum)a[i];                                                                    \
        return total;                                                                              \
    }                                                                                              \
    api long gpupp_search_##name(const type *a, long n, int wants_largest, type *best) {           \
        long place = n < 1 ? -1 : 0, i;                                                            \
        gpupp_check_serial_();                                                                     \
        *best = (type)(wants_largest ? (smallest) : (largest));                                    \
        for (i = 0; i < n; i++)                                                                    \
            if (wants_largest ? a[i] > *best : a[i] < *best) {                                     \
                *best = a[i];                                                                      \
                place = i;                                                                         \
            }                                                                                      \
        return place;                                                                              \
    }                                                                                              \
    api type gpupp_extreme_of_##name(const type *a, long n, int wants_largest) {                   \
        type best;                                                                                 \
        gpupp_search_##name(a, n, wants_largest, &best);                                           \
        return best;                                                                               \
    }                                                                                              \
    api void gpupp_sort_of_##name(type *keys, long n, void *values, size_t size) {                 \
        void *room = gpupp_device_alloc(n > 1 ? (size_t)n * (sizeof(type) + size) : 0);            \
        if (n > 1)                                                                                 \
            gpupp_host_sort_##name(keys, n, (char *)values, size, room);                           \
        gpupp_device_free(room);                                                                   \
    }                                                                                              \
    api long gpupp_place_of_##name(const type *a, long n, int wants_largest) {                     \
        type best;                                                                                 \
        return gpupp_search_##name(a, n, wants_largest, &best);                                    \
    }

GPUPP_ELEMENT_TYPES_(GPUPP_DEFINE_HOST_SORT_, GPUPP_API)
GPUPP_ELEMENT_TYPES_(GPUPP_DEFINE_, GPUPP_API)

#ifdef __cplusplus
}
#endif

#endif
