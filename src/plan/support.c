#include "plan/support.h"

#include "base/map.h"
#include "ir/library.h"
#include "ir/walk.h"

typedef enum { FEATURE_RECURSION, FEATURE_STOPPING, FEATURE_COUNT } Feature;

static const bool lacks[BACKEND_COUNT][FEATURE_COUNT] = {
    [BACKEND_SYCL] = {[FEATURE_RECURSION] = true, [FEATURE_STOPPING] = true},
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

static bool note_call(Expr *expr, void *context) {
    Search *search = context;
    if (expr->kind == EXPR_CALL && expr->call.function)
        VEC_PUSH(search->arena, search->visiting->calls, expr);
    return true;
}

static void enter(Search *search, const Expr *call, Stmt *body) {
    Reached *reached = ARENA_NEW(search->arena, Reached);
    *reached = (Reached){.call = call, .caller = search->visiting, .is_on_path = true};
    if (call)
        map_put(search->arena, &search->reached, call->call.function, reached);
    search->visiting = reached;
    walk_stmt(&(Walker){.expr = note_call, .context = search}, body);
}

static void report(Search *search, Feature feature, const Expr *call) {
    if (!search->is_sought[feature])
        return;
    search->is_sought[feature] = false;
    const char *backend = backend_name(search->backend);
    const char *name = call->call.function->name;
    if (feature == FEATURE_RECURSION) {
        diag_error(search->diags, call->place, "the %s back end does not support recursion",
                   backend);
        diag_note(search->diags, call->place, "rewrite '%s' with a loop", name);
    } else {
        diag_error(search->diags, call->place,
                   "the %s back end does not support exit, abort or assert in a kernel", backend);
        diag_note(search->diags, call->place,
                  "record the failure with reduce(||:failed) and stop after the loop; -DNDEBUG "
                  "removes an assert");
    }
    for (const Reached *link = search->visiting; link->call; link = link->caller)
        diag_note(search->diags, link->call->place, "'%s' is called here",
                  link->call->call.function->name);
}

static void follow(Search *search, const Expr *call) {
    const Function *callee = call->call.function;
    const LibraryFunction *library = library_function(callee);
    const Reached *known = map_get(&search->reached, callee);
    if (library) {
        if (library->kind == LIBRARY_STOP)
            report(search, FEATURE_STOPPING, call);
    } else if (!known) {
        enter(search, call, callee->body);
    } else if (known->is_on_path) {
        report(search, FEATURE_RECURSION, call);
    }
}

void check_backend_support(Diags *diags, Backend backend, const Nest *nest) {
    Search search = {.diags = diags, .backend = backend};
    search.is_sought[FEATURE_RECURSION] =
        lacks[backend][FEATURE_RECURSION] && nest->effects.recurses;
    search.is_sought[FEATURE_STOPPING] = lacks[backend][FEATURE_STOPPING] && nest->effects.stops;
    if (!search.is_sought[FEATURE_RECURSION] && !search.is_sought[FEATURE_STOPPING])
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
