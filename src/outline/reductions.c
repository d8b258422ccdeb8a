/* Checks that the body uses each reduction's target only to update it, and rewrites the updates
 * that threads cannot simply run on their own copies. */
#include "facts/flow/location.h"
#include "facts/update.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/values.h"
#include "ir/walk.h"
#include "outline/outline.h"
#include "outline/unfold.h"

enum { MOST_ERRORS_PER_TARGET = 2 };

typedef struct {
    const Stmt *first_ordered; /* the update that set the reduction's ties or uses_fmin */
    int errors;
} Progress;

typedef struct {
    Compiler *compiler;
    Nest *nest;
    Progress *progress; /* one per reduction */
    Walker walker;
    const Symbol *expected; /* its next mention is the one that is being updated */

} Lowering;

static Progress *progress_of(const Lowering *lowering, const Reduction *reduction) {
    return &lowering->progress[reduction - lowering->nest->reductions.items];
}

static const char *name_of(const Reduction *reduction, const Symbol *symbol) {
    const ReduceItem *clause = reduction->clause;
    return symbol == reduction->index ? clause->index.text : clause->target.base.text;
}

static const char *example_update(Arena *arena, const Reduction *reduction) {
    const ReduceItem *clause = reduction->clause;
    const char *op = reduce_op_name(clause->op);
    const char *x =
        arena_printf(arena, "%s%s", clause->target.base.text, reduction->is_section ? "[k]" : "");
    char order = clause->op == REDUCE_MIN || clause->op == REDUCE_MINLOC ? '<' : '>';
    switch (clause->op) {
    case REDUCE_MIN:
    case REDUCE_MAX: return arena_printf(arena, "if (e %c %s) %s = e;", order, x, x);
    case REDUCE_MINLOC:
    case REDUCE_MAXLOC:
        return arena_printf(arena, "if (e %c %s) { %s = e; %s = i; }", order, x, x,
                            clause->index.text);
    case REDUCE_AND:
    case REDUCE_OR: return arena_printf(arena, "%s = %s %s e;", x, x, op);
    default: return arena_printf(arena, "%s %s= e;", x, op);
    }
}

static bool complain(const Lowering *lowering, const Reduction *reduction, Place place,
                     const char *message) {
    if (progress_of(lowering, reduction)->errors++ >= MOST_ERRORS_PER_TARGET)
        return false;
    diag_error(lowering->compiler->diags, place, "%s", message);
    return true;
}

static void complain_of_form(const Lowering *lowering, const Reduction *reduction, Place place,
                             const char *message) {
    if (complain(lowering, reduction, place, message))
        diag_note(lowering->compiler->diags, reduction->clause->target.base.place,
                  "this reduction allows only updates such as '%s'",
                  example_update(lowering->compiler->arena, reduction));
}

static Symbol *reduced_symbol(const Lowering *lowering, const Expr *lvalue) {
    const Subject subject = location_of(lvalue).subject;
    const Reduction *reduction = nest_reduction(lowering->nest, subject.symbol);
    if (!reduction)
        return NULL;
    if (!reduction->is_section)
        return lvalue->kind == EXPR_SYMBOL ? subject.symbol : NULL;
    const Type *element = type_innermost(subject.symbol->type->target);
    return lvalue->kind != EXPR_SYMBOL && expr_is_indirect(lvalue) &&
                   type_same(lvalue->type, element)
               ? subject.symbol
               : NULL;
}

static bool is_target(const Expr *expr, const void *nest) {
    return expr->kind == EXPR_SYMBOL && nest_reduction(nest, expr->symbol);
}

/* The first whose target the expression mentions, or NULL. */
static const Reduction *reduction_in(const Lowering *lowering, const Expr *expr) {
    const Expr *target = expr_find(expr, is_target, lowering->nest);
    return target ? nest_reduction(lowering->nest, target->symbol) : NULL;
}

static bool check_statement_value(Lowering *lowering, const Expr *expr) {
    const StmtVec *stmts = &expr->statements->block;
    for (size_t i = 0; i < stmts->count; i++) {
        Stmt *stmt = stmts->items[i];
        if (i + 1 == stmts->count && stmt->kind == STMT_EXPRESSION && expr->type->kind != TYPE_VOID)
            walk_expr(&lowering->walker, stmt->expression);
        else
            walk_stmt(&lowering->walker, stmt);
    }
    return false;
}

/* Whatever reaches this is not part of an update. */
static bool check_use(Expr *expr, void *context) {
    Lowering *lowering = context;
    Arena *arena = lowering->compiler->arena;
    if (expr->kind == EXPR_STATEMENTS)
        return check_statement_value(lowering, expr);
    const Expr *written = expr_written_lvalue(expr);
    const Symbol *symbol = written                     ? reduced_symbol(lowering, written)
                           : expr->kind == EXPR_SYMBOL ? expr->symbol
                                                       : NULL;
    const Reduction *reduction = nest_reduction(lowering->nest, symbol);
    if (!reduction)
        return true;
    const char *name = name_of(reduction, symbol);
    Update update;
    if (!written && symbol == lowering->expected)
        lowering->expected = NULL;
    else if (written && !update_read_expr(arena, lowering->compiler->calls, expr, &update))
        complain_of_form(lowering, reduction, written->place,
                         arena_printf(arena, "this assignment to '%s' is not a '%s' reduction",
                                      name, reduce_op_name(reduction->clause->op)));
    else
        complain_of_form(lowering, reduction, written ? written->place : expr->place,
                         arena_printf(arena,
                                      "'%s' is used here, but a reduction has no value until its "
                                      "loop ends",
                                      name));
    return false;
}

static void check_operands(Lowering *lowering, const Update *update, const Symbol *symbol) {
    lowering->expected = symbol;
    walk_expr(&lowering->walker, update->target);
    lowering->expected = NULL;
    walk_expr(&lowering->walker, update->guard);
    walk_expr(&lowering->walker, update->value);
    walk_expr(&lowering->walker, update->index);
}

/* On a _Bool these operators coincide. */
static ReduceOp logical_twin(ReduceOp op) {
    switch (op) {
    case REDUCE_BIT_OR:
    case REDUCE_MAX:
    case REDUCE_ADD: return REDUCE_OR;
    case REDUCE_BIT_AND:
    case REDUCE_MIN:
    case REDUCE_MULTIPLY: return REDUCE_AND;
    default: return op;
    }
}

static bool suits(const Update *update, const Reduction *reduction) {
    ReduceOp written = update_reduce_op(update);
    ReduceOp declared = reduction->clause->op;
    if (update->target->type->kind == TYPE_BOOL)
        return logical_twin(written) == logical_twin(declared);
    return written == declared;
}

static bool check_operator(const Lowering *lowering, const Update *update,
                           const Reduction *reduction, Place place) {
    Arena *arena = lowering->compiler->arena;
    const ReduceItem *clause = reduction->clause;
    const char *name = clause->target.base.text;
    const char *why = update->fault ? update->fault : update->obstacle;
    const char *message = NULL;
    if (update->index && !reduction->index)
        message =
            arena_printf(arena, "'%s' depends on the running value of '%s'; use 'reduce(%s:%s,%s)'",
                         expr_describe(arena, update->index_target), name,
                         reduce_op_name(update_reduce_op(update)), name,
                         expr_describe(arena, update->index_target));
    else if (reduction->index && (!update->index || update->index_target->kind != EXPR_SYMBOL ||
                                  update->index_target->symbol != reduction->index))
        message = arena_printf(arena, "this update of '%s' must also set '%s', and nothing else",
                               name, clause->index.text);
    else if (!suits(update, reduction))
        message =
            arena_printf(arena, "'%s' is reduced with '%s', but updated with '%s' here", name,
                         reduce_op_name(clause->op), reduce_op_name(update_reduce_op(update)));
    if (message)
        complain_of_form(lowering, reduction, place, message);
    else if (why)
        complain(lowering, reduction, place,
                 arena_printf(arena, "this update of '%s' cannot be reordered: %s", name, why));
    return !message && !why;
}

/* Whether equal values can be told apart: by their index, or as +0 and -0. */
static bool shows_order(const Update *update) {
    return update->op >= ATOMIC_MIN &&
           (update->index || update->target->type->kind == TYPE_FLOATING);
}

static void settle_ties(const Lowering *lowering, const Stmt *stmt, const Update *update,
                        Reduction *reduction) {
    Progress *progress = progress_of(lowering, reduction);
    bool uses_fmin = update->op == ATOMIC_FMIN || update->op == ATOMIC_FMAX;
    if (!progress->first_ordered) {
        progress->first_ordered = stmt;
        reduction->uses_fmin = uses_fmin;
        reduction->ties = update->ties;
    }
    reduction->nan_restarts |= update->nan_restarts;
    if (reduction->uses_fmin == uses_fmin && reduction->ties == update->ties)
        return;
    const char *message = arena_printf(
        lowering->compiler->arena,
        "the updates of '%s' settle %s differently; write the same comparison in all of them",
        reduction->clause->target.base.text, reduction->uses_fmin == uses_fmin ? "ties" : "NaNs");
    if (complain(lowering, reduction, stmt->place, message))
        diag_note(lowering->compiler->diags, progress->first_ordered->place, "the other is here");
}

static Stmt *candidate_of(Arena *arena, const Update *update, const Reduction *reduction) {
    Stmt *candidate = stmt_new(arena, STMT_CANDIDATE, update->target->place);
    candidate->candidate.best = reduction->value;
    candidate->candidate.best_index = reduction->index;
    candidate->candidate.value = update->value;
    candidate->candidate.index = update->index;
    const BinaryOp less = update->ties == TIES_FIRST ? BINARY_LESS : BINARY_LESS_EQUAL;
    candidate->candidate.test = update->op == ATOMIC_MIN ? less : binary_op_mirrored(less);
    return update->guard ? stmt_if(arena, update->guard, candidate, NULL) : candidate;
}

/* `flag = 1` is `flag = flag || 1`, and `flag = 0` is `flag = flag && 0`. */
static bool read_flag(const Lowering *lowering, const Stmt *stmt, Update *update) {
    const Expr *store = stmt->kind == STMT_EXPRESSION ? stmt->expression : NULL;
    if (!store || !expr_is_plain_store(store))
        return false;
    const Reduction *reduction =
        nest_reduction(lowering->nest, reduced_symbol(lowering, store->assign.target));
    const Expr *constant = value_core(store->assign.value);
    int64_t value = -1;
    if (!reduction || !expr_constant(constant, &value) || (value != 0 && value != 1))
        return false;
    *update =
        (Update){.op = value ? ATOMIC_OR : ATOMIC_AND,
                 .target = store->assign.target,
                 .value = expr_integer(lowering->compiler->arena, &type_bool, value, stmt->place)};
    ReduceOp declared = reduction->clause->op;
    return suits(update, reduction) || declared == (value ? REDUCE_BIT_OR : REDUCE_BIT_AND);
}

static bool lower_update(Lowering *lowering, Stmt *stmt) {
    Compiler *compiler = lowering->compiler;
    Update update;
    if (!update_read(compiler->arena, compiler->calls, stmt, &update) &&
        !read_flag(lowering, stmt, &update))
        return false;
    const Symbol *symbol = reduced_symbol(lowering, update.target);
    Reduction *reduction = nest_reduction(lowering->nest, symbol);
    if (!reduction || symbol != reduction->value)
        return false;
    check_operands(lowering, &update, symbol);
    if (!check_operator(lowering, &update, reduction, stmt->place))
        return true;
    if (reduction->is_section) {
        reduction->uses_fmin |= update.op == ATOMIC_FMIN || update.op == ATOMIC_FMAX;
        stmt_replace(compiler->arena, stmt,
                     update_as_atomic(compiler->arena, &update, reduction->value));
    } else if (shows_order(&update)) {
        settle_ties(lowering, stmt, &update, reduction);
        if (update.ties != TIES_UNORDERED)
            stmt_replace(compiler->arena, stmt, candidate_of(compiler->arena, &update, reduction));
    }
    return true;
}

/* Lets the updates among the operands of a step's commas be statements. */
static void lower_step(Lowering *lowering, Expr *step) {
    Arena *arena = lowering->compiler->arena;
    if (!step)
        return;
    if (expr_is_comma(step)) {
        lower_step(lowering, step->binary.left);
        lower_step(lowering, step->binary.right);
        step->type = step->binary.right->type;
    } else if (reduction_in(lowering, step)) {
        Stmt *stmt = stmt_of_expr(arena, expr_clone(arena, step));
        walk_stmt(&lowering->walker, stmt);
        if (stmt->kind == STMT_EXPRESSION) {
            *step = *stmt->expression;
            return;
        }
        *step = *expr_new(arena, EXPR_STATEMENTS, &type_void, step->place);
        step->statements = stmt_block(arena, stmt, stmt_new(arena, STMT_EMPTY, stmt->place));
    }
}

static void join_index_updates(Lowering *lowering, const StmtVec *block) {
    Compiler *compiler = lowering->compiler;
    for (size_t i = 0; i + 1 < block->count; i++) {
        Update second;
        if (!update_read(compiler->arena, compiler->calls, block->items[i + 1], &second))
            continue;
        const Reduction *reduction =
            nest_reduction(lowering->nest, reduced_symbol(lowering, second.target));
        if (reduction && reduction->index && !second.index)
            join_index_update(compiler->arena, compiler->calls, block->items[i],
                              block->items[i + 1]);
    }
}

/* A reduction needs no gpu_atomic, but one does no harm. */
static void drop_needless_atomic(Lowering *lowering, Stmt *stmt) {
    Compiler *compiler = lowering->compiler;
    Stmt *body = stmt->directive.body;
    Update update;
    if (stmt->directive.directive->kind == DIRECTIVE_ATOMIC &&
        update_read(compiler->arena, compiler->calls, sole_statement(body), &update) &&
        reduced_symbol(lowering, update.target))
        stmt_replace(compiler->arena, stmt, body);
}

/* One error for an `if` that compares with a minimum or maximum, but does more than update it. */
static bool refuse_comparison(Lowering *lowering, const Stmt *stmt) {
    const Reduction *reduction = reduction_in(lowering, stmt->branch.condition);
    if (!reduction)
        return false;
    ReduceOp op = reduction->clause->op;
    if (op != REDUCE_MIN && op != REDUCE_MAX && !reduction->index)
        return false;
    complain_of_form(
        lowering, reduction, stmt->place,
        arena_printf(lowering->compiler->arena,
                     "only the update of '%s' may depend on a comparison with it, "
                     "since each thread sees just its own iterations%s",
                     reduction->clause->target.base.text,
                     stmt->branch.otherwise ? "; make the 'else' an 'if' of its own" : ""));
    return true;
}

static bool lower_stmt(Stmt *stmt, void *context) {
    Lowering *lowering = context;
    Compiler *compiler = lowering->compiler;
    if (stmt->kind == STMT_DIRECTIVE)
        drop_needless_atomic(lowering, stmt);
    while (stmt->kind == STMT_EXPRESSION && reduction_in(lowering, stmt->expression)) {
        if (lower_update(lowering, stmt))
            return false;
        if (!unfold_statement(compiler->arena, compiler->calls, stmt))
            return true;
    }
    if (stmt->kind == STMT_IF && reduction_in(lowering, stmt->branch.condition))
        unfold_condition(compiler->arena, compiler->calls, stmt);
    switch (stmt->kind) {
    case STMT_IF: return !lower_update(lowering, stmt) && !refuse_comparison(lowering, stmt);
    case STMT_BLOCK: join_index_updates(lowering, &stmt->block); return true;
    case STMT_FOR:
        VEC_EACH (init, stmt->loop.init)
            walk_stmt(&lowering->walker, *init);
        walk_expr(&lowering->walker, stmt->loop.condition);
        lower_step(lowering, stmt->loop.step);
        walk_stmt(&lowering->walker, stmt->loop.body);
        return false;
    default: return true;
    }
}

static void lower_nest(Compiler *compiler, Nest *nest) {
    size_t count = nest->reductions.count;
    if (count == 0)
        return;
    Lowering lowering = {.compiler = compiler,
                         .nest = nest,
                         .progress = arena_alloc(compiler->arena, count * sizeof(Progress))};
    lowering.walker = (Walker){lower_stmt, check_use, &lowering};
    walk_stmt(&lowering.walker, nest->body);
}

const Nest *lower_reductions(Compiler *compiler, const Nest *given) {
    size_t count = given->reductions.count;
    VEC_EACH (inner, given->inner)
        count += (*inner)->reductions.count;
    if (count == 0)
        return given;
    Nest *launch = nest_clone(compiler->arena, given);
    lower_nest(compiler, launch);
    VEC_EACH (inner, launch->inner)
        lower_nest(compiler, *inner);
    return launch;
}
