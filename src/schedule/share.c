/* Finds the loops that a team can share: from the outside in, each first one that is parallel. */
#include "algebra/extremes.h"
#include "facts/flow/usage.h"
#include "footprint/footprint.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "outline/calls.h"
#include "schedule/arranger.h"

enum {
    MOST_SHARED_LOOPS = 64,
    /* In IR nodes. A heavier body hides the latency of its loads without being repeated. */
    LIGHT_BODY = 80,
    MEDIUM_BODY = 300,
    TERM_BYTES_PER_LANE = 64, /* as in <gpupp/device/shared_loop.cuh> */
};

/* The body of the launch, or of a callee. */
typedef struct {
    Arranger *arranger;
    Stmt *code;
    bool is_callee;
} Sharer;

static void wrap_in_directive(Arena *arena, Stmt *stmt, Stmt *body, const SharedLoop *shared) {
    Directive *directive = ARENA_NEW(arena, Directive);
    *directive =
        (Directive){DIRECTIVE_LOOP, stmt->place, "gpu_loop", .depth = (int)shared->loops.count};
    stmt->kind = STMT_DIRECTIVE;
    stmt->directive.directive = directive;
    stmt->directive.body = body;
    stmt->directive.shared = shared;
}

/* Each thread's copy of a temporary ends with some iteration's value, so none may be of use. */
static bool leaves_no_value(const Sharer *sharer, Stmt *loop, const SharedLoop *shared,
                            const Map *sums) {
    const Arranger *arranger = sharer->arranger;
    Arena *arena = arranger->arena;
    const Uses uses = uses_of(arena, NULL, loop, NULL);
    const Verdict *verdict = map_get(&arranger->verdicts, expr_identity(loop->loop.condition));
    const Stmt as_it_was = *loop;
    Graph *graph = NULL;
    bool is_clean = true;
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        const Variable *variable = nest_variable(arranger->nest, symbol);
        if ((symbol != shared->loops.items[0].counter &&
             !map_get(&verdict->changed, symbol_identity(symbol))) ||
            uses_has(&uses, symbol, DECLARED))
            continue;
        is_clean &= !symbol->is_address_taken && (!variable || variable->role == ROLE_TEMPORARY);
        if (!is_clean || map_get(sums, symbol))
            continue;
        if (!graph) {
            wrap_in_directive(arena, loop, stmt_clone(arena, loop), shared);
            graph = graph_of_stmt(arena, sharer->code);
        }
        Flow *flow = arranger->compiler->flow;
        const Block *after = map_get(&graph->directive_exits, loop);
        is_clean = !map_get(live_blocks(flow, graph, symbol, false), after) &&
                   !(variable && variable->is_read_later &&
                     map_get(live_blocks(flow, graph, symbol, true), after));
    }
    *loop = as_it_was;
    return is_clean;
}

static bool varies_in(const Expr *expr, const void *uses) {
    return expr->kind == EXPR_SYMBOL && uses_has(uses, expr->symbol, ASSIGNED | DECLARED);
}

static bool is_load(const Expr *expr, const void *unused) {
    (void)unused;
    return expr_is_indirect(expr) || expr->kind == EXPR_CALL;
}

/* For the teams of one block. */
static bool is_same_for_all(const Arranger *arranger, const Expr *expr) {
    return arranger->in_part
               ? !expr_find(expr, varies_in, arranger->in_part) &&
                     !expr_find(expr, is_load, NULL) && !expr_find_kind(expr, EXPR_STATEMENTS)
               : is_launch_invariant(arranger, expr);
}

/* The team works out all headers once, before any iteration. */
static bool joins_nest(const Uses *nest, const LoopForm *form) {
    return !expr_find(form->start, varies_in, nest) && !expr_find(form->bound, varies_in, nest) &&
           !expr_find(form->start, is_load, NULL) && !expr_find(form->bound, is_load, NULL);
}

/* Reads at most `depth` loops of a copy of the nest. */
static SharedLoop *read_nest(const Arranger *arranger, const Stmt *loop, size_t depth) {
    Arena *arena = arranger->arena;
    SharedLoop *shared = ARENA_NEW(arena, SharedLoop);
    Stmt *next = stmt_clone(arena, loop);
    const Uses uses = uses_of(arena, NULL, next, NULL);
    LoopForm form;
    for (const Verdict *verdict;
         shared->loops.count < depth && (verdict = parallel_verdict(arranger, next, &form));
         next = sole_statement(next->loop.body)) {
        if (!suits_team_arrays(arranger, next, verdict) ||
            (shared->loops.count > 0 &&
             (!joins_nest(&uses, &form) || expr_find(form.bound, may_divide_by_zero, NULL) ||
              expr_find(form.start, may_divide_by_zero, NULL))))
            break;
        VEC_PUSH(arena, shared->loops, form);
    }
    return shared;
}

static const Poly *most_trips(const Trace *trace, const Stmt *loop) {
    enum { TYPE_SIZED = 1 << 30 };
    VEC_EACH (access, trace->accesses) {
        const TracedLoop *around = loop_around(*access, loop);
        if (!around)
            continue;
        const Poly *last =
            extreme_in(trace->algebra, (*access)->scope,
                       poly_of_atom(trace->algebra, around->counter), true, &(bool){true});
        return last && wide_abs(poly_constant_term(last)) < TYPE_SIZED && !poly_has(last, ATOM_LOAD)
                   ? poly_plus(trace->algebra, last, 1)
                   : NULL;
    }
    return NULL;
}

static unsigned unroll_of(const Arranger *arranger, const SharedLoop *shared) {
    const Effects body = stmt_effects(arranger->compiler->calls,
                                      shared->loops.items[shared->loops.count - 1].stmt->loop.body);
    int64_t term_bytes = 0;
    VEC_EACH (sum, shared->sums)
        term_bytes += sum->kind == SUM_IN_ORDER ? sum->update.value->type->size : 0;
    unsigned unroll = body.has_loop || body.prints || body.weight > MEDIUM_BODY ? 1
                      : body.weight > LIGHT_BODY                                ? 2
                                                                                : 4;
    if (shared->sums.count > 0 && unroll > 1 && shared->trips)
        unroll *= 2;
    /* Between two tiles of terms, the thread that adds them stands idle. */
    if (shared->keeps_order && shared->only_sums && body.weight <= LIGHT_BODY && unroll > 1)
        unroll *= 2;
    while (unroll * term_bytes > TERM_BYTES_PER_LANE)
        unroll /= 2;
    return unroll;
}

static void measure(const Arranger *arranger, SharedLoop *shared) {
    Algebra *algebra = arranger->trace->algebra;
    bool has_ranks = false;
    VEC_EACH (sum, shared->sums) {
        has_ranks |= sum->kind != SUM_IN_ANY_ORDER;
        shared->keeps_order |= sum->kind == SUM_IN_ORDER;
    }
    shared->fastest = has_ranks
                          ? shared->loops.count - 1
                          : fastest_loop(arranger->trace, shared->loops.items, shared->loops.count);
    shared->trips = poly_constant(algebra, 1);
    VEC_EACH (loop, shared->loops)
        shared->trips =
            poly_multiply(algebra, shared->trips, most_trips(arranger->trace, loop->stmt));
    Stmt *body = shared->loops.items[shared->loops.count - 1].stmt->loop.body;
    shared->is_heavy = stmt_effects(arranger->compiler->calls, body).has_loop;
    shared->only_sums = shared->sums.count > 0 && !has_lasting_effect(arranger, body);
    shared->is_in_part = arranger->in_part != NULL;
    shared->unroll = unroll_of(arranger, shared);
}

static Stmt *naming_call(Arena *arena, const Sum *sum) {
    Expr *call = team_call(arena, sum->name, "adds_to", &type_void, sum->update.target->place);
    VEC_PUSH(arena, call->call.arguments, sum->update.target);
    if (sum->update.index)
        VEC_PUSH(arena, call->call.arguments, sum->update.index_target);
    return stmt_of_expr(arena, call);
}

static void install(const Sharer *sharer, Stmt *loop, SharedLoop *shared) {
    Arranger *arranger = sharer->arranger;
    Arena *arena = arranger->arena;
    Stmt *block = stmt_new(arena, STMT_BLOCK, loop->place);
    VEC_EACH (sum, shared->sums)
        VEC_PUSH(arena, block->block, naming_call(arena, sum));
    VEC_PUSH(arena, block->block, shared->loops.items[0].stmt);
    VEC_EACH (form, shared->loops) {
        choose_loop(arranger, form);
        arranger->is_in_step &= !sharer->is_callee && is_same_for_all(arranger, form->start) &&
                                is_same_for_all(arranger, form->bound);
    }
    wrap_in_directive(arena, loop, block, shared);
    VEC_PUSH(arena, arranger->arrangement->shared, shared);
}

static bool share_in_body(const Sharer *sharer, Stmt **body);

static void try_to_split(const Sharer *sharer, SharedLoop *shared) {
    Arranger *arranger = sharer->arranger;
    if (!arranger->may_split || arranger->in_part || !shared->is_heavy || shared->sums.count > 0)
        return;
    const Arranger whole = *arranger;
    const Uses uses = uses_of(arranger->arena, NULL, shared->loops.items[0].stmt, NULL);
    const size_t first = arranger->arrangement->shared.count;
    Stmt *innermost = shared->loops.items[shared->loops.count - 1].stmt;
    arranger->in_part = &uses;
    arranger->is_in_step = true;
    arranger->has_lone_loop = false;
    shared->splits = share_in_body(sharer, &innermost->loop.body);
    shared->part_traits = layout_traits(arranger, innermost, first);
    arranger->in_part = NULL;
    arranger->is_in_step = whole.is_in_step;
    arranger->has_lone_loop = whole.has_lone_loop;
}

/* The launch's own minima tell only its iterations apart. A thread that stops would leave its team
 * waiting. */
static bool try_to_share(const Sharer *sharer, Stmt *loop) {
    const Arranger *arranger = sharer->arranger;
    if (stmt_holds_kind(loop, STMT_CANDIDATE) ||
        stmt_effects(arranger->compiler->calls, loop).stops ||
        arranger->arrangement->shared.count >= MOST_SHARED_LOOPS)
        return false;
    for (size_t depth = read_nest(arranger, loop, SIZE_MAX)->loops.count; depth > 0; depth--) {
        SharedLoop *shared = read_nest(arranger, loop, depth);
        Map sums = {0};
        if ((depth > 1 && is_short(&shared->loops.items[depth - 1], 1)) ||
            is_short(shared->loops.items, depth) || !take_sums(arranger, shared, &sums) ||
            !leaves_no_value(sharer, loop, shared, &sums))
            continue;
        measure(arranger, shared);
        if (shared->unroll == 0)
            continue;
        install(sharer, loop, shared);
        try_to_split(sharer, shared);
        return true;
    }
    return false;
}

static bool share_in(const Sharer *sharer, Stmt *stmt);

static bool share_in_code(Arranger *arranger, Stmt *code, bool is_callee) {
    return !stmt_holds_kind(code, STMT_LABEL) &&
           share_in(&(Sharer){arranger, code, is_callee}, code);
}

static bool has_shared_loop(const Function *function, void *context) {
    Arranger *arranger = context;
    if (!function_effects(arranger->compiler->calls, function)->has_loop)
        return false;
    if (!map_get(&arranger->callees, function)) {
        Function *copy = function_clone(arranger->arena, function);
        const bool has_one = share_in_code(arranger, copy->body, true);
        map_put(arranger->arena, &arranger->callees, function,
                has_one ? copy : (Function *)function);
    }
    return map_get(&arranger->callees, function) != function;
}

static bool share_in_block(const Sharer *sharer, Stmt *block) {
    Arranger *arranger = sharer->arranger;
    StmtVec stmts = {0};
    bool has_any = false;
    VEC_EACH (stmt, block->block) {
        for (Expr *call; (call = certain_call(*stmt, has_shared_loop, arranger));) {
            call->call.function = map_get(&arranger->callees, call->call.function);
            map_put(arranger->arena, &arranger->callees, call->call.function, call->call.function);
            Stmt *before = hoist_call(arranger->arena, *stmt, call);
            if (before)
                VEC_PUSH(arranger->arena, stmts, before);
            has_any = true;
        }
        VEC_PUSH(arranger->arena, stmts, *stmt);
    }
    block->block = stmts;
    VEC_EACH (stmt, stmts)
        has_any |= share_in(sharer, *stmt);
    return has_any;
}

static bool share_in_body(const Sharer *sharer, Stmt **body) {
    if (*body && (*body)->kind != STMT_BLOCK)
        *body = stmt_block(sharer->arranger->arena, *body, NULL);
    return *body && share_in(sharer, *body);
}

/* After a stray access, a loop that does not count ends in some threads only. */
static bool share_in_loop(const Sharer *sharer, Stmt *loop) {
    Arranger *arranger = sharer->arranger;
    LoopForm form;
    const bool counts = loop_counts(arranger->arena, loop, &form);
    if (counts && try_to_share(sharer, loop))
        return true;
    const bool has_any = (counts || !arranger->given->footprint->has_checks) &&
                         share_in_body(sharer, &loop->loop.body);
    const Uses body = uses_of(arranger->arena, NULL, loop->loop.body, NULL);
    arranger->has_lone_loop |= !has_any && !(counts && is_short(&form, 1));
    arranger->is_in_step &=
        !has_any ||
        (counts && is_same_for_all(arranger, form.start) && is_same_for_all(arranger, form.bound) &&
         is_same_for_all(arranger, form.step) && !uses_has(&body, form.counter, ASSIGNED) &&
         !form.counter->is_address_taken);
    return has_any;
}

static bool share_in(const Sharer *sharer, Stmt *stmt) {
    Arranger *arranger = sharer->arranger;
    switch (stmt->kind) {
    case STMT_BLOCK: return share_in_block(sharer, stmt);
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: return share_in_loop(sharer, stmt);
    case STMT_IF: {
        bool has_any = share_in_body(sharer, &stmt->branch.then);
        has_any |= share_in_body(sharer, &stmt->branch.otherwise);
        arranger->is_in_step &= !has_any || is_same_for_all(arranger, stmt->branch.condition);
        return has_any;
    }
    case STMT_BREAK:
    case STMT_CONTINUE: arranger->is_in_step = false; return false;
    default: return false;
    }
}

void share_loops(Arranger *arranger) {
    Nest *nest = arranger->nest;
    if (nest->body->kind != STMT_BLOCK)
        nest->loops.items[nest->loops.count - 1].stmt->loop.body = nest->body =
            stmt_block(arranger->arena, nest->body, NULL);
    arranger->is_in_step = !nest->effects.stops;
    share_in_code(arranger, nest->body, false);
}
