#include "analysis/footprint/stand_in.h"

#include "ir/expr.h"

#include <ctype.h>

static const char *name_from(Arena *arena, const char *text) {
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

Symbol *stand_in_for(Arena *arena, const Expr *expr) {
    const char *text = expr_describe(arena, expr);
    const Type *type = type_with_const(arena, expr->type, false);
    Symbol *symbol = symbol_new(arena, name_from(arena, text), type, expr->place);
    symbol->stands_for = text[0] == '*' ? arena_printf(arena, "(%s)", text) : text;
    return symbol;
}
