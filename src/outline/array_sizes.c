/* A launch's variable-length arrays get their room before the kernel starts, so their sizes must
 * be known by then. */
#include "check/checker.h"
#include "check/host_code.h"
#include "ir/expr.h"
#include "ir/walk.h"

enum { MOST_SUBSTITUTIONS = 64 };

typedef struct {
    Checker *checker;
    Draft *launch;
    Map written;
    SymbolVec arrays;
    int substitutions;
    const Expr *varying; /* the first variable that has no one value */
} Sizer;

static bool note_write(Expr *expr, void *context) {
    Sizer *sizer = context;
    const Expr *target = expr_written_lvalue(expr);
    const Symbol *variable = target ? expr_variable(target) : NULL;
    if (variable)
        map_put(sizer->checker->arena, &sizer->written, variable, sizer);
    return true;
}

static bool note_stmt(Stmt *stmt, void *context) {
    Sizer *sizer = context;
    if (stmt->kind == STMT_DECLARE && stmt->declare.symbol->type->kind == TYPE_ARRAY &&
        stmt->declare.symbol->type->extent)
        VEC_PUSH(sizer->checker->arena, sizer->arrays, stmt->declare.symbol);
    return true;
}

/* Replaces the launch's own variables by what they were initialised with. */
static bool substitute(Expr *expr, void *context) {
    Sizer *sizer = context;
    while (expr->kind == EXPR_SYMBOL && !symbol_is_static(expr->symbol) && !sizer->varying) {
        const Symbol *symbol = expr->symbol;
        const Stmt *declaration = map_get(&sizer->launch->declared, symbol);
        if (!declaration)
            break;
        Expr *value = declaration->declare.initializer;
        if (!value || !type_is_scalar(symbol->type) || symbol->is_address_taken ||
            map_get(&sizer->written, symbol) || ++sizer->substitutions > MOST_SUBSTITUTIONS)
            sizer->varying = expr;
        else
            *expr = *expr_clone(sizer->checker->arena, value);
    }
    return expr->kind != EXPR_STATEMENTS;
}

typedef struct {
    Sizer *sizer;
    const Symbol *array;
} Array;

static void resolve_dimension(const Array *array, Expr **size) {
    Sizer *sizer = array->sizer;
    Checker *checker = sizer->checker;
    const char *role = "the size of an array";
    sizer->substitutions = 0;
    sizer->varying = NULL;
    Expr *resolved = expr_clone(checker->arena, *size);
    walk_expr(&(Walker){.expr = substitute, .context = sizer}, resolved);
    if (sizer->varying)
        diag_error(checker->diags, array->array->place,
                   "the size of '%s' depends on '%s', which changes within the launch; declare the "
                   "array with the largest size that it needs",
                   array->array->name, sizer->varying->symbol->name);
    else if (check_is_pure(checker, resolved, role) &&
             check_host_can_run(checker->arena, checker->diags, checker->calls, NULL, resolved,
                                role))
        *size = resolved;
    VEC_PUSH(checker->arena, sizer->launch->array_sizes, resolved);
}

static bool visit_extent(Expr *expr, void *context) {
    const Array *array = context;
    if (expr->kind != EXPR_SYMBOL)
        return true;
    Stmt *declaration = map_get(&array->sizer->launch->declared, expr->symbol);
    resolve_dimension(array, declaration && declaration->declare.initializer &&
                                     !map_get(&array->sizer->written, expr->symbol)
                                 ? &declaration->declare.initializer
                                 : &expr);
    return false;
}

void check_array_sizes(Checker *checker, Draft *launch) {
    Sizer sizer = {.checker = checker, .launch = launch};
    walk_stmt(&(Walker){note_stmt, note_write, &sizer}, launch->nest->stmt);
    VEC_EACH (array, sizer.arrays)
        walk_expr(&(Walker){.expr = visit_extent, .context = &(Array){&sizer, *array}},
                  (*array)->type->extent);
}
