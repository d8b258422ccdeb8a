#include "facts/flow/location.h"

#include "ir/expr.h"

#include <limits.h>

/* Beyond any object, and small enough that sums of two cannot overflow. */
#define FAR (INT64_C(1) << 60)

static int64_t bits_of_bytes(int64_t bytes) {
    return bytes < 0 || bytes > FAR / CHAR_BIT ? FAR : bytes * CHAR_BIT;
}

static int64_t clamped(int64_t bit, Bits range) {
    return bit < range.begin ? range.begin : bit > range.end ? range.end : bit;
}

Location location_of_subject(Subject subject) {
    if (subject.is_pointee)
        return (Location){.subject = subject, .reach = {-FAR, FAR}, .is_exact = true};
    Bits all = {0, bits_of_bytes(subject.symbol->type->size)};
    return (Location){.subject = subject, .bits = all, .reach = all, .is_exact = true};
}

Location location_blurred(Location location) {
    location.bits = location.reach;
    location.is_exact = false;
    return location;
}

Location location_part(Location whole, Bits part) {
    if (whole.is_exact)
        whole.bits = (Bits){clamped(whole.bits.begin + part.begin, whole.reach),
                            clamped(whole.bits.begin + part.end, whole.reach)};
    return whole;
}

Location location_sized(Location address, int64_t bytes) {
    return location_part(address, (Bits){0, bits_of_bytes(bytes)});
}

static Location advanced(Location address, const Expr *offset, int64_t sign, const Type *element) {
    int64_t count = 0;
    int64_t bits = 0;
    if (!expr_constant(offset, &count) ||
        __builtin_mul_overflow(count, sign * bits_of_bytes(element->size), &bits) || bits > FAR ||
        bits < -FAR)
        return location_blurred(address);
    return location_part(address, (Bits){bits, bits});
}

static Location decayed(const Expr *array) {
    Location location = location_of(array);
    if (location.is_exact && !location.is_in_array) {
        location.reach.begin = location.bits.begin;
        if (array->type->length > 1) /* a shorter one may stand for a flexible member */
            location.reach.end = location.bits.end;
    }
    location.is_in_array = true;
    return location_sized(location, 0);
}

static Location pointed_at_by_sum(const Expr *sum) {
    const Expr *left = sum->binary.left;
    const Expr *right = sum->binary.right;
    if (sum->binary.op == BINARY_COMMA)
        return location_pointed_at(right);
    bool is_swapped = left->type->kind != TYPE_POINTER;
    return advanced(location_pointed_at(is_swapped ? right : left), is_swapped ? left : right,
                    sum->binary.op == BINARY_SUBTRACT ? -1 : 1, sum->type->target);
}

Location location_pointed_at(const Expr *pointer) {
    if (pointer->type->kind != TYPE_POINTER)
        return (Location){0};
    const Expr *changed = expr_written_lvalue(pointer);
    if (changed)
        return location_blurred(location_pointed_at(changed));
    if (expr_decayed_array(pointer))
        return decayed(pointer->convert.operand);
    if (pointer->kind == EXPR_CONVERT)
        return location_pointed_at(pointer->convert.operand);
    if (pointer->kind == EXPR_SYMBOL)
        return location_of_subject(pointee_subject(pointer->symbol));
    if (pointer->kind == EXPR_BINARY)
        return pointed_at_by_sum(pointer);
    if (expr_is_address(pointer))
        return location_sized(location_of(pointer->unary.operand), 0);
    return (Location){0};
}

static Location location_of_unary(const Expr *lvalue) {
    const Expr *operand = lvalue->unary.operand;
    if (lvalue->unary.op == UNARY_DEREFERENCE)
        return location_sized(location_pointed_at(operand), lvalue->type->size);
    if (!expr_enclosing_lvalue(lvalue))
        return (Location){0};
    int64_t bits = bits_of_bytes(lvalue->type->size);
    int64_t begin = lvalue->unary.op == UNARY_IMAGINARY ? bits : 0;
    return location_part(location_of(operand), (Bits){begin, begin + bits});
}

static Bits field_bits(const Field *field) {
    int64_t width = field->is_bit_field ? field->bit_width : bits_of_bytes(field->type->size);
    return (Bits){field->bit_offset, field->bit_offset + width};
}

Location location_of(const Expr *lvalue) {
    switch (lvalue->kind) {
    case EXPR_SYMBOL: return location_of_subject(variable_subject(lvalue->symbol));
    case EXPR_UNARY: return location_of_unary(lvalue);
    case EXPR_MEMBER:
        return location_part(location_of(lvalue->member.object), field_bits(lvalue->member.field));
    case EXPR_INDEX:
        return location_sized(advanced(location_pointed_at(lvalue->index.pointer),
                                       lvalue->index.offset, 1, lvalue->type),
                              lvalue->type->size);
    default: return (Location){0};
    }
}

bool bits_hold_data(const Type *type, Bits bits) {
    if (!bits_overlap(bits, (Bits){0, bits_of_bytes(type->size)}))
        return false;
    if (type->kind == TYPE_ARRAY && type->target->size > 0) {
        int64_t stride = bits_of_bytes(type->target->size);
        int64_t start = bits.begin > 0 ? bits.begin - (bits.begin % stride) : 0;
        return bits.end > start + stride ||
               bits_hold_data(type->target, (Bits){bits.begin - start, bits.end - start});
    }
    if (type->kind != TYPE_RECORD)
        return true;
    VEC_EACH (field, type->record->fields) {
        Bits within = {bits.begin - field->bit_offset, bits.end - field->bit_offset};
        if (bits_overlap(bits, field_bits(field)) &&
            (field->is_bit_field ? field->name != NULL : bits_hold_data(field->type, within)))
            return true;
    }
    return false;
}

static const Field *field_holding(const Type *type, Bits bits) {
    if (type->kind != TYPE_RECORD || type->record->is_union)
        return NULL;
    VEC_EACH (field, type->record->fields)
        if (field_bits(field).begin <= bits.begin && bits.end <= field_bits(field).end)
            return field;
    return NULL;
}

const char *location_describe(Arena *arena, Subject subject, Bits bits) {
    const char *text = subject.symbol->name;
    const Type *type = subject.is_pointee ? subject.symbol->type->target : subject.symbol->type;
    bool needs_arrow = subject.is_pointee;
    for (const Field *field = NULL; (field = field_holding(type, bits)); type = field->type) {
        bits = (Bits){bits.begin - field->bit_offset, bits.end - field->bit_offset};
        if (field->name) {
            text = arena_printf(arena, "%s%s%s", text, needs_arrow ? "->" : ".", field->name);
            needs_arrow = false;
        }
    }
    return needs_arrow ? arena_printf(arena, bits.begin == 0 ? "*%s" : "%s[...]", text) : text;
}
