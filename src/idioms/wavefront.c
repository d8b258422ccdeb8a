/* In a wavefront each row has a thread, and all take their steps in time. So that there is one time
 * for everything that a row does, its loops and what stands between them become one loop. */
#include "facts/exits.h"
#include "facts/trace/launch.h"
#include "idioms/idioms.h"
#include "idioms/splitter.h"

typedef struct {
    Rewriter rewriter;
    const Trace *trace;
    StmtVec prelude; /* which threads without a row repeat, so it has no effects */
    int depth;       /* of its loops; a shallower nest is quick enough to be a single step */
    Symbol *step;
    Expr *steps; /* of the parts so far */
    Stmt *chain, **tail;
} Row;

static void flatten(Arena *arena, Stmt *stmt, StmtVec *parts) {
    if (stmt->kind == STMT_BLOCK)
        VEC_EACH (item, stmt->block)
            flatten(arena, *item, parts);
    else if (stmt->kind != STMT_EMPTY)
        VEC_PUSH(arena, *parts, stmt);
}

static int depth_of_loops(Stmt *code);

static bool measure_loop(Stmt *stmt, void *deepest) {
    const int depth = stmt->kind == STMT_FOR ? 1 + depth_of_loops(stmt->loop.body) : 0;
    *(int *)deepest = depth > *(int *)deepest ? depth : *(int *)deepest;
    return depth == 0;
}

static int depth_of_loops(Stmt *code) {
    int deepest = 0;
    walk_stmt(&(Walker){.stmt = measure_loop, .context = &deepest}, code);
    return deepest;
}

static bool is_deepest(const Row *row, Stmt *part) {
    return part->kind == STMT_FOR && depth_of_loops(part) == row->depth;
}

static bool meets_other_rows(const Expr *expr, const void *trace) {
    const Destinations *all = map_get(&((const Trace *)trace)->destinations, expr_identity(expr));
    for (size_t i = 0; all && i < all->read.count; i++)
        if (all->read.items[i]->is_written && all->read.items[i]->kind != OBJECT_VARIABLE)
            return true;
    for (size_t i = 0; all && i < all->written.count; i++)
        if (all->written.items[i]->kind != OBJECT_VARIABLE)
            return true;
    return expr->kind == EXPR_CALL && !expr->call.function->is_library;
}

static bool may_be_prelude(const Row *row, Stmt *stmt) {
    const Rewriter *rewriter = &row->rewriter;
    const Effects effects = stmt_effects(rewriter->calls, stmt);
    const Uses uses = uses_of(rewriter->arena, rewriter->calls, stmt, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (nest_reduction(rewriter->nest, *symbol))
            return false;
    return (stmt->kind == STMT_DECLARE || stmt->kind == STMT_EXPRESSION) && !effects.prints &&
           !effects.stops &&
           !expr_find(stmt->kind == STMT_DECLARE ? stmt->declare.initializer : stmt->expression,
                      meets_other_rows, row->trace);
}

/* Whether its trips can be counted before `code`, which holds it, runs. */
static bool can_step(const Rewriter *rewriter, Stmt *code, Stmt *loop, LoopForm *form) {
    if (!loop_counts(rewriter->arena, loop, form) || loop_may_not_end(form) ||
        loop->loop.init.count != 1 || !type_is_integer(form->counter->type) ||
        !type_is_integer(form->bound->type) || exits_of(rewriter->arena, loop).count > 0)
        return false;
    const Uses uses = uses_of(rewriter->arena, rewriter->calls, code, NULL);
    const Variable *counter = nest_variable(rewriter->nest, form->counter);
    return expr_is_stable(&uses, form->start) && expr_is_stable(&uses, form->bound) &&
           expr_is_stable(&uses, form->step) && !(counter && counter->is_read_later) &&
           !usage_write(usage_in_code(rewriter, loop->loop.body, form->counter));
}

/* It may be negative. NULL unless the counter moves by one. */
static Expr *trips_of(Arena *arena, const LoopForm *loop) {
    int64_t step;
    const bool is_inclusive = loop->test == BINARY_LESS_EQUAL || loop->test == BINARY_GREATER_EQUAL;
    const bool falls = loop->test == BINARY_GREATER || loop->test == BINARY_GREATER_EQUAL;
    if (!expr_constant(loop->step, &step) || step != 1 || loop->test == BINARY_NOT_EQUAL ||
        falls != loop->counts_down || !loop->bound->type->is_signed)
        return NULL;
    Expr *start = expr_clone(arena, loop->start), *bound = expr_clone(arena, loop->bound);
    return expr_long(
        arena, BINARY_ADD,
        expr_long(arena, BINARY_SUBTRACT, falls ? start : bound, falls ? bound : start),
        expr_integer(arena, &type_int, is_inclusive, start->place));
}

static void add_part(Row *row, Stmt *code, Expr *trips) {
    Arena *arena = row->rewriter.arena;
    row->steps = expr_long(arena, BINARY_ADD, row->steps, trips);
    *row->tail = stmt_if(arena,
                         expr_arithmetic(arena, BINARY_LESS, name_of(&row->rewriter, row->step),
                                         expr_clone(arena, row->steps)),
                         code, NULL);
    row->tail = &(*row->tail)->branch.otherwise;
}

static void add_loop(Row *row, const LoopForm *loop, Expr *trips, Stmt *fused) {
    const Rewriter *rewriter = &row->rewriter;
    Arena *arena = rewriter->arena;
    Expr *taken = expr_long(arena, BINARY_SUBTRACT, name_of(rewriter, row->step),
                            expr_clone(arena, row->steps));
    Expr *value = expr_convert(
        arena, loop->counter->type,
        expr_long(arena, loop->counts_down ? BINARY_SUBTRACT : BINARY_ADD, loop->start, taken));
    Stmt *counter = loop->stmt->loop.init.items[0]->kind == STMT_DECLARE
                        ? stmt_declaring(arena, loop->counter, value)
                        : assigning(rewriter, loop->counter, value);
    retarget_jumps(loop->stmt->loop.body, loop->stmt, fused);
    Expr *zero = expr_integer(arena, &type_long, 0, trips->place);
    add_part(row, stmt_block(arena, counter, loop->stmt->loop.body),
             expr_choice(arena, expr_arithmetic(arena, BINARY_GREATER, trips, zero),
                         expr_clone(arena, trips), expr_clone(arena, zero)));
}

/* Its variable must last from one step to another. Returns false if it cannot. */
static bool lift_declaration(Row *row, Stmt *stmt, Stmt *rest) {
    const Rewriter *rewriter = &row->rewriter;
    Symbol *symbol = stmt->declare.symbol;
    Expr *value = stmt->declare.initializer;
    if (symbol_is_static(symbol) || (value && value->kind == EXPR_INITIALIZER) ||
        symbol->type->kind == TYPE_ARRAY)
        return false;
    Symbol *lasting = new_variable(rewriter, symbol->name, "", symbol->type);
    lasting->is_address_taken = symbol->is_address_taken;
    VEC_PUSH(rewriter->arena, row->prelude, stmt_declaring(rewriter->arena, lasting, NULL));
    *stmt = value ? *assigning(rewriter, symbol, value)
                  : *stmt_new(rewriter->arena, STMT_EMPTY, stmt->place);
    replace_symbol(rewriter, rest, NULL, symbol, name_of(rewriter, lasting));
    return true;
}

static bool is_named_after(const Stmt *rest, size_t position, const Rewriter *rewriter,
                           Symbol *counter) {
    Stmt after = *rest;
    after.block = (StmtVec){rest->block.items + position + 1, rest->block.count - position - 1, 0};
    return usage_exposed(usage_in_code(rewriter, stmt_clone(rewriter->arena, &after), counter));
}

/* NULL if it holds no loop that can be stepped. */
static Stmt *fuse(Row *row, Stmt *rest) {
    const Rewriter *rewriter = &row->rewriter;
    Arena *arena = rewriter->arena;
    Stmt *fused = stmt_new(arena, STMT_FOR, rest->place), *between = NULL;
    row->step = new_variable(rewriter, "step", "", &type_long);
    row->steps = expr_integer(arena, &type_long, 0, rest->place);
    row->tail = &row->chain;
    bool has_loop = false;
    for (size_t i = 0; i < rest->block.count; i++) {
        Stmt *part = rest->block.items[i];
        LoopForm form;
        Expr *trips = is_deepest(row, part) && can_step(rewriter, rest, part, &form) &&
                              !is_named_after(rest, i, rewriter, form.counter)
                          ? trips_of(arena, &form)
                          : NULL;
        if (part->kind == STMT_DECLARE && !lift_declaration(row, part, rest))
            return NULL;
        if (trips)
            add_loop(row, &form, trips, fused);
        else if (between)
            VEC_PUSH(arena, between->block, part);
        else
            add_part(row, between = stmt_block(arena, part, NULL),
                     expr_integer(arena, &type_long, 1, part->place));
        between = trips ? NULL : between;
        has_loop |= trips != NULL;
    }
    VEC_PUSH(arena, fused->loop.init,
             stmt_declaring(arena, row->step, expr_integer(arena, &type_long, 0, rest->place)));
    fused->loop.condition =
        expr_arithmetic(arena, BINARY_LESS, name_of(rewriter, row->step), row->steps);
    fused->loop.step =
        expr_unary(arena, UNARY_POST_INCREMENT, &type_long, name_of(rewriter, row->step));
    fused->loop.body = stmt_block(arena, row->chain, NULL);
    return has_loop ? fused : NULL;
}

/* A thread that stopped would leave its block waiting. */
static bool fits_rows(const Nest *nest) {
    return may_take_order(nest) && !nest->directive->privates.count && !nest->effects.stops &&
           !nest->effects.captures_atomically && !nest->directive->iters_per_thread.text;
}

const Nest *line_up_steps(Compiler *compiler, const Nest *given) {
    if (!given->idioms || !given->idioms->skew)
        return given;
    Arena *arena = compiler->arena;
    Row row = {rewriter_of(compiler, nest_clone(arena, given)),
               .trace = launch_trace(compiler, given)};
    const Rewriter *rewriter = &row.rewriter;
    StmtVec parts = {0};
    flatten(arena, rewriter->body, &parts);
    Stmt *rest = stmt_new(arena, STMT_BLOCK, rewriter->body->place), *stepped = NULL;
    row.depth = depth_of_loops(rewriter->body);
    VEC_EACH (part, parts)
        keep_sums_in_variables(rewriter, row.trace,
                               is_deepest(&row, *part) ? (*part)->loop.body : *part);
    VEC_EACH (part, parts)
        if (rest->block.count == 0 && may_be_prelude(&row, *part))
            VEC_PUSH(arena, row.prelude, *part);
        else
            VEC_PUSH(arena, rest->block, *part);
    if (rest->block.count > 0 && fits_rows(given) && !holds_jump(rest, NULL) &&
        rewriter->idioms->set_by_header.count <= 1)
        stepped =
            rest->block.count == 1 && can_step(rewriter, rest, rest->block.items[0], &(LoopForm){0})
                ? rest->block.items[0]
                : fuse(&row, rest);
    if (!stepped) {
        diag_error(compiler->diags, rewriter->loop->place, "this nest cannot be a wavefront");
        return given;
    }
    tidy_blocks(arena, stepped);
    stepped->loop.is_stepped = true;
    VEC_PUSH(arena, row.prelude, stepped);
    rewriter->body->block = row.prelude;
    rewriter->idioms->needs_arrays_apart = true;
    const unsigned lag = rewriter->idioms->skew - 1;
    add_note(rewriter, "a wavefront: each %s has a thread, which runs %s the one before",
             symbol_describe(rewriter->nest->loops.items[0].counter),
             lag ? arena_printf(arena, "%u step%s behind", lag, lag > 1 ? "s" : "")
                 : "in step with");
    rewriter->nest->effects = stmt_effects(compiler->calls, rewriter->nest->stmt);
    return rewriter->nest;
}
