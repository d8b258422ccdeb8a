/* The back end that emulates an H100 on the host. All work is done before its call returns, but as
 * on a GPU a kernel's fault shows only in the calls after the launch. */
#include "backend/emu/grid.h"
#include "backend/emu/heap.h"
#include "backend/emu/options.h"
#include "backend/emu/sanitizers.h"
#include "backend/emu/signals.h"
#include "backend/error_text.h"

#include <gpupp/abi/emulator.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BLOCKS_PER_PROCESSOR = 32,
    SHARED_PER_PROCESSOR = 228 * 1024,
    SHARED_OVERHEAD_PER_BLOCK = 1024,
    MOST_STACK_BYTES = 512 * 1024,
};

static const DeviceLimits h100 = {
    .name = "gpupp emulator (H100 limits)",
    .processors = 132,
    .warp_size = 32,
    .threads_per_block = GRID_MAX_THREADS,
    .threads_per_processor = 2048,
    .registers_per_block = 65536,
    .block = {1024, 1024, 64},
    .grid = {2147483647, 65535, 65535},
    .shared_per_block = SHARED_PER_PROCESSOR - SHARED_OVERHEAD_PER_BLOCK,
    .static_shared_per_block = (size_t)48 * 1024,
    .parameter_bytes = 32764,
};

/* A kernel that has opted into more dynamic shared memory. The newest entry for it counts. */
typedef struct Reservation {
    const void *entry;
    int device;
    size_t bytes;
    struct Reservation *next;
} Reservation;

struct BackendStream {
    int device;
};

struct BackendEvent {
    struct timespec time;
};

static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
static size_t used_bytes[EMU_MAX_DEVICES];
static Reservation *reservations;
static uint64_t launch_count;
static const char *_Atomic fault;
static __thread int current_device;

static BackendStatus health(void) {
    const char *cause = atomic_load(&fault);
    return cause ? fail(BACKEND_LOST, "%s", cause) : BACKEND_OK;
}

static BackendStatus count_devices(int *count) {
    *count = 0;
    if (gpupp_emu_options_error())
        return fail(BACKEND_FAILED, "%s", gpupp_emu_options_error());
    *count = (int)gpupp_emu_option(EMU_DEVICES);
    return *count > 0 ? BACKEND_OK : fail(BACKEND_FAILED, "GPUPP_EMU_DEVICES=0 leaves no device");
}

static BackendStatus check_device(int device) {
    if (device < 0 || (uint64_t)device >= gpupp_emu_option(EMU_DEVICES))
        return fail(BACKEND_FAILED, "there is no device %d", device);
    return BACKEND_OK;
}

static BackendStatus use_device(int device) {
    BackendStatus status = check_device(device);
    if (status == BACKEND_OK)
        current_device = device;
    return status;
}

static int warp_size(void) {
    return &gpupp_emu_warp_size ? (int)gpupp_emu_warp_size : h100.warp_size;
}

static BackendStatus device_limits(int device, DeviceLimits *limits) {
    *limits = h100;
    limits->warp_size = warp_size();
    limits->memory_bytes = gpupp_emu_option(EMU_MEMORY);
    limits->checks_bounds = HAS_ADDRESS_SANITIZER;
    return check_device(device);
}

static int least(int a, int b) { return a < b ? a : b; }

/* Registers are handed out by the warp, eight a thread at a time, in each quarter of a processor.
 */
static int threads_that_registers_allow(void) {
    int per_warp = ((int)gpupp_emu_option(EMU_REGISTERS) + 7) / 8 * 8 * warp_size();
    return h100.registers_per_block / 4 / per_warp * 4 * warp_size();
}

static BackendStatus kernel_limits(const gpupp_kernel *kernel, KernelLimits *limits) {
    (void)kernel;
    *limits = (KernelLimits){
        .threads_per_block = least(h100.threads_per_block, threads_that_registers_allow()),
        .registers_per_thread = (int)gpupp_emu_option(EMU_REGISTERS),
    };
    return health();
}

static size_t reserved_shared(const gpupp_kernel *kernel) {
    for (const Reservation *found = reservations; found; found = found->next)
        if (found->entry == kernel->entry && found->device == current_device)
            return found->bytes;
    return h100.static_shared_per_block;
}

static size_t allowed_shared(const gpupp_kernel *kernel) {
    pthread_mutex_lock(&device_lock);
    size_t bytes = reserved_shared(kernel);
    pthread_mutex_unlock(&device_lock);
    return bytes;
}

static BackendStatus blocks_per_processor(const gpupp_kernel *kernel, int threads,
                                          size_t shared_bytes, int *blocks) {
    *blocks = 0;
    if (threads < 1)
        return fail(BACKEND_FAILED, "a block cannot have %d threads", threads);
    if (threads <= h100.threads_per_block && shared_bytes <= allowed_shared(kernel)) {
        int whole_warps = (threads + warp_size() - 1) / warp_size() * warp_size();
        int room = least(h100.threads_per_processor, threads_that_registers_allow());
        int by_shared = SHARED_PER_PROCESSOR / ((int)shared_bytes + SHARED_OVERHEAD_PER_BLOCK);
        *blocks = least(least(room / whole_warps, by_shared), BLOCKS_PER_PROCESSOR);
    }
    return health();
}

static BackendStatus out_of_host_memory(void) {
    return fail(BACKEND_OUT_OF_MEMORY, "out of memory on the host that emulates the device");
}

static BackendStatus reserve_shared(const gpupp_kernel *kernel, size_t dynamic_bytes) {
    if (dynamic_bytes > h100.shared_per_block)
        return fail(BACKEND_FAILED, "%zu bytes of shared memory exceed the device's %zu",
                    dynamic_bytes, h100.shared_per_block);
    BackendStatus status = health();
    pthread_mutex_lock(&device_lock);
    if (dynamic_bytes > reserved_shared(kernel)) {
        Reservation *added = malloc(sizeof *added);
        if (added) {
            *added = (Reservation){kernel->entry, current_device, dynamic_bytes, reservations};
            reservations = added;
        } else {
            status = out_of_host_memory();
        }
    }
    pthread_mutex_unlock(&device_lock);
    return status;
}

static BackendStatus reserve_stack(size_t bytes_per_thread) {
    if (bytes_per_thread > MOST_STACK_BYTES)
        return fail(BACKEND_FAILED, "a stack of %zu bytes exceeds the device's %d per thread",
                    bytes_per_thread, MOST_STACK_BYTES);
    return health();
}

static BackendStatus free_memory(size_t *bytes) {
    pthread_mutex_lock(&device_lock);
    *bytes = gpupp_emu_option(EMU_MEMORY) - used_bytes[current_device];
    pthread_mutex_unlock(&device_lock);
    return health();
}

static BackendStatus add_allocation(size_t bytes, void **device) {
    if (bytes > gpupp_emu_option(EMU_MEMORY) - used_bytes[current_device] ||
        gpupp_emu_option_strikes(EMU_FAIL_ALLOCATION))
        return fail(BACKEND_OUT_OF_MEMORY, "out of memory");
    *device = gpupp_heap_new_block(bytes);
    if (!*device)
        return out_of_host_memory();
    gpupp_heap_scramble(*device, bytes);
    if (!gpupp_heap_add((Allocation){*device, bytes, current_device}))
        return out_of_host_memory();
    used_bytes[current_device] += bytes;
    return BACKEND_OK;
}

static BackendStatus allocate(size_t bytes, void **device) {
    *device = NULL;
    BackendStatus status = health();
    if (status != BACKEND_OK || bytes == 0)
        return status;
    pthread_mutex_lock(&device_lock);
    status = add_allocation(bytes, device);
    pthread_mutex_unlock(&device_lock);
    if (status != BACKEND_OK) {
        free(*device);
        *device = NULL;
    }
    return status;
}

static void release(void *device) {
    pthread_mutex_lock(&device_lock);
    const Allocation *allocation = gpupp_heap_find(device);
    bool is_allocated = allocation && allocation->start == device;
    if (is_allocated) {
        used_bytes[allocation->device] -= allocation->bytes;
        gpupp_heap_remove(allocation);
    }
    pthread_mutex_unlock(&device_lock);
    if (is_allocated)
        free(device);
}

static BackendStatus allocate_pinned(size_t bytes, void **host) {
    *host = gpupp_emu_option_strikes(EMU_FAIL_PINNED) ? NULL : gpupp_heap_new_block(bytes);
    if (!*host)
        return fail(BACKEND_OUT_OF_MEMORY, "out of page-locked memory");
    gpupp_heap_scramble(*host, bytes);
    return BACKEND_OK;
}

static bool is_device_memory(const void *pointer) {
    pthread_mutex_lock(&device_lock);
    bool is_found = gpupp_heap_find(pointer) != NULL;
    pthread_mutex_unlock(&device_lock);
    return is_found;
}

static size_t find_allocation(const void *pointer, void **start) {
    pthread_mutex_lock(&device_lock);
    const Allocation *found = gpupp_heap_find(pointer);
    const size_t bytes = found ? found->bytes : 0;
    *start = found ? found->start : NULL;
    pthread_mutex_unlock(&device_lock);
    return bytes;
}

static BackendStatus stream_create(BackendStream **stream) {
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return out_of_host_memory();
    (*stream)->device = current_device;
    return BACKEND_OK;
}

static void stream_destroy(BackendStream *stream) { free(stream); }

/* One end of a copy. */
typedef struct {
    const void *pointer;
    bool is_on_device;
    const Allocation *allocation;
} End;

static BackendStatus locate(End *end, size_t bytes) {
    const Allocation *found = end->allocation = gpupp_heap_find(end->pointer);
    if (!found != !end->is_on_device)
        return fail(BACKEND_FAILED, "a copy takes %p for %s memory, which it is not", end->pointer,
                    end->is_on_device ? "device" : "host");
    if (found && bytes > found->bytes - (size_t)((const char *)end->pointer - found->start))
        return fail(BACKEND_FAILED, "a copy of %zu bytes at %p overruns the %zu allocated at %p",
                    bytes, end->pointer, found->bytes, (void *)found->start);
    return BACKEND_OK;
}

static void set_accessible(End end, size_t bytes, bool is_accessible) {
    if (end.allocation)
        gpupp_heap_set_accessible(end.allocation, end.pointer, bytes, is_accessible);
}

/* Copies, or with no source fills with `byte`. */
static BackendStatus write_bytes(End to, End from, int byte, size_t bytes) {
    BackendStatus status = health();
    if (status != BACKEND_OK || bytes == 0)
        return status;
    pthread_mutex_lock(&device_lock);
    status = locate(&to, bytes);
    if (status == BACKEND_OK)
        status = locate(&from, bytes);
    if (status == BACKEND_OK) {
        set_accessible(to, bytes, true);
        set_accessible(from, bytes, true);
        if (from.pointer)
            memcpy((void *)to.pointer, from.pointer, bytes);
        else
            memset((void *)to.pointer, byte, bytes);
        set_accessible(to, bytes, false);
        set_accessible(from, bytes, false);
    }
    pthread_mutex_unlock(&device_lock);
    return status;
}

static BackendStatus transfer(End to, End from, size_t bytes) {
    if (bytes > 0 && !(to.pointer && from.pointer))
        return fail(BACKEND_FAILED, "a copy was given a null pointer");
    if (gpupp_emu_option_strikes(EMU_FAIL_COPY))
        return fail(BACKEND_FAILED, "GPUPP_EMU_FAIL_COPY made this copy fail");
    return write_bytes(to, from, 0, bytes);
}

static End on_host(const void *pointer) { return (End){.pointer = pointer}; }
static End on_device(const void *pointer) {
    return (End){.pointer = pointer, .is_on_device = true};
}

static BackendStatus upload(BackendStream *stream, void *device, const void *host, size_t bytes) {
    (void)stream;
    return transfer(on_device(device), on_host(host), bytes);
}

static BackendStatus download(BackendStream *stream, void *host, const void *device, size_t bytes) {
    (void)stream;
    return transfer(on_host(host), on_device(device), bytes);
}

static BackendStatus copy(BackendStream *stream, void *to, const void *from, size_t bytes) {
    (void)stream;
    return transfer(on_device(to), on_device(from), bytes);
}

static BackendStatus fill(BackendStream *stream, void *device, int byte, size_t bytes) {
    (void)stream;
    return write_bytes(on_device(device), on_host(NULL), byte, bytes);
}

static BackendStatus check_shape(const gpupp_kernel *kernel, const LaunchShape *shape) {
    for (int axis = 0; axis < 3; axis++) {
        if (shape->block[axis] < 1 || shape->block[axis] > h100.block[axis])
            return fail(BACKEND_FAILED, "a block's %c size of %u is not from 1 to %ld", "xyz"[axis],
                        shape -> block[axis], h100.block[axis]);
        if (shape->grid[axis] < 1 || shape->grid[axis] > h100.grid[axis])
            return fail(BACKEND_FAILED, "a grid's %c size of %u is not from 1 to %ld", "xyz"[axis],
                        shape -> grid[axis], h100.grid[axis]);
    }
    KernelLimits limits;
    BackendStatus status = kernel_limits(kernel, &limits);
    if (status != BACKEND_OK)
        return status;
    int threads = (int)(shape->block[0] * shape->block[1] * shape->block[2]);
    if (threads > limits.threads_per_block)
        return fail(BACKEND_FAILED, "a block of %d threads exceeds this kernel's limit of %d",
                    threads, limits.threads_per_block);
    size_t allowed = allowed_shared(kernel);
    if (shape->shared_bytes > allowed)
        return fail(BACKEND_FAILED,
                    "%zu bytes of dynamic shared memory exceed the %zu that this kernel may use",
                    shape->shared_bytes, allowed);
    return BACKEND_OK;
}

static const char *run_kernel(const gpupp_kernel *kernel, const LaunchShape *shape,
                              void **arguments, char *shared) {
    if (gpupp_emu_option_strikes(EMU_FAIL_KERNEL))
        return "GPUPP_EMU_FAIL_KERNEL made a kernel fault";
    uint64_t seed = (gpupp_emu_option(EMU_SEED) << 32) + launch_count++;
    gpupp_heap_set_device_accessible(current_device, true);
    gpupp_signals_catch();
    const char *cause = gpupp_grid_run(kernel, shape, arguments, shared, seed);
    gpupp_signals_restore();
    gpupp_heap_set_device_accessible(current_device, false);
    return cause;
}

static BackendStatus launch(BackendStream *stream, const gpupp_kernel *kernel,
                            const LaunchShape *shape, void **arguments) {
    BackendStatus status = check_shape(kernel, shape);
    if (status != BACKEND_OK)
        return status;
    if (stream && stream->device != current_device)
        return fail(BACKEND_FAILED, "the stream belongs to device %d, but this thread uses %d",
                    stream->device, current_device);
    if (gpupp_emu_option_strikes(EMU_FAIL_LAUNCH))
        return fail(BACKEND_FAILED, "GPUPP_EMU_FAIL_LAUNCH made this launch fail");
    char *shared = gpupp_heap_new_block(shape->shared_bytes);
    if (!shared && shape->shared_bytes > 0)
        return out_of_host_memory();
    pthread_mutex_lock(&device_lock);
    if (!atomic_load(&fault))
        atomic_store(&fault, run_kernel(kernel, shape, arguments, shared));
    pthread_mutex_unlock(&device_lock);
    free(shared);
    return BACKEND_OK;
}

static BackendStatus stream_wait(BackendStream *stream) {
    (void)stream;
    return health();
}

static BackendStatus stream_poll(BackendStream *stream, bool *is_idle) {
    BackendStatus status = stream_wait(stream);
    *is_idle = status == BACKEND_OK;
    return status;
}

static BackendStatus event_record(BackendStream *stream, BackendEvent **event) {
    (void)stream;
    *event = malloc(sizeof **event);
    if (!*event)
        return out_of_host_memory();
    clock_gettime(CLOCK_MONOTONIC, &(*event)->time);
    return BACKEND_OK;
}

static BackendStatus event_seconds(BackendEvent *start, BackendEvent *end, double *seconds) {
    *seconds = (double)(end->time.tv_sec - start->time.tv_sec) +
               (double)(end->time.tv_nsec - start->time.tv_nsec) * 1e-9;
    free(start);
    free(end);
    return health();
}

const BackendOps gpupp_backend = {
    .name = "emu",
    .last_error = last_error,
    .count_devices = count_devices,
    .use_device = use_device,
    .device_limits = device_limits,
    .kernel_limits = kernel_limits,
    .blocks_per_processor = blocks_per_processor,
    .reserve_shared = reserve_shared,
    .reserve_stack = reserve_stack,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = free,
    .free_memory = free_memory,
    .is_device_memory = is_device_memory,
    .find_allocation = find_allocation,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .launch = launch,
    .wait = stream_wait,
    .poll = stream_poll,
    .event_record = event_record,
    .event_seconds = event_seconds,
};
