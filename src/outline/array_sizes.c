/* A launch's variable-length arrays get their room before the kernel starts, so their sizes must
 * be known by then. */
#include "check/host_code.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/walk.h"
#include "outline/magnitudes.h"
#include "outline/outline.h"

enum { MOST_SUBSTITUTIONS = 64 };

typedef struct {
    Compiler *compiler;
    Nest *launch;
    Uses uses;
    int substitutions;
    const Expr *varying; /* the first variable that has no one value */
} Sizer;

/* Replaces the launch's own variables by what they were initialised with. */
static bool substitute(Expr *expr, void *context) {
    Sizer *sizer = context;
    while (expr->kind == EXPR_SYMBOL && !symbol_is_static(expr->symbol) && !sizer->varying) {
        const Symbol *symbol = expr->symbol;
        const Stmt *declaration = uses_declaration(&sizer->uses, symbol);
        if (!declaration)
            break;
        Expr *value = declaration->declare.initializer;
        if (!value || !type_is_scalar(symbol->type) || symbol->is_address_taken ||
            uses_has(&sizer->uses, symbol, ASSIGNED) || ++sizer->substitutions > MOST_SUBSTITUTIONS)
            sizer->varying = expr;
        else
            *expr = *expr_clone(sizer->compiler->arena, value);
    }
    return expr->kind != EXPR_STATEMENTS;
}

typedef struct {
    Sizer *sizer;
    const Symbol *array;
} Array;

static void resolve_dimension(const Array *array, Expr **size) {
    Sizer *sizer = array->sizer;
    Compiler *compiler = sizer->compiler;
    const char *role = "the size of an array";
    sizer->substitutions = 0;
    sizer->varying = NULL;
    Expr *resolved = expr_clone(compiler->arena, *size);
    walk_expr(&(Walker){.expr = substitute, .context = sizer}, resolved);
    if (sizer->varying)
        diag_error(compiler->diags, array->array->place,
                   "the size of '%s' depends on '%s', which changes within the launch; declare the "
                   "array with the largest size that it needs",
                   array->array->name, sizer->varying->symbol->name);
    else if (check_is_pure(compiler, resolved, role) &&
             check_host_can_run(compiler, NULL, resolved, role))
        *size = expr_clone(compiler->arena, resolved);
    VEC_PUSH(compiler->arena, sizer->launch->array_sizes, resolved);
}

static bool visit_extent(Expr *expr, void *context) {
    const Array *array = context;
    if (expr->kind != EXPR_SYMBOL)
        return true;
    Stmt *declaration = uses_declaration(&array->sizer->uses, expr->symbol);
    resolve_dimension(array, declaration && declaration->declare.initializer &&
                                     !uses_has(&array->sizer->uses, expr->symbol, ASSIGNED)
                                 ? &declaration->declare.initializer
                                 : &expr);
    return false;
}

/* An array whose length varies gives way to one with room for the longest, if that has a bound. */
static Symbol *with_fixed_length(Sizer *sizer, Symbol *array) {
    Arena *arena = sizer->compiler->arena;
    Expr *length = expr_clone(arena, array->type->extent);
    sizer->substitutions = 0;
    sizer->varying = NULL;
    walk_expr(&(Walker){.expr = substitute, .context = sizer}, length);
    if (!sizer->varying && !expr_find(length, expr_is_set_in, &sizer->uses))
        return array;
    const Magnitudes magnitudes = magnitudes_in(arena, sizer->launch->stmt);
    Type *type = ARENA_NEW(arena, Type);
    *type = *array->type;
    type->extent = magnitude_of(&magnitudes, array->type->extent);
    if (!type->extent)
        return array;
    Symbol *longest = ARENA_NEW(arena, Symbol);
    *longest = *array;
    longest->type = type;
    longest->original = symbol_identity(array);
    uses_declaration(&sizer->uses, array)->declare.symbol = longest;
    replace_all(arena, sizer->launch->stmt, NULL, expr_symbol(arena, array, array->place),
                expr_symbol(arena, longest, array->place));
    return longest;
}

const Nest *resolve_array_sizes(Compiler *compiler, const Nest *given) {
    const Uses uses = uses_of(compiler->arena, NULL, given->stmt, NULL);
    Sizer sizer = {.compiler = compiler};
    VEC_EACH (symbol, uses.symbols) {
        const Type *type = (*symbol)->type;
        if (!uses_has(&uses, *symbol, DECLARED) || type->kind != TYPE_ARRAY || !type->extent)
            continue;
        if (!sizer.launch) {
            sizer.launch = nest_clone(compiler->arena, given);
            sizer.uses = uses_of(compiler->arena, NULL, sizer.launch->stmt, NULL);
        }
        const Symbol *array = with_fixed_length(&sizer, *symbol);
        walk_expr(&(Walker){.expr = visit_extent, .context = &(Array){&sizer, array}},
                  array->type->extent);
    }
    return sizer.launch ? sizer.launch : given;
}
