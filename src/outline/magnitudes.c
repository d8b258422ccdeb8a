#include "outline/magnitudes.h"

#include "facts/loop_form.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/library.h"
#include "ir/values.h"
#include "ir/walk.h"
#include <limits.h>

enum { DEEPEST_SIZE = 32 };

static bool note_counter(Stmt *stmt, void *context) {
    Magnitudes *known = context;
    LoopForm form;
    if (!loop_counts(known->arena, stmt, &form))
        return true;
    const Uses body = uses_of(known->arena, NULL, stmt->loop.body, NULL);
    const bool is_again = map_get(&known->counted, form.counter);
    LoopForm *own = map_entry(known->arena, &known->counted, form.counter, sizeof *own);
    *own = is_again || uses_has(&body, form.counter, ASSIGNED) ? (LoopForm){0} : form;
    return true;
}

static Expr *magnitude(const Magnitudes *known, const Expr *expr, int depth);

static Expr *joined(const Magnitudes *known, BinaryOp op, const Expr *a, const Expr *b, int depth) {
    Expr *left = magnitude(known, a, depth), *right = magnitude(known, b, depth);
    return left && right ? expr_long(known->arena, op, left, right) : NULL;
}

typedef struct {
    const Expr *wanted;
    bool is_found;
} Search;

static bool find_use(Expr *expr, void *context) {
    Search *search = context;
    search->is_found |= expr_identity(expr) == expr_identity(search->wanted);
    return true;
}

static Expr *magnitude_of_variable(const Magnitudes *known, const Expr *use, int depth) {
    const Symbol *symbol = use->symbol;
    const LoopForm *loop = map_get(&known->counted, symbol);
    if (loop) {
        Search in_body = {use, false};
        if (loop->stmt && !symbol->is_address_taken)
            walk_stmt(&(Walker){.expr = find_use, .context = &in_body}, loop->stmt->loop.body);
        return in_body.is_found ? joined(known, BINARY_ADD, loop->start, loop->bound, depth) : NULL;
    }
    const Stmt *declaration = uses_declaration(&known->uses, symbol);
    return declaration && declaration->declare.initializer && !symbol->is_address_taken &&
                   !uses_has(&known->uses, symbol, ASSIGNED)
               ? magnitude(known, declaration->declare.initializer, depth)
               : NULL;
}

/* A size is worked out ahead of any condition that guards it, so its pointers may be null. */
typedef struct {
    Arena *arena;
    Expr *are_set;
} Pointers;

static bool note_pointer(Expr *expr, void *context) {
    Pointers *pointers = context;
    walk_expr_children(&(Walker){.expr = note_pointer, .context = pointers}, expr);
    const Expr *pointer = !expr_is_indirect(expr)    ? NULL
                          : expr->kind == EXPR_INDEX ? expr->index.pointer
                                                     : expr->unary.operand;
    if (pointer && !expr_decayed_array(pointer))
        pointers->are_set = expr_both(
            pointers->arena, pointers->are_set,
            expr_convert(pointers->arena, &type_bool, expr_clone(pointers->arena, pointer)));
    return false;
}

static Expr *magnitude(const Magnitudes *known, const Expr *expr, int depth) {
    Arena *arena = known->arena;
    for (; expr->kind == EXPR_CONVERT; expr = expr->convert.operand)
        if (type_is_integer(expr->type) && !expr->type->is_signed &&
            expr->type->size < type_int.size && !value_is_never_negative(expr->convert.operand))
            return expr_integer(arena, &type_long, 1L << (CHAR_BIT * expr->type->size),
                                expr->place);
    int64_t value;
    if (++depth > DEEPEST_SIZE || !type_is_integer(expr->type))
        return NULL;
    if (expr_constant(expr, &value))
        return expr_integer(arena, &type_long, value < 0 ? -value : value, expr->place);
    if (!expr_find(expr, expr_is_set_in, &known->uses) &&
        !expr_find(expr, may_divide_by_zero, NULL)) {
        Expr *size = library_call(arena, "labs", &type_long, expr->place);
        VEC_PUSH(arena, size->call.arguments,
                 expr_convert(arena, &type_long, expr_clone(arena, expr)));
        Pointers pointers = {arena, NULL};
        walk_expr(&(Walker){.expr = note_pointer, .context = &pointers}, (Expr *)expr);
        return pointers.are_set ? expr_choice(arena, pointers.are_set, size,
                                              expr_integer(arena, &type_long, 0, expr->place))
                                : size;
    }
    if (expr->kind == EXPR_SYMBOL)
        return magnitude_of_variable(known, expr, depth);
    if (expr->kind == EXPR_CONDITIONAL && expr->conditional.then)
        return joined(known, BINARY_ADD, expr->conditional.then, expr->conditional.otherwise,
                      depth);
    const Expr *left = expr->binary.left, *right = expr->binary.right;
    switch (expr->kind == EXPR_BINARY ? expr->binary.op : BINARY_NONE) {
    case BINARY_ADD:
    case BINARY_SUBTRACT: return joined(known, BINARY_ADD, left, right, depth);
    case BINARY_MULTIPLY: return joined(known, BINARY_MULTIPLY, left, right, depth);
    case BINARY_REMAINDER: return magnitude(known, right, depth);
    case BINARY_BIT_AND:
        return value_is_never_negative(right) ? magnitude(known, right, depth) : NULL;
    case BINARY_DIVIDE:
    case BINARY_SHIFT_RIGHT:
        return expr->type->is_signed || !expr_find(left, expr_is_set_in, &known->uses)
                   ? magnitude(known, left, depth)
                   : NULL;
    default: return NULL;
    }
}

Magnitudes magnitudes_in(Arena *arena, Stmt *launch) {
    Magnitudes known = {arena, .uses = uses_of(arena, NULL, launch, NULL)};
    walk_stmt(&(Walker){.stmt = note_counter, .context = &known}, launch);
    return known;
}

Expr *magnitude_of(const Magnitudes *known, const Expr *expr) { return magnitude(known, expr, 0); }
