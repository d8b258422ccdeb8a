/* A kernel drops OpenMP's pragmas. That is harmless unless one repeats code. */
#include "directive/openmp.h"
#include "check/lowered.h"
#include "ir/walk.h"

static bool check_stmt(Stmt *stmt, void *context) {
    Compiler *compiler = context;
    const unsigned traits = openmp_read(stmt->foreign_pragma);
    const bool repeats =
        traits & OPENMP_STARTS_TEAM && !(traits & (OPENMP_BINDS_LOOP | OPENMP_REORDERS));
    if (repeats)
        diag_error(compiler->diags, stmt->place,
                   "a kernel cannot start an 'omp parallel' region; remove it");
    return !repeats;
}

void check_openmp_pragmas(Compiler *compiler, Stmt *code) {
    if (compiler->unit->uses_openmp && !compiler->unit->launches_openmp_loops)
        walk_stmt(&(Walker){.stmt = check_stmt, .context = compiler}, code);
}
