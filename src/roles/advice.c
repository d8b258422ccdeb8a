/* Explains a write that iterations would share, and guesses the clause that was meant. */
#include "facts/update.h"
#include "ir/expr.h"
#include "ir/values.h"
#include "ir/walk.h"
#include "outline/unfold.h"
#include "roles/parts.h"

bool is_first_report(const Parts *parts, const Symbol *symbol) {
    Draft *launch = parts->draft->launch ? parts->draft->launch : parts->draft;
    return map_add(parts->checker->arena, &launch->reported, symbol);
}

void note_calls(const Checker *checker, const Event *access) {
    for (const Event *event = access; event->within; event = event->within)
        diag_note(checker->diags, event->within->place, "%s",
                  event->within->within ? "by way of this" : "the access is here");
}

/* How the body first changes a variable. */
typedef struct {
    const char *clause; /* NULL if it is no reduction */
    const Symbol *partner;
} Guess;

static void add_guess(Parts *parts, const Expr *target, const char *clause, const Expr *partner) {
    const Symbol *variable = expr_variable(target);
    if (!variable || map_get(&parts->updates, variable))
        return;
    Guess *guess = ARENA_NEW(parts->checker->arena, Guess);
    *guess = (Guess){clause, partner ? expr_variable(partner) : NULL};
    map_put(parts->checker->arena, &parts->updates, variable, guess);
}

static void guess_from_update(Parts *parts, const Update *update) {
    Arena *arena = parts->checker->arena;
    const Location target = location_of(update->target);
    if (!target.is_exact || target.is_in_array)
        return;
    const char *clause =
        arena_printf(arena, "reduce(%s:%s%s%s)", reduce_op_name(update_reduce_op(update)),
                     expr_describe(arena, update->target), update->index ? "," : "",
                     update->index ? expr_describe(arena, update->index_target) : "");
    add_guess(parts, update->target, clause, update->index_target);
    if (update->index)
        add_guess(parts, update->index_target, clause, update->target);
}

static void guess_from_inner_clauses(Parts *parts, const Directive *directive) {
    VEC_EACH (item, directive->reductions) {
        const Expr *target = expr_without_conversions(item->target.base.expr);
        const char *clause =
            arena_printf(parts->checker->arena, "reduce(%s:%s%s%s)", reduce_op_name(item->op),
                         item->target.base.text, item->index.expr ? "," : "",
                         item->index.expr ? item->index.text : "");
        add_guess(parts, target, clause, item->index.expr);
        if (item->index.expr)
            add_guess(parts, item->index.expr, clause, target);
    }
}

static void guess_from_flag(Parts *parts, const Expr *expr) {
    int64_t value = 0;
    if (expr_is_plain_store(expr) && type_is_integer(expr->type) &&
        expr_constant(expr->assign.value, &value) && (value == 0 || value == 1))
        add_guess(parts, expr->assign.target,
                  arena_printf(parts->checker->arena, "reduce(%s:%s)", value ? "||" : "&&",
                               expr_describe(parts->checker->arena, expr->assign.target)),
                  NULL);
}

typedef struct {
    Parts *parts;
    bool takes_flags;
} Guesser;

static bool guess_from_stmt(Stmt *stmt, void *context) {
    const Guesser *guesser = context;
    Parts *parts = guesser->parts;
    Arena *arena = parts->checker->arena;
    Update update;
    if (stmt->kind == STMT_DIRECTIVE)
        guess_from_inner_clauses(parts, stmt->directive.directive);
    if (stmt->kind == STMT_FOR) { /* a header that sets a counter is no flag */
        walk_stmt(&(Walker){.stmt = guess_from_stmt, .context = context}, stmt->loop.body);
        return false;
    }
    if (update_read(arena, parts->checker->calls, stmt, &update)) {
        guess_from_update(parts, &update);
    } else if (stmt->kind == STMT_EXPRESSION) {
        Stmt copy = *stmt;
        if (unfold_statement(arena, parts->checker->calls, &copy))
            walk_stmt(&(Walker){.stmt = guess_from_stmt, .context = context}, &copy);
        else if (guesser->takes_flags)
            guess_from_flag(parts, stmt->expression);
    }
    return true;
}

static const char *guessed_clause(Parts *parts, const Symbol *symbol) {
    for (int pass = 0; pass < 2 && !parts->has_updates; pass++)
        walk_stmt(&(Walker){.stmt = guess_from_stmt, .context = &(Guesser){parts, pass == 1}},
                  parts->draft->nest->body);
    parts->has_updates = true;
    const Guess *guess = map_get(&parts->updates, symbol);
    if (guess && guess->partner)
        is_first_report(parts, guess->partner);
    return guess ? guess->clause : NULL;
}

static const Event *innermost(const Event *access) {
    while (access->within)
        access = access->within;
    return access;
}

static bool are_on_one_line(Place a, Place b) { return a.file == b.file && a.line == b.line; }

void report_carried_value(Parts *parts, Symbol *symbol, const Piece *piece) {
    const Checker *checker = parts->checker;
    Place pragma = parts->draft->directive->place;
    if (!is_first_report(parts, symbol))
        return;
    const char *name = location_describe(checker->arena, variable_subject(symbol), piece->bits);
    const char *clause = guessed_clause(parts, symbol);
    if (innermost(piece->write)->kind == EVENT_ESCAPE)
        diag_error(checker->diags, piece->write->place,
                   "'%s' may be changed through its address, and all iterations share it", name);
    else
        diag_error(checker->diags, piece->write->place,
                   "'%s' is changed here, so one iteration would depend on another", name);
    note_calls(checker, piece->write);
    if (piece->exposed && !are_on_one_line(piece->exposed->place, piece->write->place))
        diag_note(checker->diags, piece->exposed->place,
                  "this may read what an earlier iteration left in it");
    if (clause)
        diag_note(checker->diags, pragma, "add '%s' to this %s", clause, draft_name(parts->draft));
    else
        diag_note(
            checker->diags, pragma,
            "compute it from the counter, or share a count by putting '#pragma gpu_atomic' before "
            "its update; add 'private(%s)' only if each thread can work on its own copy",
            symbol->name);
}

static void note_later_use(const Checker *checker, const Symbol *symbol, LaterUse later) {
    if (later.kind == LATER_READ) {
        diag_note(checker->diags, later.event->place, "it may be read here");
        note_calls(checker, later.event);
    } else if (later.kind == LATER_POINTER) {
        diag_note(checker->diags, later.event ? later.event->place : symbol->place,
                  "it may be read through its address");
    } else {
        diag_note(checker->diags, symbol->place, "code that gpupp cannot see may read it");
    }
}

void report_missing_last_value(Parts *parts, Symbol *symbol, const Piece *piece, LaterUse later) {
    const Checker *checker = parts->checker;
    if (!is_first_report(parts, symbol))
        return;
    const char *name = location_describe(checker->arena, variable_subject(symbol), piece->bits);
    const char *clause = guessed_clause(parts, symbol);
    diag_error(checker->diags, piece->write->place,
               "'%s' may be read after the loop, but not every iteration assigns %s", symbol->name,
               piece->is_assigned ? "all of it" : "it");
    note_calls(checker, piece->write);
    note_later_use(checker, symbol, later);
    if (clause)
        diag_note(checker->diags, parts->draft->directive->place,
                  "add '%s' to this %s, or 'private(%s)' if its value is not needed afterwards",
                  clause, draft_name(parts->draft), symbol->name);
    else
        diag_note(checker->diags, parts->draft->directive->place,
                  "add 'private(%s)' if its value is not needed afterwards; the last match of a "
                  "search is 'reduce(max:%s)' with 'if (match && i > %s) %s = i;'",
                  symbol->name, name, name, name);
}

void report_lasting_pointer(Parts *parts, Symbol *symbol, const Piece *piece, LaterUse later) {
    const Checker *checker = parts->checker;
    if (!is_first_report(parts, symbol))
        return;
    diag_error(checker->diags, piece->write->place,
               "'%s' may be read after the loop, but a pointer that a kernel stores means nothing "
               "on the host",
               symbol->name);
    note_calls(checker, piece->write);
    note_later_use(checker, symbol, later);
    diag_note(checker->diags, parts->draft->directive->place,
              "keep an index instead, or add 'private(%s)' if its value is not needed afterwards",
              symbol->name);
}
