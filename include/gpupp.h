/* The run-time interface of gpupp, for C99, C++ and CUDA. See gpupp(3).
 *
 * Every function is safe to call from several threads. In a serial build, made by a plain C
 * compiler, this header needs no library: it behaves as on a machine without a GPU. */
#ifndef GPUPP_H
#define GPUPP_H

#include <stddef.h>

#if defined(__GPUPP__) || defined(__CUDACC__) || defined(__HIPCC__) ||                             \
    defined(SYCL_LANGUAGE_VERSION)
#define GPUPP_API extern __attribute__((__visibility__("default")))
#else
#define GPUPP_API static __inline__ __attribute__((__unused__))
#define GPUPP_IS_SERIAL_
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum gpupp_status { GPUPP_OK, GPUPP_NO_DEVICE, GPUPP_INVALID } gpupp_status;

/* Is told of an error, in place of stderr. If it returns, the program exits with status 1. */
typedef void gpupp_error_handler(const char *message, void *context);

/* Null restores the default. */
GPUPP_API void gpupp_set_error_handler(gpupp_error_handler *handler, void *context);

/* ---- The device ---- */

typedef struct gpupp_limits {
    char name[256];
    int processors, warp_size, threads_per_block;
    long block[3], grid[3];
    size_t shared_bytes_per_block, memory_bytes;
} gpupp_limits;

GPUPP_API int gpupp_device_count(void);
/* A process uses one device, so choose before anything else uses it. */
GPUPP_API gpupp_status gpupp_set_device(int number);
/* -1 if loops run on the host. */
GPUPP_API int gpupp_get_device(void);
GPUPP_API gpupp_status gpupp_get_limits(gpupp_limits *limits);
/* The stream that all of gpupp's work is on: on CUDA, a cudaStream_t. */
GPUPP_API void *gpupp_stream(void);
/* Waits for everything on that stream. */
GPUPP_API void gpupp_wait(void);

/* In a kernel, this thread's number and the number of threads. On the host, 0 and 1. */
GPUPP_API long gpupp_thread_id(void);
GPUPP_API long gpupp_thread_count(void);

/* ---- The shape of a launch ---- */

#if defined(__cplusplus) && (defined(__CUDACC__) || defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H) ||      \
                             defined(GPUPP_EMU_CUDA_RUNTIME_H))
#define GPUPP_AS_DIM3_                                                                             \
    operator dim3() const { return dim3((unsigned)x, (unsigned)y, (unsigned)z); }
#else
#define GPUPP_AS_DIM3_
#endif

/* Threads per block, blocks, and threads in all. Make them with the three macros that follow. */
/* clang-format off */
typedef struct gpupp_block_size { long x, y, z; GPUPP_AS_DIM3_ } gpupp_block_size;
typedef struct gpupp_grid_size { long x, y, z; GPUPP_AS_DIM3_ } gpupp_grid_size;
typedef struct gpupp_overall_size { long x, y, z; } gpupp_overall_size;
/* clang-format on */

/* Each takes one to three sizes. */
#define gpupp_block(...) GPUPP_SIZE_(gpupp_block_size, __VA_ARGS__, 0, 0, 0)
#define gpupp_grid(...) GPUPP_SIZE_(gpupp_grid_size, __VA_ARGS__, 0, 0, 0)
#define gpupp_overall(...) GPUPP_SIZE_(gpupp_overall_size, __VA_ARGS__, 0, 0, 0)

#ifdef __cplusplus
#define GPUPP_SIZE_(type, x, y, z, ...) (type{long(x), long(y), long(z)})
#else
#define GPUPP_SIZE_(type, x, y, z, ...) ((type){(long)(x), (long)(y), (long)(z)})
#endif

typedef enum gpupp_schedule { GPUPP_CYCLIC = 1, GPUPP_BLOCKED } gpupp_schedule;

/* For config=, gpupp_resolve and gpupp_set_defaults. Zero means unset. */
typedef struct gpupp_config {
    gpupp_block_size block;
    gpupp_grid_size grid;
    gpupp_overall_size overall;
    size_t shared_bytes;   /* dynamic shared memory; only for gpupp_resolve */
    long iters_per_thread; /* these two are only for loops */
    gpupp_schedule schedule;
} gpupp_config;

/* Fills in the sizes that are unset, and checks them against the device and `kernel`, which is a
 * __global__ function or null. On failure it leaves `config` as it was and writes a message, as
 * snprintf would. */
GPUPP_API gpupp_status gpupp_resolve(gpupp_config *config, const void *kernel, char *message,
                                     size_t message_size);

/* Sets the block, iters_per_thread and schedule of loops that give none. Null clears them. */
GPUPP_API void gpupp_set_defaults(const gpupp_config *defaults);

/* ---- Data ---- */

typedef enum gpupp_data_kind {
    GPUPP_CREATE = 1,
    GPUPP_IN = 3,
    GPUPP_OUT = 5,
    GPUPP_INOUT = 7
} gpupp_data_kind;

/* gpu_data and gpu_update, for a region that is not one statement. */
GPUPP_API void gpupp_data_begin(const void *host, size_t bytes, gpupp_data_kind kind);
GPUPP_API void gpupp_data_end(const void *host);
GPUPP_API void gpupp_update_host(void *host, size_t bytes);
GPUPP_API void gpupp_update_device(const void *host, size_t bytes);

/* Where the device keeps a byte of listed data, or null. Without a device, `host` itself. */
GPUPP_API void *gpupp_device_address(const void *host);

/* Memory that loops use in place. Without a device it is host memory. */
GPUPP_API void *gpupp_device_alloc(size_t bytes);
GPUPP_API void gpupp_device_free(void *device);

#ifdef __cplusplus
}
#endif

/* ---- Whole arrays ---- */

/* Over a[0] to a[n - 1], of any integer type, float or double. They run where the data is.
 *
 * A sum is a long, an unsigned long, their long long twins, or a double. The others skip NaNs, and
 * the places are the first among equals. With n < 1 the sum is 0, a place is -1, and the minimum
 * and maximum are the largest and the smallest value of the type. */
#define gpupp_sum(a, n) GPUPP_BY_TYPE_(gpupp_sum_of, a)(a, n)
#define gpupp_min(a, n) GPUPP_BY_TYPE_(gpupp_extreme_of, a)(a, n, 0)
#define gpupp_max(a, n) GPUPP_BY_TYPE_(gpupp_extreme_of, a)(a, n, 1)
#define gpupp_minloc(a, n) GPUPP_BY_TYPE_(gpupp_place_of, a)(a, n, 0)
#define gpupp_maxloc(a, n) GPUPP_BY_TYPE_(gpupp_place_of, a)(a, n, 1)

/* Into rising order. Equal keys keep their order; -0 equals 0, and NaNs come last. Each value, of
 * any type, moves with its key. */
#define gpupp_sort(a, n) GPUPP_BY_TYPE_(gpupp_sort_of, a)(a, n, 0, 0)
#define gpupp_sort_by_key(keys, values, n)                                                         \
    GPUPP_BY_TYPE_(gpupp_sort_of, keys)(keys, n, values, sizeof *(values))

#include "gpupp/api/whole_array.h"

#ifdef GPUPP_IS_SERIAL_
#include "gpupp/api/serial.h"
#endif

#endif
