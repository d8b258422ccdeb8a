/* Follows a launch's calls, and reports each fault with the chain of calls that leads to it. */
#include "check/checks.h"
#include "check/faults.h"

/* A chain longer than this is shown by its two ends. Further faults wait for the next run. */
enum { MOST_CALL_NOTES = 12, MOST_FAULTS = 20 };

typedef struct {
    Faults faults;
    bool is_clean; /* and so is everything that it calls */
} Inspection;

static Inspection *inspection_of(Compiler *compiler, const Function *function) {
    Inspection *inspection = map_get(&compiler->inspected, function);
    if (!inspection) {
        inspection = map_entry(compiler->arena, &compiler->inspected, function, sizeof *inspection);
        inspection->faults = inspect_callee(compiler, function);
    }
    return inspection;
}

/* The call to a variadic function is the fault. */
static bool may_have_fault(const Function *function, void *compiler) {
    return !function->is_variadic && !inspection_of(compiler, function)->is_clean;
}

static void report(const Compiler *compiler, const Fault *fault, const Reached *reached) {
    VEC(const Reached *) chain = {0};
    Place place = fault->place;
    for (const Reached *link = reached; link; link = link->caller) {
        VEC_PUSH(compiler->arena, chain, link);
        place = link->call->place;
    }
    diag_error(compiler->diags, place, "%s", fault->message);
    for (size_t step = 1; step < chain.count; step++) {
        const Reached *link = chain.items[chain.count - 1 - step];
        if (step <= MOST_CALL_NOTES / 2 || chain.count - step <= MOST_CALL_NOTES / 2)
            diag_note(compiler->diags, link->call->place, "'%s' calls '%s' here",
                      link->caller->function->name, link->function->name);
    }
    if (reached)
        diag_note(compiler->diags, fault->place, "the call leads here, in '%s'",
                  reached->function->name);
    if (fault->hint)
        diag_note(compiler->diags, fault->hint_place, "%s", fault->hint);
}

static void report_new(const Compiler *compiler, Faults faults, const Reached *reached,
                       Map *messages) {
    VEC_EACH (fault, faults) {
        if (map_get_string(messages, fault->message) || messages->count >= MOST_FAULTS)
            continue;
        map_put_string(compiler->arena, messages, fault->message, messages);
        report(compiler, fault, reached);
    }
}

/* It reads an early tree, in which the accessors of a header are still calls. */
void check_reachable_code(Compiler *compiler, Launch *launch) {
    const Stmt *origin = launch->nest->prepared;
    const Effects effects = stmt_effects(compiler->calls, origin->directive.body);
    const ReachedVec callees =
        functions_reached(compiler->calls, &effects.calls, may_have_fault, compiler);
    Map messages = {0};
    report_new(compiler, inspect_launch(compiler, origin), NULL, &messages);
    VEC_EACH (callee, callees)
        report_new(compiler, inspection_of(compiler, (*callee)->function)->faults, *callee,
                   &messages);
    VEC_EACH (callee, callees)
        inspection_of(compiler, (*callee)->function)->is_clean = messages.count == 0;
}
