/* Follows calls. Each is run with its own arguments while the budget lasts. After that, and for
 * recursion, a function is run once more at the end, with all that it was ever passed. */
#include "facts/trace/machine.h"
#include "ir/library.h"

/* Of nested statements and expressions, across calls. */
enum { MAX_DEPTH = 1000 };

static Callee *callee_of(Machine *machine, Function *function) {
    Callee *callee = map_get(&machine->callees, function);
    if (!callee) {
        callee = ARENA_NEW(machine->arena, Callee);
        callee->function = function;
        callee->result = object_temporary(machine, function, function->result);
        callee->result->state->is_summary = true;
        map_put(machine->arena, &machine->callees, function, callee);
    }
    return callee;
}

static void store_whole(Machine *machine, Object *object, const Type *type, Value value) {
    memory_store(machine, value_pointing_at(machine, object), type, value,
                 (Access){.size = poly_constant(machine->algebra, type->size)});
}

static void pass_arguments(Machine *machine, const Expr *call, const Value *arguments) {
    const SymbolVec *parameters = &call->call.function->parameters;
    for (size_t i = 0; i < parameters->count && i < call->call.arguments.count; i++) {
        Symbol *parameter = parameters->items[i];
        const Type *given = call->call.arguments.items[i]->type;
        Object *object = object_of_symbol(machine, parameter);
        object->state->born = machine->algebra->last_id;
        store_whole(machine, object, parameter->type,
                    value_convert(machine, arguments[i], given, parameter->type));
    }
}

static Value returned_value(Machine *machine, const Frame *frame) {
    const Type *type = frame->function->result;
    if (frame->returns.count == 0)
        return value_unknown(machine, type);
    Value value = frame->returns.items[frame->returns.count - 1].value;
    for (size_t i = frame->returns.count - 1; i-- > 0;) {
        const Return *early = &frame->returns.items[i];
        value = value_select(machine, type, known_or_any(machine, early->when, &type_bool),
                             early->value, value);
    }
    return value;
}

static bool ends_in_return(const Stmt *body) {
    return body->kind == STMT_BLOCK && body->block.count > 0 &&
           body->block.items[body->block.count - 1]->kind == STMT_RETURN;
}

static Value run_body(Machine *machine, Callee *callee, const Expr *call, const Value *arguments) {
    Frame *caller = machine->frame;
    Frame frame = {.function = callee->function, .path = poly_constant(machine->algebra, 1)};
    const Scope *scope = machine->scope;
    const size_t mark = machine->trail.count;
    machine->frame = &frame;
    frame.region = region_of(machine, callee->function->body);
    if (call)
        pass_arguments(machine, call, arguments);
    Enclosure enclosure;
    enclosure_enter(machine, &enclosure, frame.region);
    callee->is_active = true;
    execute(machine, callee->function->body);
    callee->is_active = false;
    enclosure_leave(machine);

    machine->scope = machine->scope || frame.jumps ? scope : NULL;
    /* The variables are as the last way out left them, which may not be the one that was taken. */
    if (frame.jumps > (unsigned)ends_in_return(callee->function->body))
        region_forget_changed(machine, frame.region);
    trail_undo_locals(machine, mark, callee->function);
    machine->frame = caller;
    return returned_value(machine, &frame);
}

static Value queue_call(Machine *machine, Callee *callee, const Expr *call,
                        const Value *arguments) {
    const Type *type = callee->function->result;
    Frame *caller = machine->frame;
    const size_t mark = machine->trail.count;
    machine->frame = &(Frame){.function = callee->function};
    pass_arguments(machine, call, arguments);
    machine->frame = caller;
    trail_undo(machine, mark);
    if (!callee->is_queued)
        VEC_PUSH(machine->arena, machine->queue, callee);
    callee->is_queued = true;

    /* Noting a change may add to the very list that is gone through. */
    for (size_t i = 0; i < machine->detached.changed.count; i++)
        region_note_change(machine, machine->detached.changed.items[i]);
    region_forget_changed(machine, &machine->detached);
    if (type->kind == TYPE_VOID)
        return (Value){0};
    const bool was_silent = machine->is_silent;
    machine->is_silent = true;
    const Value value =
        memory_load(machine, value_pointing_at(machine, callee->result), type, (Access){0});
    machine->is_silent = was_silent;
    return value;
}

Value evaluate_call(Machine *machine, Expr *call) {
    Function *function = call->call.function;
    const ExprVec *given = &call->call.arguments;
    Value *arguments = arena_alloc(machine->arena, given->count * sizeof(Value));
    for (size_t i = 0; i < given->count; i++)
        arguments[i] = evaluate(machine, given->items[i]);
    if (!machine->scope)
        return value_unknown(machine, call->type);
    const TraceRequest *request = machine->request;
    SkippedCall skipped;
    if (request->skip_call && request->skip_call(call, &skipped, request->context))
        return evaluate_skipped_call(machine, call, arguments, &skipped);
    if (library_function(function))
        return evaluate_library_call(machine, call, arguments);
    if (!function || !function->body) {
        machine->trace->is_incomplete = true;
        return value_unknown(machine, call->type);
    }
    Callee *callee = callee_of(machine, function);
    if (callee->is_active && !callee->is_recursive)
        callee->is_recursive = machine->must_repeat = true;
    if (callee->is_recursive || machine->steps > machine->budget || machine->depth > MAX_DEPTH)
        return queue_call(machine, callee, call, arguments);
    return run_body(machine, callee, call, arguments);
}

static void run_detached(Machine *machine, Callee *callee) {
    trail_undo(machine, 0);
    machine->scope = scope_doubting(machine->algebra, scope_everywhere(machine->algebra));
    const Value value = run_body(machine, callee, NULL, NULL);
    if (callee->function->result->kind != TYPE_VOID)
        store_whole(machine, callee->result, callee->function->result, value);
}

void run_queued_functions(Machine *machine) {
    Enclosure enclosure;
    enclosure_enter(machine, &enclosure, &machine->detached);
    machine->is_detached = true;
    for (size_t i = 0; i < machine->queue.count; i++)
        run_detached(machine, machine->queue.items[i]);
    /* Arguments have gone down the chain of calls. This takes the results back up in one run. */
    for (size_t i = machine->queue.count; machine->must_repeat && i-- > 0;)
        run_detached(machine, machine->queue.items[i]);
    machine->is_detached = false;
    enclosure_leave(machine);
    VEC_EACH (callee, machine->queue)
        (*callee)->is_queued = false;
    machine->queue.count = 0;
}
