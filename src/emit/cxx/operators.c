/* Unary, binary, assignment and conditional operators. */
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"
#include "ir/expr.h"
#include "ir/values.h"

/* GNU C steps these by bytes, and C++ not at all. */
static bool points_to_void(const Type *type) {
    return type->kind == TYPE_POINTER && type->target->kind == TYPE_VOID;
}

/* What an assignment or a step changes. */
static void write_target(Printer *printer, Text *out, const Expr *target, Precedence context) {
    const Type *type = target->type;
    if (type->is_volatile && (type->kind == TYPE_RECORD || type->kind == TYPE_COMPLEX)) {
        text_append(out, "gpupp::without_volatile(");
        write_place_operand(printer, out, target, PRECEDENCE_ASSIGNMENT);
        text_append(out, ")");
    } else {
        write_place_operand(printer, out, target, context);
    }
}

static void write_byte_pointer_target(Printer *printer, Text *out, const Expr *target) {
    text_append(out, "((char *&)");
    write_place_operand(printer, out, target, PRECEDENCE_PREFIX);
    text_append(out, ")");
}

Precedence write_bool_step(Printer *printer, Text *out, const Expr *step) {
    write_place_operand(printer, out, step->unary.operand, PRECEDENCE_PREFIX);
    text_append(out, unary_op_increments(step->unary.op) ? " += 1" : " -= 1");
    return PRECEDENCE_ASSIGNMENT;
}

/* C++17 has no ++ or -- on bool. */
static Precedence write_bool_step_value(Printer *printer, Text *out, const Expr *step) {
    const Expr *operand = step->unary.operand;
    if (step->unary.op == UNARY_POST_DECREMENT) {
        text_append(out, "!(");
        write_bool_step(printer, out, step);
        text_append(out, ")");
        return PRECEDENCE_PREFIX;
    }
    if (step->unary.op != UNARY_POST_INCREMENT)
        return write_bool_step(printer, out, step);

    /* No reference binds to a bit-field, so its record is passed. */
    const char *flag = "place";
    for (; operand->kind == EXPR_MEMBER; operand = operand->member.object) {
        const Record *record = operand->member.object->type->record;
        const char *name = record_member(printer, record, operand->member.field)->name;
        if (name)
            flag = arena_printf(printer->arena, "place.%s%s", name, flag + sizeof "place" - 1);
    }
    text_printf(out, "[](auto &&place) { return %s || !(%s = true); }(", flag, flag);
    write_place_operand(printer, out, operand, PRECEDENCE_ASSIGNMENT);
    text_append(out, ")");
    return PRECEDENCE_POSTFIX;
}

static Precedence write_step(Printer *printer, Text *out, const Expr *step) {
    const Expr *operand = step->unary.operand;
    if (operand->type->kind == TYPE_BOOL)
        return write_bool_step_value(printer, out, step);
    UnaryOp op = step->unary.op;
    bool is_postfix = unary_op_is_postfix(op);
    bool steps_bytes = points_to_void(operand->type);
    if (steps_bytes)
        write_cast_to(printer, out, operand->type);
    text_append(out, is_postfix ? "" : unary_op_spelling(op));
    if (steps_bytes)
        write_byte_pointer_target(printer, out, operand);
    else
        write_target(printer, out, operand, is_postfix ? PRECEDENCE_POSTFIX : PRECEDENCE_PREFIX);
    text_append(out, is_postfix ? unary_op_spelling(op) : "");
    return is_postfix && !steps_bytes ? PRECEDENCE_POSTFIX : PRECEDENCE_PREFIX;
}

static Precedence write_address(Printer *printer, Text *out, const Expr *expr) {
    const Expr *operand = expr->unary.operand;
    if (expr_is_dereference(operand))
        return write_value(printer, out, operand->unary.operand);
    /* An array from outside is a pointer to its first element. */
    bool is_pointer =
        operand->kind == EXPR_SYMBOL && operand->type->kind == TYPE_ARRAY &&
        (operand->type->length < 0 || map_get(&printer->scope.imports, operand->symbol));
    const Expr *outer = expr_enclosing_lvalue(operand);
    if (is_pointer || (outer ? outer : operand)->kind == EXPR_STRING)
        write_cast_to(printer, out, expr->type);
    text_append(out, is_pointer ? "" : "&");
    write_place_operand(printer, out, operand, PRECEDENCE_PREFIX);
    return PRECEDENCE_PREFIX;
}

static Precedence write_prefix(Printer *printer, Text *out, UnaryOp op, const Expr *operand) {
    const char *spelling = unary_op_spelling(op);
    text_append(out, spelling);
    size_t start = out->size;
    write_operand(printer, out, operand, PRECEDENCE_PREFIX);
    if ((op == UNARY_PLUS || op == UNARY_NEGATE) && out->bytes[start] == *spelling)
        parenthesize_from(out, start);
    return PRECEDENCE_PREFIX;
}

Precedence write_unary(Printer *printer, Text *out, const Expr *expr) {
    const Expr *operand = expr->unary.operand;
    switch (expr->unary.op) {
    case UNARY_PLUS:
    case UNARY_NEGATE:
    case UNARY_COMPLEMENT:
        return write_prefix(printer, out, expr->unary.op, without_promotion(operand));
    case UNARY_NOT: return write_prefix(printer, out, UNARY_NOT, as_condition(operand));
    case UNARY_ADDRESS: return write_address(printer, out, expr);
    case UNARY_DEREFERENCE: return write_place(printer, out, expr);
    case UNARY_PRE_INCREMENT:
    case UNARY_PRE_DECREMENT:
    case UNARY_POST_INCREMENT:
    case UNARY_POST_DECREMENT: return write_step(printer, out, expr);
    case UNARY_REAL: return write_value(printer, out, operand); /* of a real number */
    case UNARY_IMAGINARY: break;
    }
    text_append(out, "(void)");
    write_operand(printer, out, operand, PRECEDENCE_PREFIX);
    text_append(out, ", ");
    write_cast_to(printer, out, expr->type);
    text_append(out, "0");
    return PRECEDENCE_COMMA;
}

static const Expr *as_bytes(Printer *printer, const Expr *operand) {
    if (!points_to_void(operand->type))
        return without_widening(operand);
    return expr_convert(printer->arena, type_pointer_to(printer->arena, &type_char),
                        (Expr *)operand);
}

static Operands operands_of(Printer *printer, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    const Expr *left = expr->binary.left;
    const Expr *right = expr->binary.right;
    if (binary_op_is_logical(op))
        return (Operands){as_condition(left), as_condition(right)};
    if (binary_op_shifts(op))
        return (Operands){without_promotion(left), without_widening(right)};
    bool is_arithmetic = type_is_arithmetic(left->type) && type_is_arithmetic(right->type);
    if (binary_op_compares(op))
        return is_arithmetic ? balance_comparison(printer, expr) : (Operands){left, right};
    if (is_arithmetic)
        return balance_operands(printer, (Operands){left, right}, expr->type);
    return (Operands){as_bytes(printer, left), as_bytes(printer, right)};
}

/* Parentheses that the grammar does not need, but that compilers and readers ask for. */
static Precedence context_for(BinaryOp op, const Expr *operand, Precedence needed) {
    if (operand->kind != EXPR_BINARY || operand->binary.op == op)
        return needed;
    Precedence outer = binary_op_precedence(op);
    Precedence inner = binary_op_precedence(operand->binary.op);
    bool is_bitwise =
        outer == PRECEDENCE_SHIFT || (outer >= PRECEDENCE_BIT_OR && outer <= PRECEDENCE_BIT_AND);
    bool is_unclear = (is_bitwise && inner != PRECEDENCE_PRODUCT) ||
                      (outer == PRECEDENCE_OR && inner == PRECEDENCE_AND) ||
                      (binary_op_compares(op) && binary_op_compares(operand->binary.op));
    return is_unclear ? PRECEDENCE_PREFIX : needed;
}

/* The start of a call that the right operand must pass through, or NULL. */
static const char *operand_wrapper(const Printer *printer, const Expr *whole, BinaryOp op,
                                   const Expr *left, const Expr *right) {
    static const char *const ranges[] = {
        [COMPLEX_LIMITED] = "gpupp::limited_range(", [COMPLEX_FORTRAN] = "gpupp::fortran_range("};
    if ((op == BINARY_MULTIPLY || op == BINARY_DIVIDE) && right->type->kind == TYPE_COMPLEX)
        return ranges[calls_dialect(printer->calls).complex_range];
    int64_t constant;
    const bool shifts_sign = op == BINARY_SHIFT_RIGHT && !value_is_never_negative(left) &&
                             !expr_constant(whole, &constant) && !is_constexpr(whole);
    return shifts_sign && !printer->scope.is_stub ? "gpupp::bits(" : NULL;
}

static void write_right_operand(Printer *printer, Text *out, const char *wrapper,
                                const Expr *operand, Precedence context) {
    text_append(out, wrapper ? wrapper : "");
    write_operand(printer, out, operand, wrapper ? PRECEDENCE_ASSIGNMENT : context);
    text_append(out, wrapper ? ")" : "");
}

/* The x of `1 / sqrtf(x)` in a kernel that must round as the host does; or NULL. */
static const Expr *inverted_root(const Printer *printer, const Expr *expr) {
    const Expr *one = expr_without_casts(expr->binary.left), *root = expr->binary.right;
    const bool is_one = one->kind == EXPR_FLOATING
                            ? one->number.floating == 1
                            : one->kind == EXPR_INTEGER && one->number.integer == 1;
    return expr->binary.op == BINARY_DIVIDE && is_one && root->kind == EXPR_CALL &&
                   root->call.function && root->call.function->is_library &&
                   is_one_of(root->call.function->name, "sqrtf") &&
                   type_same(expr->type, root->type) && !printer->scope.is_stub &&
                   !calls_dialect(printer->calls).reassociates
               ? root->call.arguments.items[0]
               : NULL;
}

Precedence write_binary(Printer *printer, Text *out, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    if (op == BINARY_COMMA) {
        write_discarded(printer, out, expr->binary.left);
        text_append(out, ", ");
        write_operand(printer, out, expr->binary.right, PRECEDENCE_ASSIGNMENT);
        return PRECEDENCE_COMMA;
    }
    if (inverted_root(printer, expr)) {
        write_right_operand(printer, out, "gpupp::one_over_sqrt(", inverted_root(printer, expr),
                            PRECEDENCE_ASSIGNMENT);
        return PRECEDENCE_POSTFIX;
    }
    bool restores_void = points_to_void(expr->type);
    if (restores_void)
        write_cast_to(printer, out, expr->type);
    size_t start = out->size;

    Precedence own = binary_op_precedence(op);
    Operands operands = operands_of(printer, expr);
    write_operand(printer, out, operands.left, context_for(op, operands.left, own));
    text_printf(out, " %s ", binary_op_spelling(op));
    if (own == PRECEDENCE_EQUALITY && is_null_pointer(operands.right))
        text_append(out, "nullptr");
    else
        write_right_operand(printer, out,
                            operand_wrapper(printer, expr, op, expr->binary.left, operands.right),
                            operands.right, context_for(op, operands.right, (Precedence)(own + 1)));

    if (restores_void)
        parenthesize_from(out, start);
    return restores_void ? PRECEDENCE_PREFIX : own;
}

/* C++ computes `a op= b` as C does, given a `b` that leads to the same type. */
static const Expr *update_operand(Printer *printer, const Expr *expr) {
    BinaryOp op = expr->assign.op;
    const Expr *target = expr->assign.target;
    const Expr *value = expr->assign.value;
    if (binary_op_shifts(op) || target->type->kind == TYPE_POINTER)
        return without_widening(value);
    const Type *type = expr->assign.computed_as ? expr->assign.computed_as : value->type;
    Operands bare = balance_operands(printer, (Operands){target, value}, type);
    return bare.left == target ? bare.right : value;
}

Precedence write_assignment(Printer *printer, Text *out, const Expr *expr) {
    const Expr *target = expr->assign.target;
    if (expr->assign.op == BINARY_NONE) {
        write_target(printer, out, target, PRECEDENCE_PREFIX);
        text_append(out, " = ");
        write_assigned(printer, out, expr->assign.value, target->type);
        return PRECEDENCE_ASSIGNMENT;
    }
    bool steps_bytes = points_to_void(target->type);
    if (steps_bytes) {
        write_cast_to(printer, out, target->type);
        text_append(out, "(");
        write_byte_pointer_target(printer, out, target);
    } else {
        write_target(printer, out, target, PRECEDENCE_PREFIX);
    }
    text_printf(out, " %s= ", binary_op_spelling(expr->assign.op));
    const Expr *operand = update_operand(printer, expr);
    write_right_operand(printer, out,
                        operand_wrapper(printer, expr, expr->assign.op, target, operand), operand,
                        PRECEDENCE_ASSIGNMENT);
    text_append(out, steps_bytes ? ")" : "");
    return steps_bytes ? PRECEDENCE_PREFIX : PRECEDENCE_ASSIGNMENT;
}

static void write_arm(Printer *printer, Text *out, const Expr *arm, const Expr *other,
                      const Type *type) {
    if (is_null_pointer(arm) && !is_null_pointer(other))
        text_append(out, "nullptr");
    else if (!type_is_arithmetic(type) && !type_same(arm->type, type))
        write_conversion(printer, out, arm, type);
    else
        write_operand(printer, out, arm, PRECEDENCE_CONDITIONAL);
}

Precedence write_conditional(Printer *printer, Text *out, const Expr *expr) {
    const Expr *condition = expr->conditional.condition;
    const Expr *otherwise = expr->conditional.otherwise;
    if (!expr->conditional.then) {
        /* The usual conversions never turn a true value into zero. */
        if (type_same(condition->type, expr->type))
            write_operand(printer, out, condition, PRECEDENCE_OR);
        else
            write_conversion(printer, out, condition, expr->type);
        text_append(out, " ?: ");
        write_operand(printer, out, otherwise, PRECEDENCE_CONDITIONAL);
        return PRECEDENCE_CONDITIONAL;
    }
    Operands arms =
        balance_arms(printer, (Operands){expr->conditional.then, otherwise}, expr->type);
    write_operand(printer, out, as_condition(condition), PRECEDENCE_OR);
    text_append(out, " ? ");
    write_arm(printer, out, arms.left, arms.right, expr->type);
    text_append(out, " : ");
    write_arm(printer, out, arms.right, arms.left, expr->type);
    return PRECEDENCE_CONDITIONAL;
}
