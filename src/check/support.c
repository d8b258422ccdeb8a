#include "check/support.h"

#include "base/map.h"
#include "ir/format.h"
#include "ir/library.h"
#include "ir/walk.h"

typedef enum {
    FEATURE_RECURSION,
    FEATURE_STOPPING,
    FEATURE_PRINTED_WIDTH,
    FEATURE_PRINTED_STRING,
    FEATURE_WIDE_INTEGER,
    FEATURE_COUNT
} Feature;

static const struct {
    unsigned lacking; /* a bit per back end */
    const char *name, *way_out;
} features[FEATURE_COUNT] = {
    [FEATURE_RECURSION] = {1U << BACKEND_SYCL, "recursion", "rewrite the function with a loop"},
    [FEATURE_STOPPING] = {1U << BACKEND_SYCL, "exit, abort or assert in a kernel",
                          "record the failure with reduce(||:failed) and stop after the loop; "
                          "-DNDEBUG removes an assert"},
    [FEATURE_PRINTED_WIDTH] = {1U << BACKEND_SYCL, "'*' in the format of a kernel's printf",
                               "write the width in the format"},
    [FEATURE_PRINTED_STRING] = {1U << BACKEND_SYCL,
                                "printing a string other than a literal in a kernel",
                                "print its characters with %c, or print it after the loop"},
    [FEATURE_WIDE_INTEGER] = {1U << BACKEND_SYCL, "__int128", "use a 64-bit type"},
};

/* A function that the launch reaches, and the first call found to lead there. */
typedef struct Reached {
    const Expr *call; /* NULL for the launch itself */
    struct Reached *caller;
    ExprVec calls;
    size_t next_call;
    bool is_on_path;
} Reached;

typedef struct {
    Arena *arena;
    Diags *diags;
    Backend backend;
    bool is_sought[FEATURE_COUNT];
    Map reached;
    Reached *visiting;
} Search;

static void report(Search *search, Feature feature, const Expr *use) {
    if (!search->is_sought[feature])
        return;
    search->is_sought[feature] = false;
    diag_error(search->diags, use->place, "the %s back end does not support %s",
               backend_name(search->backend), features[feature].name);
    diag_note(search->diags, use->place, "%s", features[feature].way_out);
    for (const Reached *link = search->visiting; link->call; link = link->caller)
        diag_note(search->diags, link->call->place, "'%s' is called here",
                  link->call->call.function->name);
}

static bool note_use(Expr *expr, void *context) {
    Search *search = context;
    if (expr->kind == EXPR_CALL && expr->call.function)
        VEC_PUSH(search->arena, search->visiting->calls, expr);
    if (expr->type->kind == TYPE_INTEGER && expr->type->size > type_long.size)
        report(search, FEATURE_WIDE_INTEGER, expr);
    return true;
}

static void enter(Search *search, const Expr *call, Stmt *body) {
    Reached *reached = ARENA_NEW(search->arena, Reached);
    *reached = (Reached){.call = call, .caller = search->visiting, .is_on_path = true};
    if (call)
        map_put(search->arena, &search->reached, call->call.function, reached);
    search->visiting = reached;
    walk_stmt(&(Walker){.expr = note_use, .context = search}, body);
}

static bool is_literal(const Expr *string) {
    while (string->kind == EXPR_CONVERT)
        string = string->convert.operand;
    return string->kind == EXPR_STRING;
}

static void check_format(Search *search, const Expr *call) {
    Format format = format_read(search->arena, call);
    VEC_EACH (piece, format.pieces) {
        if (piece->width_argument)
            report(search, FEATURE_PRINTED_WIDTH, call);
        if (piece->conversion == 's' && piece->argument && !is_literal(piece->argument))
            report(search, FEATURE_PRINTED_STRING, call);
    }
}

static void follow(Search *search, const Expr *call) {
    const Function *callee = call->call.function;
    const LibraryFunction *library = library_function(callee);
    const Reached *known = map_get(&search->reached, callee);
    if (library) {
        if (library->kind == LIBRARY_STOP)
            report(search, FEATURE_STOPPING, call);
        else if (library->kind == LIBRARY_PRINT)
            check_format(search, call);
    } else if (!known) {
        enter(search, call, callee->body);
    } else if (known->is_on_path) {
        report(search, FEATURE_RECURSION, call);
    }
}

void check_backend_support(Diags *diags, Backend backend, const Nest *nest) {
    Search search = {.diags = diags, .backend = backend};
    bool lacks_any = false;
    for (int feature = 0; feature < FEATURE_COUNT; feature++) {
        search.is_sought[feature] = features[feature].lacking >> backend & 1;
        lacks_any |= search.is_sought[feature];
    }
    if (!lacks_any)
        return;

    /* Depth first, without recursion, as a chain of calls may be of any length. */
    search.arena = arena_new();
    enter(&search, NULL, nest->body);
    while (search.visiting) {
        Reached *visiting = search.visiting;
        if (visiting->next_call < visiting->calls.count) {
            follow(&search, visiting->calls.items[visiting->next_call++]);
        } else {
            visiting->is_on_path = false;
            search.visiting = visiting->caller;
        }
    }
    arena_free(search.arena);
}
