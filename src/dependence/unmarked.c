/* Judges the loops that no directive marks. One thread runs each of them in order, so their
 * verdicts only say what could be done. */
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

static bool judge_pair(const Access *a, const Access *b, const Separation *separation,
                       void *context) {
    Judge *judge = context;
    const Update *first = dependence_site(judge->dependence, a->expr)->update;
    const Update *second = dependence_site(judge->dependence, b->expr)->update;
    if (separation->is_proved)
        verdict_add_separation(judge->dependence->trace->algebra, judge->verdict, separation);
    else if (first && second && update_group(first) == update_group(second))
        verdict_add_name(judge->arena, &judge->verdict->sums, a->object->name);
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
        update.obstacle || update.index || update.target->kind != EXPR_SYMBOL ||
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
    if (stmt->kind != STMT_FOR ||
        !loop_form_read(arena, stmt, &form, &(const char *){NULL}, &(Place){0}))
        return "it does not count to a bound";
    const Region *region = region_read(arena, stmt, NULL);
    if (region->has_break || region->jumps_out || region->goto_counts.count > 0)
        return "it may end early";
    Graph *graph = graph_build(arena, &(StmtVec){.items = &body, .count = 1}, &(ExprVec){0});
    const Uses uses = uses_of(arena, judge->calls, body, NULL);
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        if (uses_has(&uses, symbol, DECLARED) || symbol->type->kind == TYPE_ARRAY)
            continue;
        const Usage *usage = usage_of(judge->flow, graph, variable_subject(symbol));
        if (!usage_write(usage))
            continue;
        if (symbol == form.counter || expr_mentions(form.bound, symbol) ||
            expr_mentions(form.step, symbol))
            return arena_printf(arena, "its body changes '%s'", symbol_describe(symbol));
        if (usage_exposed(usage) && !is_only_updated(judge, body, symbol))
            return arena_printf(arena, "'%s' is carried from one iteration to the next",
                                symbol_describe(symbol));
        if (usage_exposed(usage))
            verdict_add_name(arena, &judge->verdict->sums, symbol_describe(symbol));
    }
    return NULL;
}

static void judge_loop(Judge *judge, const TracedLoop *loop) {
    Verdict *verdict = judge->verdict;
    if (verdict->kind != VERDICT_SERIAL && (verdict->obstacle = find_obstacle(judge, loop)))
        verdict->kind = VERDICT_SERIAL;
    VEC_EACH (object, judge->dependence->objects)
        if ((*object)->is_written && verdict->kind != VERDICT_SERIAL)
            visit_pairs(judge->dependence, dependence_traffic(judge->dependence, *object), loop,
                        &judge->budget, judge_pair, judge);
}

LoopVerdicts judge_all_loops(Arena *arena, Calls *calls, const Dependence *dependence) {
    Judge judge = {arena, calls, flow_new(arena, calls), dependence, .budget = PROOF_BUDGET};
    LoopVerdicts all = {0};
    Map numbers = {0};
    VEC_EACH (item, dependence->trace->all_loops) {
        const TracedLoop *loop = *item;
        size_t *number = map_entry(arena, &numbers, loop->stmt, sizeof *number);
        if (*number == 0) {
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
