/* Judges the loops of a gpu_launch and its gpu_loops, and picks a repair for what may collide. */
#include "dependence/conflict.h"
#include "dependence/errors.h"
#include "dependence/pairs.h"
#include "dependence/patterns.h"
#include "dependence/second_names.h"
#include "dependence/sites.h"
#include "dependence/verdicts.h"
#include "ir/expr.h"

#include <gpupp/abi/independence.h>

typedef struct {
    Compiler *compiler;
    const Nest *launch;
    Dependence *dependence;
    Algebra *algebra;
    int budget;
    Map groups;       /* by a text that describes one */
    Map asked, boxes; /* sets of accesses */

    const TracedLoop *loop;
    Traffic *traffic;
    Verdict *verdict;
    bool has_error; /* in this object */
} Judge;

static Site *site_of(const Judge *judge, const Access *access) {
    return dependence_site(judge->dependence, access->expr);
}

/* There are only so many groups; a store that finds none shares nothing. */
static void join_store_group(Judge *judge, Site *site, Sharing sharing, const void *value) {
    Arena *arena = judge->compiler->arena;
    const char *key = arena_printf(arena, "%d %p %p", (int)sharing, value,
                                   (const void *)site->accesses.items[0]->size);
    unsigned *group = map_get_string(&judge->groups, key);
    if (!group) {
        group = ARENA_NEW(arena, unsigned);
        *group = GPUPP_FIRST_STORE_GROUP + (unsigned)judge->groups.count;
        map_put_string(arena, &judge->groups, key, group);
    }
    site->sharing = *group < GPUPP_MOST_GROUPS ? sharing : SHARING_NONE;
    site->group = *group;
}

static bool goes_by_order(const Poly *poly) {
    for (int i = 0; poly_has(poly, ATOM_UNKNOWN) && i < poly->count; i++)
        for (int k = 0; k < poly->terms[i].degree; k++) {
            const Atom *atom = poly->terms[i].factors[k];
            if ((atom->kind == ATOM_UNKNOWN && atom->expr) || goes_by_order(atom->operands[0]) ||
                goes_by_order(atom->operands[1]) || goes_by_order(atom->operands[2]))
                return true;
        }
    return false;
}

/* As in `slot = count++; out[slot] = x`, or `if (gpupp_thread_id() == 0) *out = x`. */
static bool is_picked_by_order(const Access *access) {
    bool is_picked = goes_by_order(access->offset);
    for (const Scope *scope = access->scope; scope; scope = scope->parent)
        is_picked |= scope->subject && scope->subject->expr && poly_is_constant(scope->bound) &&
                     scope->subject->kind == ATOM_UNKNOWN && scope->is_upper &&
                     poly_is(scope->bound, 0);
    return is_picked;
}

/* What every write to the object stores, if that is one value; else NULL. */
static const Access *sole_store(const Traffic *traffic) {
    const Access *first = NULL;
    VEC_EACH (item, traffic->accesses) {
        const Access *access = *item;
        first = first || !access->is_write ? first : access;
        if (access->is_write && (!access->value || access->value != first->value))
            return NULL;
    }
    return first;
}

static bool reads_own_store(const Traffic *traffic, const Access *read) {
    for (const Access *const *earlier = traffic->accesses.items; *earlier != read; earlier++)
        if ((*earlier)->offset == read->offset && access_reads_back(read, *earlier))
            return true;
    return false;
}

/* The sharing that needs no repair. It must hold wherever the site leads. */
static void find_own_sharing(Judge *judge, Site *site, const Access *sole) {
    const Access *first = site->accesses.items[0];
    bool is_picked = true, is_same = first->value != NULL, reads_back = sole != NULL;
    VEC_EACH (access, site->accesses) {
        is_picked &= is_picked_by_order(*access) && (*access)->object == first->object;
        is_same &= (*access)->is_write && (*access)->value == first->value;
        reads_back = reads_back && !(*access)->is_write && (*access)->object == sole->object &&
                     reads_own_store(judge->traffic, *access);
    }
    if (site->is_atomic_as_written) {
        site->sharing = SHARING_ATOMIC;
        site->group = update_group(site->update);
    } else if (is_picked) {
        join_store_group(judge, site, SHARING_BY_ORDER, first->object);
    } else if (is_same || reads_back) {
        join_store_group(judge, site, SHARING_SAME_VALUE, is_same ? first->value : sole->value);
    }
}

/* Every place where the statement names its target changes with it. */
static void make_atomic(Judge *judge, const Update *update, Sharing sharing) {
    VEC_EACH (access, judge->traffic->accesses) {
        Site *site = site_of(judge, *access);
        if (site->update != update || site->sharing == SHARING_ATOMIC)
            continue;
        site->sharing = sharing;
        site->group = update_group(update);
        judge->dependence->has_repairs = true;
    }
}

static bool is_whole_store(const Site *site) {
    VEC_EACH (item, site->accesses) {
        const Access *access = *item;
        if (!access->is_write || access->is_update || access->is_partial ||
            access->expr->kind == EXPR_CALL || access->expr->kind == EXPR_CONVERT ||
            expr_is_misaligned(access->expr) ||
            (access->expr->kind == EXPR_UNARY && !expr_is_indirect(access->expr)))
            return false;
    }
    return site->sharing != SHARING_BY_ORDER;
}

static bool is_certain(const Judge *judge, const Access *a, const Access *b) {
    const ParallelLoop *carrier = judge->loop->marked, *first = carrier;
    while (first->depth > 0)
        first = first->outer;
    return !a->is_detached && !b->is_detached && judge->budget > 0 &&
           accesses_conflict(judge->algebra, first, carrier, a, b);
}

static bool is_box(Judge *judge, const Access *access) {
    Arena *arena = judge->compiler->arena;
    if (map_add(arena, &judge->asked, access) && access_is_box(judge->dependence, access))
        map_add(arena, &judge->boxes, access);
    return map_get(&judge->boxes, access) != NULL;
}

/* Whether comparing boxes at the launch will settle it. */
static bool is_testable(Judge *judge, const Access *a, const Access *b) {
    return a->object->kind == OBJECT_ROOT && !judge->traffic->is_own && is_box(judge, a) &&
           is_box(judge, b);
}

static void add_hazards(Judge *judge, const Separation *separation) {
    hazards_add(judge->algebra, &judge->traffic->hazards, &separation->hazards);
    judge->traffic->needs_rows_apart |= separation->needs_rows_apart;
    judge->dependence->needs_rows_apart |= separation->needs_rows_apart;
    verdict_add_separation(judge->algebra, judge->verdict, separation);
}

static void leave_to_run_time(Judge *judge, const Access *a, const Access *b) {
    judge->traffic->is_unproved = true;
    verdict_worsen(judge->verdict, is_testable(judge, a, b) ? VERDICT_TESTED : VERDICT_CHECKED, a,
                   b);
}

static void repair_updates(Judge *judge, const Access *a, const Access *b,
                           const Separation *separation) {
    const bool may_be_apart =
        !judge->traffic->is_own &&
        (separation->is_proved || (is_testable(judge, a, b) && !is_certain(judge, a, b)));
    const Sharing sharing = may_be_apart ? SHARING_ATOMIC_IF_NEEDED : SHARING_ATOMIC;
    make_atomic(judge, site_of(judge, a)->update, sharing);
    make_atomic(judge, site_of(judge, b)->update, sharing);
    verdict_add_name(judge->compiler->arena, &judge->verdict->atomics, a->object->name);
    if (may_be_apart && separation->is_proved)
        add_hazards(judge, separation);
    else if (may_be_apart)
        leave_to_run_time(judge, a, b);
}

/* The check names the last iteration to store, which a search may never reach. */
static bool can_order_stores(const Nest *launch) {
    return launch->inner.count == 0 && !(launch->idioms && launch->idioms->may_leave);
}

static void order_stores(Judge *judge, const Access *a, const Access *b) {
    join_store_group(judge, site_of(judge, a), SHARING_LAST_WINS, NULL);
    join_store_group(judge, site_of(judge, b), SHARING_LAST_WINS, NULL);
    judge->dependence->has_last_stores = judge->traffic->is_unproved = true;
    verdict_add_name(judge->compiler->arena, &judge->verdict->last_stores, a->object->name);
    verdict_worsen(judge->verdict, VERDICT_CHECKED, a, b);
}

/* As in the row and column that a step of Floyd-Warshall pivots on. The check must then follow the
 * values, so its verdict does not last; that would cost too much where an index array decides. */
static void note_if_silent(const Judge *judge, const Access *write, const Access *read) {
    Site *site = site_of(judge, write);
    if (site->update && update_may_be_silent(site->update) && !site->is_atomic_as_written &&
        !site_of(judge, read)->update && !read->is_write && !judge->traffic->is_own &&
        !poly_has(write->offset, ATOM_UNKNOWN) && !poly_has(read->offset, ATOM_UNKNOWN))
        site->may_be_silent = true;
}

static bool judge_pair(const Access *a, const Access *b, const Separation *separation,
                       void *context) {
    Judge *judge = context;
    const Nest *nest = judge->loop->marked->nest;
    Site *first = site_of(judge, a), *second = site_of(judge, b);
    const bool may_repair = !nest_is_trusted(nest);

    note_if_silent(judge, a, b);
    if (may_repair && are_one_kind_of_update(first, second)) {
        repair_updates(judge, a, b, separation);
    } else if (separation->is_proved) {
        add_hazards(judge, separation);
    } else if (may_repair && can_order_stores(judge->launch) && is_whole_store(first) &&
               is_whole_store(second) && a->size == b->size &&
               (!is_testable(judge, a, b) || is_certain(judge, a, b))) {
        order_stores(judge, a, b);
    } else if (may_repair && !(first->update && first->update == second->update) &&
               is_certain(judge, a, b)) {
        report_conflict(judge->compiler->diags, judge->dependence, judge->loop->marked, a, b);
        judge->has_error = true;
    } else {
        leave_to_run_time(judge, a, b);
    }
    return !judge->has_error;
}

/* One that wrapped would have passed more elements than its type can count. */
static bool follows_open_cursor(const Access *access) {
    return access->cursors && !access->cursors->all.items[0].is_bounded;
}

static void find_wraps(Judge *judge) {
    if (judge->traffic->is_own && judge->launch->inner.count == 0)
        return;
    AccessVec accesses = {0};
    VEC_EACH (access, judge->traffic->accesses)
        if (!follows_open_cursor(*access))
            VEC_PUSH(judge->compiler->arena, accesses, *access);
    const Extents broken = broken_assumptions(judge->dependence->trace, &accesses);
    VEC_EACH (extent, broken)
        VEC_PUSH(judge->compiler->arena, judge->traffic->wraps, extent->conditions);
}

/* GPUPP_VERIFY checks a launch that is trusted, but not a gpu_loop. */
static bool needs_judging(const Traffic *traffic, const ParallelLoop *loop) {
    return loop && (loop->nest->launch ? !loop->nest->directive->independent : !traffic->is_own);
}

static void judge_object(Judge *judge) {
    Dependence *dependence = judge->dependence;
    judge->has_error = false;
    VEC_EACH (loop, dependence->trace->all_loops) {
        if (judge->has_error || !needs_judging(judge->traffic, (*loop)->marked))
            continue;
        judge->loop = *loop;
        judge->verdict = map_entry(judge->compiler->arena, &dependence->verdicts, (*loop)->stmt,
                                   sizeof(Verdict));
        visit_pairs(dependence, judge->traffic, *loop, &judge->budget, judge_pair, judge);
    }
    if (!judge->has_error)
        report_overwritten_header(judge->compiler->diags, judge->algebra, judge->traffic);
}

static Traffic *traffic_of(const Judge *judge, const Object *object) {
    return map_get(&judge->dependence->traffic, object);
}

bool traffic_is_in_doubt(const Traffic *traffic) {
    return traffic->is_unproved || traffic->hazards.count > 0 || traffic->needs_rows_apart ||
           (traffic->wraps.count > 0 && traffic->accesses.items[0]->object->is_written);
}

/* A check of so many accesses is slow to compile, and could only narrow a proof's hazards. */
static bool is_worth_checking(const Traffic *traffic) {
    enum { MANY_ACCESSES = 64 };
    return !traffic->is_exact &&
           (traffic->is_unproved || traffic->has_second_name || traffic->needs_rows_apart ||
            traffic->wraps.count > 0 || traffic->accesses.count < MANY_ACCESSES);
}

void analyze_dependence(Compiler *compiler, Launch *launch) {
    Dependence *dependence = ARENA_NEW(compiler->arena, Dependence);
    Judge judge = {compiler, launch->nest, dependence, launch->trace->algebra,
                   .budget = PROOF_BUDGET};
    dependence->trace = launch->trace;
    dependence->launch = launch->nest;
    launch->dependence = dependence;
    find_sites(compiler, launch->nest, dependence);
    Map seen = {0};
    VEC_EACH (object, dependence->objects) {
        judge.traffic = traffic_of(&judge, *object);
        const Access *sole = sole_store(judge.traffic);
        VEC_EACH (access, judge.traffic->accesses)
            if ((*object)->is_written && map_add(compiler->arena, &seen, site_of(&judge, *access)))
                find_own_sharing(&judge, site_of(&judge, *access), sole);
        find_wraps(&judge);
    }
    VEC_EACH (object, dependence->objects) {
        judge.traffic = traffic_of(&judge, *object);
        if ((*object)->is_written)
            judge_object(&judge);
    }
    find_second_names(dependence, launch->nest);
    dependence->may_need_check = idioms_need_check(launch->nest->idioms);
    VEC_EACH (object, dependence->objects) {
        Traffic *traffic = traffic_of(&judge, *object);
        const bool may_be_suspect = traffic_is_in_doubt(traffic) || traffic->has_second_name;
        if (may_be_suspect && (*object)->kind == OBJECT_ROOT && !traffic->is_own)
            find_patterns(dependence, traffic);
        dependence->may_need_check |=
            (may_be_suspect && is_worth_checking(traffic)) || dependence->has_last_stores;
    }
}
