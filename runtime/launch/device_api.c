/* The functions of <gpupp.h> that tell of the device. */
#include "base/device.h"
#include "base/settings.h"

#include <gpupp.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((weak)) extern char __libc_single_threaded;

static int count_devices(void) {
    int count = 0;
    if (gpupp_settings()->offload == OFFLOAD_OFF || gpupp_device_was_forked() ||
        gpupp_backend.count_devices(&count) != BACKEND_OK)
        return 0;
    return count;
}

/* Counting starts the driver, after which no child could use it. So a process that may yet fork a
 * worker for each GPU, one that has no threads, leaves the counting to a child. */
static int count_in_child(void) {
    int *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return 0;
    pid_t child = fork();
    if (child == 0) {
        *shared = count_devices();
        _exit(0);
    }
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    int count = *shared;
    munmap(shared, sizeof *shared);
    return count;
}

int gpupp_device_count(void) {
    static int counted_in_child;
    bool may_fork = &__libc_single_threaded && __libc_single_threaded &&
                    gpupp_settings()->offload != OFFLOAD_OFF && !gpupp_device_if_started();
    if (may_fork && !counted_in_child)
        counted_in_child = count_in_child();
    return may_fork && counted_in_child && !gpupp_device_was_forked() ? counted_in_child
                                                                      : count_devices();
}

gpupp_status gpupp_set_device(int number) {
    int count = count_devices();
    if (count == 0)
        return GPUPP_NO_DEVICE;
    if (number < 0 || number >= count || !gpupp_device_choose(number))
        return GPUPP_INVALID;
    return gpupp_device_start(__func__) ? GPUPP_OK : GPUPP_NO_DEVICE;
}

int gpupp_get_device(void) {
    const Device *device = gpupp_device_start(__func__);
    return device ? device->number : -1;
}

gpupp_status gpupp_get_limits(gpupp_limits *limits) {
    const Device *device = gpupp_device_start(__func__);
    if (!device)
        return GPUPP_NO_DEVICE;
    const DeviceLimits *known = &device->limits;
    *limits = (gpupp_limits){.processors = known->processors,
                             .warp_size = known->warp_size,
                             .threads_per_block = known->threads_per_block,
                             .shared_bytes_per_block = known->shared_per_block,
                             .memory_bytes = known->memory_bytes};
    snprintf(limits->name, sizeof limits->name, "%s", known->name);
    memcpy(limits->block, known->block, sizeof limits->block);
    memcpy(limits->grid, known->grid, sizeof limits->grid);
    return GPUPP_OK;
}

void *gpupp_stream(void) {
    const Device *device = gpupp_device_start(__func__);
    return device ? device->stream : NULL;
}

void gpupp_wait(void) {
    if (gpupp_device_if_started())
        gpupp_device_wait(__func__);
}

long gpupp_thread_id(void) { return 0; }

long gpupp_thread_count(void) { return 1; }
