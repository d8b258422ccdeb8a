#include "ir/expr.h"
#include "front/lower/lower.h"

#include <string.h>

/* libclang shows the type of an array parameter as an array wherever it turns up. So a value's
 * type is always decayed, and an lvalue's type is worked out from its operands. */
const Type *value_type(Lowering *lower, const Node *node) {
    return type_decayed(lower->arena, lower_type(lower, node_clang_type(node)));
}

Expr *unsupported_expr(Lowering *lower, const char *what, const Type *type, Place place) {
    Expr *expr = expr_new(lower->arena, EXPR_UNSUPPORTED, type, place);
    expr->unsupported.what = what;
    return expr;
}

static void take_address(const Expr *lvalue) {
    Symbol *variable = expr_variable(lvalue);
    if (variable)
        variable->is_address_taken = true;
}

/* Inline assembly may do anything with an operand that is not just a value. */
ExprVec lower_expression_children(Lowering *lower, const Node *node) {
    ExprVec operands = {0};
    VEC_EACH (child, node->children) {
        if (!node_is_expression(*child))
            continue;
        Expr *operand = lower_expr(lower, *child);
        if (node->kind == CXCursor_GCCAsmStmt && (*child)->kind != NODE_IMPLICIT_CAST)
            take_address(operand);
        VEC_PUSH(lower->arena, operands, operand);
    }
    return operands;
}

Expr *lower_unsupported(Lowering *lower, const Node *node, const char *what) {
    Expr *expr =
        unsupported_expr(lower, what, lower_type(lower, node_clang_type(node)), node->place);
    expr->unsupported.operands = lower_expression_children(lower, node);
    return expr;
}

Expr *converted(Lowering *lower, const Type *type, Expr *operand) {
    if (operand->type->kind == TYPE_ARRAY)
        take_address(operand);
    Expr *expr = expr_convert(lower->arena, type, operand);
    expr->span = operand->span;
    return expr;
}

static bool is_store(const Expr *expr, const void *unused) {
    (void)unused;
    return expr_written_lvalue(expr);
}

bool has_side_effect(const Expr *expr) { return expr_find(expr, is_store, NULL); }

static Expr *lower_child(Lowering *lower, const Node *node, size_t index) {
    return lower_expr(lower, node->children.items[index]);
}

static Expr *lower_reference(Lowering *lower, const Node *node) {
    CXCursor target = clang_getCursorReferenced(node->cursor);
    if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl) {
        Symbol *symbol = symbol_of(lower, target);
        symbol->may_be_hidden |=
            clang_Cursor_getStorageClass(target) == CX_SC_Extern &&
            clang_getCursorLexicalParent(target).kind != CXCursor_TranslationUnit;
        return expr_symbol(lower->arena, symbol, node->place);
    }
    const Type *type = lower_type(lower, node_clang_type(node));
    if (target.kind == CXCursor_EnumConstantDecl) {
        Expr *expr = lower_folded(lower, node);
        if (expr)
            expr->constant_name = take_string(lower->arena, clang_getCursorSpelling(target));
        return expr ? expr : lower_unsupported(lower, node, "this enum constant");
    }
    if (target.kind != CXCursor_FunctionDecl)
        return lower_unsupported(lower, node, "a name of this kind");
    Expr *expr = expr_new(lower->arena, EXPR_FUNCTION, type, node->place);
    expr->function = function_addressed(lower, target);
    return expr;
}

static Expr *lower_implicit_cast(Lowering *lower, const Node *node) {
    Expr *operand = lower_child(lower, node, 0);
    const Type *type = lower_type(lower, node_clang_type(node));
    if (type->kind == TYPE_ARRAY && operand->type->kind == TYPE_ARRAY) /* __func__ */
        return operand;
    return converted(lower, type_decayed(lower->arena, type), operand);
}

static Expr *lower_cast(Lowering *lower, const Node *node) {
    const Type *type = value_type(lower, node);
    Expr *operand = lower_expr(lower, node_last_child(node));
    if (type->kind == TYPE_RECORD && !type_same(type, operand->type))
        return lower_unsupported(lower, node, "a cast to a union");
    Expr *expr = expr_new(lower->arena, EXPR_CONVERT, type, node->place);
    expr->convert.operand = operand;
    expr->convert.is_written = true;
    return expr;
}

static Expr *assignment(Lowering *lower, BinaryOp op, Expr *target, Expr *value) {
    Expr *expr = expr_new(lower->arena, EXPR_ASSIGN, target->type, target->place);
    expr->assign.op = op;
    expr->assign.target = target;
    expr->assign.value = value;
    return expr;
}

static Expr *lower_row_step(Lowering *lower, Node *pointer, UnaryOp op, bool is_discarded) {
    bool rises = unary_op_increments(op);
    Expr *step = assignment(lower, rises ? BINARY_ADD : BINARY_SUBTRACT, lower_expr(lower, pointer),
                            row_length(lower, pointer));
    step->assign.computed_as = step->type;
    if (is_discarded || !unary_op_is_postfix(op))
        return step;
    return expr_binary(lower->arena, rises ? BINARY_SUBTRACT : BINARY_ADD, step->type, step,
                       row_length(lower, pointer));
}

static Expr *lower_address(Lowering *lower, Node *node) {
    Expr *operand = lower_expr(lower, node);
    if (is_row(node_stripped(node)))
        return operand;
    if (operand->type->extent)
        return converted(lower, type_decayed(lower->arena, operand->type), operand);
    take_address(operand);
    return expr_unary(lower->arena, UNARY_ADDRESS, type_pointer_to(lower->arena, operand->type),
                      operand);
}

static bool goes_through_row(Node *pointer) {
    return points_to_rows(pointer) || is_row(node_stripped(pointer));
}

static Expr *dereferenced(Lowering *lower, Expr *pointer) {
    return expr_unary(lower->arena, UNARY_DEREFERENCE, pointer->type->target, pointer);
}

static Expr *lower_dereference(Lowering *lower, const Node *node) {
    Node *pointer = node->children.items[0];
    if (goes_through_row(pointer))
        return lower_row_access(lower, pointer, NULL);
    if (value_type(lower, pointer)->kind != TYPE_POINTER)
        return lower_unsupported(lower, node, "a pointer of this kind");
    return dereferenced(lower, lower_expr(lower, pointer));
}

static Expr *lower_unary(Lowering *lower, Node *node, bool is_discarded) {
    static const UnaryOp ops[] = {
        [CXUnaryOperator_PostInc] = UNARY_POST_INCREMENT,
        [CXUnaryOperator_PostDec] = UNARY_POST_DECREMENT,
        [CXUnaryOperator_PreInc] = UNARY_PRE_INCREMENT,
        [CXUnaryOperator_PreDec] = UNARY_PRE_DECREMENT,
        [CXUnaryOperator_Plus] = UNARY_PLUS,
        [CXUnaryOperator_Minus] = UNARY_NEGATE,
        [CXUnaryOperator_Not] = UNARY_COMPLEMENT,
        [CXUnaryOperator_LNot] = UNARY_NOT,
        [CXUnaryOperator_Real] = UNARY_REAL,
        [CXUnaryOperator_Imag] = UNARY_IMAGINARY,
    };
    Node *operand = node->children.items[0];
    enum CXUnaryOperatorKind kind = node_unary_operator(node);
    if (kind == CXUnaryOperator_Extension)
        return lower_expr(lower, operand);
    if (is_function(node_clang_type(kind == CXUnaryOperator_Deref ? node : operand)) &&
        (kind == CXUnaryOperator_AddrOf || kind == CXUnaryOperator_Deref)) {
        /* A node of its own, so that the operand keeps its span. */
        Expr *same = expr_new(lower->arena, EXPR_CONVERT, &type_code_address, node->place);
        same->convert.operand = lower_expr(lower, operand);
        return same;
    }
    if (kind == CXUnaryOperator_AddrOf)
        return lower_address(lower, operand);
    if (kind == CXUnaryOperator_Deref)
        return lower_dereference(lower, node);
    if (kind == CXUnaryOperator_Invalid || (size_t)kind >= COUNT_OF(ops))
        return lower_unsupported(lower, node, "this operator");
    if (kind <= CXUnaryOperator_PreDec && points_to_rows(operand))
        return lower_row_step(lower, operand, ops[kind], is_discarded);
    return expr_unary(lower->arena, ops[kind], value_type(lower, node), lower_expr(lower, operand));
}

static BinaryOp binary_op(enum CXBinaryOperatorKind kind) {
    switch (kind) {
    case CXBinaryOperator_Mul:
    case CXBinaryOperator_MulAssign: return BINARY_MULTIPLY;
    case CXBinaryOperator_Div:
    case CXBinaryOperator_DivAssign: return BINARY_DIVIDE;
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_RemAssign: return BINARY_REMAINDER;
    case CXBinaryOperator_Add:
    case CXBinaryOperator_AddAssign: return BINARY_ADD;
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_SubAssign: return BINARY_SUBTRACT;
    case CXBinaryOperator_Shl:
    case CXBinaryOperator_ShlAssign: return BINARY_SHIFT_LEFT;
    case CXBinaryOperator_Shr:
    case CXBinaryOperator_ShrAssign: return BINARY_SHIFT_RIGHT;
    case CXBinaryOperator_And:
    case CXBinaryOperator_AndAssign: return BINARY_BIT_AND;
    case CXBinaryOperator_Xor:
    case CXBinaryOperator_XorAssign: return BINARY_BIT_XOR;
    case CXBinaryOperator_Or:
    case CXBinaryOperator_OrAssign: return BINARY_BIT_OR;
    case CXBinaryOperator_LT: return BINARY_LESS;
    case CXBinaryOperator_GT: return BINARY_GREATER;
    case CXBinaryOperator_LE: return BINARY_LESS_EQUAL;
    case CXBinaryOperator_GE: return BINARY_GREATER_EQUAL;
    case CXBinaryOperator_EQ: return BINARY_EQUAL;
    case CXBinaryOperator_NE: return BINARY_NOT_EQUAL;
    case CXBinaryOperator_LAnd: return BINARY_AND;
    case CXBinaryOperator_LOr: return BINARY_OR;
    case CXBinaryOperator_Comma: return BINARY_COMMA;
    default: return BINARY_NONE;
    }
}

static const Type *promoted_type(const Expr *lvalue) {
    const Field *field = lvalue->kind == EXPR_MEMBER ? lvalue->member.field : NULL;
    if (field && field->is_bit_field && field->bit_width < type_int.size * 8)
        return &type_int;
    return type_promoted(lvalue->type);
}

/* clang has converted the value to the type of the computation, except in these cases. */
static const Type *computation_type(BinaryOp op, const Expr *target, const Expr *value) {
    if (target->type->kind == TYPE_POINTER)
        return target->type;
    if (binary_op_shifts(op))
        return promoted_type(target);
    return type_common(promoted_type(target), value->type);
}

static Expr *lower_assignment(Lowering *lower, const Node *node) {
    BinaryOp op = binary_op(node_binary_operator(node));
    Expr *target = lower_child(lower, node, 0);
    Expr *value = lower_child(lower, node, 1);
    if (op == BINARY_NONE)
        return assignment(lower, op, target, value);
    Expr *expr =
        assignment(lower, op, target, scaled_by_row(lower, node->children.items[0], value));
    expr->assign.computed_as = computation_type(op, target, value);
    return expr;
}

static Expr *lower_comma(Lowering *lower, Node *node, bool is_discarded) {
    Expr *assertion = lower_assertion(lower, node);
    if (assertion)
        return assertion;
    Expr *left = lower_discarded(lower, node->children.items[0]);
    Expr *right = (is_discarded ? lower_discarded : lower_expr)(lower, node->children.items[1]);
    return expr_binary(lower->arena, BINARY_COMMA, right->type, left, right);
}

static Expr *lower_binary(Lowering *lower, Node *node, bool is_discarded) {
    BinaryOp op = binary_op(node_binary_operator(node));
    if (op == BINARY_NONE)
        return lower_assignment(lower, node);
    if (op == BINARY_COMMA)
        return lower_comma(lower, node, is_discarded);
    Node *first = node->children.items[0], *second = node->children.items[1];
    Expr *left = lower_expr(lower, first);
    Expr *right = lower_expr(lower, second);
    const Type *type = value_type(lower, node);
    if (type->kind == TYPE_POINTER && left->type->kind == TYPE_POINTER)
        right = scaled_by_row(lower, first, right);
    else if (type->kind == TYPE_POINTER)
        left = scaled_by_row(lower, second, left);
    Expr *expr = expr_binary(lower->arena, op, type, left, right);
    if (op == BINARY_SUBTRACT && right->type->kind == TYPE_POINTER && points_to_rows(first))
        return expr_binary(lower->arena, BINARY_DIVIDE, type, expr, row_length(lower, first));
    return expr;
}

static Expr *lower_conditional(Lowering *lower, const Node *node) {
    Expr *expr = expr_new(lower->arena, EXPR_CONDITIONAL, value_type(lower, node), node->place);
    expr->conditional.condition = lower_child(lower, node, 0);
    if (node->kind == CXCursor_ConditionalOperator)
        expr->conditional.then = lower_child(lower, node, 1);
    expr->conditional.otherwise = lower_expr(lower, node_last_child(node));
    return expr;
}

static Expr *lower_subscript(Lowering *lower, const Node *node) {
    bool is_swapped = value_type(lower, node->children.items[1])->kind == TYPE_POINTER;
    Node *pointer = node->children.items[is_swapped], *offset = node->children.items[!is_swapped];
    if (value_type(lower, pointer)->kind != TYPE_POINTER)
        return lower_unsupported(lower, node, "a vector type");
    if (goes_through_row(pointer))
        return lower_row_access(lower, pointer, offset);
    Expr *base = lower_expr(lower, pointer);
    Expr *expr = expr_new(lower->arena, EXPR_INDEX, base->type->target, node->place);
    expr->index.pointer = base;
    expr->index.offset = lower_expr(lower, offset);
    return expr;
}

/* The field of this name, or the anonymous member that holds it; NULL if there is neither. */
static const Field *field_towards(const Record *record, const char *name) {
    VEC_EACH (field, record->fields)
        if (field->name
                ? strcmp(field->name, name) == 0
                : field->type->kind == TYPE_RECORD && field_towards(field->type->record, name))
            return field;
    return NULL;
}

/* libclang shows some of the anonymous levels. They are skipped here, and then all spelt out. */
static Expr *lower_member(Lowering *lower, const Node *node) {
    const char *name = take_string(lower->arena, clang_getCursorSpelling(node->cursor));
    Expr *expr = lower_child(lower, node, 0);
    if (expr->type->kind == TYPE_POINTER)
        expr = dereferenced(lower, expr);
    if (!*name || strpbrk(name, " ("))
        return expr;
    const Field *field = NULL;
    do {
        field = expr->type->kind == TYPE_RECORD ? field_towards(expr->type->record, name) : NULL;
        if (!field)
            return unsupported_expr(lower, "this member", lower_type(lower, node_clang_type(node)),
                                    node->place);
        const Type *type = field->name ? lower_type(lower, node_clang_type(node)) : field->type;
        Expr *member = expr_new(lower->arena, EXPR_MEMBER, type, node->place);
        member->member.object = expr;
        member->member.field = field;
        expr = member;
    } while (!field->name);
    return expr;
}

static Expr *lower_compound_literal(Lowering *lower, const Node *node) {
    const Type *type = lower_type(lower, node_clang_type(node));
    Expr *value = lower_initializer(lower, node_last_child(node), type);
    if (value->kind != EXPR_INITIALIZER && !type_is_scalar(type))
        return value;
    Expr *expr = expr_new(lower->arena, EXPR_COMPOUND_LITERAL, type, node->place);
    expr->compound_literal = value;
    if (value->kind != EXPR_INITIALIZER) {
        expr->compound_literal = expr_new(lower->arena, EXPR_INITIALIZER, type, node->place);
        VEC_PUSH(lower->arena, expr->compound_literal->initializer, (InitializerItem){0, value});
    }
    return expr;
}

static Expr *lower_statement_expression(Lowering *lower, const Node *node) {
    Expr *expr = expr_new(lower->arena, EXPR_STATEMENTS, value_type(lower, node), node->place);
    Node *last = node_last_child(node->children.items[0]);
    if (last)
        last->gives_value = true;
    expr->statements = lower_stmt(lower, node->children.items[0]);
    return expr;
}

static Expr *lower_unexposed(Lowering *lower, Node *node) {
    const char *word = reader_token(lower->reader, node->start).spelling;
    int64_t choice = 0;
    if (strcmp(word, "__builtin_choose_expr") == 0 && node->children.count == 3 &&
        node_constant(node->children.items[0], &choice))
        return lower_child(lower, node, choice ? 1 : 2);
    if (strcmp(word, "__builtin_va_arg") == 0)
        return lower_unsupported(lower, node, "va_arg");
    if (strstr(word, "atomic"))
        return lower_unsupported(lower, node, "an atomic builtin");
    bool is_offsetof = strcmp(word, "__builtin_offsetof") == 0;
    Expr *folded = is_offsetof || strcmp(word, "__builtin_types_compatible_p") == 0
                       ? lower_folded(lower, node)
                       : NULL;
    return folded ? folded
                  : lower_unsupported(lower, node,
                                      is_offsetof ? "offsetof with a variable subscript"
                                                  : "an expression of this kind");
}

static Expr *lower_selection(Lowering *lower, const Node *node) {
    Node *chosen = chosen_association(lower, node);
    if (chosen)
        return lower_expr(lower, chosen);
    return lower_unsupported(lower, node, "a _Generic whose types are hidden by macros");
}

static Expr *lower_by_kind(Lowering *lower, Node *node, bool is_discarded) {
    switch (node->kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_ImaginaryLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_CXXNullPtrLiteralExpr: return lower_number(lower, node);
    case CXCursor_StringLiteral: return lower_string(lower, node);
    case CXCursor_DeclRefExpr: return lower_reference(lower, node);
    case CXCursor_ParenExpr: {
        Expr *expr = (is_discarded ? lower_discarded : lower_expr)(lower, node->children.items[0]);
        expr->in_parentheses |= !node->first_macro;
        return expr;
    }
    case NODE_IMPLICIT_CAST: return lower_implicit_cast(lower, node);
    case CXCursor_CStyleCastExpr: return lower_cast(lower, node);
    case CXCursor_UnaryOperator: return lower_unary(lower, node, is_discarded);
    case CXCursor_BinaryOperator: return lower_binary(lower, node, is_discarded);
    case CXCursor_CompoundAssignOperator: return lower_assignment(lower, node);
    case CXCursor_ConditionalOperator:
    case NODE_SHORT_CONDITIONAL: return lower_conditional(lower, node);
    case CXCursor_ArraySubscriptExpr: return lower_subscript(lower, node);
    case CXCursor_MemberRefExpr: return lower_member(lower, node);
    case CXCursor_CallExpr: return lower_call(lower, node);
    case CXCursor_UnaryExpr: {
        Expr *folded = lower_folded(lower, node);
        return folded ? folded : lower_variable_sizeof(lower, node);
    }
    case CXCursor_CompoundLiteralExpr: return lower_compound_literal(lower, node);
    case CXCursor_StmtExpr: return lower_statement_expression(lower, node);
    case CXCursor_GenericSelectionExpr: return lower_selection(lower, node);
    case CXCursor_UnexposedExpr: return lower_unexposed(lower, node);
    case CXCursor_AddrLabelExpr: return lower_unsupported(lower, node, "the address of a label");
    default: return lower_unsupported(lower, node, "an expression of this kind");
    }
}

static Expr *lower_node(Lowering *lower, Node *node, bool is_discarded) {
    Expr *expr = lower_by_kind(lower, node, is_discarded);
    Span span = node_span(node);
    bool is_wrapper = node->kind == CXCursor_ParenExpr || node->kind == NODE_IMPLICIT_CAST;
    if (!is_wrapper || !span_is_empty(span))
        expr->span = span;
    if (!is_wrapper)
        expr->place = node->place;
    name_constant(lower, node, expr);
    return expr;
}

Expr *lower_expr(Lowering *lower, Node *node) { return lower_node(lower, node, false); }
Expr *lower_discarded(Lowering *lower, Node *node) { return lower_node(lower, node, true); }
