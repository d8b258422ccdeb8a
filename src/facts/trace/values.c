/* C's operators, on symbolic values. */
#include "algebra/outline.h"
#include "algebra/prove.h"
#include "facts/trace/machine.h"
#include "ir/expr.h"

/* Signed arithmetic with such a factor is a hash, and is taken to wrap as it does in practice. */
#define HASH_FACTOR ((Wide)1 << 24)

const Poly *known_or_any(Machine *machine, const Poly *number, const Type *type) {
    return number ? number : poly_unknown(machine->algebra, type);
}

/* A value may outlive the scope that it was computed in, so it cannot rest on an assumption. */
static const Scope *certainties(const Machine *machine) {
    const Scope *scope = machine->scope;
    while (scope && scope->has_assumptions)
        scope = scope->parent;
    return scope;
}

static Value for_each_leaf(Machine *machine, const Type *type,
                           Value (*make)(Machine *, const Type *)) {
    const Layout *layout = layout_of(machine->trace->layouts, type);
    Value value = {.leaves = arena_alloc(machine->arena, layout->count * sizeof(Value))};
    for (size_t i = 0; i < layout->count; i++)
        value.leaves[i] = make(machine, layout->items[i].type);
    return value;
}

Value value_unknown(Machine *machine, const Type *type) {
    if (type->kind == TYPE_RECORD)
        return for_each_leaf(machine, type, value_unknown);
    return (Value){.number = type_is_integer(type) ? poly_unknown(machine->algebra, type) : NULL};
}

Value value_by_order(Machine *machine, const Expr *source) {
    const Atom atom = {ATOM_UNKNOWN, .type = source->type, .expr = (Expr *)source};
    return (Value){
        .number = type_is_integer(source->type) ? poly_intern_atom(machine->algebra, atom) : NULL};
}

Value value_zero(Machine *machine, const Type *type) {
    if (type->kind == TYPE_RECORD)
        return for_each_leaf(machine, type, value_zero);
    return (Value){.number = type_is_integer(type) ? poly_constant(machine->algebra, 0) : NULL};
}

Value value_pointing_at(Machine *machine, Object *object) {
    Target *target = ARENA_NEW(machine->arena, Target);
    *target = (Target){object, poly_constant(machine->algebra, 0), NULL};
    return (Value){.targets = {target, 1, 1}};
}

Value value_moved(Machine *machine, Value pointer, const Poly *bytes) {
    if (poly_is(bytes, 0))
        return pointer;
    const size_t count = pointer.targets.count;
    Target *targets = arena_alloc(machine->arena, count * sizeof(Target));
    for (size_t i = 0; i < count; i++) {
        targets[i] = pointer.targets.items[i];
        const Poly *offset = poly_add(machine->algebra, targets[i].offset, bytes);
        targets[i].offset = known_or_any(machine, offset, &type_long);
    }
    pointer.targets.items = targets;
    pointer.targets.capacity = count;
    return pointer;
}

static const Target *target_in(const Value *pointer, const Object *object) {
    VEC_EACH (target, pointer->targets)
        if (target->object == object)
            return target;
    return NULL;
}

static const Poly *applies(Machine *machine, const Target *target) {
    return target && target->when ? target->when : poly_constant(machine->algebra, target != NULL);
}

static Target select_target(Machine *machine, const Poly *condition, const Target *then,
                            const Target *otherwise) {
    Algebra *algebra = machine->algebra;
    Target target = then ? *then : *otherwise;
    if (then && otherwise)
        target.offset = known_or_any(
            machine, poly_select(algebra, condition, then->offset, otherwise->offset), &type_long);
    const Poly *when =
        poly_select(algebra, condition, applies(machine, then), applies(machine, otherwise));
    target.when = poly_is(when, 1) ? NULL : known_or_any(machine, when, &type_bool);
    return target;
}

Value value_select(Machine *machine, const Type *type, const Poly *condition, Value then,
                   Value otherwise) {
    Value value = {.input = then.input == otherwise.input ? then.input : NULL};
    if (type_is_integer(type)) {
        const Poly *number =
            poly_select(machine->algebra, condition, then.number, otherwise.number);
        value.number = known_or_any(machine, number, type);
    } else if (type->kind == TYPE_RECORD) {
        const Layout *layout = layout_of(machine->trace->layouts, type);
        value.leaves = arena_alloc(machine->arena, layout->count * sizeof(Value));
        for (size_t i = 0; i < layout->count; i++)
            value.leaves[i] = value_select(machine, layout->items[i].type, condition,
                                           then.leaves[i], otherwise.leaves[i]);
    }
    VEC_EACH (target, then.targets)
        VEC_PUSH(machine->arena, value.targets,
                 select_target(machine, condition, target, target_in(&otherwise, target->object)));
    VEC_EACH (target, otherwise.targets)
        if (!target_in(&then, target->object))
            VEC_PUSH(machine->arena, value.targets,
                     select_target(machine, condition, NULL, target));
    return value;
}

static const Poly *input_is_nonzero(Machine *machine, Expr *input) {
    Arena *arena = machine->arena;
    Expr *zero = expr_convert(arena, input->type, expr_integer(arena, &type_int, 0, input->place));
    return poly_input(machine->algebra,
                      expr_binary(arena, BINARY_NOT_EQUAL, &type_int, input, zero));
}

static const Poly *exists(Machine *machine, Object *object) {
    if (object->kind == OBJECT_LINK || object->kind == OBJECT_WILD)
        return poly_unknown(machine->algebra, &type_bool);
    Expr *address = object->address;
    object->is_address_used = true;
    if (address && address->kind != EXPR_UNARY && !expr_decayed_array(address))
        return input_is_nonzero(machine, address);
    return poly_constant(machine->algebra, 1);
}

const Poly *value_truth(Machine *machine, const Type *type, Value value) {
    Algebra *algebra = machine->algebra;
    const Poly *truth = poly_truth(algebra, value.number);
    if (type->kind == TYPE_POINTER) {
        truth = poly_constant(algebra, 0);
        VEC_EACH (target, value.targets)
            truth = poly_or(
                algebra, truth,
                poly_and(algebra, applies(machine, target), exists(machine, target->object)));
    } else if (value.input) {
        truth = input_is_nonzero(machine, value.input);
    }
    return known_or_any(machine, truth, &type_bool);
}

static const Poly *wrapped(Machine *machine, const Type *type, const Poly *number) {
    Algebra *algebra = machine->algebra;
    const Poly *result = poly_wrap(algebra, type, number);
    if (result == number)
        return known_or_any(machine, number, type);
    return known_or_any(machine, simplified(algebra, certainties(machine), result), type);
}

Value value_convert(Machine *machine, Value value, const Type *from, const Type *to) {
    Value result = {0};
    if (to->kind == TYPE_BOOL) {
        result.number = value_truth(machine, from, value);
    } else if (type_is_integer(to)) {
        const bool is_kept = value.number && type_holds_values_of(to, from);
        result.number = is_kept ? value.number : wrapped(machine, to, value.number);
        if (to->size == type_long.size)
            result.targets = value.targets;
    } else if (to->kind == TYPE_POINTER && from->kind != TYPE_POINTER) {
        static const char problem[] = "cannot follow a pointer that was made from an integer";
        if (!poly_is(value.number, 0))
            return value_pointing_at(machine, object_wild(machine, problem, problem));
    } else if (to->kind == TYPE_FLOATING && value.input) {
        result.input = expr_convert(machine->arena, to, value.input);
    } else if (to->kind == TYPE_FLOATING && poly_is_constant(value.number)) {
        const int64_t constant = (int64_t)poly_constant_term(value.number);
        result.input = expr_convert(machine->arena, to,
                                    expr_integer(machine->arena, from, constant, (Place){0}));
    } else if (to->kind == TYPE_POINTER || to->kind == TYPE_RECORD) {
        return to->kind == from->kind ? value : value_unknown(machine, to);
    }
    return result;
}

static const Poly *divide(Machine *machine, const Poly *a, const Poly *b) {
    Algebra *algebra = machine->algebra;
    const Scope *scope = certainties(machine);
    const bool rounds_down = proves(algebra, scope, a) && proves(algebra, scope, b);
    return poly_apply(algebra, rounds_down ? ATOM_FLOOR : ATOM_QUOTIENT, a, b);
}

static const Poly *exact_result(Machine *machine, BinaryOp op, const Poly *a, const Poly *b) {
    Algebra *algebra = machine->algebra;
    switch (op) {
    case BINARY_ADD: return poly_add(algebra, a, b);
    case BINARY_SUBTRACT: return poly_subtract(algebra, a, b);
    case BINARY_MULTIPLY: return poly_multiply(algebra, a, b);
    case BINARY_DIVIDE: return divide(machine, a, b);
    case BINARY_REMAINDER: return poly_apply(algebra, ATOM_REMAINDER, a, b);
    case BINARY_SHIFT_LEFT:
        return poly_multiply(algebra, a, poly_apply(algebra, ATOM_POWER, b, NULL));
    case BINARY_SHIFT_RIGHT:
        return poly_apply(algebra, ATOM_FLOOR, a, poly_apply(algebra, ATOM_POWER, b, NULL));
    case BINARY_BIT_AND: return poly_apply(algebra, ATOM_BIT_AND, a, b);
    case BINARY_BIT_OR: return poly_apply(algebra, ATOM_BIT_OR, a, b);
    case BINARY_BIT_XOR: return poly_apply(algebra, ATOM_BIT_XOR, a, b);
    default: return NULL;
    }
}

static bool is_hash(const Poly *number) {
    for (int i = 0; number && i < number->count && number->terms[i].degree > 0; i++)
        if (wide_abs(number->terms[i].coefficient) >= HASH_FACTOR)
            return true;
    return false;
}

static const Poly *arithmetic(Machine *machine, BinaryOp op, const Type *type, const Poly *a,
                              const Poly *b) {
    /* The algebra's powers of two stop at 64 bits. */
    if (binary_op_shifts(op) && type->size > type_long.size && !poly_is_constant(b))
        return poly_unknown(machine->algebra, type);
    const Poly *number = exact_result(machine, op, a, b);
    const bool may_grow = op == BINARY_ADD || op == BINARY_SUBTRACT || op == BINARY_MULTIPLY ||
                          op == BINARY_SHIFT_LEFT;
    const bool wraps = !type->is_signed || calls_dialect(machine->calls).wraps;
    if (may_grow && (wraps || is_hash(number) || poly_is_constant(number)))
        return wrapped(machine, type, number);
    return known_or_any(machine, number, type);
}

static int64_t step_size(const Type *pointer) {
    return pointer->target->kind != TYPE_VOID && pointer->target->size >= 0 ? pointer->target->size
                                                                            : 1;
}

static Value advance(Machine *machine, Typed pointer, Value count, int sign) {
    Algebra *algebra = machine->algebra;
    const Poly *bytes = poly_times(algebra, count.number, sign * step_size(pointer.type));
    /* Addresses wrap just as 64-bit integers do. */
    bytes = poly_modulo_bits(algebra, bytes, 64);
    if (!bytes)
        bytes = poly_times(algebra, poly_unknown(algebra, &type_long), step_size(pointer.type));

    return value_moved(machine, pointer.value, bytes);
}

static void note_pairs(Machine *machine, const Value *left, const Value *right, bool is_equality) {
    VEC_EACH (a, left->targets)
        VEC_EACH (b, right->targets)
            if (a->object != b->object)
                VEC_PUSH(machine->arena, machine->trace->pointer_pairs,
                         (PointerPair){a->object, b->object, is_equality});
}

/* In bytes; NULL if it is not known. */
static const Poly *distance(Machine *machine, const Value *left, const Value *right) {
    Arena *arena = machine->arena;
    if (left->targets.count != 1 || right->targets.count != 1)
        return NULL;
    const Target *a = left->targets.items, *b = right->targets.items;
    const Poly *gap = poly_subtract(machine->algebra, a->offset, b->offset);
    if (a->when || b->when || poly_has(gap, ATOM_ROW))
        return NULL;
    if (a->object == b->object)
        return a->object->kind == OBJECT_VARIABLE || a->object->kind == OBJECT_ROOT ||
                       (a->object->kind == OBJECT_LINK && poly_has(a->offset, ATOM_ROW))
                   ? gap
                   : NULL;
    if (!a->object->address || !b->object->address)
        return NULL;
    a->object->is_address_used = b->object->is_address_used = true;
    Expr *between = expr_binary(arena, BINARY_SUBTRACT, &type_long,
                                expr_convert(arena, &type_long, a->object->address),
                                expr_convert(arena, &type_long, b->object->address));
    return poly_add(machine->algebra, gap, poly_input(machine->algebra, between));
}

static const Poly *relate_pointers(Machine *machine, BinaryOp op, Typed left, Typed right) {
    Algebra *algebra = machine->algebra;
    const bool is_equality = op == BINARY_EQUAL || op == BINARY_NOT_EQUAL;
    if (is_equality && (left.value.targets.count == 0 || right.value.targets.count == 0)) {
        const Typed *other = left.value.targets.count ? &left : &right;
        const Poly *truth = value_truth(machine, other->type, other->value);
        return op == BINARY_EQUAL ? poly_not(algebra, truth) : truth;
    }
    note_pairs(machine, &left.value, &right.value, is_equality);
    const Poly *gap = distance(machine, &left.value, &right.value);
    if (op == BINARY_SUBTRACT)
        return poly_apply(algebra, ATOM_FLOOR, gap, poly_constant(algebra, step_size(left.type)));
    return poly_compare(algebra, op, gap, poly_constant(algebra, 0));
}

static const Poly *integer_result(Machine *machine, BinaryOp op, const Type *type, Typed left,
                                  Typed right) {
    if (left.type->kind == TYPE_POINTER && right.type->kind == TYPE_POINTER)
        return relate_pointers(machine, op, left, right);
    if (!binary_op_compares(op))
        return arithmetic(machine, op, type, left.value.number, right.value.number);
    if (left.value.input && right.value.input)
        return poly_input(machine->algebra, expr_binary(machine->arena, op, &type_int,
                                                        left.value.input, right.value.input));
    return poly_compare(machine->algebra, op, left.value.number, right.value.number);
}

/* An address is still the device's when it is held in an integer. */
static void carry_addresses(Machine *machine, BinaryOp op, const Value *left, const Value *right,
                            Value *result) {
    if (left->targets.count && right->targets.count) {
        note_pairs(machine, left, right, op == BINARY_EQUAL || op == BINARY_NOT_EQUAL);
        machine->trace->relates_integer_addresses = true;
    } else if (op == BINARY_ADD || op == BINARY_SUBTRACT) {
        result->targets = left->targets.count ? left->targets : right->targets;
    }
}

Value value_binary(Machine *machine, BinaryOp op, const Type *type, Typed left, Typed right) {
    Value result = {0};
    if (type->kind == TYPE_POINTER)
        result = left.type->kind == TYPE_POINTER
                     ? advance(machine, left, right.value, op == BINARY_SUBTRACT ? -1 : 1)
                     : advance(machine, right, left.value, 1);
    else if (type_is_integer(type))
        result.number = known_or_any(machine, integer_result(machine, op, type, left, right),
                                     binary_op_compares(op) ? &type_bool : type);
    if (left.value.number && right.value.number)
        carry_addresses(machine, op, &left.value, &right.value, &result);
    return result;
}
