#include "pipeline/inspect.h"

#include "ir/print.h"
#include "ir/verify.h"
#include "schedule/arrangement.h"

#include <string.h>

static void print_binding(Text *out, const Symbol *symbol, const Expr *value) {
    text_line(out, "%s = %s;", type_declare(out->arena, symbol->type, symbol->name),
              expr_print(out, value, PRECEDENCE_ASSIGNMENT));
}

static void print_roles(Text *out, const Nest *launch) {
    static const char *const names[] = {
        [ROLE_VALUE] = "by value",   [ROLE_MEMORY] = "in memory",
        [ROLE_COUNTER] = "counters", [ROLE_TEMPORARY] = "temporaries",
        [ROLE_PRIVATE] = "private",  [ROLE_PRIVATE_SECTION] = "private sections",
        [ROLE_REDUCED] = "reduced"};
    for (Role role = 0; role < COUNT_OF(names); role++) {
        StringVec variables = {0};
        VEC_EACH (variable, launch->variables)
            if (variable->role == role)
                VEC_PUSH(out->arena, variables, variable->symbol->name);
        if (variables.count > 0)
            text_line(out, "// %s: %s", names[role], string_join(out->arena, &variables, ", "));
    }
}

/* The launch's clauses keep the members that the host passes; the body has their stand-ins. */
static void print_launch(Text *out, const Nest *launch) {
    Directive directive = *launch->directive;
    Stmt stmt = *launch->stmt;
    stmt.directive.directive = &directive;
    if (launch->reductions.count > 0)
        memset(&directive.reductions, 0, sizeof directive.reductions);
    VEC_EACH (reduction, launch->reductions) {
        ReduceItem item = *reduction->clause;
        item.target.base.expr = expr_symbol(out->arena, reduction->value, NO_PLACE);
        if (reduction->index)
            item.index.expr = expr_symbol(out->arena, reduction->index, NO_PLACE);
        VEC_PUSH(out->arena, directive.reductions, item);
    }
    stmt_print(out, &stmt);
}

static void print_contraction(Text *out, const Contraction *contraction) {
    const Side *sides[] = {&contraction->rows, &contraction->columns};
    text_line(out, "// %s", describe_contraction(out->arena, contraction));
    if (contraction->start)
        stmt_print(out, contraction->start);
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; i < sides[side]->terms.count; i++)
            print_binding(out, sides[side]->names.items[i], sides[side]->terms.items[i]);
    if (contraction->step)
        stmt_print(out, contraction->step);
    stmt_print(out, contraction->finish);
}

static ReachedVec callees_of(Compiler *compiler, const Nest *launch) {
    const Effects effects = stmt_effects(compiler->calls, launch->stmt);
    return functions_reached(compiler->calls, &effects.calls, NULL, NULL);
}

const char *launch_text(Compiler *compiler, const Nest *launch) {
    Text out = text_new(compiler->arena);
    const Place place = launch->directive->place;
    text_line(&out, "// %s:%u, in %s", place.file->path, place.line, launch->function->name);
    const ReachedVec callees = callees_of(compiler, launch);
    for (size_t i = callees.count; i-- > 0;)
        function_print(&out, callees.items[i]->function);
    print_roles(&out, launch);
    VEC_EACH (stand_in, launch->stand_ins)
        print_binding(&out, stand_in->symbol, stand_in->member);
    VEC_EACH (hoisted, launch->hoisted)
        print_binding(&out, hoisted->symbol, hoisted->value);
    VEC_EACH (symbol, launch->shared)
        text_line(&out, "// shared by the block: %s", (*symbol)->name);
    print_launch(&out, launch);
    if (launch->arrangement && launch->arrangement->tiling)
        VEC_EACH (part, launch->arrangement->tiling->parts)
            print_contraction(&out, *part);
    VEC_EACH (stand_in, launch->stand_ins)
        if (stand_in->is_reduced && !stand_in->is_section)
            text_line(&out, "%s = %s;", expr_print(&out, stand_in->member, PRECEDENCE_PREFIX),
                      stand_in->symbol->name);
    text_gap(&out);
    return text_string(&out);
}

static bool points_into(const Nest *nest, const Map *nodes) {
    bool is_inside = map_get(nodes, nest->stmt) && (!nest->body || map_get(nodes, nest->body));
    VEC_EACH (loop, nest->loops)
        is_inside &= map_get(nodes, loop->stmt) != NULL;
    VEC_EACH (inner, nest->inner)
        is_inside &= points_into(*inner, nodes);
    return is_inside;
}

static const char *find_breach(Compiler *compiler, const Nest *given, const char *given_text,
                               const Nest *result) {
    Arena *arena = compiler->arena;
    if (strcmp(launch_text(compiler, given), given_text) != 0)
        return "it changed the tree that it was given";
    Map nodes = {0}, own = {0};
    stmt_verify(arena, result->origin, &nodes);
    if (given != result)
        stmt_verify(arena, given->stmt, &nodes);
    const char *breach = stmt_verify(arena, result->stmt, &nodes);
    const ReachedVec callees = callees_of(compiler, result);
    for (size_t i = 0; i < callees.count && !breach; i++)
        breach = stmt_verify(arena, callees.items[i]->function->body, &(Map){0});
    stmt_verify(arena, result->stmt, &own);
    return breach || points_into(result, &own) ? breach : "a nest points outside its tree";
}

void verify_stage(Compiler *compiler, const char *stage, const Nest *given, const char *given_text,
                  const Nest *result) {
    const char *breach = find_breach(compiler, given, given_text, result);
    if (breach)
        diag_error(compiler->diags, result->directive->place, "a fault in gpupp's stage '%s': %s",
                   stage, breach);
}
