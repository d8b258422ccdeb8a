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

typedef enum { POINTER_PAGEABLE, POINTER_PINNED, POINTER_DEVICE, POINTER_MANAGED } PointerKind;

/* Sets the error text. */
static BackendStatus explain(VendorError error);
static BackendStatus count_devices(int *count);
static int users_device(void);
/* Notes the calling thread's context, and later tells whether that has ended. */
static void note_context(void);
static BackendStatus check_context(void);
static PointerKind pointer_kind(const void *pointer);
static size_t find_allocation(const void *pointer, void **start);
static void add_vendor_limits(int device, DeviceLimits *limits);
static BackendStatus reserve_shared(const gpupp_kernel *kernel, size_t dynamic_bytes);
static BackendStatus reserve_stack(size_t bytes_per_thread);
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

static int claimed_device;

static BackendStatus use_device(int device) { return check(API(SetDevice)(device)); }

static BackendStatus visit_device(int *own_choice) {
    BackendStatus status = check_context();
    if (status == BACKEND_OK)
        status = check(API(GetDevice)(own_choice));
    return status == BACKEND_OK && *own_choice != claimed_device ? use_device(claimed_device)
                                                                 : status;
}

/* The vendor's library shuts down only after gpupp's exit handler, and then any call tells. */
static BackendStatus check_claim(bool is_exiting) {
    int own_choice;
    BackendStatus status = check_context();
    return status == BACKEND_OK && is_exiting ? check(API(GetDevice)(&own_choice)) : status;
}

/* Makes a call on gpupp's device, unless that was reset, and leaves the thread on its own. */
#define ON_DEVICE(call)                                                                            \
    ({                                                                                             \
        int own_choice = claimed_device;                                                           \
        BackendStatus outcome = visit_device(&own_choice);                                         \
        outcome = outcome == BACKEND_OK ? check(call) : outcome;                                   \
        if (own_choice != claimed_device)                                                          \
            ignore(API(SetDevice)(own_choice));                                                    \
        outcome;                                                                                   \
    })

static gpupp_kernel_origin origin_of(const gpupp_kernel *kernel) {
    gpupp_kernel_origin origin = {.function = kernel->entry};
    if (kernel->invoke)
        kernel->invoke(&origin, NULL);
    return origin;
}

/* The vendor's function, in the copy of its library that knows the kernel. */
#define FROM(origin, name) ((origin).name ? (__typeof__(&API(name)))(origin).name : API(name))

static int attribute(int device, DeviceAttribute which) {
    int value = 0;
    ignore(API(DeviceGetAttribute)(&value, which, device));
    return value;
}

#define ASK(name) attribute(device, ATTRIBUTE(name))

/* The numbers are attributes, since the layout of the properties changes between releases. */
static BackendStatus device_limits(int device, DeviceLimits *limits) {
    DeviceProperties properties;
    BackendStatus status = check(API(GetDeviceProperties)(&properties, device));
    if (status != BACKEND_OK)
        return status;
    *limits = (DeviceLimits){
        .processors = attribute(device, PROCESSOR_COUNT),
        .warp_size = ASK(WarpSize),
        .threads_per_block = ASK(MaxThreadsPerBlock),
        .threads_per_processor = ASK(MaxThreadsPerMultiProcessor),
        .registers_per_block = ASK(MaxRegistersPerBlock),
        .block = {ASK(MaxBlockDimX), ASK(MaxBlockDimY), ASK(MaxBlockDimZ)},
        .grid = {ASK(MaxGridDimX), ASK(MaxGridDimY), ASK(MaxGridDimZ)},
        .static_shared_per_block = (size_t)ASK(MaxSharedMemoryPerBlock),
        /* The clock is in kHz, and a bus carries two bits a line in each cycle. */
        .bytes_per_second = 2e3 * ASK(MemoryClockRate) * attribute(device, MEMORY_BUS_WIDTH) / 8,
        .is_never_on_heap = true,
    };
    (void)snprintf(limits->name, sizeof limits->name, "%s", properties.name);
    add_vendor_limits(device, limits);
    size_t free_bytes;
    return check(API(MemGetInfo)(&free_bytes, &limits->memory_bytes));
}

static BackendStatus kernel_limits(const gpupp_kernel *kernel, KernelLimits *limits) {
    gpupp_kernel_origin origin = origin_of(kernel);
    struct API(FuncAttributes) attributes = {0};
    BackendStatus status = ON_DEVICE(FROM(origin, FuncGetAttributes)(&attributes, origin.function));
    if (status == BACKEND_OK)
        *limits = (KernelLimits){.threads_per_block = attributes.maxThreadsPerBlock,
                                 .registers_per_thread = attributes.numRegs,
                                 .static_shared_bytes = attributes.sharedSizeBytes,
                                 .local_bytes = attributes.localSizeBytes};
    return status;
}

static BackendStatus blocks_per_processor(const gpupp_kernel *kernel, int threads,
                                          size_t shared_bytes, int *blocks) {
    gpupp_kernel_origin origin = origin_of(kernel);
    return ON_DEVICE(FROM(origin, OccupancyMaxActiveBlocksPerMultiprocessor)(
        blocks, origin.function, threads, shared_bytes));
}

static BackendStatus allocate(size_t bytes, void **device) {
    return ON_DEVICE(API(Malloc)(device, bytes));
}

static void release(void *device) { (void)ON_DEVICE(API(Free)(device)); }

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
    BackendStatus status = ON_DEVICE(ALLOCATE_PINNED(host, bytes));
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
    (void)ON_DEVICE(RELEASE_PINNED(host));
}

static void claim_device(int device) {
    claimed_device = device;
    note_context();
    for (Pinned *block = pinned_blocks; block; block = block->next)
        block->bytes = 0; /* a reset has freed them */
}

static BackendStatus free_memory(size_t *bytes) {
    size_t total;
    return ON_DEVICE(API(MemGetInfo)(bytes, &total));
}

static bool is_device_memory(const void *pointer) {
    return pointer_kind(pointer) >= POINTER_DEVICE;
}

static bool is_managed(const void *pointer) { return pointer_kind(pointer) == POINTER_MANAGED; }

/* A blocking stream, so that it is ordered with the user's work on the default stream. */
static BackendStatus stream_create(BackendStream **stream) {
    VendorStream created = NULL;
    BackendStatus status = ON_DEVICE(API(StreamCreate)(&created));
    *stream = (BackendStream *)created;
    return status;
}

static void stream_destroy(BackendStream *stream) {
    (void)ON_DEVICE(API(StreamDestroy)((VendorStream)stream));
}

/* A stream knows its device, so it does not matter which one the thread is on. */
static BackendStatus stream_wait(BackendStream *stream) {
    const BackendStatus status = check_context();
    return status == BACKEND_OK ? check(API(StreamSynchronize)((VendorStream)stream)) : status;
}

static BackendStatus stream_poll(BackendStream *stream, bool *is_idle) {
    VendorError error = API(StreamQuery)((VendorStream)stream);
    *is_idle = error == API(Success);
    return error == API(ErrorNotReady) ? BACKEND_OK : check(error);
}

/* The driver stages pageable memory before it returns, but not memory that the device can read,
 * such as what the user or MPI has page-locked. */
static bool upload_outlives_call(const void *host) {
    pthread_mutex_lock(&pinned_lock);
    bool is_ours = *find_pinned(host) != NULL;
    pthread_mutex_unlock(&pinned_lock);
    return !is_ours &&
           (pointer_kind(host) != POINTER_PAGEABLE ||
            attribute(claimed_device, ATTRIBUTE(PageableMemoryAccessUsesHostPageTables)));
}

static BackendStatus cross(BackendStream *stream, void *to, const void *from, size_t bytes,
                           enum API(MemcpyKind) kind) {
    VendorError error = API(Success);
    BackendStatus status =
        ON_DEVICE(error = API(MemcpyAsync)(to, from, bytes, kind, (VendorStream)stream));
    return error == API(ErrorInvalidValue) ? BACKEND_NEEDS_BUFFER : status;
}

static BackendStatus upload(BackendStream *stream, void *device, const void *host, size_t bytes) {
    BackendStatus status = cross(stream, device, host, bytes, API(MemcpyHostToDevice));
    return status == BACKEND_OK && upload_outlives_call(host) ? stream_wait(stream) : status;
}

static BackendStatus download(BackendStream *stream, void *host, const void *device, size_t bytes) {
    return cross(stream, host, device, bytes, API(MemcpyDeviceToHost));
}

static BackendStatus copy(BackendStream *stream, void *to, const void *from, size_t bytes) {
    return ON_DEVICE(
        API(MemcpyAsync)(to, from, bytes, API(MemcpyDeviceToDevice), (VendorStream)stream));
}

static BackendStatus fill(BackendStream *stream, void *device, int byte, size_t bytes) {
    return ON_DEVICE(API(MemsetAsync)(device, byte, bytes, (VendorStream)stream));
}

static BackendStatus launch(BackendStream *stream, const gpupp_kernel *kernel,
                            const LaunchShape *shape, void **arguments) {
    gpupp_kernel_origin origin = origin_of(kernel);
    dim3 grid = {shape->grid[0], shape->grid[1], shape->grid[2]};
    dim3 block = {shape->block[0], shape->block[1], shape->block[2]};
    return ON_DEVICE(FROM(origin, LaunchKernel)(origin.function, grid, block, arguments,
                                                shape->shared_bytes, (VendorStream)stream));
}

static BackendStatus event_record(BackendStream *stream, BackendEvent **event) {
    VendorEvent created = NULL;
    BackendStatus status = ON_DEVICE(API(EventCreate)(&created));
    if (status != BACKEND_OK)
        return status;
    status = ON_DEVICE(API(EventRecord)(created, (VendorStream)stream));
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
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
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
    .users_device = users_device,
    .claim_device = claim_device,
    .check_claim = check_claim,
    .is_managed = is_managed,
#ifdef HAS_SHORTCUTS
    .shortcut_to = shortcut_to,
    .launch_by_shortcut = launch_by_shortcut,
#endif
#ifdef HAS_RANGES
    .range_push = range_push,
    .range_pop = range_pop,
#endif
};
