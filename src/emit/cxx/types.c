/* Spells types, and defines the typedefs that they name. */
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"
#include "ir/expr.h"

#include <inttypes.h>
#include <string.h>

const Type *type_unqualified(Arena *arena, const Type *type) {
    const Type *innermost = type_innermost(type);
    if (!type->is_const && !type->is_volatile && !innermost->is_const && !innermost->is_volatile)
        return type;
    Type *copy = ARENA_NEW(arena, Type);
    *copy = *type;
    copy->is_const = copy->is_volatile = false;
    if (type->kind == TYPE_ARRAY)
        copy->target = type_unqualified(arena, type->target);
    return copy;
}

void require_complete(Printer *printer, const Type *type) {
    type = type_innermost(type->kind == TYPE_POINTER ? type->target : type);
    if (type->kind == TYPE_RECORD)
        record_define(printer, type->record);
}

static const char *integer_spelling(const Type *type) {
    if (strcmp(type->spelling, "char") == 0 && type->is_signed != type_char.is_signed)
        return type->is_signed ? "signed char" : "unsigned char";
    return strcmp(type->spelling, "unsigned int") == 0 ? "unsigned" : type->spelling;
}

static const char *base_spelling(Printer *printer, const Type *type, Spelling how) {
    switch (type->kind) {
    case TYPE_BOOL: return "bool";
    case TYPE_INTEGER: return integer_spelling(type);
    case TYPE_FLOATING: return type->size == type_float.size ? "float" : "double";
    case TYPE_COMPLEX:
        return arena_printf(printer->arena, "gpupp::complex<%s>",
                            base_spelling(printer, type->target, how));
    case TYPE_RECORD: return record_spelling(printer, type->record, how);
    case TYPE_UNSUPPORTED:
        return arena_printf(printer->arena, "gpupp::opaque<%" PRId64 ", %" PRId64 ">",
                            type->size > 0 ? type->size : 1, type->align > 0 ? type->align : 1);
    case TYPE_VOID:
    case TYPE_POINTER:
    case TYPE_ARRAY: break;
    }
    return "void";
}

/* Whether <stdint.h> or <stddef.h> defines `alias` as just this type. */
static bool is_standard_alias(const char *alias, const char *meaning) {
    static const char *const standard[][2] = {
        {"int8_t", "signed char"}, {"uint8_t", "unsigned char"},
        {"int16_t", "short"},      {"uint16_t", "unsigned short"},
        {"int32_t", "int"},        {"uint32_t", "unsigned"},
        {"int64_t", "long"},       {"uint64_t", "unsigned long"},
        {"intptr_t", "long"},      {"uintptr_t", "unsigned long"},
        {"ptrdiff_t", "long"},     {"size_t", "unsigned long"},
        {"bool", "bool"},
    };
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (strcmp(alias, standard[i][0]) == 0)
            return strcmp(meaning, standard[i][1]) == 0;
    return false;
}

static bool keeps_alias(const Type *type, Spelling how) {
    if (!type->alias || how == SPELL_WITHOUT_TYPEDEFS || strncmp(type->alias, "__", 2) == 0)
        return false;
    if (type->kind != TYPE_RECORD)
        return type->kind != TYPE_ARRAY || type->length > 0;
    const char *own_name = type->record->tag ? type->record->tag : type->record->name;
    return !own_name || strcmp(own_name, type->alias) != 0;
}

/* The typedef stands for the unqualified type. Two of one name may differ, from block to block. */
static const char *alias_spelling(Printer *printer, const Type *type) {
    Type bare = *type_unqualified(printer->arena, type);
    bare.alias = NULL;
    const char *meaning = spell_declaration(printer, &bare, "", SPELL_WITHOUT_TYPEDEFS);
    if (is_standard_alias(type->alias, meaning))
        return type->alias;
    const char *key = arena_printf(printer->arena, "%s=%s", type->alias, meaning);
    const char *name = map_get_string(&printer->aliases, key);
    if (!name) {
        name = name_typedef(printer, type->alias);
        map_put_string(printer->arena, &printer->aliases, key, (void *)name);
        code_line(&printer->types, "using %s = %s;", name, meaning);
    }
    return name;
}

static const char *qualifiers(const Type *type) {
    const Type *innermost = type_innermost(type);
    bool is_const = type->is_const || innermost->is_const;
    if (type->is_volatile || innermost->is_volatile)
        return is_const ? "const volatile " : "volatile ";
    return is_const ? "const " : "";
}

static const char *pointer_declarator(Arena *arena, const Type *pointer, const char *inner) {
    const char *words = qualifiers(pointer);
    int length = (int)strlen(words) - (*words && !*inner);
    return arena_printf(arena, "*%.*s%s", length, words, inner);
}

static const char *array_declarator(Printer *printer, const Type *array, const char *inner,
                                    Spelling how) {
    Arena *arena = printer->arena;
    if (*inner == '*' || *inner == '&')
        inner = arena_printf(arena, "(%s)", inner);
    if (array->length < 0)
        return arena_printf(arena, "%s[]", inner);
    if (!array->length_name || array->length > INT32_MAX || how == SPELL_WITHOUT_TYPEDEFS)
        return arena_printf(arena, "%s[%" PRId64 "]", inner, array->length);
    Expr *length = expr_integer(arena, &type_int, array->length, NO_PLACE);
    length->constant_name = array->length_name;
    return arena_printf(arena, "%s[%s]", inner, print_expr(printer, length));
}

/* An array's qualifiers are its elements'. */
static const Type *element_of(Arena *arena, const Type *array) {
    return array->is_const ? type_with_const(arena, array->target, true) : array->target;
}

const char *spell_declaration(Printer *printer, const Type *type, const char *name, Spelling how) {
    Arena *arena = printer->arena;
    if (how == SPELL_IN_CODE)
        require_complete(printer, type);
    const char *declarator = name ? name : "";
    while (!keeps_alias(type, how) && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)) {
        if (type->kind == TYPE_POINTER) {
            declarator = pointer_declarator(arena, type, declarator);
            type = type->target;
        } else {
            require_complete(printer, type);
            declarator = array_declarator(printer, type, declarator, how);
            type = element_of(arena, type);
        }
    }
    const char *base =
        keeps_alias(type, how) ? alias_spelling(printer, type) : base_spelling(printer, type, how);
    return arena_printf(arena, "%s%s%s%s", qualifiers(type), base,
                        *declarator && *declarator != '[' ? " " : "", declarator);
}

const char *print_type(Printer *printer, const Type *type) {
    return spell_declaration(printer, type, "", SPELL_IN_CODE);
}

const char *print_declaration(Printer *printer, const Type *type, const char *name) {
    return spell_declaration(printer, type, name, SPELL_IN_CODE);
}

void write_cast_to(Printer *printer, Text *out, const Type *type) {
    text_printf(out, "(%s)", print_type(printer, type_unqualified(printer->arena, type)));
}
