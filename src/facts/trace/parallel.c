/* Runs the loops of a gpu_launch or a gpu_loop. Their counters never wrap and always reach their
 * bounds, or the program stops with an error. */
#include "facts/trace/machine.h"
#include "ir/expr.h"

#include <limits.h>

typedef struct {
    Machine *machine;
    const LoopForm *form;
    size_t depth;
    bool is_counted_by_host; /* the kernel does not evaluate its bound */
    Value start;
    const Poly *step;
    Typed bound;
} Header;

/* What the host can evaluate is invariant, even where the trace cannot say what it is. */
static const Poly *as_invariant(const Header *header, Expr *expr, const Poly *number) {
    if (!header->is_counted_by_host || !number || poly_is_invariant(number))
        return number;
    return poly_input(header->machine->algebra, expr);
}

static void evaluate_header(Header *header) {
    Machine *machine = header->machine;
    const LoopForm *form = header->form;
    header->start = evaluate(machine, form->start);
    header->start.number = as_invariant(header, form->start, header->start.number);

    Value step = evaluate(machine, form->step);
    step.number = as_invariant(header, form->step, step.number);
    step = value_convert(machine, step, form->step->type, &type_long);
    header->step = poly_times(machine->algebra, step.number, form->counts_down ? -1 : 1);

    const bool was_silent = machine->is_silent;
    machine->is_silent |= header->is_counted_by_host;
    header->bound = (Typed){evaluate(machine, form->bound), form->bound->type};
    machine->is_silent = was_silent;
}

static Value counter_value(const Header *header, const Poly *count) {
    Machine *machine = header->machine;
    const Type *type = header->form->counter->type;
    const Poly *moved = poly_multiply(machine->algebra, header->step, count);
    if (type->kind != TYPE_POINTER) {
        const Poly *number = poly_add(machine->algebra, header->start.number, moved);
        return (Value){.number = known_or_any(machine, number, type)};
    }
    const Typed steps = {{.number = moved}, &type_long};
    return value_binary(machine, BINARY_ADD, type, (Typed){header->start, type}, steps);
}

static const Scope *bounded(const Header *header, const Poly *counter, Value value) {
    Machine *machine = header->machine;
    Algebra *algebra = machine->algebra;
    const LoopForm *form = header->form;
    const Scope *unbounded = machine->scope, *scope = NULL;
    const Type *type = header->bound.type;
    const bool is_plain = value.number && poly_is_constant(header->step) &&
                          !poly_has(header->bound.value.number, ATOM_LOAD);
    if (is_plain || !header->is_counted_by_host) {
        const Typed compared = {value_convert(machine, value, form->counter->type, type), type};
        note_address_use(machine, form->stmt->loop.condition, compared, &header->bound, true);
        const Value test = value_binary(machine, form->test, &type_int, compared, header->bound);
        scope = scope_while(algebra, unbounded, poly_atom(counter), test.number, true);
        if (!header->is_counted_by_host || !unbounded ||
            (scope && scope->is_doubtful == unbounded->is_doubtful && !scope->has_assumptions))
            return scope;
    }
    const Atom trips = {ATOM_TRIPS, .operands = {poly_constant(algebra, (Wide)header->depth)}};
    const Poly *left = poly_subtract(algebra, poly_intern_atom(algebra, trips), counter);
    return scope_with(algebra, unbounded, FACT_TESTED, poly_plus(algebra, left, -1));
}

static void run_level(Machine *machine, const Nest *nest, size_t depth) {
    const LoopForm *form = &nest->loops.items[depth];
    const bool is_launch = nest == machine->request->launch;
    Header header = {machine, form, depth, .is_counted_by_host = is_launch && !form->is_ragged};
    machine->is_in_header = depth > 0;
    VEC_EACH (stmt, form->prelude)
        execute(machine, *stmt);
    evaluate_header(&header);
    machine->is_in_header = false;

    const Scope *entry = machine->scope;
    const ParallelLoop *outer = machine->loop;
    const Poly *counter;
    machine->scope = scope_with_counter(machine->algebra, entry, &counter);
    Value value = counter_value(&header, counter);
    machine->scope = bounded(&header, counter, value);
    if (is_launch && !form->is_ragged && machine->trace->launched == entry)
        machine->trace->launched = machine->scope;

    ParallelLoop *loop = ARENA_NEW(machine->arena, ParallelLoop);

    *loop = (ParallelLoop){nest, depth, poly_atom(counter), value.number, machine->scope, outer};
    if (!machine->is_silent)
        VEC_PUSH(machine->arena, machine->trace->loops, loop);
    machine->loop = loop;
    const TracedLoop *around = machine->within;
    loop_enter(machine, form->stmt, counter, loop);

    Region *region = region_of(machine, form->stmt);
    Enclosure enclosure;
    enclosure_enter(machine, &enclosure, region);
    region_forget(machine, region, false);
    const Value address = value_pointing_at(machine, object_of_symbol(machine, form->counter));
    memory_store(machine, address, form->counter->type, value,
                 (Access){.size = poly_constant(machine->algebra, form->counter->type->size)});
    if (depth + 1 < nest->loops.count) {
        run_level(machine, nest, depth + 1);
    } else {
        if (nest->idioms && nest->idioms->may_leave)
            enclosure.scope = machine->scope = scope_doubting(machine->algebra, machine->scope);
        execute(machine, nest->body);
    }
    enclosure_leave(machine);
    machine->loop = outer;
    machine->within = around;
    machine->scope = entry;
    region_forget(machine, region, false);
}

/* A gpu_loop copies all of a private or reduced section, whatever part its body uses. */
static Value touch_section(Machine *machine, const Section *section, bool is_written) {
    Algebra *algebra = machine->algebra;
    Expr *base = section->base.expr;
    const Type *whole = expr_without_conversions(base)->type;
    const Poly *size = whole->extent ? NULL : poly_constant(algebra, whole->size);
    Value address;
    if (section->length.expr) {
        const Wide element = base->type->target->size;
        const Poly *start = evaluate(machine, section->start.expr).number;
        address =
            value_moved(machine, evaluate(machine, base), poly_times(algebra, start, element));
        size = poly_times(algebra, evaluate(machine, section->length.expr).number, element);
    } else {
        address = evaluate_address(machine, expr_without_conversions(base));
    }
    Access how = {.size = known_or_any(machine, size, &type_long),
                  .is_partial = true,
                  .is_of_clause = true,
                  .expr = base};
    memory_touch(machine, address, how);
    how.is_write = true;
    if (is_written)
        memory_touch(machine, address, how);
    return address;
}

/* Makes the variable lead to each thread's own copy. */
static void privatize(Machine *machine, const Variable *variable) {
    Symbol *symbol = variable->symbol;
    const Type *type = symbol->type;
    const Value original = touch_section(machine, variable->section, false);
    Object *copy =
        object_temporary(machine, variable, type->kind == TYPE_POINTER ? type->target : type);
    copy->state->is_summary = true;
    copy->state->born = UINT_MAX;
    memory_copy(machine, value_pointing_at(machine, copy), &original, NULL);
    if (type->kind == TYPE_POINTER) {
        Object *pointer = object_temporary(machine, variable->section, type);
        cell_write(machine, pointer->state->cells, value_pointing_at(machine, copy));
        copy = pointer;
    }
    map_put(machine->arena, &machine->objects, symbol, copy);
}

static void execute_inner_nest(Machine *machine, const Nest *nest) {
    VEC_EACH (reduction, nest->reductions)
        if (reduction->is_section)
            touch_section(machine, &reduction->clause->target, true);
    ObjectVec originals = {0};
    VEC_EACH (variable, nest->variables) {
        Object *original = object_of_symbol(machine, variable->symbol);
        VEC_PUSH(machine->arena, originals, original);
        if (variable->role == ROLE_PRIVATE_SECTION ||
            (variable->role == ROLE_PRIVATE && original->kind == OBJECT_ROOT))
            privatize(machine, variable);
    }
    run_level(machine, nest, 0);
    for (size_t i = 0; i < originals.count; i++)
        map_put(machine->arena, &machine->objects, nest->variables.items[i].symbol,
                originals.items[i]);
}

void execute_nest(Machine *machine, const Nest *nest) {
    const unsigned labels = machine->frame->labels;
    if (nest == machine->request->launch)
        run_level(machine, nest, 0);
    else
        execute_inner_nest(machine, nest);
    machine->frame->labels = labels;
}
