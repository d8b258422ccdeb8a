#include "ir/format.h"

#include "ir/expr.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *next;
    const ExprVec *arguments;
    size_t next_argument;
    Format format;
} Reader;

static const char *take_any(Reader *reader, const char *characters) {
    size_t length = strspn(reader->next, characters);
    reader->next += length;
    return arena_strndup(reader->arena, reader->next - length, length);
}

static const char *take_plain_text(Reader *reader) {
    const char *start = reader->next;
    while (*reader->next && (reader->next[0] != '%' || reader->next[1] == '%'))
        reader->next += *reader->next == '%' ? 2 : 1;
    return arena_strndup(reader->arena, start, (size_t)(reader->next - start));
}

static const Expr *take_argument(Reader *reader) {
    if (reader->next_argument < reader->arguments->count)
        return reader->arguments->items[reader->next_argument++];
    reader->format.problem = "this printf has fewer arguments than its format needs";
    return NULL;
}

static const char *take_number(Reader *reader, const Expr **argument) {
    if (*reader->next != '*')
        return take_any(reader, "0123456789");
    reader->next++;
    *argument = take_argument(reader);
    return "*";
}

/* CUDA's printf takes a width from an argument, but prints nonsense for such a precision. */
static const char *take_precision(Reader *reader) {
    const Expr *argument = NULL;
    const char *digits = take_number(reader, &argument);
    int64_t value = 0;
    if (!argument)
        return arena_printf(reader->arena, ".%s", digits);
    if (!expr_constant(argument, &value))
        reader->format.problem =
            "a kernel's printf needs a constant precision; write it in the format, as in '%.3f'";
    return value < 0 ? "" : arena_printf(reader->arena, ".%lld", (long long)value);
}

static bool is_supported(const FormatPiece *piece) {
    if (!piece->conversion || strchr(piece->length, 'L'))
        return false;
    if (strchr("csp", piece->conversion))
        return !*piece->length;
    return strchr("diouxXeEfFgGaA", piece->conversion) != NULL;
}

static bool suits(char conversion, const Type *type) {
    if (strchr("sp", conversion))
        return type->kind == TYPE_POINTER;
    return strchr("cdiouxX", conversion) ? type_is_integer(type) : type->kind == TYPE_FLOATING;
}

static void take_conversion(Reader *reader, FormatPiece *piece) {
    const char *start = reader->next++;
    piece->flags = take_any(reader, "-+ #0");
    piece->width = take_number(reader, &piece->width_argument);
    piece->precision = "";
    if (*reader->next == '.') {
        reader->next++;
        piece->precision = take_precision(reader);
    }
    piece->length = take_any(reader, "hlLqjzt");
    piece->conversion = *reader->next;
    if (piece->conversion)
        reader->next++;

    int size = (int)(reader->next - start);
    if (!is_supported(piece)) {
        reader->format.problem =
            arena_printf(reader->arena, "a kernel's printf has no conversion '%.*s'", size, start);
        return;
    }
    piece->argument = take_argument(reader);
    if (piece->argument && !suits(piece->conversion, piece->argument->type))
        reader->format.problem =
            arena_printf(reader->arena, "printf's '%.*s' does not suit an argument of type '%s'",
                         size, start, type_describe(reader->arena, piece->argument->type));
}

const Expr *initializer_as_string(Arena *arena, const Expr *initializer) {
    if (initializer->kind != EXPR_INITIALIZER || initializer->type->kind != TYPE_ARRAY ||
        initializer->type->target->kind != TYPE_INTEGER || initializer->type->target->size != 1 ||
        initializer->initializer.count == 0)
        return NULL;
    char *bytes = arena_alloc(arena, initializer->initializer.count + 1);
    size_t size = 0;
    VEC_EACH (item, initializer->initializer) {
        /* What the user wrote as a number or a character is an int, under a conversion. */
        if (item->position != (int64_t)size || item->value->kind != EXPR_INTEGER)
            return NULL;
        bytes[size++] = (char)item->value->number.integer;
    }
    Expr *string = expr_new(arena, EXPR_STRING, initializer->type, initializer->place);
    string->string.bytes = bytes;
    string->string.size = size;
    return string;
}

/* The literal that an argument is, or that a constant holds; NULL if there is none. */
static const char *literal_text(Arena *arena, const Expr *expr) {
    expr = expr_without_casts(expr);
    if (expr->kind == EXPR_SYMBOL && expr->symbol->constant_initializer)
        expr = expr->symbol->constant_initializer;
    expr = expr_without_casts(expr);
    if (expr->kind != EXPR_STRING)
        expr = initializer_as_string(arena, expr);
    return expr ? expr->string.bytes : NULL;
}

Format format_read(Arena *arena, const Expr *call) {
    Reader reader = {.arena = arena, .arguments = &call->call.arguments};
    const char *name = call->call.function->name;
    if (strcmp(name, "puts") == 0)
        reader.next = "%s\n";
    else if (strcmp(name, "putchar") == 0)
        reader.next = "%c";
    else if (reader.arguments->count)
        reader.next = literal_text(arena, take_argument(&reader));
    if (!reader.next)
        return (Format){.problem = "the format of a kernel's printf must be a string literal"};

    FormatPiece piece;
    do {
        piece = (FormatPiece){.text = take_plain_text(&reader)};
        if (*reader.next)
            take_conversion(&reader, &piece);
        VEC_PUSH(arena, reader.format.pieces, piece);
    } while (piece.conversion && !reader.format.problem);

    for (size_t i = reader.next_argument; i < reader.arguments->count; i++)
        VEC_PUSH(arena, reader.format.unused, reader.arguments->items[i]);
    return reader.format;
}
