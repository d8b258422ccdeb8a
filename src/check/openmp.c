/* A kernel drops OpenMP's pragmas. That is harmless unless one repeats code. */
#include "check/lowered.h"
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

static bool check_stmt(Stmt *stmt, void *context) {
    Compiler *compiler = context;
    const char *pragma = stmt->foreign_pragma;
    const bool repeats = pragma && has_word(pragma, "omp") && has_word(pragma, "parallel") &&
                         !has_word(pragma, "for") && !has_word(pragma, "loop") &&
                         !has_word(pragma, "sections");
    if (repeats)
        diag_error(compiler->diags, stmt->place,
                   "a kernel cannot start an 'omp parallel' region; remove it");
    return !repeats;
}

void check_openmp_pragmas(Compiler *compiler, Stmt *code) {
    if (compiler->unit->uses_openmp)
        walk_stmt(&(Walker){.stmt = check_stmt, .context = compiler}, code);
}
