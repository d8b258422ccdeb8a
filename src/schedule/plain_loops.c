#include "schedule/plain_loops.h"

#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "outline/inline.h"
#include "outline/outline.h"
#include "schedule/untuner.h"

enum { HEAVIEST_NEST = 4000 };

static Symbol *counter_of(const Stmt *stmt) {
    const Expr *changed =
        stmt->kind == STMT_FOR && stmt->loop.step ? expr_written_lvalue(stmt->loop.step) : NULL;
    return changed && changed->kind == EXPR_SYMBOL ? changed->symbol : NULL;
}

static bool sets(const Stmt *stmt, const Symbol *symbol) {
    Symbol *variable = NULL;
    Expr **value = stmt_given_value(stmt, &variable);
    return variable == symbol && !(value && expr_mentions(*value, symbol));
}

/* Moves `k = 0` into the header of `for (; k < n; k++)`, and gives a loop that goes on where
 * another has ended a start and a counter of its own. */
static bool complete_header(Untuner *untuner, Stmt *block, size_t at) {
    Arena *arena = untuner->arena;
    Stmt *loop = block->block.items[at], *before = NULL;
    Uses between = uses_of(arena, NULL, NULL, NULL);
    for (size_t i = at; !before && i-- > 0;) {
        Stmt *stmt = block->block.items[i];
        if (sets(stmt, counter_of(loop)) || stmt_mentions(stmt, counter_of(loop)))
            before = stmt;
        else
            uses_add(&between, stmt, NULL);
    }
    const Uses earlier = uses_of(arena, NULL, before, NULL);
    if (before && sets(before, counter_of(loop)) &&
        !stmt_touches_written(&untuner->arranger, before)) {
        VEC_EACH (symbol, earlier.symbols)
            if (uses_has(&between, *symbol, ASSIGNED | DECLARED))
                return false;
        loop->loop.init = stmt_block(arena, stmt_clone(arena, before), NULL)->block;
        before->kind = STMT_EMPTY;
        return true;
    }
    Range first, rest;
    if (!before || !read_range(untuner, before, &first) || !read_range(untuner, loop, &rest) ||
        !first.start || first.counter != rest.counter || first.ends.count > 1 ||
        !poly_is_constant(first.step) || poly_constant_term(first.step) < 1)
        return false;
    rest.start = poly_apply(untuner->algebra, ATOM_MAX, first.start, exact_end(untuner, &first));
    uses_add(&between, before, NULL);
    for (size_t i = at + 1; i < block->block.count; i++)
        if (counter_of(block->block.items[i]) == first.counter &&
            !block->block.items[i]->loop.init.count)
            return false;
    if (poly_is_set_in(untuner, rest.start, &between))
        return false;
    rest.counter = symbol_new(arena, first.counter->name, first.counter->type, loop->place);
    rest.counter->owner = first.counter->owner;
    replace_all(arena, loop->loop.body, NULL, expr_symbol(arena, first.counter, loop->place),
                expr_symbol(arena, rest.counter, loop->place));
    untuner->has_changed = true;
    return write_range(untuner, &first) && write_range(untuner, &rest);
}

/* What is inside has been done. */
static void untune_loop(Untuner *untuner, Stmt *loop, Stmt *next) {
    Range range;
    if (!read_range(untuner, loop, &range) || !range.start)
        return;
    const size_t hazards = untuner->made->hazards.count;
    bool is_done = reroll(untuner, &range, next);
    if (!is_done) {
        untuner->made->hazards.count = hazards;
        is_done = unblock(untuner, &range);
    }
    if (!is_done)
        untuner->made->hazards.count = hazards;
    untuner->has_changed |= is_done;
}

static bool untune_block(Untuner *untuner, Stmt *block) {
    Stmt **items = block->block.items;
    VEC_EACH (item, block->block) {
        if ((*item)->kind != STMT_FOR)
            continue;
        if (!untune_block(untuner, (*item)->loop.body))
            return false;
        flatten_body(untuner->arena, &(*item)->loop.body);
    }
    for (size_t i = 0; i < block->block.count; i++) {
        if (counter_of(items[i]) && !items[i]->loop.init.count &&
            !complete_header(untuner, block, i))
            return false;
        untune_loop(untuner, items[i], i + 1 < block->block.count ? items[i + 1] : NULL);
    }
    return true;
}

typedef struct {
    Arena *arena;
    StmtVec loops;
} Lister;

static bool list_loop(Stmt *stmt, void *context) {
    Lister *lister = context;
    if (stmt->kind == STMT_FOR)
        VEC_PUSH(lister->arena, lister->loops, stmt);
    return true;
}

StmtVec loops_in(Arena *arena, Stmt *code) {
    Lister lister = {.arena = arena};
    walk_stmt(&(Walker){.stmt = list_loop, .context = &lister}, code);
    return lister.loops;
}

typedef struct {
    const Symbol *counter;
    bool is_found;
} Search;

static bool is_outside_its_loops(Stmt *stmt, void *context) {
    Search *search = context;
    const Symbol *counter = search->counter;
    if (counter_of(stmt) == counter && stmt->loop.init.count > 0)
        search->is_found |= stmt->loop.init.count > 1 || !sets(stmt->loop.init.items[0], counter);
    return counter_of(stmt) != counter && !sets(stmt, counter);
}

static bool find_counter(Expr *expr, void *context) {
    Search *search = context;
    search->is_found |= expr->kind == EXPR_SYMBOL && expr->symbol == search->counter;
    return true;
}

/* What a counter ends as may change. */
static bool counters_stay_in_loops(Arena *arena, Stmt *root) {
    const StmtVec loops = loops_in(arena, root);
    VEC_EACH (loop, loops) {
        Search search = {counter_of(*loop), false};
        if (search.counter)
            walk_stmt(&(Walker){is_outside_its_loops, find_counter, &search}, root);
        if (search.is_found)
            return false;
    }
    return true;
}

/* The order of the iterations shows in nothing but what they store. */
static bool only_stores(const Launch *launch) {
    const Nest *nest = launch->dependence->launch;
    const Symbol *counter = counter_of(nest->origin->directive.body);
    VEC_EACH (variable, nest->variables)
        if (variable->is_read_later && variable->symbol != counter)
            return false;
    return !nest->reductions.count && !nest->effects.prints && !nest->effects.stops &&
           !nest->effects.uses_atomics && !idioms_keep_order(nest->idioms);
}

static void declare_again(Arena *arena, const Uses *before, Stmt *root) {
    const Uses after = uses_of(arena, NULL, root, NULL);
    VEC_EACH (symbol, after.symbols)
        if (uses_has(before, *symbol, DECLARED) && !uses_has(&after, *symbol, DECLARED))
            root->loop.body =
                stmt_block(arena, stmt_declaring(arena, *symbol, NULL), root->loop.body);
}

/* Each expression becomes its own again, for the analyses to tell them apart. */
static void make_nest(Untuner *untuner, const Nest *parsed, Stmt *launch) {
    Arena *arena = untuner->arena;
    PlainLoops *made = untuner->made;
    Stmt *tree = separate_copy(arena, launch, parsed->function);
    const StmtVec before = loops_in(arena, launch), after = loops_in(arena, tree);
    VEC_EACH (merged, made->merged) {
        const Stmt *loop = NULL;
        for (size_t i = 0; i < before.count; i++)
            loop = is_same_loop(before.items[i], merged->loop) ? after.items[i] : loop;
        merged->loop = loop;
    }
    made->nest = nest_with_tree(arena, parsed, tree);
    VEC_EACH (hazard, made->hazards)
        *hazard = expr_symbol(
            arena, nest_add_snapshot(arena, made->nest, "is_uneven", *hazard, true), launch->place);
}

PlainLoops as_plain_loops(Compiler *compiler, const Nest *parsed, const Launch *written) {
    Arena *arena = compiler->arena;
    PlainLoops made = {0};
    if (!nest_is_bare(parsed) || written->trace->all_loops.count < 2 || !only_stores(written) ||
        written->nest->effects.weight > HEAVIEST_NEST || calls_dialect(compiler->calls).wraps)
        return made;
    Stmt *launch = stmt_clone(arena, fold_constants(compiler, parsed)->stmt),
         *root = launch->directive.body;
    Untuner untuner = {
        {compiler, arena, written, written->trace, .nest = (Nest *)written->dependence->launch},
        arena,
        ARENA_NEW(arena, Algebra),
        root,
        .made = &made};
    untuner.algebra->arena = arena;
    inline_calls(compiler, parsed->function, &root->loop.body, uses_memory);
    note_writes(&untuner.arranger, root);
    const Uses uses = uses_of(arena, NULL, root, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (uses_has(&uses, *symbol, DECLARED) && (*symbol)->type->kind == TYPE_ARRAY)
            return made;
    if (!is_plain_body(&untuner.arranger, root->loop.body) ||
        !counters_stay_in_loops(arena, root) ||
        !drop_abbreviations(&untuner.arranger, &root->loop.body) ||
        !untune_block(&untuner, stmt_block(arena, root, NULL)) || !untuner.has_changed)
        return made;
    const StmtVec loops = loops_in(arena, root);
    VEC_EACH (loop, loops)
        if (!(*loop)->loop.init.count)
            return made;
    declare_again(arena, &uses, root);
    make_nest(&untuner, parsed, launch);
    return made;
}

static bool is_among(const LoopForm *loops, size_t count, const Stmt *loop) {
    for (size_t i = 0; i < count; i++)
        if (is_same_loop(loops[i].stmt, loop))
            return true;
    return false;
}

/* Whether iterations that differ in it never meet, whatever those of the other loops. */
static bool is_spread(const Nest *nest, const Stmt *loop) {
    const Tiling *tiling = nest->arrangement->tiling;
    const Contraction *sole = tiling && tiling->parts.count == 1 ? tiling->parts.items[0] : NULL;
    return is_among(nest->loops.items, nest->loops.count, loop) ||
           (sole && (is_among(sole->batch.items, sole->batch.count, loop) ||
                     is_among(sole->rows.loops.items, sole->rows.loops.count, loop) ||
                     (!sole->before_row &&
                      is_among(sole->columns.loops.items, sole->columns.loops.count, loop))));
}

/* Whether the loops inside it are all spread. */
static bool holds_only_spread_loops(Arena *arena, const Nest *nest, const Stmt *loop) {
    const StmtVec inner = loops_in(arena, loop->loop.body);
    VEC_EACH (other, inner)
        if (!is_spread(nest, *other))
            return false;
    return true;
}

static bool reorders_sums(const Launch *launch) {
    VEC_EACH (access, launch->trace->accesses) {
        const Site *site =
            (*access)->expr ? dependence_site(launch->dependence, (*access)->expr) : NULL;
        if (site && site->sharing == SHARING_ATOMIC && !type_is_integer((*access)->expr->type))
            return true;
    }
    return false;
}

bool plain_loops_will_do(Arena *arena, const PlainLoops *plain, const Launch *made,
                         const Launch *written) {
    const Nest *nest = made->nest;
    if (!nest->arrangement || made->dependence->has_last_stores || !only_stores(made) ||
        nest->idioms->notes.count > 0 || nest->idioms->has_places ||
        (reorders_sums(made) && !reorders_sums(written)))
        return false;
    VEC_EACH (merged, plain->merged)
        if (merged->loop && !is_spread(nest, merged->loop) &&
            !(merged->may_be_serial && holds_only_spread_loops(arena, nest, merged->loop)))
            return false;
    return nest->arrangement->tiling ||
           (plain->merged.count > 0 && nest->loops.count > written->nest->loops.count);
}
