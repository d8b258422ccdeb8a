/* What travels from the host file to the stub, from there to the kernel, and back. */
#include "ir/expr.h"
#include "plan/steps.h"

#include <gpupp/abi/launch.h>

#include <string.h>

enum {
    WIDEST_VALUE = 16,
    RANKED_PARTIAL = 48, /* room for a gpupp::best: a value, an index and a rank */
};

static void add_argument(Arena *arena, LaunchPlan *launch, Argument argument) {
    VEC_PUSH(arena, launch->arguments, argument);
}

static void add_result(Arena *arena, LaunchPlan *launch, Symbol *symbol, const char *name,
                       bool is_reduction) {
    VEC_PUSH(arena, launch->results, (Result){symbol, name, launch->result_bytes, is_reduction});
    size_t values = ((size_t)symbol->type->size + WIDEST_VALUE - 1) / WIDEST_VALUE;
    launch->result_bytes += is_reduction ? GPUPP_REDUCED_BYTES : values * WIDEST_VALUE;
}

static void add_reduction_arguments(Arena *arena, LaunchPlan *launch, const Reduction *reduction) {
    Symbol *value = reduction->value;
    if (!reduction->is_inferred)
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_VALUE, .symbol = value});
    if (reduction->is_section) {
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_SECTION_BYTES, .symbol = value});
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_SECTION_SLOT, .symbol = value});
        return;
    }
    launch->partial_bytes += reduction->ties == TIES_UNORDERED ? WIDEST_VALUE : RANKED_PARTIAL;
    add_result(arena, launch, value, reduction->clause->target.base.text, true);
    if (reduction->index) {
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_VALUE, .symbol = reduction->index});
        add_result(arena, launch, reduction->index, reduction->clause->index.text, true);
    }
}

static Argument pointer_argument(const LaunchPlan *launch, Symbol *symbol, const Map *restricted) {
    const Root *root = map_get(restricted, symbol);
    return (Argument){ARGUMENT_VALUE, symbol, root != NULL,
                      root && root->is_written && launch_has_teams(launch) &&
                          launch->outer.nest->arrangement->team_traits & GPUPP_TEAM_WAITS};
}

static void add_variable_arguments(Arena *arena, LaunchPlan *launch, const Variable *variable,
                                   const Map *restricted) {
    Symbol *symbol = variable->symbol;
    Argument argument = pointer_argument(launch, symbol, restricted);
    switch (variable->role) {
    case ROLE_REDUCED: return;
    case ROLE_COUNTER:
    case ROLE_TEMPORARY:
        if (!variable->is_read_on_entry)
            return;
        break;
    case ROLE_MEMORY:
        argument.kind = symbol->type->kind == TYPE_ARRAY ? ARGUMENT_VALUE : ARGUMENT_ADDRESS;
        break;
    case ROLE_VALUE:
    case ROLE_PRIVATE:
    case ROLE_PRIVATE_SECTION: break;
    }
    if (map_get(&launch->placed_symbols, symbol))
        argument.kind = ARGUMENT_START_VALUE;
    argument.is_restricted &= variable->role == ROLE_VALUE || variable->role == ROLE_MEMORY;
    add_argument(arena, launch, argument);
    if (variable->role == ROLE_PRIVATE_SECTION && private_section_needs_scratch(launch, variable)) {
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_SECTION_BYTES, .symbol = symbol});
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_SCRATCH_SLOT, .symbol = symbol});
    }
}

static void plan_arguments(Arena *arena, LaunchPlan *launch, const Uses *kernel) {
    const Nest *nest = launch->outer.nest;
    Map restricted = {0};
    /* __restrict__ would let a thread keep a value across a barrier while another changes it. */
    VEC_EACH (root, launch->footprint->roots)
        if (root->may_restrict && !root->pointer && !launch->is_check &&
            !(root->is_written && launch->inner.count))
            map_put(arena, &restricted, root->symbol, root);

    VEC_EACH (loop, nest->loops)
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_TRIPS, .symbol = loop->counter});
    if (nest->effects.uses_bounds)
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_WINDOWS});
    if (launch->outer.last_values.count && !launch_order(launch))
        add_argument(arena, launch, (Argument){.kind = ARGUMENT_LAST_RANK});
    VEC_EACH (variable, nest->variables)
        if (uses_has(kernel, variable->symbol, NAMED | NAMED_BY_CALLEE))
            add_variable_arguments(arena, launch, variable, &restricted);
    VEC_EACH (hoisted, launch->footprint->hoisted)
        if (uses_has(kernel, hoisted->symbol, NAMED))
            add_argument(arena, launch, pointer_argument(launch, hoisted->symbol, &restricted));
    VEC_EACH (placed, launch->placed)
        if (placed->home != HOME_STATIC_SHARED)
            add_argument(arena, launch,
                         (Argument){.kind = placed->home == HOME_SCRATCH ? ARGUMENT_SCRATCH_SLOT
                                            : placed->home == HOME_TEAM  ? ARGUMENT_TEAM_OFFSET
                                                                         : ARGUMENT_SHARED_OFFSET,
                                    .symbol = placed->symbol});
    VEC_EACH (reduction, nest->reductions)
        add_reduction_arguments(arena, launch, reduction);
    VEC_EACH (symbol, launch->outer.last_values)
        add_result(arena, launch, *symbol, (*symbol)->name, false);
}

/* Only these types can be spelt in a prototype before the user's first line. */
static bool is_basic(const Type *type) {
    return type->kind == TYPE_ARRAY ||
           (type_is_scalar(type) && type->kind != TYPE_COMPLEX && type->size <= type_long.size);
}

static bool has_no_address(const Expr *lvalue) {
    const Symbol *whole = expr_variable(lvalue);
    return (whole && whole->is_register) ||
           (lvalue->kind == EXPR_MEMBER && lvalue->member.field->is_bit_field);
}

static void pass_target(Arena *arena, LaunchPlan *launch, Symbol *symbol, const Operand *target,
                        bool is_section) {
    Passed passed = {.symbol = symbol, .text = target->text};
    passed.by_address = passed.is_result = !is_section;
    passed.has_no_address = !is_section && has_no_address(target->expr);
    VEC_PUSH(arena, launch->passed, passed);
}

static bool is_held(const LaunchPlan *launch, const Symbol *symbol) {
    VEC_EACH (held, launch->held)
        if (held->is_changed && held->lvalue->symbol == symbol)
            return true;
    return false;
}

static void pass_variable(Arena *arena, LaunchPlan *launch, const Variable *variable,
                          const Map *resident, bool is_named_in_loop) {
    Symbol *symbol = variable->symbol;
    bool is_own = variable->role == ROLE_COUNTER || variable->role == ROLE_TEMPORARY;
    if (variable->role == ROLE_REDUCED || (is_own && !variable->is_read_later &&
                                           !variable->is_read_on_entry && !is_held(launch, symbol)))
        return;
    bool may_be_resident = symbol->is_address_taken || symbol->storage == STORAGE_EXTERNAL ||
                           map_get(resident, symbol);

    Passed passed = {
        .symbol = symbol,
        .variable = variable,
        .text = symbol->host_text ? symbol->host_text : symbol->name,
        .is_result = is_own && variable->is_read_later,
    };
    /* A local could hide a file-scope variable that only a callee names. */
    if (symbol_is_static(symbol) && !symbol->owner && (!is_named_in_loop || symbol->may_be_hidden))
        passed.text = NULL;
    passed.by_address = symbol->type->kind != TYPE_ARRAY &&
                        (passed.is_result || may_be_resident || !passed.text ||
                         !is_basic(symbol->type) || variable->role == ROLE_MEMORY);
    passed.has_no_address = passed.by_address && symbol->is_register;
    VEC_PUSH(arena, launch->passed, passed);
}

void plan_interface(Arena *arena, Calls *calls, LaunchPlan *launch, const Map *resident) {
    const Nest *nest = launch->outer.nest;
    Uses kernel = nest_kernel_uses(arena, calls, nest);
    VEC_EACH (inner, nest->inner)
        VEC_EACH (variable, (*inner)->variables)
            if (variable->role != ROLE_VALUE && variable->role != ROLE_MEMORY)
                uses_add_symbol(&kernel, variable->symbol, NAMED);
    if (launch_tiling(launch))
        tiling_add_uses(launch_tiling(launch), &kernel);
    for (size_t i = 0; launch_order(launch) && i < nest->idioms->carried.count; i++)
        uses_add(&kernel, NULL, nest->idioms->carried.items[i].before);
    plan_arguments(arena, launch, &kernel);

    const Uses written = uses_of(arena, NULL, (Stmt *)nest->origin, NULL);
    VEC_EACH (variable, nest->variables)
        pass_variable(arena, launch, variable, resident,
                      uses_has(&written, variable->symbol, NAMED));
    VEC_EACH (reduction, nest->reductions) {
        const ReduceItem *clause = reduction->clause;
        if (reduction->is_inferred)
            continue;
        pass_target(arena, launch, reduction->value, &clause->target.base, reduction->is_section);
        if (reduction->index)
            pass_target(arena, launch, reduction->index, &clause->index, false);
        if (reduction->is_section)
            VEC_PUSH(arena, launch->sections, &clause->target);
    }
    VEC_EACH (item, nest->directive->data)
        if (item->section.length.text)
            VEC_PUSH(arena, launch->sections, &item->section);
    VEC_EACH (variable, nest->variables)
        if (variable->role == ROLE_PRIVATE_SECTION)
            VEC_PUSH(arena, launch->sections, variable->section);
}

void plan_check_arguments(Arena *arena, Calls *calls, LaunchPlan *check) {
    const Uses whole = nest_kernel_uses(arena, calls, check->outer.nest);
    const Uses alone = nest_kernel_uses(arena, calls, check->checker->alone.nest);
    plan_arguments(arena, check, &whole);
    const Argument *all = check->arguments.items, *end = all + check->arguments.count;
    memset(&check->arguments, 0, sizeof check->arguments);
    for (int is_alone = 1; is_alone >= 0; is_alone--) {
        check->arguments_alone = check->arguments.count;
        for (const Argument *argument = all; argument < end; argument++)
            if (is_alone ==
                (argument->kind == ARGUMENT_TRIPS || argument->kind == ARGUMENT_WINDOWS ||
                 uses_has(&alone, argument->symbol, MENTIONED)))
                add_argument(arena, check, *argument);
    }
}
