/* Headers and preludes are evaluated apart from the body, and any number of times. So nothing that
 * runs after one of them may change what it reads. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "roles/parts.h"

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

static void report_change(const Parts *parts, const char *name, const Event *write,
                          const Part *reader, Place read) {
    const Checker *checker = parts->checker;
    diag_error(checker->diags, write->place, "'%s' changes in the loop, but %s depends on it", name,
               part_name(reader));
    note_calls(checker, write);
    diag_note(checker->diags, read, "%s",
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

static const char *subject_name(const Parts *parts, const Location *location) {
    return location_describe(parts->checker->arena, location->subject, location->bits);
}

static void check_later_writes(const Parts *parts, const Part *part, Subject subject) {
    const Usage *usage = usage_in(parts, part, subject);
    for (const Part *later = part + 1; later <= body_part(parts); later++) {
        VEC_EACH (piece, usage->pieces) {
            const Event *access = piece->write ? piece->write : piece->read;
            const Event *write =
                access ? colliding_write(usage_in(parts, later, subject), &access->location) : NULL;
            if (!write || !is_first_report(parts, subject.symbol))
                continue;
            const char *name = subject_name(parts, &write->location);
            if (!piece->write) {
                report_change(parts, name, write, part, access->place);
                continue;
            }
            diag_error(parts->checker->diags, write->place,
                       "'%s' is set between collapsed loops, so the inner loop cannot change it",
                       name);
            note_calls(parts->checker, write);
            diag_note(parts->checker->diags, access->place,
                      "this is repeated for every inner iteration; collapse fewer loops");
        }
    }
}

/* Each iteration gets its own copy of what a prelude declares, so none may carry a value in it. */
static void check_declared(const Parts *parts, const Part *prelude, Symbol *symbol) {
    for (const Part *later = prelude + 1; later <= body_part(parts); later++) {
        const Usage *usage = usage_in(parts, later, variable_subject(symbol));
        const Event *write = usage_write(usage);
        if (!write || (later->kind == PART_PRELUDE && !usage_exposed(usage)) ||
            !is_first_report(parts, symbol))
            continue;
        diag_error(parts->checker->diags, write->place,
                   "'%s' is declared between collapsed loops, so the inner iterations share it",
                   symbol->name);
        note_calls(parts->checker, write);
        diag_note(parts->checker->diags, symbol->place,
                  "declare it in the innermost loop, or collapse fewer loops");
    }
}

static void check_counter(const Parts *parts, const Part *header) {
    Diags *diags = parts->checker->diags;
    Symbol *counter = header->loop->counter;
    VEC_EACH (part, parts->items) {
        const Usage *usage = usage_in(parts, part, variable_subject(counter));
        const Event *write = usage_write(usage);
        bool is_reused =
            part > header && part->kind == PART_HEADER && part->loop->counter == counter;
        bool is_stale = part <= header && usage->accesses.count > 0;
        if ((!write && !is_reused && !is_stale) || !is_first_report(parts, counter))
            continue;
        if (write || is_reused) {
            diag_error(diags, write ? write->place : part->loop->stmt->place,
                       "the loop's counter '%s' may be changed only by its step", counter->name);
            if (write)
                note_calls(parts->checker, write);
        } else {
            diag_error(diags, usage->accesses.items[0]->place,
                       "%s cannot depend on the counter '%s' here", part_name(part), counter->name);
        }
    }
}

typedef struct {
    const Parts *parts;
    const Part *part;
    Map seen;
    SymbolVec symbols;
    ExprVec loads;
} Reader;

static void add_symbol(Reader *reader, Symbol *symbol) {
    Arena *arena = reader->parts->checker->arena;
    if (map_add(arena, &reader->seen, symbol))
        VEC_PUSH(arena, reader->symbols, symbol);
}

static bool note_declaration(Stmt *stmt, void *context) {
    if (stmt->kind == STMT_DECLARE)
        add_symbol(context, stmt->declare.symbol);
    return true;
}

static bool note_use(Expr *expr, void *context) {
    Reader *reader = context;
    const Checker *checker = reader->parts->checker;
    if (expr_is_address(expr)) {
        Expr *operand = expr->unary.operand;
        if (operand->kind != EXPR_SYMBOL) {
            walk_expr_children(&(Walker){note_declaration, note_use, reader}, operand);
            return false;
        }
    }
    if (expr->kind == EXPR_SYMBOL)
        add_symbol(reader, expr->symbol);
    else if ((expr->kind == EXPR_MEMBER || expr_is_indirect(expr)) && type_is_scalar(expr->type))
        VEC_PUSH(checker->arena, reader->loads, expr);
    if (expr->kind == EXPR_CALL && expr->call.function && expr->call.function->body) {
        const Effects *effects = function_effects(checker->calls, expr->call.function);
        VEC_EACH (global, effects->globals)
            add_symbol(reader, *global);
    }
    return true;
}

static void check_store(const Reader *reader, const Expr *target) {
    VEC_EACH (load, reader->loads) {
        const Symbol *root = location_of(target).subject.symbol;
        if (expr_equal(*load, target) && (!root || is_first_report(reader->parts, root)))
            report_change(reader->parts, expr_describe(reader->parts->checker->arena, target),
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

static bool is_set_before(const Parts *parts, const Part *header, Symbol *symbol) {
    for (const Part *part = parts->items.items; part < header; part++) {
        bool is_declared = part->kind == PART_PRELUDE && !symbol_is_static(symbol) &&
                           map_get(&parts->draft->declared, symbol) &&
                           graph_events(part->graph, variable_subject(symbol)).count > 0;
        if (is_declared || (part->kind == PART_HEADER && part->loop->counter == symbol) ||
            usage_write(usage_in(parts, part, variable_subject(symbol))))
            return true;
    }
    return false;
}

static void check_part(const Parts *parts, const Part *part) {
    Reader reader = {.parts = parts, .part = part};
    const Walker walker = {note_declaration, note_use, &reader};
    VEC_EACH (stmt, part->stmts)
        walk_stmt(&walker, *stmt);
    VEC_EACH (expr, part->exprs)
        walk_expr(&walker, *expr);
    if (reader.loads.count > 0)
        walk_stmt(&(Walker){check_stmt_store, check_expr_store, &reader}, parts->draft->nest->body);
    VEC_EACH (symbol, reader.symbols) {
        check_later_writes(parts, part, variable_subject(*symbol));
        if ((*symbol)->type->kind == TYPE_POINTER)
            check_later_writes(parts, part, pointee_subject(*symbol));
        if (part->kind == PART_HEADER)
            part->loop->is_ragged |= is_set_before(parts, part, *symbol);
    }
    VEC_EACH (stmt, part->stmts)
        if ((*stmt)->kind == STMT_DECLARE)
            check_declared(parts, part, (*stmt)->declare.symbol);
}

void check_invariance(Parts *parts) {
    VEC_EACH (part, parts->items)
        if (part->kind == PART_HEADER)
            check_counter(parts, part);
    VEC_EACH (part, parts->items)
        if (part->kind != PART_BODY)
            check_part(parts, part);
}
