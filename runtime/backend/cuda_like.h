/* The back end for a vendor's library that mirrors CUDA's runtime. The one file that includes this
 * first defines VENDOR_NAME, API(name), ATTRIBUTE(name), the few names that follow no pattern, and
 * afterwards the functions declared here. */
#pragma once

#include "backend/error_text.h"

#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

typedef API(Error_t) VendorError;
typedef API(Stream_t) VendorStream;
typedef API(Event_t) VendorEvent;

typedef enum { POINTER_PAGEABLE, POINTER_PINNED, POINTER_DEVICE } PointerKind;

/* Sets the error text. */
static BackendStatus explain(VendorError error);
/* What the vendor's calls take for the kernel. */
static const void *function_from(gpupp_kernel_origin origin);
static PointerKind pointer_kind(const void *pointer);
static void add_vendor_limits(const DeviceProperties *properties, DeviceLimits *limits);
static BackendStatus reserve_shared(const gpupp_kernel *kernel, size_t dynamic_bytes);
static BackendStatus reserve_stack(size_t bytes_per_thread);
static BackendStatus reserve_print_buffer(size_t bytes);
#ifdef HAS_SHORTCUTS
static BackendShortcut *shortcut_to(const gpupp_kernel *kernel);
static bool launch_by_shortcut(BackendStream *stream, BackendShortcut *shortcut,
                               const LaunchShape *shape, void **arguments);
#endif

static BackendStatus check(VendorError error) {
    if (error == API(Success))
        return BACKEND_OK;
    (void)API(GetLastError)(); /* or the user's own code would find our error there */
    return explain(error);
}

static void ignore(VendorError error) {
    if (error != API(Success))
        (void)API(GetLastError)();
}

static const void *function_of(const gpupp_kernel *kernel) {
    gpupp_kernel_origin origin = {.function = kernel->entry};
    if (kernel->invoke)
        kernel->invoke(&origin, NULL);
    return function_from(origin);
}

static BackendStatus count_devices(int *count) {
    *count = 0;
    return check(API(GetDeviceCount)(count));
}

static BackendStatus use_device(int device) { return check(API(SetDevice)(device)); }

static BackendStatus device_limits(int device, DeviceLimits *limits) {
    DeviceProperties properties;
    BackendStatus status = check(API(GetDeviceProperties)(&properties, device));
    if (status != BACKEND_OK)
        return status;
    *limits = (DeviceLimits){
        .processors = properties.multiProcessorCount,
        .warp_size = properties.warpSize,
        .threads_per_block = properties.maxThreadsPerBlock,
        .threads_per_processor = properties.maxThreadsPerMultiProcessor,
        .registers_per_block = properties.regsPerBlock,
        .static_shared_per_block = properties.sharedMemPerBlock,
        .memory_bytes = properties.totalGlobalMem,
        .is_never_on_heap = true,
    };
    (void)snprintf(limits->name, sizeof limits->name, "%s", properties.name);
    for (int axis = 0; axis < 3; axis++) {
        limits->block[axis] = properties.maxThreadsDim[axis];
        limits->grid[axis] = properties.maxGridSize[axis];
    }
    add_vendor_limits(&properties, limits);
    return BACKEND_OK;
}

static BackendStatus kernel_limits(const gpupp_kernel *kernel, KernelLimits *limits) {
    struct API(FuncAttributes) attributes;
    BackendStatus status = check(API(FuncGetAttributes)(&attributes, function_of(kernel)));
    if (status == BACKEND_OK)
        *limits = (KernelLimits){.threads_per_block = attributes.maxThreadsPerBlock,
                                 .registers_per_thread = attributes.numRegs,
                                 .static_shared_bytes = attributes.sharedSizeBytes};
    return status;
}

static BackendStatus blocks_per_processor(const gpupp_kernel *kernel, int threads,
                                          size_t shared_bytes, int *blocks) {
    return check(API(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, function_of(kernel),
                                                                threads, shared_bytes));
}

static BackendStatus allocate(size_t bytes, void **device) {
    return check(API(Malloc)(device, bytes));
}

static void release(void *device) { ignore(API(Free)(device)); }

/* Our own page-locked blocks, to tell them from the user's. */
typedef struct Pinned {
    void *host;
    size_t bytes;
    struct Pinned *next;
} Pinned;

static pthread_mutex_t pinned_lock = PTHREAD_MUTEX_INITIALIZER;
static Pinned *pinned_blocks;

static Pinned **find_pinned(const void *host) {
    Pinned **link = &pinned_blocks;
    while (*link && (uintptr_t)host - (uintptr_t)(*link)->host >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

static BackendStatus allocate_pinned(size_t bytes, void **host) {
    Pinned *block = malloc(sizeof *block);
    if (!block)
        return fail(BACKEND_OUT_OF_MEMORY, "out of host memory");
    BackendStatus status = check(ALLOCATE_PINNED(host, bytes));
    if (status != BACKEND_OK) {
        free(block);
        return status;
    }
    pthread_mutex_lock(&pinned_lock);
    *block = (Pinned){*host, bytes, pinned_blocks};
    pinned_blocks = block;
    pthread_mutex_unlock(&pinned_lock);
    return BACKEND_OK;
}

static void release_pinned(void *host) {
    pthread_mutex_lock(&pinned_lock);
    Pinned **link = find_pinned(host);
    Pinned *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&pinned_lock);
    free(block);
    ignore(RELEASE_PINNED(host));
}

static BackendStatus free_memory(size_t *bytes) {
    size_t total;
    return check(API(MemGetInfo)(bytes, &total));
}

static bool is_device_memory(const void *pointer) {
    return pointer_kind(pointer) == POINTER_DEVICE;
}

/* A blocking stream, so that it is ordered with the user's work on the default stream. */
static BackendStatus stream_create(BackendStream **stream) {
    VendorStream created = NULL;
    BackendStatus status = check(API(StreamCreate)(&created));
    *stream = (BackendStream *)created;
    return status;
}

static void stream_destroy(BackendStream *stream) {
    ignore(API(StreamDestroy)((VendorStream)stream));
}

static BackendStatus stream_wait(BackendStream *stream) {
    return check(API(StreamSynchronize)((VendorStream)stream));
}

static BackendStatus stream_poll(BackendStream *stream, bool *is_idle) {
    VendorError error = API(StreamQuery)((VendorStream)stream);
    *is_idle = error == API(Success);
    return error == API(ErrorNotReady) ? BACKEND_OK : check(error);
}

static bool device_reads_pageable_memory(void) {
    int device = 0;
    int reads = 0;
    ignore(API(GetDevice)(&device));
    ignore(
        API(DeviceGetAttribute)(&reads, ATTRIBUTE(PageableMemoryAccessUsesHostPageTables), device));
    return reads;
}

/* The driver stages pageable memory before it returns, but not memory that the device can read,
 * such as what the user or MPI has page-locked. */
static bool upload_outlives_call(const void *host) {
    pthread_mutex_lock(&pinned_lock);
    bool is_ours = *find_pinned(host) != NULL;
    pthread_mutex_unlock(&pinned_lock);
    return !is_ours && (pointer_kind(host) != POINTER_PAGEABLE || device_reads_pageable_memory());
}

static BackendStatus upload(BackendStream *stream, void *device, const void *host, size_t bytes) {
    BackendStatus status =
        check(API(MemcpyAsync)(device, host, bytes, API(MemcpyHostToDevice), (VendorStream)stream));
    return status == BACKEND_OK && upload_outlives_call(host) ? stream_wait(stream) : status;
}

static BackendStatus download(BackendStream *stream, void *host, const void *device, size_t bytes) {
    return check(
        API(MemcpyAsync)(host, device, bytes, API(MemcpyDeviceToHost), (VendorStream)stream));
}

static BackendStatus copy(BackendStream *stream, void *to, const void *from, size_t bytes) {
    return check(
        API(MemcpyAsync)(to, from, bytes, API(MemcpyDeviceToDevice), (VendorStream)stream));
}

static BackendStatus fill(BackendStream *stream, void *device, int byte, size_t bytes) {
    return check(API(MemsetAsync)(device, byte, bytes, (VendorStream)stream));
}

static BackendStatus launch(BackendStream *stream, const gpupp_kernel *kernel,
                            const LaunchShape *shape, void **arguments) {
    dim3 grid = {shape->grid[0], shape->grid[1], shape->grid[2]};
    dim3 block = {shape->block[0], shape->block[1], shape->block[2]};
    return check(API(LaunchKernel)(function_of(kernel), grid, block, arguments, shape->shared_bytes,
                                   (VendorStream)stream));
}

static BackendStatus event_record(BackendStream *stream, BackendEvent **event) {
    VendorEvent created;
    BackendStatus status = check(API(EventCreate)(&created));
    if (status != BACKEND_OK)
        return status;
    status = check(API(EventRecord)(created, (VendorStream)stream));
    if (status == BACKEND_OK)
        *event = (BackendEvent *)created;
    else
        ignore(API(EventDestroy)(created));
    return status;
}

static BackendStatus event_seconds(BackendEvent *start, BackendEvent *end, double *seconds) {
    float milliseconds = 0;
    BackendStatus status = check(API(EventSynchronize)((VendorEvent)end));
    if (status == BACKEND_OK)
        status = check(API(EventElapsedTime)(&milliseconds, (VendorEvent)start, (VendorEvent)end));
    *seconds = milliseconds * 1e-3;
    ignore(API(EventDestroy)((VendorEvent)start));
    ignore(API(EventDestroy)((VendorEvent)end));
    return status;
}

const BackendOps gpupp_backend = {
    .name = VENDOR_NAME,
    .last_error = last_error,
    .count_devices = count_devices,
    .use_device = use_device,
    .device_limits = device_limits,
    .kernel_limits = kernel_limits,
    .blocks_per_processor = blocks_per_processor,
    .reserve_shared = reserve_shared,
    .reserve_stack = reserve_stack,
    .reserve_print_buffer = reserve_print_buffer,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .free_memory = free_memory,
    .is_device_memory = is_device_memory,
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
#ifdef HAS_SHORTCUTS
    .shortcut_to = shortcut_to,
    .launch_by_shortcut = launch_by_shortcut,
#endif
#ifdef HAS_RANGES
    .range_push = range_push,
    .range_pop = range_pop,
#endif
};
