/* The variables that scans carry: what is known of their values, and how each iteration moves them.
 */
#include "facts/trace/launch.h"
#include "facts/trace/machine.h"
#include "ir/expr.h"
#include "ir/library.h"

static Idioms *idioms_of(const Machine *machine) {
    return machine->request->launch ? machine->request->launch->idioms : NULL;
}

static const Poly *unwrapped(Algebra *algebra, const Poly *value, const Type *type) {
    return poly_modulo_bits(algebra, value, 8 * (int)type->size);
}

static const Poly *start_of(Machine *machine, const Carried *carried) {
    Algebra *algebra = machine->algebra;
    const Type *type = carried->symbol->type;
    if (!carried->longest_move)
        return poly_unknown(algebra, type);
    const Poly *most =
        poly_times(algebra, poly_of_atom(algebra, machine->loop->counter), carried->longest_move);
    const Poly *moved =
        poly_apply(algebra, ATOM_MIN, poly_unknown(algebra, &type_unsigned_long), most);
    const Poly *before = evaluate(machine, carried->before).number;
    const Poly *value = poly_add(algebra, before, poly_times(algebra, moved, carried->direction));
    return type->is_signed ? value : poly_wrap(algebra, type, value);
}

Value evaluate_order_call(Machine *machine, const Expr *call, const Value *arguments) {
    const Idioms *idioms = idioms_of(machine);
    if (is_helper_call(call, "gpupp_watch.never_negative"))
        return arguments[0];
    if (is_helper_call(call, "gpupp_order.observe") && !machine->is_silent && machine->scope)
        VEC_PUSH(machine->arena, machine->trace->observations,
                 (Observation){call, machine->scope, arguments[0].number});
    for (size_t i = 0; idioms && i < idioms->carried.count; i++) {
        const Carried *carried = &idioms->carried.items[i];
        if (carried->marker != call->call.function || carried->symbol->type->kind != TYPE_INTEGER)
            continue;
        return (Value){.number = start_of(machine, carried)};
    }
    return value_unknown(machine, call->type);
}

void note_move(Machine *machine, Object *variable, const Expr *target, Value value) {
    const Symbol *symbol = variable->symbol;
    if (machine->is_silent || !machine->scope || !idioms_carried(idioms_of(machine), symbol) ||
        symbol->type->kind != TYPE_INTEGER)
        return;
    const Poly *before = cell_read(machine, variable->state->cells).number;
    const Poly *after = unwrapped(machine->algebra, value.number, symbol->type);
    VEC_PUSH(machine->arena, machine->trace->moves,
             (Move){symbol, target, machine->scope,
                    unwrapped(machine->algebra, before, symbol->type), after,
                    .is_repeated = !machine->within->marked});
}

static bool shares_unknown(const Poly *a, const Poly *b) {
    for (int i = 0; poly_has(a, ATOM_UNKNOWN) && i < a->count; i++)
        for (int k = 0; k < a->terms[i].degree; k++) {
            const Atom *atom = a->terms[i].factors[k];
            if (atom->kind == ATOM_UNKNOWN
                    ? poly_mentions(b, atom)
                    : shares_unknown(atom->operands[0], b) || shares_unknown(atom->operands[1], b))
                return true;
        }
    return false;
}

const Move *first_move(const Trace *trace, const Symbol *carried) {
    VEC_EACH (move, trace->moves)
        if (move->symbol == carried)
            return move;
    return NULL;
}

bool access_follows(const Trace *trace, const Access *access, const Symbol *carried) {
    const Move *first = first_move(trace, carried);
    VEC_EACH (move, trace->moves)
        if (move->symbol == carried &&
            shares_unknown(move == first ? move->after : move->before, access->offset))
            return true;
    return false;
}

static void add_cursor(const Trace *trace, Access *access, const Carried *carried,
                       const Poly *end) {
    Algebra *algebra = trace->algebra;
    Arena *arena = algebra->arena;
    const Move *first = first_move(trace, carried->symbol);
    const Poly *start = poly_times(algebra, first->after, carried->direction);
    Cursors *cursors = access->cursors ? (Cursors *)access->cursors : ARENA_NEW(arena, Cursors);
    access->cursors = cursors;
    VEC_PUSH(arena, cursors->all, (CursorSpan){start, end, carried->longest_move > 0});
    VEC_PUSH(arena, cursors->facts, poly_subtract(algebra, end, start));
    VEC_EACH (move, trace->moves) {
        if (move->symbol != carried->symbol || move == first ||
            !scope_encloses(move->scope, access->scope))
            continue;
        const Poly *stages[] = {start, poly_times(algebra, move->before, carried->direction),
                                poly_times(algebra, move->after, carried->direction), end};
        for (size_t i = 1; i < COUNT_OF(stages); i++)
            VEC_PUSH(arena, cursors->facts, poly_subtract(algebra, stages[i], stages[i - 1]));
    }
}

void note_cursors(const Trace *trace, const Idioms *idioms) {
    VEC_EACH (carried, idioms->carried) {
        const Poly *end = poly_unknown(trace->algebra, &type_long);
        VEC_EACH (access, trace->accesses)
            if (carried->direction && access_follows(trace, *access, carried->symbol))
                add_cursor(trace, *access, carried, end);
    }
}
