/* Under --openmp-loops, an `omp for` must be launched once, and not by each thread of its team. */
#include "directive/openmp.h"
#include "ir/walk.h"
#include "residency/placer.h"

static bool find_region(Stmt *stmt, void *context) {
    Placer *placer = context;
    if (stmt_is_launch(&placer->functions, stmt))
        return false;
    if (stmt_starts_team_of_one(&placer->functions, stmt))
        placer_add(placer,
                   (Guard){GUARD_TEAM_OF_ONE, stmt->span, stmt->place,
                           .names_all = openmp_read(stmt->foreign_pragma) & OPENMP_NAMES_ALL});
    return true;
}

void place_teams_of_one(Placer *placer, const Function *function) {
    placer_turn_to(placer, function);
    if (placer->functions.has_teams_of_one)
        walk_stmt(&(Walker){.stmt = find_region, .context = placer}, function->body);
}
