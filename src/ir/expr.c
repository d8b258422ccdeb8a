#include "ir/expr.h"

#include "ir/walk.h"

#include <limits.h>
#include <math.h>
#include <string.h>

Symbol *symbol_new(Arena *arena, const char *name, const Type *type, Place place) {
    Symbol *symbol = ARENA_NEW(arena, Symbol);
    *symbol = (Symbol){.name = name, .type = type, .place = place, .storage = STORAGE_LOCAL};
    return symbol;
}

bool symbol_is_static(const Symbol *symbol) {
    return symbol->storage == STORAGE_STATIC || symbol->storage == STORAGE_EXTERNAL;
}

Expr *expr_new(Arena *arena, ExprKind kind, const Type *type, Place place) {
    Expr *expr = ARENA_NEW(arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->place = place;
    return expr;
}

Expr *expr_integer(Arena *arena, const Type *type, int64_t value, Place place) {
    Expr *expr = expr_new(arena, EXPR_INTEGER, type, place);
    expr->number.integer = (uint64_t)integer_wrapped(type, (uint64_t)value);
    return expr;
}

Expr *expr_string(Arena *arena, const char *text, Place place) {
    Type *array = ARENA_NEW(arena, Type);
    const int64_t length = (int64_t)strlen(text) + 1;
    *array = (Type){TYPE_ARRAY, .size = length, .align = 1, .target = &type_char, .length = length};
    Expr *string = expr_new(arena, EXPR_STRING, array, place);
    string->string.bytes = text;
    string->string.size = strlen(text);
    return expr_convert(arena, type_decayed(arena, array), string);
}

Expr *expr_symbol(Arena *arena, Symbol *symbol, Place place) {
    Expr *expr = expr_new(arena, EXPR_SYMBOL, symbol->type, place);
    expr->symbol = symbol;
    return expr;
}

Expr *expr_unary(Arena *arena, UnaryOp op, const Type *type, Expr *operand) {
    Expr *expr = expr_new(arena, EXPR_UNARY, type, operand->place);
    expr->unary.op = op;
    expr->unary.operand = operand;
    return expr;
}

Expr *expr_binary(Arena *arena, BinaryOp op, const Type *type, Expr *left, Expr *right) {
    Expr *expr = expr_new(arena, EXPR_BINARY, type, left->place);
    expr->binary.op = op;
    expr->binary.left = left;
    expr->binary.right = right;
    return expr;
}

Expr *expr_convert(Arena *arena, const Type *type, Expr *operand) {
    if (type_same(type, operand->type))
        return operand;
    Expr *expr = expr_new(arena, EXPR_CONVERT, type, operand->place);
    expr->convert.operand = operand;
    return expr;
}

const char *unary_op_spelling(UnaryOp op) {
    static const char *const spellings[] = {
        [UNARY_PLUS] = "+",
        [UNARY_NEGATE] = "-",
        [UNARY_NOT] = "!",
        [UNARY_COMPLEMENT] = "~",
        [UNARY_ADDRESS] = "&",
        [UNARY_DEREFERENCE] = "*",
        [UNARY_PRE_INCREMENT] = "++",
        [UNARY_PRE_DECREMENT] = "--",
        [UNARY_POST_INCREMENT] = "++",
        [UNARY_POST_DECREMENT] = "--",
        [UNARY_REAL] = "__real__",
        [UNARY_IMAGINARY] = "__imag__",
    };
    return spellings[op];
}

bool unary_op_increments(UnaryOp op) {
    return op == UNARY_PRE_INCREMENT || op == UNARY_POST_INCREMENT;
}

bool unary_op_is_postfix(UnaryOp op) {
    return op == UNARY_POST_INCREMENT || op == UNARY_POST_DECREMENT;
}

const char *binary_op_spelling(BinaryOp op) {
    static const char *const spellings[] = {
        [BINARY_NONE] = "",         [BINARY_MULTIPLY] = "*",     [BINARY_DIVIDE] = "/",
        [BINARY_REMAINDER] = "%",   [BINARY_ADD] = "+",          [BINARY_SUBTRACT] = "-",
        [BINARY_SHIFT_LEFT] = "<<", [BINARY_SHIFT_RIGHT] = ">>", [BINARY_LESS] = "<",
        [BINARY_GREATER] = ">",     [BINARY_LESS_EQUAL] = "<=",  [BINARY_GREATER_EQUAL] = ">=",
        [BINARY_EQUAL] = "==",      [BINARY_NOT_EQUAL] = "!=",   [BINARY_BIT_AND] = "&",
        [BINARY_BIT_XOR] = "^",     [BINARY_BIT_OR] = "|",       [BINARY_AND] = "&&",
        [BINARY_OR] = "||",         [BINARY_COMMA] = ",",
    };
    return spellings[op];
}

bool binary_op_compares(BinaryOp op) { return op >= BINARY_LESS && op <= BINARY_NOT_EQUAL; }

bool binary_op_shifts(BinaryOp op) { return op == BINARY_SHIFT_LEFT || op == BINARY_SHIFT_RIGHT; }

bool binary_op_is_logical(BinaryOp op) { return op == BINARY_AND || op == BINARY_OR; }

BinaryOp binary_op_mirrored(BinaryOp op) {
    switch (op) {
    case BINARY_LESS: return BINARY_GREATER;
    case BINARY_GREATER: return BINARY_LESS;
    case BINARY_LESS_EQUAL: return BINARY_GREATER_EQUAL;
    case BINARY_GREATER_EQUAL: return BINARY_LESS_EQUAL;
    default: return op;
    }
}

Expr *expr_without_conversions(const Expr *expr) {
    while (expr->kind == EXPR_CONVERT && !expr->convert.is_written)
        expr = expr->convert.operand;
    return (Expr *)expr;
}

Expr *expr_without_casts(const Expr *expr) {
    while (expr->kind == EXPR_CONVERT)
        expr = expr->convert.operand;
    return (Expr *)expr;
}

static bool all_equal(const ExprVec *a, const ExprVec *b) {
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!expr_equal(a->items[i], b->items[i]))
            return false;
    return true;
}

static bool initializers_equal(const Expr *a, const Expr *b) {
    if (a->initializer.count != b->initializer.count)
        return false;
    for (size_t i = 0; i < a->initializer.count; i++) {
        const InitializerItem *left = &a->initializer.items[i];
        const InitializerItem *right = &b->initializer.items[i];
        if (left->position != right->position || !expr_equal(left->value, right->value))
            return false;
    }
    return true;
}

/* Only for what macros put in a statement expression; any other statement equals just itself. */
static bool stmts_equal(const Stmt *a, const Stmt *b) {
    if (a == b || !a || !b || a->kind != b->kind)
        return a == b;
    switch (a->kind) {
    case STMT_EMPTY: return true;
    case STMT_EXPRESSION: return expr_equal(a->expression, b->expression);
    case STMT_DECLARE:
        return a->declare.symbol == b->declare.symbol &&
               expr_equal(a->declare.initializer, b->declare.initializer);
    case STMT_IF:
        return expr_equal(a->branch.condition, b->branch.condition) &&
               stmts_equal(a->branch.then, b->branch.then) &&
               stmts_equal(a->branch.otherwise, b->branch.otherwise);
    case STMT_BLOCK:
        for (size_t i = 0; i < a->block.count && i < b->block.count; i++)
            if (!stmts_equal(a->block.items[i], b->block.items[i]))
                return false;
        return a->block.count == b->block.count;
    default: return false;
    }
}

static bool floats_equal(double a, double b) {
    return (a == b || (isnan(a) && isnan(b))) && !signbit(a) == !signbit(b);
}

bool expr_equal(const Expr *a, const Expr *b) {
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || !type_same(a->type, b->type))
        return false;
    switch (a->kind) {
    case EXPR_INTEGER: return a->number.integer == b->number.integer;
    case EXPR_FLOATING: return floats_equal(a->number.floating, b->number.floating);
    case EXPR_STRING:
        return a->string.size == b->string.size &&
               memcmp(a->string.bytes, b->string.bytes, a->string.size) == 0;
    case EXPR_SYMBOL: return a->symbol == b->symbol;
    case EXPR_FUNCTION: return a->function == b->function;
    case EXPR_UNARY:
        return a->unary.op == b->unary.op && expr_equal(a->unary.operand, b->unary.operand);
    case EXPR_BINARY:
        return a->binary.op == b->binary.op && expr_equal(a->binary.left, b->binary.left) &&
               expr_equal(a->binary.right, b->binary.right);
    case EXPR_ASSIGN:
        return a->assign.op == b->assign.op && expr_equal(a->assign.target, b->assign.target) &&
               expr_equal(a->assign.value, b->assign.value);
    case EXPR_CONDITIONAL:
        return expr_equal(a->conditional.condition, b->conditional.condition) &&
               expr_equal(a->conditional.then, b->conditional.then) &&
               expr_equal(a->conditional.otherwise, b->conditional.otherwise);
    case EXPR_CONVERT: return expr_equal(a->convert.operand, b->convert.operand);
    case EXPR_CALL:
        return a->call.function == b->call.function &&
               expr_equal(a->call.pointer, b->call.pointer) &&
               all_equal(&a->call.arguments, &b->call.arguments);
    case EXPR_MEMBER:
        return a->member.field == b->member.field && expr_equal(a->member.object, b->member.object);
    case EXPR_INDEX:
        return expr_equal(a->index.pointer, b->index.pointer) &&
               expr_equal(a->index.offset, b->index.offset);
    case EXPR_INITIALIZER: return initializers_equal(a, b);
    case EXPR_COMPOUND_LITERAL: return expr_equal(a->compound_literal, b->compound_literal);
    case EXPR_STATEMENTS: return stmts_equal(a->statements, b->statements);
    case EXPR_UNSUPPORTED: return false;
    }
    return false;
}

typedef struct {
    ExprTest *test;
    const void *context;
    Expr *found;
} Search;

static bool search_expr(Expr *expr, void *context) {
    Search *search = context;
    if (!search->found && search->test(expr, search->context))
        search->found = expr;
    return !search->found;
}

Expr *expr_find(const Expr *expr, ExprTest *test, const void *context) {
    Search search = {test, context, NULL};
    walk_expr(&(Walker){.expr = search_expr, .context = &search}, (Expr *)expr);
    return search.found;
}

static bool is_equal_to(const Expr *expr, const void *part) { return expr_equal(expr, part); }

bool may_divide_by_zero(const Expr *expr, const void *unused) {
    (void)unused;
    return expr->kind == EXPR_BINARY &&
           (expr->binary.op == BINARY_DIVIDE || expr->binary.op == BINARY_REMAINDER) &&
           !expr_constant(expr->binary.right, &(int64_t){0});
}

bool expr_contains(const Expr *whole, const Expr *part) {
    return expr_find(whole, is_equal_to, part);
}

static bool names(const Expr *expr, const void *symbol) {
    return expr->kind == EXPR_SYMBOL && expr->symbol == symbol;
}

bool expr_mentions(const Expr *expr, const Symbol *symbol) {
    return expr_find(expr, names, symbol);
}

Expr *stmt_find(const Stmt *stmt, ExprTest *test, const void *context) {
    Search search = {test, context, NULL};
    walk_stmt(&(Walker){.expr = search_expr, .context = &search}, (Stmt *)stmt);
    return search.found;
}

bool stmt_mentions(const Stmt *stmt, const Symbol *symbol) {
    return stmt_find(stmt, names, symbol);
}

static bool has_kind(const Expr *expr, const void *kind) {
    return expr->kind == *(const ExprKind *)kind;
}

Expr *expr_find_kind(const Expr *expr, ExprKind kind) { return expr_find(expr, has_kind, &kind); }

bool expr_is_address(const Expr *expr) {
    return expr->kind == EXPR_UNARY && expr->unary.op == UNARY_ADDRESS;
}

bool expr_is_dereference(const Expr *expr) {
    return expr->kind == EXPR_UNARY && expr->unary.op == UNARY_DEREFERENCE;
}

bool expr_is_comma(const Expr *expr) {
    return expr->kind == EXPR_BINARY && expr->binary.op == BINARY_COMMA;
}

bool expr_is_bit_field(const Expr *expr) {
    return expr->kind == EXPR_MEMBER && expr->member.field->is_bit_field;
}

bool expr_is_plain_store(const Expr *expr) {
    return expr->kind == EXPR_ASSIGN && expr->assign.op == BINARY_NONE;
}

bool expr_restates_target(const Expr *store) {
    const Expr *value = expr_without_conversions(store->assign.value);
    return value->kind == EXPR_BINARY &&
           (expr_equal(expr_without_conversions(value->binary.left), store->assign.target) ||
            expr_equal(expr_without_conversions(value->binary.right), store->assign.target));
}

Expr *expr_written_lvalue(const Expr *expr) {
    if (expr->kind == EXPR_ASSIGN)
        return expr->assign.target;
    if (expr->kind == EXPR_UNARY && expr->unary.op >= UNARY_PRE_INCREMENT &&
        expr->unary.op <= UNARY_POST_DECREMENT)
        return expr->unary.operand;
    return NULL;
}

bool expr_is_indirect(const Expr *expr) {
    return expr->kind == EXPR_INDEX || (expr_is_dereference(expr));
}

Expr *expr_decayed_array(const Expr *pointer) {
    bool decays = pointer->kind == EXPR_CONVERT && pointer->type->kind == TYPE_POINTER &&
                  pointer->convert.operand->type->kind == TYPE_ARRAY;
    return decays ? pointer->convert.operand : NULL;
}

Expr *expr_enclosing_lvalue(const Expr *lvalue) {
    if (lvalue->kind == EXPR_MEMBER)
        return lvalue->member.object;
    if (lvalue->kind == EXPR_INDEX)
        return expr_decayed_array(lvalue->index.pointer);
    if (lvalue->kind != EXPR_UNARY)
        return NULL;
    if (lvalue->unary.op == UNARY_DEREFERENCE)
        return expr_decayed_array(lvalue->unary.operand);
    bool is_part = lvalue->unary.op == UNARY_REAL || lvalue->unary.op == UNARY_IMAGINARY;
    return is_part ? lvalue->unary.operand : NULL;
}

bool expr_is_misaligned(const Expr *lvalue) {
    const Type *type = lvalue->type;
    const int64_t align = type->kind == TYPE_COMPLEX ? type->target->size
                          : type_is_scalar(type)     ? type->size
                                                     : type->align;
    for (; lvalue; lvalue = expr_enclosing_lvalue(lvalue))
        if (lvalue->kind == EXPR_MEMBER &&
            (lvalue->member.object->type->record->align < align ||
             lvalue->member.field->bit_offset % (align * CHAR_BIT) != 0))
            return true;
    return false;
}

Symbol *expr_variable(const Expr *lvalue) {
    while (lvalue && lvalue->kind != EXPR_SYMBOL)
        lvalue = expr_enclosing_lvalue(lvalue);
    return lvalue ? lvalue->symbol : NULL;
}

Expr *expr_address_of(Arena *arena, const Expr *lvalue) {
    Expr *copy = ARENA_NEW(arena, Expr);
    *copy = *lvalue;
    return expr_is_dereference(copy)
               ? copy->unary.operand
               : expr_unary(arena, UNARY_ADDRESS, type_pointer_to(arena, copy->type), copy);
}

static bool is_copy_of(const Expr *expr, const void *original) {
    return expr_identity(expr) == expr_identity(original);
}

bool expr_holds_copy(const Expr *whole, const Expr *original) {
    return expr_find(whole, is_copy_of, original);
}
