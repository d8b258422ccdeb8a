#include "memory/blocks/pool.h"

#include "base/device.h"
#include "base/error.h"
#include "base/range.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST_SPARES = 256,
    /* The pool never holds more than this beyond the most that was in use at once. */
    ALLOWANCE_BYTES = 2 << 20,
};

typedef struct {
    void *device;
    size_t bytes;
} Spare;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Spare spares[MOST_SPARES]; /* the oldest first */
static size_t spare_count, spare_bytes, used_bytes, most_used_bytes;
static unsigned generation;

/* Near sizes share a class, at a cost of a thousandth. */
static size_t size_class(size_t bytes) {
    const Device *device = gpupp_device_if_started();
    if (device && device->limits.checks_bounds)
        return greater(bytes, 1);
    size_t unit = 256;
    while (unit <= bytes / 2048)
        unit *= 2;
    return round_up(greater(bytes, 1), unit);
}

static void *remove_spare(size_t index) {
    Spare spare = spares[index];
    memmove(spares + index, spares + index + 1, (--spare_count - index) * sizeof *spares);
    spare_bytes -= spare.bytes;
    return spare.device;
}

static void release(void *device) {
    if (!gpupp_device_if_started())
        return;
    (void)gpupp_device_try_wait(); /* a fault is reported by the next call that needs the device */
    gpupp_backend.release(device);
}

static void keep_at_most(size_t bytes) {
    while (spare_bytes > bytes)
        release(remove_spare(0));
}

static BackendStatus allocate(size_t bytes, void **device) {
    if (generation != gpupp_device_if_started()->generation) {
        generation = gpupp_device_if_started()->generation;
        spare_count = spare_bytes = used_bytes = most_used_bytes = 0;
    }
    for (size_t i = spare_count; i-- > 0;)
        if (spares[i].bytes == bytes) {
            *device = remove_spare(i);
            return BACKEND_OK;
        }
    size_t used = used_bytes + bytes;
    keep_at_most(greater(most_used_bytes, used) - used + ALLOWANCE_BYTES);
    BackendStatus status = gpupp_backend.allocate(bytes, device);
    if (status == BACKEND_OUT_OF_MEMORY && spare_count > 0) {
        keep_at_most(0);
        status = gpupp_backend.allocate(bytes, device);
    }
    return status;
}

void *gpupp_pool_allocate(const char *place, size_t bytes) {
    if (bytes >= ADDRESS_LIMIT)
        return NULL;
    bytes = size_class(bytes);
    void *device = NULL;
    pthread_mutex_lock(&lock);
    BackendStatus status = allocate(bytes, &device);
    if (status == BACKEND_OK) {
        used_bytes += bytes;
        most_used_bytes = greater(most_used_bytes, used_bytes);
    }
    pthread_mutex_unlock(&lock);
    if (status == BACKEND_OUT_OF_MEMORY)
        return NULL;
    gpupp_check(status, place, "allocate %zu bytes of device memory", bytes);
    return device;
}

void gpupp_pool_keep(void *device, size_t bytes) {
    if (!gpupp_device_if_started())
        return; /* after fork, where another thread may have held the lock */
    bytes = size_class(bytes);
    pthread_mutex_lock(&lock);
    if (spare_count == MOST_SPARES)
        release(remove_spare(0));
    spares[spare_count++] = (Spare){device, bytes};
    spare_bytes += bytes;
    used_bytes -= bytes;
    pthread_mutex_unlock(&lock);
}

void gpupp_pool_release(void *device, size_t bytes) {
    bytes = size_class(bytes);
    release(device);
    pthread_mutex_lock(&lock);
    used_bytes -= bytes;
    most_used_bytes -= lesser(bytes, most_used_bytes - used_bytes);
    pthread_mutex_unlock(&lock);
}

void gpupp_fail_for_room(const char *place, const char *name, size_t bytes) {
    size_t free_bytes = 0;
    gpupp_check(gpupp_backend.free_memory(&free_bytes), place, "ask how much memory is free");
    gpupp_fail(place,
               "out of device memory: '%s' needs %zu bytes, but only %zu bytes are free, of %zu; "
               "run the loop on a part of the data at a time, or list less in gpu_data",
               name, bytes, free_bytes, gpupp_device_if_started()->limits.memory_bytes);
}
