/* Which fast forms of a kernel are worth compiling. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "plan/steps.h"
#include <gpupp/abi/order.h>

enum {

    /* In IR nodes. A heavier body hides the latency of its loads without being repeated. */
    LIGHT_BODY = 200,
    TINY_BODY = 60,
    PACK_BYTES = 16,
};

static bool has_reduced_section(const Nest *nest) {
    VEC_EACH (reduction, nest->reductions)
        if (reduction->is_section)
            return true;
    return false;
}

typedef struct {
    Arena *arena;
    uint64_t trips; /* of all loops together; 0 unless those are constants */
} Window;

static bool measure_window(Stmt *stmt, void *context) {
    enum { LONGEST = 1000 };
    Window *window = context;
    LoopForm form;
    if (stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_DO)
        window->trips *= window->trips < LONGEST && loop_counts(window->arena, stmt, &form) &&
                                 loop_constant_trips(&form) < LONGEST
                             ? loop_constant_trips(&form)
                             : 0;
    return true;
}

/* A thread that has several rows of a convolution loads most elements for more than one. */
static unsigned rows_of_window(Arena *arena, Stmt *body) {
    enum { SMALL_WINDOW = 25, LARGE_WINDOW = 81 };
    Window window = {arena, 1};
    walk_stmt(&(Walker){.stmt = measure_window, .context = &window}, body);
    return window.trips < 2 || window.trips > LARGE_WINDOW ? 1
           : window.trips > SMALL_WINDOW                   ? 4
                                                           : 16;
}

static unsigned choose_unroll(Arena *arena, Calls *calls, const LaunchPlan *launch) {
    const Nest *nest = launch->outer.nest;
    const Spread *spread = &launch->outer.spread;
    const Effects body = stmt_effects(calls, nest->body);
    if (spread->level != LEVEL_GLOBAL || spread->fit != FIT_LOOP || body.recurses || body.prints ||
        body.weight > LIGHT_BODY)
        return 1;
    if (body.has_loop)
        return spread->dimensions > 1 && launch->strides->shares_loads && !launch_has_teams(launch)
                   ? rows_of_window(arena, nest->body)
                   : 1;
    /* Each thread of a probed launch first waits for the probe's finding. */
    if (spread->dimensions > 1 && launch->may_be_probed)
        return 8;
    if (spread->dimensions > 1)
        return launch->strides->transposes ? 4 : 2;
    /* A reduction's grid is capped, so each thread must keep more loads in flight. */
    if (!nest->reductions.count || body.weight > TINY_BODY)
        return 4;
    return has_reduced_section(nest) ? 16 : 8;
}

static bool writes_memory(const Footprint *footprint) {
    VEC_EACH (root, footprint->roots)
        if (root->is_written)
            return true;
    return false;
}

typedef struct {
    size_t atomics, jumps;
} Tally;

static bool tally_stmt(Stmt *stmt, void *context) {
    Tally *tally = context;
    tally->atomics += stmt->kind == STMT_ATOMIC;
    tally->jumps += stmt->kind == STMT_CONTINUE || stmt->kind == STMT_GOTO;
    return true;
}

/* The compiler merges no loads across an atomic update. But if the only one ends every iteration,
 * as in a histogram, those of a pack can wait until its end. */
static const Stmt *deferrable_atomic(const Nest *nest) {
    const Stmt *last = nest->body;
    while (last->kind == STMT_BLOCK && last->block.count > 0)
        last = last->block.items[last->block.count - 1];
    Tally tally = {0};
    walk_stmt(&(Walker){.stmt = tally_stmt, .context = &tally}, nest->body);
    if (last->kind != STMT_ATOMIC || last->atomic.rejects_nan || tally.atomics > 1 || tally.jumps)
        return NULL;
    return nest_reduction(nest, last->atomic.section) ? last : NULL;
}

/* Wider accesses pay for elements below four bytes, and for four-byte ones that are only reduced.
 */
static unsigned choose_pack(const LaunchPlan *launch) {
    const Nest *nest = launch->outer.nest;
    const LoopForm *loop = &nest->loops.items[0];
    const Footprint *footprint = launch->footprint;
    int64_t step, widest = launch->strides->widest_element;
    const bool has_atomics = nest->effects.uses_atomics || has_reduced_section(nest);
    if (launch->unroll == 1 || (has_atomics && !deferrable_atomic(nest)) || nest->loops.count > 1 ||
        !type_is_integer(loop->counter->type) || loop->counts_down ||
        !expr_constant(loop->step, &step) || step != 1 ||
        (widest != 1 && widest != 2 && widest != 4))
        return 0;
    if (widest == 4 && nest->reductions.count && !writes_memory(footprint))
        return launch->unroll;
    return launch->strides->narrowest_element < 4 ? (unsigned)(PACK_BYTES / widest) : 0;
}

/* Few threads cannot hide the latency of a heavy body. */
static bool walks_light_rows(Calls *calls, const LaunchPlan *launch) {
    const Spread *spread = &launch->outer.spread;
    return launch->strides->walks_rows && spread->level == LEVEL_GLOBAL &&
           spread->fit == FIT_LOOP && launch->outer.nest->loops.count == 1 &&
           stmt_effects(calls, launch->outer.nest->body).weight <= LIGHT_BODY;
}

/* Left to itself the runtime gives such a launch a grid that covers it, and a kernel without loops
 * around its body needs far fewer registers. A light single loop has enough to spare. */
static bool runs_in_one_pass(const LaunchPlan *launch) {
    const Nest *nest = launch->outer.nest;
    const Directive *directive = nest->directive;
    const Spread *spread = &launch->outer.spread;
    VEC_EACH (variable, nest->variables)
        if (variable->role == ROLE_PRIVATE_SECTION &&
            private_section_needs_scratch(launch, variable))
            return false;
    VEC_EACH (placed, launch->placed)
        if (placed->home == HOME_SCRATCH)
            return false;
    return (spread->dimensions > 1 || launch->unroll == 1) && spread->fit == FIT_LOOP &&
           spread->level != LEVEL_THREAD && !nest->reductions.count &&
           !directive->grid_size.count && !directive->iters_per_thread.text &&
           !directive->config.text && directive->schedule == SCHEDULE_UNSET;
}

/* Told nothing, the assembler saves registers by waiting for each load in turn. */
static void plan_team_blocks(LaunchPlan *launch) {
    enum { LIGHT_TEAM = 600 };
    const Nest *nest = launch->outer.nest;
    const unsigned traits = nest->arrangement->team_traits;
    const bool is_light = nest->effects.weight <= LIGHT_TEAM || nest->host_loop;
    const bool is_wide =
        is_light && nest->is_serial && !(traits & (GPUPP_TEAM_KEEPS_ORDER | GPUPP_TEAM_SPLITS));
    launch->team_block = is_wide ? GPUPP_WIDE_TEAM_BLOCK : GPUPP_TEAM_BLOCK;
    launch->resident_team_blocks =
        is_light && !(traits & GPUPP_TEAM_SPLITS) ? GPUPP_WIDE_TEAM_BLOCK / launch->team_block : 2;
}

static void plan_tiles(const Contraction *part, TilePlan tiles[2]) {
    const int64_t width = part->step ? contraction_width(part) : 0;
    if (!part->step) {
        tiles[0] = (TilePlan){{GPUPP_TILE_BLOCK, 1}, 4};
    } else if (part->before_row) {
        tiles[0] = (TilePlan){{GPUPP_TILE_BLOCK, width <= 4 ? 32 : 16}, 2};
    } else if (width <= 8) {
        tiles[0] = (TilePlan){{128, width <= 4 ? 128 : 64}, 2};
        tiles[1] = (TilePlan){{64, 64}, 3};
    } else {
        tiles[0] = (TilePlan){{64, 64}, width <= 16 ? 2 : 1};
    }
}

void plan_variants(Arena *arena, Calls *calls, LaunchPlan *launch) {
    const Footprint *footprint = launch->footprint;
    bool restricts = false, follows_pointers = false;
    VEC_EACH (root, footprint->roots) {
        const Type *type = root->symbol->type;
        restricts |= root->may_restrict;
        follows_pointers |= type_holds_pointer(type->kind == TYPE_POINTER ? type->target : type);
    }
    bool may_overlap = writes_memory(footprint) && (footprint->roots.count > 1 || follows_pointers);
    bool has_section = has_reduced_section(launch->outer.nest);

    if (launch_order(launch)) {
        launch->unroll =
            launch_order(launch)->skew ? 1 : launch_order(launch)->tile / GPUPP_ORDER_BLOCK;
    } else if (launch->is_spelt_out) {
        launch->unroll =
            launch->outer.spread.dimensions > 1 ? 1 : choose_unroll(arena, calls, launch);
        launch->walks_rows = walks_light_rows(calls, launch);
    } else {
        launch->unroll = choose_unroll(arena, calls, launch);
        launch->pack = choose_pack(launch);
        launch->deferred_atomic = launch->pack ? deferrable_atomic(launch->outer.nest) : NULL;
        launch->walks_rows = walks_light_rows(calls, launch);
        launch->is_one_pass = !launch->walks_rows && runs_in_one_pass(launch);
    }
    if (launch_has_teams(launch) && !has_section)
        plan_team_blocks(launch);
    for (size_t i = 0; launch_tiling(launch) && i < launch_tiling(launch)->parts.count; i++)
        plan_tiles(launch_tiling(launch)->parts.items[i], launch->tiles[i]);
    if (launch->outer.nest->host_loop)
        return;
    launch->has_disjoint_variant =
        restricts || has_section ||
        (launch->is_spelt_out ? launch->outer.nest->arrangement != NULL : launch->unroll > 1) ||
        launch->is_one_pass || launch_has_teams(launch);
    launch->needs_general_variant = !launch->has_disjoint_variant || may_overlap ||
                                    launch->outer.nest->effects.uses_watch || has_section ||
                                    launch->is_one_pass || launch->outer.nest->arrangement;
}
