#include "emit/host/guards.h"

#include "emit/common/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *use_name(Use use) {
    switch (use) {
    case USE_READ: return "READ";
    case USE_WRITE: return "WRITE";
    case USE_OVERWRITE: return "OVERWRITE";
    }
    abort();
}

static const char *handing_call(Arena *arena, const char *place, const Demand *demand) {
    const char *rest = arena_printf(
        arena, "GPUPP_HOST_%sS%s%s, %s, %s", use_name(demand->use),
        demand->is_updated ? " | GPUPP_IS_UPDATED" : "",
        demand->may_go_up && demand->use != USE_READ ? " | GPUPP_MAY_GO_UP" : "",
        demand->callee ? quoted(arena, demand->callee) : "0",
        demand->callee_pointer ? arena_printf(arena, "(long)(%s)", demand->callee_pointer) : "0");
    if (!demand->pointer)
        return arena_printf(arena, "GPUPP_HAND_OVER_ALL(%s, %s)", place, rest);
    return arena_printf(arena, "GPUPP_HAND_OVER(%s, (%s), %s, %s)", place, demand->pointer,
                        demand->end ? demand->end : "0", rest);
}

static const char *demand_call(Arena *arena, const char *place, const Demand *demand) {
    const char *use = use_name(demand->use);
    switch (demand->kind) {
    case DEMAND_BYTES:
        return arena_printf(arena, "GPUPP_WILL_%s(%s, %d, %s, %s, %s)", use, place, demand->slot,
                            demand->pointer, demand->begin, demand->end);
    case DEMAND_OBJECT:
        return arena_printf(arena, "GPUPP_WILL_%s_OBJECT(%s, %d, %s)", use, place, demand->slot,
                            demand->pointer);
    case DEMAND_STRING:
        return arena_printf(arena, "GPUPP_WILL_READ_STRING(%s, %s, %s)", place, demand->pointer,
                            demand->begin);
    case DEMAND_FORMAT:
        return arena_printf(arena, "GPUPP_WILL_PRINT(%s, %s, %s)", place, demand->pointer,
                            demand->begin);
    case DEMAND_FREE:
        return arena_printf(arena, "(void)gpupp_will_free(%s, %s)", place, demand->pointer);
    case DEMAND_ALL:
        return arena_printf(arena, "gpupp_will_%s_anything(%s)",
                            demand->use == USE_READ ? "read" : "write", place);
    case DEMAND_FLUSH: return arena_printf(arena, "gpupp_flush(%s)", place);
    case DEMAND_HANDED: return handing_call(arena, place, demand);
    case DEMAND_JUMP: return "GPUPP_IF_LISTED(gpupp_regions_abandon())";
    case DEMAND_CALL: return "gpupp_guarded_call()";
    case DEMAND_WAIT: return arena_printf(arena, "gpupp_will_read_clock(%s)", place);
    }
    abort();
}

static StringVec demand_calls(Arena *arena, const Guard *guard) {
    StringVec calls = {0};
    Map known = {0};
    VEC_EACH (demand, guard->demands) {
        const char *call = demand_call(arena, place_literal(arena, guard->place), demand);
        if (demand->condition)
            call = arena_printf(arena, "GPUPP_IF(%s, %s)", demand->condition, call);
        if (demand->is_for_listed && demand->kind != DEMAND_FLUSH)
            call = arena_printf(arena, "GPUPP_IF_LISTED(%s)", call);
        if (!map_get_string(&known, call))
            VEC_PUSH(arena, calls, call);
        map_put_string(arena, &known, call, (void *)call);
    }
    return calls;
}

static const char *joined_calls(Arena *arena, const Guard *guard) {
    const StringVec calls = demand_calls(arena, guard);
    return string_join(arena, &calls, ", ");
}

/* On lines of their own, since the statement may begin or end with a pragma. */
static void wrap_statement(Edits *edits, const Guard *guard) {
    Arena *arena = edits->arena;
    const char *indentation = edits_indentation(
        edits, place_is_in(guard->place, edits->file) ? guard->place.offset : guard->span.begin);
    const bool has_braces = guard->kind == GUARD_STATEMENT;
    const StringVec calls = demand_calls(arena, guard);
    Text before = text_new(arena);
    text_printf(&before, "#line %u\n", guard->place.line);
    if (!has_braces)
        text_printf(&before, "%sGPUPP_AS_DECLARATION(%zu,\n", indentation, edits->insertions.count);
    for (size_t i = 0; i < calls.count; i++)
        text_printf(&before, "%s%s%s;%s\n", indentation, has_braces && i == 0 ? "{ " : "  ",
                    calls.items[i], has_braces || i + 1 < calls.count ? "" : ");");
    edits_wrap(edits, guard->span, text_string(&before),
               has_braces ? arena_printf(arena, "%s}\n", indentation) : "");
}

/* A comma between brackets or braces would part a macro's arguments. */
static void wrap_in_macro(Edits *edits, const Guard *guard, const char *name, bool has_place) {
    Arena *arena = edits->arena;
    const Span span = guard->span;
    const bool has_comma = memchr(edits->file->text + span.begin, ',', span.end - span.begin);
    const char *place =
        has_place ? arena_printf(arena, "%s, ", place_literal(arena, guard->place)) : "";
    if (guard->kind == GUARD_LVALUE)
        place = arena_printf(arena, "%s%d, ", place, guard->slot);
    if (guard->kind == GUARD_STORED_VALUE)
        place = arena_printf(arena, "%sGPUPP_HOST_%sS, ", place, use_name(guard->use));
    const char *gap = isalnum((unsigned char)edits->file->text[span.begin - 1]) ? " " : "";
    edits_wrap(edits, span,
               arena_printf(arena, "%s%s(%s%s", gap, name, place, has_comma ? "(" : ""),
               has_comma ? "))" : ")");
}

static void wrap_after_comma(Edits *edits, const Guard *guard, const char *first) {
    edits_wrap(edits, guard->span, arena_printf(edits->arena, "(%s, ", first), ")");
}

/* The `none` of the first default(none) in the span; empty if there is no such text. */
static Span default_none_in(const SourceFile *file, Span span) {
    const char *text = file->text;
    for (const char *at = text + span.begin;
         (at = strstr(at, "default")) && at < text + span.end;) {
        at += strlen("default");
        at += strspn(at, " \t(");
        if (starts_with(at, "none"))
            return (Span){(unsigned)(at - text), (unsigned)(at - text + strlen("none"))};
    }
    return (Span){0};
}

/* Guards and stubs name variables that default(none) would not allow. */
static void wrap_region(Edits *edits, const Guard *guard) {
    const char *indentation = edits_indentation(edits, guard->place.offset);
    const Span none = guard->names_all ? default_none_in(edits->file, guard->span) : (Span){0};
    const bool is_in_macro =
        guard->names_all && !memmem(edits->file->text + guard->span.begin,
                                    guard->span.end - guard->span.begin, "none", strlen("none"));
    edits_wrap(
        edits, guard->span,
        arena_printf(edits->arena, "%s{ GPUPP_TEAM_OF_ONE(%u, %s);\n%s", indentation,
                     guard->place.line, place_literal(edits->arena, guard->place),
                     is_in_macro ? "#define none shared\n" : ""),
        arena_printf(edits->arena, "%s%s}\n", is_in_macro ? "#undef none\n" : "", indentation));
    if (!span_is_empty(none))
        edits_wrap(edits, none, "GPUPP_SHARED_INSTEAD_OF(", ")");
}

static void wrap_guard(Edits *edits, const Guard *guard) {
    Arena *arena = edits->arena;
    const char *place = place_literal(arena, guard->place);
    switch (guard->kind) {
    case GUARD_STAY: break;
    case GUARD_FRAME:
        edits_wrap(edits, guard->span, arena_printf(arena, "{ GPUPP_FRAME(%s); ", place), " }");
        break;
    case GUARD_LOCAL:
        edits_precede(edits, guard->span, guard->place,
                      arena_printf(arena, "GPUPP_LOCAL(%s);", guard->local->name));
        break;
    case GUARD_STATEMENT:
    case GUARD_DECLARATION: wrap_statement(edits, guard); break;
    case GUARD_EXPRESSION: wrap_after_comma(edits, guard, joined_calls(arena, guard)); break;
    case GUARD_AFTER_CALL:
        edits_wrap(edits, guard->span, "(",
                   arena_printf(arena, ", %s)", joined_calls(arena, guard)));
        break;
    case GUARD_AFTER_VALUE:
        edits_wrap(edits, guard->span, "(GPUPP_THEN((",
                   arena_printf(arena, "), (%s)))", joined_calls(arena, guard)));
        break;
    case GUARD_LVALUE:
        wrap_in_macro(edits, guard, arena_printf(arena, "GPUPP_%s", use_name(guard->use)), true);
        break;
    case GUARD_STORE: wrap_in_macro(edits, guard, "GPUPP_STORE_TO", false); break;
    case GUARD_STORED_VALUE: wrap_in_macro(edits, guard, "GPUPP_STORED", true); break;
    case GUARD_CALL: wrap_after_comma(edits, guard, "gpupp_guarded_call()"); break;
    case GUARD_FAR_CALL:
        wrap_after_comma(edits, guard,
                         arena_printf(arena, "GPUPP_FAR_CALL(%s, %s)", place, guard->callee->name));
        break;
    case GUARD_ON_DEVICE:
        edits_wrap(edits, guard->span, guard->keeps_guards ? "gpupp_keeping_" : "gpupp_",
                   arena_printf(arena, "%s, ", place));
        break;
    case GUARD_CALLEE:
        wrap_in_macro(edits, guard,
                      guard->use == USE_WRITE ? "GPUPP_LAUNCHING_CALLEE" : "GPUPP_CALLEE", true);
        break;
    case GUARD_TEAM_OF_ONE: wrap_region(edits, guard); break;
    case GUARD_FREED: wrap_in_macro(edits, guard, "gpupp_will_free", true); break;
    case GUARD_REALLOCATED: wrap_in_macro(edits, guard, "gpupp_will_realloc", true); break;
    case GUARD_STRING: wrap_in_macro(edits, guard, "gpupp_will_read_string", true); break;
    case GUARD_STREAM: wrap_in_macro(edits, guard, "gpupp_will_use_stream", true); break;
    }
}

void wrap_guards(Edits *edits, Text *head, const Residency *residency, GlobalAddress *address_of,
                 void *context) {
    VEC_EACH (function, residency->offered)
        text_line(head, "GPUPP_HAS_GUARDS(%s);", (*function)->name);
    VEC_EACH (global, residency->globals) {
        const char *address = address_of(context, *global);
        text_line(head, "#define gpupp_global_%s %s", (*global)->name, address);
    }
    Map declared = {0};
    VEC_EACH (guard, residency->guards) {
        if (guard->kind == GUARD_FAR_CALL && !map_get(&declared, guard->callee)) {
            map_put(edits->arena, &declared, guard->callee, head);
            text_line(head, "GPUPP_MAY_HAVE_GUARDS(%s);", guard->callee->name);
        }
        wrap_guard(edits, guard);
    }
}

void declare_entries(Text *tail, const Residency *residency) {
    if (residency->entries.count == 0)
        return;
    text_open(tail, "GPUPP_AT_START(gpupp_declare_functions)");
    VEC_EACH (item, residency->entries) {
        const Function *function = *item;
        /* One that is merely inline has no address here. */
        text_line(tail, "gpupp_declare_guarded(%s, (long)%s);",
                  function->is_static ? "0" : quoted(tail->arena, function->name),
                  function->is_inline && !function->is_address_taken ? "0" : function->name);
    }
    text_close(tail, "");
}
