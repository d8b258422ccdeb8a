/* A root's ranges, in words. */
#include "algebra/notation.h"
#include "base/text.h"
#include "footprint/root_ranges.h"
#include "ir/expr.h"

enum { MAX_DESCRIBED = 6 };

static const char *spell_input(const Atom *atom, void *context) {
    Arena *arena = context;
    if (atom->kind == ATOM_TRIPS) {
        const int depth = (int)poly_constant_term(atom->operands[0]);
        return depth ? arena_printf(arena, "trips_%d", depth + 1) : "trips";
    }
    const char *text = expr_describe(arena, atom->expr);
    if (atom->kind == ATOM_INPUT)
        return atom->expr->kind == EXPR_BINARY || atom->expr->kind == EXPR_CONDITIONAL
                   ? arena_printf(arena, "(%s)", text)
                   : text;
    return arena_printf(arena, atom->kind == ATOM_LOAD ? "value_in(%s)" : "string_size(%s)", text);
}

static const char *describe_extent(Arena *arena, const Root *root, const Extent *extent) {
    const RootRanges *ranges = root->ranges;
    Algebra *algebra = ranges->algebra;
    const Notation notation = {arena, spell_input, arena, .prefix = ""};
    Text text = text_new(arena);
    const char *verb = extent->is_write ? "write" : "read";
    const int64_t unit = root_unit(ranges);
    const Poly *length =
        poly_divided(algebra, poly_subtract(algebra, extent->end, extent->begin), unit);
    if (extent->reach == REACH_ANYWHERE || !length) {
        text_printf(&text, "may %s any part of %s", verb,
                    root->clause && root->clause->section.length.text ? "its clause's section"
                    : ranges->declared                                ? "the array"
                                                                      : "its allocation");
    } else {
        text_printf(&text,
                    extent->reach == REACH_FILLED     ? "%ss all of "
                    : extent->reach == REACH_POSSIBLE ? "may %s "
                                                      : "%ss ",
                    verb);
        const char *begin = notate(&notation, poly_divided(algebra, extent->begin, unit));
        const bool counts_bytes = unit != ranges->element->size;
        if (counts_bytes || poly_has(extent->begin, ATOM_MIN) || poly_has(extent->begin, ATOM_MAX))
            text_printf(&text, "%s from %s %s up to %s", root->name,
                        counts_bytes ? "byte" : "element", begin,
                        notate(&notation, poly_divided(algebra, extent->end, unit)));
        else
            text_printf(&text, "%s[%s:%s]", root->name, begin, notate(&notation, length));
    }
    if (extent->conditions.count)
        text_printf(&text, " if %s", notate_facts(&notation, &extent->conditions));
    return text_string(&text);
}

static void describe_links(Arena *arena, const Object *object, StringVec *parts) {
    VEC_EACH (item, object->links) {
        const Object *link = *item;
        if (!link_is_followed(link) || link->stored)
            continue;
        VEC_PUSH(arena, *parts,
                 arena_printf(arena, "%s the allocations that %s points at",
                              link->is_written ? "may read and write" : "may read", link->name));
        describe_links(arena, link, parts);
    }
}

const char *root_describe(Arena *arena, const Root *root) {
    const RootRanges *ranges = root->ranges;
    StringVec parts = {0};
    if (ranges->section)
        VEC_PUSH(arena, parts,
                 ranges->is_reduced ? "reads and writes its reduced section"
                                    : "reads its private section");
    for (size_t i = 0; i < ranges->extents.count && i < MAX_DESCRIBED; i++)
        VEC_PUSH(arena, parts, describe_extent(arena, root, &ranges->extents.items[i]));
    if (ranges->extents.count > MAX_DESCRIBED)
        VEC_PUSH(arena, parts,
                 arena_printf(arena, "and %zu more", ranges->extents.count - MAX_DESCRIBED));
    if (ranges->object)
        describe_links(arena, ranges->object, &parts);
    VEC_EACH (clause, ranges->clauses)
        VEC_PUSH(arena, parts,
                 arena_printf(arena, "listed as '%s'", data_motion_name((*clause)->motion)));
    return parts.count ? string_join(arena, &parts, "; ") : "is not followed";
}
