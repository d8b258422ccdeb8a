/* What a back end cannot do. */
#include "check/checks.h"

#include "ir/expr.h"
#include "ir/format.h"
#include "ir/library.h"
#include "ir/walk.h"
#include <string.h>

typedef enum {
    FEATURE_RECURSION,
    FEATURE_STOPPING,
    FEATURE_PRINTED_WIDTH,
    FEATURE_PRINTED_STRING,
    FEATURE_WIDE_INTEGER,
    FEATURE_STDERR,
    FEATURE_COUNT
} Feature;

static const struct {
    unsigned lacking; /* a bit per back end */
    const char *name, *way_out;
} features[FEATURE_COUNT] = {
    [FEATURE_RECURSION] = {1U << BACKEND_SYCL, "recursion", "rewrite the function with a loop"},
    [FEATURE_STOPPING] = {1U << BACKEND_SYCL,
                          "exit, abort or assert in a kernel, nor a call through a pointer",
                          "record the failure with reduce(||:failed) and stop after the loop; "
                          "-DNDEBUG removes an assert"},
    [FEATURE_PRINTED_WIDTH] = {1U << BACKEND_SYCL, "'*' in the format of a kernel's printf",
                               "write the width in the format"},
    [FEATURE_PRINTED_STRING] = {1U << BACKEND_SYCL,
                                "printing a string other than a literal in a kernel",
                                "print its characters with %c, or print it after the loop"},
    [FEATURE_STDERR] = {1U << BACKEND_SYCL, "writing to stderr in a kernel", "use printf"},
    [FEATURE_WIDE_INTEGER] = {1U << BACKEND_SYCL, "__int128", "use a 64-bit type"},
};

typedef struct {
    Compiler *compiler;
    bool is_sought[FEATURE_COUNT];
    const Reached *visiting; /* NULL in the launch itself */
} Search;

static void report(Search *search, Feature feature, const Expr *use) {
    const Compiler *compiler = search->compiler;
    if (!search->is_sought[feature])
        return;
    search->is_sought[feature] = false;
    diag_error(compiler->diags, use->place, "the %s back end does not support %s",
               backend_name(compiler->backend), features[feature].name);
    diag_note(compiler->diags, use->place, "%s", features[feature].way_out);
    for (const Reached *link = search->visiting; link; link = link->caller)
        diag_note(compiler->diags, link->call->place, "'%s' is called here", link->function->name);
}

static void check_format(Search *search, const Expr *call) {
    Format format = format_read(search->compiler->arena, call);
    VEC_EACH (piece, format.pieces) {
        if (piece->width_argument)
            report(search, FEATURE_PRINTED_WIDTH, call);
        if (piece->conversion == 's' && piece->argument &&
            expr_without_casts(piece->argument)->kind != EXPR_STRING)
            report(search, FEATURE_PRINTED_STRING, call);
    }
}

static bool check_expr(Expr *expr, void *context) {
    Search *search = context;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    const LibraryFunction *library = library_function(callee);
    if (expr->type->kind == TYPE_INTEGER && expr->type->size > type_long.size)
        report(search, FEATURE_WIDE_INTEGER, expr);
    if (library && library->kind == LIBRARY_STOP)
        report(search, FEATURE_STOPPING, expr);
    else if (library && strcmp(library->name, "gpupp_print_error") == 0)
        report(search, FEATURE_STDERR, expr);
    else if (library && library->kind == LIBRARY_PRINT)
        check_format(search, expr);
    else if (callee && !library && search->visiting &&
             function_leads_to(search->compiler->calls, callee, search->visiting->function))
        report(search, FEATURE_RECURSION, expr);
    return true;
}

void check_backend_support(Compiler *compiler, Launch *launch) {
    Search search = {.compiler = compiler};
    bool lacks_any = false;
    for (int feature = 0; feature < FEATURE_COUNT; feature++) {
        search.is_sought[feature] = features[feature].lacking >> compiler->backend & 1;
        lacks_any |= search.is_sought[feature];
    }
    if (!lacks_any)
        return;
    const Walker walker = {.expr = check_expr, .context = &search};
    const ReachedVec callees =
        functions_reached(compiler->calls, &launch->nest->effects.calls, NULL, NULL);
    walk_stmt(&walker, launch->nest->body);
    VEC_EACH (callee, callees) {
        search.visiting = *callee;
        walk_stmt(&walker, (*callee)->function->body);
    }
}
