/* Numbers and strings, with the spellings and the macro names that the user gave them. */
#include "front/lower/lower.h"
#include "front/source/disguise.h"

#include <string.h>

enum { LONGEST_ORIGIN = 60, LONGEST_ALIAS_CHAIN = 16 };

/* A literal that is a macro's whole body is named after it, however deep in other macros. */
static void spell_literal(Lowering *lower, const Node *node, Expr *expr) {
    if (!node->first_macro && node->begin < node->end) {
        expr->number.spelling = token_spelling(lower->arena, node->file->source.text,
                                               (Token){.begin = node->begin, .end = node->end});
        return;
    }
    SpeltToken token = reader_token(lower->reader, node->start);
    const Macro *macro = macro_of_token(lower->reader, token);
    if (*token.spelling)
        expr->number.spelling = token.spelling;
    if (macro && disguise_removed(macro->name)[0] != '_')
        expr->constant_name = macro->name;
}

static bool evaluate_floating(CXCursor cursor, double *value) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    bool is_floating = clang_EvalResult_getKind(result) == CXEval_Float;
    if (is_floating)
        *value = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return is_floating;
}

static const char *origin_text(Lowering *lower, const Node *node) {
    if (!node->opens || !node->closes || node->end <= node->begin)
        return NULL;
    size_t size = node->end - node->begin;
    const char *text =
        size <= LONGEST_ORIGIN
            ? arena_strndup(lower->arena, node->file->source.text + node->begin, size)
            : NULL;
    return text && !strpbrk(text, "\r\n/") ? text : NULL;
}

Expr *lower_folded(Lowering *lower, const Node *node) {
    const Type *type = value_type(lower, node);
    int64_t integer = 0;
    double floating = 0;
    Expr *expr = NULL;
    if (type_is_integer(type) && node_constant(node, &integer)) {
        expr = expr_integer(lower->arena, type, integer, node->place);
    } else if (!type_is_integer(type) && evaluate_floating(node->cursor, &floating)) {
        expr = expr_new(lower->arena, EXPR_FLOATING, type, node->place);
        expr->number.floating = floating;
    }
    if (expr && (node->kind == CXCursor_UnaryExpr || node->kind == CXCursor_UnexposedExpr))
        expr->number.origin = origin_text(lower, node);
    return expr;
}

Expr *lower_number(Lowering *lower, const Node *node) {
    if (node->kind == CXCursor_CXXNullPtrLiteralExpr)
        return converted(lower, type_pointer_to(lower->arena, &type_void),
                         expr_integer(lower->arena, &type_int, 0, node->place));
    bool is_imaginary = node->kind == CXCursor_ImaginaryLiteral;
    Expr *expr = lower_folded(lower, is_imaginary ? node->children.items[0] : node);
    if (!expr || (is_imaginary && expr->kind != EXPR_FLOATING))
        return unsupported_expr(lower, "a constant of this type", value_type(lower, node),
                                node->place);
    expr->type = value_type(lower, node);
    if (node->kind != CXCursor_CXXBoolLiteralExpr)
        spell_literal(lower, node, expr);
    return expr;
}

/* clang spells a narrow string with named escapes and three-digit octal ones. */
static char unescaped(const char **at) {
    static const char names[] = "abfnrtv", values[] = "\a\b\f\n\r\t\v";
    const char *escape = (*at)++;
    if (*escape >= '0' && *escape <= '7') {
        *at += 2;
        return (char)((escape[0] - '0') * 64 + (escape[1] - '0') * 8 + (escape[2] - '0'));
    }
    const char *name = strchr(names, *escape);
    return *(name ? &values[name - names] : escape);
}

Expr *lower_string(Lowering *lower, const Node *node) {
    const Type *type = lower_type(lower, node_clang_type(node));
    const char *spelling = take_string(lower->arena, clang_getCursorSpelling(node->cursor));
    const char *at = strchr(spelling, '"');
    if (!at || type->kind != TYPE_ARRAY || type->target->size != 1)
        return unsupported_expr(lower, "a wide string", type, node->place);
    char *bytes = arena_alloc(lower->arena, strlen(spelling));
    size_t size = 0;
    for (at++; *at && *at != '"'; size++) {
        bytes[size] = *at++;
        if (bytes[size] == '\\')
            bytes[size] = unescaped(&at);
    }
    Expr *expr = expr_new(lower->arena, EXPR_STRING, type, node->place);
    expr->string.bytes = bytes;
    expr->string.size = size;
    return expr;
}

static bool is_arithmetic_constant(const Expr *expr) {
    if (!type_is_arithmetic(expr->type))
        return false;
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING: return true;
    case EXPR_CONVERT: return is_arithmetic_constant(expr->convert.operand);
    case EXPR_UNARY: return is_arithmetic_constant(expr->unary.operand);
    case EXPR_BINARY:
        return is_arithmetic_constant(expr->binary.right) &&
               is_arithmetic_constant(expr->binary.left);
    case EXPR_CONDITIONAL:
        return expr->conditional.then && is_arithmetic_constant(expr->conditional.condition) &&
               is_arithmetic_constant(expr->conditional.then) &&
               is_arithmetic_constant(expr->conditional.otherwise);
    default: return false;
    }
}

static bool is_parenthesised(const StringVec *body) {
    int depth = 0;
    for (size_t i = 0; i < body->count; i++) {
        depth += (strcmp(body->items[i], "(") == 0) - (strcmp(body->items[i], ")") == 0);
        if (depth == 0)
            return i > 0 && i + 1 == body->count;
    }
    return false;
}

/* Inside another macro's argument a node has no extent, but these shapes can be told without. */
static bool is_whole_body(Lowering *lower, const Node *node, const Macro *macro) {
    Reader *reader = lower->reader;
    for (int i = 0; i < LONGEST_ALIAS_CHAIN && macro->body.count == 1; i++) {
        const Macro *alias = macro_named(reader, macro->body.items[0]);
        if (!alias)
            return node->children.count == 0;
        macro = alias;
    }
    bool is_signed_literal = macro->body.count == 2 && node->kind == CXCursor_UnaryOperator;
    return !macro->is_function_like &&
           (is_signed_literal ||
            (node->kind == CXCursor_ParenExpr && is_parenthesised(&macro->body))) &&
           clang_equalLocations(reader_token(reader, node->start).begin, macro->body_start);
}

void name_constant(Lowering *lower, const Node *node, Expr *expr) {
    const Expansion *expansion = expansion_starting_at(node->written);
    if (!expansion || node->kind == NODE_IMPLICIT_CAST)
        return;
    const Macro *macro = macro_called(lower->reader, expansion);
    if (!macro || macro->is_function_like)
        return;
    bool is_whole_call = node->opens && node->closes && expansion->begin < expansion->end &&
                         node->begin == expansion->begin && node->end == expansion->end;
    if ((is_whole_call || is_whole_body(lower, node, macro)) && is_arithmetic_constant(expr))
        expr->constant_name = disguise_removed(macro->name);
}
