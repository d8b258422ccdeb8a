/* What a load gives, and what a store changes. */
#include "facts/trace/machine.h"
#include "ir/expr.h"

/* One scalar that is loaded or stored. */
typedef struct {
    Object *object;
    const Poly *offset;
    const Type *type;
    const Field *field; /* if the code names it as a member */
} Spot;

static bool same_kind(const Type *a, const Type *b) {
    return a->kind == b->kind && a->size == b->size && a->is_signed == b->is_signed;
}

/* Whether `size` bytes at the offset can meet this leaf, in any element of the object. */
static bool may_meet(const Object *object, const Leaf *leaf, const Poly *offset, Wide size) {
    const bool is_single = object->kind == OBJECT_VARIABLE && !object->state->is_summary;
    const Wide period = wide_gcd(poly_content(offset), is_single ? 0 : object->element->size);
    const Wide length = (Wide)leaf->count * leaf->type->size;
    Wide start = poly_constant_term(offset) - leaf->offset;
    if (period == 0)
        return start < length && start + size > 0;
    start -= period * wide_floor(start, period);
    return start < length || start + size > period;
}

static bool is_exactly(const Leaf *leaf, const Spot *spot) {
    return poly_is(spot->offset, leaf->offset) && same_kind(leaf->type, spot->type);
}

/* 0 if the pointer cannot be this leaf; otherwise higher for a better match. */
static int likeness(const Leaf *leaf, const Spot *spot) {
    if (leaf->type->kind != TYPE_POINTER || !may_meet(spot->object, leaf, spot->offset, 1))
        return 0;
    return spot->field && spot->field == leaf->field ? 2 : 1;
}

static int best_likeness(const Spot *spot) {
    int best = 1;
    VEC_EACH (leaf, *spot->object->state->layout)
        best = likeness(leaf, spot) > best ? likeness(leaf, spot) : best;
    return best;
}

static Value either(Machine *machine, const Type *type, Value a, Value b) {
    return value_select(machine, type, poly_unknown(machine->algebra, &type_bool), a, b);
}

static Value pointer_in_leaf(Machine *machine, const Spot *spot, size_t leaf) {
    Algebra *algebra = machine->algebra;
    if (spot->object->kind == OBJECT_VARIABLE)
        return cell_read(machine, &spot->object->state->cells[leaf]);
    Object *root = object_stored_root(machine, spot->object,
                                      &spot->object->state->layout->items[leaf], spot->offset);
    if (root)
        return value_pointing_at(machine, root);
    Object *link = object_link(machine, spot->object, leaf);
    const Wide size = link->element->size > 0 ? link->element->size : 1;
    const Poly *origin =
        poly_multiply(algebra, poly_plus(algebra, spot->offset, 1), link->state->row);
    if (!origin)
        origin = poly_multiply(algebra, poly_unknown(algebra, &type_long), link->state->row);
    return value_moved(machine, value_pointing_at(machine, link),
                       poly_times(algebra, origin, size));
}

static Value load_pointer(Machine *machine, const Spot *spot) {
    Object *object = spot->object;
    if (object->kind == OBJECT_LITERAL || object->kind == OBJECT_WILD)
        return value_pointing_at(machine, object);
    const Layout *layout = object->state->layout;
    const int wanted = best_likeness(spot);
    Value pointer = {0};
    bool is_found = false;
    for (size_t i = 0; i < layout->count; i++)
        if (likeness(&layout->items[i], spot) == wanted) {
            const Value found = pointer_in_leaf(machine, spot, i);
            pointer = is_found ? either(machine, spot->type, pointer, found) : found;
            is_found = true;
        }
    if (is_found)
        return pointer;
    const char *problem = arena_printf(
        machine->arena, "cannot follow a pointer inside '%s', whose type '%s' has none there",
        object->name, type_describe(machine->arena, object->element));
    return value_pointing_at(machine, object_wild(machine, object->state, problem));
}

/* A size or stride in memory that the code leaves alone is as good as one in a variable. */
static bool is_setting(const Spot *spot) {
    const Object *object = spot->object;
    return object->kind == OBJECT_ROOT && !object->is_written && type_is_integer(spot->type) &&
           !spot->type->is_volatile && !spot->type->is_atomic && poly_is_constant(spot->offset);
}

static Value load_number(Machine *machine, const Spot *spot) {
    ObjectState *state = spot->object->state;
    if (spot->object->kind == OBJECT_VARIABLE)
        for (size_t i = 0; i < state->layout->count; i++)
            if (is_exactly(&state->layout->items[i], spot))
                return cell_read(machine, &state->cells[i]);
    if (is_setting(spot)) {
        state->is_assumed_constant = true;
        const Atom load = {ATOM_LOAD, .operands = {spot->offset}, .type = spot->type,
                           .expr = spot->object->address};
        return (Value){.number = poly_intern_atom(machine->algebra, load)};
    }
    return value_unknown(machine, spot->type);
}

static Spot spot_of_leaf(Machine *machine, const Spot *whole, const Leaf *leaf) {
    const Poly *offset = poly_plus(machine->algebra, whole->offset, leaf->offset);
    return (Spot){whole->object, known_or_any(machine, offset, &type_long), leaf->type,
                  leaf->field};
}

static Value load_at(Machine *machine, const Spot *spot) {
    if (spot->type->kind == TYPE_POINTER)
        return load_pointer(machine, spot);
    if (spot->type->kind != TYPE_RECORD)
        return load_number(machine, spot);
    const Layout *layout = layout_of(machine->trace->layouts, spot->type);
    Value value = {.leaves = arena_alloc(machine->arena, layout->count * sizeof(Value))};
    for (size_t i = 0; i < layout->count; i++) {
        const Spot part = spot_of_leaf(machine, spot, &layout->items[i]);
        value.leaves[i] = load_at(machine, &part);
    }
    return value;
}

static const Field *field_named(const Expr *lvalue) {
    while (lvalue && lvalue->kind == EXPR_INDEX)
        lvalue = expr_enclosing_lvalue(lvalue);
    return lvalue && lvalue->kind == EXPR_MEMBER ? lvalue->member.field : NULL;
}

Value memory_load(Machine *machine, Value address, const Type *type, Access how) {
    memory_touch(machine, address, how);
    if (address.targets.count == 0 || how.is_partial)
        return value_unknown(machine, type);
    Value value = {0};
    VEC_EACH (target, address.targets) {
        const Spot spot = {target->object, target->offset, type, field_named(how.expr)};
        const Value found = load_at(machine, &spot);
        value = target == address.targets.items
                    ? found
                    : value_select(machine, type, known_or_any(machine, target->when, &type_bool),
                                   found, value);
    }

    return value;
}

static void note_pointer_store(Machine *machine, const Spot *spot, Value value,
                               PointerStore store) {
    if (machine->is_silent)
        return;
    store.destination = spot->object;
    if (value.targets.count == 0)
        VEC_PUSH(machine->arena, machine->trace->pointer_stores, store);
    VEC_EACH (target, value.targets) {
        store.source = target->object;
        VEC_PUSH(machine->arena, machine->trace->pointer_stores, store);
    }
}

static void store_scalar(Machine *machine, const Spot *spot, Value value, bool is_certain) {
    const ObjectState *state = spot->object->state;
    for (size_t i = 0; i < state->layout->count; i++) {
        Cell *cell = &state->cells[i];
        if (is_certain && is_exactly(cell->leaf, spot)) {
            cell_write(machine, cell, value);
        } else if (may_meet(spot->object, cell->leaf, spot->offset, spot->type->size)) {
            if (cell->leaf->type->kind == TYPE_POINTER)
                cell_remember(machine, cell, value);
            cell_forget(machine, cell);
        }
    }
}

static void forget_bytes(Machine *machine, Object *object, const Poly *offset, const Poly *size) {
    const ObjectState *state = object->state;
    for (size_t i = 0; i < state->layout->count; i++)
        if (may_meet(object, state->cells[i].leaf, offset, size->outline.high))
            cell_forget(machine, &state->cells[i]);
}

static void store_at(Machine *machine, const Spot *spot, Value value, bool is_certain,
                     PointerStore store) {
    if (spot->type->kind == TYPE_RECORD) {
        const Layout *layout = layout_of(machine->trace->layouts, spot->type);
        for (size_t i = 0; i < layout->count; i++) {
            const Leaf *leaf = store.leaf = &layout->items[i];
            const Spot part = spot_of_leaf(machine, spot, leaf);
            store_at(machine, &part, value.leaves[i], is_certain && !leaf->obstacle, store);
        }
    } else if (spot->object->kind == OBJECT_VARIABLE) {
        store_scalar(machine, spot, value, is_certain);
    } else if (spot->type->kind == TYPE_POINTER || value.targets.count) {
        note_pointer_store(machine, spot, value, store);
    }
}

/* A change that the text around it does not show is told to the loops and functions that it is in.
 */
static void note_change(Machine *machine, Object *object, const Expr *lvalue) {
    ObjectState *state = object->state;
    if (state->entry == ENTRY_VALUE && !state->is_assigned)
        machine->must_repeat |= machine->queue.count > 0;
    state->is_assigned = true;
    const Symbol *named = expr_variable(lvalue);
    if (lvalue && (!named || (symbol_is_static(named) && machine->frame->function)))
        region_note_change(machine, object);
}

/* Whether a struct that is stored here has a leaf for each cell that it covers. */
static bool covers_cells(const Spot *spot) {
    return poly_is(spot->offset, 0) && type_same(spot->type, spot->object->element);
}

/* Equal for two values of one type only if they have the same bits, in every iteration. */
static const Poly *invariant_name(Machine *machine, Value value, const Type *type) {
    if (type->kind == TYPE_FLOATING && value.input)
        return poly_intern_atom(machine->algebra,
                                (Atom){ATOM_INPUT, .type = &type_long, .expr = value.input});
    return poly_is_invariant(value.number) ? value.number : NULL;
}

void memory_store(Machine *machine, Value address, const Type *type, Value value, Access how) {
    how.is_write = true;
    how.value = how.is_partial || how.is_update ? NULL : invariant_name(machine, value, type);
    memory_touch(machine, address, how);
    VEC_EACH (target, address.targets) {
        const Spot spot = {target->object, target->offset, type, NULL};
        if (spot.object->kind == OBJECT_VARIABLE) {
            note_move(machine, spot.object, how.expr, value);
            note_change(machine, spot.object, how.expr);
            if (how.is_partial || (type->kind == TYPE_RECORD && !covers_cells(&spot)))
                forget_bytes(machine, spot.object, spot.offset, how.size);
        }
        if (!how.is_partial)
            store_at(machine, &spot, value, address.targets.count == 1,
                     (PointerStore){.expr = how.expr});
    }
}

/* Any pointer in the source may end up in any pointer of the destination. */
static void copy_pointers(Machine *machine, Object *to, Object *from, const Expr *call) {
    const Layout *layout = from->state->layout;
    const Spot source = {from, poly_unknown(machine->algebra, &type_long), NULL, NULL};
    const bool is_alike = type_same(to->element, from->element);
    for (size_t i = 0; from->kind != OBJECT_WILD && i < layout->count; i++) {
        const Leaf *leaf = &layout->items[i];
        if (leaf->type->kind != TYPE_POINTER)
            continue;
        const Value pointer = pointer_in_leaf(machine, &source, i);
        const Spot destination = {to, source.offset, leaf->type, NULL};
        if (to->kind != OBJECT_VARIABLE)
            note_pointer_store(machine, &destination, pointer,
                               (PointerStore){.expr = call, .leaf = leaf});
        else if (is_alike)
            cell_remember(machine, &to->state->cells[i], pointer);
        else
            store_scalar(machine, &destination, pointer, false);
    }
}

void memory_copy(Machine *machine, Value to, const Value *from, const Expr *call) {
    VEC_EACH (destination, to.targets) {
        for (size_t i = 0; from && i < from->targets.count; i++)
            copy_pointers(machine, destination->object, from->targets.items[i].object, call);
        if (destination->object->kind == OBJECT_VARIABLE) {
            note_change(machine, destination->object, call);
            object_forget(machine, destination->object);
        }
    }
}
