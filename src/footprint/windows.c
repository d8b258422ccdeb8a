#include "footprint/windows.h"

#include "algebra/prove.h"
#include "footprint/root_ranges.h"
#include "ir/expr.h"
#include "ir/library.h"

typedef struct {
    Arena *arena;
    const Trace *trace;
    const Map *numbers;
    Footprint *footprint;
    bool guesses;
} Chooser;

static Root *root_of(const Chooser *chooser, const Object *object) {
    const uintptr_t number = (uintptr_t)map_get(chooser->numbers, object);
    return number ? &chooser->footprint->roots.items[number - 1] : NULL;
}

/* Each thread has a private section's copy somewhere else. */
static Root *shared_root_of(const Chooser *chooser, const Object *object) {
    Root *root = root_of(chooser, object);
    return root && (!root->ranges->section || root->ranges->is_reduced) ? root : NULL;
}

static Candidates *candidates_among(const Chooser *chooser, const ObjectVec *objects) {
    Candidates *candidates = ARENA_NEW(chooser->arena, Candidates);
    VEC_EACH (object, *objects) {
        const Root *root = shared_root_of(chooser, *object);
        candidates->has_other_targets |= !root;
        if (root)
            VEC_PUSH(chooser->arena, candidates->roots, root);
    }
    return candidates;
}

static void give_windows(const Chooser *chooser, const Candidates *candidates) {
    VEC_EACH (candidate, candidates->roots) {
        Root *root = root_of(chooser, (*candidate)->ranges->object);
        root->window = root->window ? root->window : ++chooser->footprint->window_count;
    }
}

static void convert(const Chooser *chooser, const Expr *pointer, const ObjectVec *objects) {
    Candidates *candidates = candidates_among(chooser, objects);
    if (candidates->roots.count == 0)
        return;
    give_windows(chooser, candidates);
    /* The kernel then tells the arrays apart by their windows, so those must be whole. */
    if (objects->count > 1)
        VEC_EACH (root, candidates->roots)
            VEC_PUSH(chooser->arena, (*root)->ranges->extents, (Extent){.reach = REACH_ANYWHERE});
    map_put(chooser->arena, &chooser->footprint->converted, expr_identity(pointer), candidates);
    chooser->footprint->has_conversions = true;
}

static void choose_conversions(const Chooser *chooser) {
    VEC_EACH (item, chooser->trace->address_uses) {
        const AddressUse *use = *item;
        if (use->is_on_host && use->expr->kind == EXPR_CONVERT) {
            convert(chooser, use->expr->convert.operand, &use->sides[0]);
        } else if (use->is_on_host) {
            convert(chooser, use->expr->binary.left, &use->sides[0]);
            convert(chooser, use->expr->binary.right, &use->sides[1]);
        }
    }
}

static bool is_in_section(const Chooser *chooser, const Root *root, const Access *access) {
    Algebra *algebra = chooser->trace->algebra;
    const Section *section = root->ranges->section;
    int64_t start = 0, length;
    if ((section->start.expr && !expr_constant(section->start.expr, &start)) ||
        !section->length.expr || !expr_constant(section->length.expr, &length))
        return false;
    const Wide size = root->symbol->type->target->size;
    return !access->scope->has_assumptions &&
           proves_order(algebra, access->scope, poly_constant(algebra, start * size),
                        access->offset) &&
           proves_order(algebra, access->scope, poly_add(algebra, access->offset, access->size),
                        poly_constant(algebra, ((Wide)start + length) * size));
}

static bool has_own_section(const Root *root) {
    return root->clause && root->clause->section.length.text;
}

/* Whether the runtime has to guess its range, or to take it from a clause. */
static bool wants_checks(const Root *root, bool guesses) {
    VEC_EACH (extent, root->ranges->extents)
        if (has_own_section(root) || guesses
                ? extent->reach >= REACH_POSSIBLE && !(guesses && extent->is_fallback)
                : extent->reach == REACH_ANYWHERE && !extent->is_fallback)
            return true;
    return false;
}

static bool is_certain(const Chooser *chooser, const Root *root, const Access *access) {
    if (root->ranges->section)
        return is_in_section(chooser, root, access);
    const Extents extents = extents_of(chooser->trace, &(AccessVec){&access, 1, 1}, false);
    VEC_EACH (extent, extents)
        if (extent->reach >= REACH_POSSIBLE)
            return false;
    return true;
}

/* The pointer that a library call uses for this access; NULL if that is not clear. */
static const Expr *argument_for(const Access *access) {
    const Expr *call = access->expr, *found = NULL;
    const LibraryFunction *function = library_function(call->call.function);
    for (size_t i = 0; function && i < call->call.arguments.count; i++)
        if (library_marks(access->is_write ? function->writes : function->reads, i)) {
            if (found)
                return NULL;
            found = call->call.arguments.items[i];
        }
    return found;
}

static bool is_lvalue_access(const Access *access) {
    const Expr *expr = access->expr;
    return (expr_is_indirect(expr) || expr_enclosing_lvalue(expr)) &&
           poly_is(access->size, lvalue_bytes(expr)) &&
           access->is_partial == expr_is_bit_field(expr) && offset_in_addressable(expr) >= 0;
}

/* Returns whether the kernel can check it. */
static bool check(const Chooser *chooser, const Access *access) {
    const Expr *expr = access->expr;
    const Destinations *all =
        expr ? map_get(&chooser->trace->destinations, expr_identity(expr)) : NULL;
    const Expr *argument = all && expr->kind == EXPR_CALL ? argument_for(access) : NULL;
    if (!all || access->is_of_clause || !(argument || is_lvalue_access(access)))
        return false;
    /* An lvalue that is both read and written leads to the same places both times. */
    Candidates *candidates =
        candidates_among(chooser, access->is_write ? &all->written : &all->read);
    if (candidates->has_other_targets)
        return false;
    Footprint *footprint = chooser->footprint;
    give_windows(chooser, candidates);
    map_put(chooser->arena, argument ? &footprint->checked_arguments : &footprint->checked,
            expr_identity(argument ? argument : expr), candidates);
    return footprint->has_checks = true;
}

static void choose_checks(const Chooser *chooser) {
    Map wanted = {0};
    VEC_EACH (root, chooser->footprint->roots) {
        root->is_checked = root->ranges->is_reduced || wants_checks(root, chooser->guesses);
        if (root->is_checked)
            map_add(chooser->arena, &wanted, root);
    }
    VEC_EACH (access, chooser->trace->accesses) {
        Root *root = root_of(chooser, (*access)->object);
        if (root && map_get(&wanted, root) && !(*access)->is_merger &&
            !is_certain(chooser, root, *access))
            root->is_checked &= check(chooser, *access);
    }
    VEC_EACH (root, chooser->footprint->roots)
        root->is_checked &= root->window != 0;
}

void choose_windows(Arena *arena, const Trace *trace, const Map *roots, bool guesses,
                    Footprint *footprint) {
    const Chooser chooser = {arena, trace, roots, footprint, guesses};
    choose_checks(&chooser);
    choose_conversions(&chooser);
}
