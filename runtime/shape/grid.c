/* The grid for a chosen block, and how each thread then walks through its iterations. */
#include "shape/arithmetic.h"
#include "shape/draft.h"
#include "shape/tuning.h"

static uint64_t processors(const Draft *draft) {
    return (uint64_t)draft->limits->device->processors;
}

/* Each block of such a kernel has a cost of its own, so fewer blocks run more iterations each. */
static bool has_costly_blocks(const Draft *draft) {
    return draft->site->partial_bytes || draft->request->section_bytes ||
           draft->request->scratch_bytes || draft->site->order.words;
}

/* Whether the loop still fills the device with that many iterations per thread. */
static bool is_long_enough(const Draft *draft, uint64_t per_thread) {
    return draft->iterations > TUNED_SHORT_LOOP &&
           parts(draft->iterations, per_thread * volume(draft->block)) >=
               processors(draft) * TUNED_BLOCKS_TO_FILL;
}

static bool should_pack(const Draft *draft) {
    const Space *space = &draft->space;
    return draft->request->may_pack && draft->site->pack > 1 && !draft->most_iterations &&
           !draft->schedule && space->level == GPUPP_LEVEL_GLOBAL && space->fit == GPUPP_FIT_LOOP &&
           space->dimension_count == 1 && is_long_enough(draft, draft->site->pack) &&
           (draft->sections_are_shared || !draft->request->section_bytes);
}

/* The iterations per thread along the deep dimension that the kernel runs fastest. */
static uint64_t fastest_depth(const Draft *draft) {
    const Space *space = &draft->space;
    if (space->level == GPUPP_LEVEL_BLOCK || space->fit != GPUPP_FIT_LOOP)
        return 1;
    return draft->is_packed ? draft->site->pack : larger(1, draft->site->unroll);
}

static uint64_t own_depth(const Draft *draft) {
    uint64_t depth = fastest_depth(draft);
    if (draft->site->order.words)
        return larger(1, draft->site->order.tile / volume(draft->block));
    if (draft->site->partial_bytes && draft->iterations > TUNED_ONE_BLOCK_REDUCTION &&
        draft->iterations <= TUNED_SHORT_LOOP)
        return smaller(depth, TUNED_SHORT_REDUCTION_DEPTH);
    return has_costly_blocks(draft) || is_long_enough(draft, depth) ? depth : 1;
}

static uint64_t blocks_worth_sections(const Draft *draft) {
    uint64_t per_block = parts(draft->request->section_bytes, TUNED_SECTION_BYTES_PER_ITERATION);
    return larger(processors(draft), share(draft->iterations, per_block));
}

static uint64_t block_budget(const Draft *draft) {
    const ShapeLimits *limits = draft->limits;
    uint64_t threads = volume(draft->block);
    int resident = limits->blocks_per_processor(limits->context, (int)threads,
                                                gpupp_draft_dynamic_shared_bytes(draft));
    uint64_t budget = larger(1, (uint64_t)resident) * processors(draft);
    if (draft->sections_are_shared)
        budget = smaller(budget, blocks_worth_sections(draft));
    if (draft->request->scratch_bytes)
        budget = smaller(budget, share(gpupp_draft_scratch_room(draft),
                                       times(draft->request->scratch_bytes, threads)));
    return budget;
}

static void cap(uint64_t blocks[3], uint64_t budget) {
    uint64_t others = smaller(times(blocks[1], blocks[2]), TUNED_CAPPED_DEPTH);
    blocks[0] = smaller(blocks[0], share(budget, others));
    blocks[1] = smaller(blocks[1], share(budget, blocks[0]));
    blocks[2] = smaller(blocks[2], share(budget, blocks[0] * blocks[1]));
}

static uint64_t blocks_along(const Draft *draft, int dimension, uint64_t per_thread) {
    uint64_t per_block =
        gpupp_positions(&draft->space, dimension, draft->block, (const uint64_t[3]){1, 1, 1});
    return parts(parts(draft->space.dimensions[dimension].extent, per_thread), per_block);
}

static void set_blocks(Draft *draft, int dimension, uint64_t blocks) {
    gpupp_spread(&draft->space.dimensions[dimension], blocks, draft->most_grid,
                 draft->space.fit == GPUPP_FIT_EXACT, draft->grid);
}

/* What iters_per_thread leaves for the deep dimension, once the others have their blocks. */
static uint64_t allowed_depth(const Draft *draft) {
    uint64_t others = 1;
    for (int d = 0; d < draft->space.dimension_count; d++)
        if (d != draft->space.deep)
            others = times(others, gpupp_draft_load_along(draft, d));
    return share(draft->most_iterations, others);
}

static void choose_own(Draft *draft) {
    const Space *space = &draft->space;
    uint64_t blocks[3] = {1, 1, 1};
    for (int d = 0; d < space->dimension_count; d++)
        blocks[d] = blocks_along(draft, d, d == space->deep ? own_depth(draft) : 1);
    if (draft->is_thinned)
        cap(blocks, processors(draft));
    else if (space->fit == GPUPP_FIT_LOOP && !draft->most_iterations && has_costly_blocks(draft))
        cap(blocks, block_budget(draft));
    for (int d = 0; d < space->dimension_count; d++)
        set_blocks(draft, d, blocks[d]);
    if (space->fit == GPUPP_FIT_LOOP && draft->most_iterations)
        set_blocks(draft, space->deep, blocks_along(draft, space->deep, allowed_depth(draft)));
}

void gpupp_choose_grid(Draft *draft) {
    draft->is_packed = should_pack(draft);
    if (!draft->has_grid && draft->overall[0])
        for (int axis = 0; axis < 3; axis++)
            draft->grid[axis] = parts(draft->overall[axis], draft->block[axis]);
    else if (!draft->has_grid)
        choose_own(draft);
    if (draft->sections_are_shared && volume(draft->grid) > blocks_worth_sections(draft))
        draft->sections_are_shared = draft->is_packed = false;
}

/* The schedule that keeps neighbouring threads on neighbouring data, and a block's data close. */
static int own_schedule(const Draft *draft, int dimension) {
    const Space *space = &draft->space;
    if (draft->is_packed || dimension != space->wide)
        return GPUPP_SCHEDULE_BLOCKED;
    const char *axes = draft->site->mapping.axes;
    bool has_tiles = space->level == GPUPP_LEVEL_GLOBAL && (!axes[0] || !axes[1]);
    return has_tiles ? GPUPP_SCHEDULE_TILED : GPUPP_SCHEDULE_CYCLIC;
}

/* Only the blocked schedule shows how long a thread's runs are. Under any other they can have the
 * length of the kernel's fast path, if that takes no thread past iters_per_thread. */
static uint64_t run_length(const Draft *draft, int dimension) {
    uint64_t load = gpupp_draft_load_along(draft, dimension);
    bool is_deep = dimension == draft->space.deep;
    if (draft->space.fit != GPUPP_FIT_LOOP)
        return 1;
    if (draft->schedule == GPUPP_SCHEDULE_BLOCKED)
        return is_deep && draft->most_iterations
                   ? smaller(allowed_depth(draft), draft->space.dimensions[dimension].extent)
                   : load;
    if (!is_deep)
        return 1;
    uint64_t depth = fastest_depth(draft);
    if (draft->is_packed)
        return depth;
    bool is_allowed =
        !draft->most_iterations || multiple_above(load, depth) <= allowed_depth(draft);
    return load >= depth && is_allowed ? depth : load;
}

void gpupp_choose_schedules(Draft *draft) {
    for (int d = 0; d < 3; d++) {
        draft->per_thread[d] = d < draft->space.dimension_count ? run_length(draft, d) : 1;
        /* With runs of one, the schedules are all the same. */
        if (draft->per_thread[d] == 1)
            draft->schedules[d] = GPUPP_SCHEDULE_CYCLIC;
        else
            draft->schedules[d] = draft->schedule ? draft->schedule : own_schedule(draft, d);
    }
}
