/* gpupp_resolve: a launch's own rules for a shape, applied to a hand-written kernel. */
#include "base/device.h"
#include "launch/values.h"
#include "shape/arithmetic.h"

#include <stdio.h>
#include <string.h>

/* Stands for the trip count when only the grid, or nothing, says how much work there is. */
enum { AMPLE_EXTENT = 1 << 20 };

static int blocks_per_processor(void *context, int threads, size_t shared_bytes) {
    const gpupp_kernel *kernel = context;
    int blocks = 0;
    if (!kernel->entry) {
        const DeviceLimits *device = &gpupp_device_if_started()->limits;
        /* With no kernel to ask about, only threads and shared memory count. */
        return (int)smaller((uint64_t)(device->threads_per_processor / threads),
                            share(device->shared_per_block, shared_bytes));
    }
    BackendStatus status = gpupp_backend.reserve_shared(kernel, shared_bytes);
    if (status == BACKEND_OK)
        status = gpupp_backend.blocks_per_processor(kernel, threads, shared_bytes, &blocks);
    return status == BACKEND_OK ? blocks : 0;
}

/* A loop over the overall size, with an axis for each size that was written. */
static void pose_as_loop(ShapeRequest *request, gpupp_site *site) {
    const ShapeValues *given = &request->given;
    long dimensions = 1;
    const Sizes *all[] = {&given->block, &given->grid, &given->overall};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        dimensions = all[i]->count > dimensions ? all[i]->count : dimensions;
    *site = (gpupp_site){.mapping = {.level = GPUPP_LEVEL_GLOBAL, .dimensions = (int)dimensions}};
    memcpy(site->mapping.axes, "xyz", (size_t)dimensions);
    request->site = site;
    for (int d = 0; d < dimensions; d++)
        request->extent[d] = given->overall.count ? (uint64_t)given->overall.size[d] : AMPLE_EXTENT;
}

/* Unlike a loop's, this kernel's threads are not known to go round again. */
static bool check_cover(const Sizes *overall, const LaunchShape *shape, ShapeMessage *message) {
    for (int axis = 0; axis < overall->count; axis++) {
        uint64_t wanted = (uint64_t)overall->size[axis];
        unsigned blocks = shape->grid[axis];
        unsigned threads = shape->block[axis];
        if (times(blocks, threads) < wanted) {
            snprintf(message->text, sizeof message->text,
                     "the overall size of %ld along %c exceeds the %lu threads that grid_size=%u "
                     "with block_size=%u gives; use grid_size=%lu or more, or leave it unset",
                     overall->size[axis], "xyz"[axis], (unsigned long)times(blocks, threads),
                     blocks, threads, (unsigned long)parts(wanted, threads));
            return false;
        }
    }
    return true;
}

static bool resolve(gpupp_config *config, const ShapeLimits *limits, ShapeMessage *message) {
    const ShapeValues values = gpupp_values_of_config(config, NULL);
    ShapeRequest request = {
        .given = {.block = values.block, .grid = values.grid, .overall = values.overall},
        .shared_bytes = config->shared_bytes};
    gpupp_site site;
    pose_as_loop(&request, &site);
    if (!values.block.count)
        request.defaults.block =
            (Sizes){.count = 1, .size = {gpupp_shape_best_block(limits, config->shared_bytes)}};
    Shape shape;
    if (!gpupp_shape_resolve(&request, limits, &shape, message) ||
        !check_cover(&values.overall, &shape.launch, message))
        return false;

    /* Asking also opts the kernel into its shared memory. */
    int resident = limits->blocks_per_processor(limits->context, (int)shape.threads_per_block,
                                                config->shared_bytes);
    const unsigned *block = shape.launch.block;
    const unsigned *grid = shape.launch.grid;
    config->block = gpupp_block(block[0], block[1], block[2]);
    config->grid = gpupp_grid(grid[0], grid[1], grid[2]);
    if (!values.grid.count && !values.overall.count)
        config->grid = gpupp_grid((resident > 0 ? resident : 1) * limits->device->processors, 1, 1);
    if (values.overall.count)
        config->overall =
            gpupp_overall(values.overall.size[0], values.overall.size[1], values.overall.size[2]);
    else
        config->overall = gpupp_overall(config->grid.x * block[0], config->grid.y * block[1],
                                        config->grid.z * block[2]);
    return true;
}

gpupp_status gpupp_resolve(gpupp_config *config, const void *kernel, char *message,
                           size_t message_size) {
    const Device *device = gpupp_device_start(__func__);
    if (!device) {
        snprintf(message, message_size, "there is no usable GPU");
        return GPUPP_NO_DEVICE;
    }
    gpupp_kernel handle = {.entry = kernel};
    ShapeLimits limits = {.device = &device->limits,
                          .kernel.threads_per_block = device->limits.threads_per_block,
                          .blocks_per_processor = blocks_per_processor,
                          .context = &handle};
    if (kernel && gpupp_backend.kernel_limits(&handle, &limits.kernel) != BACKEND_OK) {
        snprintf(message, message_size, "cannot load the kernel: %s", gpupp_backend.last_error());
        return GPUPP_INVALID;
    }
    ShapeMessage why = {""};
    bool is_resolved = resolve(config, &limits, &why);
    snprintf(message, message_size, "%s", why.text);
    return is_resolved ? GPUPP_OK : GPUPP_INVALID;
}
