#include "emit/device/generator.h"

void generator_begin(Generator *generator, const LaunchPlan *launch, PrintSide side) {
    generator->launch = launch;
    generator->nest = &launch->outer;
    generator->side = side;
    generator->is_spelt_out = launch->is_spelt_out;
    generator->names = (Map){0};
    printer_begin(generator->printer, side);
    VEC_EACH (variable, launch->outer.nest->variables)
        printer_import(generator->printer, variable->symbol);
    VEC_EACH (passed, launch->passed)
        printer_import(generator->printer, passed->symbol);
    VEC_EACH (hoisted, launch->footprint->hoisted)
        printer_import(generator->printer, hoisted->symbol);
    VEC_EACH (placed, launch->placed)
        printer_import(generator->printer, placed->symbol);
    for (size_t i = 0; side == PRINT_STUB && launch->check && i < launch->check->placed.count; i++)
        printer_import(generator->printer, launch->check->placed.items[i].symbol);
}

const char *kernel_name(Generator *generator, const char *suffix) {
    const char *wish = arena_printf(generator->arena, "%s%s", generator->launch->name, suffix);
    const char *name = map_get_string(&generator->global_names, wish);
    if (!name) {
        name = print_global_name(generator->printer, wish);
        map_put_string(generator->arena, &generator->global_names, wish, (void *)name);
    }
    return name;
}

const char *own_name(Generator *generator, const char *wish) {
    const char *name = map_get_string(&generator->names, wish);
    if (!name) {
        name = print_fresh_name(generator->printer, wish);
        map_put_string(generator->arena, &generator->names, wish, (void *)name);
    }
    return name;
}

const char *companion(Generator *generator, const Symbol *symbol, const char *suffix) {
    const char *name = print_name(generator->printer, symbol);
    return own_name(generator, arena_printf(generator->arena, "%s_%s", name, suffix));
}

bool takes_whole_work(const LaunchPlan *launch) {
    bool has_scratch = launch_tiling(launch) && launch_tiling(launch)->arrays.count > 0;
    VEC_EACH (argument, launch->arguments)
        has_scratch |= argument->kind == ARGUMENT_SCRATCH_SLOT;
    return !launch->is_spelt_out || launch->is_check || launch->may_be_probed || launch->may_stop ||
           launch->outer.nest->effects.uses_watch || launch->order_shows || has_scratch ||
           launch->outer.nest->directive->schedule == SCHEDULE_BLOCKED;
}

WorkMembers passed_work_members(const LaunchPlan *launch) {
    static const WorkMember members[] = {
        {"void *", "results"}, {"void *", "partials"}, {"unsigned *", "ticket"}};
    if (takes_whole_work(launch))
        return (WorkMembers){members, 0};
    return (WorkMembers){members,
                         launch->partial_bytes ? COUNT_OF(members) : launch->results.count > 0};
}

const char *work_member(Generator *generator, const char *member) {
    return takes_whole_work(generator->launch)
               ? arena_printf(generator->arena, "%s.%s", own_name(generator, "work"), member)
               : own_name(generator, member);
}

const char *variant_type(const Generator *generator) {
    return !generator->launch->is_spelt_out ? "Variant"
           : generator->is_disjoint         ? "gpupp::disjoint<1>"
                                            : "gpupp::general";
}

const Type *copy_type(Generator *generator, const Symbol *symbol) {
    Type *type = ARENA_NEW(generator->arena, Type);
    *type = *type_with_const(generator->arena, type_decayed(generator->arena, symbol->type), false);
    if (type->is_volatile)
        type->alias = NULL;
    type->is_volatile = false;
    return type;
}

const char *copy_declaration(Generator *generator, const Symbol *symbol) {
    Printer *printer = generator->printer;
    return print_declaration(printer, copy_type(generator, symbol), print_name(printer, symbol));
}

const char *failure_literal(Generator *generator, Place place, const char *text) {
    Text message = text_new(generator->arena);
    for (const char *at = place_text(generator->arena, place); *at; at++)
        text_append_bytes(&message, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    text_printf(&message, ": %s", text);
    return string_literal(generator->arena, message.bytes, message.size);
}

void emit_line_marker(const Generator *generator, Text *out, Place place) {
    if (generator->style.has_line_markers && place.file)
        text_printf(out, "#line %u %s\n", place.line, path_literal(generator->arena, place.file));
}

void emit_pragma_comment(const Generator *generator, Text *out, const Directive *directive) {
    Arena *arena = generator->arena;
    text_line(out, "// %s: %s", comment_text(arena, place_text(arena, directive->place)),
              comment_text(arena, directive->text));
}
