/* Reads from the clauses how a nest is spread over threads, and fills in what they leave open. */
#include "ir/expr.h"
#include "schedule/schedule.h"

#include <string.h>

enum { MOST_THREADS_PER_BLOCK = 1024 };

/* Sizes that the user gave as one number describe a line of threads, not a plane. */
static const char *reason_to_linearise(const Directive *directive) {
    if (directive->block_size.count > 1 || directive->grid_size.count > 1)
        return directive->schedule == SCHEDULE_UNSET ? NULL : "it has a schedule";
    if (directive->block_size.count == 1 || directive->grid_size.count == 1)
        return "its shape is a single number";
    if (directive->schedule != SCHEDULE_UNSET || directive->iters_per_thread.text)
        return "its clauses count iterations per thread";
    return NULL;
}

static void choose_axes(Spread *spread, const Nest *nest, const Strides *strides) {
    const Directive *directive = nest->directive;
    const char *linearised = reason_to_linearise(directive);
    int given = directive->block_size.count > directive->grid_size.count
                    ? directive->block_size.count
                    : directive->grid_size.count;
    if (spread->level == LEVEL_GLOBAL && strides && directive->schedule == SCHEDULE_UNSET)
        spread->fastest_loop = strides->fastest_loop;

    if (nest->loops.count == 1) {
        spread->reason = "one loop";
    } else if (spread->level != LEVEL_GLOBAL) {
        /* block_size describes the gpu_loops here, so only a grid with several axes asks for them.
         */
        bool has_axes = directive->grid_size.count > 1;
        memcpy(spread->axes, "xyz", has_axes ? (size_t)directive->grid_size.count : 0);
        spread->reason = has_axes ? "grid_size has several axes" : "linearised by default";
    } else if (linearised) {
        spread->reason = linearised;
    } else {
        memcpy(spread->axes, "xyz", given > 1 ? (size_t)given : nest->loops.count > 2 ? 3 : 2);
        spread->reason = "x follows the unit stride";
    }
}

static void find_constant_extents(Spread *spread, const Nest *nest) {
    size_t depth = nest->loops.count, last = (size_t)spread->dimensions - 1;
    for (size_t nth = 0; nth < depth; nth++) {
        uint64_t *extent = &spread->constant_extent[nth < last ? nth : last];
        uint64_t trips = loop_constant_trips(&nest->loops.items[depth - 1 - nth]);
        if (__builtin_mul_overflow(nth <= last ? 1 : *extent, trips, extent))
            *extent = 0;
    }
}

Spread spread_of(const Nest *nest, const Strides *strides) {
    const Mapping *mapping = &nest->directive->mapping;
    bool is_inner = nest->directive->kind == DIRECTIVE_LOOP;
    Spread spread = {
        .level = is_inner            ? LEVEL_THREAD
                 : nest->inner.count ? LEVEL_BLOCK
                                     : LEVEL_GLOBAL,
        .fastest_loop = nest->loops.count - 1,
    };
    if (idioms_keep_order(nest->idioms)) {
        spread.reason = "blocks take the iterations in order";
    } else if (!mapping->axes[0]) {
        choose_axes(&spread, nest, strides);
    } else {
        spread.level = mapping->level;
        spread.fit = mapping->fit;
        memcpy(spread.axes, mapping->axes, sizeof spread.axes);
        spread.reason = "as the clause says";
    }
    size_t axes = spread.axes[0] ? strlen(spread.axes) : 1;
    spread.dimensions = (int)(axes < nest->loops.count ? axes : nest->loops.count);
    if (is_inner)
        find_constant_extents(&spread, nest);
    return spread;
}

static void check_mapping(Diags *diags, const Nest *nest) {
    const Mapping *mapping = &nest->directive->mapping;
    bool is_ragged = false;
    if (mapping->axes[0] && nest->inner.count && mapping->level != LEVEL_BLOCK)
        diag_error(diags, mapping->place,
                   "a launch that holds a gpu_loop gives each iteration a block; write "
                   "mapping=block.%s",
                   mapping->axes);
    VEC_EACH (loop, nest->loops) {
        is_ragged |= loop->is_ragged;
        if (loop->counter->type->size > type_long.size || loop->bound->type->size > type_long.size)
            diag_error(diags, loop->stmt->place,
                       "a parallel loop cannot count in more than 64 bits; use long");
    }
    if (is_ragged && mapping->fit == FIT_EXACT)
        diag_error(diags, mapping->place,
                   "an exact mapping needs inner loops whose bounds do not vary; use 'direct'");
}

void check_mappings(Compiler *compiler, Launch *launch) {
    check_mapping(compiler->diags, launch->nest);
    VEC_EACH (inner, launch->nest->inner)
        check_mapping(compiler->diags, *inner);
}

void constant_block(const Nest *launch, int64_t block[3]) {
    const Sizes *sizes = &launch->directive->block_size;
    int64_t threads = 1;
    bool is_constant = sizes->count > 0;
    for (int axis = 0; axis < 3; axis++) {
        block[axis] = 1;
        is_constant =
            is_constant &&
            (axis >= sizes->count || expr_constant(sizes->axis[axis].expr, &block[axis])) &&
            block[axis] >= 1 && block[axis] <= MOST_THREADS_PER_BLOCK;
        threads *= is_constant ? block[axis] : 1;
    }
    if (!is_constant || threads > MOST_THREADS_PER_BLOCK)
        block[0] = block[1] = block[2] = 0;
}
