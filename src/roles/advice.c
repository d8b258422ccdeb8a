/* Explains a write that iterations would share, with advice that cannot change the result. */
#include "facts/update.h"
#include "ir/expr.h"
#include "ir/walk.h"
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

static const Event *innermost(const Event *access) {
    while (access->within)
        access = access->within;
    return access;
}

static bool are_on_one_line(Place a, Place b) { return a.file == b.file && a.line == b.line; }

typedef struct {
    const Compiler *compiler;
    const Symbol *variable;
    const Stmt *stmt; /* the first that updates it */
    Update update;
} Updater;

static bool find_update(Stmt *stmt, void *context) {
    Updater *found = context;
    if (!found->stmt &&
        update_read(found->compiler->arena, found->compiler->calls, stmt, &found->update) &&
        expr_variable(found->update.target) == found->variable)
        found->stmt = stmt;
    return !found->stmt;
}

static void advise_on_carried_value(const Review *review, const Symbol *symbol, const char *name) {
    Diags *diags = review->compiler->diags;
    Updater found = {review->compiler, .variable = symbol};
    walk_stmt(&(Walker){.stmt = find_update, .context = &found}, review->nest->body);
    const char *obstacle = found.update.fault ? found.update.fault : found.update.obstacle;
    if (found.stmt && obstacle)
        diag_note(diags, found.stmt->place, "this update cannot be reordered: %s", obstacle);
    else if (found.stmt)
        diag_note(
            diags, found.stmt->place,
            "this would be a reduction if the loop used '%s' only in such updates; if it needs the "
            "running value, compute that from the counter, or leave the loop on the host",
            name);
    else
        diag_note(diags, review->nest->directive->place,
                  "if each iteration does set '%s' before it uses it, declare it inside the loop; "
                  "else compute it from the counter, or leave the loop on the host",
                  name);
}

void report_carried_value(Review *review, Symbol *symbol, const Piece *piece) {
    const Compiler *compiler = review->compiler;
    if (!is_first_report(review, symbol))
        return;
    const char *name = location_describe(compiler->arena, variable_subject(symbol), piece->bits);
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
    advise_on_carried_value(review, symbol, name);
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
    diag_error(compiler->diags, piece->write->place,
               "'%s' may be read after the loop, but not every iteration assigns %s", symbol->name,
               piece->is_assigned ? "all of it" : "it");
    note_calls(compiler, piece->write);
    note_later_use(compiler, symbol, later);
    if (later.kind != LATER_READ)
        diag_note(compiler->diags, review->nest->directive->place,
                  "add 'private(%s)' if nothing needs its value afterwards", symbol->name);
    else if (!review->nest->launch)
        diag_note(compiler->diags, piece->write->place,
                  "work on a variable that is declared inside the loop, and only store the result "
                  "in '%s'",
                  name);
    else
        diag_note(
            compiler->diags, piece->write->place,
            "write it as a reduction, such as 'if (match && k > %s) %s = k;' for the last match",
            name, name);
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
              "use a pointer that is declared inside the loop, and keep an index if the last one "
              "is needed");
}
