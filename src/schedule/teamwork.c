/* The code around shared loops. Every thread of a team follows it with its own variables; the
 * leader alone does what has any other effect, and hands round the variables that this changes.
 *
 * A wait stands wherever one thread may use memory that another has used since the last. */
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "schedule/arranger.h"

/* A use of memory since the last wait. */
typedef struct {
    const Object *object;
    bool is_write, is_leaders;
    const SharedLoop *loop; /* whose own iterations make it, or NULL */
    bool has_waited_if_general;
} Touch;

typedef VEC(Touch) Touches;

typedef struct {
    Arranger *arranger;
    Arena *arena;
    Map organised;    /* callees */
    Touches *in_loop; /* all of the innermost loop that the team runs in order; or NULL */
    bool is_in_part, has_failed;
} Organiser;

typedef struct {
    const Organiser *organiser;
    Touch model;
    Touches touches;
    bool writes_memory, writes_own_memory;
} Survey;

static void add_touch(Arena *arena, Touches *touches, Touch touch) {
    VEC_EACH (known, *touches)
        if (known->object == touch.object && known->is_write == touch.is_write &&
            known->is_leaders == touch.is_leaders && known->loop == touch.loop) {
            known->has_waited_if_general &= touch.has_waited_if_general;
            return;
        }
    VEC_PUSH(arena, *touches, touch);
}

static void add_all(Arena *arena, Touches *touches, const Touches *added) {
    VEC_EACH (touch, *added)
        add_touch(arena, touches, *touch);
}

static void note_objects(Survey *survey, const ObjectVec *objects, bool is_write) {
    VEC_EACH (object, *objects) {
        Touch touch = survey->model;
        touch.object = *object;
        touch.is_write = is_write;
        const bool is_own =
            (*object)->kind == OBJECT_LITERAL ||
            ((*object)->kind == OBJECT_VARIABLE &&
             !is_team_array(survey->organiser->arranger->arrangement, (*object)->symbol));
        *(is_own ? &survey->writes_own_memory : &survey->writes_memory) |= is_write;
        if (!is_own)
            add_touch(survey->organiser->arena, &survey->touches, touch);
    }
}

static bool note_expr(Expr *expr, void *context) {
    Survey *survey = context;
    const Destinations *all =
        map_get(&survey->organiser->arranger->trace->destinations, expr_identity(expr));
    if (all) {
        note_objects(survey, &all->read, false);
        note_objects(survey, &all->written, true);
    }
    return true;
}

static Survey survey_of(const Organiser *organiser, Stmt *stmt, Touch model) {
    Survey survey = {organiser, .model = model};
    const Walker walker = {.expr = note_expr, .context = &survey};
    Calls *calls = organiser->arranger->compiler->calls;
    walk_with_callees(calls, &walker, stmt);
    return survey;
}

static bool is_fixed_in_iteration(const Organiser *organiser, const Poly *offset,
                                  const TracedLoop *around) {
    const Nest *nest = organiser->arranger->nest;
    for (; around && !is_same_loop(around->stmt, nest->loops.items[nest->loops.count - 1].stmt);
         around = around->outer)
        if (poly_mentions(offset, around->counter))
            return false;
    return offset && !poly_has(offset, ATOM_UNKNOWN);
}

/* Whether iteration k of either loop uses one element of the object, which is the same whenever the
 * loop runs. Each thread gets the same values of k from both, and so only meets itself. */
static bool have_same_owners(const Organiser *organiser, const Touch *a, const Touch *b) {
    const Trace *trace = organiser->arranger->trace;
    if (!a->loop || !b->loop || a->loop->splits || b->loop->splits || a->loop->keeps_order ||
        b->loop->keeps_order || a->loop->loops.count > 1 || b->loop->loops.count > 1)
        return false;
    Split common = {0};
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        const TracedLoop *loop = loop_around(access, a->loop->loops.items[0].stmt);
        loop = loop ? loop : loop_around(access, b->loop->loops.items[0].stmt);
        if (access->object != a->object || (!loop && !access->is_detached))
            continue;
        const Split split =
            loop ? poly_split(trace->algebra, access->offset, loop->counter) : common;
        if (!loop || !poly_is_constant(split.slope) || !poly_is_constant(access->size) ||
            wide_abs(poly_constant_term(split.slope)) < poly_constant_term(access->size) ||
            !is_fixed_in_iteration(organiser, split.rest, loop->outer) ||
            (common.slope && (split.slope != common.slope || split.rest != common.rest)))
            return false;
        common = split;
    }
    return true;
}

static bool has_second_name(const Organiser *organiser, const Object *object) {
    const Traffic *traffic = dependence_traffic(organiser->arranger->given->dependence, object);
    return object->kind != OBJECT_VARIABLE && (!traffic || traffic->has_second_name);
}

static void add_team_call(const Organiser *organiser, StmtVec *out, const char *method,
                          Symbol *argument, Place place) {
    Expr *call = team_call(organiser->arena, "gpupp_team", method, &type_void, place);
    if (argument)
        VEC_PUSH(organiser->arena, call->call.arguments,
                 expr_symbol(organiser->arena, argument, place));
    VEC_PUSH(organiser->arena, *out, stmt_of_expr(organiser->arena, call));
}

static void note_wait(const Organiser *organiser, unsigned trait) {
    organiser->arranger->arrangement->team_traits |= organiser->is_in_part ? 0 : trait;
}

/* Puts in a wait if `next` may meet what is pending. */
static void wait_before(const Organiser *organiser, StmtVec *out, Touches *pending,
                        const Touches *next, Place place) {
    bool meet = false, may_meet = false;
    VEC_EACH (a, *pending)
        VEC_EACH (b, *next) {
            if ((!a->is_write && !b->is_write) || (a->is_leaders && b->is_leaders))
                continue;
            meet = meet || (a->object == b->object && !have_same_owners(organiser, a, b));
            may_meet |= a->object != b->object && !a->has_waited_if_general &&
                        has_second_name(organiser, a->object) &&
                        has_second_name(organiser, b->object);
        }
    if (organiser->in_loop)
        add_all(organiser->arena, organiser->in_loop, next);
    if (meet || may_meet) {
        add_team_call(organiser, out, meet ? "wait" : "wait_if_arrays_overlap", NULL, place);
        note_wait(organiser, meet ? GPUPP_TEAM_WAITS : GPUPP_TEAM_WAITS_IF_GENERAL);
    }
    if (meet)
        pending->count = 0;
    VEC_EACH (touch, *pending)
        touch->has_waited_if_general |= may_meet;
}

static void add_step(const Organiser *organiser, StmtVec *out, Touches *pending,
                     const Touches *touches, Stmt *stmt) {
    wait_before(organiser, out, pending, touches, stmt->place);
    VEC_PUSH(organiser->arena, *out, stmt);
    add_all(organiser->arena, pending, touches);
}

static bool is_teams_callee(const Organiser *organiser, const Function *function) {
    return function && function->body &&
           function_effects(organiser->arranger->compiler->calls, function)->uses_team;
}

/* Whether the whole team has to follow it: it holds a shared loop, or a jump out of itself. */
typedef struct {
    const Organiser *organiser;
    Map inside;
    bool steers;
} Steering;

static bool look_at_stmt(Stmt *stmt, void *context) {
    Steering *steering = context;
    map_add(steering->organiser->arena, &steering->inside, stmt);
    steering->steers |= stmt->kind == STMT_DIRECTIVE || stmt->kind == STMT_RETURN ||
                        ((stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) &&
                         !map_get(&steering->inside, stmt->target));
    return !steering->steers;
}

static bool look_at_expr(Expr *expr, void *context) {
    Steering *steering = context;
    steering->steers |=
        expr->kind == EXPR_CALL && is_teams_callee(steering->organiser, expr->call.function);
    return !steering->steers;
}

static bool steers(const Organiser *organiser, Stmt *stmt) {
    Steering steering = {.organiser = organiser};
    walk_stmt(&(Walker){look_at_stmt, look_at_expr, &steering}, stmt);
    return steering.steers;
}

static bool has_effect(const Organiser *organiser, Stmt *stmt) {
    Calls *calls = organiser->arranger->compiler->calls;
    const Effects effects = stmt_effects(calls, stmt);
    const Uses uses = uses_of(organiser->arena, calls, stmt, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (nest_reduction(organiser->arranger->nest, *symbol))
            return true;
    return effects.prints || effects.uses_atomics ||
           survey_of(organiser, stmt, (Touch){0}).writes_memory;
}

static bool may_stop(const Organiser *organiser, Stmt *stmt) {
    return stmt_effects(organiser->arranger->compiler->calls, stmt).stops;
}

/* The whole team stops together, also where the leader prints first. */
static bool is_error_path(const Organiser *organiser, Stmt *stmt) {
    return (stmt->kind == STMT_IF || stmt->kind == STMT_BLOCK) && may_stop(organiser, stmt) &&
           has_effect(organiser, stmt);
}

/* What the leader changes in variables that outlive the statement must be theirs by name. */
static bool writes_own_memory(const Organiser *organiser, Stmt *stmt, const Uses *uses) {
    VEC_EACH (symbol, uses->symbols) {
        const Variable *variable = nest_variable(organiser->arranger->nest, *symbol);
        const bool is_own = variable
                                ? variable->role == ROLE_TEMPORARY
                                : !symbol_is_static(*symbol) &&
                                      !map_get(&organiser->arranger->nest->hoisted_values, *symbol);
        const Type *type = (*symbol)->type;
        if (is_own && !uses_has(uses, *symbol, DECLARED) &&
            (type->kind == TYPE_ARRAY || (*symbol)->is_address_taken || type_holds_pointer(type)))
            return survey_of(organiser, stmt, (Touch){0}).writes_own_memory;
    }
    return false;
}

static bool is_leaders_block(const Stmt *stmt) {
    const Expr *test = stmt->kind == STMT_IF ? stmt->branch.condition : NULL;
    return test && test->kind == EXPR_CALL && test->call.function->helper == HELPER_TEAM;
}

static void add_for_leader(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    Arena *arena = organiser->arena;
    const Survey survey = survey_of(organiser, stmt, (Touch){.is_leaders = true});
    const Uses uses = uses_of(arena, NULL, stmt, NULL);
    organiser->has_failed |= writes_own_memory(organiser, stmt, &uses) || may_stop(organiser, stmt);
    wait_before(organiser, out, pending, &survey.touches, stmt->place);
    add_all(arena, pending, &survey.touches);
    if (out->count == 0 || !is_leaders_block(out->items[out->count - 1]))
        VEC_PUSH(arena, *out,
                 stmt_if(arena,
                         team_call(arena, "gpupp_team", "is_leader", &type_bool, stmt->place),
                         stmt_new(arena, STMT_BLOCK, stmt->place), NULL));
    VEC_PUSH(arena, out->items[out->count - 1]->branch.then->block, stmt);
    VEC_EACH (symbol, uses.symbols) {
        const Variable *variable = nest_variable(organiser->arranger->nest, *symbol);
        const Type *type = (*symbol)->type;
        if (!uses_has(&uses, *symbol, ASSIGNED) || uses_has(&uses, *symbol, DECLARED) ||
            is_team_array(organiser->arranger->arrangement, *symbol) ||
            (variable && variable->role != ROLE_TEMPORARY))
            continue;
        organiser->has_failed |= type_holds_pointer(type) || type->kind == TYPE_ARRAY ||
                                 type->is_volatile || type->size > GPUPP_TEAM_SLOT_BYTES;
        add_team_call(organiser, out, "broadcast", *symbol, stmt->place);
        note_wait(organiser, GPUPP_TEAM_WAITS);
    }
}

static void add_simple(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    Arena *arena = organiser->arena;
    if (!has_effect(organiser, stmt)) {
        const Survey survey = survey_of(organiser, stmt, (Touch){0});
        add_step(organiser, out, pending, &survey.touches, stmt);
    } else if (stmt->kind == STMT_DECLARE) {
        Expr *value = stmt->declare.initializer,
             *target = expr_symbol(arena, stmt->declare.symbol, stmt->place);
        organiser->has_failed |= value->kind == EXPR_INITIALIZER;
        stmt->declare.initializer = NULL;
        target->type = type_with_const(arena, target->type, false);
        VEC_PUSH(arena, *out, stmt);
        add_for_leader(organiser, out, pending, stmt_assigning(arena, target, value));
    } else {
        add_for_leader(organiser, out, pending, stmt);
    }
}

/* What every thread reads in an expression that steers it. */
static Touches reads_of(Organiser *organiser, Expr *expr) {
    if (!expr)
        return (Touches){0};
    Stmt *stmt = stmt_of_expr(organiser->arena, expr);
    organiser->has_failed =
        organiser->has_failed || steers(organiser, stmt) || has_effect(organiser, stmt);
    return survey_of(organiser, stmt, (Touch){0}).touches;
}

static void add_reads(Organiser *organiser, StmtVec *out, Touches *pending, Expr *expr,
                      Place place) {
    const Touches reads = reads_of(organiser, expr);
    wait_before(organiser, out, pending, &reads, place);
    add_all(organiser->arena, pending, &reads);
}

static void organise_block(Organiser *organiser, Stmt *block, Touches *pending);

static void organise_parts(Organiser *organiser, Stmt *body) {
    const Organiser whole = *organiser;
    organiser->in_loop = NULL;
    organiser->is_in_part = true;
    organise_block(organiser, body, &(Touches){0});
    organiser->in_loop = whole.in_loop;
    organiser->is_in_part = whole.is_in_part;
}

/* The team has the loop's bounds before any of it goes on to change what they were read from. */
static void add_shared_loop(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    Arena *arena = organiser->arena;
    const SharedLoop *shared = stmt->directive.shared;
    Touches headers = {0};
    VEC_EACH (loop, shared->loops) {
        add_reads(organiser, out, &headers, loop->start, stmt->place);
        add_reads(organiser, out, &headers, loop->bound, stmt->place);
    }
    wait_before(organiser, out, pending, &headers, stmt->place);
    Stmt *body = shared->loops.items[shared->loops.count - 1].stmt->loop.body;
    Touches touches = survey_of(organiser, body, (Touch){.loop = shared}).touches;
    VEC_EACH (sum, shared->sums) {
        const Survey target =
            survey_of(organiser, stmt_of_expr(arena, sum->update.target), (Touch){0});
        VEC_EACH (touch, target.touches)
            add_touch(arena, &touches,
                      (Touch){touch->object, touch->is_write, .is_leaders = touch->is_write});
        note_wait(organiser, GPUPP_TEAM_WAITS);
    }
    if (shared->splits)
        organise_parts(organiser, body);
    StmtVec *block = &stmt->directive.body->block, rest = *block;
    Stmt *nest = rest.items[--rest.count];
    wait_before(organiser, &rest, &headers, &touches, stmt->place);
    VEC_PUSH(arena, rest, nest);
    *block = rest;
    add_step(organiser, out, pending, &touches, stmt);
    add_all(arena, pending, &headers);
}

/* A callee starts with nothing pending, so its arguments are read beforehand. */
static void add_call(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    Arena *arena = organiser->arena;
    Expr *call = stmt->kind == STMT_DECLARE ? stmt->declare.initializer : stmt->expression;
    if (call->kind != EXPR_CALL || !is_teams_callee(organiser, call->call.function)) {
        organiser->has_failed = true;
        return;
    }
    VEC_EACH (argument, call->call.arguments) {
        if (reads_of(organiser, *argument).count == 0)
            continue;
        Symbol *value = symbol_new(arena, "argument", (*argument)->type, stmt->place);
        add_simple(organiser, out, pending, stmt_declaring(arena, value, *argument));
        *argument = expr_symbol(arena, value, stmt->place);
    }
    if (map_add(arena, &organiser->organised, call->call.function)) {
        Touches *const in_loop = organiser->in_loop;
        const bool is_in_part = organiser->is_in_part;
        organiser->in_loop = NULL;
        organiser->is_in_part = false; /* the whole team may call it too */
        organise_block(organiser, call->call.function->body, &(Touches){0});
        organiser->in_loop = in_loop;
        organiser->is_in_part = is_in_part;
    }
    const Survey survey = survey_of(organiser, stmt, (Touch){0});
    add_step(organiser, out, pending, &survey.touches, stmt);
}

static Touches organised_copy(Organiser *organiser, Stmt **body, const Touches *pending) {
    Touches after = {0};
    add_all(organiser->arena, &after, pending);
    if (*body && (*body)->kind != STMT_BLOCK)
        *body = stmt_block(organiser->arena, *body, NULL);
    if (*body)
        organise_block(organiser, *body, &after);
    return after;
}

static void add_if(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    add_reads(organiser, out, pending, stmt->branch.condition, stmt->place);
    const Touches then = organised_copy(organiser, &stmt->branch.then, pending);
    *pending = organised_copy(organiser, &stmt->branch.otherwise, pending);
    add_all(organiser->arena, pending, &then);
    VEC_PUSH(organiser->arena, *out, stmt);
}

static void add_loop(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    Touches all = {0}, *const outer = organiser->in_loop;
    VEC_EACH (init, stmt->loop.init)
        add_reads(organiser, out, pending,
                  (*init)->kind == STMT_DECLARE ? (*init)->declare.initializer
                                                : (*init)->expression,
                  stmt->place);
    organiser->in_loop = &all;
    add_reads(organiser, out, pending, stmt->loop.condition, stmt->place);
    add_reads(organiser, out, pending, stmt->loop.step, stmt->place);
    add_all(organiser->arena, pending, &all);
    Touches after = organised_copy(organiser, &stmt->loop.body, pending);
    organiser->in_loop = outer;
    wait_before(organiser, &stmt->loop.body->block, &after, &all, stmt->place);
    add_all(organiser->arena, pending, &after);
    VEC_PUSH(organiser->arena, *out, stmt);
}

/* It passes over waits, so it takes nothing pending along. */
static void add_jump(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    const Nest *nest = organiser->arranger->nest;
    Touches anything = {0};
    if (stmt->target != nest->loops.items[nest->loops.count - 1].stmt) {
        VEC_EACH (object, organiser->arranger->given->dependence->objects)
            add_touch(organiser->arena, &anything,
                      (Touch){*object, .is_write = (*object)->is_written});
        VEC_EACH (touch, *pending)
            if (touch->object->kind == OBJECT_VARIABLE)
                add_touch(organiser->arena, &anything, (Touch){touch->object, .is_write = true});
    }
    Touches *const in_loop = organiser->in_loop;
    organiser->in_loop = NULL;
    wait_before(organiser, out, pending, &anything, stmt->place);
    organiser->in_loop = in_loop;
    VEC_PUSH(organiser->arena, *out, stmt);
    pending->count = 0;
}

static void add_steering(Organiser *organiser, StmtVec *out, Touches *pending, Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_DIRECTIVE: add_shared_loop(organiser, out, pending, stmt); return;
    case STMT_DECLARE:
    case STMT_EXPRESSION: add_call(organiser, out, pending, stmt); return;
    case STMT_IF: add_if(organiser, out, pending, stmt); return;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: add_loop(organiser, out, pending, stmt); return;
    case STMT_BREAK:
    case STMT_CONTINUE: add_jump(organiser, out, pending, stmt); return;
    case STMT_RETURN: add_reads(organiser, out, pending, stmt->expression, stmt->place); break;
    case STMT_BLOCK: organise_block(organiser, stmt, pending); break;
    default: organiser->has_failed = true;
    }
    VEC_PUSH(organiser->arena, *out, stmt);
}

static void organise_block(Organiser *organiser, Stmt *block, Touches *pending) {
    StmtVec out = {0};
    for (size_t i = 0; i < block->block.count && !organiser->has_failed; i++) {
        Stmt *stmt = block->block.items[i];
        (steers(organiser, stmt) || is_error_path(organiser, stmt) ? add_steering : add_simple)(
            organiser, &out, pending, stmt);
    }
    block->block = out;
}

bool has_lasting_effect(const Arranger *arranger, Stmt *stmt) {
    return has_effect(&(Organiser){(Arranger *)arranger, .arena = arranger->arena}, stmt);
}

bool organise_team(Arranger *arranger) {
    Organiser organiser = {arranger, .arena = arranger->arena};
    Stmt *body = arranger->nest->body;
    organise_block(&organiser, body, &(Touches){0});
    if (arranger->arrangement->team_arrays.count > 0) { /* its last iteration had them too */
        StmtVec stmts = {0};
        add_team_call(&organiser, &stmts, "wait", NULL, body->place);
        note_wait(&organiser, GPUPP_TEAM_WAITS);
        VEC_EACH (stmt, body->block)
            VEC_PUSH(organiser.arena, stmts, *stmt);
        body->block = stmts;
    }
    return !organiser.has_failed;
}
