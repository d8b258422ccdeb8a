/* A kernel drops OpenMP's pragmas. That is harmless unless one guards a write, or repeats code. */
#include "check/lowered.h"
#include "ir/expr.h"
#include "ir/walk.h"

#include <ctype.h>
#include <string.h>

static bool has_word(const char *text, const char *word) {
    size_t length = strlen(word);
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0 && (at == text || isspace((unsigned char)at[-1])) &&
            strncmp(at, word, length) == 0 && !isalnum((unsigned char)at[length]) &&
            at[length] != '_')
            return true;
    }
    return false;
}

typedef struct {
    Calls *calls;
    bool is_found;
} WriteSearch;

static bool skip_atomic(Stmt *stmt, void *context) {
    (void)context;
    return stmt->kind != STMT_ATOMIC;
}

/* Writes to scalars need no search: every one of those gets its own verdict. */
static bool look_for_plain_write(Expr *expr, void *context) {
    WriteSearch *search = context;
    const Expr *target = expr_written_lvalue(expr);
    for (; target; target = expr_enclosing_lvalue(target))
        search->is_found |= expr_is_indirect(target);
    if (expr->kind == EXPR_CALL) {
        Effects effects = expr_effects(search->calls, expr);
        search->is_found |= effects.writes_memory && !effects.uses_atomics;
    }
    return !search->is_found;
}

static const char *problem_with(Compiler *compiler, Stmt *stmt) {
    const char *pragma = stmt->foreign_pragma;
    if (has_word(pragma, "parallel") && !has_word(pragma, "for") && !has_word(pragma, "loop") &&
        !has_word(pragma, "sections"))
        return compiler->unit->uses_openmp
                   ? "a kernel cannot start an 'omp parallel' region; remove it"
                   : NULL;
    bool guards =
        has_word(pragma, "critical") || (has_word(pragma, "ordered") && !has_word(pragma, "for")) ||
        (has_word(pragma, "atomic") && !has_word(pragma, "read") && !has_word(pragma, "write"));
    WriteSearch search = {.calls = compiler->calls};
    if (guards)
        walk_stmt(&(Walker){skip_atomic, look_for_plain_write, &search}, stmt);
    return search.is_found ? arena_printf(compiler->arena,
                                          "'%s' does not protect this in a kernel; add "
                                          "'#pragma gpu_atomic' to each update",
                                          pragma)
                           : NULL;
}

static bool check_stmt(Stmt *stmt, void *context) {
    Compiler *compiler = context;
    const char *pragma = stmt->foreign_pragma;
    const char *problem = pragma && has_word(pragma, "omp") ? problem_with(compiler, stmt) : NULL;
    if (problem && compiler->unit->uses_openmp)
        diag_error(compiler->diags, stmt->place, "%s", problem);
    else if (problem)
        diag_warning(compiler->diags, stmt->place, "%s", problem);
    return !problem;
}

void check_openmp_pragmas(Compiler *compiler, Stmt *code) {
    walk_stmt(&(Walker){.stmt = check_stmt, .context = compiler}, code);
}
