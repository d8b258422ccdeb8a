#include "residency/functions.h"

#include "directive/openmp.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "residency/lvalues.h"
#include "residency/thread_numbers.h"

#include <string.h>

const FunctionFacts *function_facts(const Functions *functions, const Function *function) {
    return function ? map_get(&functions->by_function, function) : NULL;
}

bool function_is_offered(const FunctionFacts *facts) {
    return facts->traits & LAUNCHES && !facts->function->is_static &&
           strcmp(facts->function->name, "main") != 0;
}

static FunctionFacts *facts_for(Functions *functions, Function *function) {
    FunctionFacts *facts = map_get(&functions->by_function, function);
    if (facts)
        return facts;
    facts = ARENA_NEW(functions->arena, FunctionFacts);
    facts->function = function;
    facts->is_editable =
        map_get(&functions->units, function->unit) && !span_is_empty(function->body->span);
    if (function->differs_on_host)
        facts->why_unseen = "the host compiler preprocesses differently";
    map_put(functions->arena, &functions->by_function, function, facts);
    VEC_PUSH(functions->arena, functions->all, facts);
    return facts;
}

/* Another file's directive is that file's to decide. */
bool stmt_is_launch(const Functions *functions, const Stmt *stmt) {
    return map_get(&functions->launched, stmt) ||
           (stmt_is_directive(stmt, DIRECTIVE_LAUNCH) &&
            !map_get(&functions->units, stmt->place.file->text));
}

bool stmt_is_do_once(const Stmt *stmt) {
    int64_t repeats = 1;
    return stmt->kind == STMT_DO && expr_constant(stmt->loop.condition, &repeats) && !repeats;
}

typedef struct {
    const Functions *functions;
    bool is_found;
} Search;

static bool find_launch(Stmt *stmt, void *context) {
    Search *search = context;
    search->is_found |= stmt_is_launch(search->functions, stmt);
    return !search->is_found;
}

static bool find_launching_call(Expr *expr, void *context) {
    Search *search = context;
    const FunctionFacts *callee =
        expr->kind == EXPR_CALL ? function_facts(search->functions, expr->call.function) : NULL;
    search->is_found |=
        callee ? (callee->traits & LAUNCHES) != 0
               : expr->kind == EXPR_CALL && call_read(search->functions, expr).may_launch;
    return !search->is_found;
}

bool stmt_leads_to_launch(const Functions *functions, Stmt *stmt) {
    Search search = {functions, false};
    walk_stmt(&(Walker){find_launch, find_launching_call, &search}, stmt);
    return search.is_found;
}

static bool find_call_for_whole_team(Expr *expr, void *context) {
    Search *search = context;
    if (expr->kind != EXPR_CALL)
        return true;
    const FunctionFacts *callee = function_facts(search->functions, expr->call.function);
    search->is_found |= callee && callee->traits & NEEDS_WHOLE_TEAM;
    const Call call = call_read(search->functions, expr);
    VEC_EACH (target, call.targets)
        search->is_found |= ((*target)->traits & NEEDS_WHOLE_TEAM) != 0;
    return !search->is_found;
}

static bool is_host_code(Stmt *stmt, void *context) {
    return !stmt_is_launch(((const Search *)context)->functions, stmt);
}

bool stmt_starts_team_of_one(const Functions *functions, Stmt *stmt) {
    if (!(openmp_read(stmt->foreign_pragma) & OPENMP_STARTS_TEAM) || span_is_empty(stmt->span) ||
        stmt->kind == STMT_DIRECTIVE || !stmt_leads_to_launch(functions, stmt))
        return false;
    Search search = {functions, shares_work_blindly(functions->arena, stmt)};
    walk_stmt(&(Walker){is_host_code, find_call_for_whole_team, &search}, stmt);
    return !search.is_found;
}

/* In a larger team nothing stays on the device, so there a construct that starts none is harmless
 * too. */
Construct construct_of(const Functions *functions, const Stmt *stmt) {
    const unsigned traits = functions->uses_openmp ? openmp_read(stmt->foreign_pragma) : 0;
    if (!traits)
        return CONSTRUCT_NONE;
    if (!functions->has_teams_of_one || functions->regions.has_any ||
        traits & (OPENMP_REORDERS | OPENMP_USES_MEMORY))
        return CONSTRUCT_OPAQUE;
    if (traits & OPENMP_STARTS_TEAM && !stmt_starts_team_of_one(functions, (Stmt *)stmt))
        return CONSTRUCT_OPAQUE;
    if (!(traits & (OPENMP_BINDS_LOOP | OPENMP_ATOMIC)))
        return CONSTRUCT_NONE;
    return stmt_leads_to_launch(functions, (Stmt *)stmt) ? CONSTRUCT_OPAQUE : CONSTRUCT_WHOLE;
}

static Function *function_named(const Expr *pointer) {
    pointer = expr_without_casts(pointer);
    return pointer->kind == EXPR_FUNCTION ? pointer->function : NULL;
}

/* Reads one function's own text. */
typedef struct {
    Functions *functions;
    FunctionFacts *facts;
    Walker walker;
} Surveyor;

static void note_callee(Surveyor *surveyor, Function *callee) {
    if (callee && callee->body)
        VEC_PUSH(surveyor->functions->arena, facts_for(surveyor->functions, callee)->callers,
                 surveyor->facts);
    else
        surveyor->facts->traits |= TOUCHES | NEEDS_EDITS | CALLS_UNSEEN;
}

/* With regions, what is handed to a callee depends on its arguments, which a flush sees to. */
static bool may_be_guarded_target(const Functions *functions, const Expr *call,
                                  const Function *target) {
    return !functions->regions.has_any && target->body && !target->is_weak &&
           map_get(&functions->units, target->unit) && call_may_lead_to(call, target);
}

static void survey_call(Surveyor *surveyor, const Expr *call) {
    HostCall library;
    for (size_t i = 0;
         !call->call.function && i < surveyor->functions->surroundings->addressed.count; i++) {
        Function *target = surveyor->functions->surroundings->addressed.items[i];
        if (may_be_guarded_target(surveyor->functions, call, target))
            note_callee(surveyor, target);
    }
    if (!host_call_read(surveyor->functions->arena, &surveyor->functions->guarded_variables, call,
                        &library)) {
        note_callee(surveyor, call->call.function);
        return;
    }
    unsigned *traits = &surveyor->facts->traits;
    *traits |= (library.kind == HOST_LAUNCHING ? LAUNCHES : 0) |
               (library.kind == HOST_CLOCK ? READS_CLOCK : 0) | (library.uses.count ? TOUCHES : 0) |
               (library.writes_memory ? WRITES : 0);
    if (library.freed || library.reallocated || library.stream || library.format ||
        library.callback)
        *traits |= TOUCHES | NEEDS_EDITS;
    if (library.callback)
        note_callee(surveyor, function_named(library.callback));
}

static bool survey_expr(Expr *expr, void *context) {
    Surveyor *surveyor = context;
    unsigned *traits = &surveyor->facts->traits;
    if (expr_is_load(expr) && lvalue_may_be_resident(&surveyor->functions->guarded_variables, expr))
        *traits |= TOUCHES;
    if (expr->kind == EXPR_UNSUPPORTED || (expr_is_load(expr) && lvalue_synchronises(expr)))
        *traits |= TOUCHES | NEEDS_EDITS;
    const Expr *written = expr_written_lvalue(expr);
    if (written && (!expr_variable(written) || symbol_is_static(expr_variable(written))))
        *traits |= WRITES;
    if (expr->kind == EXPR_CALL)
        survey_call(surveyor, expr);
    return true;
}

/* The length of a parameter's rows is computed before any guard could run. */
static bool has_hidden_code(Surveyor *surveyor, Stmt *declaration) {
    const Stmt *body = surveyor->facts->function->body;
    if (!declaration->declare.symbol->host_text || declaration->place.offset >= body->place.offset)
        return false;
    unsigned before = surveyor->facts->traits;
    surveyor->facts->traits = 0;
    size_t known = surveyor->functions->all.count;
    walk_stmt_children(&surveyor->walker, declaration);
    bool has_any = surveyor->facts->traits || surveyor->functions->all.count > known;
    surveyor->facts->traits |= before;
    return has_any;
}

static bool survey_stmt(Stmt *stmt, void *context) {
    Surveyor *surveyor = context;
    FunctionFacts *facts = surveyor->facts;
    if (surveyor->functions->uses_openmp && openmp_read(stmt->foreign_pragma))
        facts->traits |= TOUCHES | NEEDS_EDITS;
    switch (stmt->kind) {
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_GOTO: facts->traits |= LOOPS; break;
    case STMT_DO: facts->traits |= stmt_is_do_once(stmt) ? 0 : LOOPS; break;
    case STMT_DECLARE:
        if (stmt->declare.symbol->has_cleanup)
            facts->why_unseen = "has a variable with a cleanup attribute";
        else if (has_hidden_code(surveyor, stmt))
            facts->why_unseen = "reads memory for the size of a parameter";
        break;
    case STMT_DIRECTIVE:
        if (directive_changes_host_code(stmt->directive.directive->kind))
            facts->traits |=
                TOUCHES | NEEDS_EDITS |
                (stmt_is_launch(surveyor->functions, stmt) || stmt_moves_listed_data(stmt)
                     ? LAUNCHES
                     : 0);
        return !stmt_is_launch(surveyor->functions, stmt);

    case STMT_UNSUPPORTED: facts->traits |= TOUCHES | NEEDS_EDITS; break;
    default: break;
    }
    return true;
}

/* A function whose text cannot be edited is guarded as a whole, which needs all its accesses. */
static const char *why_unseen(const Functions *functions, const FunctionFacts *facts) {
    if (facts->why_unseen || facts->is_editable)
        return facts->why_unseen;
    if (facts->traits & LAUNCHES && !map_get(&functions->units, facts->function->unit))
        return NULL;
    return facts->traits & (LAUNCHES | NEEDS_EDITS)
               ? "is outside this file's own text, and does more than read and write memory"
               : NULL;
}

static unsigned traits_for_callers(const Functions *functions, const FunctionFacts *facts) {
    if (why_unseen(functions, facts))
        return TOUCHES | NEEDS_EDITS | CALLS_UNSEEN |
               (facts->traits & (READS_CLOCK | NEEDS_WHOLE_TEAM));
    return facts->traits;
}

static void pass_traits_up(Functions *functions) {
    VEC(FunctionFacts *) pending = {0};
    VEC_EACH (facts, functions->all)
        VEC_PUSH(functions->arena, pending, *facts);
    while (pending.count) {
        const FunctionFacts *callee = pending.items[--pending.count];
        const unsigned traits = traits_for_callers(functions, callee);
        VEC_EACH (caller, callee->callers)
            if (traits & ~(*caller)->traits) {
                (*caller)->traits |= traits;
                VEC_PUSH(functions->arena, pending, *caller);
            }
    }
}

Functions functions_survey(Arena *arena, const UnitVec *units, Map launched) {
    Functions functions = {
        .arena = arena, .surroundings = units->items[0]->surroundings, .launched = launched};
    functions.regions = regions_survey(arena, units, &functions.guarded_variables);
    functions.meets_listed_data = functions.regions.has_any;
    VEC_EACH (unit, *units) {
        map_add(arena, &functions.units, (*unit)->file);
        map_add(arena, &functions.units, (*unit)->file->text);
        functions.uses_openmp |= (*unit)->uses_openmp;
        functions.has_teams_of_one |= (*unit)->uses_openmp && (*unit)->launches_openmp_loops;
    }
    VEC_EACH (unit, *units)
        VEC_EACH (function, (*unit)->functions)
            if ((*function)->body)
                facts_for(&functions, *function);
    for (size_t i = 0; i < functions.all.count; i++) {
        Surveyor surveyor = {.functions = &functions, .facts = functions.all.items[i]};
        surveyor.walker = (Walker){survey_stmt, survey_expr, &surveyor};
        walk_stmt(&surveyor.walker, surveyor.facts->function->body);
        if (functions.has_teams_of_one &&
            shares_work_blindly(arena, surveyor.facts->function->body))
            surveyor.facts->traits |= NEEDS_WHOLE_TEAM;
    }
    pass_traits_up(&functions);
    VEC_EACH (item, functions.all) {
        FunctionFacts *facts = *item;
        facts->why_unseen = why_unseen(&functions, facts);
        functions.meets_listed_data |=
            facts->is_editable && facts->traits & LAUNCHES &&
            (function_is_offered(facts) || facts->function->is_address_taken);
    }
    return functions;
}

static Call unseen(const Functions *functions, const Function *callee, const char *clause,
                   const char *remedy) {
    return (Call){
        .kind = CALL_UNSEEN,
        .why = arena_printf(functions->arena, "a call to '%s', which %s", callee->name, clause),
        .remedy = remedy};
}

static Call read_library_call(const Functions *functions, const Expr *expr) {
    const Function *function = expr->call.function;
    Call call = {.kind = CALL_LIBRARY};
    if (!host_call_read(functions->arena, &functions->guarded_variables, expr, &call.library)) {
        if (host_function(function))
            return unseen(functions, function, "has a format that gpupp cannot read",
                          "write the format as a literal");
        if (function->is_library)
            return unseen(functions, function, "gpupp does not know", NULL);
        return unseen(functions, function, "gpupp cannot see",
                      "compile and link its file with gpupp-cc, or name it with --with");
    }
    if (call.library.kind == HOST_LAUNCHING)
        call.kind = CALL_LAUNCHING;
    if (!call.library.callback)
        return call;
    call.callee = function_facts(functions, function_named(call.library.callback));
    if (call.callee && call.callee->is_editable && !call.callee->why_unseen &&
        !(call.callee->traits & LAUNCHES))
        return call;
    return unseen(functions, function, "calls a function that gpupp cannot guard",
                  "pass it a function of this file by name");
}

static Call read_pointer_call(const Functions *functions, const Expr *expr) {
    Call call = {CALL_UNSEEN, .why = "a call through a pointer",
                 .remedy = "call the function by name"};
    VEC_EACH (function, functions->surroundings->addressed) {
        const FunctionFacts *target = function_facts(functions, *function);
        if (!target || !target->is_editable || target->why_unseen ||
            !may_be_guarded_target(functions, expr, *function))
            continue;
        VEC_PUSH(functions->arena, call.targets, target);
        call.may_launch |= (target->traits & LAUNCHES) != 0;
    }
    return call;
}

Call call_read(const Functions *functions, const Expr *call) {
    const Function *function = call->call.function;
    if (!function)
        return read_pointer_call(functions, call);
    const FunctionFacts *callee = function_facts(functions, function);
    if (!callee)
        return read_library_call(functions, call);
    if (callee->why_unseen)
        return unseen(functions, function, callee->why_unseen, NULL);
    return (Call){.kind = callee->traits & LAUNCHES ? CALL_LAUNCHING : CALL_VISIBLE,
                  .callee = callee};
}
