#include "outline/kernel_code.h"

#include "ir/walk.h"

typedef struct {
    Walker walker;
    Map inner_nests; /* by statement */
    bool (*visit)(Expr *expr, void *context);
    void *context;
} KernelWalk;

static void walk_nest(const KernelWalk *walk, const Nest *nest, bool with_all_bounds) {
    VEC_EACH (loop, nest->loops) {
        VEC_EACH (stmt, loop->prelude)
            walk_stmt(&walk->walker, *stmt);
        walk_expr(&walk->walker, loop->start);
        walk_expr(&walk->walker, with_all_bounds || loop->is_ragged ? loop->bound : NULL);
        walk_expr(&walk->walker, loop->step);
    }
    walk_stmt(&walk->walker, nest->body);
}

static bool visit_stmt(Stmt *stmt, void *context) {
    const KernelWalk *walk = context;
    const Nest *inner = map_get(&walk->inner_nests, stmt);
    if (inner)
        walk_nest(walk, inner, true);
    return !inner;
}

static bool visit_expr(Expr *expr, void *context) {
    const KernelWalk *walk = context;
    return walk->visit(expr, walk->context);
}

void walk_kernel_code(Arena *arena, const Nest *launch, bool with_host_bounds,
                      bool (*visit)(Expr *expr, void *context), void *context) {
    KernelWalk walk = {{visit_stmt, visit_expr, &walk}, {0}, visit, context};
    VEC_EACH (inner, launch->inner)
        map_put(arena, &walk.inner_nests, (*inner)->stmt, *inner);
    walk_nest(&walk, launch, with_host_bounds);
}
