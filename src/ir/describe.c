/* Spells expressions for messages. */
#include "base/text.h"
#include "ir/expr.h"

#include <ctype.h>
#include <inttypes.h>

Precedence binary_op_precedence(BinaryOp op) {
    switch (op) {
    case BINARY_NONE: return PRECEDENCE_ASSIGNMENT;
    case BINARY_MULTIPLY:
    case BINARY_DIVIDE:
    case BINARY_REMAINDER: return PRECEDENCE_PRODUCT;
    case BINARY_ADD:
    case BINARY_SUBTRACT: return PRECEDENCE_SUM;
    case BINARY_SHIFT_LEFT:
    case BINARY_SHIFT_RIGHT: return PRECEDENCE_SHIFT;
    case BINARY_LESS:
    case BINARY_GREATER:
    case BINARY_LESS_EQUAL:
    case BINARY_GREATER_EQUAL: return PRECEDENCE_RELATION;
    case BINARY_EQUAL:
    case BINARY_NOT_EQUAL: return PRECEDENCE_EQUALITY;
    case BINARY_BIT_AND: return PRECEDENCE_BIT_AND;
    case BINARY_BIT_XOR: return PRECEDENCE_BIT_XOR;
    case BINARY_BIT_OR: return PRECEDENCE_BIT_OR;
    case BINARY_AND: return PRECEDENCE_AND;
    case BINARY_OR: return PRECEDENCE_OR;
    case BINARY_COMMA: break;
    }
    return PRECEDENCE_COMMA;
}

static Precedence precedence(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_UNARY:
        return unary_op_is_postfix(expr->unary.op) ? PRECEDENCE_POSTFIX : PRECEDENCE_PREFIX;
    case EXPR_BINARY: return binary_op_precedence(expr->binary.op);
    case EXPR_ASSIGN: return PRECEDENCE_ASSIGNMENT;
    case EXPR_CONDITIONAL: return PRECEDENCE_CONDITIONAL;
    case EXPR_CONVERT: return PRECEDENCE_PREFIX;
    default: return PRECEDENCE_POSTFIX;
    }
}

static void describe(Text *out, const Expr *expr, Precedence context);

static void describe_number(Text *out, const Expr *expr) {
    if (expr->number.spelling || expr->number.origin)
        text_append(out, expr->number.origin ? expr->number.origin : expr->number.spelling);
    else if (expr->kind == EXPR_FLOATING)
        text_printf(out, "%g", expr->number.floating);
    else if (expr->type->is_signed)
        text_printf(out, "%" PRId64, (int64_t)expr->number.integer);
    else
        text_printf(out, "%" PRIu64, expr->number.integer);
}

static void describe_unary(Text *out, const Expr *expr) {
    UnaryOp op = expr->unary.op;
    if (unary_op_is_postfix(op)) {
        describe(out, expr->unary.operand, PRECEDENCE_POSTFIX);
        text_append(out, unary_op_spelling(op));
        return;
    }
    bool is_word = op == UNARY_REAL || op == UNARY_IMAGINARY;
    bool is_sign = op == UNARY_PLUS || op == UNARY_NEGATE;
    text_printf(out, "%s%s", unary_op_spelling(op), is_word ? " " : "");
    describe(out, expr->unary.operand, is_sign ? PRECEDENCE_POSTFIX : PRECEDENCE_PREFIX);
}

static void describe_binary(Text *out, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    describe(out, expr->binary.left, binary_op_precedence(op));
    text_printf(out, "%s%s ", op == BINARY_COMMA ? "" : " ", binary_op_spelling(op));
    describe(out, expr->binary.right, (Precedence)(binary_op_precedence(op) + 1));
}

static void describe_conditional(Text *out, const Expr *expr) {
    describe(out, expr->conditional.condition, PRECEDENCE_OR);
    text_append(out, " ?");
    if (expr->conditional.then) {
        text_append(out, " ");
        describe(out, expr->conditional.then, PRECEDENCE_ASSIGNMENT);
        text_append(out, " ");
    }
    text_append(out, ": ");
    describe(out, expr->conditional.otherwise, PRECEDENCE_CONDITIONAL);
}

static void describe_call(Text *out, const Expr *expr) {
    if (expr->call.function)
        text_append(out, expr->call.function->name);
    else
        describe(out, expr->call.pointer, PRECEDENCE_POSTFIX);
    text_append(out, "(");
    for (size_t i = 0; i < expr->call.arguments.count; i++) {
        text_append(out, i ? ", " : "");
        describe(out, expr->call.arguments.items[i], PRECEDENCE_ASSIGNMENT);
    }
    text_append(out, ")");
}

static void describe_member(Text *out, const Expr *expr) {
    const Expr *object = expr->member.object;
    while (object->kind == EXPR_MEMBER && !object->member.field->name)
        object = object->member.object;
    bool is_arrow = expr_is_dereference(object);
    describe(out, is_arrow ? object->unary.operand : object, PRECEDENCE_POSTFIX);
    if (expr->member.field->name)
        text_printf(out, "%s%s", is_arrow ? "->" : ".", expr->member.field->name);
}

static void describe_bare(Text *out, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING: describe_number(out, expr); break;
    case EXPR_STRING:
        text_append(out, string_literal(out->arena, expr->string.bytes, expr->string.size));
        break;
    case EXPR_SYMBOL: text_append(out, symbol_describe(expr->symbol)); break;
    case EXPR_FUNCTION: text_append(out, expr->function->name); break;
    case EXPR_UNARY: describe_unary(out, expr); break;
    case EXPR_BINARY: describe_binary(out, expr); break;
    case EXPR_ASSIGN:
        describe(out, expr->assign.target, PRECEDENCE_PREFIX);
        text_printf(out, " %s= ", binary_op_spelling(expr->assign.op));
        describe(out, expr->assign.value, PRECEDENCE_ASSIGNMENT);
        break;
    case EXPR_CONDITIONAL: describe_conditional(out, expr); break;
    case EXPR_CONVERT:
        text_printf(out, "(%s)", type_describe(out->arena, expr->type));
        describe(out, expr->convert.operand, PRECEDENCE_PREFIX);
        break;
    case EXPR_CALL: describe_call(out, expr); break;
    case EXPR_MEMBER: describe_member(out, expr); break;
    case EXPR_INDEX:
        describe(out, expr->index.pointer, PRECEDENCE_POSTFIX);
        text_append(out, "[");
        describe(out, expr->index.offset, PRECEDENCE_COMMA);
        text_append(out, "]");
        break;
    case EXPR_INITIALIZER: text_append(out, "{...}"); break;
    case EXPR_COMPOUND_LITERAL:
        text_printf(out, "(%s){...}", type_describe(out->arena, expr->type));
        break;
    case EXPR_STATEMENTS: text_append(out, "({...})"); break;
    case EXPR_UNSUPPORTED: text_append(out, "..."); break;
    }
}

static void describe(Text *out, const Expr *expr, Precedence context) {
    while (!expr->constant_name && expr->kind == EXPR_CONVERT && !expr->convert.is_written)
        expr = expr->convert.operand;
    if (expr->constant_name) {
        text_append(out, expr->constant_name);
        return;
    }
    bool needs_parentheses = precedence(expr) < context;
    text_append(out, needs_parentheses ? "(" : "");
    describe_bare(out, expr);
    text_append(out, needs_parentheses ? ")" : "");
}

const char *expr_describe(Arena *arena, const Expr *expr) {
    Text out = text_new(arena);
    describe(&out, expr, PRECEDENCE_COMMA);
    return text_string(&out);
}

const char *expr_as_name(Arena *arena, const Expr *expr) {
    const char *text = expr_describe(arena, expr);
    char *name = arena_strdup(arena, text), *end = name;
    bool is_apart = false;
    for (const char *next = text; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        const bool is_letter = isalnum(byte) || byte == '_' || byte > 127;
        if (is_letter && is_apart && end > name && end[-1] != '_' && byte != '_')
            *end++ = '_';
        if (is_letter)
            *end++ = *next;
        is_apart = !is_letter;
    }
    *end = '\0';
    return name;
}

const char *symbol_describe(const Symbol *symbol) {
    return symbol->stands_for ? symbol->stands_for : symbol->name;
}
