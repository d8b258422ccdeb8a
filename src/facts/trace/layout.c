#include "facts/trace/layout.h"

#include "ir/expr.h"

enum { MAX_NUMBERS = 48, MAX_LISTED_POINTERS = 16, MAX_LEAVES = 1024 };

typedef struct {
    Arena *arena;
    Layout *layout;
    int numbers;
} Builder;

static void add_leaves(Builder *builder, Leaf part);

static bool has_flexible_end(const Record *record) {
    const Field *last =
        record->fields.count ? &record->fields.items[record->fields.count - 1] : NULL;
    return last && last->type->kind == TYPE_ARRAY && last->type->length <= 0;
}

static void add_fields(Builder *builder, Leaf whole) {
    const Record *record = whole.type->record;
    if (record->is_union)
        whole.obstacle = "in a union";
    else if (has_flexible_end(record))
        whole.obstacle = "in a struct with a flexible array member";
    VEC_EACH (field, record->fields) {
        const bool is_wanted = type_holds_pointer(field->type) ||
                               (builder->numbers < MAX_NUMBERS && !record->is_union);
        if (field->is_bit_field || !is_wanted)
            continue;
        Leaf part = whole;
        part.offset += field->bit_offset / 8;
        part.type = field->type;
        part.field = field;
        if (field->name)
            part.path = arena_printf(builder->arena, "%s.%s", whole.path, field->name);
        add_leaves(builder, part);
    }
}

static void add_elements(Builder *builder, Leaf whole) {
    Leaf part = whole;
    part.type = type_innermost(whole.type);
    const int64_t size = part.type->size;
    if (!type_holds_pointer(part.type) || size <= 0)
        return;
    const int64_t count = whole.type->size > 0 ? whole.type->size / size : 1;
    if (part.type->kind == TYPE_POINTER && count > MAX_LISTED_POINTERS) {
        part.count = count;
        part.path = arena_printf(builder->arena, "%s[]", whole.path);
        add_leaves(builder, part);
        return;
    }
    for (int64_t i = 0; i < count && builder->layout->count <= MAX_LEAVES; i++) {
        part.offset = whole.offset + i * size;
        part.path = arena_printf(builder->arena, "%s[%lld]", whole.path, (long long)i);
        add_leaves(builder, part);
    }
}

static void add_leaves(Builder *builder, Leaf part) {
    if (builder->layout->count > MAX_LEAVES)
        return;
    if (part.type->kind == TYPE_RECORD)
        add_fields(builder, part);
    else if (part.type->kind == TYPE_ARRAY)
        add_elements(builder, part);
    else if (part.type->kind == TYPE_POINTER ||
             (type_is_scalar(part.type) && !part.obstacle && builder->numbers++ < MAX_NUMBERS))
        VEC_PUSH(builder->arena, *builder->layout, part);
}

const Layout *layout_of(Layouts *layouts, const Type *type) {
    type = type_innermost(type);
    const void *key = type->kind == TYPE_RECORD ? (const void *)type->record : type;
    Layout *layout = map_get(&layouts->by_type, key);
    if (layout)
        return layout;
    layout = ARENA_NEW(layouts->arena, Layout);
    map_put(layouts->arena, &layouts->by_type, key, layout);
    add_leaves(&(Builder){layouts->arena, layout, 0}, (Leaf){.count = 1, .type = type, .path = ""});
    if (layout->count > MAX_LEAVES) {
        /* One leaf covers every place where a pointer could be. */
        const Type *pointer = type_pointer_to(layouts->arena, &type_void);
        layout->items[0] = (Leaf){0,       type->size / pointer->size,
                                  pointer, NULL,
                                  "",      "in a struct with over 1,024 pointers"};
        layout->count = 1;
    }
    return layout;
}

Expr *member_at(Arena *arena, Expr *object, int64_t offset) {
    const Type *type = object->type;
    if (type->kind == TYPE_ARRAY) {
        Expr *element = expr_new(arena, EXPR_INDEX, type->target, object->place);
        element->index.pointer = expr_convert(arena, type_decayed(arena, type), object);
        element->index.offset =
            expr_integer(arena, &type_int, offset / type->target->size, object->place);
        return member_at(arena, element, offset % type->target->size);
    }
    if (type->kind != TYPE_RECORD)
        return object;
    VEC_EACH (field, type->record->fields) {
        const int64_t within = offset - field->bit_offset / 8;
        if (field->is_bit_field || within < 0 || within >= field->type->size)
            continue;
        Expr *member = expr_new(arena, EXPR_MEMBER, field->type, object->place);
        member->member.object = object;
        member->member.field = field;
        return member_at(arena, member, within);
    }
    return object;
}

int64_t member_first_byte(const Expr *member) {
    const Field *field = member->member.field;
    const Field *first = member->member.object->type->record->fields.items;
    while (field > first && field->is_bit_field && field[-1].is_bit_field)
        field--;
    return field->bit_offset / 8;
}

int64_t lvalue_bytes(const Expr *lvalue) {
    if (!expr_is_bit_field(lvalue))
        return lvalue->type->size;
    const Record *record = lvalue->member.object->type->record;
    const Field *end = record->fields.items + record->fields.count;
    const Field *field = lvalue->member.field;
    while (field < end && (field->is_bit_field || record->is_union))
        field++;
    return (field < end ? field->bit_offset / 8 : record->size) - member_first_byte(lvalue);
}

Expr *addressable_part(const Expr *lvalue) {
    while (expr_is_bit_field(lvalue) || expr_is_misaligned(lvalue) ||
           (lvalue->kind == EXPR_MEMBER && !lvalue->member.field->name) ||
           (lvalue->kind == EXPR_UNARY && !expr_is_indirect(lvalue)))
        lvalue = expr_enclosing_lvalue(lvalue);
    return (Expr *)lvalue;
}

int64_t offset_in_addressable(const Expr *lvalue) {
    int64_t offset = 0;
    for (const Expr *whole = addressable_part(lvalue); lvalue != whole;
         lvalue = lvalue->member.object) {
        if (lvalue->kind != EXPR_MEMBER)
            return -1;
        offset += member_first_byte(lvalue);
    }
    return offset;
}
