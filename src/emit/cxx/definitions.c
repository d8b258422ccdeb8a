/* The functions and tables that kernels and stubs use, each before its first use. */
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"

static Definition *new_definition(Printer *printer, const void *key, const char *wish) {
    Definition *definition = ARENA_NEW(printer->arena, Definition);
    definition->name = name_global(printer, wish);
    map_put(printer->arena, &printer->definitions, key, definition);
    return definition;
}

static Definition *use(Printer *printer, Definition *definition) {
    if (printer->scope.current)
        VEC_PUSH(printer->arena, printer->scope.current->uses, definition);
    else
        VEC_PUSH(printer->arena, printer->roots, definition);
    definition->runs_on_host |= printer->scope.is_stub;
    return definition;
}

const Definition *use_function(Printer *printer, const Function *function) {
    Definition *definition = map_get(&printer->definitions, function);
    if (!definition) {
        definition = new_definition(printer, function, function->name);
        definition->function = function;
    }
    return use(printer, definition);
}

const char *use_embedded(Printer *printer, const Symbol *symbol) {
    if (!symbol->is_address_taken && is_constexpr(symbol->constant_initializer))
        return define_constant(printer, symbol->name, symbol->type, symbol->constant_initializer);
    Definition *definition = map_get(&printer->definitions, symbol);
    if (!definition) {
        definition = new_definition(printer, symbol, symbol->name);
        definition->table = symbol;
    }
    return use(printer, definition)->name;
}

static const char *signature_of(Printer *printer, const Definition *definition) {
    Arena *arena = printer->arena;
    const Function *function = definition->function;
    const Effects *effects = function_effects(printer->calls, function);
    StringVec parameters = {0};
    VEC_EACH (parameter, function->parameters)
        VEC_PUSH(arena, parameters,
                 print_declaration(printer, (*parameter)->type, print_name(printer, *parameter)));
    add_global_parameters(printer, &parameters, effects);
    if (effects->uses_watch)
        VEC_PUSH(arena, parameters, "gpupp::watch &gpupp_watch");
    if (effects->uses_bounds)
        VEC_PUSH(arena, parameters, "gpupp::bounds &gpupp_bounds");
    if (effects->uses_team)
        VEC_PUSH(arena, parameters, "Team &gpupp_team");
    if (effects->uses_order)
        VEC_PUSH(arena, parameters, "gpupp::order &gpupp_order");
    if (effects->stops || effects->prints)
        VEC_PUSH(arena, parameters, "gpupp_stop_channel gpupp_stop");
    return print_declaration(
        printer, type_unqualified(arena, function->result),
        arena_printf(arena, "%s(%s)", definition->name, string_join(arena, &parameters, ", ")));
}

static void translate_function(Printer *printer, Definition *definition) {
    const Function *function = definition->function;
    definition->signature = signature_of(printer, definition);
    Text body = text_new(printer->arena);
    body.depth = 1;
    print_global_bindings(printer, &body, function);
    print_statements(printer, &body, function->body);
    /* In C a function may run off its end if the caller ignores the result; in C++ it may not. */
    if (function->result->kind != TYPE_VOID && stmt_may_complete(function->body))
        text_line(&body, "return {};");
    definition->body = text_string(&body);
}

static void translate_table(Printer *printer, Definition *definition) {
    const Symbol *table = definition->table;
    Text body = text_new(printer->arena);
    definition->signature = print_declaration(printer, table->type, definition->name);
    write_initializer(printer, &body, table->constant_initializer, table->type);
    definition->body = text_string(&body);
}

typedef VEC(Definition *) DefinitionVec;

static void translate(Printer *printer, Definition *definition, const Definition *user,
                      DefinitionVec *order) {
    if (definition->body) {
        definition->needs_prototype |= !definition->is_ordered && user != definition;
        return;
    }
    printer->scope = (Scope){.current = definition};
    if (definition->function)
        translate_function(printer, definition);
    else
        translate_table(printer, definition);
    VEC_EACH (used, definition->uses)
        translate(printer, *used, definition, order);
    definition->is_ordered = true;
    VEC_PUSH(printer->arena, *order, definition);
}

static void share_with_host(const Definition *definition) {
    VEC_EACH (used, definition->uses) {
        if (!(*used)->runs_on_host) {
            (*used)->runs_on_host = true;
            share_with_host(*used);
        }
    }
}

static const char *specifiers(const Definition *definition) {
    if (!definition->runs_on_host)
        return "static __device__";
    return definition->function ? "static __host__ __device__" : "static GPUPP_HOST_AND_DEVICE";
}

static void print_definition(Printer *printer, Text *out, const Definition *definition) {
    text_gap(out);
    if (!definition->function) {
        code_line(out, "%s %s = %s;", specifiers(definition), definition->signature,
                  definition->body);
        return;
    }
    VEC_EACH (comment, definition->function->body->comments)
        comment_lines(out, *comment);
    if (function_effects(printer->calls, definition->function)->uses_team)
        text_line(out, "template <class Team>");
    code_open(out, "%s %s", specifiers(definition), definition->signature);
    text_append(out, definition->body);
    text_close(out, "");
}

static void print_section(Text *out, const Text *section) {
    text_gap(out);
    text_append(out, text_string(section));
}

void print_definitions(Printer *printer, Text *out) {
    DefinitionVec order = {0};
    VEC_EACH (root, printer->roots)
        translate(printer, *root, NULL, &order);
    printer->scope = (Scope){0};
    define_globals_record(printer);
    VEC_EACH (definition, order)
        if ((*definition)->runs_on_host)
            share_with_host(*definition);

    if (printer->undefines.size) {
        text_gap(out);
        text_line(out, "// The headers may define these names too.");
        text_append(out, text_string(&printer->undefines));
    }
    print_section(out, &printer->types);
    print_section(out, &printer->constant_lines);
    print_section(out, &printer->globals.definition);
    text_gap(out);
    VEC_EACH (definition, order)
        if ((*definition)->needs_prototype && (*definition)->function)
            code_line(out, "%s %s;", specifiers(*definition), (*definition)->signature);
    VEC_EACH (definition, order)
        print_definition(printer, out, *definition);
    text_gap(out);
}
