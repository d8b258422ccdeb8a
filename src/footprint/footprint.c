/* Traces a launch, and sorts what it touches by the variables that lead there. */
#include "footprint/checks.h"
#include "footprint/root_ranges.h"
#include "ir/expr.h"
#include "ir/walk.h"
#include "outline/hoist.h"
#include "outline/kernel_code.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    Calls *calls;
    Nest *launch;
    Footprint *footprint;
    Hoister *hoister;
    const Trace *trace;
    Map named;     /* the symbols that the kernel or its callees name */
    Map objects;   /* ObjectVec, the trace's roots by symbol */
    Map accesses;  /* AccessVec, by object */
    Map by_object; /* 1 + the number of a root */
} Analysis;

bool link_is_followed(const Object *link) {
    return link->parent && link->kind != OBJECT_WILD && (link->is_read || link->is_written);
}

int64_t root_unit(const RootRanges *ranges) {
    const int64_t size = ranges->element->size > 0 ? ranges->element->size : 1;
    VEC_EACH (extent, ranges->extents)
        if (extent->reach != REACH_ANYWHERE &&
            !(poly_is_multiple(extent->begin, size) && poly_is_multiple(extent->end, size)))
            return 1;
    return size;
}

static Entry entry_of(const Symbol *symbol, void *context) {
    const Analysis *analysis = context;
    const Variable *variable = nest_variable(analysis->launch, symbol);
    if (!variable)
        return is_hoisted(analysis->hoister, symbol) ? ENTRY_VALUE : ENTRY_UNSET;
    const TypeKind kind = symbol->type->kind;
    switch (variable->role) {
    case ROLE_VALUE:
    case ROLE_PRIVATE: return ENTRY_VALUE;
    case ROLE_MEMORY: return ENTRY_MEMORY;
    case ROLE_COUNTER:
    case ROLE_TEMPORARY: return variable->is_read_on_entry ? ENTRY_VALUE : ENTRY_UNSET;
    case ROLE_PRIVATE_SECTION:
    case ROLE_REDUCED: break;
    }
    return kind == TYPE_ARRAY ? ENTRY_MEMORY : kind == TYPE_POINTER ? ENTRY_VALUE : ENTRY_UNSET;
}

static bool note_name(Expr *expr, void *context) {
    Analysis *analysis = context;
    if (expr->kind == EXPR_SYMBOL)
        map_put(analysis->arena, &analysis->named, expr->symbol, expr->symbol);
    Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    if (callee && callee->body && map_add(analysis->arena, &analysis->named, callee)) {
        VEC_EACH (global, function_effects(analysis->calls, callee)->globals)
            map_put(analysis->arena, &analysis->named, *global, *global);
    }
    return true;
}

static ObjectVec *objects_of(Analysis *analysis, const Symbol *symbol) {
    return map_entry(analysis->arena, &analysis->objects, symbol, sizeof(ObjectVec));
}

static AccessVec *accesses_of(Analysis *analysis, const Object *object) {
    return map_entry(analysis->arena, &analysis->accesses, object, sizeof(AccessVec));
}

/* As in `c[i] = 0; c[i] += x`, which needs nothing of what `c` held before the launch. */
static bool reads_back(const Access *access, const Access *earlier) {
    if (access->is_write || !earlier->is_write || earlier->is_partial || earlier->is_atomic ||
        earlier->is_merged || earlier->size != access->size || earlier->scope->is_doubtful ||
        poly_has(access->offset, ATOM_UNKNOWN) || !poly_is_constant(access->size))
        return false;
    const Scope *scope = access->scope;
    while (scope && scope != earlier->scope && scope->kind != FACT_ASSUMED)
        scope = scope->parent;
    return scope == earlier->scope;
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
        if (!(*access)->is_merged && !reads_back(*access, first))
            VEC_PUSH(analysis->arena, *accesses, *access);
    }
}

static bool is_used(const Object *object) { return object->is_read || object->is_written; }

/* A stored pointer that meets one of the device's must become one too. Returns whether any did. */
static bool follow_compared_links(Analysis *analysis) {
    bool has_changed = false;
    VEC_EACH (pair, analysis->trace->pointer_pairs) {
        Object *sides[2] = {pair->left, pair->right};
        for (int i = 0; i < 2; i++) {
            Object *link = sides[i], *other = sides[1 - i];
            const bool is_translated =
                other->parent ? link_is_followed(other) : other->kind == OBJECT_ROOT;
            if (link->parent && link->kind != OBJECT_WILD && !is_used(link) && is_translated)
                has_changed = link->is_read = true;
        }
    }
    return has_changed;
}

static const Type *declared_type(const Analysis *analysis, const Symbol *symbol) {
    const Type *type = symbol->type;
    if (type->kind == TYPE_POINTER)
        return hoisted_array(analysis->hoister, symbol);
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

static void add_root(Analysis *analysis, Symbol *symbol, const Object *object) {
    const bool is_member =
        object && symbol->type->kind == TYPE_RECORD && entry_of(symbol, analysis) == ENTRY_VALUE;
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
    VEC_PUSH(arena, analysis->footprint->roots, root);
    if (object)
        map_put(arena, &analysis->by_object, object,
                (void *)(uintptr_t)analysis->footprint->roots.count);
}

static void add_roots_of(Analysis *analysis, Symbol *symbol, const Map *compared) {
    const Entry entry = entry_of(symbol, analysis);
    const ObjectVec *objects = objects_of(analysis, symbol);
    const Variable *variable = nest_variable(analysis->launch, symbol);
    const bool is_section =
        variable && (variable->role == ROLE_PRIVATE_SECTION || variable->role == ROLE_REDUCED);
    if (entry == ENTRY_UNSET || !(map_get(&analysis->named, symbol) || is_section))
        return;
    if (entry == ENTRY_MEMORY || symbol->type->kind == TYPE_POINTER) {
        add_root(analysis, symbol, objects->count ? objects->items[0] : NULL);
        return;
    }
    VEC_EACH (object, *objects)
        if (is_used(*object) || map_get(compared, *object))
            add_root(analysis, symbol, *object);
}

static void add_roots(Analysis *analysis) {
    Map compared = {0};
    VEC_EACH (pair, analysis->trace->pointer_pairs) {
        map_put(analysis->arena, &compared, pair->left, pair->left);
        map_put(analysis->arena, &compared, pair->right, pair->right);
    }
    walk_kernel_code(analysis->arena, analysis->launch, false, note_name, analysis);
    VEC_EACH (variable, analysis->launch->variables)
        add_roots_of(analysis, variable->symbol, &compared);
    VEC_EACH (hoisted, analysis->footprint->hoisted)
        add_roots_of(analysis, hoisted->symbol, &compared);
    VEC_EACH (item, analysis->trace->roots) {
        const Object *object = *item;
        if (object->stored && (is_used(object) || object->is_address_used))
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
        if (root && (left ? pair->right : pair->left)->kind == OBJECT_LINK)
            VEC_PUSH(analysis->arena, root->ranges->extents, (Extent){.reach = REACH_ANYWHERE});
        return;
    }
    /* Two arrays that are in use may be far apart, which only the stub can tell. */
    if (pair->is_equality && is_used(pair->left) && is_used(pair->right)) {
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
                     (strcmp(symbol->name, name) == 0 || map_get(&analysis->named, symbol));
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
    const bool crosses_barrier = root->is_written && analysis->launch->inner.count > 0;
    root->may_restrict = ranges->extents.count > 0 && !is_tied && !links.are_followed &&
                         !crosses_barrier && !ranges->element->is_volatile;
}

Footprint *analyze_footprint(Arena *arena, Diags *diags, Calls *calls, Nest *launch) {
    const size_t errors = diags_error_count(diags);
    Footprint *footprint = ARENA_NEW(arena, Footprint);
    Analysis analysis = {arena, diags, calls, launch, .footprint = footprint};
    analysis.hoister = hoist_members(arena, launch, footprint);
    const TraceRequest request = {.launch = launch, .entry_of = entry_of, .context = &analysis};
    const Trace *trace = analysis.trace = trace_accesses(arena, calls, &request);
    if (trace->is_incomplete) {
        diag_error(diags, launch->directive->place,
                   "this loop hands its pointers on through too many variables to follow them; "
                   "use subscripts on the arrays themselves");
        return NULL;
    }
    while (follow_compared_links(&analysis))
        continue;
    sort_trace(&analysis);
    add_roots(&analysis);
    VEC_EACH (pair, trace->pointer_pairs)
        tie_pair(&analysis, pair);
    match_clauses(&analysis);
    VEC_EACH (root, footprint->roots)
        summarize(&analysis, root);

    check_pointers(diags, launch, trace);
    check_dependences(diags, trace);
    measure_strides(launch, trace, footprint);
    return diags_error_count(diags) == errors ? footprint : NULL;
}
