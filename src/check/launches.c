/* Finds a unit's launches, and the loop directives that stand where they cannot. */
#include "check/checks.h"
#include "check/faults.h"
#include "ir/stmt.h"

typedef struct {
    Compiler *compiler;
    StmtVec launches;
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
    if (!is_launch && !finder->launch) {
        if (!compiler->may_lack_directives)
            diag_error(compiler->diags, place, MISPLACED_LOOP);
        return true;
    }
    if (finder->gpu_loop) {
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

LaunchVec find_launches(Compiler *compiler) {
    LaunchVec launches = {0};
    VEC_EACH (function, compiler->unit->functions) {
        Finder finder = {.compiler = compiler};
        walk_stmt(&(Walker){.stmt = find_nests, .context = &finder}, (*function)->body);
        check_jumps(compiler, *function, &finder.faulty);
        VEC_EACH (stmt, finder.launches)
            if (!map_get(&finder.faulty, *stmt))
                VEC_PUSH(compiler->arena, launches,
                         (Launch){.nest = nest_of_launch(compiler->arena, *function, *stmt)});
    }
    return launches;
}
