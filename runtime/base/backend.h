/* The steps that differ between kinds of device. A program links exactly one back end, which
 * decides nothing: when to allocate, copy or wait is the business of the layers above. */
#pragma once

#include <gpupp/abi/kernel.h>

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    BACKEND_OK,
    BACKEND_OUT_OF_MEMORY,
    BACKEND_FAILED, /* this call failed; the device still works */
    BACKEND_LOST,   /* a kernel faulted; the device and its data are gone */
    BACKEND_RESET,  /* the user's code has destroyed all that was made on the device */
    BACKEND_ENDED,  /* the process is exiting, and the vendor's library has shut down */
    /* A copy was refused, as it is if only part of the host's range is page-locked. */
    BACKEND_NEEDS_BUFFER,
} BackendStatus;

typedef struct {
    char name[256];
    int processors, warp_size;
    int threads_per_block, threads_per_processor, registers_per_block;
    long block[3], grid[3];
    size_t shared_per_block; /* the most that a kernel can opt into */
    size_t static_shared_per_block;
    size_t parameter_bytes, memory_bytes;
    double bytes_per_second; /* of its memory, at the most; 0 if that is not known */
    /* Accesses beyond an allocation are caught, so it pays to allocate each array exactly. */
    bool checks_bounds;
    bool runs_blocks_together; /* see LaunchShape */
    bool lacks_lane_groups;    /* its kernels cannot shuffle */
    bool is_never_on_heap;     /* its memory does not come from the host's malloc */
} DeviceLimits;

typedef struct {
    int threads_per_block, registers_per_thread;
    size_t static_shared_bytes;
    size_t local_bytes; /* of each thread's arrays, or 0 if that is not known */
} KernelLimits;

typedef struct {
    unsigned grid[3], block[3];
    size_t shared_bytes;
    bool runs_together; /* all blocks must be resident at once, which only a shortcut can see to */
    bool starts_in_order; /* a block may wait for earlier ones, which a GPU starts first anyway */
} LaunchShape;

typedef struct BackendStream BackendStream;
typedef struct BackendEvent BackendEvent;
typedef struct BackendShortcut BackendShortcut;

typedef struct {
    const char *name;
    /* What went wrong in this thread's last failed call, and what to do about it if that is known.
     */
    const char *(*last_error)(void);

    BackendStatus (*count_devices)(int *count);
    BackendStatus (*use_device)(int device); /* for the calling thread */
    BackendStatus (*device_limits)(int device, DeviceLimits *limits);
    BackendStatus (*kernel_limits)(const gpupp_kernel *kernel, KernelLimits *limits);
    BackendStatus (*blocks_per_processor)(const gpupp_kernel *kernel, int threads,
                                          size_t shared_bytes, int *blocks);
    /* These two only ever raise the setting. */
    BackendStatus (*reserve_shared)(const gpupp_kernel *kernel, size_t dynamic_bytes);
    BackendStatus (*reserve_stack)(size_t bytes_per_thread);

    BackendStatus (*allocate)(size_t bytes, void **device); /* aligned to 256 */
    void (*release)(void *device);
    /* Page-locked host memory, which kernels can use at the same address. */
    BackendStatus (*allocate_pinned)(size_t bytes, void **host);
    void (*release_pinned)(void *host);
    BackendStatus (*free_memory)(size_t *bytes);
    bool (*is_device_memory)(const void *pointer);
    /* The size and the start of the device memory that holds it; or 0. May be null. */
    size_t (*find_allocation)(const void *pointer, void **start);

    /* Work on a stream runs in order, and may still be running when a call returns. Ordinary host
     * memory may be reused once upload returns, and is filled once a wait follows download. */
    BackendStatus (*stream_create)(BackendStream **stream);
    void (*stream_destroy)(BackendStream *stream);
    BackendStatus (*upload)(BackendStream *stream, void *device, const void *host, size_t bytes);
    BackendStatus (*download)(BackendStream *stream, void *host, const void *device, size_t bytes);
    BackendStatus (*copy)(BackendStream *stream, void *to, const void *from, size_t bytes);
    BackendStatus (*fill)(BackendStream *stream, void *device, int byte, size_t bytes);
    BackendStatus (*launch)(BackendStream *stream, const gpupp_kernel *kernel,
                            const LaunchShape *shape, void **arguments);
    BackendStatus (*wait)(BackendStream *stream);
    BackendStatus (*poll)(BackendStream *stream, bool *is_idle);

    BackendStatus (*event_record)(BackendStream *stream, BackendEvent **event);
    /* Waits for `end`, and destroys both events. */
    BackendStatus (*event_seconds)(BackendEvent *start, BackendEvent *end, double *seconds);

    /* A quicker way to launch, which a back end may lack altogether or for one kernel (null). If it
     * returns false nothing was queued, and `launch` will say why. */
    BackendShortcut *(*shortcut_to)(const gpupp_kernel *kernel);
    bool (*launch_by_shortcut)(BackendStream *stream, BackendShortcut *shortcut,
                               const LaunchShape *shape, void **arguments);

    /* For working beside the user's own calls to the vendor's library. All four may be null.
     * After claim_device, every call goes to that device, whichever its thread has chosen. */
    int (*users_device)(void); /* the calling thread's choice, or -1 */
    void (*claim_device)(int device);
    BackendStatus (*check_claim)(bool is_exiting);
    bool (*is_managed)(const void *pointer); /* device memory that the host may touch too */

    /* Name a stretch of this thread's work for the vendor's profiler. Both may be null. */
    void (*range_push)(const char *name);
    void (*range_pop)(void);
} BackendOps;

extern const BackendOps gpupp_backend;
