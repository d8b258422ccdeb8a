#include "shape/shape.h"

#include "shape/arithmetic.h"
#include "shape/draft.h"
#include "shape/explain.h"
#include "shape/tuning.h"

#include <string.h>

/* Only where the whole shape is gpupp's to choose, and the loop would crowd the device. */
static bool should_thin(const Draft *draft) {
    const ShapeRequest *request = draft->request;
    uint64_t threads = (uint64_t)draft->limits->device->processors * TUNED_THINNED_BLOCK;
    return request->may_thin && !draft->has_block && !draft->has_grid && !draft->overall[0] &&
           !draft->default_block && !draft->most_iterations && !draft->schedule &&
           !request->section_bytes && !request->scratch_bytes &&
           draft->most_threads >= TUNED_THINNED_BLOCK && draft->iterations > 2 * threads;
}

static Misfit complete(Draft *draft) {
    draft->is_thinned = should_thin(draft);
    if (!draft->has_block && draft->space.level == GPUPP_LEVEL_BLOCK)
        gpupp_choose_inner_block(draft);
    else if (!draft->has_block)
        gpupp_choose_block(draft);
    gpupp_choose_grid(draft);
    gpupp_choose_schedules(draft);
    return gpupp_draft_misfit(draft);
}

static bool has_room_for_scratch(const Draft *draft) {
    uint64_t threads = times(volume(draft->grid), volume(draft->block));
    return times(threads, draft->request->scratch_bytes) <= gpupp_draft_scratch_room(draft);
}

/* Tries with as many of the defaults as can be kept, the block before iters_per_thread. */
static bool complete_with_defaults(const Draft *given, Draft *draft) {
    const ShapeValues *defaults = &given->request->defaults;
    bool has_block = defaults->block.count && !given->has_block;
    bool has_iters = defaults->iters_per_thread.count && !given->most_iterations &&
                     given->space.fit == GPUPP_FIT_LOOP;
    for (int keeps_block = has_block; keeps_block >= 0; keeps_block--)
        for (int keeps_iters = has_iters; keeps_iters >= 0; keeps_iters--) {
            *draft = *given;
            if (!draft->schedule)
                draft->schedule = (int)defaults->schedule;
            if (keeps_block)
                draft->default_block = &defaults->block;
            if (keeps_iters)
                draft->most_iterations = (uint64_t)defaults->iters_per_thread.size[0];
            if (complete(draft).kind == MISFIT_NONE &&
                (!keeps_iters || has_room_for_scratch(draft)))
                return true;
        }
    return false;
}

/* Looks for a shape that works with another grid, else another block, else both. */
static bool find_remedy(const Draft *given, Draft *remedy) {
    enum { GRID = 1, BLOCK = 2 };
    for (int freed = GRID; freed <= (GRID | BLOCK); freed++) {
        *remedy = *given;
        memset(remedy->overall, 0, sizeof remedy->overall);
        if (freed & GRID) {
            remedy->has_grid = given->space.level == GPUPP_LEVEL_THREAD;
            remedy->grid[0] = remedy->grid[1] = remedy->grid[2] = 1;
        }
        if (freed & BLOCK) {
            remedy->has_block = false;
            remedy->block[0] = remedy->block[1] = remedy->block[2] = 1;
        }
        if (complete(remedy).kind == MISFIT_NONE)
            return true;
    }
    return false;
}

static bool is_one_pass(const Draft *draft) {
    for (int d = 0; d < draft->space.dimension_count; d++) {
        bool has_rows =
            d == 1 && draft->site->unroll > 1 && draft->schedules[d] == GPUPP_SCHEDULE_BLOCKED;
        if (gpupp_draft_load_along(draft, d) > draft->per_thread[d] ||
            (draft->per_thread[d] > 1 && !has_rows))
            return false;
    }
    return true;
}

static Shape finish(const Draft *draft) {
    Shape shape = {.launch.shared_bytes = gpupp_draft_dynamic_shared_bytes(draft),
                   .blocks = volume(draft->grid),
                   .threads_per_block = volume(draft->block),
                   .sections_are_shared = draft->sections_are_shared,
                   .is_packed = draft->is_packed,
                   .is_thinned = draft->is_thinned,
                   .is_one_pass = is_one_pass(draft)};
    for (int i = 0; i < 3; i++) {
        shape.launch.grid[i] = (unsigned)draft->grid[i];
        shape.launch.block[i] = (unsigned)draft->block[i];
        shape.per_thread[i] = draft->per_thread[i];
        shape.schedule[i] = draft->schedules[i];
    }
    return shape;
}

static bool is_empty(const ShapeRequest *request) {
    for (int d = 0; d < request->site->mapping.dimensions; d++)
        if (request->extent[d] == 0)
            return true;
    return false;
}

/* A size that is worked out from the trip count, such as (n + 255) / 256, is rightly 0 here. */
static bool check_empty_loop(ShapeRequest request, const ShapeLimits *limits,
                             ShapeMessage *message) {
    Sizes *all[] = {&request.given.block, &request.given.grid, &request.given.iters_per_thread};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        for (int axis = 0; axis < all[i]->count; axis++)
            all[i]->size[axis] += all[i]->size[axis] == 0;
    if (!gpupp_shape_check_values(&request.given, message))
        return false;
    const Draft given = gpupp_draft(&request, limits);
    return gpupp_check_limits(&given, message);
}

bool gpupp_shape_resolve(const ShapeRequest *request, const ShapeLimits *limits, Shape *shape,
                         ShapeMessage *message) {
    if (is_empty(request)) {
        *shape = (Shape){0};
        return check_empty_loop(*request, limits, message);
    }
    if (!gpupp_shape_check_values(&request->given, message))
        return false;
    const Draft given = gpupp_draft(request, limits);
    if (!gpupp_check_limits(&given, message))
        return false;

    Draft draft;
    if (complete_with_defaults(&given, &draft)) {
        *shape = finish(&draft);
        return true;
    }
    Draft remedy;
    bool has_remedy = find_remedy(&given, &remedy);
    gpupp_explain_misfit(&draft, gpupp_draft_misfit(&draft), has_remedy ? &remedy : NULL, message);
    return false;
}
