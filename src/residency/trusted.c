/* Lists the functions whose bodies a unit takes for granted, though they can be replaced. */
#include "ir/walk.h"
#include "residency/placer.h"

static void trust(Placer *placer, Home *home, Map *listed, Function *function) {
    if (function->body && !function->is_static && !function->is_inline &&
        map_add(placer->arena, listed, function))
        VEC_PUSH(placer->arena, home->residency.trusted, function);
}

static void add_calls(Placer *placer, ExprVec *calls, const Function *caller) {
    VEC_EACH (call, function_effects(placer->calls, caller)->calls)
        VEC_PUSH(placer->arena, *calls, *call);
}

static bool calls_through_pointer(Expr *expr, void *is_found) {
    *(bool *)is_found |= expr->kind == EXPR_CALL && !expr->call.function;
    return true;
}

void list_trusted(Placer *placer, Home *home) {
    ExprVec calls = {0};
    bool uses_pointers = false;
    const Walker walker = {.expr = calls_through_pointer, .context = &uses_pointers};
    VEC_EACH (function, home->unit->functions) {
        const FunctionFacts *facts = function_facts(&placer->functions, *function);
        if (facts && (facts->traits & LAUNCHES || map_get(&placer->is_queued, facts))) {
            add_calls(placer, &calls, *function);
            walk_stmt(&walker, (*function)->body);
        }
    }
    ReachedVec reached = functions_reached(placer->calls, &calls, NULL, NULL);
    VEC_EACH (callee, reached)
        walk_stmt(&walker, (*callee)->function->body);
    Map listed = {0};
    VEC_EACH (target, home->unit->surroundings->addressed)
        if (uses_pointers && (*target)->body) {
            trust(placer, home, &listed, *target);
            add_calls(placer, &calls, *target);
        }
    if (uses_pointers)
        reached = functions_reached(placer->calls, &calls, NULL, NULL);
    VEC_EACH (callee, reached)
        trust(placer, home, &listed, (*callee)->function);
}
