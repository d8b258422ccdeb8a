/* Finds a unit's launches, and the loop directives that stand where they cannot. */
#include "check/checks.h"
#include "ir/stmt.h"

#include <string.h>

typedef struct {
    Compiler *compiler;
    StmtVec launches, loose_loops;
    Stmt *launch, *gpu_loop; /* around the walk */
    Map faulty;              /* directive statements */
} Finder;

static bool find_nests(Stmt *stmt, void *context) {
    Finder *finder = context;
    Compiler *compiler = finder->compiler;
    const bool is_launch = stmt_is_directive(stmt, DIRECTIVE_LAUNCH);
    if (!is_launch && !stmt_is_directive(stmt, DIRECTIVE_LOOP))
        return true;
    const Place place = stmt->directive.directive->place;
    if (is_launch && finder->launch)
        return false; /* the outer launch reports it */
    if (!is_launch && !finder->launch)
        VEC_PUSH(compiler->arena, finder->loose_loops, stmt);
    if (finder->gpu_loop && !is_launch) {
        diag_error(compiler->diags, place,
                   "a gpu_loop cannot stand inside another; use 'collapse' on the outer one");
        map_add(compiler->arena, &finder->faulty, finder->launch);
        return false;
    }
    if (is_launch)
        VEC_PUSH(compiler->arena, finder->launches, stmt);
    Stmt **around = is_launch ? &finder->launch : &finder->gpu_loop;
    *around = stmt;
    walk_stmt_children(&(Walker){.stmt = find_nests, .context = finder}, stmt);
    *around = NULL;
    return false;
}

typedef struct {
    const Function *function;
    Place place;
    bool is_beside_launch;
} LooseLoop;

/* Another file's launch may call a function that it can name, unless that launches too. */
static void check_loose_loop(Compiler *compiler, const LaunchVec *launches,
                             const LooseLoop *loose) {
    const Function *function = loose->function;
    if (compiler->may_lack_directives ||
        (!function->is_static && !loose->is_beside_launch && strcmp(function->name, "main") != 0))
        return;
    VEC_EACH (caller, compiler->unit->functions)
        if (*caller != function && !(*caller)->is_static && strcmp((*caller)->name, "main") != 0 &&
            function_leads_to(compiler->calls, *caller, function))
            return;
    VEC_EACH (launch, *launches) {
        const Effects effects = stmt_effects(compiler->calls, launch->nest->stmt);
        VEC_EACH (call, effects.calls)
            if (function_leads_to(compiler->calls, (*call)->call.function, function))
                return;
    }
    diag_error(compiler->diags, loose->place,
               "a gpu_loop must be written inside the loop of a gpu_launch, or in a function that "
               "one calls");
}

LaunchVec find_launches(Compiler *compiler) {
    LaunchVec launches = {0};
    VEC(LooseLoop) loose_loops = {0};
    VEC_EACH (function, compiler->unit->functions) {
        Finder finder = {.compiler = compiler};
        walk_stmt(&(Walker){.stmt = find_nests, .context = &finder}, (*function)->body);
        check_jumps(compiler, *function, &finder.faulty);
        VEC_EACH (stmt, finder.loose_loops)
            VEC_PUSH(compiler->arena, loose_loops,
                     (LooseLoop){*function, (*stmt)->directive.directive->place,
                                 finder.launches.count > 0});
        VEC_EACH (stmt, finder.launches)
            if (!map_get(&finder.faulty, *stmt))
                VEC_PUSH(compiler->arena, launches,
                         (Launch){.nest = nest_of_launch(compiler->arena, *function, *stmt)});
    }
    VEC_EACH (loose, loose_loops)
        check_loose_loop(compiler, &launches, loose);
    return launches;
}
