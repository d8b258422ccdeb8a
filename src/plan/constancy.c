/* The stub loads bounds, variables and hoisted members once. Under another name one of those may be
 * a reduction's target, or part of an array that the loop fills, which only their addresses show.
 */
#include "ir/expr.h"
#include "ir/walk.h"
#include "plan/steps.h"

typedef struct {
    Arena *arena;
    LaunchPlan *launch;

    Map listed; /* by text */
    bool is_in_bound;
} Search;

static bool may_have_alias(const Expr *lvalue) {
    const Symbol *whole = expr_variable(lvalue);
    return !whole || whole->is_address_taken || whole->storage == STORAGE_EXTERNAL;
}

static bool may_be_target(const Nest *nest, const Type *type) {
    VEC_EACH (reduction, nest->reductions)
        if (!reduction->is_section && type_same(reduction->value->type, type) &&
            may_have_alias(reduction->clause->target.base.expr))
            return true;
    return false;
}

static bool may_be_element(const Footprint *footprint, const Type *type) {
    VEC_EACH (root, footprint->roots) {
        const Type *array = root->pointer ? root->pointer->type : root->symbol->type;
        if (root->is_written && array->target && type_same(type_innermost(array->target), type))
            return true;
    }
    return false;
}

/* The kernel has a copy of a variable that is passed by value, and reads other memory itself. */
static bool is_loaded_by_stub(const Search *search, const Expr *lvalue, bool is_hoisted) {
    const Symbol *whole = expr_variable(lvalue);
    if (whole && symbol_is_embedded(whole))
        return false;
    const Variable *variable = whole ? nest_variable(search->launch->outer.nest, whole) : NULL;
    if (!whole || (variable && variable->role == ROLE_MEMORY))
        return is_hoisted || search->is_in_bound;
    VEC_EACH (passed, search->launch->passed)
        if (passed->symbol == whole)
            return passed->by_address && variable && variable->role == ROLE_VALUE &&
                   !expr_find_kind(lvalue, EXPR_INDEX);
    return false;
}

static bool is_number_in_memory(const Expr *expr) {
    return type_is_arithmetic(expr->type) &&
           (expr->kind == EXPR_SYMBOL || expr_is_indirect(expr) ||
            (expr->kind == EXPR_MEMBER && !expr->member.field->is_bit_field));
}

static bool note_load(Expr *expr, void *context) {
    Search *search = context;
    LaunchPlan *launch = search->launch;
    Expr *hoisted = expr->kind == EXPR_SYMBOL
                        ? map_get(&launch->outer.nest->hoisted_values, expr->symbol)
                        : NULL;
    Expr *lvalue = hoisted ? hoisted : expr;
    if (is_number_in_memory(lvalue) && may_have_alias(lvalue) &&
        is_loaded_by_stub(search, lvalue, hoisted != NULL) &&
        (may_be_target(launch->outer.nest, lvalue->type) ||
         (search->is_in_bound && may_be_element(launch->footprint, lvalue->type)))) {
        const char *text = expr_describe(search->arena, lvalue);
        if (!map_get_string(&search->listed, text))
            VEC_PUSH(search->arena, launch->constants, lvalue);
        map_put_string(search->arena, &search->listed, text, lvalue);
    }
    /* Working out the address of what a bound may not read could fault. */
    return !search->is_in_bound || expr->kind == EXPR_CONVERT ||
           (expr->kind == EXPR_BINARY && expr->binary.op < BINARY_AND);
}

void plan_constancy_checks(Arena *arena, LaunchPlan *launch) {
    Search search = {arena, launch, .is_in_bound = true};
    const Walker walker = {.expr = note_load, .context = &search};

    VEC_EACH (loop, launch->outer.nest->loops)
        if (!loop->is_ragged && !loop->stmt->loop.has_fixed_limits)
            walk_expr(&walker, loop->bound);
    search.is_in_bound = false;
    walk_stmt(&walker, launch->outer.nest->body);
}
