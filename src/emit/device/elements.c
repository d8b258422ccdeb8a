#include "emit/device/elements.h"

#include "emit/common/spelling.h"
#include "footprint/root_ranges.h"

typedef struct {
    int64_t offset, count, size;
    const char *kind;
    const char *inner; /* the address of an element, for an array of structs; or NULL */
} Numbers;

typedef VEC(Numbers) NumbersVec;

static void add_run(Arena *arena, NumbersVec *runs, Numbers run) {
    Numbers *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && !last->inner && !run.inner && last->kind == run.kind && last->size == run.size &&
        last->offset + last->count * last->size == run.offset)
        last->count += run.count;
    else
        VEC_PUSH(arena, *runs, run);
}

static const char *number_kind(const Type *type) {
    static const char *const kinds[] = {"GPUPP_FLOATING", "GPUPP_SIGNED", "GPUPP_UNSIGNED"};
    return kinds[!type_is_integer(type) ? 0 : type->is_signed ? 1 : 2];
}

/* Pointers, bit-fields and unions are left out, since their bytes may differ with no harm. */
static void add_numbers(ElementTables *tables, NumbersVec *runs, const Type *type, int64_t offset) {
    Arena *arena = tables->arena;
    const Type *element = type_innermost(type);
    const int64_t count = element->size > 0 && type->size > 0 ? type->size / element->size : 0;
    if (type_is_arithmetic(element) && count > 0) {
        const int64_t parts = element->kind == TYPE_COMPLEX ? 2 : 1;
        add_run(
            arena, runs,
            (Numbers){offset, count * parts, element->size / parts, number_kind(element), NULL});
    } else if (element->kind == TYPE_RECORD && count > 1) {
        const char *inner = arena_printf(arena, "&%s", emit_element(tables, element, NULL));
        add_run(arena, runs, (Numbers){offset, count, element->size, "GPUPP_BYTES", inner});
    } else if (element->kind == TYPE_RECORD && !element->record->is_union && count == 1) {
        VEC_EACH (field, element->record->fields)
            if (!field->is_bit_field)
                add_numbers(tables, runs, field->type, offset + field->bit_offset / 8);
    }
}

static const char *table_name(const ElementTables *tables, const Type *type, const char *what) {
    const Record *record = type->kind == TYPE_RECORD ? type->record : NULL;
    const char *stem = type->kind == TYPE_POINTER ? "pointer"
                       : !record                  ? "complex"
                       : record->name             ? record->name
                       : record->tag              ? record->tag
                                                  : "record";
    return print_fresh_name(tables->printer, arena_printf(tables->arena, "%s_%s", stem, what));
}

/* Returns the table's address and length, as two initialisers. */
static const char *emit_table(const ElementTables *tables, const Type *type, const char *what,
                              const char *item_type, const StringVec *items) {
    if (items->count == 0)
        return "nullptr, 0";
    const char *name = table_name(tables, type, what);
    text_list(tables->out, arena_printf(tables->arena, "static const %s %s[] = {", item_type, name),
              items, "};");
    return arena_printf(tables->arena, "%s, %zu", name, items->count);
}

static StringVec link_items(ElementTables *tables, const Object *object) {
    Arena *arena = tables->arena;
    StringVec items = {0};
    for (size_t i = 0; object && i < object->links.count; i++) {
        const Object *link = object->links.items[i];
        if (!link_is_followed(link))
            continue;
        const char *name = quoted(arena, link->name);
        if (link->stored) {
            VEC_PUSH(arena, items,
                     arena_printf(arena, "{%s, %lld, 1, 0, nullptr, %zu}", name,
                                  (long long)link->leaf->offset,
                                  (size_t)(uintptr_t)map_get(&tables->arrays, link)));
            continue;
        }
        const char *target = emit_element(tables, link->element, link);
        const char *access = !link->is_written ? "GPUPP_READS"
                             : link->is_read   ? "GPUPP_READS | GPUPP_WRITES"
                                               : "GPUPP_WRITES";
        if (tables->checker && map_get(&tables->checker->whole.steering, link))
            access = arena_printf(
                arena, "%s | GPUPP_STEERS%s", access,
                map_get(&tables->checker->alone.steering, link) ? " | GPUPP_STEERS_ALONE" : "");
        VEC_PUSH(arena, items,
                 arena_printf(arena, "{%s, %lld, %lld, %s, &%s, 0}", name,
                              (long long)link->leaf->offset, (long long)link->leaf->count, access,
                              target));
    }
    return items;
}

const char *emit_element(ElementTables *tables, const Type *type, const Object *object) {
    Arena *arena = tables->arena;
    const bool is_number = type_is_integer(type) || type->kind == TYPE_FLOATING;
    if (is_number || type->size <= 0 || type->kind == TYPE_VOID)
        return arena_printf(arena, "gpupp::number_element<%s>::element",
                            !is_number                ? "unsigned char"
                            : type->kind == TYPE_BOOL ? "bool"
                                                      : type->spelling);
    const StringVec links = link_items(tables, object);
    const bool is_shared = links.count == 0 && type->kind == TYPE_RECORD;
    const char *name = is_shared ? map_get(&tables->by_record, type->record) : NULL;
    if (name)
        return name;

    NumbersVec runs = {0};
    add_numbers(tables, &runs, type, 0);
    StringVec numbers = {0};
    VEC_EACH (run, runs)
        VEC_PUSH(arena, numbers,
                 arena_printf(arena, "{%lld, %lld, %lld, %s, %s}", (long long)run->offset,
                              (long long)run->count, (long long)run->size, run->kind,
                              run->inner ? run->inner : "nullptr"));
    const char *numbers_table = emit_table(tables, type, "numbers", "gpupp_numbers", &numbers);
    const char *links_table = emit_table(tables, type, "links", "gpupp_link", &links);
    name = table_name(tables, type, "element");
    text_line(tables->out, "static const gpupp_element %s = {%lld, %s, %s};", name,
              (long long)type->size, numbers_table, links_table);
    if (is_shared)
        map_put(arena, &tables->by_record, type->record, (void *)name);
    return name;
}
