/* Spells expressions as C. */
#include "base/text.h"
#include "ir/expr.h"
#include "ir/print.h"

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

/* A message leaves out what is long, and calls a stand-in by what it stands for. */
typedef enum { AS_MESSAGE, AS_CODE } Style;

static void describe(Text *out, Style style, const Expr *expr, Precedence context);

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

static void describe_unary(Text *out, Style style, const Expr *expr) {
    UnaryOp op = expr->unary.op;
    if (unary_op_is_postfix(op)) {
        describe(out, style, expr->unary.operand, PRECEDENCE_POSTFIX);
        text_append(out, unary_op_spelling(op));
        return;
    }
    bool is_word = op == UNARY_REAL || op == UNARY_IMAGINARY;
    bool is_sign = op == UNARY_PLUS || op == UNARY_NEGATE;
    text_printf(out, "%s%s", unary_op_spelling(op), is_word ? " " : "");
    describe(out, style, expr->unary.operand, is_sign ? PRECEDENCE_POSTFIX : PRECEDENCE_PREFIX);
}

static void describe_binary(Text *out, Style style, const Expr *expr) {
    BinaryOp op = expr->binary.op;
    describe(out, style, expr->binary.left, binary_op_precedence(op));
    text_printf(out, "%s%s ", op == BINARY_COMMA ? "" : " ", binary_op_spelling(op));
    describe(out, style, expr->binary.right, (Precedence)(binary_op_precedence(op) + 1));
}

static void describe_conditional(Text *out, Style style, const Expr *expr) {
    describe(out, style, expr->conditional.condition, PRECEDENCE_OR);
    text_append(out, " ?");
    if (expr->conditional.then) {
        text_append(out, " ");
        describe(out, style, expr->conditional.then, PRECEDENCE_ASSIGNMENT);
        text_append(out, " ");
    }
    text_append(out, ": ");
    describe(out, style, expr->conditional.otherwise, PRECEDENCE_CONDITIONAL);
}

static void describe_call(Text *out, Style style, const Expr *expr) {
    if (expr->call.function)
        text_append(out, expr->call.function->name);
    else
        describe(out, style, expr->call.pointer, PRECEDENCE_POSTFIX);
    text_append(out, "(");
    for (size_t i = 0; i < expr->call.arguments.count; i++) {
        text_append(out, i ? ", " : "");
        describe(out, style, expr->call.arguments.items[i], PRECEDENCE_ASSIGNMENT);
    }
    text_append(out, ")");
}

static void describe_member(Text *out, Style style, const Expr *expr) {
    const Expr *object = expr->member.object;
    while (object->kind == EXPR_MEMBER && !object->member.field->name)
        object = object->member.object;
    bool is_arrow = expr_is_dereference(object);
    describe(out, style, is_arrow ? object->unary.operand : object, PRECEDENCE_POSTFIX);
    if (expr->member.field->name)
        text_printf(out, "%s%s", is_arrow ? "->" : ".", expr->member.field->name);
}

static void describe_initializer(Text *out, Style style, const Expr *expr) {
    const Record *record = expr->type->kind == TYPE_RECORD ? expr->type->record : NULL;
    text_append(out, style == AS_MESSAGE ? "{..." : expr->initializer.count ? "{" : "{0");
    int64_t next = 0;
    for (size_t i = 0; style == AS_CODE && i < expr->initializer.count; i++) {
        const InitializerItem *item = &expr->initializer.items[i];
        text_append(out, i ? ", " : "");
        if (record && record->fields.items[item->position].name)
            text_printf(out, ".%s = ", record->fields.items[item->position].name);
        else if (!record && item->position != next)
            text_printf(out, "[%" PRId64 "] = ", item->position);
        describe(out, style, item->value, PRECEDENCE_ASSIGNMENT);
        next = item->position + 1;
    }
    text_append(out, "}");
}

static void describe_statements(Text *out, Style style, const Expr *expr) {
    Text inner = text_new(out->arena);
    inner.depth = out->depth + 1;
    for (size_t i = 0; style == AS_CODE && i < expr->statements->block.count; i++)
        stmt_print(&inner, expr->statements->block.items[i]);
    if (style == AS_CODE)
        text_printf(out, "({\n%s%*s})", text_string(&inner), out->depth * INDENT_WIDTH, "");
    else
        text_append(out, "({...})");
}

static void describe_bare(Text *out, Style style, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING: describe_number(out, expr); break;
    case EXPR_STRING:
        text_append(out, string_literal(out->arena, expr->string.bytes, expr->string.size));
        break;
    case EXPR_SYMBOL:
        text_append(out, style == AS_CODE ? expr->symbol->name : symbol_describe(expr->symbol));
        break;
    case EXPR_FUNCTION: text_append(out, expr->function->name); break;
    case EXPR_UNARY: describe_unary(out, style, expr); break;
    case EXPR_BINARY: describe_binary(out, style, expr); break;
    case EXPR_ASSIGN:
        describe(out, style, expr->assign.target, PRECEDENCE_PREFIX);
        text_printf(out, " %s= ", binary_op_spelling(expr->assign.op));
        describe(out, style, expr->assign.value, PRECEDENCE_ASSIGNMENT);
        break;
    case EXPR_CONDITIONAL: describe_conditional(out, style, expr); break;
    case EXPR_CONVERT:
        text_printf(out, "(%s)", type_describe(out->arena, expr->type));
        describe(out, style, expr->convert.operand, PRECEDENCE_PREFIX);
        break;
    case EXPR_CALL: describe_call(out, style, expr); break;
    case EXPR_MEMBER: describe_member(out, style, expr); break;
    case EXPR_INDEX:
        describe(out, style, expr->index.pointer, PRECEDENCE_POSTFIX);
        text_append(out, "[");
        describe(out, style, expr->index.offset, PRECEDENCE_COMMA);
        text_append(out, "]");
        break;
    case EXPR_INITIALIZER: describe_initializer(out, style, expr); break;
    case EXPR_COMPOUND_LITERAL:
        text_printf(out, "(%s)", type_describe(out->arena, expr->type));
        describe_initializer(out, style, expr->compound_literal);
        break;
    case EXPR_STATEMENTS: describe_statements(out, style, expr); break;
    case EXPR_UNSUPPORTED: text_append(out, "..."); break;
    }
}

static void describe(Text *out, Style style, const Expr *expr, Precedence context) {
    while (!expr->constant_name && expr->kind == EXPR_CONVERT && !expr->convert.is_written)
        expr = expr->convert.operand;
    if (expr->constant_name) {
        text_append(out, expr->constant_name);
        return;
    }
    bool needs_parentheses = precedence(expr) < context;
    text_append(out, needs_parentheses ? "(" : "");
    describe_bare(out, style, expr);
    text_append(out, needs_parentheses ? ")" : "");
}

const char *expr_describe(Arena *arena, const Expr *expr) {
    Text out = text_new(arena);
    describe(&out, AS_MESSAGE, expr, PRECEDENCE_COMMA);
    return text_string(&out);
}

const char *expr_print(const Text *for_lines, const Expr *expr, Precedence context) {
    Text out = text_new(for_lines->arena);
    out.depth = for_lines->depth;
    if (expr)
        describe(&out, AS_CODE, expr, context);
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
