/* Variables and other objects, and what their cells hold. */
#include "facts/trace/machine.h"
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/stand_in.h"

enum { MAX_STORED_ROOTS = 64, MANY_VARIABLES = 100, STEPS_PER_VARIABLE = 4 };

static Object *object_new(Machine *machine, ObjectKind kind, const char *name, const Type *type) {
    Object *object = ARENA_NEW(machine->arena, Object);
    ObjectState *state = ARENA_NEW(machine->arena, ObjectState);
    *object = (Object){kind, name, type_innermost(type), .state = state};
    state->layout = layout_of(machine->trace->layouts, type);
    const size_t count = state->layout->count;
    if (kind == OBJECT_VARIABLE) {
        state->is_summary = type->kind == TYPE_ARRAY;
        state->cells = arena_alloc(machine->arena, count * sizeof(Cell));
        for (size_t i = 0; i < count; i++)
            state->cells[i] = (Cell){.object = object, .leaf = &state->layout->items[i]};
    } else {
        state->links = (Object **)arena_alloc(machine->arena, count * sizeof(Object *));
    }
    return object;
}

static Object *root_new(Machine *machine, Symbol *symbol, const char *name, Expr *address) {
    Object *root = object_new(machine, OBJECT_ROOT, name, address->type->target);
    root->symbol = symbol;
    root->address = address;
    VEC_PUSH(machine->arena, machine->trace->roots, root);
    return root;
}

static Object *root_of_memory(Machine *machine, Symbol *symbol) {
    Arena *arena = machine->arena;
    const Type *type = symbol->type;
    Expr *variable = expr_symbol(arena, symbol, symbol->place);
    Expr *address = type->kind == TYPE_ARRAY
                        ? expr_convert(arena, type_decayed(arena, type), variable)
                        : expr_unary(arena, UNARY_ADDRESS, type_pointer_to(arena, type), variable);
    return root_new(machine, symbol, symbol->name, address);
}

Object *object_of_symbol(Machine *machine, Symbol *symbol) {
    Object *object = map_get(&machine->objects, symbol);
    if (object)
        return object;
    const Entry entry = machine->request->entry_of(symbol, machine->request->context);
    if (entry == ENTRY_MEMORY) {
        object = root_of_memory(machine, symbol);
    } else if (entry == ENTRY_UNSET && symbol_is_embedded(symbol)) {
        object = machine->literal;
    } else {
        object = object_new(machine, OBJECT_VARIABLE, symbol->name, symbol->type);
        object->symbol = symbol;
        object->state->entry = entry;
        /* In a recursion, a pointer may lead to the variable of another call. */
        object->state->is_summary |= entry == ENTRY_UNSET && symbol->is_address_taken &&
                                     symbol->owner == machine->frame->function && symbol->owner &&
                                     function_effects(machine->calls, symbol->owner)->recurses;
    }
    map_put(machine->arena, &machine->objects, symbol, object);
    return object;
}

Object *object_temporary(Machine *machine, const void *key, const Type *type) {
    Object *object = map_get(&machine->objects, key);
    if (!object) {
        object = object_new(machine, OBJECT_VARIABLE, "a temporary", type);
        map_put(machine->arena, &machine->objects, key, object);
    }
    return object;
}

Object *object_wild(Machine *machine, const void *key, const char *problem) {
    Object *object = map_get(&machine->objects, key);
    if (!object) {
        object = object_new(machine, OBJECT_WILD, "", &type_void);
        object->problem = problem;
        map_put(machine->arena, &machine->objects, key, object);
    }
    return object;
}

static const char *link_name(Arena *arena, const Object *parent, const Leaf *leaf) {
    const bool is_variable = parent->address && parent->address->kind == EXPR_UNARY;
    return arena_printf(arena, "%s%s%s", parent->name, is_variable ? "" : "[]", leaf->path);
}

static const char *link_problem(Arena *arena, const Object *parent, const Leaf *leaf,
                                const char *name) {
    const Type *target = type_innermost(leaf->type->target);
    if (leaf->obstacle)
        return arena_printf(arena, "cannot follow '%s', a pointer %s", name, leaf->obstacle);
    if (target->kind == TYPE_VOID && leaf->field)
        return arena_printf(arena, "cannot follow '%s', a 'void *' member", name);
    for (; parent && target->kind == TYPE_RECORD; parent = parent->parent)
        if (parent->element->kind == TYPE_RECORD && parent->element->record == target->record)
            return arena_printf(arena, "cannot follow '%s', since '%s' is a recursive type", name,
                                type_describe(arena, target));
    return NULL;
}

Object *object_link(Machine *machine, Object *parent, size_t leaf_number) {
    Object **link = &parent->state->links[leaf_number];
    if (*link)
        return *link;
    const Leaf *leaf = &parent->state->layout->items[leaf_number];
    const char *name = link_name(machine->arena, parent, leaf);
    const char *problem = link_problem(machine->arena, parent, leaf, name);
    *link = object_new(machine, problem ? OBJECT_WILD : OBJECT_LINK, name, leaf->type->target);
    (*link)->problem = problem;
    (*link)->parent = parent;
    (*link)->leaf = leaf;
    (*link)->state->row =
        poly_intern_atom(machine->algebra, (Atom){.kind = ATOM_ROW, .type = &type_long});
    VEC_PUSH(machine->arena, parent->links, *link);
    return *link;
}

static Expr *stored_pointer(Arena *arena, const Object *parent, int64_t offset) {
    Expr *address = parent->address;
    const Type *type = address->type->target;
    Expr *element;
    if (address->kind == EXPR_UNARY) {
        element = address->unary.operand;
    } else if (offset < type->size && type->kind == TYPE_RECORD) {
        element = expr_unary(arena, UNARY_DEREFERENCE, type, address);
    } else {
        element = expr_new(arena, EXPR_INDEX, type, address->place);
        element->index.pointer = address;
        element->index.offset = expr_integer(arena, &type_int, offset / type->size, address->place);
    }
    return expr_clone(arena, member_at(arena, element, offset % type->size));
}

Object *object_stored_root(Machine *machine, Object *parent, const Leaf *leaf, const Poly *offset) {
    Arena *arena = machine->arena;
    if (!machine->request->launch || parent->kind != OBJECT_ROOT || !poly_is_constant(offset) ||
        offset->outline.low < 0 || offset->outline.low > INT32_MAX)
        return NULL;
    const int64_t bytes = (int64_t)poly_constant_term(offset);
    VEC_EACH (link, parent->links)
        if ((*link)->stored && (*link)->leaf->offset == bytes)
            return *link;
    if (parent->links.count > MAX_STORED_ROOTS || link_problem(arena, parent, leaf, "") ||
        bytes % leaf->type->align != 0)
        return NULL;
    Expr *stored = stored_pointer(arena, parent, bytes);
    if (stored->type->kind != TYPE_POINTER)
        return NULL;
    Symbol *symbol = stand_in_for(arena, stored);
    Object *root =
        root_new(machine, symbol, symbol->stands_for, expr_symbol(arena, symbol, stored->place));
    Leaf *place = ARENA_NEW(arena, Leaf);
    *place = (Leaf){bytes, 1, leaf->type, leaf->field, leaf->path, NULL};
    root->parent = parent;
    root->leaf = place;
    root->stored = stored;
    VEC_PUSH(arena, parent->links, root);
    return root;
}

static Expr *entry_expr(Machine *machine, const Cell *cell, int64_t index) {
    Symbol *symbol = cell->object->symbol;
    return member_at(machine->arena, expr_symbol(machine->arena, symbol, symbol->place),
                     cell->leaf->offset + index * cell->leaf->type->size);
}

static Value entry_pointer(Machine *machine, Cell *cell) {
    const Leaf *leaf = cell->leaf;
    Value *pointer = map_get(&machine->roots, cell);
    if (pointer)
        return *pointer;
    pointer = ARENA_NEW(machine->arena, Value);
    map_put(machine->arena, &machine->roots, cell, pointer);
    if (leaf->obstacle) {
        const char *problem = arena_printf(machine->arena, "cannot follow '%s%s', a pointer %s",
                                           cell->object->name, leaf->path, leaf->obstacle);
        return *pointer = value_pointing_at(machine, object_wild(machine, cell, problem));
    }
    for (int64_t i = 0; i < leaf->count; i++) {
        Expr *address = entry_expr(machine, cell, i);
        const Target target = {root_new(machine, cell->object->symbol,
                                        expr_describe(machine->arena, address), address),
                               poly_constant(machine->algebra, 0),
                               leaf->count > 1 ? poly_unknown(machine->algebra, &type_bool) : NULL};
        VEC_PUSH(machine->arena, pointer->targets, target);
    }
    return *pointer;
}

static Value entry_value(Machine *machine, Cell *cell) {
    const Type *type = cell->leaf->type;
    if (type->kind == TYPE_POINTER)
        return entry_pointer(machine, cell);
    if (type_is_integer(type))
        return (Value){.number = poly_input(machine->algebra, entry_expr(machine, cell, 0))};
    return (Value){.input = type->kind == TYPE_FLOATING ? entry_expr(machine, cell, 0) : NULL};
}

static void history_add(Machine *machine, History *history, const Target *target) {
    Holding added = {target->object, poly_content(target->offset),
                     poly_constant_term(target->offset)};
    VEC_EACH (holding, history->holdings) {
        if (holding->object != added.object)
            continue;
        const Wide modulus =
            wide_gcd(wide_gcd(holding->modulus, added.modulus), holding->residue - added.residue);
        machine->must_repeat |= history->was_used && modulus != holding->modulus;
        holding->modulus = modulus;
        return;
    }
    machine->must_repeat |= history->was_used;
    VEC_PUSH(machine->arena, history->holdings, added);
}

void cell_remember(Machine *machine, Cell *cell, Value value) {
    VEC_EACH (target, value.targets)
        history_add(machine, &cell->history, target);
}

static Value forgotten(Machine *machine, Cell *cell) {
    Algebra *algebra = machine->algebra;
    Value value = value_unknown(machine, cell->leaf->type);

    if (cell->leaf->type->kind != TYPE_POINTER)
        return value;
    if (cell->object->state->entry == ENTRY_VALUE)
        cell_remember(machine, cell, entry_pointer(machine, cell));
    if (!cell->history.was_used)
        VEC_PUSH(machine->arena, machine->used_histories, &cell->history);
    cell->history.was_used = true;
    VEC_EACH (holding, cell->history.holdings) {
        const Poly *steps =
            poly_times(algebra, poly_unknown(algebra, &type_long), holding->modulus);
        const Target target = {
            holding->object,
            known_or_any(machine, poly_plus(algebra, steps, holding->residue), &type_long),
            poly_unknown(algebra, &type_bool)};
        VEC_PUSH(machine->arena, value.targets, target);
    }
    return value;
}

static bool holds_values(const Cell *cell) {
    return !cell->object->state->is_summary && cell->leaf->count == 1;
}

Value cell_read(Machine *machine, Cell *cell) {
    const ObjectState *state = cell->object->state;
    if (cell->value)
        return *cell->value;
    const bool is_as_on_entry = state->entry == ENTRY_VALUE && holds_values(cell) &&
                                !(machine->is_detached && state->is_assigned);
    return is_as_on_entry ? entry_value(machine, cell) : forgotten(machine, cell);
}

static void cell_set(Machine *machine, Cell *cell, Value value) {
    if (!holds_values(cell))
        return;
    Value *kept = ARENA_NEW(machine->arena, Value);
    *kept = value;
    VEC_PUSH(machine->arena, machine->trail, (Change){cell, cell->value});
    cell->value = kept;
}

void cell_write(Machine *machine, Cell *cell, Value value) {
    cell_remember(machine, cell, value);
    cell_set(machine, cell, value);
}

void cell_forget(Machine *machine, Cell *cell) {
    if (holds_values(cell))
        cell_set(machine, cell, forgotten(machine, cell));
}

void object_forget(Machine *machine, Object *object) {
    for (size_t i = 0; object->kind == OBJECT_VARIABLE && i < object->state->layout->count; i++)
        cell_forget(machine, &object->state->cells[i]);
}

void trail_undo(Machine *machine, size_t mark) {
    while (machine->trail.count > mark) {
        const Change *change = &machine->trail.items[--machine->trail.count];
        change->cell->value = change->value;
    }
}

static bool is_local_of(const Cell *cell, const Function *function) {
    const Symbol *symbol = cell->object->symbol;
    return symbol && symbol->owner == function && !symbol_is_static(symbol);
}

void trail_undo_locals(Machine *machine, size_t mark, const Function *function) {
    Changes *trail = &machine->trail;
    for (size_t i = trail->count; i-- > mark;)
        if (is_local_of(trail->items[i].cell, function))
            trail->items[i].cell->value = trail->items[i].value;
    size_t kept = mark;
    for (size_t i = mark; i < trail->count; i++)
        if (!is_local_of(trail->items[i].cell, function))
            trail->items[kept++] = trail->items[i];
    trail->count = kept;
}

Region *region_of(Machine *machine, Stmt *stmt) {
    Region *region = map_get(&machine->regions, stmt);
    if (!region) {
        region = region_read(machine->arena, stmt, machine->frame->region);
        map_put(machine->arena, &machine->regions, stmt, region);
    }
    return region;
}

void region_forget_changed(Machine *machine, const Region *region) {
    VEC_EACH (object, region->changed)
        object_forget(machine, *object);
}

/* Forgetting very many variables at very many labels would take quadratic time. */
static void stop_tracking(Machine *machine, Region *region) {
    for (size_t i = region->assigned_in_header; i < region->assigned.count; i++) {
        Object *object = object_of_symbol(machine, region->assigned.items[i]->symbol);
        object->state->is_summary |= object->kind == OBJECT_VARIABLE;
    }
    region->is_untracked = machine->must_repeat = true;
}

void region_forget(Machine *machine, Region *region, bool only_body) {
    if (!region->is_untracked && region->assigned.count > MANY_VARIABLES &&
        machine->steps > machine->budget)
        stop_tracking(machine, region);
    const size_t count = region->is_untracked ? region->assigned_in_header : region->assigned.count;
    machine->steps += STEPS_PER_VARIABLE * count;
    for (size_t i = 0; i < count; i++)
        if (region->assigned.items[i]->in_body || !only_body)
            object_forget(machine, object_of_symbol(machine, region->assigned.items[i]->symbol));
    region_forget_changed(machine, region);
}

void region_note_change(Machine *machine, Object *object) {
    if (object->state->is_summary)
        return;
    for (const Enclosure *enclosure = machine->enclosure; enclosure; enclosure = enclosure->outer) {
        Region *region = enclosure->region;
        /* Forgetting very many variables at very many calls would take quadratic time. */
        if (region->changed.count > MANY_VARIABLES && !map_get(&region->is_changed, object)) {
            object->state->is_summary = machine->must_repeat = true;
            return;
        }
        if (!map_add(machine->arena, &region->is_changed, object))
            continue;
        VEC_PUSH(machine->arena, region->changed, object);
        machine->must_repeat = true;
    }
}
