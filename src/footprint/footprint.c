/* Sorts what a launch touches by the variables that lead there. */
#include "facts/trace/launch.h"
#include "facts/trace/rows.h"
#include "footprint/root_ranges.h"
#include "footprint/windows.h"
#include "ir/expr.h"
#include "ir/walk.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    const Nest *launch;
    Footprint *footprint;
    const Trace *trace;
    Uses uses;     /* of the kernel */
    Map objects;   /* ObjectVec, the trace's roots by symbol */
    Map accesses;  /* AccessVec, by object */
    Map by_object; /* 1 + the number of a root */
} Analysis;

int64_t root_unit(const RootRanges *ranges) {
    const int64_t size = ranges->element->size > 0 ? ranges->element->size : 1;
    VEC_EACH (extent, ranges->extents)
        if (extent->reach != REACH_ANYWHERE &&
            !(poly_is_multiple(extent->begin, size) && poly_is_multiple(extent->end, size)))
            return 1;
    return size;
}

static ObjectVec *objects_of(Analysis *analysis, const Symbol *symbol) {
    return map_entry(analysis->arena, &analysis->objects, symbol, sizeof(ObjectVec));
}

static AccessVec *accesses_of(Analysis *analysis, const Object *object) {
    return map_entry(analysis->arena, &analysis->accesses, object, sizeof(AccessVec));
}

static const Access *first_at_same_place(Arena *arena, Map *firsts, Access *access) {
    const char *key =
        arena_printf(arena, "%p %p", (const void *)access->object, (const void *)access->offset);
    if (!map_get_string(firsts, key))
        map_put_string(arena, firsts, key, access);
    return map_get_string(firsts, key);
}

static void sort_trace(Analysis *analysis) {
    VEC_EACH (object, analysis->trace->roots) {
        ObjectVec *objects = objects_of(analysis, (*object)->symbol);
        VEC_PUSH(analysis->arena, *objects, *object);
    }
    Map firsts = {0};
    VEC_EACH (access, analysis->trace->accesses) {
        AccessVec *accesses = accesses_of(analysis, (*access)->object);
        const Access *first = first_at_same_place(analysis->arena, &firsts, *access);
        if (!(*access)->is_merged && !access_reads_back(*access, first))
            VEC_PUSH(analysis->arena, *accesses, *access);
    }
}

/* The member array that a hoisted pointer leads to, if its size can be relied on; else NULL. */
static const Type *hoisted_array(const Nest *launch, const Symbol *symbol) {
    /* A shorter array at the end of a struct may stand for a flexible one. */
    enum { SHORTEST_TRUE_ARRAY = 17 };
    const Expr *value = map_get(&launch->hoisted_values, symbol);
    const Expr *array = value ? expr_decayed_array(value) : NULL;
    if (!array || array->type->length <= 0)
        return NULL;
    const Record *record = array->member.object->type->record;
    const bool is_last = array->member.field == &record->fields.items[record->fields.count - 1];
    return is_last && array->type->length < SHORTEST_TRUE_ARRAY ? NULL : array->type;
}

static const Type *declared_type(const Analysis *analysis, const Symbol *symbol) {
    const Type *type = symbol->type;
    if (type->kind == TYPE_POINTER)
        return hoisted_array(analysis->launch, symbol);
    return type->size >= 0 || type->extent ? type : NULL;
}

static void find_section(const Analysis *analysis, const Symbol *symbol, RootRanges *ranges) {
    const Variable *variable = nest_variable(analysis->launch, symbol);
    if (variable && variable->role == ROLE_PRIVATE_SECTION)
        ranges->section = variable->section;
    if (variable && variable->role != ROLE_REDUCED)
        return;
    VEC_EACH (reduction, analysis->launch->reductions)
        if (reduction->is_section && reduction->value == symbol) {
            ranges->section = &reduction->clause->target;
            ranges->is_reduced = true;
        }
}

static bool leads_to_written_rows(const Object *object) {
    VEC_EACH (link, object->links)
        if (!(*link)->stored && ((*link)->is_written || leads_to_written_rows(*link)))
            return true;
    return false;
}

static void find_row_extents(Analysis *analysis, const Object *object, int depth,
                             RootRanges *ranges) {
    Algebra *algebra = analysis->trace->algebra;
    VEC_EACH (link, object->links) {
        if ((*link)->stored || !link_is_followed(*link) || depth == GPUPP_ROW_DEPTHS)
            continue;
        AccessVec in_row = {0};
        VEC_EACH (given, *accesses_of(analysis, *link)) {
            Access *access = ARENA_NEW(analysis->arena, Access);
            *access = **given;
            const Poly *rest = split_at_row(algebra, access->offset).rest;
            access->offset = rest ? rest : poly_unknown(algebra, &type_long);
            access->is_write = false;
            VEC_PUSH(analysis->arena, in_row, access);
        }
        const Extents extents = extents_of(analysis->trace, &in_row, false);
        VEC_EACH (extent, extents)
            VEC_PUSH(analysis->arena, ranges->in_rows[depth], *extent);
        find_row_extents(analysis, *link, depth + 1, ranges);
    }
}

static void add_root(Analysis *analysis, Symbol *symbol, const Object *object) {
    const bool is_member = object && symbol->type->kind == TYPE_RECORD &&
                           launch_entry(analysis->launch, symbol) == ENTRY_VALUE;
    Arena *arena = analysis->arena;
    const Type *type = symbol->type;
    RootRanges *ranges = ARENA_NEW(arena, RootRanges);
    ranges->algebra = analysis->trace->algebra;
    ranges->object = object;
    ranges->element =
        object ? object->element : type_innermost(type->kind == TYPE_POINTER ? type->target : type);
    Root root = {symbol, is_member ? object->address : NULL, .ranges = ranges,
                 .name = is_member           ? object->name
                         : symbol->host_text ? symbol->host_text
                                             : symbol_describe(symbol)};
    if (!is_member) {
        ranges->declared = declared_type(analysis, symbol);
        find_section(analysis, symbol, ranges);
    }
    if (object && !ranges->section)
        ranges->extents = extents_of(analysis->trace, accesses_of(analysis, object), false);
    if (object && leads_to_written_rows(object))
        find_row_extents(analysis, object, 0, ranges);
    VEC_PUSH(arena, analysis->footprint->roots, root);
    if (object)
        map_put(arena, &analysis->by_object, object,
                (void *)(uintptr_t)analysis->footprint->roots.count);
}

static void add_roots_of(Analysis *analysis, Symbol *symbol, const Map *compared) {
    const Entry entry = launch_entry(analysis->launch, symbol);
    const ObjectVec *objects = objects_of(analysis, symbol);
    const Variable *variable = nest_variable(analysis->launch, symbol);
    const bool is_section =
        variable && (variable->role == ROLE_PRIVATE_SECTION || variable->role == ROLE_REDUCED);
    if (entry == ENTRY_UNSET ||
        !(uses_has(&analysis->uses, symbol, NAMED | NAMED_BY_CALLEE) || is_section))
        return;
    if (entry == ENTRY_MEMORY || symbol->type->kind == TYPE_POINTER) {
        add_root(analysis, symbol, objects->count ? objects->items[0] : NULL);
        return;
    }
    VEC_EACH (object, *objects)
        if (object_is_used(*object) || map_get(compared, *object))
            add_root(analysis, symbol, *object);
}

static void add_roots(Analysis *analysis) {
    Map compared = {0};
    VEC_EACH (pair, analysis->trace->pointer_pairs) {
        map_put(analysis->arena, &compared, pair->left, pair->left);
        map_put(analysis->arena, &compared, pair->right, pair->right);
    }

    VEC_EACH (variable, analysis->launch->variables)
        add_roots_of(analysis, variable->symbol, &compared);
    VEC_EACH (hoisted, analysis->footprint->hoisted)
        add_roots_of(analysis, hoisted->symbol, &compared);
    VEC_EACH (item, analysis->trace->roots) {
        const Object *object = *item;
        if (object->stored && (object_is_used(object) || object->is_address_used))
            VEC_PUSH(analysis->arena, analysis->footprint->hoisted,
                     (Hoisted){object->symbol, object->stored, false});
        if (link_is_followed(object))
            add_root(analysis, object->symbol, object);
    }
}

static Root *root_of(const Analysis *analysis, const Object *object) {
    const uintptr_t number = (uintptr_t)map_get(&analysis->by_object, object);
    return number ? &analysis->footprint->roots.items[number - 1] : NULL;
}

static Root *leader_of(const Analysis *analysis, Root *root) {
    while (root->ranges->moves_with)
        root = &analysis->footprint->roots.items[root->ranges->moves_with - 1];
    return root;
}

static void add_possible_twin(const Analysis *analysis, const Root *root, const Root *earlier) {
    const size_t number = (size_t)(earlier - analysis->footprint->roots.items);
    VEC_EACH (known, root->ranges->possible_twins)
        if (*known == number)
            return;
    VEC_PUSH(analysis->arena, root->ranges->possible_twins, number);
}

/* Pointers that are compared or subtracted must keep their distance on the device. */
static void tie_pair(const Analysis *analysis, const PointerPair *pair) {
    Root *left = root_of(analysis, pair->left);
    Root *right = root_of(analysis, pair->right);
    if (!left || !right) {
        Root *root = left ? left : right;
        const Object *other = left ? pair->right : pair->left;
        if (root && other->kind == OBJECT_LINK && link_is_followed(other))
            VEC_PUSH(analysis->arena, root->ranges->extents, (Extent){.reach = REACH_ANYWHERE});
        return;
    }
    /* Two arrays that are in use may be far apart, which only the stub can tell. */
    if (pair->is_equality && object_is_used(pair->left) && object_is_used(pair->right)) {
        add_possible_twin(analysis, left < right ? right : left, left < right ? left : right);
        return;
    }
    left->needs_allocation_size = right->needs_allocation_size = true;
    left = leader_of(analysis, left);
    right = leader_of(analysis, right);
    if (left != right)
        (left < right ? right : left)->ranges->moves_with =
            (size_t)((left < right ? left : right) - analysis->footprint->roots.items) + 1;
}

static void check_unmatched_clause(const Analysis *analysis, const Operand *base,
                                   const char *name) {
    const Expr *variable = expr_find_kind(base->expr, EXPR_SYMBOL);
    const Symbol *symbol = variable ? variable->symbol : NULL;
    /* The stub may have loaded all that the loop takes from it, or a callee may reach it by a link.
     */
    bool is_in_use = symbol && nest_variable(analysis->launch, symbol) &&
                     (strcmp(symbol->name, name) == 0 ||
                      uses_has(&analysis->uses, symbol, NAMED | NAMED_BY_CALLEE));
    VEC_EACH (hoisted, analysis->footprint->hoisted)
        is_in_use |= strcmp(hoisted->symbol->stands_for, name) == 0;
    if (!is_in_use)
        diag_warning(analysis->diags, base->place,
                     "the loop does not use '%s', so this clause has no effect", base->text);
}

static void check_write_through_in(Analysis *analysis, const Root *root) {
    const RootRanges *ranges = root->ranges;
    if (!root->clause || !(ranges->is_reduced || (ranges->object && !ranges->section)))
        return;
    VEC_EACH (clause, ranges->clauses)
        if ((*clause)->motion != DATA_IN)
            return;
    const Place clause = root->clause->section.base.place;
    Place place = ranges->is_reduced ? ranges->section->base.place : NO_PLACE;
    VEC_EACH (access, *accesses_of(analysis, ranges->object))
        if ((*access)->is_write && !place.file)
            place = (*access)->expr->place;
    if (!place.file)
        return;
    diag_error(analysis->diags, place, "the loop writes '%s', but 'in' would not copy that back",
               root->name);
    diag_note(analysis->diags, clause, "list it as 'inout'");
}

static bool is_named(const Root *root, const char *name) {
    const size_t length = strlen(name), bracket = name[0] == '*';
    return strlen(root->name) == length + 2 * bracket &&
           memcmp(root->name + bracket, name, length) == 0;
}

static void match_clauses(Analysis *analysis) {
    VEC_EACH (item, analysis->launch->directive->data) {
        Expr base = *expr_without_conversions(item->section.base.expr);
        base.in_parentheses = false;
        const char *name = expr_describe(analysis->arena, &base);
        bool is_matched = false;
        /* A member is two roots if both the body and a callee follow it. */
        VEC_EACH (root, analysis->footprint->roots) {
            if (base.kind == EXPR_SYMBOL ? root->symbol != base.symbol || root->pointer
                                         : !is_named(root, name))
                continue;
            root->clause = root->clause ? root->clause : item;
            VEC_PUSH(analysis->arena, root->ranges->clauses, item);
            is_matched = true;
        }
        if (!is_matched)
            check_unmatched_clause(analysis, &item->section.base, name);
    }
    VEC_EACH (root, analysis->footprint->roots)
        check_write_through_in(analysis, root);
}

static void note_copies_of(const Analysis *analysis, const Expr *target) {
    const Destinations *all = map_get(&analysis->trace->destinations, expr_identity(target));
    for (size_t i = 0; all && i < all->read.count; i++) {
        const Object *object = all->read.items[i];
        while (object->kind == OBJECT_LINK)
            object = object->parent;
        if (root_of(analysis, object))
            root_of(analysis, object)->ranges->has_copies = true;
    }
}

/* The threads of a gpu_loop work on copies of its targets, which no other pointer leads to. */
static void note_copies(const Analysis *analysis, const Nest *inner) {
    VEC_EACH (stand_in, inner->stand_ins)
        if (!stand_in->is_section)
            note_copies_of(analysis, stand_in->member);
    VEC_EACH (variable, inner->variables)
        if (variable->section)
            note_copies_of(analysis, variable->section->base.expr);
}

typedef struct {
    bool are_followed, lead_to_allocations, lead_to_writes;
} LinkFacts;

static void note_links(const Object *object, LinkFacts *facts) {
    VEC_EACH (link, object->links)
        if (link_is_followed(*link)) {
            facts->are_followed = true;
            facts->lead_to_allocations |= !(*link)->stored;
            facts->lead_to_writes |= (*link)->is_written;
            note_links(*link, facts);
        }
}

static void summarize(const Analysis *analysis, Root *root) {
    const RootRanges *ranges = root->ranges;
    bool is_unbounded = false;
    LinkFacts links = {0};
    if (ranges->object)
        note_links(ranges->object, &links);
    root->is_read = ranges->section != NULL;
    root->is_written = ranges->is_reduced || links.lead_to_writes;
    VEC_EACH (extent, ranges->extents) {
        *(extent->is_write ? &root->is_written : &root->is_read) = true;
        is_unbounded |= extent->reach >= REACH_POSSIBLE;
    }
    const bool is_listed = root->clause && root->clause->section.length.text;
    const bool is_tied = root->needs_allocation_size;
    root->needs_allocation_size |=
        links.lead_to_allocations || (is_unbounded && !is_listed && !ranges->declared);
    /* A compiler may keep what it read through a restricted pointer across a barrier. */
    const Idioms *idioms = analysis->launch->idioms;
    const bool crosses_barrier =
        root->is_written &&
        (analysis->launch->inner.count > 0 ||
         (idioms &&
          (idioms->skew || (idioms->phases && map_get(&idioms->passed_round, root->symbol)))));
    root->may_restrict = ranges->extents.count > 0 && !is_tied && !links.are_followed &&
                         !crosses_barrier && !ranges->element->is_volatile;
}

void analyze_footprint(Compiler *compiler, Launch *launch) {
    Arena *arena = compiler->arena;
    const Nest *nest = launch->nest;
    Footprint *footprint = ARENA_NEW(arena, Footprint);
    Analysis analysis = {arena,         compiler->diags,
                         nest,          footprint,
                         launch->trace, .uses = nest_kernel_uses(arena, compiler->calls, nest)};
    VEC_EACH (hoisted, nest->hoisted)
        VEC_PUSH(arena, footprint->hoisted, *hoisted);
    sort_trace(&analysis);
    add_roots(&analysis);
    VEC_EACH (pair, launch->trace->pointer_pairs)
        tie_pair(&analysis, pair);
    match_clauses(&analysis);
    VEC_EACH (inner, nest->inner)
        if (!nest_is_trusted(*inner))
            note_copies(&analysis, *inner);
    choose_windows(arena, launch->trace, &analysis.by_object, nest->idioms && nest->idioms->guesses,
                   footprint);
    VEC_EACH (root, footprint->roots)
        summarize(&analysis, root);
    launch->footprint = footprint;
}
