/* What the C library's functions do with their arguments. */
#include "facts/trace/machine.h"
#include "ir/format.h"
#include "ir/library.h"

#include <string.h>

typedef struct {
    Machine *machine;
    const Expr *call;
    const Value *arguments;
    size_t count;
} LibraryCall;

static const Expr *argument_expr(const LibraryCall *call, size_t number) {
    return call->call->call.arguments.items[number];
}

/* Reads up to `size` bytes, and may stop sooner. */
static void read_at_most(const LibraryCall *call, Value address, const Poly *size,
                         const Expr *expr) {
    Machine *machine = call->machine;
    const Scope *scope = machine->scope;
    machine->scope = scope_doubting(machine->algebra, scope);
    memory_touch(machine, address, (Access){.size = size, .is_partial = true, .expr = expr});
    machine->scope = scope;
}

static void read_string(const LibraryCall *call, size_t number, const Poly *limit) {
    Algebra *algebra = call->machine->algebra;
    VEC_EACH (target, call->arguments[number].targets) {
        Object *object = target->object;
        const Poly *size = limit;
        if (!size && object->address && !object->is_written && poly_is_invariant(target->offset)) {
            object->state->is_assumed_constant = true;
            size = poly_intern_atom(algebra, (Atom){ATOM_STRING_SIZE, .operands = {target->offset},
                                                    .expr = object->address});
        }
        read_at_most(call, (Value){.targets = {target, 1, 1}},
                     known_or_any(call->machine, size, &type_long), argument_expr(call, number));
    }
}

static void print(const LibraryCall *call) {
    const Format format = format_read(call->machine->arena, call->call);
    for (size_t i = 0; i < call->count; i++) {
        bool is_string = i == 0 || format.problem;
        VEC_EACH (piece, format.pieces)
            is_string |= piece->conversion == 's' && piece->argument == argument_expr(call, i);
        if (is_string)
            read_string(call, i, NULL);
    }
}

static void store_results(const LibraryCall *call, const LibraryFunction *function) {
    Machine *machine = call->machine;
    for (size_t i = 0; i < call->count; i++) {
        const Type *pointer = argument_expr(call, i)->type;
        if (!library_marks(function->writes, i) || pointer->kind != TYPE_POINTER)
            continue;
        const Access how = {.size = poly_constant(machine->algebra, pointer->target->size),
                            .expr = call->call};
        if (library_marks(function->reads, i))
            memory_touch(machine, call->arguments[i], how);
        memory_store(machine, call->arguments[i], pointer->target,
                     value_unknown(machine, pointer->target), how);
    }
}

static void move_bytes(const LibraryCall *call, const LibraryFunction *function) {
    Machine *machine = call->machine;
    const Value *arguments = call->arguments;
    /* A size that wrapped would be more than there is memory. */
    const Poly *size = known_or_any(
        machine, poly_modulo_bits(machine->algebra, arguments[2].number, 64), &type_long);
    if (!function->writes) {
        for (size_t i = 0; i < 2; i++)
            read_at_most(call, arguments[i], size, argument_expr(call, i));
        return;
    }
    if (function->reads)
        memory_touch(machine, arguments[1], (Access){.size = size, .expr = call->call});
    memory_touch(machine, arguments[0],
                 (Access){.size = size, .is_write = true, .expr = call->call});
    memory_copy(machine, arguments[0], function->reads ? &arguments[1] : NULL, call->call);
}

static Value pure_result(const LibraryCall *call, const LibraryFunction *function) {
    Machine *machine = call->machine;
    const Type *type = call->call->type;
    Value value = value_unknown(machine, type);

    if (strcmp(function->device_name, "gpupp::abs") == 0 && call->count == 1)
        value.number =
            known_or_any(machine, poly_abs(machine->algebra, call->arguments[0].number), type);

    return value;
}

Value evaluate_library_call(Machine *machine, Expr *expr, const Value *arguments) {
    const LibraryFunction *function = library_function(expr->call.function);
    const LibraryCall call = {machine, expr, arguments, expr->call.arguments.count};
    switch (function->kind) {
    case LIBRARY_PURE: break;
    case LIBRARY_HELPER: return evaluate_order_call(machine, expr, arguments);
    case LIBRARY_THREAD: return value_by_order(machine, expr);
    case LIBRARY_RESULTS: store_results(&call, function); break;
    case LIBRARY_MEMORY:
        if (call.count != 3)
            break;
        move_bytes(&call, function);
        if (function->writes)
            return arguments[0];
        break;
    case LIBRARY_STRING:
        for (size_t i = 0; i < call.count; i++)
            if (library_marks(function->reads, i))
                read_string(&call, i, arguments[call.count - 1].number);
        break;
    case LIBRARY_PRINT: print(&call); break;
    case LIBRARY_STOP:
        machine->trace->may_stop = true;
        machine->stops++;
        machine->scope = NULL;
        break;
    }
    return pure_result(&call, function);
}

static const Poly *size_of_use(Algebra *algebra, const ArgumentUse *use, const Value *arguments) {
    if (use->is_string)
        return poly_constant(algebra, 1);
    const Poly *size = use->unit ? poly_constant(algebra, use->unit) : NULL;
    for (unsigned i = 0; use->factors >> i; i++)
        if (use->factors >> i & 1)
            size = poly_multiply(algebra, size, arguments[i].number);
    return size;
}

Value evaluate_skipped_call(Machine *machine, const Expr *call, const Value *arguments,
                            const SkippedCall *skipped) {
    const Scope *scope = machine->scope;
    machine->scope = scope_doubting(machine->algebra, scope);
    VEC_EACH (use, skipped->uses) {
        const Poly *size = size_of_use(machine->algebra, use, arguments);
        memory_touch(machine, arguments[use->argument],
                     (Access){.size = known_or_any(machine, size, &type_long),
                              .is_write = use->is_write,
                              .is_partial = use->is_write || use->is_string,
                              .expr = call});
    }
    machine->scope = scope;
    if (call->type->kind == TYPE_POINTER)
        return value_pointing_at(
            machine, skipped->gives_literal ? machine->literal
                                            : object_wild(machine, call, "it is a call's result"));
    machine->trace->is_incomplete |= type_holds_pointer(call->type);
    return value_unknown(machine, call->type);
}
