#include "ir/stand_in.h"

#include "ir/expr.h"

Symbol *stand_in_for(Arena *arena, const Expr *expr) {
    const char *text = expr_describe(arena, expr);
    const Type *type = type_with_const(arena, expr->type, false);
    Symbol *symbol = symbol_new(arena, expr_as_name(arena, expr), type, expr->place);
    symbol->stands_for = text[0] == '*' ? arena_printf(arena, "(%s)", text) : text;
    return symbol;
}
