/* A block's array whose every element is only ever used by one thread becomes a variable of that
 * thread. The accumulators of a tiled algorithm are the usual case: in serial C they must be an
 * array, and in a kernel they belong in registers. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "schedule/schedule.h"

#include <string.h>

typedef struct {
    Stmt *declaration;
    const Nest *first_user;
    ExprVec uses;
    bool is_ruled_out;
} Candidate;

typedef struct {
    Arena *arena;
    const Nest *launch;
    const Nest *loop; /* the gpu_loop being searched, or NULL */
    Map candidates;   /* by symbol */
    VEC(Candidate *) in_order;
} Search;

/* Whether the gpu_loop gives each thread at most one iteration, and the same one every time. */
static bool has_fixed_owners(const Nest *launch, const Nest *nest) {
    const Spread spread = spread_of(nest, NULL);
    int64_t block[3];
    constant_block(launch, block);
    const char *axes = spread.axes[0] ? spread.axes : "xyz";
    VEC_EACH (loop, nest->loops) {
        int64_t start, step;
        if (!expr_constant(loop->start, &start) || start != 0 || loop->counts_down ||
            !expr_constant(loop->step, &step) || step != 1)
            return false;
    }
    for (int dimension = 0; dimension < spread.dimensions; dimension++) {
        int64_t threads = block[*axes++ - 'x'];
        while (dimension == spread.dimensions - 1 && *axes)
            threads *= block[*axes++ - 'x'];
        uint64_t extent = spread.constant_extent[dimension];
        if (extent == 0 || extent > (uint64_t)threads)
            return false;
    }
    return true;
}

static bool have_same_owners(const Nest *a, const Nest *b) {
    if (a->loops.count != b->loops.count ||
        strcmp(spread_of(a, NULL).axes, spread_of(b, NULL).axes) != 0)
        return false;
    for (size_t level = 0; level < a->loops.count; level++)
        if (loop_constant_trips(&a->loops.items[level]) !=
            loop_constant_trips(&b->loops.items[level]))
            return false;
    return true;
}

/* For `array[i][j]`, with just the loop's counters in their order, the array; else NULL. */
static const Symbol *array_by_counters(const Expr *expr, const Nest *nest) {
    for (size_t level = nest->loops.count; level-- > 0;) {
        if (!expr || expr->kind != EXPR_INDEX)
            return NULL;
        const Expr *subscript = expr->index.offset;
        if (subscript->kind != EXPR_SYMBOL || subscript->symbol != nest->loops.items[level].counter)
            return NULL;
        expr = expr_decayed_array(expr->index.pointer);
    }
    return expr && expr->kind == EXPR_SYMBOL ? expr->symbol : NULL;
}

static bool rule_out(Expr *expr, void *context) {
    const Search *search = context;
    Candidate *candidate =
        expr->kind == EXPR_SYMBOL ? map_get(&search->candidates, expr->symbol) : NULL;
    if (candidate)
        candidate->is_ruled_out = true;
    return true;
}

static bool note_use(Expr *expr, void *context) {
    Search *search = context;
    if (expr->kind == EXPR_UNARY && expr->unary.op == UNARY_ADDRESS) {
        walk_expr(&(Walker){.expr = rule_out, .context = search}, expr);
        return false;
    }
    const Symbol *array = search->loop ? array_by_counters(expr, search->loop) : NULL;
    Candidate *candidate = array ? map_get(&search->candidates, array) : NULL;
    if (!candidate || !type_is_arithmetic(expr->type))
        return rule_out(expr, search);
    if (!candidate->first_user)
        candidate->first_user = search->loop;
    candidate->is_ruled_out |= !has_fixed_owners(search->launch, search->loop) ||
                               !have_same_owners(candidate->first_user, search->loop) ||
                               nest_variable(search->loop, array)->role != ROLE_MEMORY;
    VEC_PUSH(search->arena, candidate->uses, expr);
    return false;
}

static bool note_stmt(Stmt *stmt, void *context) {
    Search *search = context;
    const Nest *inner = nest_inner(search->launch, stmt);
    if (inner) {
        search->loop = inner;
        walk_stmt_children(&(Walker){note_stmt, note_use, search}, stmt);
        search->loop = NULL;
        return false;
    }
    if (stmt->kind == STMT_ATOMIC)
        walk_expr(&(Walker){.expr = rule_out, .context = search}, stmt->atomic.target);
    if (stmt->kind == STMT_DECLARE && !search->loop && !stmt->declare.initializer &&
        stmt->declare.symbol->type->kind == TYPE_ARRAY && stmt->declare.symbol->type->size > 0 &&
        !symbol_is_static(stmt->declare.symbol)) {
        Candidate *candidate = ARENA_NEW(search->arena, Candidate);
        candidate->declaration = stmt;
        map_put(search->arena, &search->candidates, stmt->declare.symbol, candidate);
        VEC_PUSH(search->arena, search->in_order, candidate);
    }
    return true;
}

const Nest *promote_own_elements(Compiler *compiler, const Nest *given) {
    if (given->inner.count == 0)
        return given;
    Arena *arena = compiler->arena;
    const Nest *launch = nest_clone(arena, given);
    Search search = {.arena = arena, .launch = launch};
    walk_stmt(&(Walker){note_stmt, note_use, &search}, launch->body);
    VEC_EACH (each, search.in_order) {
        const Candidate *candidate = *each;
        if (candidate->is_ruled_out || !candidate->uses.count)
            continue;
        Symbol **symbol = &candidate->declaration->declare.symbol;
        Function *owner = (*symbol)->owner;
        *symbol =
            symbol_new(arena, (*symbol)->name, candidate->uses.items[0]->type, (*symbol)->place);
        (*symbol)->owner = owner;
        VEC_EACH (use, candidate->uses)
            **use = *expr_symbol(arena, *symbol, (*use)->place);
    }
    return launch;
}
