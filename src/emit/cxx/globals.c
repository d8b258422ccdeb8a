/* A kernel has its own copies of the globals, or their device addresses, and hands them down to its
 * callees: one by one, or if they are many, in one struct. */
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"
#include "ir/expr.h"
#include "ir/walk.h"

#include <stdlib.h>

typedef struct {
    Symbol *global;
    const char *name;
    size_t position;
} GlobalMember;

static bool is_unscanned(const Function *function, void *context) {
    Printer *printer = context;
    return map_add(printer->arena, &printer->scanned_functions, function);
}

/* A pass may take an address that the user's code does not. */
static bool note_address(Expr *expr, void *expected) {
    if (expr_is_address(expr) && expr->unary.operand->kind == EXPR_SYMBOL)
        uses_add_symbol(expected, expr->unary.operand->symbol, ASSIGNED);
    return true;
}

static void expect_code(Printer *printer, Stmt *code) {
    uses_add(&printer->expected, code, NULL);
    walk_stmt(&(Walker){.expr = note_address, .context = &printer->expected}, code);
}

void printer_expect(Printer *printer, Stmt *code) {
    const Effects effects = stmt_effects(printer->calls, code);
    const ReachedVec callees =
        functions_reached(printer->calls, &effects.calls, is_unscanned, printer);
    expect_code(printer, code);
    VEC_EACH (callee, callees)
        expect_code(printer, (*callee)->function->body);
}

/* Even a callee that only reads a global may have it changed by another of its arguments. */
static bool is_passed_by_reference(const Printer *printer, const Symbol *global) {
    return global->type->kind != TYPE_ARRAY &&
           (!type_is_scalar(global->type) || global->type->is_volatile ||
            global->is_address_taken || uses_has(&printer->expected, global, ASSIGNED));
}

/* `mark` goes before the name of one that is passed by reference. */
static const char *declaration(Printer *printer, const Symbol *global, const char *mark,
                               const char *name) {
    if (is_passed_by_reference(printer, global))
        name = arena_printf(printer->arena, "%s%s", mark, name);
    return print_declaration(printer, type_decayed(printer->arena, global->type), name);
}

static const char *imported(Printer *printer, const Symbol *global) {
    printer_import(printer, global);
    return declaration(printer, global, "&", print_name(printer, global));
}

static const char *argument(Printer *printer, const Symbol *global) {
    const char *name = print_name(printer, global);
    /* A kernel's pointer parameter may be __restrict__, which no plain reference binds to. */
    if (global->type->kind == TYPE_POINTER && is_passed_by_reference(printer, global) &&
        !printer->scope.current)
        return arena_printf(printer->arena, "(%s)%s", print_declaration(printer, global->type, "&"),
                            name);
    return name;
}

static GlobalsRecord *globals_record(Printer *printer) {
    GlobalsRecord *record = &printer->globals;
    if (!record->type) {
        record->type = name_global(printer, "Globals");
        record->parameter = name_global(printer, "globals");
    }
    return record;
}

static const GlobalMember *member_for(Printer *printer, Symbol *global) {
    GlobalsRecord *record = globals_record(printer);
    GlobalMember *member = map_entry(printer->arena, &record->member_of, global, sizeof *member);
    if (!member->name) {
        *member = (GlobalMember){global, name_member(printer, &record->member_names, global->name),
                                 record->members.count};
        VEC_PUSH(printer->arena, record->members, global);
    }
    return member;
}

static int compare_members(const void *left, const void *right) {
    const GlobalMember *a = left, *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

static const char *record_value(Printer *printer, const Effects *callee) {
    Arena *arena = printer->arena;
    const SymbolVec globals = effects_globals(printer->calls, callee);
    GlobalMember *members = arena_alloc(arena, globals.count * sizeof *members);
    for (size_t i = 0; i < globals.count; i++)
        members[i] = *member_for(printer, globals.items[i]);
    qsort(members, globals.count, sizeof *members, compare_members);
    StringVec items = {0};
    for (const GlobalMember *member = members; member < members + globals.count; member++)
        VEC_PUSH(arena, items,
                 arena_printf(arena, ".%s = %s%s", member->name,
                              is_passed_by_reference(printer, member->global) ? "&" : "",
                              argument(printer, member->global)));
    return arena_printf(arena, "%s{%s}", printer->globals.type, string_join(arena, &items, ", "));
}

void add_global_parameters(Printer *printer, StringVec *parameters, const Effects *callee) {
    Arena *arena = printer->arena;
    VEC_EACH (global, callee->globals)
        VEC_PUSH(arena, *parameters, imported(printer, *global));
    if (callee->has_many_globals)
        VEC_PUSH(arena, *parameters,
                 arena_printf(arena, "const %s &%s", globals_record(printer)->type,
                              globals_record(printer)->parameter));
}

StringVec global_arguments(Printer *printer, const Effects *callee) {
    StringVec arguments = {0};
    VEC_EACH (global, callee->globals)
        VEC_PUSH(printer->arena, arguments, argument(printer, *global));
    if (callee->has_many_globals)
        VEC_PUSH(printer->arena, arguments,
                 printer->scope.current ? globals_record(printer)->parameter
                                        : record_value(printer, callee));
    return arguments;
}

static void bind_all(Printer *printer, Text *out, const SymbolVec *globals) {
    VEC_EACH (global, *globals)
        if (!map_get(&printer->scope.imports, *global))
            code_line(out, "%s = %s%s.%s;", imported(printer, *global),
                      is_passed_by_reference(printer, *global) ? "*" : "",
                      printer->globals.parameter, member_for(printer, *global)->name);
}

void print_global_bindings(Printer *printer, Text *out, const Function *function) {
    const Effects *effects = function_effects(printer->calls, function);
    if (!effects->has_many_globals)
        return;
    bind_all(printer, out, &effects->own_globals);
    VEC_EACH (call, effects->calls)
        bind_all(printer, out, &function_effects(printer->calls, (*call)->call.function)->globals);
}

void define_globals_record(Printer *printer) {
    GlobalsRecord *record = &printer->globals;
    if (!record->type)
        return;
    text_open(&record->definition, "struct %s", record->type);
    VEC_EACH (global, record->members)
        code_line(&record->definition, "%s;",
                  declaration(printer, *global, "*", member_for(printer, *global)->name));
    text_close(&record->definition, ";");
}
