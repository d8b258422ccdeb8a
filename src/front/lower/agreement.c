/* A loop may be translated only if the host compiler reads it as libclang does. */
#include "front/lower/lower.h"
#include "ir/walk.h"

typedef struct {
    Lowering *lower;
    const Stmt *launch;
    Dependence dependence;
} Check;

/* The text that gives a local variable its type: from the start of its declaration to its
 * initialiser. */
static Span declarator_span(const File *file, const Symbol *symbol) {
    Span span = {symbol->place.offset, symbol->place.offset};
    for (const FileToken *token = file_code_before(file, span.begin);
         token && !file_token_is(file, token, ";") && !file_token_is(file, token, "{") &&
         !file_token_is(file, token, "}") &&
         !(symbol->storage == STORAGE_PARAMETER && file_token_is(file, token, ","));
         token = file_code_before(file, span.begin))
        span.begin = token->token.begin;
    for (const FileToken *token = file_code_from(file, span.end);
         token && !file_token_is(file, token, ";") && !file_token_is(file, token, "=") &&
         !file_token_is(file, token, ",") && !file_token_is(file, token, "{");
         token = file_code_from(file, span.end))
        span.end = token->token.end;
    return span;
}

static bool check_variable(Expr *expr, void *context) {
    Check *check = context;
    File *main = check->lower->reader->main;
    const Symbol *symbol = expr->kind == EXPR_SYMBOL ? expr->symbol : NULL;
    if (!check->dependence.place.file && symbol && symbol->owner &&
        symbol->place.file == &main->source && symbol->place.offset < check->launch->span.begin) {
        check->dependence =
            differences_within(check->lower->differences, main, declarator_span(main, symbol));
        if (check->dependence.place.file)
            check->dependence.place = expr->place;
    }
    return !check->dependence.place.file;
}

static bool check_launch(Stmt *stmt, void *context) {
    Lowering *lower = context;
    if (stmt->kind != STMT_DIRECTIVE || stmt->directive.directive->kind != DIRECTIVE_LAUNCH)
        return true;
    Stmt *loop = stmt->directive.body;
    Span span = {loop->place.offset, stmt->span.end};
    Check check = {lower, stmt, differences_within(lower->differences, lower->reader->main, span)};
    walk_stmt(&(Walker){.expr = check_variable, .context = &check}, loop);
    if (!check.dependence.place.file)
        return false;
    diag_error(lower->reader->diags, check.dependence.place,
               "the host compiler reads this differently from gpupp, so the kernel would not do "
               "what the loop does");
    dependence_explain(lower->reader->diags, check.dependence);
    *stmt = (Stmt){.kind = STMT_BLOCK, .place = stmt->place};
    VEC_PUSH(lower->arena, stmt->block, loop);
    return false;
}

void check_agreement_with_host(Lowering *lower, Function *function, CXCursor definition) {
    if (!lower->differences)
        return;
    function->differs_on_host =
        differences_in_declaration(lower->differences, definition).place.file != NULL;
    if (function->differs_on_host && lower->reader->input->is_translated)
        walk_stmt(&(Walker){.stmt = check_launch, .context = lower}, function->body);
}
