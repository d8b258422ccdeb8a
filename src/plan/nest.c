/* What must be known of a nest's last iteration, and what its stub must work out again. */
#include "ir/stmt.h"
#include "ir/walk.h"
#include "plan/steps.h"

static bool sets_any_of(Arena *arena, Stmt *stmt, const Uses *wanted) {
    const Uses uses = uses_of(arena, NULL, stmt, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (uses_has(&uses, *symbol, DECLARED | ASSIGNED) && uses_has(wanted, *symbol, NAMED))
            return true;
    return false;
}

/* Goes backwards through the preludes, keeping what a kept statement, bound or final needs. */
static void plan_replay(Arena *arena, NestPlan *plan, const Uses *preludes) {
    Uses needed = uses_of(arena, NULL, NULL, NULL);
    VEC_EACH (final, plan->finals)
        uses_add_symbol(&needed, *final, NAMED);
    for (size_t level = plan->nest->loops.count; level-- > 0;) {
        const LoopForm *loop = &plan->nest->loops.items[level];
        uses_add(&needed, NULL, loop->start);
        uses_add(&needed, NULL, loop->bound);
        uses_add(&needed, NULL, loop->step);
        for (size_t index = loop->prelude.count; index-- > 0;) {
            Stmt *stmt = loop->prelude.items[index];
            if (sets_any_of(arena, stmt, &needed)) {
                map_add(arena, &plan->replayed, stmt);
                uses_add(&needed, stmt, NULL);
            }
        }
    }
    VEC_EACH (variable, plan->nest->variables)
        if (uses_has(preludes, variable->symbol, ASSIGNED) &&
            uses_has(&needed, variable->symbol, NAMED))
            VEC_PUSH(arena, plan->replayed_temporaries, variable->symbol);
}

static void plan_last_iteration(Arena *arena, NestPlan *plan) {
    Uses preludes = uses_of(arena, NULL, NULL, NULL);
    VEC_EACH (loop, plan->nest->loops)
        VEC_EACH (stmt, loop->prelude)
            uses_add(&preludes, *stmt, NULL);
    VEC_EACH (variable, plan->nest->variables) {
        if (!variable->is_read_later)
            continue;
        if (variable->role == ROLE_COUNTER || uses_has(&preludes, variable->symbol, ASSIGNED))
            VEC_PUSH(arena, plan->finals, variable->symbol);
        else if (variable->role == ROLE_TEMPORARY)
            VEC_PUSH(arena, plan->last_values, variable->symbol);
    }
    plan_replay(arena, plan, &preludes);
}

NestPlan plan_nest(Arena *arena, const Nest *nest, const Strides *strides) {
    NestPlan plan = {.nest = nest, .spread = spread_of(nest, strides)};
    VEC_EACH (loop, nest->loops)
        plan.is_ragged |= loop->is_ragged;
    for (int dimension = 0; nest->launch && dimension < plan.spread.dimensions; dimension++)
        plan.checks_fit |= plan.spread.fit != FIT_LOOP && !plan.spread.constant_extent[dimension];
    plan_last_iteration(arena, &plan);
    plan.needs_rank = plan.last_values.count > 0 || stmt_holds_kind(nest->body, STMT_CANDIDATE);
    return plan;
}
