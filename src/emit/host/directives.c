#include "emit/host/directives.h"

#include "emit/common/spelling.h"
#include "ir/expr.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* The lines that go before or after one statement, indented as it is. */
typedef struct {
    Text text;
    const char *indentation;
    Place place;
} Lines;

static Lines lines_for(const Edits *edits, const Stmt *stmt) {
    const Stmt *inner = stmt;
    while (inner->kind == STMT_DIRECTIVE && inner->directive.body)
        inner = inner->directive.body;
    unsigned offset =
        place_is_in(inner->place, edits->file) ? inner->place.offset : stmt->span.begin;
    return (Lines){text_new(edits->arena), edits_indentation(edits, offset),
                   stmt->directive.directive->place};
}

__attribute__((format(printf, 2, 3))) static void add_line(Lines *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_printf(&lines->text, "%s%s\n", lines->indentation,
                arena_vprintf(lines->text.arena, format, arguments));
    va_end(arguments);
}

/* So that a debugger, and any message about the user's own expressions, points at the pragma. */
static void mark_line(Lines *lines) { text_printf(&lines->text, "#line %u\n", lines->place.line); }

static const char *local_name(const Lines *lines, const char *what) {
    return arena_printf(lines->text.arena, "gpupp_%s_%u", what, lines->place.line);
}

/* A name may be a macro for anything, so only plain numbers go without parentheses. */
static const char *operand(Arena *arena, const char *text) {
    return text[strspn(text, "0123456789")] ? arena_printf(arena, "(long)(%s)", text) : text;
}

static void add_sizes(Lines *lines, const char *owner, const char *what, const Sizes *sizes) {
    if (sizes->count)
        add_line(lines, "%s.clauses.%s_axes = %d;", owner, what, sizes->count);
    for (int axis = 0; axis < sizes->count; axis++)
        add_line(lines, "%s.clauses.%s_size[%d] = %s;", owner, what, axis,
                 operand(lines->text.arena, sizes->axis[axis].text));
}

static void add_clauses(Lines *lines, const char *owner, const Directive *directive) {
    add_sizes(lines, owner, "block", &directive->block_size);
    add_sizes(lines, owner, "grid", &directive->grid_size);
    if (directive->iters_per_thread.text) {
        add_line(lines, "%s.clauses.has_iters_per_thread = 1;", owner);
        add_line(lines, "%s.clauses.iters_per_thread = %s;", owner,
                 operand(lines->text.arena, directive->iters_per_thread.text));
    }
    if (directive->schedule != SCHEDULE_UNSET)
        add_line(lines, "%s.clauses.schedule = GPUPP_SCHEDULE_%s;", owner,
                 directive->schedule == SCHEDULE_CYCLIC ? "CYCLIC" : "BLOCKED");
    if (directive->config.text)
        add_line(lines, "%s.clauses.config = &%s;", owner, local_name(lines, "config"));
    if (directive->condition.text)
        add_line(lines, "%s.clauses.stays_on_host = !(%s);", owner, directive->condition.text);
}

static TypeKind base_kind(const Section *section) {
    return expr_without_conversions(section->base.expr)->type->kind;
}

static const char *section_pointer(Arena *arena, const Section *section) {
    bool is_object = base_kind(section) != TYPE_POINTER && base_kind(section) != TYPE_ARRAY;
    return arena_printf(arena, is_object ? "GPUPP_POINTER(&(%s))" : "GPUPP_POINTER(%s)",
                        section->base.text);
}

static const char *section_bytes(const Lines *lines, const Section *section) {
    Arena *arena = lines->text.arena;
    const char *place = place_literal(arena, lines->place), *base = section->base.text;
    if (section->length.text)
        return arena_printf(arena, "gpupp_section(%s, %s, %s, %s, (long)sizeof (%s)[0])", place,
                            quoted(arena, base),
                            operand(arena, section->start.text ? section->start.text : "0"),
                            operand(arena, section->length.text), base);
    /* An array whose size is not declared here is known only by its address. */
    const Type *type = expr_without_conversions(section->base.expr)->type;
    if (type->kind == TYPE_POINTER || (type->size < 0 && !type->extent))
        return arena_printf(arena, "gpupp_whole_allocation(%s, %s, %s)", place, quoted(arena, base),
                            section_pointer(arena, section));
    return arena_printf(arena, "gpupp_section(%s, %s, 0, 1, (long)sizeof (%s))", place,
                        quoted(arena, base), base);
}

static const char *motion_bits(DataMotion motion) {
    switch (motion) {
    case DATA_IN: return "GPUPP_LISTED | GPUPP_TO_DEVICE";
    case DATA_OUT: return "GPUPP_LISTED | GPUPP_TO_HOST";
    case DATA_INOUT: return "GPUPP_LISTED | GPUPP_TO_DEVICE | GPUPP_TO_HOST";
    case DATA_CREATE: return "GPUPP_LISTED";
    case DATA_HOST: return "GPUPP_TO_HOST";
    case DATA_DEVICE: return "GPUPP_TO_DEVICE";
    }
    abort();
}

static void add_data_calls(Lines *lines, const char *call, const Directive *directive) {
    Arena *arena = lines->text.arena;
    VEC_EACH (item, directive->data) {
        add_line(lines, "%s, %s, %s,", call, quoted(arena, item->section.base.text),
                 section_pointer(arena, &item->section));
        add_line(lines, "    %s, %s);", section_bytes(lines, &item->section),
                 motion_bits(item->motion));
    }
}

void wrap_host_directive(Edits *edits, const Stmt *stmt, bool data_may_stay) {
    Arena *arena = edits->arena;
    const Directive *directive = stmt->directive.directive;
    const char *place = place_literal(arena, directive->place);
    Lines before = lines_for(edits, stmt), after = lines_for(edits, stmt);
    mark_line(&before);
    if (directive->kind == DIRECTIVE_UPDATE) {
        const bool is_early_update = edits_neighbours(edits, stmt->span).precedes_declaration;
        if (is_early_update)
            add_line(&before, "GPUPP_AS_DECLARATION(%zu,", edits->insertions.count);
        add_data_calls(&before, arena_printf(arena, "gpupp_update(%s", place), directive);
        if (is_early_update)
            add_line(&before, ");");
        edits_wrap(edits, stmt->span, text_string(&before.text), "");
        return;
    }
    if (directive->kind == DIRECTIVE_DATA) {
        const char *region = local_name(&before, "region");
        add_line(&before, "{ GPUPP_REGION(%s);", region);
        add_data_calls(&before, arena_printf(arena, "gpupp_region_add(&%s", region), directive);
        if (data_may_stay)
            add_line(&before, "%s.data_may_stay = 1;", region);
        add_line(&before, "gpupp_region_enter(&%s, %s);", region, place);
    } else {
        const char *scope = local_name(&before, "defaults");
        add_line(&before, "{ GPUPP_DEFAULTS(%s);", scope);
        add_clauses(&before, scope, directive);
        add_line(&before, "gpupp_defaults_enter(&%s, %s);", scope, place);
    }
    add_line(&after, "}");
    edits_wrap(edits, stmt->span, text_string(&before.text), text_string(&after.text));
}

static bool is_passed_as_pointer(const Passed *passed) {
    TypeKind kind = passed->symbol->type->kind;
    return passed->by_address || kind == TYPE_POINTER || kind == TYPE_ARRAY;
}

void emit_stub_prototype(Text *out, const LaunchPlan *launch, const char *stub) {
    StringVec types = {0};
    VEC_PUSH(out->arena, types, "gpupp_launch *");
    VEC_EACH (passed, launch->passed)
        VEC_PUSH(out->arena, types,
                 is_passed_as_pointer(passed) ? "void *" : passed->symbol->type->spelling);
    VEC_EACH (section, launch->sections)
        VEC_PUSH(out->arena, types, "gpupp_bytes");
    text_list(out, arena_printf(out->arena, "int %s(", stub), &types, ");");
}

static const char *stand_in(const Lines *lines, const Passed *passed) {
    return local_name(lines, arena_printf(lines->text.arena, "copy_%s", passed->symbol->name));
}

static const char *passed_value(const Lines *lines, const Passed *passed) {
    Arena *arena = lines->text.arena;
    const char *text = passed->has_no_address ? stand_in(lines, passed) : passed->text;
    if (passed->by_address)
        return arena_printf(arena, "GPUPP_POINTER(&(%s))", text);
    if (is_passed_as_pointer(passed))
        return arena_printf(arena, "GPUPP_POINTER(%s)", text);
    return passed->symbol->host_text || passed->symbol->type->is_code_address
               ? arena_printf(arena, "(%s)(%s)", passed->symbol->type->spelling, text)
               : text;
}

/* What has no address is passed as a copy, which is exchanged with it around the stub. */
static void add_stand_ins(Lines *before, Lines *after_loop, Lines *after, const LaunchPlan *launch,
                          Map *copied) {
    VEC_EACH (passed, launch->passed) {
        if (!passed->has_no_address || !map_add(before->text.arena, copied, passed->symbol))
            continue;
        const char *name = stand_in(before, passed), *type = passed->symbol->type->spelling;
        if (!type_is_integer(passed->symbol->type) || passed->symbol->type->is_code_address)
            type = arena_printf(before->text.arena, "__typeof__(%s)", passed->text);
        add_line(before, "%s %s = %s;", type, name, passed->text);
        if (passed->is_result) {
            add_line(after_loop, "%s = %s;", name, passed->text);
            add_line(after, "%s = %s;", passed->text, name);
        }
    }
}

static void add_stub_call(Lines *lines, const StubCall *call, const char *head, const char *tail) {
    Arena *arena = lines->text.arena;
    StringVec arguments = {0};
    VEC_PUSH(arena, arguments, arena_printf(arena, "&%s", local_name(lines, "launch")));
    VEC_EACH (passed, call->launch->passed)
        VEC_PUSH(arena, arguments,
                 passed->text ? passed_value(lines, passed)
                              : call->address_of(call->context, passed->symbol));
    VEC_EACH (section, call->launch->sections)
        VEC_PUSH(arena, arguments, section_bytes(lines, *section));
    mark_line(lines);
    text_list(&lines->text, arena_printf(arena, "%s%s%s(", lines->indentation, head, call->stub),
              &arguments, tail);
}

/* A search that has ended in a return or a goto tells the host to make it. */
static void add_jumps(Lines *before, Lines *after, const Nest *nest) {
    Arena *arena = before->text.arena;
    const Idioms *idioms = nest->idioms;
    if (!idioms || !idioms->jump_number)
        return;
    const Symbol *returned = idioms->returned;
    add_line(before, "int %s = 0;", idioms->jump_number->host_text);
    if (returned)
        add_line(before, "%s = GPUPP_ZEROED;",
                 type_declare(arena, returned->type, returned->host_text));
    for (size_t i = 0; i < idioms->jumps.count; i++) {
        const Stmt *jump = idioms->jumps.items[i];
        const char *what =
            jump->kind == STMT_GOTO ? arena_printf(arena, "goto %s", jump->label.label->name)
            : !returned
                ? "return"
                : arena_printf(arena, "return %s%s",
                               nest->function->result->kind == TYPE_POINTER ? "(void *)" : "",
                               returned->host_text);
        add_line(after, "if (%s == %zu) %s;", idioms->jump_number->host_text, i + 1, what);
    }
}

/* The first iteration has put the data on the device, and shown any fault at its own launch. */
static void wrap_time_loop(Edits *edits, const StubCall *call, bool data_may_stay) {
    const Nest *nest = call->launch->outer.nest;
    Lines start = lines_for(edits, nest->origin), offer = lines_for(edits, nest->origin),
          end = lines_for(edits, nest->origin);
    const char *turn = local_name(&start, "turn"), *handle = local_name(&start, "launch");
    add_line(&start, "{ int %s = 0;", turn);
    add_line(&offer, "{ if (%s <= %d && %s++ > 0) { gpupp_launch %s = GPUPP_ZEROED;", turn,
             nest->period.length, turn, handle);
    if (data_may_stay)
        add_line(&offer, "%s.data_may_stay = 1;", handle);
    add_stub_call(&offer, call, "if (!", ")) {");
    add_line(&offer, "    break; /* one kernel has run the rest of the loop */");
    add_line(&offer, "} }");
    add_line(&end, "}");
    edits_wrap(edits, nest->host_loop->span, text_string(&start.text), text_string(&end.text));
    edits_wrap(edits, nest->host_loop->loop.body->span, text_string(&offer.text),
               text_string(&end.text));
}

/* Opens the block in which the host runs the loop. */
static void add_test(Lines *lines, const StubCall *offer, const StubCall *main) {
    Arena *arena = lines->text.arena;
    const char *handle = local_name(lines, "launch"), *head = "if (", *tail = ") {";
    if (main->launch->is_made_for_team && (!offer || offer->launch->is_made_for_team)) {
        add_line(lines, "if (gpupp_team_runs_loop(&%s, gpupp_team_leads(&%s, %s) &&", handle,
                 handle, place_literal(arena, lines->place));
        head = "    ";
        tail = ")) {";
    }
    if (offer) {
        add_stub_call(lines, offer, head, ") &&");
        head = arena_printf(arena, "    (%s.host_run || ", handle);
    }
    add_stub_call(lines, main, head, arena_printf(arena, "%s%s", offer ? "))" : ")", tail));
}

void wrap_launch(Edits *edits, const StubCall *offer, const StubCall *main, bool data_may_stay) {
    const Nest *nest = main->launch->outer.nest;
    if (nest->host_loop) {
        wrap_time_loop(edits, main, data_may_stay);
        return;
    }
    const Stmt *stmt = nest->origin;
    const Directive *directive = stmt->directive.directive;
    Lines before = lines_for(edits, stmt), after_loop = lines_for(edits, stmt),
          after = lines_for(edits, stmt);
    const char *handle = local_name(&before, "launch");
    mark_line(&before);
    add_line(&before,
             nest->idioms && nest->idioms->jump_number ? "{ GPUPP_SEARCH(%s);"
                                                       : "{ gpupp_launch %s = GPUPP_ZEROED;",
             handle);
    if (directive->config.text)
        add_line(&before, "const struct gpupp_config %s = (%s);", local_name(&before, "config"),
                 directive->config.text);
    Map copied = {0};
    add_stand_ins(&before, &after_loop, &after, main->launch, &copied);
    if (offer)
        add_stand_ins(&before, &after_loop, &after, offer->launch, &copied);
    add_jumps(&before, &after, nest);
    add_clauses(&before, handle, directive);
    if (data_may_stay)
        add_line(&before, "%s.data_may_stay = 1;", handle);

    add_test(&before, offer, main);

    if (main->launch->is_in_team)
        add_line(&before, "GPUPP_TEAM_OF_ONE(%u, %s);", directive->place.line,
                 place_literal(edits->arena, directive->place));
    add_line(&after_loop, "gpupp_host_loop_done(&%s);", handle);
    add_line(&after_loop, after.text.size ? "}" : "} }");
    if (after.text.size)
        add_line(&after, "}");
    text_append(&after_loop.text, text_string(&after.text));
    edits_wrap(edits, stmt->span, text_string(&before.text), text_string(&after_loop.text));
}
