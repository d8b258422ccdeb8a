#include "shape/draft.h"

#include "shape/arithmetic.h"
#include "shape/tuning.h"

enum { SHARED_ALIGNMENT = 16 };

void gpupp_draft_lay(const Sizes *sizes, int lone_axis, uint64_t size[3]) {
    size[0] = size[1] = size[2] = 1;
    for (int i = 0; i < sizes->count; i++)
        size[sizes->count == 1 ? lone_axis : i] = (uint64_t)sizes->size[i];
}

static void take_given(Draft *draft, const ShapeValues *given) {
    /* At the block level the mapping names only the grid's axes, and a kernel may take it for
     * granted that a block_size of one number lies along x. */
    bool names_threads = draft->space.level != GPUPP_LEVEL_BLOCK;
    gpupp_draft_lay(&given->block, names_threads ? draft->space.lowest_axis : 0, draft->block);
    gpupp_draft_lay(&given->grid, draft->space.lowest_axis, draft->grid);
    draft->has_block = given->block.count > 0;
    draft->has_grid = given->grid.count > 0 || draft->space.level == GPUPP_LEVEL_THREAD;
    if (given->overall.count)
        gpupp_draft_lay(&given->overall, draft->space.lowest_axis, draft->overall);
    if (given->overall.count && draft->has_grid && !draft->has_block) {
        for (int axis = 0; axis < 3; axis++)
            draft->block[axis] = parts(draft->overall[axis], draft->grid[axis]);
        draft->has_block = true;
    }
    if (given->iters_per_thread.count)
        draft->most_iterations = (uint64_t)given->iters_per_thread.size[0];
    draft->schedule = (int)given->schedule;
}

Draft gpupp_draft(const ShapeRequest *request, const ShapeLimits *limits) {
    const DeviceLimits *device = limits->device;
    Draft draft = {.request = request,
                   .limits = limits,
                   .site = request->site,
                   .space = gpupp_space(&request->site->mapping, request->extent),
                   .iterations = 1,
                   .most_threads = smaller((uint64_t)device->threads_per_block,
                                           (uint64_t)limits->kernel.threads_per_block)};
    for (int d = 0; d < draft.space.dimension_count; d++)
        draft.iterations = times(draft.iterations, request->extent[d]);
    for (int axis = 0; axis < 3; axis++) {
        draft.most_block[axis] = (uint64_t)device->block[axis];
        draft.most_grid[axis] = (uint64_t)device->grid[axis];
    }
    take_given(&draft, &request->given);

    draft.sections_are_shared = request->section_bytes > 0;
    uint64_t shared_bytes =
        plus(gpupp_draft_static_shared_bytes(&draft), gpupp_draft_dynamic_shared_bytes(&draft));
    if (times(shared_bytes, TUNED_SECTIONS_TO_SHARE) > device->shared_per_block)
        draft.sections_are_shared = false;
    return draft;
}

uint64_t gpupp_draft_static_shared_bytes(const Draft *draft) {
    return larger(draft->limits->kernel.static_shared_bytes, draft->site->static_shared_bytes);
}

uint64_t gpupp_draft_dynamic_shared_bytes(const Draft *draft) {
    const ShapeRequest *request = draft->request;
    if (!draft->sections_are_shared)
        return request->shared_bytes;
    return plus(multiple_above(request->shared_bytes, SHARED_ALIGNMENT), request->section_bytes);
}

uint64_t gpupp_scratch_room(const DeviceLimits *device, size_t bytes_each) {
    const uint64_t for_warp_each =
        times(bytes_each, (uint64_t)device->processors * (uint64_t)device->warp_size);
    return larger(TUNED_SCRATCH_BYTES,
                  smaller(for_warp_each, device->memory_bytes / TUNED_SCRATCH_SHARE));
}

uint64_t gpupp_draft_scratch_room(const Draft *draft) {
    return gpupp_scratch_room(draft->limits->device, draft->request->scratch_bytes);
}

uint64_t gpupp_draft_load_along(const Draft *draft, int dimension) {
    return parts(draft->space.dimensions[dimension].extent,
                 gpupp_positions(&draft->space, dimension, draft->block, draft->grid));
}

uint64_t gpupp_draft_load(const Draft *draft) {
    uint64_t load = 1;
    for (int d = 0; d < draft->space.dimension_count; d++)
        load = times(load, gpupp_draft_load_along(draft, d));
    return load;
}

/* The first dimension that the block and grid do not suit, or -1. The kernel checks those whose
 * extent is 0, which is unknown. */
static int unfit_dimension(const Space *space, const uint64_t block[3], const uint64_t grid[3]) {
    for (int d = 0; d < space->dimension_count; d++) {
        uint64_t extent = space->dimensions[d].extent;
        if (extent && !gpupp_fits(space->fit, extent, gpupp_positions(space, d, block, grid)))
            return d;
    }
    return -1;
}

Misfit gpupp_draft_misfit(const Draft *draft) {
    for (size_t i = 0; i < draft->site->inner_loop_count; i++) {
        const gpupp_inner_loop *inner = &draft->site->inner_loops[i];
        Space space = gpupp_space(&inner->mapping, inner->extent);
        int dimension = unfit_dimension(&space, draft->block, (const uint64_t[3]){1, 1, 1});
        if (dimension >= 0)
            return (Misfit){.kind = MISFIT_INNER, .dimension = dimension, .inner = inner};
    }
    for (int axis = 0; axis < 3; axis++)
        if (draft->grid[axis] > draft->most_grid[axis])
            return (Misfit){.kind = MISFIT_GRID};
    if (draft->site->partial_bytes && volume(draft->grid) > MOST_REDUCING_BLOCKS)
        return (Misfit){.kind = MISFIT_GRID};
    int dimension = unfit_dimension(&draft->space, draft->block, draft->grid);
    if (dimension >= 0)
        return (Misfit){.kind = MISFIT_FIT, .dimension = dimension};
    if (draft->most_iterations && gpupp_draft_load(draft) > draft->most_iterations)
        return (Misfit){.kind = MISFIT_LOAD};
    return (Misfit){.kind = MISFIT_NONE};
}

bool gpupp_draft_allows_block(const Draft *draft, const uint64_t block[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (block[axis] > draft->most_block[axis])
            return false;
    return volume(block) <= draft->most_threads;
}
