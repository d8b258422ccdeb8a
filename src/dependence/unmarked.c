/* Judges the loops that no directive marks, so that a schedule may spread them. It takes different
 * objects to be apart, which each launch then has to test. */
#include "dependence/pairs.h"
#include "dependence/sites.h"
#include "dependence/verdicts.h"
#include "facts/flow/usage.h"
#include "facts/trace/region.h"
#include "ir/expr.h"

typedef struct {
    Arena *arena;
    Calls *calls;
    Flow *flow;
    const Dependence *dependence;
    int budget;
    Verdict *verdict;
} Judge;

static void note_sum(const Judge *judge, const Access *access, const Update *update) {
    verdict_add_name(judge->arena, &judge->verdict->sums, access->object->name);
    map_add(judge->arena, &judge->verdict->summed, expr_identity(update->target));
}

static bool judge_pair(const Access *a, const Access *b, const Separation *separation,
                       void *context) {
    Judge *judge = context;
    const Update *first = dependence_site(judge->dependence, a->expr)->update;
    const Update *second = dependence_site(judge->dependence, b->expr)->update;
    if (separation->is_proved)
        verdict_add_separation(judge->dependence->trace->algebra, judge->verdict, separation);
    else if (first && first == second)
        note_sum(judge, a, first);
    else
        verdict_worsen(judge->verdict, VERDICT_SERIAL, a, b);
    return judge->verdict->kind != VERDICT_SERIAL;
}

typedef struct {
    const Judge *judge;
    const Symbol *variable;
    int group; /* of its updates so far, or -1 */
    bool has_other_use;
} Updates;

static bool note_other_use(Expr *expr, void *context) {
    Updates *updates = context;
    updates->has_other_use |= expr->kind == EXPR_SYMBOL && expr->symbol == updates->variable;
    return true;
}

static bool note_update(Stmt *stmt, void *context) {
    Updates *updates = context;
    Update update;
    if (!update_read(updates->judge->arena, updates->judge->calls, stmt, &update) || update.fault ||
        update.obstacle || update.target->kind != EXPR_SYMBOL ||
        update.target->symbol != updates->variable)
        return true;
    updates->has_other_use |= updates->group >= 0 && updates->group != (int)update_group(&update);
    updates->group = (int)update_group(&update);
    return false;
}

static bool is_only_updated(const Judge *judge, Stmt *body, const Symbol *variable) {
    Updates updates = {judge, variable, -1, false};
    walk_stmt(&(Walker){note_update, note_other_use, &updates}, body);
    return updates.group >= 0 && !updates.has_other_use;
}

/* Why its form or its variables keep it serial, or NULL. */
static const char *find_obstacle(Judge *judge, const TracedLoop *loop) {
    Arena *arena = judge->arena;
    Stmt *stmt = (Stmt *)loop->stmt, *body = stmt->loop.body;
    LoopForm form;
    if (!loop_counts(arena, stmt, &form))
        return "it does not count to a bound";
    const Region *region = region_read(arena, stmt, NULL);
    if (region->has_break || region->jumps_out || region->goto_counts.count > 0)
        return "it may end early";
    Graph *graph = graph_of_stmt(arena, body);
    const Uses uses = uses_of(arena, judge->calls, body, NULL);
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        if (uses_has(&uses, symbol, DECLARED) || symbol->type->kind == TYPE_ARRAY)
            continue;
        const Variable *variable = nest_variable(judge->dependence->launch, symbol);
        const Usage *usage = usage_of(judge->flow, graph, variable_subject(symbol));
        if (!usage_write(usage))
            continue;
        if (symbol == form.counter || expr_mentions(form.bound, symbol) ||
            expr_mentions(form.step, symbol))
            return arena_printf(arena, "its body changes '%s'", symbol_describe(symbol));
        /* The pairs of accesses speak for the first, and the launch's own reduction for the second.
         */
        if (variable && (variable->role == ROLE_MEMORY || variable->role == ROLE_REDUCED))
            continue;
        map_add(arena, &judge->verdict->changed, symbol_identity(symbol));
        if (usage_exposed(usage) && !is_only_updated(judge, body, symbol))
            return arena_printf(arena, "'%s' is carried from one iteration to the next",
                                symbol_describe(symbol));
        if (usage_exposed(usage)) {
            verdict_add_name(arena, &judge->verdict->sums, symbol_describe(symbol));
            map_add(arena, &judge->verdict->carried, symbol_identity(symbol));
        }
    }
    return NULL;
}

static void judge_loop(Judge *judge, const TracedLoop *loop) {
    Verdict *verdict = judge->verdict;
    if (verdict->kind != VERDICT_SERIAL && (verdict->obstacle = find_obstacle(judge, loop)))
        verdict->kind = VERDICT_SERIAL;
    VEC_EACH (object, judge->dependence->objects) {
        const Traffic *traffic = dependence_traffic(judge->dependence, *object);
        if (!(*object)->is_written || verdict->kind == VERDICT_SERIAL)
            continue;
        visit_pairs(judge->dependence, traffic, loop, &judge->budget, judge_pair, judge);
        bool is_written = false;
        for (size_t i = 0; traffic->is_own && i < traffic->accesses.count; i++)
            is_written |= traffic->accesses.items[i]->is_write &&
                          access_is_shared_in(traffic->accesses.items[i], loop);
        if (is_written)
            VEC_PUSH(judge->arena, verdict->own_memory, *object);
    }
}

LoopVerdicts judge_all_loops(Arena *arena, Calls *calls, const Dependence *dependence) {
    Judge judge = {arena, calls, flow_new(arena, calls), dependence, .budget = PROOF_BUDGET};
    LoopVerdicts all = {0};
    Map numbers = {0};
    VEC_EACH (item, dependence->trace->all_loops) {
        const TracedLoop *loop = *item;
        const Expr *test = loop->marked ? NULL : loop->stmt->loop.condition;
        const void *key = test ? (const void *)expr_identity(test) : loop->stmt;
        size_t *number = map_entry(arena, &numbers, key, sizeof *number);
        if (*number == 0 || !all.items) {
            const Verdict *known = map_get(&dependence->verdicts, loop->stmt);
            VEC_PUSH(
                arena, all,
                (LoopVerdict){loop->stmt, loop->marked != NULL, known ? *known : (Verdict){0}});
            *number = all.count;
        }
        judge.verdict = &all.items[*number - 1].verdict;
        if (!loop->marked)
            judge_loop(&judge, loop);
        else if (nest_is_trusted(loop->marked->nest))
            *judge.verdict = (Verdict){.kind = VERDICT_TRUSTED};
    }
    return all;
}
