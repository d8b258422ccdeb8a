/* Explains a write that iterations would share, and guesses the clause that was meant. */
#include "facts/update.h"
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/values.h"
#include "ir/walk.h"
#include "outline/unfold.h"
#include "roles/review.h"

bool is_first_report(const Review *review, const Symbol *symbol) {
    return map_add(review->compiler->arena, review->reported, symbol);
}

void note_calls(const Compiler *compiler, const Event *access) {
    enum { MOST_STEPS_SHOWN = 6 };
    int step = 0;
    for (const Event *event = access; event->within; event = event->within)
        if (!event->within->within)
            diag_note(compiler->diags, event->within->place, "the access is here");
        else if (step++ < MOST_STEPS_SHOWN)
            diag_note(compiler->diags, event->within->place, "by way of this");
}

/* How the body first changes a variable. */
typedef struct {
    const char *clause; /* NULL if it is no reduction */
    const Symbol *partner;
} Guess;

static void add_guess(Review *review, const Expr *target, const char *clause, const Expr *partner) {
    const Symbol *variable = expr_variable(target);
    if (!variable || map_get(&review->updates, variable))
        return;
    Guess *guess = ARENA_NEW(review->compiler->arena, Guess);
    *guess = (Guess){clause, partner ? expr_variable(partner) : NULL};
    map_put(review->compiler->arena, &review->updates, variable, guess);
}

static void guess_from_update(Review *review, const Update *update) {
    Arena *arena = review->compiler->arena;
    const Location target = location_of(update->target);
    if (!target.is_exact || target.is_in_array)
        return;
    const char *clause =
        arena_printf(arena, "reduce(%s:%s%s%s)", reduce_op_name(update_reduce_op(update)),
                     expr_describe(arena, update->target), update->index ? "," : "",
                     update->index ? expr_describe(arena, update->index_target) : "");
    add_guess(review, update->target, clause, update->index_target);
    if (update->index)
        add_guess(review, update->index_target, clause, update->target);
}

static void guess_from_inner_clauses(Review *review, const Directive *directive) {
    VEC_EACH (item, directive->reductions) {
        const Expr *target = expr_without_conversions(item->target.base.expr);
        const char *clause =
            arena_printf(review->compiler->arena, "reduce(%s:%s%s%s)", reduce_op_name(item->op),
                         item->target.base.text, item->index.expr ? "," : "",
                         item->index.expr ? item->index.text : "");
        add_guess(review, target, clause, item->index.expr);
        if (item->index.expr)
            add_guess(review, item->index.expr, clause, target);
    }
}

static void guess_from_flag(Review *review, const Expr *expr) {
    int64_t value = 0;
    if (expr_is_plain_store(expr) && type_is_integer(expr->type) &&
        expr_constant(expr->assign.value, &value) && (value == 0 || value == 1))
        add_guess(review, expr->assign.target,
                  arena_printf(review->compiler->arena, "reduce(%s:%s)", value ? "||" : "&&",
                               expr_describe(review->compiler->arena, expr->assign.target)),
                  NULL);
}

typedef struct {
    Review *review;
    bool takes_flags;
} Guesser;

static bool guess_from_stmt(Stmt *stmt, void *context) {
    const Guesser *guesser = context;
    Review *review = guesser->review;
    Arena *arena = review->compiler->arena;
    Update update;
    if (stmt->kind == STMT_DIRECTIVE)
        guess_from_inner_clauses(review, stmt->directive.directive);
    if (stmt->kind == STMT_FOR) { /* a header that sets a counter is no flag */
        walk_stmt(&(Walker){.stmt = guess_from_stmt, .context = context}, stmt->loop.body);
        return false;
    }
    if (update_read(arena, review->compiler->calls, stmt, &update)) {
        guess_from_update(review, &update);
    } else if (stmt->kind == STMT_EXPRESSION) {
        Stmt *copy = stmt_clone(arena, stmt);
        if (unfold_statement(arena, review->compiler->calls, copy))
            walk_stmt(&(Walker){.stmt = guess_from_stmt, .context = context}, copy);
        else if (guesser->takes_flags)
            guess_from_flag(review, stmt->expression);
    }
    return true;
}

static const char *guessed_clause(Review *review, const Symbol *symbol) {
    for (int pass = 0; pass < 2 && !review->has_updates; pass++)
        walk_stmt(&(Walker){.stmt = guess_from_stmt, .context = &(Guesser){review, pass == 1}},
                  review->nest->body);
    review->has_updates = true;
    const Guess *guess = map_get(&review->updates, symbol);
    if (guess && guess->partner)
        is_first_report(review, guess->partner);
    return guess ? guess->clause : NULL;
}

static const Event *innermost(const Event *access) {
    while (access->within)
        access = access->within;
    return access;
}

static bool are_on_one_line(Place a, Place b) { return a.file == b.file && a.line == b.line; }

void report_carried_value(Review *review, Symbol *symbol, const Piece *piece) {
    const Compiler *compiler = review->compiler;
    Place pragma = review->nest->directive->place;
    if (!is_first_report(review, symbol))
        return;
    const char *name = location_describe(compiler->arena, variable_subject(symbol), piece->bits);
    const char *clause = guessed_clause(review, symbol);
    if (innermost(piece->write)->kind == EVENT_ESCAPE)
        diag_error(compiler->diags, piece->write->place,
                   "'%s' may be changed through its address, and all iterations share it", name);
    else
        diag_error(compiler->diags, piece->write->place,
                   "'%s' is changed here, so one iteration would depend on another", name);
    note_calls(compiler, piece->write);
    if (piece->exposed && !are_on_one_line(piece->exposed->place, piece->write->place))
        diag_note(compiler->diags, piece->exposed->place,
                  "this may read what an earlier iteration left in it");
    if (clause)
        diag_note(compiler->diags, pragma, "add '%s' to this %s", clause, nest_name(review->nest));
    else
        diag_note(
            compiler->diags, pragma,
            "compute it from the counter, or share a count by putting '#pragma gpu_atomic' before "
            "its update; add 'private(%s)' only if each thread can work on its own copy",
            symbol->name);
}

static void note_later_use(const Compiler *compiler, const Symbol *symbol, LaterUse later) {
    if (later.kind == LATER_READ) {
        diag_note(compiler->diags, later.event->place, "it may be read here");
        note_calls(compiler, later.event);
    } else if (later.kind == LATER_POINTER) {
        diag_note(compiler->diags, later.event ? later.event->place : symbol->place,
                  "it may be read through its address");
    } else {
        diag_note(compiler->diags, symbol->place, "code that gpupp cannot see may read it");
    }
}

void report_missing_last_value(Review *review, Symbol *symbol, const Piece *piece, LaterUse later) {
    const Compiler *compiler = review->compiler;
    if (!is_first_report(review, symbol))
        return;
    const char *name = location_describe(compiler->arena, variable_subject(symbol), piece->bits);
    const char *clause = guessed_clause(review, symbol);
    diag_error(compiler->diags, piece->write->place,
               "'%s' may be read after the loop, but not every iteration assigns %s", symbol->name,
               piece->is_assigned ? "all of it" : "it");
    note_calls(compiler, piece->write);
    note_later_use(compiler, symbol, later);
    if (clause)
        diag_note(compiler->diags, review->nest->directive->place,
                  "add '%s' to this %s, or 'private(%s)' if its value is not needed afterwards",
                  clause, nest_name(review->nest), symbol->name);
    else
        diag_note(compiler->diags, review->nest->directive->place,
                  "add 'private(%s)' if its value is not needed afterwards; the last match of a "
                  "search is 'reduce(max:%s)' with 'if (match && i > %s) %s = i;'",
                  symbol->name, name, name, name);
}

void report_lasting_pointer(Review *review, Symbol *symbol, const Piece *piece, LaterUse later) {
    const Compiler *compiler = review->compiler;
    if (!is_first_report(review, symbol))
        return;
    diag_error(compiler->diags, piece->write->place,
               "'%s' may be read after the loop, but a pointer that a kernel stores means nothing "
               "on the host",
               symbol->name);
    note_calls(compiler, piece->write);
    note_later_use(compiler, symbol, later);
    diag_note(compiler->diags, review->nest->directive->place,
              "keep an index instead, or add 'private(%s)' if its value is not needed afterwards",
              symbol->name);
}
