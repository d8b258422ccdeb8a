/* The functions of <gpupp.h> that tell of the device. */
#include "base/device.h"
#include "base/settings.h"

#include <gpupp.h>

#include <stdio.h>
#include <string.h>

int gpupp_device_count(void) {
    int count = 0;
    if (gpupp_settings()->offload == OFFLOAD_OFF || gpupp_device_was_forked() ||
        gpupp_backend.count_devices(&count) != BACKEND_OK)
        return 0;
    return count;
}

gpupp_status gpupp_set_device(int number) {
    int count = gpupp_device_count();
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
