/* The block of a launch whose iterations go to threads. */
#include "shape/arithmetic.h"
#include "shape/draft.h"
#include "shape/tuning.h"

#include <string.h>

static uint64_t warp_size(const Draft *draft) { return (uint64_t)draft->limits->device->warp_size; }

static uint64_t threads_along(const Draft *draft, int dimension) {
    return gpupp_span(&draft->space.dimensions[dimension], draft->block);
}

/* The most threads that the dimension can have in a block of `total`, leaving the others as is. */
static uint64_t room_along(const Draft *draft, int dimension, uint64_t total) {
    uint64_t others = share(volume(draft->block), threads_along(draft, dimension));
    return smaller(share(total, others),
                   gpupp_span(&draft->space.dimensions[dimension], draft->most_block));
}

static void set_threads(Draft *draft, int dimension, uint64_t threads) {
    threads = smaller(threads, room_along(draft, dimension, draft->most_threads));
    gpupp_spread(&draft->space.dimensions[dimension], threads, draft->most_block, true,
                 draft->block);
}

static uint64_t most_blocks_along(const Draft *draft, int dimension) {
    return gpupp_span(&draft->space.dimensions[dimension],
                      draft->has_grid ? draft->grid : draft->most_grid);
}

/* The fewest threads with which the largest grid allowed meets the fit and the overall size, and
 * meets iters_per_thread if this dimension could take all of that. */
static void cover_dimension(Draft *draft, int d) {
    const Dimension *dimension = &draft->space.dimensions[d];
    uint64_t positions = gpupp_span(dimension, draft->overall);
    if (draft->space.fit != GPUPP_FIT_LOOP)
        positions = larger(positions, dimension->extent);
    else if (draft->most_iterations)
        positions = larger(positions, parts(dimension->extent, draft->most_iterations));
    uint64_t threads = larger(1, parts(positions, most_blocks_along(draft, d)));
    if (draft->space.fit == GPUPP_FIT_EXACT)
        threads = divisor_above(dimension->extent, threads, draft->most_threads);
    set_threads(draft, d, threads);
}

/* What a thread would run with that many along each dimension, but no less than it may. */
static uint64_t load_with(const Draft *draft, const uint64_t threads[3]) {
    uint64_t load = 1;
    for (int d = 0; d < draft->space.dimension_count; d++)
        load = times(load, parts(draft->space.dimensions[d].extent,
                                 times(threads[d], most_blocks_along(draft, d))));
    return larger(load, draft->most_iterations);
}

/* In a nest, iters_per_thread bounds a product, so it takes a search to find a block that meets it,
 * or else comes closest. There are a few thousand blocks. */
static void lighten_nest(Draft *draft) {
    uint64_t best[3] = {1, 1, 1};
    uint64_t most[3] = {1, 1, 1};
    for (int d = 0; d < draft->space.dimension_count; d++) {
        best[d] = threads_along(draft, d);
        most[d] = gpupp_span(&draft->space.dimensions[d], draft->most_block);
    }
    uint64_t lightest = load_with(draft, best);
    if (lightest == draft->most_iterations)
        return;
    uint64_t threads[3];
    for (threads[0] = smaller(most[0], draft->most_threads); threads[0] > 0; threads[0]--)
        for (threads[1] = smaller(most[1], draft->most_threads / threads[0]); threads[1] > 0;
             threads[1]--) {
            threads[2] = smaller(most[2], share(draft->most_threads, threads[0] * threads[1]));
            if (load_with(draft, threads) < lightest) {
                lightest = load_with(draft, threads);
                memcpy(best, threads, sizeof best);
            }
        }
    draft->block[0] = draft->block[1] = draft->block[2] = 1;
    for (int d = 0; d < draft->space.dimension_count; d++)
        set_threads(draft, d, best[d]);
}

static uint64_t preferred_threads(const Draft *draft) {
    const DeviceLimits *device = draft->limits->device;
    if (draft->site->order.words)
        return draft->site->order.tile ? GPUPP_ORDER_BLOCK : GPUPP_WAVEFRONT_BLOCK;
    uint64_t threads = TUNED_BLOCK;
    bool has_large_sections =
        draft->sections_are_shared &&
        draft->request->section_bytes * TUNED_SECTIONS_TO_KEEP_BLOCK > device->shared_per_block;
    bool reduces_in_one_block = draft->site->partial_bytes && draft->site->unroll > 1 &&
                                !draft->has_grid && draft->space.dimension_count == 1 &&
                                draft->iterations <= TUNED_ONE_BLOCK_REDUCTION;
    if (draft->is_thinned)
        threads = TUNED_THINNED_BLOCK;
    else if (draft->space.level == GPUPP_LEVEL_THREAD || has_large_sections || reduces_in_one_block)
        threads = draft->most_threads;
    else if (draft->site->unroll <= 1 && !draft->has_grid)
        while (threads > TUNED_SMALLEST_BLOCK &&
               parts(draft->iterations, threads) < (uint64_t)device->processors)
            threads /= 2;
    if (draft->request->scratch_bytes)
        threads =
            smaller(threads, share(gpupp_draft_scratch_room(draft), draft->request->scratch_bytes));
    threads = smaller(threads, draft->most_threads);
    return threads > warp_size(draft) ? threads - threads % warp_size(draft) : threads;
}

/* The threads that the dimension has use for: whole warps, or a part of one that tiles it. */
static uint64_t useful_threads(const Draft *draft, int dimension) {
    uint64_t extent = draft->space.dimensions[dimension].extent;
    if (dimension != draft->space.wide)
        return extent;
    if (draft->space.dimension_count == 1 || extent >= warp_size(draft))
        return multiple_above(extent, warp_size(draft));
    uint64_t threads = 1;
    while (threads < extent)
        threads *= 2;
    return threads;
}

static void grow(Draft *draft, int dimension, uint64_t most, uint64_t total) {
    uint64_t threads = smaller(smaller(most, useful_threads(draft, dimension)),
                               room_along(draft, dimension, total));
    if (draft->space.fit == GPUPP_FIT_EXACT)
        threads = divisor_below(draft->space.dimensions[dimension].extent, threads);
    if (threads > threads_along(draft, dimension))
        set_threads(draft, dimension, threads);
}

static void choose_own(Draft *draft) {
    const Space *space = &draft->space;
    for (int d = 0; d < space->dimension_count; d++)
        cover_dimension(draft, d);
    if (draft->most_iterations && space->fit == GPUPP_FIT_LOOP && space->dimension_count > 1)
        lighten_nest(draft);
    if (space->fit == GPUPP_FIT_EXACT && draft->has_grid)
        return;

    uint64_t total = preferred_threads(draft);
    grow(draft, space->wide,
         draft->site->traits & GPUPP_TRANSPOSES ? TUNED_TRANSPOSING_WIDTH : TUNED_NEST_WIDTH,
         total);
    for (int d = 0; d < space->dimension_count; d++)
        if (d != space->wide)
            grow(draft, d, total, total);
    grow(draft, space->wide, total, total);
}

/* Deals out exactly `threads` where the axes' limits allow: the wide dimension first. */
static void spread_default(Draft *draft, uint64_t threads) {
    const Space *space = &draft->space;
    uint64_t width = smaller(TUNED_NEST_WIDTH, useful_threads(draft, space->wide));
    set_threads(draft, space->wide, divisor_below(threads, width));
    for (int d = 0; d < space->dimension_count; d++) {
        uint64_t most = smaller(room_along(draft, d, threads), useful_threads(draft, d));
        if (d != space->wide)
            set_threads(draft, d, divisor_below(share(threads, volume(draft->block)), most));
    }
    set_threads(draft, space->wide, room_along(draft, space->wide, threads));
}

/* Whether a default of several numbers is within the limits, with no thread off the mapping. */
static bool suits_as_written(const Draft *draft, const uint64_t block[3]) {
    uint64_t used = 1;
    for (int d = 0; d < draft->space.dimension_count; d++)
        used = times(used, gpupp_span(&draft->space.dimensions[d], block));
    return used == volume(block) && gpupp_draft_allows_block(draft, block);
}

void gpupp_choose_block(Draft *draft) {
    if (!draft->default_block) {
        choose_own(draft);
        return;
    }
    uint64_t block[3];
    gpupp_draft_lay(draft->default_block, 0, block);
    if (draft->default_block->count > 1 && suits_as_written(draft, block))
        memcpy(draft->block, block, sizeof block);
    else
        spread_default(draft, smaller(volume(block), draft->most_threads));
}

long gpupp_shape_best_block(const ShapeLimits *limits, size_t shared_bytes) {
    int warp = limits->device->warp_size;
    int best = warp;
    int most_resident = 0;
    for (int threads = warp; threads <= limits->kernel.threads_per_block; threads += warp) {
        int resident =
            threads * limits->blocks_per_processor(limits->context, threads, shared_bytes);
        /* Of equals, the largest are slower than those of the usual size. */
        if (resident > most_resident || (resident == most_resident && threads <= TUNED_BLOCK)) {
            best = threads;
            most_resident = resident;
        }
    }
    return best;
}
