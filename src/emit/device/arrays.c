#include "emit/device/arrays.h"

#include "emit/common/spelling.h"
#include "emit/device/elements.h"
#include "emit/device/independence.h"
#include "footprint/root_ranges.h"
#include "ir/expr.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Printer *printer;
    Text *out;
    const StubScope *scope;
    const Notation *notation;
} Emitter;

static const char *section_bytes(const Emitter *emitter, const Section *section) {
    VEC_EACH (value, emitter->scope->sections)
        if (value->section == section)
            return value->bytes;
    return NULL;
}

/* "start, length" */
static const char *section_text(const Emitter *emitter, Algebra *algebra, const Extent *extent,
                                int64_t unit) {
    const Poly *begin = poly_divided(algebra, extent->begin, unit),
               *end = poly_divided(algebra, extent->end, unit),
               *length = poly_subtract(algebra, end, begin); /* NULL if it has too many terms */
    const char *start = notate(emitter->notation, begin);
    return length ? arena_printf(emitter->arena, "%s, %s", start, notate(emitter->notation, length))
                  : arena_printf(emitter->arena, "%s, gpupp::wide(%s) - (%s)", start,
                                 notate(emitter->notation, end), start);
}

static const char *extent_call(Emitter *emitter, const RootRanges *ranges, int64_t unit,
                               const Extent *extent) {
    static const char *const methods[][2] = {
        [REACH_FILLED] = {NULL, "fills"},
        [REACH_CERTAIN] = {"reads", "writes"},
        [REACH_POSSIBLE] = {"may_read", "may_write"},
        [REACH_ANYWHERE] = {"may_read_anywhere", "may_write_anywhere"}};
    Arena *arena = emitter->arena;
    StringVec arguments = {0};
    if (extent->reach != REACH_ANYWHERE)
        VEC_PUSH(arena, arguments, section_text(emitter, ranges->algebra, extent, unit));
    if (extent->conditions.count)
        VEC_PUSH(arena, arguments, notate_facts(emitter->notation, &extent->conditions));
    return arena_printf(arena, ".%s(%s)", methods[extent->reach][extent->is_write],
                        string_join(arena, &arguments, ", "));
}

static const char *row_extent_call(const Emitter *emitter, Algebra *algebra, int depth,
                                   const Extent *extent) {
    const char *condition = notate_facts(emitter->notation, &extent->conditions);
    const char *comma = extent->conditions.count ? ", " : "";
    if (extent->reach == REACH_ANYWHERE)
        return arena_printf(emitter->arena, ".anywhere_in_rows(%d%s%s)", depth, comma, condition);
    return arena_printf(emitter->arena, ".in_rows(%d, %s%s%s)", depth,
                        section_text(emitter, algebra, extent, 1), comma, condition);
}

/* Several clauses become one that spans them, and copies both ways unless none copies down. */
static const char *motion_of(const RootRanges *ranges) {
    static const char *const motions[] = {[DATA_IN] = "GPUPP_LISTED | GPUPP_TO_DEVICE",
                                          [DATA_OUT] = "GPUPP_LISTED | GPUPP_TO_HOST",
                                          [DATA_INOUT] =
                                              "GPUPP_LISTED | GPUPP_TO_DEVICE | GPUPP_TO_HOST",
                                          [DATA_CREATE] = "GPUPP_LISTED"};
    VEC_EACH (clause, ranges->clauses)
        if ((*clause)->motion != DATA_IN && ranges->clauses.count > 1)
            return motions[DATA_INOUT];
    return motions[ranges->clauses.items[0]->motion];
}

static const char *declared_elements(const Emitter *emitter, const RootRanges *ranges) {
    const Type *type = ranges->declared;
    const int64_t size = ranges->element->size > 0 ? ranges->element->size : 1;
    if (!type->extent)
        return arena_printf(emitter->arena, "%lld", (long long)(type->size / size));
    const char *extent = print_expr(emitter->printer, type->extent);
    if (type->target->size == size)
        return extent;
    return arena_printf(emitter->arena, "gpupp::wide(%s) * %lld", extent,
                        (long long)(type->target->size / size));
}

static StringVec calls_for(Emitter *emitter, const Root *root) {
    const RootRanges *ranges = root->ranges;
    Arena *arena = emitter->arena;
    StringVec calls = {0};
    if (ranges->declared && !ranges->section)
        VEC_PUSH(arena, calls,
                 arena_printf(arena, ".declared(%s)", declared_elements(emitter, ranges)));
    if (ranges->declared && !ranges->section &&
        map_get(emitter->scope->guarded_locals, root->symbol))
        VEC_PUSH(arena, calls, ".guarded_local()");
    if (ranges->moves_with)
        VEC_PUSH(arena, calls, arena_printf(arena, ".moves_with(%zu)", ranges->moves_with - 1));
    VEC_EACH (clause, ranges->clauses) {
        const char *bytes = section_bytes(emitter, &(*clause)->section);
        VEC_PUSH(arena, calls,
                 arena_printf(arena, ".listed(%s%s%s)", motion_of(ranges), bytes ? ", " : "",
                              bytes ? bytes : ""));
    }
    const int64_t unit = ranges->section ? 1 : root_unit(ranges);
    if (unit < ranges->element->size)
        VEC_PUSH(arena, calls, ".in_bytes()");
    if (ranges->section) {
        const char *bytes = section_bytes(emitter, ranges->section);
        VEC_PUSH(arena, calls,
                 arena_printf(arena, ".section().reads(%s.begin, %s.end - %s.begin)", bytes, bytes,
                              bytes));
        if (ranges->is_reduced)
            VEC_PUSH(
                arena, calls,
                arena_printf(arena, ".writes(%s.begin, %s.end - %s.begin)", bytes, bytes, bytes));
    }
    VEC_EACH (extent, ranges->extents)
        VEC_PUSH(arena, calls, extent_call(emitter, ranges, unit, extent));
    for (int depth = 0; depth < GPUPP_ROW_DEPTHS; depth++)
        VEC_EACH (extent, ranges->in_rows[depth])
            VEC_PUSH(arena, calls, row_extent_call(emitter, ranges->algebra, depth, extent));
    VEC_EACH (twin, ranges->possible_twins)
        VEC_PUSH(arena, calls, arena_printf(arena, ".may_equal(gpupp_arrays, %zu)", *twin));
    if (ranges->has_copies)
        VEC_PUSH(arena, calls, ".has_copies()");
    if (root->window)
        VEC_PUSH(arena, calls,
                 arena_printf(arena, ".%s(gpupp_windows.of[%zu])",
                              root->is_checked ? "checked_against" : "located_by",
                              root->window - 1));
    if (ranges->object)
        add_doubts(&calls, emitter->scope->launch, emitter->notation, ranges->object);
    return calls;
}

static void emit_chain(const Emitter *emitter, const char *head, const StringVec *calls) {
    Text *out = emitter->out;
    const char *line =
        arena_printf(emitter->arena, "%s%s;", head, string_join(emitter->arena, calls, ""));
    if (calls->count == 0 || (size_t)out->depth * INDENT_WIDTH + strlen(line) <= LINE_WIDTH) {
        text_line(out, "%s", line);
        return;
    }
    text_line(out, "%s", head);
    out->depth++;
    for (size_t i = 0; i < calls->count; i++)
        text_line(out, "%s%s", calls->items[i], i + 1 == calls->count ? ";" : "");
    out->depth--;
}

static void emit_root(Emitter *emitter, ElementTables *tables, const Root *root, size_t number) {
    Arena *arena = emitter->arena;
    const RootRanges *ranges = root->ranges;
    const char *pointer = map_get(&emitter->scope->addresses, root->symbol);
    if (root->pointer)
        pointer = print_lvalue(emitter->printer, root->pointer);
    else if (!pointer)
        pointer = print_name(emitter->printer, root->symbol);
    const bool is_deduced =
        type_is_integer(ranges->element) || ranges->element->kind == TYPE_FLOATING;
    const char *element = is_deduced ? "" : emit_element(tables, ranges->element, ranges->object);
    const StringVec calls = calls_for(emitter, root);
    emit_chain(emitter,
               arena_printf(arena, "gpupp::describe(gpupp_arrays[%zu], %s, %s%s%s)", number,
                            quoted(arena, root->name), pointer, is_deduced ? "" : ", ", element),
               &calls);
}

void emit_arrays(Arena *arena, Printer *printer, Text *out, const StubScope *scope) {
    const size_t count = scope->launch->footprint->roots.count;
    if (count == 0)
        return;
    Emitter emitter = {arena, printer, out, scope, &scope->invariants->notation};
    ElementTables tables = {arena, printer, out, .checker = scope->launch->checker};
    for (size_t i = 0; i < count; i++)
        if (scope->launch->footprint->roots.items[i].ranges->object)
            map_put(arena, &tables.arrays, scope->launch->footprint->roots.items[i].ranges->object,
                    (void *)(uintptr_t)(i + 1));
    text_line(out, "gpupp_array gpupp_arrays[%zu];", count);
    for (size_t i = 0; i < count; i++)
        emit_root(&emitter, &tables, &scope->launch->footprint->roots.items[i], i);
}

static const char *print_origin(Arena *arena, Printer *printer, const Expr *outermost) {
    if (outermost->kind == EXPR_INDEX)
        return print_expr(printer, outermost->index.pointer);
    if (outermost->kind == EXPR_UNARY)
        return print_expr(printer, outermost->unary.operand);
    return arena_printf(arena, "%s%s", outermost->type->kind == TYPE_ARRAY ? "" : "&",
                        print_lvalue(printer, outermost));
}

const char *print_location(Arena *arena, Printer *printer, const Expr *place,
                           const char *variable_address) {
    StringVec terms = {0};
    int64_t bytes = 0, index;
    for (;; place = expr_enclosing_lvalue(place)) {
        if (place->kind == EXPR_MEMBER)
            bytes += place->member.field->bit_offset / 8;
        else if (place->kind == EXPR_INDEX && expr_constant(place->index.offset, &index) &&
                 index == (int32_t)index && place->type->size <= INT32_MAX)
            bytes += index * place->type->size;
        else if (place->kind == EXPR_INDEX)
            VEC_PUSH(arena, terms,
                     arena_printf(arena, "gpupp::wide(%s) * %lld",
                                  print_expr(printer, place->index.offset),
                                  (long long)place->type->size));
        if (!expr_enclosing_lvalue(place))
            break;
    }
    if (bytes != 0 || terms.count == 0)
        VEC_PUSH(arena, terms, arena_printf(arena, "%lld", (long long)bytes));
    return arena_printf(arena, "%s, %s",
                        variable_address ? variable_address : print_origin(arena, printer, place),
                        string_join(arena, &terms, " + "));
}

const char *print_hoisted(Arena *arena, Printer *printer, const Hoisted *hoisted) {
    if (hoisted->is_certain)
        return print_expr(printer, hoisted->value);
    const Expr *array = expr_decayed_array(hoisted->value);
    const char *location = print_location(arena, printer, array ? array : hoisted->value, NULL);
    return arena_printf(arena, "gpupp::%s<%s>(%s)", array ? "address_at" : "value_at",
                        print_type(printer, hoisted->symbol->type), location);
}
