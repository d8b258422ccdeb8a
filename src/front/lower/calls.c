/* Calls, and the builtins that the C library's macros turn into. */
#include "base/text.h"
#include "front/lower/lower.h"

#include <string.h>

static const char *without_prefix(const char *name, const char *prefix) {
    return starts_with(name, prefix) ? name + strlen(prefix) : NULL;
}

/* The declaration of a call's direct callee, or a null cursor. */
static CXCursor callee_of(const Node *call) {
    Node *callee = node_stripped(call->children.items[0]);
    while (node_unary_operator(callee) == CXUnaryOperator_Deref ||
           node_unary_operator(callee) == CXUnaryOperator_AddrOf)
        callee = node_stripped(callee->children.items[0]);
    if (callee->kind != CXCursor_DeclRefExpr)
        return clang_getNullCursor();
    CXCursor target = clang_getCursorReferenced(callee->cursor);
    return target.kind == CXCursor_FunctionDecl ? target : clang_getNullCursor();
}

static Expr *call_new(Lowering *lower, Node *node, Function *function, size_t first_argument) {
    Expr *call = expr_new(lower->arena, EXPR_CALL, value_type(lower, node), node->place);
    call->call.function = function;
    for (size_t i = first_argument + 1; i < node->children.count; i++)
        VEC_PUSH(lower->arena, call->call.arguments, lower_expr(lower, node->children.items[i]));
    return call;
}

/* NULL for a builtin that is just a library function. */
static Expr *lower_builtin(Lowering *lower, Node *node, CXCursor callee, const char *name) {

    size_t count = node->children.count - 1;
    if (is_one_of(name, "inf inff infl huge_val* nan nanf nanl constant_p classify_type"))
        return lower_folded(lower, node);
    if (is_one_of(name, "expect* assume_aligned unpredictable") && count > 0) {
        Expr *call = call_new(lower, node, NULL, 0);
        for (size_t i = 1; i < count; i++)
            if (has_side_effect(call->call.arguments.items[i]))
                return lower_unsupported(lower, node, "a hint with a side effect");
        /* A node of its own, or the argument would get the call's span though it is no lvalue. */
        Expr *value = expr_new(lower->arena, EXPR_CONVERT, call->type, node->place);
        value->convert.operand = call->call.arguments.items[0];
        return value;
    }
    if (strcmp(name, "isinf_sign") == 0)
        return call_new(lower, node, library_function_named(lower, "isinf", callee), 0);
    if (strcmp(name, "fpclassify") == 0 && count > 0)
        return call_new(lower, node, library_function_named(lower, name, callee), count - 1);
    if (strcmp(name, "complex") == 0) {
        bool is_float = value_type(lower, node)->size == 2 * type_float.size;
        return call_new(lower, node,
                        library_function_named(lower, is_float ? "CMPLXF" : "CMPLX", callee), 0);
    }
    return NULL;
}

/* clang's <tgmath.h> has overloads named __tg_sqrt and so on. */
static Expr *lower_type_generic(Lowering *lower, Node *node, CXCursor callee, const char *name) {

    Expr *call = call_new(lower, node, NULL, 0);
    Expr **argument = &call->call.arguments.items[0];
    CXType type = clang_getCanonicalType(clang_getArgType(clang_getCursorType(callee), 0));
    bool is_complex = type.kind == CXType_Complex;
    enum CXTypeKind part = is_complex ? clang_getElementType(type).kind : type.kind;
    const char *suffix = part == CXType_Float ? "f" : part == CXType_Double ? "" : "l";
    bool is_complex_only = is_one_of(name, "carg cimag conj cproj creal");
    if (is_complex && strcmp(name, "fabs") == 0)
        name = "abs";
    Function *function = library_function_named(
        lower,
        arena_printf(lower->arena, "%s%s%s", is_complex && !is_complex_only ? "c" : "", name,
                     suffix),
        callee);
    if (is_complex_only && function->parameters.count > 0)
        *argument = converted(lower, function->parameters.items[0]->type, *argument);
    call->call.function = function;
    return call;
}

static bool can_pass_as(const Type *to, const Type *from) {
    return type_same(to, from) || (to->kind == TYPE_POINTER && from->kind == TYPE_POINTER) ||
           (type_is_integer(to) && type_is_integer(from)) ||
           (to->kind == TYPE_FLOATING && from->kind == TYPE_FLOATING);
}

/* Through an old-style declaration, or another input's prototype, a call knows nothing of the
 * definition that it reaches. Where the two disagree, the serial program reads garbage. */
static Expr *matched_to_definition(Lowering *lower, Expr *call) {
    const Function *function = call->call.function;
    ExprVec *arguments = &call->call.arguments;
    bool agrees = function->is_variadic ? arguments->count >= function->parameters.count
                                        : arguments->count == function->parameters.count;
    for (size_t i = 0; agrees && i < function->parameters.count; i++) {
        const Type *type = function->parameters.items[i]->type;
        int64_t value = 0;
        agrees = can_pass_as(type, arguments->items[i]->type) ||
                 (type->kind == TYPE_POINTER && expr_constant(arguments->items[i], &value));
        if (agrees)
            arguments->items[i] = converted(lower, type, arguments->items[i]);
    }
    const Type *expected = call->type;
    if (agrees && (function->result->kind == TYPE_VOID || expected->kind == TYPE_VOID ||
                   can_pass_as(expected, function->result))) {
        call->type = function->result;
        return function->result->kind == TYPE_VOID ? call : converted(lower, expected, call);
    }
    Expr *expr = unsupported_expr(lower, "a call whose types differ from those of the definition",
                                  expected, call->place);
    VEC_PUSH(lower->arena, expr->unsupported.operands, call);
    return expr;
}

Expr *lower_call(Lowering *lower, Node *node) {
    CXCursor callee = callee_of(node);
    Node *designator = node_stripped(node->children.items[0]);
    if (designator->kind == CXCursor_GenericSelectionExpr &&
        chosen_association(lower, designator)) {
        node->children.items[0] = chosen_association(lower, designator);
        if (!clang_Cursor_isNull(callee_of(node)) ||
            node_stripped(node->children.items[0])->kind == CXCursor_GenericSelectionExpr)
            return lower_call(lower, node);
    }
    if (clang_Cursor_isNull(callee)) {
        Expr *pointer = lower_expr(lower, node->children.items[0]);
        Expr *call = call_new(lower, node, NULL, 0);
        call->call.pointer = pointer;
        return call;
    }
    const char *name = take_string(lower->arena, clang_getCursorSpelling(callee));
    const char *builtin = without_prefix(name, "__builtin_");
    Expr *special = builtin ? lower_builtin(lower, node, callee, builtin) : NULL;
    if (special)
        return special;
    if (without_prefix(name, "__tg_") && node->children.count > 1)
        return lower_type_generic(lower, node, callee, without_prefix(name, "__tg_"));
    if (is_one_of(name, "__sync_* __atomic_* __c11_atomic_*")) {
        Expr *expr =
            unsupported_expr(lower, "an atomic builtin", value_type(lower, node), node->place);
        expr->unsupported.operands = call_new(lower, node, NULL, 0)->call.arguments;
        return expr;
    }
    Expr *call = call_new(lower, node, function_of(lower, callee), 0);
    return call->call.function->unit ? matched_to_definition(lower, call) : call;
}

bool is_failed_assertion(const Expr *expr) {
    return expr->kind == EXPR_CALL && expr->call.function && expr->call.function->is_library &&
           strcmp(expr->call.function->name, "__assert_fail") == 0;
}

/* ((void)sizeof(...), __extension__({ if (condition) ; else __assert_fail(...); })) */
Expr *lower_assertion(Lowering *lower, Node *node) {
    const Node *first = node->children.items[0], *second = node_stripped(node->children.items[1]);
    if (first->kind != CXCursor_CStyleCastExpr ||
        node_last_child(first)->kind != CXCursor_UnaryExpr || second->kind != CXCursor_StmtExpr ||
        second->children.items[0]->children.count != 1)
        return NULL;
    const Node *test = second->children.items[0]->children.items[0];
    if (test->kind != CXCursor_IfStmt || test->pragma || test->children.count != 3 ||
        test->children.items[1]->kind != CXCursor_NullStmt ||
        test->children.items[2]->kind != NODE_EXPRESSION_STATEMENT)
        return NULL;
    Expr *expr = expr_new(lower->arena, EXPR_CONDITIONAL, &type_void, node->place);
    expr->conditional.condition = lower_expr(lower, test->children.items[0]);
    expr->conditional.then =
        converted(lower, &type_void, expr_integer(lower->arena, &type_int, 0, node->place));
    expr->conditional.otherwise =
        converted(lower, &type_void, lower_expr(lower, test->children.items[2]->children.items[0]));
    return expr;
}
