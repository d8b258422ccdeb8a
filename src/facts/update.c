#include "facts/update.h"

#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/values.h"

/* `x OP a OP b`, read from the target outwards. */
typedef struct {
    Arena *arena;
    Calls *calls;
    Update *update;
    BinaryOp family;
    BinaryOp first; /* the operator next to the target */
} Chain;

static BinaryOp family_of(BinaryOp op) { return op == BINARY_SUBTRACT ? BINARY_ADD : op; }

static bool find_atomic_op(BinaryOp op, AtomicOp *found) {
    switch (op) {
    case BINARY_ADD: *found = ATOMIC_ADD; return true;
    case BINARY_SUBTRACT: *found = ATOMIC_SUBTRACT; return true;
    case BINARY_MULTIPLY: *found = ATOMIC_MULTIPLY; return true;
    case BINARY_BIT_AND: *found = ATOMIC_BIT_AND; return true;
    case BINARY_BIT_OR: *found = ATOMIC_BIT_OR; return true;
    case BINARY_BIT_XOR: *found = ATOMIC_BIT_XOR; return true;
    case BINARY_AND: *found = ATOMIC_AND; return true;
    case BINARY_OR: *found = ATOMIC_OR; return true;
    default: return false;
    }
}

static const char *target_name(const Chain *chain) {
    return expr_describe(chain->arena, chain->update->target);
}

/* The running value passes through this type. Wrapping commutes with the integer operators, and
 * floating-point results may be reassociated; any other loss depends on the order. */
static void check_passage(const Chain *chain, const Type *type) {
    Update *update = chain->update;
    const Type *own = update->target->type;
    if (binary_op_is_logical(chain->family) && (update->value || type->kind == TYPE_BOOL))
        return;
    bool wraps_alike = !binary_op_is_logical(chain->family) && type->kind == TYPE_INTEGER &&
                       type_is_integer(own) && type->size >= own->size;
    bool widens = type_is_integer(own) ? !type_is_integer(type) : type_holds_values_of(type, own);
    if (!wraps_alike && !widens && !type_holds_values_of(type, own))
        update->fault = arena_printf(chain->arena, "each update cuts '%s' down to '%s'",
                                     target_name(chain), type_describe(chain->arena, type));
    else if (widens && type->kind != own->kind)
        update->obstacle = arena_printf(
            chain->arena,
            "each update converts a '%s' back to '%s'; convert the operand first, or give '%s' "
            "the type '%s'",
            type_describe(chain->arena, type), type_describe(chain->arena, own), target_name(chain),
            type_describe(chain->arena, type));
}

/* A _Bool does not wrap: it keeps only whether the result is zero. */
static void check_bool_operand(const Chain *chain, BinaryOp op, const Expr *operand) {
    if (chain->update->target->type->kind != TYPE_BOOL)
        return;
    if (op == BINARY_SUBTRACT || (op == BINARY_ADD && !value_is_never_negative(operand)) ||
        (op == BINARY_BIT_XOR && !value_fits(operand, &type_bool)))
        chain->update->obstacle = arena_printf(
            chain->arena,
            "'%s' is a _Bool, which keeps only whether each result is zero; use an int",
            target_name(chain));
}

static void add_operand(Chain *chain, BinaryOp op, const Type *type, Expr *operand) {
    Arena *arena = chain->arena;
    Update *update = chain->update;
    check_bool_operand(chain, op, operand);
    const Type *operand_type = binary_op_is_logical(op) ? &type_bool : type;
    operand = expr_convert(arena, operand_type, operand);
    if (!update->value) {
        chain->first = op;
        update->value = operand;
    } else {
        if (chain->family == BINARY_ADD)
            op = op == chain->first ? BINARY_ADD : BINARY_SUBTRACT;
        Expr *so_far = expr_convert(arena, operand_type, update->value);
        update->value =
            expr_convert(arena, operand_type, expr_binary(arena, op, type, so_far, operand));
    }
    check_passage(chain, type);
}

static bool read_chain(Chain *chain, Expr *tree) {
    if (expr_equal(tree, chain->update->target))
        return true;
    if (tree->kind == EXPR_CONVERT && read_chain(chain, tree->convert.operand)) {
        check_passage(chain, tree->type);
        return true;
    }
    if (tree->kind != EXPR_BINARY || family_of(tree->binary.op) != chain->family)
        return false;
    BinaryOp op = tree->binary.op;
    if (read_chain(chain, tree->binary.left)) {
        if (binary_op_is_logical(op) && !expr_is_pure(chain->calls, tree->binary.right))
            chain->update->fault = arena_printf(
                chain->arena, "the value of '%s' decides whether the operand's side effects happen",
                target_name(chain));
        add_operand(chain, op, tree->type, tree->binary.right);
        return true;
    }
    if (op == BINARY_SUBTRACT || !read_chain(chain, tree->binary.right))
        return false;
    add_operand(chain, op, tree->type, tree->binary.left);
    return true;
}

static bool read_subtraction_from(const Chain *chain, const Expr *top) {
    Update *update = chain->update;
    if (top->binary.op != BINARY_SUBTRACT ||
        !expr_equal(expr_without_conversions(top->binary.right), update->target))
        return false;
    update->op = ATOMIC_SUBTRACT_FROM;
    update->value = expr_convert(chain->arena, top->type, top->binary.left);
    update->obstacle =
        arena_printf(chain->arena, "each update changes the sign of '%s'", target_name(chain));
    const Expr *constant = value_core(update->value);
    if (constant->kind != EXPR_INTEGER && constant->kind != EXPR_FLOATING)
        update->fault = update->obstacle;
    return true;
}

/* `fma(a, b, x)` adds a product. */
static Expr *as_sum(Arena *arena, Expr *value) {
    const Expr *call = expr_without_casts(value);
    if (!is_library_call(call, "fma", 3) && !is_library_call(call, "fmaf", 3))
        return value;
    Expr *const *arguments = call->call.arguments.items;
    Expr *product = expr_binary(arena, BINARY_MULTIPLY, call->type, arguments[0], arguments[1]);
    return converted_like(arena, value,
                          expr_binary(arena, BINARY_ADD, call->type, arguments[2], product));
}

static bool read_plain_assignment(Chain *chain, const Expr *assignment) {
    Update *update = chain->update;
    Expr *value = as_sum(chain->arena, assignment->assign.value);
    const Expr *top = expr_without_casts(value);
    if (top->kind != EXPR_BINARY || !find_atomic_op(top->binary.op, &update->op))
        return false;
    chain->family = family_of(top->binary.op);
    if (read_chain(chain, value))
        find_atomic_op(chain->first, &update->op);
    else if (!read_subtraction_from(chain, top))
        return false;
    if (!expr_is_repeatable(chain->calls, update->target))
        update->fault = arena_printf(chain->arena, "'%s' has side effects, and is written twice",
                                     target_name(chain));
    return true;
}

static bool read_arithmetic(Chain *chain, const Expr *expr) {
    const Type *own = chain->update->target->type;
    if (expr_is_plain_store(expr))
        return read_plain_assignment(chain, expr);
    BinaryOp op = expr->kind == EXPR_ASSIGN             ? expr->assign.op
                  : unary_op_increments(expr->unary.op) ? BINARY_ADD
                                                        : BINARY_SUBTRACT;
    chain->family = family_of(op);
    if (!find_atomic_op(op, &chain->update->op))
        return false;
    if (expr->kind == EXPR_ASSIGN)
        add_operand(chain, op, expr->assign.computed_as, expr->assign.value);
    else
        add_operand(chain, op, type_common(own, &type_int),
                    expr_integer(chain->arena, &type_int, 1, expr->place));
    return true;
}

bool update_read_expr(Arena *arena, Calls *calls, Expr *expr, Update *update) {
    *update = (Update){.target = expr_written_lvalue(expr)};
    if (!update->target || !type_is_arithmetic(update->target->type))
        return false;
    Chain chain = {.arena = arena, .calls = calls, .update = update};
    if (read_arithmetic(&chain, expr))
        return !expr_contains(update->value, update->target);
    return selection_read_expr(arena, calls, expr, update);
}

bool update_read(Arena *arena, Calls *calls, Stmt *stmt, Update *update) {
    if (stmt->kind == STMT_EXPRESSION)
        return update_read_expr(arena, calls, stmt->expression, update);
    return selection_read(arena, calls, stmt, update);
}

ReduceOp update_reduce_op(const Update *update) {
    switch (update->op) {
    case ATOMIC_ADD:
    case ATOMIC_SUBTRACT:
    case ATOMIC_SUBTRACT_FROM: break;
    case ATOMIC_MULTIPLY: return REDUCE_MULTIPLY;
    case ATOMIC_BIT_AND: return REDUCE_BIT_AND;
    case ATOMIC_BIT_OR: return REDUCE_BIT_OR;
    case ATOMIC_BIT_XOR: return REDUCE_BIT_XOR;
    case ATOMIC_AND: return REDUCE_AND;
    case ATOMIC_OR: return REDUCE_OR;
    case ATOMIC_MIN:
    case ATOMIC_FMIN: return update->index ? REDUCE_MINLOC : REDUCE_MIN;
    case ATOMIC_MAX:
    case ATOMIC_FMAX: return update->index ? REDUCE_MAXLOC : REDUCE_MAX;
    }
    return REDUCE_ADD;
}

Stmt *update_as_atomic(Arena *arena, const Update *update, Symbol *section) {
    Stmt *atomic = stmt_new(arena, STMT_ATOMIC, update->target->place);
    atomic->atomic.op = update->op;
    atomic->atomic.section = section;
    atomic->atomic.target = update->target;
    atomic->atomic.value = update->value;
    atomic->atomic.rejects_nan = update->nan_restarts;
    return update->guard ? stmt_if(arena, update->guard, atomic, NULL) : atomic;
}

const char *update_atomic_obstacle(const Update *update) {
    if (update->index)
        return "it sets two variables; use 'reduce(minloc:...)' or 'reduce(maxloc:...)'";
    if (expr_is_bit_field(update->target))
        return "it is a bit-field";
    if (expr_is_misaligned(update->target))
        return "it is in a packed struct, and a GPU needs it aligned";
    if (update->target->kind == EXPR_UNARY && !expr_is_indirect(update->target))
        return "it is only part of a number";
    return NULL;
}
