/* Chooses among the verdicts: the loops to collapse, and whether teams pay for the rest. */
#include "dependence/second_names.h"
#include "dependence/separate.h"
#include "directive/openmp.h"
#include "ir/expr.h"
#include "outline/outline.h"
#include "schedule/arranger.h"
#include <string.h>

enum {
    HEAVIEST_PRELUDE = 150, /* in IR nodes; every inner iteration repeats it */
};

static bool names_iteration(const Expr *expr, const void *context) {
    const Arranger *arranger = context;
    if (expr->kind != EXPR_SYMBOL || symbol_is_embedded(expr->symbol) ||
        map_get(&arranger->nest->hoisted_values, expr->symbol))
        return false;
    const Variable *variable = nest_variable(arranger->nest, expr->symbol);
    return !variable || variable->role == ROLE_COUNTER || variable->role == ROLE_TEMPORARY;
}

static bool is_set_in_loop(const Arranger *arranger, const Expr *expr, const Stmt *loop) {
    const Uses uses = uses_of(arranger->arena, NULL, (Stmt *)loop, NULL);
    return expr_find(expr, expr_is_set_in, &uses);
}

/* As in `y[at[i]] += a[i][j]`, which is atomic for the sake of `i`, yet has an order along `j`. */
static bool orders_atomic_sum(const Arranger *arranger, const Stmt *loop) {
    VEC_EACH (item, arranger->trace->accesses) {
        const Access *access = *item;
        const Site *site =
            access->expr ? dependence_site(arranger->given->dependence, access->expr) : NULL;
        if (!site || site->sharing != SHARING_ATOMIC || !access->loop ||
            type_is_integer(access->expr->type))
            continue;
        const TracedLoop *around = loop_around(access, loop);
        if (around && !poly_mentions(access->offset, around->counter) &&
            (poly_has(access->offset, ATOM_UNKNOWN)
                 ? !is_set_in_loop(arranger, access->expr, loop)
                 : poly_mentions(access->offset, access->loop->counter)))
            return true;
    }
    return false;
}

const Verdict *parallel_verdict(const Arranger *arranger, const Stmt *loop, LoopForm *form) {
    Calls *calls = arranger->compiler->calls;
    if (!loop_counts(arranger->arena, loop, form) ||
        (loop->foreign_pragma && !openmp_read(loop->foreign_pragma)))
        return NULL;
    const Verdict *verdict = map_get(&arranger->verdicts, expr_identity(loop->loop.condition));
    if (!verdict || verdict->kind > VERDICT_PARALLEL_IF || loop_may_wrap_and_end(form) ||
        loop->loop.init.count == 0 || expr_mentions(form->start, form->counter) ||
        form->counter->is_address_taken || form->counter->type->size > type_long.size ||
        form->bound->type->size > type_long.size || !expr_is_pure(calls, form->start) ||
        !expr_is_pure(calls, form->bound))
        return NULL;
    const bool has_order = !calls_dialect(calls).reassociates && orders_atomic_sum(arranger, loop);
    return has_order || stmt_effects(calls, (Stmt *)loop).captures_atomically ? NULL : verdict;
}

void choose_loop(const Arranger *arranger, const LoopForm *form) {
    Arrangement *arrangement = arranger->arrangement;
    const Expr *test = expr_identity(form->stmt->loop.condition);
    const Verdict *verdict = map_get(&arranger->verdicts, test);
    map_add(arranger->arena, &arrangement->chosen, test);
    hazards_add(arranger->trace->algebra, &arrangement->hazards, &verdict->hazards);
    arrangement->needs_rows_apart |= verdict->needs_rows_apart;
}

static bool is_not_a_value(const Expr *expr, const void *context) {
    const Arranger *arranger = context;
    const Variable *variable =
        expr->kind == EXPR_SYMBOL ? nest_variable(arranger->nest, expr->symbol) : NULL;
    return names_iteration(expr, arranger) || (variable && variable->role != ROLE_VALUE) ||
           expr_is_indirect(expr) || expr->kind == EXPR_CALL || expr->kind == EXPR_STATEMENTS;
}

bool is_launch_invariant(const Arranger *arranger, const Expr *expr) {
    return !expr_find(expr, is_not_a_value, arranger);
}

bool is_known_early(const Arranger *arranger, const Expr *expr) {
    return is_launch_invariant(arranger, expr) && !expr_find(expr, may_divide_by_zero, NULL);
}

static bool touches_memory(const Expr *expr, const void *context) {
    const Arranger *arranger = context;
    return map_get(&arranger->trace->destinations, expr_identity(expr)) ||
           expr->kind == EXPR_STATEMENTS || expr->kind == EXPR_COMPOUND_LITERAL;
}

/* What it reads from memory, the inner loop could change through a second name. */
static bool may_be_repeated(const Arranger *arranger, const StmtVec *prelude) {
    size_t weight = 0;
    VEC_EACH (item, *prelude) {
        Stmt *stmt = *item;
        const Effects effects = stmt_effects(arranger->compiler->calls, stmt);
        const Expr *value =
            stmt->kind == STMT_DECLARE ? stmt->declare.initializer : stmt->expression;
        if (effects.reads_memory || effects.writes_memory || effects.prints || effects.stops ||
            effects.has_loop || effects.uses_bounds || expr_find(value, touches_memory, arranger))
            return false;
        const Uses uses = uses_of(arranger->arena, NULL, stmt, NULL);
        VEC_EACH (symbol, uses.symbols) {
            const Variable *variable = nest_variable(arranger->nest, *symbol);
            if (uses_has(&uses, *symbol, ASSIGNED | DECLARED) &&
                ((*symbol)->type->kind == TYPE_ARRAY || (*symbol)->is_address_taken ||
                 (variable && (variable->role != ROLE_TEMPORARY || variable->is_read_later))))
                return false;
        }
        weight += effects.weight;
    }
    return weight <= HEAVIEST_PRELUDE;
}

/* If such a bound leaves no trips at first, the launch ends before it tests for second names. */
static bool may_change_unseen(const Expr *expr, const void *context) {
    const Nest *nest = context;
    const Expr *load =
        expr->kind == EXPR_SYMBOL ? map_get(&nest->hoisted_values, expr->symbol) : NULL;
    VEC_EACH (variable, nest->variables)
        if (load && (load->kind == EXPR_MEMBER || expr_is_indirect(load)) &&
            variable->role != ROLE_REDUCED && may_name_copied(load, variable))
            return true;
    return false;
}

/* The stub counts the trips of a collapsed loop, so its header must be the same in each iteration.
 */
static bool can_collapse(const Arranger *arranger, Stmt *body, LoopForm *form) {
    const Between between = nest_between(arranger->arena, body);
    const Verdict *verdict =
        between.loop && !between.obstacle ? parallel_verdict(arranger, between.loop, form) : NULL;
    if (!verdict || verdict->sums.count > 0 || verdict->own_memory.count > 0)
        return false;
    const Variable *counter = nest_variable(arranger->nest, form->counter);
    return (!counter || counter->role == ROLE_TEMPORARY) && type_is_integer(form->counter->type) &&
           is_launch_invariant(arranger, form->start) &&
           is_launch_invariant(arranger, form->bound) &&
           !expr_find(form->start, may_change_unseen, arranger->nest) &&
           !expr_find(form->bound, may_change_unseen, arranger->nest) &&
           may_be_repeated(arranger, &between.prelude);
}

/* The launch gets variables of its own, in which those are counters. */
static void make_counters(Arena *arena, Nest *nest) {
    const Nest given = *nest;
    memset(&nest->variables, 0, sizeof nest->variables);
    nest->variable_by_symbol = (Map){0};
    VEC_EACH (variable, given.variables)
        VEC_PUSH(arena, nest->variables, *variable);
    VEC_EACH (variable, nest->variables) {
        if (nest_counts_with(nest, variable->symbol))
            variable->role = ROLE_COUNTER;
        map_put(arena, &nest->variable_by_symbol, variable->symbol, variable);
    }
}

static bool has_last_values(const Nest *nest, const LoopForm *loops, size_t count) {
    VEC_EACH (variable, nest->variables) {
        bool is_counter = false;
        for (size_t i = 0; i < count; i++)
            is_counter |= loops[i].counter == variable->symbol;
        if (variable->role == ROLE_TEMPORARY && variable->is_read_later && !is_counter)
            return true;
    }
    return false;
}

static void collapse(Arranger *arranger) {
    Arena *arena = arranger->arena;
    Nest *nest = arranger->nest;
    VEC(LoopForm) loops = {0};
    LoopForm form;
    for (Stmt *body = nest->body; can_collapse(arranger, body, &form); body = form.stmt->loop.body)
        VEC_PUSH(arena, loops, form);
    while (loops.count > 0 && is_short(&loops.items[loops.count - 1], 1))
        loops.count--;
    if (loops.count == 0 || has_last_values(nest, loops.items, loops.count))
        return;
    VEC_EACH (loop, loops)
        choose_loop(arranger, loop);
    Directive *own = ARENA_NEW(arena, Directive);
    *own = *nest->directive;
    own->depth += (int)loops.count;
    nest->directive = nest->stmt->directive.directive = own;
    nest_read_loops(arena, nest);
    make_counters(arena, nest);
    arranger->nest = nest_clone(arena, sink_declarations(arranger->compiler, nest));
}

/* What a callee changes by name would have to be handed round. */
static bool may_have_teams(const Nest *nest, const Uses *uses) {
    VEC_EACH (variable, nest->variables)
        if (variable->role == ROLE_TEMPORARY && uses_has(uses, variable->symbol, NAMED_BY_CALLEE))
            return false;
    return !nest->effects.recurses;
}

unsigned layout_traits(const Arranger *arranger, const Stmt *outer, size_t first) {
    long along = 0;
    for (size_t i = first; i < arranger->arrangement->shared.count; i++) {
        const SharedLoop *shared = arranger->arrangement->shared.items[i];
        if (shared->is_in_part == (arranger->in_part != NULL))
            along +=
                contiguity_gain(arranger->trace, shared->loops.items[shared->fastest].stmt, outer);
    }
    const unsigned layout = along < 0                               ? GPUPP_TEAM_ACROSS
                            : along > 0 && !arranger->has_lone_loop ? GPUPP_TEAM_ALONG
                                                                    : 0;
    return layout | (layout && arranger->is_in_step ? GPUPP_TEAM_IN_STEP : 0);
}

static unsigned order_traits(const Arrangement *arrangement) {
    unsigned traits = GPUPP_TEAM_ONLY_KEEPS_ORDER, loops = 0;
    VEC_EACH (item, arrangement->shared) {
        const SharedLoop *shared = *item;
        traits |= (shared->keeps_order ? GPUPP_TEAM_KEEPS_ORDER : 0) |
                  (shared->splits ? GPUPP_TEAM_SPLITS : 0);
        traits &= shared->keeps_order ? ~0U : ~(unsigned)GPUPP_TEAM_ONLY_KEEPS_ORDER;
        loops += !shared->is_in_part;
    }
    return traits | (loops > 1 ? GPUPP_TEAM_RETURNS_TO_DATA : 0);
}

static Arrangement *copy_of(Arena *arena, const Arrangement *arrangement, const Nest *nest) {
    Arrangement *copy = ARENA_NEW(arena, Arrangement);
    *copy = *arrangement;
    copy->hazards.capacity = copy->hazards.count;
    copy->chosen = (Map){0};
    for (size_t i = 1; i < nest->loops.count; i++)
        map_add(arena, &copy->chosen, expr_identity(nest->loops.items[i].stmt->loop.condition));
    return copy;
}

/* Collapsed loops are enough to fill a device, so then teams are only for rows. */
static void try_teams(Arranger *arranger, bool may_split) {
    Arena *arena = arranger->arena;
    const Uses uses = uses_of(arena, arranger->compiler->calls, arranger->nest->stmt, NULL);
    SymbolVec arrays = {0};
    if (!may_have_teams(arranger->nest, &uses) ||
        !find_team_arrays(arranger->nest, &uses, &arrays) ||
        (arrays.count > 0 && find_tiling(arranger))) /* which keeps such arrays in its own way */
        return;
    Arranger trial = *arranger;
    Nest *nest = trial.nest = nest_clone(arena, arranger->nest);
    trial.arrangement = copy_of(arena, arranger->arrangement, nest);
    trial.arrangement->team_arrays = arrays;
    trial.may_split = may_split && nest->loops.count == 1;
    share_loops(&trial);
    if (trial.arrangement->shared.count == 0)
        return;
    const size_t fastest = fastest_loop(trial.trace, nest->loops.items, nest->loops.count);
    const unsigned traits = trial.arrangement->team_traits =
        layout_traits(&trial, nest->loops.items[fastest].stmt, 0) | order_traits(trial.arrangement);
    if ((nest->loops.count == 1 || traits & GPUPP_TEAM_ALONG) && organise_team(&trial))
        *arranger = trial;
    else if (traits & GPUPP_TEAM_SPLITS)
        try_teams(arranger, false);
}

const Nest *arrange_nest(Compiler *compiler, const Launch *launch) {
    Arena *arena = compiler->arena;
    const Nest *given = launch->nest;
    if (!nest_is_bare(given) || idioms_keep_order(given->idioms) ||
        launch->trace->all_loops.count < 2 || launch->dependence->has_last_stores)
        return given;
    Arranger arranger = {compiler,
                         arena,
                         launch,
                         launch->trace,
                         nest_clone(arena, given),
                         .arrangement = ARENA_NEW(arena, Arrangement)};
    const LoopVerdicts all = judge_all_loops(arena, compiler->calls, launch->dependence);
    VEC_EACH (loop, all)
        if (!loop->is_marked && loop->stmt->loop.condition)
            map_put(arena, &arranger.verdicts, expr_identity(loop->stmt->loop.condition),
                    &loop->verdict);
    collapse(&arranger);
    /* In plain CUDA, teams would be a great deal of code for the products too thin to tile. */
    if (!compiler->is_plain || arranger.nest->loops.count == 1 || !find_tiling(&arranger))
        try_teams(&arranger, true);
    arranger.arrangement->tiling = find_tiling(&arranger);
    if (arranger.arrangement->chosen.count == 0 && !arranger.arrangement->tiling)
        return given;
    VEC_EACH (object, launch->dependence->objects)
        hazards_add(launch->trace->algebra, &arranger.arrangement->hazards,
                    &dependence_traffic(launch->dependence, *object)->wraps);
    arranger.nest->arrangement = arranger.arrangement;
    arranger.nest->effects = stmt_effects(compiler->calls, arranger.nest->stmt);
    return arranger.nest;
}

void note_chosen_loops(Compiler *compiler, Launch *launch) {
    (void)compiler;
    if (launch->nest->arrangement)
        launch->dependence =
            dependence_choosing(launch->dependence, &launch->nest->arrangement->chosen);
}
