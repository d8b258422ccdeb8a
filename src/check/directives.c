/* Finds a unit's directives, and takes each launch through the checks in order. */
#include "check/faults.h"
#include "ir/walk.h"
#include "roles/uses.h"

typedef VEC(Draft *) DraftVec;

typedef struct {
    Checker *checker;
    Function *function;
    Walker walker;
    DraftVec launches;
    Draft *open; /* the innermost nest around the walk */
    Map faulty;  /* directive statements */
} Finder;

static Draft *new_draft(const Finder *finder, Stmt *stmt) {
    Arena *arena = finder->checker->arena;
    Draft *draft = ARENA_NEW(arena, Draft);
    draft->nest = ARENA_NEW(arena, Nest);
    draft->directive = stmt->directive.directive;
    draft->launch = finder->open;
    *draft->nest =
        (Nest){.stmt = stmt, .directive = draft->directive, .function = finder->function};
    list_declarations(finder->checker, draft);
    return draft;
}

static bool find_nests(Stmt *stmt, void *context) {
    Finder *finder = context;
    Arena *arena = finder->checker->arena;
    Draft *outer = finder->open;
    const Directive *directive = stmt->kind == STMT_DIRECTIVE ? stmt->directive.directive : NULL;
    if (!directive || (directive->kind != DIRECTIVE_LAUNCH && directive->kind != DIRECTIVE_LOOP))
        return true;
    if (directive->kind == DIRECTIVE_LAUNCH && outer)
        return false; /* the outer launch reports it */
    if (directive->kind == DIRECTIVE_LOOP && !outer) {
        if (!finder->checker->may_lack_directives)
            diag_error(finder->checker->diags, directive->place, MISPLACED_LOOP);
        return true;
    }
    if (outer && outer->launch) {
        diag_error(finder->checker->diags, directive->place,
                   "a gpu_loop cannot stand inside another; use 'collapse' on the outer one");
        map_put(arena, &finder->faulty, outer->launch->nest->stmt, finder);
        return false;
    }
    finder->open = new_draft(finder, stmt);
    if (outer) {
        VEC_PUSH(arena, outer->inner, finder->open);
        VEC_PUSH(arena, outer->nest->inner, finder->open->nest);
    } else {
        VEC_PUSH(arena, finder->launches, finder->open);
    }
    walk_stmt_children(&finder->walker, stmt);
    finder->open = outer;
    return false;
}

static bool has_errors_since(const Checker *checker, size_t count) {
    return diags_error_count(checker->diags) > count;
}

static void lower_nest_atomics(Checker *checker, Draft *draft) {
    lower_atomics(checker, draft->nest->body, draft);
    list_declarations(checker, draft);
}

/* A step runs only if those that it builds on found nothing, so that a fault is reported once. */
static bool lower_launch(Checker *checker, Draft *launch) {
    size_t errors = diags_error_count(checker->diags);
    if (!read_loops(checker, launch))
        return false;
    VEC_EACH (inner, launch->inner)
        read_loops(checker, *inner);
    if (has_errors_since(checker, errors) || !check_reachable_code(checker, launch))
        return false;
    check_array_sizes(checker, launch);
    read_clause_targets(checker, launch);
    VEC_EACH (inner, launch->inner)
        read_clause_targets(checker, *inner);
    if (has_errors_since(checker, errors))
        return false;
    lower_reductions(checker, launch);
    VEC_EACH (inner, launch->inner)
        lower_reductions(checker, *inner);
    if (has_errors_since(checker, errors))
        return false;
    VEC_EACH (inner, launch->inner)
        lower_nest_atomics(checker, *inner);
    lower_nest_atomics(checker, launch);
    check_openmp_pragmas(checker, launch->nest->body);
    return !has_errors_since(checker, errors);
}

static void finish_nest(Checker *checker, Draft *draft) {
    classify_variables(checker, draft);
    Nest *nest = draft->nest;
    nest->effects = stmt_effects(checker->calls, nest->stmt->directive.body);
    /* The nest's own loops do not count: they are spread over the threads. */
    nest->effects.has_loop = stmt_effects(checker->calls, nest->body).has_loop;
}

static bool finish_launch(Checker *checker, Draft *launch) {
    size_t errors = diags_error_count(checker->diags);
    VEC_EACH (inner, launch->inner)
        finish_nest(checker, *inner);
    finish_nest(checker, launch);
    check_operand_order(checker, launch);
    return !has_errors_since(checker, errors);
}

static void lower_function(Checker *checker, Function *function, DraftVec *lowered) {
    Finder finder = {.checker = checker, .function = function};
    finder.walker = (Walker){.stmt = find_nests, .context = &finder};
    walk_stmt(&finder.walker, function->body);
    check_jumps(checker, function, &finder.faulty);
    VEC_EACH (launch, finder.launches)
        if (!map_get(&finder.faulty, (*launch)->nest->stmt) && lower_launch(checker, *launch))
            VEC_PUSH(checker->arena, *lowered, *launch);
}

/* All rewriting comes first, because the flow analysis remembers what it has read. */
NestVec analyze_directives(Arena *arena, Diags *diags, Calls *calls, Unit *unit) {
    Checker checker = {.arena = arena, .diags = diags, .calls = calls, .unit = unit};
    checker.may_lack_directives = diags_error_count(diags) > 0;
    checker.flow = flow_new(arena, calls);
    checker.liveness = liveness_new(arena, calls, checker.flow, unit);
    DraftVec lowered = {0};
    NestVec launches = {0};
    VEC_EACH (function, unit->functions)
        lower_function(&checker, *function, &lowered);
    VEC_EACH (launch, lowered)
        if (finish_launch(&checker, *launch))
            VEC_PUSH(arena, launches, (*launch)->nest);
    return launches;
}
