/* Where the variables live that are not simply a thread's own. */
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/walk.h"
#include "plan/steps.h"

enum {
    /* Devices allow 48 KiB; the rest is left for reductions and broadcasts. */
    STATIC_SHARED_BYTES = 40 * 1024,
    FIXED_SECTION_BYTES = 16 * 1024,
    /* Local memory is reserved for every thread that the device can hold; scratch is not. */
    LOCAL_SECTION_BYTES = 1024,
    LOCAL_ARRAY_BYTES = 64 * 1024, /* for all of a thread's larger arrays */
};

bool private_section_is_fixed(const Variable *variable, FixedSection *fixed) {
    const Type *type = variable->symbol->type;
    const Section *section = variable->section;
    *fixed = (FixedSection){.length = type->kind == TYPE_ARRAY ? type->length : -1};
    if (section->length.text) {
        if ((section->start.expr && !expr_constant(section->start.expr, &fixed->start)) ||
            !expr_constant(section->length.expr, &fixed->length))
            return false;
    }
    return fixed->length > 0 && type->target->size > 0 &&
           fixed->length <= FIXED_SECTION_BYTES / type->target->size;
}

bool private_section_needs_scratch(const LaunchPlan *launch, const Variable *variable) {
    FixedSection fixed;
    return launch->inner.count || launch->is_check || !private_section_is_fixed(variable, &fixed) ||
           fixed.length * variable->symbol->type->target->size > LOCAL_SECTION_BYTES;
}

/* Replaces the launch's own variables by what they start as. */
static bool substitute(Expr *expr, void *context) {
    const Uses *uses = context;
    const Stmt *declaration;
    while (expr->kind == EXPR_SYMBOL && (declaration = uses_declaration(uses, expr->symbol)) &&
           declaration->declare.initializer)
        *expr = *expr_clone(uses->arena, declaration->declare.initializer);
    return true;
}

static void place(Arena *arena, LaunchPlan *launch, Uses *uses, Symbol *symbol, Home home) {
    Placed placed = {
        .symbol = symbol,
        .home = home,
        .length = expr_clone(arena, symbol->type->extent),
    };
    walk_expr(&(Walker){.expr = substitute, .context = uses}, placed.length);
    VEC_PUSH(arena, launch->placed, placed);
    map_put(arena, &launch->placed_symbols, symbol, symbol);
}

static void check_inner_sections(Diags *diags, const Nest *inner) {
    FixedSection fixed;
    VEC_EACH (variable, inner->variables)
        if (variable->role == ROLE_PRIVATE_SECTION && !private_section_is_fixed(variable, &fixed))
            diag_error(diags, variable->section->base.place,
                       "a private section of a gpu_loop needs a constant size of at most %d bytes; "
                       "declare '%s' inside the loop instead",
                       FIXED_SECTION_BYTES, variable->symbol->name);
}

static void place_large_arrays(Arena *arena, LaunchPlan *launch, Uses *uses) {
    int64_t local_bytes = 0;
    VEC_EACH (symbol, uses->symbols) {
        const Type *type = (*symbol)->type;
        if (type->kind != TYPE_ARRAY || type->size <= LOCAL_SECTION_BYTES ||
            map_get(&launch->placed_symbols, *symbol) || !uses_has(uses, *symbol, DECLARED) ||
            symbol_is_static(*symbol))
            continue;
        if (local_bytes + type->size <= LOCAL_ARRAY_BYTES)
            local_bytes += type->size;
        else
            place(arena, launch, uses, *symbol, HOME_SCRATCH);
    }
}

void plan_storage(Arena *arena, Diags *diags, LaunchPlan *launch) {
    Uses uses = uses_of(arena, NULL, launch->outer.nest->stmt, NULL);

    VEC_EACH (symbol, launch->outer.nest->shared) {
        int64_t size = (*symbol)->type->size;
        bool is_static = size > 0 && launch->static_shared_bytes + size <= STATIC_SHARED_BYTES;
        launch->static_shared_bytes += is_static ? (size_t)size : 0;
        place(arena, launch, &uses, *symbol, is_static ? HOME_STATIC_SHARED : HOME_DYNAMIC_SHARED);
    }
    for (size_t i = 0; launch->is_check && i < launch->checker->in_scratch.count; i++)
        place(arena, launch, &uses, launch->checker->in_scratch.items[i], HOME_SCRATCH);
    VEC_EACH (symbol, uses.symbols)
        if (uses_has(&uses, *symbol, DECLARED) && (*symbol)->type->kind == TYPE_ARRAY &&
            (*symbol)->type->extent && !map_get(&launch->placed_symbols, *symbol))
            place(arena, launch, &uses, *symbol, HOME_SCRATCH);
    place_large_arrays(arena, launch, &uses);
    if (launch_has_team_arrays(launch))
        VEC_EACH (symbol, launch->outer.nest->arrangement->team_arrays)
            place(arena, launch, &uses, *symbol, HOME_TEAM);
    VEC_EACH (inner, launch->inner)
        check_inner_sections(diags, inner->nest);
}
