/* The block of a launch whose iterations go to blocks. Its gpu_loops decide it. */
#include "shape/arithmetic.h"
#include "shape/draft.h"
#include "shape/tuning.h"

#include <string.h>

typedef struct {
    bool is_pinned[3];  /* by an exact fit */
    uint64_t useful[3]; /* the most threads that some loop has work for; 0 if none names the axis */
    bool has_known_extent;
    bool wants_all_threads; /* a direct fit of unknown extent is best served by the largest block */
} Needs;

static uint64_t room_on(const Draft *draft, int axis, uint64_t total) {
    uint64_t others = share(volume(draft->block), draft->block[axis]);
    return smaller(share(total, others), draft->most_block[axis]);
}

/* Grows the free axes of the dimension until it has a thread for each iteration. */
static void cover(Draft *draft, Needs *needs, const Dimension *dimension, int fit) {
    for (int i = 0; i < dimension->axis_count; i++) {
        int axis = dimension->axes[i];
        uint64_t span = gpupp_span(dimension, draft->block);
        if (span < dimension->extent && !needs->is_pinned[axis]) {
            uint64_t threads = parts(dimension->extent, share(span, draft->block[axis]));
            uint64_t room = room_on(draft, axis, draft->most_threads);
            draft->block[axis] = threads <= room ? threads : divisor_below(threads, room);
        }
        needs->is_pinned[axis] |= fit == GPUPP_FIT_EXACT;
    }
}

static void meet_fits(Draft *draft, Needs *needs, int fit, bool is_flattened) {
    for (size_t i = 0; i < draft->site->inner_loop_count; i++) {
        const gpupp_inner_loop *inner = &draft->site->inner_loops[i];
        Space space = gpupp_space(&inner->mapping, inner->extent);
        for (int d = 0; d < space.dimension_count && space.fit == fit; d++) {
            const Dimension *dimension = &space.dimensions[d];
            if (dimension->extent && (dimension->axis_count > 1) == is_flattened)
                cover(draft, needs, dimension, fit);
        }
    }
}

static Needs survey(const gpupp_site *site) {
    Needs needs = {0};
    for (size_t i = 0; i < site->inner_loop_count; i++) {
        Space space = gpupp_space(&site->inner_loops[i].mapping, site->inner_loops[i].extent);
        for (int d = 0; d < space.dimension_count; d++) {
            uint64_t extent = space.dimensions[d].extent;
            int axis = d == space.wide ? space.lowest_axis : space.dimensions[d].axes[0];
            needs.useful[axis] = larger(needs.useful[axis], extent ? extent : UINT64_MAX);
            needs.has_known_extent |= extent > 0;
            needs.wants_all_threads |= extent == 0 && space.fit == GPUPP_FIT_DIRECT;
        }
    }
    return needs;
}

/* Grows the free axes towards `total` threads: all of them for a default, else those of use. */
static void fill(Draft *draft, const Needs *needs, uint64_t total, bool is_default) {
    bool is_nest = (needs->useful[0] > 0) + (needs->useful[1] > 0) + (needs->useful[2] > 0) > 1;
    bool is_first = true;
    for (int axis = 0; axis < 3; axis++) {
        if (!needs->useful[axis])
            continue;
        uint64_t threads = room_on(draft, axis, total);
        if (is_first && is_nest)
            threads = divisor_below(threads, TUNED_INNER_WIDTH);
        uint64_t unit = is_nest ? 1 : (uint64_t)draft->limits->device->warp_size;
        if (!is_default)
            threads = smaller(threads, multiple_above(needs->useful[axis], unit));
        if (!needs->is_pinned[axis])
            draft->block[axis] = larger(draft->block[axis], threads);
        is_first = false;
    }
}

void gpupp_choose_inner_block(Draft *draft) {
    Needs needs = survey(draft->site);
    bool is_default = draft->default_block && !needs.wants_all_threads;
    uint64_t total = needs.has_known_extent ? TUNED_BLOCK : TUNED_INNER_BLOCK;
    if (needs.wants_all_threads)
        total = draft->most_threads;
    if (is_default) {
        uint64_t block[3];
        gpupp_draft_lay(draft->default_block, 0, block);
        if ((draft->default_block->count > 1 || draft->site->inner_loop_count == 0) &&
            gpupp_draft_allows_block(draft, block)) {
            memcpy(draft->block, block, sizeof block);
            return;
        }
        total = volume(block);
    }
    /* The strictest first, so that the others can adapt to it. */
    meet_fits(draft, &needs, GPUPP_FIT_EXACT, false);
    meet_fits(draft, &needs, GPUPP_FIT_EXACT, true);
    meet_fits(draft, &needs, GPUPP_FIT_DIRECT, false);
    meet_fits(draft, &needs, GPUPP_FIT_DIRECT, true);
    fill(draft, &needs, smaller(total, draft->most_threads), is_default);
}
