/* Which threads run which iterations of a nest, and what must be known of its last one. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "plan/steps.h"

#include <string.h>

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

static void choose_axes(Spread *spread, const Nest *nest, const Footprint *footprint) {
    const Directive *directive = nest->directive;
    const char *linearised = reason_to_linearise(directive);
    int given = directive->block_size.count > directive->grid_size.count
                    ? directive->block_size.count
                    : directive->grid_size.count;
    if (spread->level == LEVEL_GLOBAL && footprint && directive->schedule == SCHEDULE_UNSET)
        spread->fastest_loop = footprint->fastest_loop;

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

static Spread plan_spread(Diags *diags, const Nest *nest, const Footprint *footprint) {
    const Mapping *mapping = &nest->directive->mapping;
    bool is_inner = nest->directive->kind == DIRECTIVE_LOOP;
    Spread spread = {
        .level = is_inner            ? LEVEL_THREAD
                 : nest->inner.count ? LEVEL_BLOCK
                                     : LEVEL_GLOBAL,
        .fastest_loop = nest->loops.count - 1,
    };
    if (!mapping->axes[0]) {
        choose_axes(&spread, nest, footprint);
    } else if (nest->inner.count && mapping->level != LEVEL_BLOCK) {
        diag_error(diags, mapping->place,
                   "a launch that holds a gpu_loop gives each iteration a block; write "
                   "mapping=block.%s",
                   mapping->axes);
    } else {
        spread.level = mapping->level;
        spread.fit = mapping->fit;
        memcpy(spread.axes, mapping->axes, sizeof spread.axes);
        spread.reason = "as the clause says";
    }
    size_t axes = spread.axes[0] ? strlen(spread.axes) : 1;
    spread.dimensions = (int)(axes < nest->loops.count ? axes : nest->loops.count);
    return spread;
}

/* The step's value if it is a constant that leads towards the bound; else 0. */
static int64_t constant_stride(const LoopForm *loop) {
    int64_t step;
    if (!expr_constant(loop->step, &step) || step == INT64_MIN || loop->test == BINARY_NOT_EQUAL)
        return 0;
    bool is_upwards = loop->test == BINARY_LESS || loop->test == BINARY_LESS_EQUAL;
    int64_t stride = is_upwards != loop->counts_down ? step : -step;
    return stride > 0 ? stride : 0;
}

static bool test_is_strict(const LoopForm *loop) {
    return loop->test == BINARY_LESS || loop->test == BINARY_GREATER;
}

bool loop_may_not_end(const LoopForm *loop) {
    const Type *counter = loop->counter->type, *bound = loop->bound->type;
    int64_t stride = constant_stride(loop);
    if (stride == 0 || bound->kind == TYPE_FLOATING)
        return true;
    if (counter->kind == TYPE_POINTER)
        return false;
    if (counter->is_signed && counter->size >= type_int.size)
        return !bound->is_signed && loop->test != BINARY_LESS;
    return !(stride == 1 && test_is_strict(loop) && type_same(counter, bound));
}

bool loop_header_is_constant(const LoopForm *loop) {
    int64_t value;
    return !loop_may_not_end(loop) && expr_constant(loop->start, &value) &&
           expr_constant(loop->bound, &value);
}

uint64_t loop_constant_trips(const LoopForm *loop) {
    int64_t start, bound, stride = constant_stride(loop);
    if (stride == 0 || loop_may_not_end(loop) || !expr_constant(loop->start, &start) ||
        !expr_constant(loop->bound, &bound) || start < 0 || bound < 0)
        return 0;
    bool is_upwards = loop->test == BINARY_LESS || loop->test == BINARY_LESS_EQUAL;
    int64_t distance = (is_upwards ? bound - start : start - bound) - test_is_strict(loop);
    return distance < 0 ? 0 : (uint64_t)(distance / stride) + 1;
}

static void plan_fit(NestPlan *plan) {
    size_t depth = plan->nest->loops.count, last = (size_t)plan->spread.dimensions - 1;
    for (size_t nth = 0; nth < depth; nth++) {
        uint64_t *extent = &plan->constant_extent[nth < last ? nth : last];
        uint64_t trips = loop_constant_trips(&plan->nest->loops.items[depth - 1 - nth]);
        if (__builtin_mul_overflow(nth <= last ? 1 : *extent, trips, extent))
            *extent = 0;
    }
    for (size_t dimension = 0; dimension <= last; dimension++)
        plan->checks_fit |= plan->spread.fit != FIT_LOOP && !plan->constant_extent[dimension];
}

typedef struct {
    Arena *arena;
    SymbolVec written;
    Map *mentioned; /* may be NULL */
} Uses;

static bool note_declaration(Stmt *stmt, void *context) {
    Uses *uses = context;
    if (stmt->kind == STMT_DECLARE)
        VEC_PUSH(uses->arena, uses->written, stmt->declare.symbol);
    return true;
}

static bool note_use(Expr *expr, void *context) {
    Uses *uses = context;
    Expr *target = expr_written_lvalue(expr);
    if (target && expr_variable(target))
        VEC_PUSH(uses->arena, uses->written, expr_variable(target));
    if (uses->mentioned && expr->kind == EXPR_SYMBOL)
        map_put(uses->arena, uses->mentioned, expr->symbol, expr->symbol);
    return true;
}

static SymbolVec find_uses(Arena *arena, Stmt *stmt, Expr *expr, Map *mentioned) {
    Uses uses = {.arena = arena, .mentioned = mentioned};
    Walker walker = {note_declaration, note_use, &uses};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
    return uses.written;
}

/* Goes backwards through the preludes, keeping what a kept statement, bound or final needs. */
static void plan_replay(Arena *arena, NestPlan *plan, const Map *in_prelude) {
    Map needed = {0};
    VEC_EACH (final, plan->finals)
        map_put(arena, &needed, *final, *final);
    for (size_t level = plan->nest->loops.count; level-- > 0;) {
        const LoopForm *loop = &plan->nest->loops.items[level];
        Expr *header[] = {loop->start, loop->bound, loop->step};
        for (size_t part = 0; part < COUNT_OF(header); part++)
            find_uses(arena, NULL, header[part], &needed);
        for (size_t index = loop->prelude.count; index-- > 0;) {
            Stmt *stmt = loop->prelude.items[index];
            SymbolVec written = find_uses(arena, stmt, NULL, NULL);
            VEC_EACH (symbol, written)
                if (map_get(&needed, *symbol))
                    map_put(arena, &plan->replayed, stmt, stmt);
            if (map_get(&plan->replayed, stmt))
                find_uses(arena, stmt, NULL, &needed);
        }
    }
    VEC_EACH (variable, plan->nest->variables)
        if (map_get(in_prelude, variable->symbol) && map_get(&needed, variable->symbol))
            VEC_PUSH(arena, plan->replayed_temporaries, variable->symbol);
}

static void plan_last_iteration(Arena *arena, NestPlan *plan) {
    Map in_prelude = {0};
    VEC_EACH (loop, plan->nest->loops)
        VEC_EACH (stmt, loop->prelude) {
            SymbolVec written = find_uses(arena, *stmt, NULL, NULL);
            VEC_EACH (symbol, written)
                map_put(arena, &in_prelude, *symbol, *symbol);
        }
    VEC_EACH (variable, plan->nest->variables) {
        if (!variable->is_read_later)
            continue;
        if (variable->role == ROLE_COUNTER || map_get(&in_prelude, variable->symbol))
            VEC_PUSH(arena, plan->finals, variable->symbol);
        else if (variable->role == ROLE_TEMPORARY)
            VEC_PUSH(arena, plan->last_values, variable->symbol);
    }
    plan_replay(arena, plan, &in_prelude);
}

static bool find_candidate(Stmt *stmt, void *found) {
    *(bool *)found |= stmt->kind == STMT_CANDIDATE;
    return true;
}

NestPlan plan_nest(Arena *arena, Diags *diags, Nest *nest, const Footprint *footprint) {
    NestPlan plan = {.nest = nest, .spread = plan_spread(diags, nest, footprint)};
    VEC_EACH (loop, nest->loops) {
        plan.is_ragged |= loop->is_ragged;
        if (loop->counter->type->size > type_long.size || loop->bound->type->size > type_long.size)
            diag_error(diags, loop->stmt->place,
                       "a parallel loop cannot count in more than 64 bits; use long");
    }
    if (plan.is_ragged && plan.spread.fit == FIT_EXACT)
        diag_error(diags, nest->directive->mapping.place,
                   "an exact mapping needs inner loops whose bounds do not vary; use 'direct'");
    if (!footprint)
        plan_fit(&plan);
    plan_last_iteration(arena, &plan);
    plan.needs_rank = plan.last_values.count > 0;
    walk_stmt(&(Walker){.stmt = find_candidate, .context = &plan.needs_rank}, nest->body);
    return plan;
}
