#include "ir/type.h"

#include <limits.h>
#include <string.h>

#define BASIC(type_kind, c_type, signedness)                                                       \
    {.kind = (type_kind),                                                                          \
     .is_signed = (signedness),                                                                    \
     .size = sizeof(c_type),                                                                       \
     .align = _Alignof(c_type),                                                                    \
     .spelling = #c_type}

const Type type_void = {.kind = TYPE_VOID, .size = 1, .align = 1, .spelling = "void"};
const Type type_bool = BASIC(TYPE_BOOL, _Bool, false);
const Type type_char = BASIC(TYPE_INTEGER, char, CHAR_MIN < 0);
const Type type_int = BASIC(TYPE_INTEGER, int, true);
const Type type_unsigned = BASIC(TYPE_INTEGER, unsigned int, false);
const Type type_long = BASIC(TYPE_INTEGER, long, true);
const Type type_unsigned_long = BASIC(TYPE_INTEGER, unsigned long, false);
const Type type_float = BASIC(TYPE_FLOATING, float, true);
const Type type_double = BASIC(TYPE_FLOATING, double, true);

static const Type unsigned_long_long = BASIC(TYPE_INTEGER, unsigned long long, false);
static const Type complex_double = {.kind = TYPE_COMPLEX,
                                    .is_signed = true,
                                    .size = 2 * sizeof(double),
                                    .align = _Alignof(double),
                                    .spelling = "_Complex double",
                                    .target = &type_double};
static const Type complex_float = {.kind = TYPE_COMPLEX,
                                   .is_signed = true,
                                   .size = 2 * sizeof(float),
                                   .align = _Alignof(float),
                                   .spelling = "_Complex float",
                                   .target = &type_float};

const Type type_code_address = {TYPE_INTEGER, .is_code_address = true, .size = sizeof(void *),
                                .align = _Alignof(void *), .spelling = "unsigned long"};

bool type_is_integer(const Type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL;
}

bool type_is_arithmetic(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_FLOATING || type->kind == TYPE_COMPLEX;
}

bool type_is_scalar(const Type *type) {
    return type_is_arithmetic(type) || type->kind == TYPE_POINTER;
}

static bool holds(const Type *type, bool counts_code) {
    type = type_innermost(type);
    if (type->kind != TYPE_RECORD)
        return type->kind == TYPE_POINTER || (counts_code && type->is_code_address);
    const Type *previous = NULL;
    VEC_EACH (field, type->record->fields) {
        if (field->type != previous && holds(field->type, counts_code))
            return true;
        previous = field->type;
    }
    return false;
}

bool type_holds_pointer(const Type *type) { return holds(type, false); }

bool type_holds_address(const Type *type) { return holds(type, true); }

static bool same_spelling(const Type *a, const Type *b) {
    return a->spelling == b->spelling ||
           (a->spelling && b->spelling && strcmp(a->spelling, b->spelling) == 0);
}

static bool same_qualifiers(const Type *a, const Type *b) {
    a = type_innermost(a);
    b = type_innermost(b);
    return a->is_const == b->is_const && a->is_volatile == b->is_volatile &&
           a->is_atomic == b->is_atomic;
}

bool type_same(const Type *a, const Type *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_VOID:
    case TYPE_BOOL: return true;
    case TYPE_INTEGER: return a->is_signed == b->is_signed && same_spelling(a, b);
    case TYPE_FLOATING: return a->size == b->size;
    case TYPE_COMPLEX: return type_same(a->target, b->target);
    case TYPE_POINTER:
        return same_qualifiers(a->target, b->target) && type_same(a->target, b->target);
    case TYPE_ARRAY: return a->length == b->length && type_same(a->target, b->target);
    case TYPE_RECORD: return a->record == b->record;
    case TYPE_UNSUPPORTED: return same_spelling(a, b);
    }
    return false;
}

/* The bits that hold a value's magnitude. */
static int64_t precision(const Type *type) {
    enum { FLOAT_BITS = 24, DOUBLE_BITS = 53 };
    if (type->kind == TYPE_BOOL)
        return 1;
    if (type->kind == TYPE_FLOATING)
        return type->size == type_float.size ? FLOAT_BITS : DOUBLE_BITS;
    return (type->size * CHAR_BIT) - type->is_signed;
}

bool type_holds_values_of(const Type *to, const Type *from) {
    if (!type_is_arithmetic(to) || !type_is_arithmetic(from))
        return type_same(to, from);
    if (to->kind == TYPE_COMPLEX)
        return type_holds_values_of(to->target, from->kind == TYPE_COMPLEX ? from->target : from);
    if (!type_is_integer(from) && from->kind != to->kind)
        return false;
    if (type_is_integer(to) && from->is_signed && !to->is_signed)
        return false;
    return precision(to) >= precision(from);
}

const Type *type_pointer_to(Arena *arena, const Type *target) {
    Type *pointer = ARENA_NEW(arena, Type);
    *pointer = (Type){
        .kind = TYPE_POINTER, .size = sizeof(void *), .align = _Alignof(void *), .target = target};
    return pointer;
}

const Type *type_with_const(Arena *arena, const Type *type, bool is_const) {
    if (type->is_const == is_const && type_innermost(type)->is_const == is_const)
        return type;
    Type *copy = ARENA_NEW(arena, Type);
    *copy = *type;
    copy->is_const = is_const;
    if (type->kind == TYPE_ARRAY)
        copy->target = type_with_const(arena, type->target, is_const);
    return copy;
}

const Type *type_decayed(Arena *arena, const Type *type) {

    if (type->kind != TYPE_ARRAY)
        return type;
    return type_pointer_to(arena, type->is_const ? type_with_const(arena, type->target, true)
                                                 : type->target);
}

const Type *type_innermost(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    return type;
}

const Type *type_promoted(const Type *type) {
    return type_is_integer(type) && type->size < type_int.size ? &type_int : type;
}

static int64_t integer_rank(const Type *type) {
    return (2 * type->size) + (type->spelling && strstr(type->spelling, "long long"));
}

static const Type *common_integer(const Type *a, const Type *b) {
    const Type *higher = integer_rank(b) > integer_rank(a) ? b : a;
    const Type *lower = higher == a ? b : a;
    if (!higher->is_signed || lower->is_signed || higher->size > lower->size)
        return higher;
    return integer_rank(higher) == integer_rank(lower) ? lower : &unsigned_long_long;
}

static const Type *real_part(const Type *type) {
    return type->kind == TYPE_COMPLEX ? type->target : type;
}

const Type *type_common(const Type *a, const Type *b) {
    if (!type_is_arithmetic(a) || !type_is_arithmetic(b))
        return type_is_arithmetic(a) ? b : a;
    if (a->kind == TYPE_COMPLEX || b->kind == TYPE_COMPLEX) {
        const Type *part = type_common(real_part(a), real_part(b));
        return part->size == type_float.size ? &complex_float : &complex_double;
    }
    if (a->kind == TYPE_FLOATING && b->kind == TYPE_FLOATING)
        return b->size > a->size ? b : a;
    if (a->kind == TYPE_FLOATING || b->kind == TYPE_FLOATING)
        return a->kind == TYPE_FLOATING ? a : b;
    return common_integer(type_promoted(a), type_promoted(b));
}

static const char *base_name(Arena *arena, const Type *type) {
    if (type->alias)
        return type->alias;
    if (type->kind == TYPE_RECORD) {
        const Record *record = type->record;
        if (!record->tag && record->name)
            return record->name;
        return arena_printf(arena, "%s %s", record->is_union ? "union" : "struct",
                            record->tag ? record->tag : "{...}");
    }
    if (type->spelling)
        return type->spelling;
    if (type->kind == TYPE_COMPLEX)
        return arena_printf(arena, "_Complex %s", base_name(arena, type->target));
    return "void";
}

const char *type_describe(Arena *arena, const Type *type) { return type_declare(arena, type, ""); }

const char *type_declare(Arena *arena, const Type *type, const char *name) {
    const char *declarator = name;
    while (!type->alias && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)) {
        if (type->kind == TYPE_POINTER) {
            const char *qualifier = *declarator ? "const " : "const";
            declarator = arena_printf(arena, "*%s%s", type->is_const ? qualifier : "", declarator);
        } else {
            if (*declarator == '*')
                declarator = arena_printf(arena, "(%s)", declarator);
            declarator = type->length < 0
                             ? arena_printf(arena, "%s[]", declarator)
                             : arena_printf(arena, "%s[%lld]", declarator, (long long)type->length);
        }
        type = type->target;
    }
    return arena_printf(arena, "%s%s%s%s%s%s", type->is_const ? "const " : "",
                        type->is_volatile ? "volatile " : "", type->is_atomic ? "_Atomic " : "",
                        base_name(arena, type), *declarator && *declarator != '[' ? " " : "",
                        declarator);
}
