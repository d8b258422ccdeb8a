/* Headers and preludes are evaluated apart from the body, and any number of times. So nothing that
 * runs after one of them may change what it reads. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "roles/review.h"

static const char *part_name(const Part *part) {
    switch (part->kind) {
    case PART_ARRAY_SIZES: return "the size of an array";
    case PART_CLAUSES: return "a clause's target";
    case PART_HEADER: return "a loop's header";
    case PART_PRELUDE: return "code between collapsed loops";
    case PART_BODY: break;
    }
    return "the body";
}

static void report_change(const Review *review, const char *name, const Event *write,
                          const Part *reader, Place read) {
    const Compiler *compiler = review->compiler;
    diag_error(compiler->diags, write->place, "'%s' changes in the loop, but %s depends on it",
               name, part_name(reader));
    note_calls(compiler, write);
    diag_note(compiler->diags, read, "%s",
              reader->kind == PART_PRELUDE
                  ? "this is repeated for every inner iteration; collapse fewer loops"
                  : "this is evaluated before the iterations run; use a copy that does not change");
}

/* Subscripts that are not constant are left to the analysis of ranges. */
static bool collide(const Location *a, const Location *b) {
    bool is_decidable = (a->is_exact && b->is_exact) ||
                        (!a->subject.is_pointee && !(a->is_in_array && b->is_in_array));
    return is_decidable && bits_overlap(a->bits, b->bits);
}

static const Event *colliding_write(const Usage *usage, const Location *location) {
    VEC_EACH (access, usage->accesses)
        if (event_writes(*access) && collide(&(*access)->location, location))
            return *access;
    return NULL;
}

static const char *subject_name(const Review *review, const Location *location) {
    return location_describe(review->compiler->arena, location->subject, location->bits);
}

static void check_later_writes(const Review *review, const Part *part, Subject subject) {
    const Usage *usage = usage_in(&review->parts, part, subject);
    for (const Part *later = part + 1; later <= body_part(&review->parts); later++) {
        VEC_EACH (piece, usage->pieces) {
            const Event *access = piece->write ? piece->write : piece->read;
            const Event *write = access ? colliding_write(usage_in(&review->parts, later, subject),
                                                          &access->location)
                                        : NULL;
            if (!write || !is_first_report(review, subject.symbol))
                continue;
            const char *name = subject_name(review, &write->location);
            if (!piece->write) {
                report_change(review, name, write, part, access->place);
                continue;
            }
            diag_error(review->compiler->diags, write->place,
                       "'%s' is set between collapsed loops, so the inner loop cannot change it",
                       name);
            note_calls(review->compiler, write);
            diag_note(review->compiler->diags, access->place,
                      "this is repeated for every inner iteration; collapse fewer loops");
        }
    }
}

/* Each iteration gets its own copy of what a prelude declares, so none may carry a value in it. */
static void check_declared(const Review *review, const Part *prelude, Symbol *symbol) {
    for (const Part *later = prelude + 1; later <= body_part(&review->parts); later++) {
        const Usage *usage = usage_in(&review->parts, later, variable_subject(symbol));
        const Event *write = usage_write(usage);
        if (!write || (later->kind == PART_PRELUDE && !usage_exposed(usage)) ||
            !is_first_report(review, symbol))
            continue;
        diag_error(review->compiler->diags, write->place,
                   "'%s' is declared between collapsed loops, so the inner iterations share it",
                   symbol->name);
        note_calls(review->compiler, write);
        diag_note(review->compiler->diags, symbol->place,
                  "declare it in the innermost loop, or collapse fewer loops");
    }
}

static void check_counter(const Review *review, const Part *header) {
    Diags *diags = review->compiler->diags;
    Symbol *counter = header->loop->counter;
    VEC_EACH (part, review->parts.items) {
        const Usage *usage = usage_in(&review->parts, part, variable_subject(counter));
        const Event *write = usage_write(usage);
        bool is_reused =
            part > header && part->kind == PART_HEADER && part->loop->counter == counter;
        bool is_stale = part <= header && usage->accesses.count > 0;
        if ((!write && !is_reused && !is_stale) || !is_first_report(review, counter))
            continue;
        if (write || is_reused) {
            diag_error(diags, write ? write->place : part->loop->stmt->place,
                       "the loop's counter '%s' may be changed only by its step", counter->name);
            if (write)
                note_calls(review->compiler, write);
        } else {
            diag_error(diags, usage->accesses.items[0]->place,
                       "%s cannot depend on the counter '%s' here", part_name(part), counter->name);
        }
    }
}

typedef struct {
    const Review *review;
    const Part *part;

    ExprVec loads;
} Reader;

static bool note_load(Expr *expr, void *context) {
    Reader *reader = context;
    if (expr_is_address(expr)) {
        walk_expr_children(&(Walker){.expr = note_load, .context = reader}, expr->unary.operand);
        return false;
    }
    if ((expr->kind == EXPR_MEMBER || expr_is_indirect(expr)) && type_is_scalar(expr->type))
        VEC_PUSH(reader->review->compiler->arena, reader->loads, expr);
    return true;
}

static void check_store(const Reader *reader, const Expr *target) {
    VEC_EACH (load, reader->loads) {
        const Symbol *root = location_of(target).subject.symbol;
        if (expr_equal(*load, target) && (!root || is_first_report(reader->review, root)))
            report_change(reader->review, expr_describe(reader->review->compiler->arena, target),
                          &(Event){.place = target->place}, reader->part, (*load)->place);
    }
}

static bool check_stmt_store(Stmt *stmt, void *context) {
    if (stmt->kind == STMT_ATOMIC)
        check_store(context, stmt->atomic.target);
    return true;
}

static bool check_expr_store(Expr *expr, void *context) {
    if (expr_written_lvalue(expr))
        check_store(context, expr_written_lvalue(expr));
    return true;
}

static bool is_set_before(const Review *review, const Part *header, Symbol *symbol) {
    for (const Part *part = review->parts.items.items; part < header; part++) {
        bool is_declared = part->kind == PART_PRELUDE && !symbol_is_static(symbol) &&
                           uses_has(&review->uses, symbol, DECLARED) &&
                           graph_events(part->graph, variable_subject(symbol)).count > 0;
        if (is_declared || (part->kind == PART_HEADER && part->loop->counter == symbol) ||
            usage_write(usage_in(&review->parts, part, variable_subject(symbol))))
            return true;
    }
    return false;
}

static void check_part(const Review *review, const Part *part) {
    Reader reader = {.review = review, .part = part};
    const Walker walker = {.expr = note_load, .context = &reader};
    Uses uses = uses_of(review->compiler->arena, review->compiler->calls, NULL, NULL);
    VEC_EACH (stmt, part->stmts) {
        walk_stmt(&walker, *stmt);
        uses_add(&uses, *stmt, NULL);
    }
    VEC_EACH (expr, part->exprs) {
        walk_expr(&walker, *expr);
        uses_add(&uses, NULL, *expr);
    }
    const SymbolVec symbols = uses_list(&uses, MENTIONED & ~NAMED_ASIDE);
    if (reader.loads.count > 0)
        walk_stmt(&(Walker){check_stmt_store, check_expr_store, &reader}, review->nest->body);
    VEC_EACH (symbol, symbols) {
        check_later_writes(review, part, variable_subject(*symbol));
        if ((*symbol)->type->kind == TYPE_POINTER)
            check_later_writes(review, part, pointee_subject(*symbol));
        if (part->kind == PART_HEADER)
            part->loop->is_ragged |= is_set_before(review, part, *symbol);
    }
    VEC_EACH (stmt, part->stmts)
        if ((*stmt)->kind == STMT_DECLARE)
            check_declared(review, part, (*stmt)->declare.symbol);
}

void check_invariance(Review *review) {
    VEC_EACH (part, review->parts.items)
        if (part->kind == PART_HEADER)
            check_counter(review, part);
    VEC_EACH (part, review->parts.items)
        if (part->kind != PART_BODY)
            check_part(review, part);
}
