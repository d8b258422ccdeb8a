/* Turns a pointer that is used into accesses of the trace. */
#include "algebra/prove.h"
#include "facts/trace/machine.h"
#include "ir/expr.h"

enum { MAX_CHOICES = 4, MAX_TWINS_COMPARED = 16 };

typedef struct {
    const Scope *before, *other;
} Fork;

/* The accesses that one use of a pointer became. They are found by their offset. */
typedef struct Recorded {
    Access access;
    size_t first, end;
    struct Recorded *earlier;
} Recorded;

void memory_note_branches(Machine *machine, const Scope *before, const Scope *const branches[2]) {
    if (!branches[0] || !branches[1] || branches[0] == before || branches[1] == before)
        return;
    for (int i = 0; i < 2; i++) {
        Fork *fork = ARENA_NEW(machine->arena, Fork);
        *fork = (Fork){before, branches[1 - i]};
        map_put(machine->arena, &machine->branches, branches[i], fork);
    }
}

static const Atom *find_factor(const Poly *poly, AtomKind kind) {
    for (int i = 0; poly_has(poly, kind) && i < poly->count; i++)
        for (int j = 0; j < poly->terms[i].degree; j++) {
            const Atom *atom = poly->terms[i].factors[j];
            if (atom->kind == kind && atom->outline.level > 0)
                return atom;
        }
    return NULL;
}

/* Restores i from i / n * n + i % n. */
static const Poly *rejoined(Algebra *algebra, const Scope *scope, const Poly *offset) {
    for (const Atom *remainder; (remainder = find_factor(offset, ATOM_REMAINDER));) {
        const Poly *a = remainder->operands[0], *b = remainder->operands[1], *before = offset;
        const Split split = poly_split(algebra, offset, remainder);
        for (AtomKind kind = ATOM_FLOOR; kind <= ATOM_QUOTIENT; kind++) {
            const Poly *whole = poly_multiply(algebra, b, poly_apply(algebra, kind, a, b));
            const Poly *joined = split_at(algebra, split, poly_subtract(algebra, a, whole));
            if (joined && joined->outline.weight < offset->outline.weight &&
                (kind == ATOM_QUOTIENT || (proves(algebra, scope, a) && proves(algebra, scope, b))))
                offset = joined;
        }
        if (offset == before)
            break;
    }
    return offset;
}

static bool bounds_inner_loop(const Scope *scope, const Atom *choice) {
    for (; scope; scope = scope->parent)
        if (scope->subject && scope->subject->kind == ATOM_COUNTER &&
            scope->subject->id > choice->outline.level &&
            find_factor(scope->bound, ATOM_SELECT) == choice)
            return true;
    return false;
}

/* An offset that a condition chooses becomes an access for each choice. One that is also the length
 * of a loop stays whole, or the two could not be compared. */
static void add_choices(Machine *machine, Access access, int choices_left) {
    Algebra *algebra = machine->algebra;
    if (!access.scope)
        return;
    access.offset =
        known_or_any(machine, scope_trust(algebra, &access.scope, access.offset), &type_long);
    const Atom *choice = choices_left ? find_factor(access.offset, ATOM_SELECT) : NULL;
    if (choice && !poly_has(choice->operands[0], ATOM_UNKNOWN) &&
        !bounds_inner_loop(access.scope, choice)) {
        const Split split = poly_split(algebra, access.offset, choice);
        for (int i = 0; i < 2; i++) {
            Access chosen = access;
            chosen.scope = scope_where(algebra, access.scope, choice->operands[0], i == 0);
            chosen.offset = split_at(algebra, split, choice->operands[1 + i]);
            add_choices(machine, chosen, choices_left - 1);
        }
        return;
    }
    access.offset = rejoined(algebra, access.scope, access.offset);
    Access *kept = ARENA_NEW(machine->arena, Access);
    *kept = access;
    VEC_PUSH(machine->arena, machine->trace->accesses, kept);
}

static Recorded *find_recorded(const Machine *machine, const Access *access, const Scope *scope) {
    Recorded *recorded = map_get(&machine->recorded, access->offset);
    for (int i = 0; recorded && i < MAX_TWINS_COMPARED; i++, recorded = recorded->earlier) {
        const Access *other = &recorded->access;
        if (other->object == access->object && other->scope == scope &&
            other->size == access->size && other->is_write == access->is_write &&
            other->is_atomic == access->is_atomic && other->is_partial == access->is_partial &&
            other->is_in_header == access->is_in_header)
            return recorded;
    }
    return NULL;
}

static void record(Machine *machine, Access access) {
    const Recorded *same = find_recorded(machine, &access, access.scope);
    /* A launch keeps one for each place in the code, since a pass may have to change them all. */
    if (same && same->access.is_update == access.is_update &&
        ((!machine->request->launch && !machine->request->keeps_sites) || access.is_merger ||
         (same->access.expr == access.expr && same->access.value == access.value &&
          same->access.time == access.time)))
        return;

    /* What both branches of a choice do is done whatever the choice. */
    const Fork *fork = map_get(&machine->branches, access.scope);
    const Recorded *twin = fork ? find_recorded(machine, &access, fork->other) : NULL;
    if (twin) {
        for (size_t i = twin->first; i < twin->end; i++)
            machine->trace->accesses.items[i]->is_merged = true;
        const size_t first = machine->trace->accesses.count;
        add_choices(machine, access, MAX_CHOICES);
        for (size_t i = first; i < machine->trace->accesses.count; i++)
            machine->trace->accesses.items[i]->is_merged = true;
        access.scope = fork->before;
        access.is_merger = true;
        record(machine, access);
        return;
    }
    Recorded *recorded = ARENA_NEW(machine->arena, Recorded);
    *recorded = (Recorded){access, machine->trace->accesses.count, 0,
                           map_get(&machine->recorded, access.offset)};
    map_put(machine->arena, &machine->recorded, access.offset, recorded);
    add_choices(machine, access, MAX_CHOICES);
    recorded->end = machine->trace->accesses.count;
}

/* The code's own variables matter only where a launch's inner iterations share them. Those that
 * are used by their bare names are left to the analysis of flow. */
static bool is_of_interest(const Machine *machine, const Object *object, const Expr *lvalue) {
    if (object->kind != OBJECT_VARIABLE)
        return object->kind != OBJECT_LITERAL;
    const TracedLoop *loop = machine->within;
    if (!machine->request->launch || !lvalue || lvalue->kind == EXPR_SYMBOL)
        return false;
    return machine->is_detached || (loop && object->state->born < loop->counter->id &&
                                    (!loop->marked || loop->marked->nest->launch));
}

static void add_once(Arena *arena, ObjectVec *objects, Object *object) {
    VEC_EACH (known, *objects)
        if (*known == object)
            return;
    VEC_PUSH(arena, *objects, object);
}

static void note_destination(Machine *machine, const Access *access) {
    Destinations *all = map_entry(machine->arena, &machine->trace->destinations,
                                  expr_identity(access->expr), sizeof *all);
    add_once(machine->arena, access->is_write ? &all->written : &all->read, access->object);
}

static bool is_address(const Typed *operand) {
    return operand->type->kind == TYPE_POINTER && operand->value.targets.count > 0;
}

void note_address_use(Machine *machine, const Expr *expr, Typed left, const Typed *right,
                      bool is_header) {
    if (!machine->request->launch || machine->is_silent || !is_address(&left) ||
        (right && !is_address(right)))
        return;
    Arena *arena = machine->arena;
    AddressUse *use = map_entry(arena, &machine->address_uses, expr_identity(expr), sizeof *use);
    if (!use->expr) {
        *use = (AddressUse){expr, .is_header = is_header};
        VEC_PUSH(arena, machine->trace->address_uses, use);
    }
    VEC_EACH (target, left.value.targets)
        add_once(arena, &use->sides[0], target->object);
    for (size_t i = 0; right && i < right->value.targets.count; i++)
        add_once(arena, &use->sides[1], right->value.targets.items[i].object);
}

void memory_touch(Machine *machine, Value address, Access how) {
    Algebra *algebra = machine->algebra;
    if (machine->is_silent)
        return;
    how.loop = machine->loop;
    how.is_in_header = machine->is_in_header;
    how.within = machine->within;
    how.is_detached = machine->is_detached;
    how.time = machine->time;
    VEC_EACH (target, address.targets) {
        Object *object = how.object = target->object;
        if (machine->request->launch && how.expr &&
            (how.expr->kind != EXPR_SYMBOL || object->kind != OBJECT_VARIABLE))
            note_destination(machine, &how);
        if (!is_of_interest(machine, object, how.expr))
            continue;
        how.offset = target->offset;
        how.born = object->kind == OBJECT_VARIABLE ? object->state->born : 0;
        how.scope = target->when ? scope_where(algebra, machine->scope, target->when, true)
                                 : machine->scope;
        if (!poly_has(how.size, ATOM_UNKNOWN))
            how.scope =
                scope_with(algebra, how.scope, FACT_TESTED, poly_plus(algebra, how.size, -1));
        if (!how.scope)
            continue;
        if (how.is_write && !object->is_written)
            machine->must_repeat |= object->state->is_assumed_constant;
        object->is_read |= !how.is_write;
        object->is_written |= how.is_write;
        record(machine, how);
    }
}
